import { z } from "zod";
import { mistake } from "../core/definitions.ts";
import { BullpenError, parseOrRefuse } from "../core/errors.ts";
import { firstWords } from "../core/text.ts";
import { agentName, MAX_MESSAGE_LENGTH } from "../engine/links.ts";
import { allowField } from "../engine/task-context.ts";
import { withDraft } from "../store/draft.ts";
import type { Action, ActionContext } from "./action.ts";
import { type Agency, allOf } from "./plugin.ts";

/** Adds `startTask` to an action's context. */
export function withStartTask(
  context: Omit<ActionContext, "startTask">,
  agency: Agency,
  action: Action,
): ActionContext {
  const effects: ("once" | "startTask")[] = [];
  /** A second effect under one `request_id` would be taken for a repeat of the first, and be lost. */
  function noteEffect(kind: (typeof effects)[number]): void {
    if (effects.push(kind) > 1 && effects.includes("startTask"))
      throw mistake(
        `${action.name} may call startTask only once, and not beside once(). Give it the write as its second argument.`,
      );
  }

  const startTask: ActionContext["startTask"] = async (order, write) => {
    if (!action.writes) throw mistake(`${action.name} starts a task, so it needs writes: true.`);
    // The new task would otherwise be free of the limits on the one that is calling.
    if (context.task && !context.task.speaksForUser)
      throw new BullpenError("not_allowed", agency.notices.onlyForUser(action.name));
    noteEffect("startTask");
    const { owner, keyId } = context.caller;
    const started = await context.once(async (taskId) => {
      const { scope: named, ...fields } = parseOrRefuse(orderSchema(agency, context), order);
      const inherited = named === undefined ? context.task?.scope : undefined;
      const scope = inherited ?? (await agency.scope?.resolve(named, { ...context, owner })) ?? null;
      const origin = { kind: "action", id: action.name, name: firstWords(fields.message) };
      const task = {
        ...fields,
        id: taskId,
        owner,
        keyId,
        caller: agency.host.callerOf(fields.recipient),
        scope,
        origin,
        additionalInstructions: null,
      };
      const { lock, commit } = context.engine.submission(task, false);
      return {
        lock,
        commit: (tx) =>
          withDraft(tx, async (draft) => {
            const result = await write?.(draft, taskId);
            return { taskId: await commit(draft), result: result as NonNullable<typeof result> };
          }),
      };
    });
    await context.engine.dispatch({ id: started.taskId, owner });
    return started;
  };

  const once: ActionContext["once"] = async (...effect) => {
    noteEffect("once");
    return context.once(...effect);
  };
  return { ...context, once, startTask };
}

function orderSchema(agency: Agency, { conversation }: Pick<ActionContext, "conversation">) {
  const { chart, host } = agency;
  return z.strictObject({
    recipient: agentName(host.reachable).default(chart.entry.name),
    message: z.string().max(MAX_MESSAGE_LENGTH).regex(/\S/, "write a message"),
    conversation: z.string().min(1).max(200).default(conversation),
    scope: z.string().optional(),
    input: z
      .strictObject(allOf(agency, "input"))
      .prefault({})
      .transform((input) => (Object.keys(input).length ? input : undefined)),
    ...allowField(agency),
  });
}
