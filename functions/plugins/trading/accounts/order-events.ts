// What prices and time do to waiting orders, as events for settlement to replay.
import { isoTime } from "../../../lib.ts";
import { type Decimal, dateOf, type Tick } from "../../market/index.ts";
import { fillableOrders, isStopLoss, marketSales } from "../ledger/balance.ts";
import type { Books, Unfilled } from "../ledger/books.ts";
import { MAX_PRICE_AGE_MS } from "../ledger/last-prices.ts";
import { barsIn, type Facts, sourceOf, whyOutOfDate } from "../ledger/market-facts.ts";
import type { Account, Order } from "../ledger/records.ts";
import { lapseOrder } from "../orders/cancel.ts";
import { expire } from "../orders/expiry.ts";
import { exitsOf, fillPriceOn } from "../orders/fills.ts";
import { fillPlan, firstCommonPrices } from "../orders/plan-fills.ts";
import { intradayDatesFor, mayFillOn, mayHaveFilled, ticksFor } from "../orders/ticks.ts";
import { trailer } from "../orders/trailing.ts";
import { fillWaiting, lacksCash } from "../orders/waiting-fills.ts";

/**
 * The order of events at one instant. Sales come before buys, which may need their cash, and a plan is sized
 * after both. Within a bar's range the true order is unknown, so the worst case, a stop loss, comes first. An
 * order that expires at the close still meets the closing price.
 */
export const PRIORITY = {
  lapse: 0,
  split: 1,
  dividend: 2,
  sale: 3,
  buy: 4,
  plan: 5,
  stopLossInRange: 6,
  otherInRange: 7,
  expiry: 8,
};

export interface Event {
  time: number;
  priority: number;
  /**
   * Among events of the same priority, the lowest rank goes first. It is asked for when their time has come.
   */
  rank?(): number;
  /** If an event returns "wait" because facts are missing, the later events of its symbols wait too. */
  symbols: readonly string[];
  happen(): "wait" | undefined;
}

type Ticks = ReadonlyMap<Order, Tick[]>;

export function orderEvents(books: Books, facts: Facts): Event[] {
  const { account } = books;
  const fillable = fillableOrders(account);
  const orders = fillable.filter((order) => mayHaveFilled(order, facts));
  const ticks = ticksByOrder(orders, facts);
  const plans = Map.groupBy(
    fillable.filter(({ planId }) => planId),
    ({ planId = "" }) => planId,
  );
  return [
    ...account.waiting.flatMap((order) => endEvents(books, order, ticks, facts)),
    ...orders.filter(({ planId }) => !planId).flatMap((order) => fillEvents(books, order, ticks, facts)),
    ...[...plans].flatMap(([id, legs]) => planEvents(books, id, legs, ticks, facts)),
  ];
}

function ticksByOrder(orders: readonly Order[], facts: Facts): Ticks {
  const ticks = new Map<Order, Tick[]>();
  for (const [symbol, ofSymbol] of Map.groupBy(orders, (order) => order.symbol)) {
    if (!facts.bars.has(symbol) || whyOutOfDate(facts, symbol)) continue;
    const intradayDates = intradayDatesFor(ofSymbol, barsIn(facts, symbol), facts);
    for (const order of ofSymbol) ticks.set(order, ticksFor(order, intradayDates.get(order) ?? [], facts));
  }
  return ticks;
}

const fillableOrder = ({ waiting, withdrawn }: Account, id: string) =>
  waiting.find((order) => order.id === id) ?? withdrawn.find((order) => order.id === id);

/**
 * Ends an order that expired or was not approved in time, or whose symbol the provider turns out not to know.
 */
function endEvents(books: Books, order: Order, ticks: Ticks, facts: Facts): Event[] {
  const { expiresAt, goodUntil, symbol } = order;
  const at = (time: number, priority: number, symbols: string[], end: () => void): Event => {
    const happen = (): undefined => {
      if (books.account.waiting.includes(order)) end();
    };
    return { time, priority, symbols, happen };
  };
  const lapse = (time: number, status: Unfilled, reason: string) =>
    at(time, PRIORITY.lapse, [], () => lapseOrder(books, order, status, reason));
  const events: Event[] = [];
  if (order.status === "awaiting_approval" && expiresAt !== undefined && expiresAt <= facts.now) {
    events.push(lapse(expiresAt, "cancelled", `The owner did not approve it by ${isoTime(expiresAt)}.`));
  }
  // In an outage it stays open, since it may have filled in time. No later price can fill it.
  if (goodUntil !== undefined && goodUntil <= facts.now && !whyOutOfDate(facts, symbol)?.retryable) {
    const end = () => expire(books, order, goodUntil, ticks.get(order) ?? [], facts);
    events.push(at(goodUntil, PRIORITY.expiry, [symbol], end));
  }
  const answer = facts.quotes.get(symbol);
  const isUnknown = answer instanceof Error && !answer.retryable && !books.position(symbol).pricedAt;
  return isUnknown ? [...events, lapse(order.placedAt, "rejected", answer.message)] : events;
}

