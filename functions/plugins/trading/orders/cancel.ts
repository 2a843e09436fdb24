// Ends waiting orders without a fill. A cancel takes effect at once, even if prices cannot be fetched. The
// order is then "withdrawn": a price from before the cancel can still fill it, but no later price can.
import { DAY_MS, MINUTE_MS } from "../../../lib.ts";
import { legsOf, marketSales, ordersWith } from "../ledger/balance.ts";
import type { Books, Unfilled } from "../ledger/books.ts";
import {
  barsIn,
  type Facts,
  isLiveMarket,
  type MarketClock,
  quoteIn,
  whyOutOfDate,
} from "../ledger/market-facts.ts";
import type { Order } from "../ledger/records.ts";
import { cashAfterSales } from "./fills.ts";
import { mayHaveFilled } from "./ticks.ts";

/** This counts withdrawn orders too, so that the fullest account still fits in one stored record. */
export const MAX_WAITING_ORDERS = 50;

/** A cancel becomes final after this long, even if the prices from before it never came. */
const WITHDRAWN_LIFE_MS = 30 * DAY_MS;

/** How far intraday bars may lag behind the quote. */
const BARS_LAG_MS = 10 * MINUTE_MS;

const CAVEAT =
  " The prices up to then are not in yet. If one of them filled it, that trade will still be booked.";

export const mayYetFill = ({ status, reason }: { status?: unknown; reason?: unknown }): boolean =>
  status === "cancelled" && String(reason).endsWith(CAVEAT);

/**
 * Cancels the order, and the rest of its plan. `isSettled` means that the order has just been checked against
 * every price up to now.
 */
export function cancelOrder(
  books: Books,
  order: Order,
  reason: string,
  clock: MarketClock,
  isSettled = false,
): Order {
  const orders = ordersWith(books.account, order);
  const isFinal = isSettled || !orders.flatMap(legsOf).some((leg) => mayHaveFilled(leg, clock));
  const why = order.planId ? `${reason} A rebalance is cancelled whole.` : reason;
  for (const one of orders) {
    books.end(one, "cancelled", isFinal ? why : why + CAVEAT);
    if (!isFinal) books.account.withdrawn.push(Object.assign(one, { cancelledAt: clock.now }));
  }
  if (order.side === "sell") endUnfundedBuys(books);
  return order;
}

/** Whether the facts hold every price of the symbol up to now. */
export function hasAllPrices(facts: Facts, symbol: string): boolean {
  const [quote, lastBar] = [quoteIn(facts, symbol), barsIn(facts, symbol).at(-1)];
  const calendar = facts.calendar(symbol);
  const hasLastSession =
    lastBar !== undefined && calendar.opensAt(lastBar.date) >= calendar.lastOpen(facts.now);
  return !whyOutOfDate(facts, symbol) && (quote?.state === "current" || hasLastSession);
}

export function lapseOrder(books: Books, order: Order, status: Unfilled, reason: string): void {
  if (order.status === "cancelled") finalizeCancel(books, order);
  else for (const one of ordersWith(books.account, order)) books.lapse(one, status, reason);
  if (order.side === "sell") endUnfundedBuys(books);
}

/** Ends the buys that counted on a sale which will not happen, newest first. */
export function endUnfundedBuys(books: Books): void {
  const { account } = books;
  for (const buy of account.waiting.filter(({ side, planId }) => side === "buy" && !planId).toReversed()) {
    if (cashAfterSales(account, marketSales(account)).gte(0)) return;
    books.lapse(buy, "cancelled", "It counted on the cash from a sale, which has ended without a fill.");
  }
}

/** Makes a cancel final once no price can fill its order, and the oldest ones if the account is full. */
export function finalizeCancels(books: Books, facts: Facts): void {
  const { withdrawn, waiting } = books.account;
  const excess = withdrawn.length + waiting.length + 1 - MAX_WAITING_ORDERS;
  for (const [index, order] of withdrawn.entries()) {
    const isSettled = ordersWith(books.account, order)
      .flatMap(legsOf)
      .every((leg) => !mayHaveFilled(leg, facts) || (facts.bars.has(leg.symbol) && hasSeenAll(leg, facts)));
    if (isSettled || index < excess || facts.now - (order.cancelledAt ?? 0) > WITHDRAWN_LIFE_MS)
      finalizeCancel(books, order);
  }
}

/** Whether the order has been checked against every price up to its cancellation. */
function hasSeenAll({ symbol, barsFrom = 0, cancelledAt = 0, planId }: Order, facts: Facts): boolean {
  const pricedAt = quoteIn(facts, symbol)?.asOf ?? 0;
  const isPastCancel = !isLiveMarket(facts) || pricedAt > cancelledAt + BARS_LAG_MS;
  // A plan is checked from its start each time, so its `barsFrom` does not move.
  const hasCaughtUp = planId !== undefined || barsFrom >= facts.calendar(symbol).lastOpen(cancelledAt);
  return hasCaughtUp && hasAllPrices(facts, symbol) && isPastCancel;
}

export function finalizeCancel(books: Books, order: Order): void {
  const orders = ordersWith(books.account, order);
  books.account.withdrawn = books.account.withdrawn.filter((other) => !orders.includes(other));
  for (const one of orders) books.putOrder(Object.assign(one, { reason: one.reason?.replace(CAVEAT, "") }));
}

/** Ends every order for good, with no wait for late prices. */
export function endOrders(books: Books, reason: string): void {
  const { account } = books;
  for (const order of account.withdrawn) finalizeCancel(books, order);
  for (const order of [...account.waiting]) books.end(order, "cancelled", reason);
}
