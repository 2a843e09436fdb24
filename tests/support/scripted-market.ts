// A live market that a test writes, in place of a provider: New York's hours, and prices that move within the day.
import { HOUR_MS } from "../../functions/core/clock.ts";
import { BullpenError } from "../../functions/core/errors.ts";
import type { Platform } from "../../functions/platform.ts";
import { dateOf, newYork } from "../../functions/plugins/market/calendar.ts";
import { liveCalendar, stateOf } from "../../functions/plugins/market/live/feed.ts";
import { marketService } from "../../functions/plugins/market/market.ts";
import {
  type CorporateAction,
  eachSymbol,
  type IntradayBar,
  inDateOrder,
  type PriceSource,
} from "../../functions/plugins/market/prices.ts";
import { unknownSymbol } from "../../functions/plugins/market/symbols.ts";
import { tradingDesk } from "./trading.ts";

/** The hours after the open at which a day's four prices stand: 09:30, 11:00, 13:00 and 16:00. */
const PRICE_HOURS = [0, 1.5, 3.5, 6.5];

export const timeOfPrice = (date: string, index: number) =>
  newYork.opensAt(date) + PRICE_HOURS[index]! * HOUR_MS;

export interface Script {
  /** By symbol and date. The price moves straight from each to the next, and one alone is a flat day. */
  prices: Record<string, Record<string, number[]>>;
  listed?(symbol: string, now: number): CorporateAction[];
  isThrottled?(symbol: string, now: number): boolean;
  delayMs?: number;
  hasIntraday?: boolean;
}

function scriptedSource(script: Script, now: () => number): Omit<PriceSource, "description" | "search"> {
  function pointsOf(symbol: string) {
    if (script.isThrottled?.(symbol, now())) {
      throw new BullpenError("market_unavailable", "The provider answered 429.", { retryable: true });
    }
    const days = script.prices[symbol];
    if (!days) throw unknownSymbol(symbol, "The provider does not list it.");
    return Object.entries(days)
      .flatMap(([date, prices]) =>
        PRICE_HOURS.map((_, index) => ({
          date,
          time: timeOfPrice(date, index),
          price: prices[index] ?? prices.at(-1)!,
        })),
      )
      .filter(({ time }) => time <= now() - (script.delayMs ?? 0));
  }
  const spanOf = (points: { price: number }[]) => {
    const prices = points.map(({ price }) => price);
    return { open: prices[0]!, high: Math.max(...prices), low: Math.min(...prices), close: prices.at(-1)! };
  };
  return {
    kind: "live",
    calendar: liveCalendar,
    quotes: (symbols) =>
      eachSymbol(symbols, (symbol) => {
        const { price, time: asOf } = pointsOf(symbol).at(-1)!;
        const last = { symbol, name: symbol, price, asOf, source: "a script" };
        return { ...last, state: stateOf(last, now()) };
      }),
    bars: async (symbol, from) =>
      [...Map.groupBy(pointsOf(symbol), ({ date }) => date)]
        .filter(([date]) => date >= from)
        .map(([date, points]) => ({ date, volume: 1, ...spanOf(points) })),
    async intraday(symbol, date): Promise<IntradayBar[] | undefined> {
      if (script.hasIntraday === false) return undefined;
      const points = pointsOf(symbol).filter((point) => point.date === date);
      return points.slice(0, PRICE_HOURS.length - 1).map(({ time }, index) => ({
        startsAt: time,
        endsAt: timeOfPrice(date, index + 1),
        ...spanOf(points.slice(index, index + 2)),
      }));
    },
    actions: (symbols, from) =>
      eachSymbol(symbols, (symbol) => {
        pointsOf(symbol);
        const listed = script.listed?.(symbol, now()) ?? [];
        return inDateOrder(listed.filter(({ date }) => date >= from && date <= dateOf(now())));
      }),
  };
}

/** The script may be changed while the test runs. */
export function scriptedDesk(script: Script, when: string, parts: Partial<Platform> = {}) {
  const desk = tradingDesk({}, when, parts);
  Object.assign(desk.platform.use(marketService), scriptedSource(script, desk.platform.clock.now));
  return desk;
}
