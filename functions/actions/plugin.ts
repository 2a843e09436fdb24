// The one way to extend Bullpen. Its own features are plug-ins, and so are an agency's own fields.
import type { Router } from "express";
import { z } from "zod";
import {
  aFunction,
  aModule,
  anObject,
  anObjectSchema,
  aSchema,
  checkDefinition,
  optionsOf,
  refuseDuplicates,
} from "../core/definitions.ts";
import type { Agent } from "../engine/agent.ts";
import type { Engine } from "../engine/engine.ts";
import type { Hooks } from "../engine/hooks.ts";
import type { Task } from "../engine/records.ts";
import type { Team } from "../engine/setup.ts";
import type { Authority } from "../engine/task-context.ts";
import type { Receipt, Tool, ToolSource } from "../engine/tool.ts";
import type { Platform, Service } from "../platform.ts";
import type { AnyCollection } from "../store/collection.ts";
import type { Reader } from "../store/store.ts";
import type { Action, ActionContext } from "./action.ts";

/** A value, or a function that makes it for the agency that has the plug-in. */
type ForAgency<Value> = Value | ((agency: Agency) => Value);

export interface Plugin {
  readonly name: string;
  /** The plug-ins that this one builds on. An agency gets each only once. */
  readonly plugins?: readonly Plugin[];
  readonly actions?: ForAgency<readonly Action[]>;
  /** What it stores, so that the records are indexed, backed up and erased with their owner. */
  readonly collections?: readonly AnyCollection[];
  /** They start with the server, so that a wrong setting shows at once. */
  readonly services?: readonly Service[];
  /** The names of the secret settings that it reads. */
  readonly secrets?: readonly string[];
  /** Background work. It runs every few seconds on one machine and each minute on Firebase, in any instance. */
  tick?(running: RunningAgency): Promise<void>;
  readonly hooks?: ForAgency<Hooks>;
  /** More fields for SendMessage, Chat and SetSchedule. Tools and hooks find their values in `task.input`. */
  readonly input?: z.ZodRawShape;
  /** Fields for SendMessage and Chat alone. `read` returns what goes into `task.input` in their place. */
  readonly message?: {
    fields: z.ZodRawShape;
    read(
      given: Readonly<Record<string, unknown>>,
      context: ActionContext,
    ): Promise<Record<string, unknown> | undefined>;
  };
  /** Tools that it gives an agent, besides the agent's own. */
  tools?(agent: Agent): readonly (Tool | ToolSource)[];
  readonly scope?: Scope;
  readonly authority?: Authority;
  readonly view?: TaskViewPart;
  /** The events that it announces to owners, each with the words that follow "Tell me when". */
  readonly events?: Readonly<Record<string, string>>;
  /** Conditions that a schedule can have, by the name of the field that turns each on. */
  readonly conditions?: Readonly<Record<string, Condition>>;
  /** The browser module with its pages: `new URL("./dashboard.tsx", import.meta.url)`. */
  readonly dashboard?: URL;
  /** A sentence for each list on the privacy page: what it stores, and who else receives data. */
  readonly privacy?: { stores?: string; shares?: string };
  /** HTTP routes that are not actions. Anyone can call them, since no key is checked first. */
  routes?(running: RunningAgency, site: Site): Router;
}

export interface Agency extends Team {
  readonly name: string;
  readonly description: string;
  readonly host: {
    /** Who sends a chat host's messages, and to whom they can go. */
    caller: string;
    recipients: readonly Agent[];
    /** Those recipients and the first agent: all whom an owner can give a task. */
    reachable: readonly Agent[];
    /** Who sends an owner's task to one of those, which decides its thread. */
    callerOf(recipient: string): string;
    instructions: string;
  };
  /** Each comes after those that it builds on, and the agency's own fields come last. */
  readonly plugins: readonly Plugin[];
  readonly scope: Scope | undefined;
}

export interface RunningAgency {
  readonly platform: Platform;
  readonly agency: Agency;
  readonly engine: Engine;
}

export interface Site {
  /** The public origin. It never comes from a request, whose Host header anyone can set. */
  origin: string;
  /** The operator's key. */
  token: string;
}

/** Binds each task to one of the owner's things, such as an account. Threads and lists are kept apart by it. */
export interface Scope {
  /** The field in which callers name it, and in which tasks and schedules show it. */
  readonly field: string;
  readonly description: string;
  /** Returns what is stored for a name, or throws. Without a name it returns the default. */
  resolve(name: string | undefined, context: Platform & { owner: string }): Promise<string> | string;
  /** For things that can be renamed: the present name of what `resolve` returned. */
  nameOf?(stored: string, owner: string, reader: Reader): Promise<string>;
}

/** The name under which callers know the scope of a task, a schedule or an alert. */
export async function scopeName(
  { scope: kind }: Pick<Agency, "scope">,
  { owner, scope }: { owner: string; scope: string | null },
  reader: Reader,
): Promise<string | null> {
  return scope && kind?.nameOf ? kind.nameOf(scope, owner, reader) : scope;
}

/** Fields that a plug-in adds to a task, wherever one is shown. */
export interface TaskViewPart<Fields extends z.ZodObject = z.ZodObject> {
  readonly fields: Fields;
  /** The kinds of receipt that the fields show, which are therefore left out of `receipts`. */
  readonly receiptKinds?: readonly string[];
  read(receipts: readonly Receipt[]): z.output<Fields>;
  /** What a chat should do with the fields of an ended task. `shown` is `whole`, shortened to fit the reply. */
  next?(shown: z.output<Fields>, whole: z.output<Fields>): string;
  /** The fields in words, for notifications and the terminal. */
  summary?(fields: z.output<Fields>, task: Task): SummaryLine[];
}

