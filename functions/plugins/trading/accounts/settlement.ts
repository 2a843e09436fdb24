// Brings an account up to date. Events are replayed in the order in which they happened, so the
// result is the same whether this runs every minute or once a year.
import { isoTime } from "../../../lib.ts";
import { addDays, dateOf, type Tick } from "../../market/index.ts";
import { daysAround, isDueForReview, reviewActions, reviewScopeOf } from "../corporate-actions/review.ts";
import { applySplit, payDividend } from "../corporate-actions/splits-and-dividends.ts";
import {
  fillableOrders,
  isStopLoss,
  marketSales,
  needsBenchmarkStart,
  orderedSymbols,
} from "../ledger/balance.ts";
import type { Books, Unfilled } from "../ledger/books.ts";
import { updateLastPrice } from "../ledger/last-prices.ts";
import { barsIn, type Facts, quoteIn, whyOutOfDate, whyWrongMarket } from "../ledger/market-facts.ts";
import { cashIn, EARLIEST_DATE, HoldingEntries, type Posting } from "../ledger/past-entries.ts";
import type { Order, Position } from "../ledger/records.ts";
import { finalizeCancels, lapseOrder } from "../orders/cancel.ts";
import { fillPriceOn } from "../orders/fills.ts";
import { intradayDatesFor, mayFillOn, mayHaveFilled, ticksFor } from "../orders/ticks.ts";
import { fillWaiting, lacksCash } from "../orders/waiting-fills.ts";

/** How long a holding that has been sold is still followed, in case an action of its time is listed late. */
const FOLLOWED_DAYS = 366;

/**
 * The order of events at one instant. Sales come before buys, which may need their cash. Within a bar's range
 * the true order is unknown, so the worst case, a stop loss, comes first.
 */
const PRIORITY = { expiry: 0, split: 1, dividend: 2, sale: 3, buy: 4, stopLossInRange: 5, otherInRange: 6 };

interface Event {
  time: number;
  priority: number;
  /** Among events of the same priority, the lowest rank goes first. */
  rank?: number;
  /** If an event returns "wait" because facts are missing, the later events of its symbol wait too. */
  symbol?: string;
  happen(): "wait" | undefined;
}

export function settle(books: Books, facts: Facts): void {
  const { account } = books;
  if (account.dividends === undefined && facts.past?.from === EARLIEST_DATE) {
    account.dividends = String(cashIn(facts.past.postings.filter(({ type }) => type === "dividend")));
    books.changed = true;
  }
  if (whyWrongMarket(account, facts)) return;
  if (facts.benchmark && needsBenchmarkStart(account, facts.now)) {
    account.start.benchmark = facts.benchmark;
    books.changed = true;
  }

  const postings = Map.groupBy(facts.past?.postings ?? [], ({ shares }) => shares?.symbol);
  const orders = fillableOrders(account).filter((order) => mayHaveFilled(order, facts));
  const ticks = ticksByOrder(orders, facts);
  const events = [
    ...account.positions.flatMap((one) => actionEvents(books, one, postings.get(one.symbol) ?? [], facts)),
    ...account.waiting.flatMap((order) => endEvents(books, order, facts)),
    ...orders.flatMap((order) => fillEvents(books, order, ticks, facts)),
  ];
  const blocked = new Set<string | undefined>();
  events.sort((a, b) => a.time - b.time || a.priority - b.priority || (a.rank ?? 0) - (b.rank ?? 0));
  for (const { symbol, happen } of events) {
    if (!blocked.has(symbol) && happen() === "wait") blocked.add(symbol);
  }

  for (const position of account.positions) {
    const isUnsettled = blocked.has(position.symbol) || whyOutOfDate(facts, position.symbol);
    // While a split is still unapplied, the newest price would not match the number of shares.
    if (!isUnsettled || !reviewScopeOf(position, facts)?.splits.length)
      updateLastPrice(books, position, facts);
  }
  finalizeCancels(books, facts);
  pruneAccount(books, facts.now);
}

function ticksByOrder(orders: readonly Order[], facts: Facts): Map<Order, Tick[]> {
  const ticks = new Map<Order, Tick[]>();
  for (const [symbol, ofSymbol] of Map.groupBy(orders, (order) => order.symbol)) {
    if (!facts.bars.has(symbol) || whyOutOfDate(facts, symbol)) continue;
    const intradayDates = intradayDatesFor(ofSymbol, barsIn(facts, symbol), facts);
    for (const order of ofSymbol) ticks.set(order, ticksFor(order, intradayDates.get(order) ?? [], facts));
  }
  return ticks;
}

