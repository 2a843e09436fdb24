// A rebalance as callers see it.
import { clip, isoTime, z } from "../../../lib.ts";
import { cashText, priceText } from "../../market/index.ts";
import { type Facts, sourceOf } from "../ledger/market-facts.ts";
import type { Order } from "../ledger/records.ts";
import type { PlannedTrade } from "../orders/rebalance-sizes.ts";
import { orderView, tradeView, viewOrder } from "./orders.ts";

/** Each order repeats the rationale, so it is cut to keep the largest plan within a chat reply. */
const RATIONALE_LENGTH = 100;

const estimate = tradeView.pick({
  symbol: true,
  quantity: true,
  price: true,
  total: true,
  time: true,
  source: true,
});

export const planView = z.object({
  status: z
    .enum([...orderView.shape.status.options, "preview", "unchanged"])
    .describe('Only "filled" means trades. "open" is accepted and fills later, so never place it again.'),
  rebalance_id: z.string().optional().describe("The order_id with which to cancel it."),
  reason: z.string().optional(),
  note: z.string().optional(),
  orders: z.array(
    orderView.extend({
      order_id: z.string().optional(),
      status: z.enum([...orderView.shape.status.options, "preview"]),
      estimate: estimate.optional().describe("In a preview, at the latest price."),
    }),
  ),
});
export type PlanView = z.infer<typeof planView>;

const viewBriefly = (order: Order) =>
  viewOrder({ ...order, rationale: clip(order.rationale, RATIONALE_LENGTH) });

const UNCHANGED =
  "No order is needed: with the cash that is free, every trade toward these weights is under $1.";

export function viewPlan(orders: readonly Order[]): PlanView {
  const telling = orders.find(({ status }) => status === "filled") ?? orders[0];
  if (!telling) return { status: "unchanged", reason: UNCHANGED, orders: [] };
  const { status, planId, reason } = telling;
  return { status, rebalance_id: planId, reason, orders: orders.map(viewBriefly) };
}

const OUTCOMES: Partial<Record<Order["status"], string>> = {
  filled: "It would fill now.",
  open: "It would wait for new prices, and be sized again at those.",
  awaiting_approval: "It would wait for the owner's approval.",
};

/** The orders are those of a trial that was never saved. */
export function viewPreview(trial: {
  orders: readonly Order[];
  trades: readonly PlannedTrade[];
  facts: Facts;
}): PlanView {
  const { orders, trades, facts } = trial;
  const [first] = orders;
  const outcome = first ? (OUTCOMES[first.status] ?? `It would be rejected. ${first.reason}`) : UNCHANGED;
  return {
    status: "preview",
    reason: `This is a preview, and nothing was placed. ${outcome}`,
    orders: orders.map((order, index) => {
      const { account, side, symbol, name, amount, rationale, placed_at } = viewBriefly(order);
      const trade = trades[index];
      const priced = trade && {
        symbol,
        quantity: String(trade.quantity),
        price: priceText(trade.price),
        total: cashText(trade.total),
        time: isoTime(order.quoted?.at ?? facts.now),
        source: sourceOf(facts, symbol),
      };
      const terms = { account, side, symbol, name, quantity: priced?.quantity, amount, rationale, placed_at };
      return { status: "preview", ...terms, estimate: priced };
    }),
  };
}
