// A rebalance, as a caller or an agent asks for it. An agent's is held to its task's mandate as a whole.
import { type Effect, mapEffect, type Receipt, z } from "../../../lib.ts";
import type { AccountRef } from "../accounts/names.ts";
import { accountsService } from "../accounts/service.ts";
import { rationaleInput, targetsInput } from "../inputs.ts";
import { readPlan } from "../ledger/records.ts";
import { type PlanView, viewPlan, viewPreview } from "../views/plans.ts";
import { type Context, mandateOf, receiptsOf } from "./changes.ts";
import { sourcesOf } from "./receipts.ts";
import { actWithin, planTermsOf, readBounds } from "./task-orders.ts";

/** It is strict, because a misspelt `preview` must not trade. */
export const rebalanceForm = z.strictObject({
  targets: targetsInput.describe("All that the account should hold. The rest is cash"),
  rationale: rationaleInput.describe("The reason"),
  preview: z.boolean().optional().describe("True to only show the orders"),
});
type Asked = z.output<typeof rebalanceForm>;

const REPEAT =
  "This task has already placed this very rebalance, so it was not placed again. This is the first one.";

function requestOf({ task, receipts }: Context, { targets, rationale }: Asked) {
  return { targets, rationale, taskId: task?.id, sources: sourcesOf(receipts) };
}

export async function previewPlan(context: Context, account: AccountRef, asked: Asked): Promise<PlanView> {
  const { task, store } = context;
  const bounds = task && (await readBounds(store, { mandate: mandateOf(task) }));
  return viewPreview(await context.use(accountsService).preview(account, requestOf(context, asked), bounds));
}

export async function rebalanceEffect(
  context: Context,
  account: AccountRef,
  key: string,
  asked: Asked,
): Promise<Effect<PlanView>> {
  const { task, clock } = context;
  const placing = await context.use(accountsService).rebalance(account, key, requestOf(context, asked));
  if (!task) return mapEffect(placing, viewPlan);
  const within = { mandate: mandateOf(task), terms: planTermsOf(asked.targets), owner: account.owner };
  return {
    lock: placing.lock,
    async commit(tx) {
      const recall = (id: string) => readPlan(tx, id);
      const { result, repeated } = await actWithin(
        tx,
        { ...within, now: clock.now() },
        placing.commit,
        recall,
      );
      return { ...viewPlan(result), note: repeated ? REPEAT : undefined };
    },
  };
}

export function planReceipts({ orders }: PlanView): Receipt[] {
  return orders.flatMap(({ order_id, status, ...order }) =>
    order_id && status !== "preview" ? receiptsOf({ ...order, order_id, status }) : [],
  );
}
