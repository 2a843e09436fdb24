// How a waiting order ends without a fill. A cancel is recorded at once, whether or not prices can be
// had. The prices from before it are held against the order when they come, and no later one ever is.
import { DAY_MS, MINUTE_MS } from "../../../lib.ts";
import { marketSales } from "../ledger/balance.ts";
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

/** The waiting and the withdrawn together, so that the fullest account still fits in one stored record. */
export const MAX_WAITING_ORDERS = 50;

/** After this long without its prices, a cancel is final. */
const WITHDRAWN_LIFE_MS = 30 * DAY_MS;

/** How far the bars within a day may be behind the quote. */
const BARS_LAG_MS = 10 * MINUTE_MS;

const CAVEAT =
  " The prices up to then are not in yet. If one of them filled it, that trade will still be booked.";

export const mayYetFill = ({ status, reason }: { status?: unknown; reason?: unknown }): boolean =>
  status === "cancelled" && String(reason).endsWith(CAVEAT);

/** `isSettled` says that the order has just been held against every price up to now. */
export function cancelOrder(
  books: Books,
  order: Order,
  reason: string,
  clock: MarketClock,
  isSettled = false,
): Order {
  const isFinal = isSettled || !mayHaveFilled(order, clock);
  books.end(order, "cancelled", isFinal ? reason : reason + CAVEAT);
  if (!isFinal) books.account.withdrawn.push(Object.assign(order, { cancelledAt: clock.now }));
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
  else books.lapse(order, status, reason);
  if (order.side === "sell") endUnfundedBuys(books);
}

/** Ends the buys that counted on a sale which will not happen, newest first. */
function endUnfundedBuys(books: Books): void {
  const { account } = books;
  for (const buy of account.waiting.filter(({ side }) => side === "buy").toReversed()) {
    if (cashAfterSales(account, marketSales(account)).gte(0)) return;
    books.lapse(buy, "cancelled", "It counted on the cash from a sale, which has ended without a fill.");
  }
}

/** Lets go of the withdrawn orders that no price can fill any more, and of the oldest if there is no room. */
export function finalizeCancels(books: Books, facts: Facts): void {
  const { withdrawn, waiting } = books.account;
  const excess = withdrawn.length + waiting.length + 1 - MAX_WAITING_ORDERS;
  for (const [index, order] of withdrawn.entries()) {
    const isSettled =
      !mayHaveFilled(order, facts) || (facts.bars.has(order.symbol) && hasSeenAll(order, facts));
    if (isSettled || index < excess || facts.now - (order.cancelledAt ?? 0) > WITHDRAWN_LIFE_MS)
      finalizeCancel(books, order);
  }
}

/** The order has reached the day of its cancellation, and so have the prices. */
function hasSeenAll({ symbol, barsFrom = 0, cancelledAt = 0 }: Order, facts: Facts): boolean {
  const pricedAt = quoteIn(facts, symbol)?.asOf ?? 0;
  const isPastCancel = !isLiveMarket(facts) || pricedAt > cancelledAt + BARS_LAG_MS;
  return (
    barsFrom >= facts.calendar(symbol).lastOpen(cancelledAt) && hasAllPrices(facts, symbol) && isPastCancel
  );
}

export function finalizeCancel(books: Books, order: Order): void {
  books.account.withdrawn = books.account.withdrawn.filter((other) => other !== order);
  books.putOrder(Object.assign(order, { reason: order.reason?.replace(CAVEAT, "") }));
}
