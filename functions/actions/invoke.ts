import { z } from "zod";
import { BullpenError, describeIssues, parseOrRefuse } from "../core/errors.ts";
import { withoutNulls } from "../core/json.ts";
import type { Action, ActionContext, Caller } from "./action.ts";
import { Request } from "./once.ts";
import type { RunningAgency } from "./plugin.ts";
import { withStartTask } from "./start-task.ts";

const DEFAULT_CONVERSATION = "default";
/** ChatGPT drops a longer reply. */
const MAX_CHAT_REPLY_LENGTH = 99_999;
/** Leaves room for what is added to a handler's reply, such as a cursor or a guest's notice. */
const CHAT_ROOM = 95_000;

/** What the doors are adapters over. */
export interface Backend extends RunningAgency {
  readonly actions: readonly Action[];
  readonly collections: ActionContext["collections"];
}

export interface Invocation {
  caller: Caller;
  /** The conversation as the host's transport gave it, which outranks the one in the body. */
  conversation?: string | undefined;
  signal: AbortSignal;
  emit?: ActionContext["emit"];
  /** Set where an agent calls the action as a tool. */
  fromTask?: Pick<ActionContext, "task" | "receipts" | "room" | "once">;
}

const AUDIENCES: Record<Caller["role"], readonly Action["audience"][]> = {
  operator: ["chat", "owner", "operator"],
  owner: ["chat", "owner"],
  guest: ["chat"],
};

const conversationName = z.string().max(200);
const requestSchemas = new WeakMap<Action, z.ZodObject>();

/** An action's input as callers send it. */
export function requestSchema(action: Action): z.ZodObject {
  let schema = requestSchemas.get(action);
  if (!schema) {
    const conversation_id = conversationName
      .optional()
      .describe("Leave this out, unless a script keeps separate threads.");
    schema = action.input.safeExtend({ conversation_id });
    if (action.writes && !action.ignoresUnknownFields) schema = schema.strict();
    requestSchemas.set(action, schema);
  }
  return schema;
}

/** The one path of every request, whichever door it came through. Gives the reply and its JSON. */
export async function invoke(
  { platform, agency, engine, collections }: Backend,
  action: Action,
  body: unknown,
  { caller, conversation: fromHost, signal, emit, fromTask }: Invocation,
): Promise<{ reply: Record<string, unknown>; json: string }> {
  if (!AUDIENCES[caller.role].includes(action.audience)) {
    throw new BullpenError("unauthorized", `${action.name} needs the ${action.audience}'s key.`);
  }
  const { conversation_id, ...input } = parseOrRefuse(requestSchema(action), withoutNulls(body ?? {}));
  const named = fromHost || conversation_id;
  const conversation = parseOrRefuse(conversationName, named || DEFAULT_CONVERSATION);
  const request = new Request(
    platform,
    { owner: caller.owner, conversation, action: action.name, input },
    !named,
  );
  const context = {
    ...platform,
    caller,
    conversation,
    engine,
    collections,
    signal,
    emit,
    receipts: [],
    room: CHAT_ROOM,
    once: request.once,
    ...fromTask,
  };

  const reply = request.marked(
    checkedOutput(action, await action.handler(input, withStartTask(context, agency, action))),
  );
  const json = JSON.stringify(reply);
  if (action.audience === "chat" && json.length > MAX_CHAT_REPLY_LENGTH) {
    throw new BullpenError("reply_too_long", "The reply is too long for a chat. Ask for less at once.");
  }
  return { reply, json };
}

/** A wrong reply is the action's fault, so its cause goes to the log and not to the caller. */
function checkedOutput({ name, output }: Action, reply: unknown): Record<string, unknown> {
  const { data, error } = output.safeParse(reply);
  if (error) throw new Error(`The reply of ${name} does not match its output: ${describeIssues(error)}`);
  return data;
}
