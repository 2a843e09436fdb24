// Orders in a person's words.
import { count, dollars, plainly, price, priceTime } from "bullpen-agency/dashboard";
import type { Order, WaitingOrder } from "./client.ts";

/** An order, or a preview of one. */
export type Terms = Omit<WaitingOrder, "order_id" | "status">;

export const isWaiting = ({ status }: Pick<Order, "status">) =>
  status === "open" || status === "awaiting_approval";

export function termsOf(order: Terms): string {
  const { side, symbol, quantity, amount, limit_price, stop_price, trail_percent, take_profit, stop_loss } =
    order;
  const size = amount
    ? `${dollars(amount)} of `
    : quantity
      ? `${quantity === "all" ? quantity : count(quantity)} `
      : "";
  return [
    `${side === "buy" ? "Buy" : "Sell"} ${size}${symbol}`,
    stop_price && `stop ${price(stop_price)}`,
    limit_price && `limit ${price(limit_price)}`,
    trail_percent && `trailing by ${trail_percent}%`,
    take_profit && `then take profit at ${price(take_profit)}`,
    stop_loss && `then stop loss at ${price(stop_loss)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

export const tradeWords = (trade: NonNullable<Order["trade"]>) =>
  `${trade.side === "buy" ? "Bought" : "Sold"} ${count(trade.quantity)} ${trade.symbol} at ${price(trade.price)}`;

/** A reason is written for a model too, which has to be told not to order twice. */
export const reasonOf = ({ reason }: { reason?: string | undefined }) =>
  reason && plainly(reason.replace(" Do not place it again.", ""));

/** Nobody should place or approve a number of shares without seeing the money. */
export function costOf({
  side,
  quantity,
  amount,
  limit_price,
  estimate,
  max_cost,
}: Terms): string | undefined {
  const about = estimate && `about ${dollars(estimate.total)} at ${price(estimate.price)} each`;
  if (side === "sell") return about && `It brings in ${about}.`;
  if (amount) {
    const shares =
      estimate && `, for about ${roughCount(estimate.quantity)} at ${price(estimate.price)} each`;
    return `It costs at most ${dollars(amount)}${shares ?? ""}.`;
  }
  if (limit_price) {
    const most = max_cost ?? Number(quantity) * Number(limit_price);
    return `It costs at most ${dollars(most)}${about && estimate.total !== most ? `, and now ${about}` : ""}.`;
  }
  if (!max_cost) return about && `It costs ${about}.`;
  const most = `It has no limit price, so it could cost up to the ${dollars(max_cost)} that your cash and rules allow.`;
  return about ? `It costs ${about}. ${most}` : `No price is known yet. ${most}`;
}

/** Eight decimals would make an estimate look exact. */
export const roughCount = (quantity: string) => count(Number(Number(quantity).toPrecision(6)));

export const latestOf = ({ symbol, latest }: Terms) =>
  latest &&
  `${symbol} was at ${price(latest.price)} on ${priceTime(latest.as_of)}${latest.source ? ` (${latest.source})` : ""}`;

/** What has really become of an order that its owner has just approved or cancelled. */
export function outcomeOf(asked: "approve" | "cancel", order: Order): string {
  const { status, trade, account, rebalance_id } = order;
  const what = `${rebalance_id ? "The rebalance" : `“${termsOf(order)}”`} in “${account}”`;
  if (status === "filled") {
    const fill = rebalance_id || !trade ? "" : ` ${tradeWords(trade)}, for ${dollars(trade.total)}.`;
    return `${what} ${asked === "cancel" ? "had already filled, so it was not cancelled" : "has filled"}.${fill}`;
  }
  if (status === "open") return `${what} is approved, and waits to fill.`;
  const reason = reasonOf(order) ?? "";
  return asked === "cancel" ? `${what} has ended. ${reason}` : `${what} has ended without a fill. ${reason}`;
}
