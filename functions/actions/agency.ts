import { z } from "zod";
import { aFunction, anObject, checkDefinition, mistake, optionsOf } from "../core/definitions.ts";
import { type Agent, aPrompt, type Prompt, readPrompt } from "../engine/agent.ts";
import { Chart, type Link, USER } from "../engine/chart.ts";
import { DEFAULT_NOTICES, type Notices } from "../engine/notices.ts";
import type { Team } from "../engine/setup.ts";
import { fixedToolsOf, instructionsOf, sourcesOf } from "../engine/toolbox.ts";
import { type Agency, PLUGIN_OPTIONS, type Plugin, withDependencies } from "./plugin.ts";

/** An agency takes every field of a plug-in. Those fields are its own plug-in. */
export interface AgencyDefinition extends Plugin {
  description?: string;
  /** Users talk to the first agent. A chat host plays it, or the server does behind `Chat`. */
  agents: readonly Agent[];
  links?: readonly Link[];
  sharedInstructions?: Prompt;
  /** Added for a chat host, and not for the first agent when the server plays it. */
  hostInstructions?: Prompt;
  notices?: Partial<Notices>;
}

const noticeOptions = Object.keys(DEFAULT_NOTICES).map((name) => [name, aFunction.optional()]);

const agencyOptions = optionsOf<AgencyDefinition>({
  ...PLUGIN_OPTIONS,
  description: z.string().optional(),
  agents: z.array(anObject),
  links: z.array(z.array(z.unknown()).length(3, 'write a link as [from, "message", to]')).optional(),
  sharedInstructions: aPrompt.optional(),
  hostInstructions: aPrompt.optional(),
  notices: optionsOf(Object.fromEntries(noticeOptions)).optional(),
});

/** Checks the chart and the options, so that a mistake fails at load and not in the middle of a task. */
export function defineAgency(definition: AgencyDefinition): Agency {
  checkDefinition("defineAgency", agencyOptions, definition);
  const chart = new Chart(definition.agents, definition.links ?? []);
  const ofTools = chart.agents.flatMap(sourcesOf).flatMap((source) => source.service ?? []);
  const plugins = withDependencies([
    { ...definition, services: [...(definition.services ?? []), ...ofTools] },
  ]);
  const timekeeper = plugins.flatMap(({ services = [] }) => services).find((service) => service.now);
  const team: Team = {
    chart,
    sharedInstructions: readPrompt(definition.sharedInstructions ?? ""),
    notices: { ...DEFAULT_NOTICES, ...definition.notices },
    authority: theOnly("authority", plugins),
    now: timekeeper && ((platform) => timekeeper.now?.(platform.use(timekeeper)) ?? platform.clock.now()),
  };
  for (const agent of chart.agents) {
    fixedToolsOf(agent, team);
    instructionsOf(agent, team);
  }
  return {
    ...team,
    name: definition.name,
    description: definition.description ?? chart.entry.description,
    host: hostOf(team, readPrompt(definition.hostInstructions ?? "")),
    plugins,
    scope: theOnly("scope", plugins),
  };
}

function theOnly<Part extends "scope" | "authority">(part: Part, plugins: readonly Plugin[]): Plugin[Part] {
  const [first, second] = plugins.filter((plugin) => plugin[part]);
  if (second)
    throw mistake(`An agency has one ${part}, and both ${first?.name} and ${second.name} bring one.`);
  return first?.[part];
}

/** A host can play the first agent only if that agent does nothing but send messages. Otherwise it relays. */
function hostOf(team: Team, additions: string): Agency["host"] {
  const { chart, notices } = team;
  const { entry } = chart;
  const recipients = chart.linked(entry, "message");
  const ownLinks = chart.links.filter(({ from }) => from === entry);
  const needsServer = entry.tools.length > 0 || entry.output || entry.knowledge;
  const playable = recipients.length > 0 && recipients.length === ownLinks.length && !needsServer;
  const own = playable ? instructionsOf(entry, team) : notices.relay(entry.name, entry.description);
  const instructions = [own, additions].filter(Boolean).join("\n\n");
  const sending = playable ? { caller: entry.name, recipients } : { caller: USER, recipients: [entry] };
  return {
    ...sending,
    reachable: [...new Set([...sending.recipients, entry])],
    callerOf: (recipient) => (recipient === entry.name ? USER : sending.caller),
    instructions,
  };
}
