// Orders and plans as a model reads them. Small models recite a result, so it holds only what an answer needs.
import type { OrderView } from "../views/orders.ts";
import type { PlanView } from "../views/plans.ts";

/** Leaves out what the model already knows, such as its own rationale, and times that `reason` repeats. */
export function orderResult(order: OrderView & { note?: string | undefined }) {
  const { account, rationale, task_id, placed_at, fills_after, expires_at, rebalance_id, ...shown } = order;
  const { note, trade, reason, ...terms } = shown;
  return {
    note,
    ...terms,
    // Given the id of a rejected order, small models try to cancel it.
    order_id: order.status === "rejected" ? undefined : order.order_id,
    quantity: trade?.quantity ?? order.quantity,
    price: trade?.price,
    total: trade?.total,
    source: trade?.source,
    reason,
  };
}

export function planResult(plan: PlanView) {
  const { note, status, reason, rebalance_id } = plan;
  const orders = plan.orders.map(({ side, symbol, quantity, amount, trade, estimate }) => {
    const priced = trade ?? estimate;
    if (!priced) return { side, symbol, quantity, amount };
    return {
      side,
      symbol,
      quantity: priced.quantity,
      price: priced.price,
      total: priced.total,
      source: priced.source,
    };
  });
  const waits = status === "open" || status === "awaiting_approval";
  return { note, status, reason, order_id: waits ? rebalance_id : undefined, orders };
}
