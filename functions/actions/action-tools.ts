// The chat actions as tools of the hosted first agent, so that it can do all that a chat host can.
import { z } from "zod";
import { BullpenError } from "../core/errors.ts";
import { sameName } from "../core/text.ts";
import { parametersOf } from "../engine/arguments.ts";
import { USER } from "../engine/chart.ts";
import { linkToolsOf } from "../engine/links.ts";
import {
  defineTool,
  type Report,
  report,
  type Tool,
  type ToolContext,
  type ToolEffect,
} from "../engine/tool.ts";
import type { Action, ActionContext } from "./action.ts";
import { type Backend, invoke } from "./invoke.ts";
import { type Agency, scopeName } from "./plugin.ts";

type Body = Record<string, unknown>;

/** An agent that has tools of its own is no stand-in for a chat host, and gets none of these. */
export function actionTools(agency: Agency, actions: readonly Action[], backend: () => Backend): Tool[] {
  if (agency.host.caller === USER) return [];
  const fromLinks = linkToolsOf(agency.chart.entry, agency).map(({ name }) => name);
  return actions
    .filter(({ audience, name }) => audience === "chat" && !fromLinks.includes(name))
    .filter(({ consequential, asTool }) => asTool || !consequential)
    .map((action) => toolOf(action, agency, backend));
}

function toolOf(action: Action, agency: Agency, backend: () => Backend): Tool {
  const {
    name,
    asTool: { description = action.description, untrusted, checksAuthority, input, answer } = {},
  } = action;
  // A task is bound to its scope. An action that requires the field is there to make a new one, and keeps it.
  const field = agency.scope?.field ?? "";
  const takesScope = action.input.shape[field]?.safeParse(undefined).success === true;
  const shown = input ?? without(action.input, takesScope ? [field, "request_id"] : ["request_id"]);
  const checked = z.looseObject({}).transform((given, context): Body => {
    const { request_id: _, conversation_id: _also, ...body } = given;
    const { [field]: named, ...unscoped } = body;
    const { data, error } = shown.safeParse(takesScope ? unscoped : body, { reportInput: true });
    context.issues.push(...((error?.issues ?? []) as typeof context.issues));
    return input ? { ...data, ...(named !== undefined && { [field]: named }) } : body;
  });

  async function call(body: Body, context: ToolContext, once: ActionContext["once"]) {
    const { task, owner, store, receipts, room = Number.POSITIVE_INFINITY, signal } = context;
    if (!task) throw new Error("An action's tool was called outside a task.");
    if (action.writes && !checksAuthority && !task.speaksForUser)
      throw new BullpenError("not_allowed", agency.notices.onlyForUser(name));
    const scope = takesScope ? await scopeName(agency, context, store) : null;
    const named = takesScope ? String(body[field] || scope) : undefined;
    if (action.writes && named && !sameName(named, scope ?? ""))
      throw new BullpenError("not_allowed", agency.notices.otherScope(field, scope ?? ""));
    const caller = { owner, keyId: task.keyId, role: "owner" } as const;
    const invocation = {
      caller,
      conversation: task.conversation,
      signal,
      fromTask: { task, receipts, room, once },
    };
    const { reply, json } = await invoke(
      backend(),
      action,
      { ...body, ...(named && { [field]: named }) },
      invocation,
    );
    return report(action.asTool?.result?.(reply) ?? json, {
      receipts: action.writes ? [] : action.asTool?.receipts?.(reply),
      // Whatever the task has already done or read belongs in its answer too, and only the model can tell that.
      answer: receipts.length === 0 ? answer?.(reply, task.message) : undefined,
    });
  }

  const parameters = parametersOf({ input: shown });
  // A model that is told that any further argument is welcome makes some up.
  if (parameters.additionalProperties === true) delete parameters.additionalProperties;
  const tool = {
    name,
    description,
    input: checked,
    parameters,
    untrusted,
    answersWholeRequest: Boolean(answer),
  };
  const noEffect = () => Promise.reject(new Error(`${name} has an effect, so it needs writes: true.`));
  return action.writes
    ? defineTool({
        ...tool,
        prepare: (body, context) => effectOf((once) => call(body, context, once), context.key),
      })
    : defineTool({ ...tool, run: (body, context) => call(body, context, noEffect) });
}

function without({ shape }: z.ZodObject, names: readonly string[]): z.ZodType<Body> {
  return z.object(Object.fromEntries(Object.entries(shape).filter(([name]) => !names.includes(name))));
}

/**
 * Runs a handler up to its `once`, whose effect the engine then commits together with the task's step. That
 * gives it the guarantees of any writing tool. The handler goes on after the commit, to shape its reply.
 */
function effectOf(
  handle: (once: ActionContext["once"]) => Promise<Report>,
  key: string,
): Promise<ToolEffect> {
  const prepared = Promise.withResolvers<ToolEffect>();
  let hasEffect = false;
  const reply = handle(async (prepare, receiptsOf) => {
    if (hasEffect) throw new Error("An action may call once() only one time.");
    hasEffect = true;
    const effect = await prepare(key);
    let result: Awaited<ReturnType<typeof effect.commit>>;
    return new Promise((goOn) =>
      prepared.resolve({
        lock: effect.lock,
        async commit(tx) {
          result = await effect.commit(tx);
          return report(result, { receipts: receiptsOf?.(result) });
        },
        afterwards() {
          goOn(result);
          return reply;
        },
      }),
    );
  });
  reply.then((result) => prepared.resolve({ commit: () => result }), prepared.reject);
  return prepared.promise;
}
