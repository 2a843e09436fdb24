import type { Platform } from "../platform.ts";
import type { Agent } from "./agent.ts";
import type { Chart } from "./chart.ts";
import type { Hooks } from "./hooks.ts";
import type { Notices } from "./notices.ts";
import type { Authority } from "./task-context.ts";
import type { Tool, ToolSource } from "./tool.ts";
import type { Limits } from "./usage.ts";

/** What the engine needs of an agency. */
export interface Team {
  readonly chart: Chart;
  /** Follows each agent's own instructions. */
  readonly sharedInstructions: string;
  readonly notices: Notices;
  readonly authority?: Authority | undefined;
  /** The time that agents are told, where that is not the clock's. */
  now?(platform: Platform): number;
  /** The tools that an agent gets from outside its own definition, such as a plug-in's. */
  addedTools?(agent: Agent): readonly (Tool | ToolSource)[];
}

export interface EngineSetup {
  readonly platform: Platform;
  readonly team: Team;
  readonly limits: Limits;
  readonly leaseMs: number;
  /** Names this process in the leases that it holds. */
  readonly workerId: string;
  /** Each with the name of its plug-in. */
  readonly hooks: readonly (Hooks & { readonly name: string })[];
  /** Asks for a worker to call `Engine.work`. It is only a hint, which may be lost or doubled. */
  dispatch(taskId: string, owner: string): Promise<void> | void;
}
