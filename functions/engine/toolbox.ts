import { mistake } from "../core/definitions.ts";
import { BullpenError } from "../core/errors.ts";
import type { ToolSpec } from "../models/model.ts";
import type { Platform } from "../platform.ts";
import type { Agent } from "./agent.ts";
import { parametersOf } from "./arguments.ts";
import { type LinkTool, linkToolsOf } from "./links.ts";
import type { Team } from "./setup.ts";
import type { RunningTask } from "./task-context.ts";
import type { Tool, ToolSource } from "./tool.ts";
import { shownParameters } from "./whole-request.ts";

export type AnyTool = Tool | LinkTool;

/** A call that names a real tool and has valid arguments. */
export interface ReadyCall<Kind = AnyTool> {
  position: number;
  /** From the task, the step and the position, and never from the attempt. */
  key: string;
  tool: Kind;
  input: unknown;
}

/** An agent as a model meets it. */
export interface Toolbox {
  agent: Agent;
  instructions: string;
  tools: ReadonlyMap<string, AnyTool>;
  specs: readonly ToolSpec[];
}

/** Opens the toolbox of the agent with that name. */
export type Toolboxes = (agentName: string, task: RunningTask) => Promise<Toolbox> | Toolbox;

const isSource = (entry: AnyTool | ToolSource): entry is ToolSource => "tools" in entry;

export const sourcesOf = (agent: Agent) => agent.tools.filter(isSource);

/** The agent's tools apart from those of its sources, which are only known at run time. */
export function fixedToolsOf(agent: Agent, team: Team): AnyTool[] {
  const listed = [...(team.addedTools?.(agent) ?? []), ...agent.tools].filter(
    (entry): entry is Tool => !isSource(entry),
  );
  // Small models often garble a call to the tool that is listed first, so that place does not go to a link.
  return [...byName(agent, [...listed, ...linkToolsOf(agent, team)]).values()];
}

export function instructionsOf(agent: Agent, team: Team): string {
  const format =
    agent.output && team.notices.outputFormat(JSON.stringify(parametersOf({ input: agent.output })));
  return [agent.instructions, team.sharedInstructions, format].filter(Boolean).join("\n\n");
}

export function createToolboxes(team: Team, platform: Platform): Toolboxes {
  const fixed = new Map(team.chart.agents.map((agent) => [agent, fixedToolsOf(agent, team)]));
  const allSources = new Map(
    team.chart.agents.map((agent) => [
      agent,
      [...agent.tools, ...(team.addedTools?.(agent) ?? [])].filter(isSource),
    ]),
  );
  const latest = new Map<Agent, { sourced: readonly Tool[]; toolbox: Toolbox }>();

  function toolboxWith(agent: Agent, sourced: readonly Tool[]): Toolbox {
    const known = latest.get(agent);
    if (
      known?.sourced.length === sourced.length &&
      known.sourced.every((tool, index) => tool === sourced[index])
    ) {
      return known.toolbox;
    }
    const listed = [...(fixed.get(agent) ?? []), ...sourced];
    const specs = listed.map((tool) => ({
      name: tool.name,
      description: tool.description,
      parameters: shownParameters(tool),
    }));
    const toolbox = { agent, instructions: instructionsOf(agent, team), tools: byName(agent, listed), specs };
    latest.set(agent, { sourced, toolbox });
    return toolbox;
  }

  return (agentName, task) => {
    const agent = team.chart.find(agentName);
    if (!agent)
      throw new BullpenError("unknown_agent", `This agency no longer has an agent named ${agentName}.`);
    const sources = allSources.get(agent) ?? [];
    if (sources.length === 0) return toolboxWith(agent, []);
    return Promise.all(sources.map((source) => source.tools(platform, task))).then((lists) =>
      toolboxWith(agent, lists.flat()),
    );
  };
}

function byName(agent: Agent, tools: readonly AnyTool[]): Map<string, AnyTool> {
  const named = new Map<string, AnyTool>();
  for (const tool of tools) {
    if (named.has(tool.name))
      throw mistake(`${agent.name} has two tools or links named "${tool.name}". Rename or remove one.`);
    named.set(tool.name, tool);
  }
  return named;
}
