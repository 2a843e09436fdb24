// What an order that has not filled would come to, for its owner to see before placing or approving it.
import { isoTime, z } from "../../../lib.ts";
import { cashText, type Decimal, decimal, greatest, least, priceText, ZERO } from "../../market/index.ts";
import { marketSales, positionIn } from "../ledger/balance.ts";
import { type CurrentAccount, sourceOf } from "../ledger/market-facts.ts";
import type { Account, Order } from "../ledger/records.ts";
import { cashAfterSales, fillPriceAt, restingPrice, sizeAt } from "../orders/fills.ts";
import { orderView, viewOrder } from "./orders.ts";

export const estimatedOrderView = orderView.extend({
  estimate: z
    .object({
      quantity: z.string(),
      price: z
        .string()
        .describe("With the spread: the latest, or the order's own if that has not been reached."),
      total: z.string(),
    })
    .optional()
    .describe("Left out if no price is known."),
  latest: z.object({ price: z.string(), as_of: z.string(), source: z.string() }).optional(),
  max_cost: z
    .string()
    .optional()
    .describe(
      "The most that a buy can cost: its amount, its shares at its limit, or else what cash and rules allow.",
    ),
});
export type EstimatedOrder = z.infer<typeof estimatedOrderView>;

export function viewEstimatedOrder(order: Order, { account, facts }: CurrentAccount): EstimatedOrder {
  if (order.status === "rejected") return viewOrder(order);
  const position = positionIn(account, order.symbol);
  const market = position?.pricedAt ? position : undefined;
  const price = (market && fillPriceAt(order, Number(market.price))) ?? restingPrice(order);
  const size = order.fill ?? (price && sizeAt(order, price));
  const most = maxCost(account, order);
  return {
    ...viewOrder(order),
    estimate: size && {
      quantity: String(size.quantity),
      price: priceText(size.price),
      total: cashText(size.total),
    },
    latest: market && {
      price: market.price,
      as_of: isoTime(market.pricedAt),
      source: sourceOf(facts, order.symbol),
    },
    max_cost: most && cashText(most),
  };
}

/** A plan's orders have none, since they are sized again when it fills. */
function maxCost(account: Account, order: Order): Decimal | string | undefined {
  if (order.side === "sell" || order.planId || order.fill) return undefined;
  if (order.amount) return order.amount;
  const limit = order.limitPrice && restingPrice(order);
  if (limit) return sizeAt(order, limit).total;
  const cash = greatest(cashAfterSales(account, marketSales(account)).plus(order.reserved ?? 0), ZERO);
  return least(cash, decimal(account.rules.maxOrder ?? cash));
}
