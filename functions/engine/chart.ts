import { mistake } from "../core/definitions.ts";
import { sameName } from "../core/text.ts";
import type { Agent } from "./agent.ts";

/** The caller of the entry agent's threads. No agent may take this name. */
export const USER = "User";

const LINK_KINDS = ["tool", "message", "handoff", "lasting handoff"] as const;

/**
 * `tool`: a request and its reply. `message`: the caller sends, collects and cancels as it sees fit.
 * `handoff`: the same task goes on with the other agent. `lasting handoff`: so do the thread's later tasks.
 */
export type LinkKind = (typeof LINK_KINDS)[number];

export type Link = readonly [from: Agent | string, kind: LinkKind, to: Agent | string];

/** The agents, and who may turn to whom. The first agent is the one that users talk to. */
export class Chart {
  readonly agents: readonly Agent[];
  readonly entry: Agent;
  readonly links: readonly { from: Agent; kind: LinkKind; to: Agent }[];

  constructor(agents: readonly Agent[], links: readonly Link[]) {
    const [entry] = agents;
    if (!entry) throw mistake("An agency needs at least one agent.");
    this.agents = agents;
    this.entry = entry;
    for (const agent of agents) {
      if (sameName(agent.name, USER))
        throw mistake(`"${USER}" is the person in the chat. Rename that agent.`);
      if (this.find(agent.name) !== agent || agents.indexOf(agent) !== agents.lastIndexOf(agent)) {
        throw mistake(`Two agents are named "${agent.name}". Rename one.`);
      }
    }
    this.links = links.map(([from, kind, to]) => {
      if (!LINK_KINDS.includes(kind))
        throw mistake(`"${kind}" is no kind of link. Use ${LINK_KINDS.join(", ")}.`);
      return { from: this.#listed(from), kind, to: this.#listed(to) };
    });
    this.#refuseCycles();
    this.#refuseUnreachable();
  }

  find(name: string): Agent | undefined {
    return this.agents.find((agent) => sameName(agent.name, name));
  }

  linked(from: Agent, kind: LinkKind): Agent[] {
    return this.links.filter((link) => link.from === from && link.kind === kind).map((link) => link.to);
  }

  #listed(agent: Agent | string): Agent {
    const name = typeof agent === "string" ? agent : agent.name;
    const found = this.find(name);
    if (found) return found;
    const names = this.agents.map((known) => known.name).join(", ");
    throw mistake(
      `A link names "${name}", which is not among the agents (${names}). Add it or mend the name.`,
    );
  }

  /** A thread runs one task at a time, so a task that can come to wait for its own thread would hang. */
  #refuseCycles(): void {
    for (const { from, kind, to } of this.links) {
      const wayBack = kind.endsWith("handoff") ? undefined : this.#path(to, from, new Set());
      if (wayBack) {
        const cycle = [from, ...wayBack].map((agent) => agent.name).join(" -> ");
        throw mistake(`The chart has a cycle: ${cycle}. Remove a link; only handoffs may form a circle.`);
      }
    }
  }

  #refuseUnreachable(): void {
    const stranded = this.agents.find((agent) => !this.#path(this.entry, agent, new Set()));
    if (stranded) {
      throw mistake(`No links lead from the first agent, ${this.entry.name}, to ${stranded.name}. Add one.`);
    }
  }

  #path(from: Agent, goal: Agent, seen: Set<Agent>): Agent[] | undefined {
    if (from === goal) return [goal];
    seen.add(from);
    for (const link of this.links) {
      const rest = link.from === from && !seen.has(link.to) && this.#path(link.to, goal, seen);
      if (rest) return [from, ...rest];
    }
    return undefined;
  }
}
