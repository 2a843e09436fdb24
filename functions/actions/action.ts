import { z } from "zod";
import {
  aFlag,
  aFunction,
  aModule,
  anObjectSchema,
  aSchema,
  checkDefinition,
  optionsOf,
} from "../core/definitions.ts";
import type { Engine } from "../engine/engine.ts";
import type { TaskEvent } from "../engine/live.ts";
import type { RunningTask } from "../engine/task-context.ts";
import type { Receipt } from "../engine/tool.ts";
import type { Platform } from "../platform.ts";
import type { AnyCollection } from "../store/collection.ts";
import type { Effect, Transaction } from "../store/store.ts";

/** The owner of everything that is done with `BULLPEN_TOKEN`. */
export const OPERATOR = "operator";

/** Who is asking, as a door has established it. */
export interface Caller {
  /** Whose tasks and data these are. */
  readonly owner: string;
  /** Whose limits the request counts against. */
  readonly keyId: string;
  /** An `operator` may call every action, an `owner` all but the operator's, and a `guest` only the chat's. */
  readonly role: "operator" | "owner" | "guest";
}

export const OPERATOR_CALLER: Caller = { owner: OPERATOR, keyId: OPERATOR, role: "operator" };

export interface ActionContext extends Platform {
  readonly caller: Caller;
  /** The conversation's name as the caller knows it. It means something only together with the owner. */
  readonly conversation: string;
  readonly engine: Engine;
  /** Every collection of this deployment. */
  readonly collections: readonly AnyCollection[];
  /** Aborts when the caller has gone. */
  readonly signal: AbortSignal;
  /** Sends the caller an event before the reply. It is there only if the caller is listening. */
  readonly emit?: ((event: TaskEvent) => void) | undefined;
  /** The task whose agent is calling, where the caller is the hosted first agent. */
  readonly task?: RunningTask | undefined;
  /** The receipts of that task so far. */
  readonly receipts: readonly Receipt[];
  /** How many characters of a reply the caller can take, if this is a chat action. */
  readonly room: number;
  /**
   * Prepares an effect and commits it durably, once for each `request_id` in the input. A repeat gets
   * the first result, which must therefore be JSON. `key` is the same for a repeat, and otherwise new.
   * A task that calls gets the effect's `receipts` in the same commit.
   */
  once<Result>(
    prepare: (key: string) => Promise<Effect<Result>> | Effect<Result>,
    receipts?: (result: Result) => Receipt[],
  ): Promise<Result>;
  /**
   * Starts a task for the caller, in place of `once` and with its guarantee. `write` runs in the same transaction,
   * so either both are stored or neither is. It may run again, and its result must be JSON.
   */
  startTask<Result = undefined>(
    order: TaskOrder,
    write?: (tx: Transaction, taskId: string) => Promise<Result> | Result,
  ): Promise<{ taskId: string; result: Result }>;
}

export interface TaskOrder {
  message: string;
  /** By default the first agent. */
  recipient?: string;
  /** By default the request's. An agent takes a conversation's tasks one after another, and remembers them. */
  conversation?: string;
  scope?: string;
  allow?: unknown;
  /** The plug-ins' `input` fields. */
  input?: Record<string, unknown>;
}

/** One operation. Its REST route, its OpenAPI entry and its MCP tool all derive from this. */
export interface Action<
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodObject = z.ZodObject,
  Name extends string = string,
> {
  readonly name: Name;
  /** Written for a calling model, in at most 300 characters. */
  readonly description: string;
  /** `chat` actions are offered to models; `owner` ones to scripts and the dashboard; `operator` ones to the command line. */
  readonly audience: "chat" | "owner" | "operator";
  readonly writes: boolean;
  /** A host asks its user before each call. */
  readonly consequential?: boolean;
  /** For MCP hosts. By default a write may destroy and is unsafe to repeat, and nothing reaches the open web. */
  readonly hints?: { destructive?: boolean; idempotent?: boolean; openWorld?: boolean };
  /** How the hosted first agent gets this chat action. It gets a consequential one only if this is set. */
  readonly asTool?: {
    description?: string;
    /** What its model writes in place of `input`. It gives what a caller would send. */
    input?: z.ZodType<Record<string, unknown>>;
    /** The handler holds `context.task` to what it may do. Other writes run only for a task that speaks for the user. */
    checksAuthority?: boolean;
    /** The reply may hold outside text. */
    untrusted?: boolean;
    /** What a reading action's reply adds to the task's receipts, such as its sources. */
    receipts?(reply: Record<string, unknown>): Receipt[];
    /** What its model reads in place of the reply. */
    result?(reply: Record<string, unknown>): unknown;
    /** The reply in words, if those answer the task's message. The model may then end the task with this call. */
    answer?(reply: Record<string, unknown>, message: string): string | undefined;
  };
  /** The browser module that shows a chat action's reply in MCP hosts: `new URL("./card.tsx", import.meta.url)`. */
  readonly card?: URL;
  /** Over HTTP it answers with server-sent events: what it emits, and last its reply, as the event with this name. */
  readonly streamsAs?: string;
  /** A write refuses fields that it does not know, unless this is set. */
  readonly ignoresUnknownFields?: boolean;
  /** Every action also takes `conversation_id`. A field sent as null counts as left out. */
  readonly input: Input;
  readonly output: Output;
  handler(input: z.output<Input>, context: ActionContext): Promise<z.input<Output>> | z.input<Output>;
}

/** The fields of an action that gives a page of a list. The last page has null for `next_cursor`. */
export const paging = {
  cursor: z.string().max(2000).optional().describe("The next_cursor of the page before."),
  next_cursor: z.string().nullable().default(null),
};

const actionOptions = optionsOf<Action>({
  name: z.string().regex(/^[A-Za-z]\w{0,63}$/, "use letters, digits or _, as in GetReport"),
  description: z.string(),
  audience: z.enum(["chat", "owner", "operator"]),
  writes: z.boolean(),
  consequential: aFlag,
  hints: optionsOf<NonNullable<Action["hints"]>>({
    destructive: aFlag,
    idempotent: aFlag,
    openWorld: aFlag,
  }).optional(),
  asTool: optionsOf<NonNullable<Action["asTool"]>>({
    description: z.string().optional(),
    input: aSchema.optional(),
    checksAuthority: aFlag,
    untrusted: aFlag,
    receipts: aFunction.optional(),
    result: aFunction.optional(),
    answer: aFunction.optional(),
  }).optional(),
  card: aModule("card.tsx").optional(),
  streamsAs: z.string().optional(),
  ignoresUnknownFields: aFlag,
  input: anObjectSchema,
  output: anObjectSchema,
  handler: aFunction,
})
  .refine(
    ({ audience, description }) => audience !== "chat" || String(description).length <= 300,
    "shorten the description to ChatGPT's limit of 300 characters",
  )
  .refine(({ audience, card }) => audience === "chat" || !card, "only a chat action can have a card");

/** A handler refuses by throwing a `BullpenError`, whose code decides the HTTP status. */
export function defineAction<
  Input extends z.ZodObject,
  Output extends z.ZodObject,
  const Name extends string,
>(action: Action<Input, Output, Name>): Action<Input, Output, Name> {
  checkDefinition("defineAction", actionOptions, action);
  return action;
}
