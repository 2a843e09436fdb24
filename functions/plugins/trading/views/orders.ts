// Trades and orders as callers see them. Amounts are decimal strings.
import { isoTime, z } from "../../../lib.ts";
import { cashText, decimal } from "../../market/index.ts";
import { type Entry, type Order, orderSchema } from "../ledger/records.ts";

export const tradeView = z.object({
  id: z.string().describe("The same as the id of the order that it filled."),
  side: z.enum(["buy", "sell"]),
  symbol: z.string(),
  name: z.string(),
  quantity: z.string(),
  price: z.string().describe("Dollars a share, with the spread."),
  total: z.string(),
  rationale: z.string(),
  time: z.string(),
  source: z.string().describe("Where the price came from. Tell the user if it is simulated or from files."),
  task_id: z.string().optional(),
});
export type TradeView = z.infer<typeof tradeView>;

export const orderView = z.object({
  order_id: z.string(),
  status: orderSchema.shape.status,
  account: z.string(),
  side: z.enum(["buy", "sell"]),
  symbol: z.string(),
  name: z.string().optional(),
  quantity: z.string().optional(),
  amount: z.string().optional(),
  limit_price: z.string().optional(),
  stop_price: z.string().optional(),
  trail_percent: z.string().optional(),
  take_profit: z.string().optional(),
  stop_loss: z.string().optional(),
  exit_order_ids: z
    .array(z.string())
    .optional()
    .describe("The stop loss and take-profit that this buy opened."),
  exit_of: z.string().optional().describe("The buy whose stop loss or take-profit this is."),
  rebalance_id: z
    .string()
    .optional()
    .describe("Orders with the same one are approved, filled and cancelled together."),
  rationale: z.string(),
  placed_at: z.string(),
  task_id: z.string().optional(),
  trade: tradeView.optional(),
  fills_after: z.string().optional().describe("The earliest time at which an open order can fill."),
  expires_at: z.string().optional().describe("When it ends, unless it is approved or fills."),
  reason: z.string().optional().describe("Why it has not filled."),
});
export type OrderView = z.infer<typeof orderView>;

export function viewOrder(order: Order): OrderView {
  const timeWhile = (status: Order["status"], time: number | undefined) =>
    order.status === status && time !== undefined ? isoTime(time) : undefined;
  return {
    order_id: order.id,
    status: order.status,
    account: order.accountName,
    side: order.side,
    symbol: order.symbol,
    name: order.name,
    quantity: order.quantity,
    amount: order.amount && cashText(order.amount),
    limit_price: order.limitPrice,
    stop_price: order.stopPrice,
    trail_percent: order.trailPercent,
    take_profit: order.takeProfit,
    stop_loss: order.stopLoss,
    exit_order_ids: order.planId ? undefined : order.ledTo,
    exit_of: order.exitOf,
    rebalance_id: order.planId,
    rationale: order.rationale,
    placed_at: isoTime(order.placedAt),
    task_id: order.taskId,
    trade: viewTrade(order),
    fills_after: timeWhile("open", order.fillsAfter),
    expires_at:
      timeWhile(
        "awaiting_approval",
        order.expiresAt && Math.min(order.expiresAt, order.goodUntil ?? order.expiresAt),
      ) ?? timeWhile("open", order.goodUntil),
    reason: order.reason,
  };
}

function viewTrade(order: Order): TradeView | undefined {
  const { id, side, symbol, name = symbol, rationale, taskId, fill } = order;
  return fill && { id, side, symbol, name, ...fill, time: isoTime(fill.time), rationale, task_id: taskId };
}

/** A trade has all the fields of a receipt's trade; other entries have those that apply. */
export const transactionView = tradeView.partial().extend({
  id: z.string(),
  type: z.string().describe("buy, sell, dividend, split, deposit, withdrawal, import, adjustment or reset"),
  time: z.string(),
  total: z.string(),
  cash_change: z.string(),
  note: z.string().optional(),
  sources: orderSchema.shape.sources.describe("What its task had read."),
});

export function viewTransaction(entry: Entry): z.infer<typeof transactionView> {
  const { type, shares } = entry;
  const side = type === "buy" || type === "sell" ? type : undefined;
  const quantity = shares && shares.quantity !== "0" ? decimal(shares.quantity) : undefined;
  return {
    id: entry.orderId ?? entry.id,
    type,
    side,
    symbol: shares?.symbol,
    name: shares?.name,
    quantity: quantity && String(side ? quantity.abs() : quantity),
    price: entry.price,
    total: cashText(decimal(entry.flow ?? entry.cash).abs()),
    cash_change: cashText(entry.cash),
    rationale: entry.rationale,
    time: isoTime(entry.time),
    source: entry.source,
    task_id: entry.taskId,
    note: entry.note,
    sources: entry.sources,
  };
}