export interface SummaryLine {
  text: string;
  /** The key of a notice that says the same, and so need not be sent as well. */
  noticeKey?: string;
}

/** Limits a schedule to the times at which something holds. */
export interface Condition {
  /** Completes the schedule's timing in words, as in "only during office hours". */
  readonly words: string;
  /** Tells a calling model exactly when it holds. */
  readonly description: string;
  /** The first time, at or after this one, at which it holds. */
  firstTimeFrom(timeMs: number): number;
  /** For a run that it stops: a code for programs, and words such as "the office is closed". */
  readonly unmet: { code: string; words: string };
}

const hookOptions = optionsOf<Hooks>({
  keepInput: aFunction.optional(),
  taskBegins: aFunction.optional(),
  guardMessage: aFunction.optional(),
  brief: aFunction.optional(),
  beforeTool: aFunction.optional(),
  checkAnswer: aFunction.optional(),
  guardAnswer: aFunction.optional(),
  approver: aFunction.optional(),
  approvalAsked: aFunction.optional(),
  taskEnds: aFunction.optional(),
  beforeSpending: aFunction.optional(),
  taskCharged: aFunction.optional(),
  withdrawReceipts: aFunction.optional(),
  refreshReceipts: aFunction.optional(),
  checkClaims: aFunction.optional(),
});

const text = z.string();

export const PLUGIN_OPTIONS: Record<keyof Plugin, z.ZodType> = {
  name: text.min(1),
  plugins: z.array(anObject).optional(),
  actions: z.union([z.array(anObject), aFunction], "give a list of actions").optional(),
  collections: z.array(anObject).optional(),
  services: z.array(anObject).optional(),
  secrets: z.array(text).optional(),
  tick: aFunction.optional(),
  hooks: z.preprocess((hooks) => (typeof hooks === "function" ? {} : hooks), hookOptions.optional()),
  input: z.record(text, aSchema).optional(),
  message: optionsOf<NonNullable<Plugin["message"]>>({
    fields: z.record(text, aSchema),
    read: aFunction,
  }).optional(),
  tools: z
    .custom(
      (tools) => typeof tools === "function",
      "list tools in defineAgent, or give a function of the agent",
    )
    .optional(),
  scope: optionsOf<Scope>({
    field: text,
    description: text,
    resolve: aFunction,
    nameOf: aFunction.optional(),
  }).optional(),
  authority: optionsOf<Authority>({
    input: aSchema,
    grant: aFunction,
    hasAllow: aFunction.optional(),
  }).optional(),
  view: optionsOf<TaskViewPart>({
    fields: anObjectSchema,
    receiptKinds: z.array(text).optional(),
    read: aFunction,
    next: aFunction.optional(),
    summary: aFunction.optional(),
  }).optional(),
  events: z.record(text, text).optional(),
  conditions: z
    .record(
      text,
      optionsOf<Condition>({
        words: text,
        description: text,
        firstTimeFrom: aFunction,
        unmet: optionsOf<Condition["unmet"]>({ code: text, words: text }),
      }),
    )
    .optional(),
  dashboard: aModule("dashboard.tsx").optional(),
  privacy: optionsOf<NonNullable<Plugin["privacy"]>>({
    stores: text.optional(),
    shares: text.optional(),
  }).optional(),
  routes: aFunction.optional(),
};

const pluginOptions = optionsOf<Plugin>(PLUGIN_OPTIONS);

/** The plug-in keeps the types of its actions, from which its dashboard pages get a typed client. */
export function definePlugin<const Definition extends Plugin>(
  plugin: Definition & Record<Exclude<keyof Definition, keyof Plugin>, never>,
): Definition {
  checkDefinition("definePlugin", pluginOptions, plugin);
  return plugin;
}

/** The plug-ins with all that they build on, each after those that it needs. */
export function withDependencies(plugins: readonly Plugin[]): Plugin[] {
  return [...new Set(plugins.flatMap((plugin) => [...withDependencies(plugin.plugins ?? []), plugin]))];
}

/** One table from those of all the plug-ins. A name that two of them use is a mistake. */
export function merged<Value>(
  what: string,
  tables: readonly (Readonly<Record<string, Value>> | undefined)[],
): Record<string, Value> {
  const entries = tables.flatMap((table) => Object.entries(table ?? {}));
  refuseDuplicates(
    what,
    entries.map(([name]) => name),
  );
  return Object.fromEntries(entries);
}

/** All the events, conditions or input fields that an agency's plug-ins bring. */
export function allOf<Part extends "events" | "conditions" | "input">({ plugins }: Agency, part: Part) {
  const tables = plugins.map((plugin) => plugin[part]);
  return merged<unknown>(part === "input" ? "fields of a task" : part, tables) as NonNullable<Plugin[Part]>;
}

export function actionsOf({ actions = [] }: Plugin, agency: Agency): readonly Action[] {
  return typeof actions === "function" ? actions(agency) : actions;
}

export function hooksOf({ name, hooks = {} }: Plugin, agency: Agency): Hooks & { name: string } {
  const made = typeof hooks === "function" ? hooks(agency) : hooks;
  checkDefinition(`The hooks of "${name}"`, hookOptions, made);
  return { ...made, name };
}