/** A bracket's exits get events on the buy's ticks, which do nothing until the buy has filled. */
function fillEvents(books: Books, first: Order, ticks: Ticks, facts: Facts): Event[] {
  const { account } = books;
  const { symbol } = first;
  const trail = trailer(books);
  const attempt = (order: Order | undefined, tick: Tick): "wait" | undefined => {
    const { time } = tick;
    if (!order || time < (order.barsFrom ?? 0)) return undefined;
    const isOpening = time === facts.calendar(symbol).opensAt(dateOf(time));
    const price = mayFillOn(account, order, tick, facts)
      ? (fillPriceOn(order, tick) ?? trail(order, tick, isOpening))
      : undefined;
    // A buy that needs a sale's cash skips prices until that fills, and waits if its prices are missing.
    const awaited = price ? salesAwaited(account, order, price, time) : [];
    if (awaited.some((sale) => !ticks.get(sale)?.some((later) => later.time >= time))) return "wait";
    // `barsFrom` passes a day only at its close, because the range of an unfinished day may still widen.
    if (tick.kind === "close" || awaited.length) order.barsFrom = time + 1;
    else if (isOpening) order.barsFrom = time;
    if (!price || awaited.length) return undefined;
    const by = tick.kind === "range" ? tick.endsAt : time;
    const exits = fillWaiting(books, order, price, { time, by, source: sourceOf(facts, symbol) });
    for (const { id } of exits) attempt(fillableOrder(account, id), tick);
    return undefined;
  };
  return [first, ...exitsOf(first)].flatMap((order) => {
    const inRange = isStopLoss(order) ? PRIORITY.stopLossInRange : PRIORITY.otherInRange;
    const latest = () => fillableOrder(account, order.id);
    return (ticks.get(first) ?? []).map((tick) => ({
      time: tick.time,
      priority: tick.kind === "range" ? inRange : order.side === "sell" ? PRIORITY.sale : PRIORITY.buy,
      // A falling price meets the highest stop first. Orders are otherwise taken as they stand in the account.
      rank: () => (isStopLoss(order) ? -Number(latest()?.stopPrice ?? 0) : placeOf(account, latest())),
      symbols: [symbol],
      happen: () => attempt(latest(), tick),
    }));
  });
}

const placeOf = ({ waiting, withdrawn }: Account, order: Order | undefined) =>
  order ? [...waiting, ...withdrawn].indexOf(order) : 0;

function salesAwaited(account: Account, order: Order, price: Decimal, time: number): Order[] {
  if (!lacksCash(account, order, price, time)) return [];
  return marketSales(account).filter((sale) => sale.placedAt <= (order.changedAt ?? order.placedAt));
}

/** A plan fills at one moment. It ends if one of its symbols has had no price for a week. */
function planEvents(books: Books, id: string, legs: readonly Order[], ticks: Ticks, facts: Facts): Event[] {
  const symbols = legs.map(({ symbol }) => symbol);
  if (symbols.some((symbol) => !facts.bars.has(symbol) || whyOutOfDate(facts, symbol)?.retryable)) return [];
  const event = (time: number, act: (lead: Order) => void): Event[] => {
    const happen = (): undefined => {
      const lead = fillableOrder(books.account, id);
      if (lead) act(lead);
    };
    return [{ time, priority: PRIORITY.plan, symbols, happen }];
  };
  const deadline = (legs[0]?.barsFrom ?? 0) + MAX_PRICE_AGE_MS;
  const silent = legs.find((leg) => !ticks.get(leg)?.some(({ time }) => time <= deadline));
  if (silent) {
    const reason = `The whole rebalance has ended, because ${silent.symbol} had no price for a week.`;
    return deadline <= facts.now
      ? event(deadline, (lead) => lapseOrder(books, lead, "rejected", reason))
      : [];
  }
  const usable = (leg: Order) =>
    ticks.get(leg)?.filter((tick) => mayFillOn(books.account, leg, tick, facts)) ?? [];
  const moment = firstCommonPrices(new Map(legs.map((leg) => [leg.symbol, usable(leg)])), facts);
  return moment ? event(moment.time, (lead) => fillPlan(books, lead, moment.prices, moment.time)) : [];
}
