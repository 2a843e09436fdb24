import { MINUTE_MS } from "../../../lib.ts";
import { aroundTheClock, type Calendar, dateOf, newYork } from "../calendar.ts";
import { type Bar, type IntradayBar, isSoundBar, type Quote } from "../prices.ts";
import { isCoin } from "../symbols.ts";
import type { LastPrice } from "./feed.ts";

/** The oldest quote that may fill. It leaves room for the feeds that run 15 minutes late. */
const MAX_FILL_AGE_MS = 20 * MINUTE_MS;

export const liveCalendar = (symbol: string): Calendar => (isCoin(symbol) ? aroundTheClock : newYork);

export function stateOf({ symbol, asOf, endOfDay }: LastPrice, now: number): Quote["state"] {
  const calendar = liveCalendar(symbol);
  const openedAt = calendar.lastOpen(now);
  if (endOfDay || now >= calendar.closesAt(dateOf(openedAt))) return "close";
  const isFresh = Math.abs(now - asOf) <= MAX_FILL_AGE_MS && (isCoin(symbol) || asOf >= openedAt);
  return isFresh ? "current" : "late";
}

/** A provider's bars of one width, less those with no price or outside the date's regular session, oldest first. */
export function sessionBars(
  symbol: string,
  date: string,
  widthMs: number,
  rows: readonly (Bar & { startsAt: number })[],
): IntradayBar[] {
  const calendar = liveCalendar(symbol);
  const [opensAt, closesAt] = [calendar.opensAt(date), calendar.closesAt(date)];
  // A row that starts between two bars is the latest trade, which the next bar will hold.
  const inSession = ({ startsAt }: { startsAt: number }) =>
    startsAt >= opensAt && startsAt < closesAt && (startsAt - opensAt) % widthMs === 0;
  return rows
    .filter((row) => inSession(row) && isSoundBar(row))
    .map(({ startsAt, open, high, low, close }) => {
      return { startsAt, endsAt: Math.min(startsAt + widthMs, closesAt), open, high, low, close };
    })
    .sort((a, b) => a.startsAt - b.startsAt);
}
