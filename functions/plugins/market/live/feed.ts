// What a provider of live prices must offer, and the rules on trading sessions that all providers share.
import { MINUTE_MS } from "../../../lib.ts";
import { aroundTheClock, type Calendar, dateOf, newYork } from "../calendar.ts";
import {
  type Bar,
  type BySymbol,
  type IntradayBar,
  isSoundBar,
  type PriceSource,
  type Quote,
} from "../prices.ts";
import { isCoin } from "../symbols.ts";

/** A provider's latest price. Whether it is still current depends on when it is used. */
export interface LastPrice extends Omit<Quote, "state" | "name"> {
  name?: string;
  endOfDay?: boolean;
}

/** One provider of live prices. `live.ts` adds what they all need: caching, and judging a price's age. */
export interface Feed extends Pick<PriceSource, "bars" | "actions"> {
  /** Keeps one provider's stored history apart from another's. */
  readonly id: string;
  prices(symbols: readonly string[]): Promise<BySymbol<LastPrice>>;
  /** For a provider whose prices come without names. */
  nameOf?(symbol: string): Promise<string | undefined>;
  /** Where calls are scarce, names are looked up only when at most this many symbols are asked for. */
  namesAtOnce?(): Promise<number> | number;
  /** The regular session's bars of one date, oldest first. It is empty where the provider has none. */
  intraday?(symbol: string, date: string): Promise<IntradayBar[]>;
  /** Actions are always fetched at least this many days back, since that costs the provider no more calls. */
  readonly usualActionDays?: number;
  /**
   * Whether the provider sends actions only along with all the daily bars, so that a long range is a large
   * download.
   */
  readonly actionsComeWithBars?: boolean;
}

/** A quote older than this may not fill an order. It leaves room for the feeds that run 15 minutes late. */
const MAX_FILL_AGE_MS = 20 * MINUTE_MS;

export const liveCalendar = (symbol: string): Calendar => (isCoin(symbol) ? aroundTheClock : newYork);

export function stateOf({ symbol, asOf, endOfDay }: LastPrice, now: number): Quote["state"] {
  const calendar = liveCalendar(symbol);
  const openedAt = calendar.lastOpen(now);
  if (endOfDay || now >= calendar.closesAt(dateOf(openedAt))) return "close";
  const isFresh = Math.abs(now - asOf) <= MAX_FILL_AGE_MS && (isCoin(symbol) || asOf >= openedAt);
  return isFresh ? "current" : "late";
}

/** Keeps those of a provider's bars that have a price and lie in the date's regular session, oldest first. */
export function sessionBars(
  symbol: string,
  date: string,
  widthMs: number,
  rows: readonly (Bar & { startsAt: number })[],
): IntradayBar[] {
  const calendar = liveCalendar(symbol);
  const [opensAt, closesAt] = [calendar.opensAt(date), calendar.closesAt(date)];
  // A row that is not aligned to the width is only the latest trade, which a later bar will include.
  const inSession = ({ startsAt }: { startsAt: number }) =>
    startsAt >= opensAt && startsAt < closesAt && (startsAt - opensAt) % widthMs === 0;
  return rows
    .filter((row) => inSession(row) && isSoundBar(row))
    .map(({ startsAt, open, high, low, close }) => {
      return { startsAt, endsAt: Math.min(startsAt + widthMs, closesAt), open, high, low, close };
    })
    .sort((a, b) => a.startsAt - b.startsAt);
}
