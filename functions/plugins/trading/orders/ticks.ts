// Decides which prices can fill a waiting order: only those from between its placing and its end.

import { MINUTE_MS } from "../../../lib.ts";
import {
  type Bar,
  confirmedActions,
  dateOf,
  isInSession,
  splitFactorAfter,
  type Tick,
  ticksOfBar,
  ticksOfDay,
  wasOpenBetween,
} from "../../market/index.ts";
import { isStopLoss } from "../ledger/balance.ts";
import { barsIn, type Facts, isLiveMarket, type MarketClock, quoteIn } from "../ledger/market-facts.ts";
import type { Account, Order } from "../ledger/records.ts";
import { exitsOf, fillPriceAt } from "./fills.ts";
import { stopBelow } from "./trailing.ts";

/** Even a delayed feed has a session's last trades this long after the close. */
const CLOSE_KNOWN_AFTER_MS = 31 * MINUTE_MS;

/** Whether the market has traded since the order was last checked against prices. */
export function mayHaveFilled({ symbol, barsFrom, cancelledAt }: Order, clock: MarketClock): boolean {
  if (barsFrom === undefined) return false;
  const [calendar, until] = [clock.calendar(symbol), cancelledAt ?? clock.now];
  return isLiveMarket(clock)
    ? wasOpenBetween(calendar, barsFrom, until)
    : barsFrom <= calendar.lastOpen(until);
}

/**
 * For each of one symbol's orders, the dates that need intraday bars: the days on which it began or ended,
 * and a day on which another order or one of its own exits may have filled too, since it then matters which
 * came first.
 */
export function intradayDatesFor(orders: readonly Order[], bars: readonly Bar[], facts: Facts) {
  const [first] = orders;
  if (!first || !isLiveMarket(facts)) return new Map<Order, string[]>();
  const calendar = facts.calendar(first.symbol);
  const isMidSession = (time: number) => calendar.lastOpen(time) < time && isInSession(calendar, time);
  const cutsOf = ({ barsFrom = 0, enteredBy = 0, cancelledAt, goodUntil }: Order) =>
    [barsFrom, enteredBy > barsFrom ? enteredBy : undefined, cancelledAt ?? goodUntil]
      .flatMap((time) => (time !== undefined && isMidSession(time) ? dateOf(time) : []))
      .filter((date) => date <= dateOf(facts.now));
  if (orders.length === 1 && !exitsOf(first).length) return new Map([[first, cutsOf(first)]]);

  const listed = facts.actions.get(first.symbol);
  const actions = Array.isArray(listed) ? confirmedActions(listed, bars) : [];
  const likelyFillDates = (order: Order): string[] => {
    const splitsSince = splitFactorAfter(dateOf(order.quoted?.at ?? order.placedAt), actions);
    const firstReached = (terms: Order, from: number): string | undefined => {
      const probe = { ...terms };
      return bars.find(({ date, open, low, high, close }) => {
        if (calendar.opensAt(date) < from) return false;
        const asQuoted = (price: number) => (price * splitsSince) / splitFactorAfter(date, actions);
        const reaches = (peak: number, prices: number[]) => {
          const trailed = probe.trailPercent && stopBelow(asQuoted(peak), probe.trailPercent);
          if (Number(trailed) > Number(probe.stopPrice)) probe.stopPrice = trailed;
          return prices.some((price) => fillPriceAt(probe, asQuoted(price)));
        };
        return reaches(open, [low, high]) || reaches(high, [close]);
      })?.date;
    };
    const own = [...new Set([...cutsOf(order), firstReached(order, order.barsFrom ?? 0) ?? []].flat())];
    // An exit begins when its buy fills, so that day always counts as shared.
    const ofExits = exitsOf(order).flatMap((exit) =>
      own.flatMap((date) => [date, firstReached(exit, calendar.closesAt(date)) ?? []].flat()),
    );
    return [...own, ...ofExits];
  };
  const candidates = new Map(orders.map((order) => [order, likelyFillDates(order)]));
  const all = [...candidates.values()].flat();
  const isShared = (date: string) => all.indexOf(date) !== all.lastIndexOf(date);
  return new Map(
    [...candidates].map(([order, dates]) => [order, [...cutsOf(order), ...dates.filter(isShared)]]),
  );
}

/** The ticks since the order was last checked, oldest first. */
export function ticksFor(order: Order, intradayDates: readonly string[], facts: Facts): Tick[] {
  const { symbol, barsFrom = 0 } = order;
  const [calendar, quote] = [facts.calendar(symbol), quoteIn(facts, symbol)];
  const within = (date: string) =>
    intradayDates.includes(date) ? facts.intraday?.get(symbol)?.get(date) : undefined;
  const firstDate = dateOf(barsFrom);
  const bars = barsIn(facts, symbol).filter(({ date }) => date >= firstDate);
  const ticks = bars.flatMap((bar) => {
    const closesAt = calendar.closesAt(bar.date);
    const isOver =
      bar !== bars.at(-1) ||
      facts.now >= closesAt + (isLiveMarket(facts) ? CLOSE_KNOWN_AFTER_MS : 0) ||
      (quote?.price === bar.close && quote.asOf >= closesAt);
    return ticksOfDay(bar, calendar, { isOver, within: within(bar.date) });
  });
  if (!bars.length) ticks.push(...(within(firstDate) ?? []).flatMap(ticksOfBar));

  // If the intraday bars end before the order was placed, the quote may be the first price after it.
  const isCovered = within(firstDate)?.some(({ endsAt }) => endsAt > barsFrom);
  const isOfThatDay = quote && intradayDates.includes(firstDate) && dateOf(quote.asOf) === firstDate;
  if (isOfThatDay && !isCovered && wantsOnlyANewPrice(order)) {
    ticks.push({ kind: "price", time: quote.asOf, price: quote.price });
  }
  return ticks.filter(({ time }) => time >= barsFrom && time <= facts.now);
}

/** Whether the order would have filled at once if the price had been current when it was placed. */
function wantsOnlyANewPrice(order: Order): boolean {
  const price = order.quoted?.price;
  if (price === undefined) return !order.limitPrice && !order.stopPrice;
  return fillPriceAt(order, price) !== undefined;
}

/** Whether the whole tick came before the order's end and outside any pause that holds it. */
export function mayFillOn(account: Account, order: Order, tick: Tick, clock: MarketClock): boolean {
  const endsAt = tick.kind === "range" && isLiveMarket(clock) ? tick.endsAt : tick.time;
  if (order.cancelledAt !== undefined && endsAt > order.cancelledAt) return false;
  const { goodUntil = Number.POSITIVE_INFINITY, enteredBy = 0 } = order;
  // Around the clock, the next day opens at the very moment at which this one ends.
  if (endsAt > goodUntil || (tick.time === goodUntil && tick.kind !== "close")) return false;
  // In the bar of a bracket's buy, either extreme may have come first. So only the worst case counts.
  const isWorstCase = tick.kind === "range" && isStopLoss(order);
  if (tick.time < enteredBy && tick.kind !== "close" && !isWorstCase) return false;
  // A pause that ends during a day holds its orders for the rest of that day.
  const dayBegan = clock.calendar(order.symbol).opensAt(dateOf(tick.time));
  const isHeld = ({ from, to = Number.POSITIVE_INFINITY }: Account["pauses"][number]) =>
    from < endsAt && dayBegan <= to && order.placedAt < to;
  return isStopLoss(order) || !account.pauses.some(isHeld);
}