function actionEvents(books: Books, position: Position, stored: readonly Posting[], facts: Facts): Event[] {
  const { symbol } = position;
  const { now } = facts;
  const listed = facts.actions.get(symbol);
  // Another commit may have had newer facts than these.
  if (!Array.isArray(listed) || whyOutOfDate(facts, symbol) || position.checkedAt > now) return [];
  const scope = reviewScopeOf(position, facts);
  if (!scope) {
    if (isDueForReview(position, facts) || position.doubtedSplit) books.changed = true;
    Object.assign(position, { checkedAt: now, doubtedSplit: undefined });
    return [];
  }
  if (!facts.past || facts.past.from > scope.pastFrom) return [];

  const [calendar, bars] = [facts.calendar(symbol), barsIn(facts, symbol)];
  const past = new HoldingEntries(books, position, stored);
  const days = facts.bars.has(symbol) ? daysAround(position, bars, quoteIn(facts, symbol)) : [];
  const { actions, listedDates, conclude } = reviewActions(past, scope, days, now);
  const events = actions.map((action): Event => {
    const time = calendar.opensAt(action.date);
    const happen = () => {
      // A missing bar may have filled an order before this action and changed the holding, so it must wait.
      const isSeen = (order: Order) =>
        order.symbol !== symbol || calendar.nextOpen((order.barsFrom ?? time) - 1) >= time;
      const hasBars =
        bars.some(({ date }) => date >= action.date) || fillableOrders(books.account).every(isSeen);
      if (time > now || !hasBars) return "wait";
      if (action.kind === "split") applySplit(books, past, action, time);
      else payDividend(books, past, action, { time, listedDates });
      return undefined;
    };
    return { time, priority: PRIORITY[action.kind], symbol, happen };
  });
  const finish = (): undefined => {
    const before = JSON.stringify(position);
    conclude();
    books.changed ||= JSON.stringify(position) !== before;
  };
  return [...events, { time: Number.MAX_SAFE_INTEGER, priority: 0, symbol, happen: finish }];
}

/** Ends an order that was not approved in time, or whose symbol the provider turns out not to know. */
function endEvents(books: Books, order: Order, facts: Facts): Event[] {
  const end = (time: number, status: Unfilled, reason: string): Event[] => {
    const happen = (): undefined => {
      if (books.account.waiting.includes(order)) lapseOrder(books, order, status, reason);
    };
    return [{ time, priority: PRIORITY.expiry, happen }];
  };
  const { expiresAt, symbol } = order;
  if (order.status === "awaiting_approval" && expiresAt !== undefined && expiresAt <= facts.now) {
    return end(expiresAt, "cancelled", `The owner did not approve it by ${isoTime(expiresAt)}.`);
  }
  const answer = facts.quotes.get(symbol);
  const isUnknown = answer instanceof Error && !answer.retryable && !books.position(symbol).pricedAt;
  return isUnknown ? end(order.placedAt, "rejected", answer.message) : [];
}

function fillEvents(books: Books, order: Order, ticks: ReadonlyMap<Order, Tick[]>, facts: Facts): Event[] {
  const { account } = books;
  const { symbol, side } = order;
  const source = quoteIn(facts, symbol)?.source ?? `${facts.kind} daily bars`;
  const openedAt = (tick: Tick) => facts.calendar(symbol).opensAt(dateOf(tick.time));
  const attempt = (tick: Tick): "wait" | undefined => {
    const { time } = tick;
    const isFillable = order.status === "open" || account.withdrawn.includes(order);
    if (!isFillable || time < (order.barsFrom ?? 0)) return undefined;
    const price = mayFillOn(account, order, tick, facts) ? fillPriceOn(order, tick) : undefined;
    // A buy that needs a sale's cash skips prices until that fills, and waits if its prices are missing.
    const awaited =
      price && lacksCash(account, order, price, time)
        ? marketSales(account).filter((sale) => sale.placedAt <= order.placedAt)
        : [];
    if (awaited.some((sale) => !ticks.get(sale)?.some((later) => later.time >= time))) return "wait";
    // `barsFrom` passes a day only at its close, because the range of an unfinished day may still widen.
    if (tick.kind === "close" || awaited.length) order.barsFrom = time + 1;
    else if (time === openedAt(tick)) order.barsFrom = time;
    const by = tick.kind === "range" ? tick.endsAt : time;
    if (price && !awaited.length) fillWaiting(books, order, price, { time, by, source });
    return undefined;
  };
  const inRange = isStopLoss(order) ? PRIORITY.stopLossInRange : PRIORITY.otherInRange;
  return (ticks.get(order) ?? []).map((tick) => ({
    time: tick.time,
    priority: tick.kind === "range" ? inRange : side === "sell" ? PRIORITY.sale : PRIORITY.buy,
    // A falling price meets the highest stop first.
    rank: isStopLoss(order) ? -Number(order.stopPrice) : 0,
    symbol,
    happen: () => attempt(tick),
  }));
}

/** Drops the positions and the pauses that can no longer affect anything. */
function pruneAccount({ account }: Books, now: number): void {
  const orders = fillableOrders(account);
  const oldest = addDays(dateOf(now), -FOLLOWED_DAYS);
  const ordered = orderedSymbols(account);
  account.positions = account.positions.filter(
    ({ symbol, quantity, tradedOn = "" }) => quantity !== "0" || tradedOn >= oldest || ordered.has(symbol),
  );
  account.pauses = account.pauses.filter(
    ({ to }) => to === undefined || orders.some(({ barsFrom = 0 }) => dateOf(barsFrom) <= dateOf(to)),
  );
}
