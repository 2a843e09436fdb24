// The price at which an order trades, and what the trade does to the books.
import { derivedId } from "../../../lib.ts";
import {
  type Decimal,
  decimal,
  greatest,
  least,
  priceText,
  sharesFor,
  sum,
  type Tick,
  toCents,
  ZERO,
} from "../../market/index.ts";
import {
  availableShares,
  guardsHolding,
  ordersIn,
  positionIn,
  shareChange,
  sharesHeld,
  unreservedCash,
} from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import type { Account, Order } from "../ledger/records.ts";

/** The fields of an order that decide its price. */
type PriceTerms = Pick<Order, "side" | "limitPrice" | "stopPrice" | "quoted">;

const WITH_SPREAD = { buy: decimal("1.002"), sell: decimal("0.998") };

export const withSpread = (side: Order["side"], price: number | string | Decimal): Decimal =>
  WITH_SPREAD[side].times(price);

/** What the order would trade at with the market at this price, if it would trade at all. */
export function fillPriceAt(
  { side, limitPrice, stopPrice }: PriceTerms,
  market: number,
): Decimal | undefined {
  const price = withSpread(side, market);
  const buys = side === "buy";
  if (limitPrice && (buys ? price.gt(limitPrice) : price.lt(limitPrice))) return undefined;
  if (stopPrice && (buys ? decimal(market).lt(stopPrice) : decimal(market).gt(stopPrice))) return undefined;
  return price;
}

/** The price at which a limit or stop order fills when the market moves through it without a gap. */
export function restingPrice({ side, limitPrice, stopPrice }: PriceTerms): Decimal | undefined {
  if (limitPrice) return decimal(limitPrice);
  return stopPrice ? withSpread(side, stopPrice) : undefined;
}

/** What the order trades at on this tick, if it trades. */
export function fillPriceOn(order: PriceTerms, tick: Tick): Decimal | undefined {
  if (tick.kind === "price") return fillPriceAt(order, tick.price);
  if (tick.kind === "range") {
    return fillPriceAt(order, tick.low) || fillPriceAt(order, tick.high) ? restingPrice(order) : undefined;
  }
  // If it could not fill at the earlier price, the market crossed the order's own price, so it fills there.
  const { price, at = 0 } = order.quoted ?? {};
  const earlier = price !== undefined && at >= tick.day.opensAt ? price : tick.day.open;
  const atClose = fillPriceAt(order, tick.price);
  return atClose && !fillPriceAt(order, earlier) ? restingPrice(order) : atClose;
}

/** The exits that a bracket's fill would open, the stop loss first. They have no size yet. */
export function exitsOf(buy: Order): Order[] {
  const { owner, accountId, accountName, symbol, name, rationale, taskId, sources, placedAt } = buy;
  const kept = { owner, accountId, accountName, symbol, name, rationale, taskId, sources, placedAt };
  const prices = { stopPrice: buy.stopLoss, limitPrice: buy.takeProfit };
  return Object.entries(prices).flatMap(([field, price]): Order[] => {
    if (!price) return [];
    const id = derivedId("order", buy.id, field);
    return [{ ...kept, id, exitOf: buy.id, status: "open", side: "sell", [field]: price }];
  });
}

export interface Size {
  quantity: Decimal;
  price: Decimal;
  total: Decimal;
}

export function sizeAt(order: Pick<Order, "quantity" | "amount">, price: Decimal): Size {
  const quantity = order.quantity ? decimal(order.quantity) : sharesFor(order.amount ?? 0, price);
  return { quantity, price, total: toCents(quantity.times(price)) };
}

/** The cash that would be free once these sales had filled, at the last prices that the account has seen. */
export function cashAfterSales(account: Account, sales: readonly Order[]): Decimal {
  const priceOf = ({ symbol }: Order) => withSpread("sell", positionIn(account, symbol)?.price ?? 0);
  return unreservedCash(account).plus(sum(sales.map((sale) => sizeAt(sale, priceOf(sale)).total)));
}

/** The part of a holding's cost that leaves with these shares, at their average cost. */
export function costOfShares(sold: Decimal, held: Record<"quantity" | "cost", Decimal | string>): Decimal {
  const cost = decimal(held.cost);
  return sold.gte(held.quantity) ? cost : least(cost, toCents(cost.times(sold).div(held.quantity)));
}

export function fill(books: Books, order: Order, size: Size, time: number, source: string): void {
  const { id: orderId, side, symbol, rationale, taskId, sources } = order;
  const { quantity, total } = size;
  const position = books.position(symbol);
  const price = priceText(size.price);
  const [cash, shares] =
    side === "buy"
      ? [total.neg(), shareChange(position, quantity, total)]
      : [total, shareChange(position, quantity.neg(), costOfShares(quantity, position).neg())];
  books.post(side, time, { cash, shares, price, source, orderId, rationale, taskId, sources });
  order.status = "filled";
  order.reason = undefined;
  order.fill = { quantity: String(quantity), price, total: total.toFixed(2), time, source };
  books.putOrder(order);
  if (side === "sell") fitSalesToHolding(books, symbol);
}

/**
 * Shrinks waiting sales after shares have left the account. Each stop loss or exit may cover the whole
 * holding. The other sales must fit in it together, and the newest shrinks first. A plan's sale is only an
 * estimate, and stays with its plan even at no shares.
 */
export function fitSalesToHolding(books: Books, symbol: string): void {
  const { account } = books;
  for (const sale of ordersIn(account, symbol).toReversed()) {
    if (sale.side !== "sell" || !sale.quantity) continue;
    const room = guardsHolding(sale)
      ? sharesHeld(account, symbol)
      : availableShares(account, symbol).plus(sale.quantity);
    if (room.lte(0) && !sale.planId)
      books.lapse(sale, "cancelled", "The shares that it was for have been sold.");
    else if (room.lt(sale.quantity))
      books.putOrder(Object.assign(sale, { quantity: String(greatest(room, ZERO)) }));
  }
}
