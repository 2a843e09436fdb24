import { DAY_MS, HOUR_MS, MINUTE_MS, type Platform, z } from "../../../lib.ts";
import { addDays, dateOf, newYork } from "../calendar.ts";
import {
  type Bar,
  type BySymbol,
  type CorporateAction,
  eachSymbol,
  type Instrument,
  type IntradayBar,
  isSoundBar,
  soundPrice,
} from "../prices.ts";
import { foreignListing, unknownSymbol } from "../symbols.ts";
import type { Feed, LastPrice } from "./feed.ts";
import { fetchActions } from "./massive-actions.ts";
import {
  type Aggregate,
  aggregate,
  fromTicker,
  MASSIVE,
  MassiveApi,
  type Snapshot,
  toTicker,
} from "./massive-api.ts";
import { Memo } from "./memo.ts";
import { sessionBars } from "./sessions.ts";

/** How far back one call for the whole market serves every symbol, which is what makes the free plan usable. */
const MARKET_WIDE_DAYS = 4;
/** A day that has been published never changes. */
const DAY_FRESH_MS = { published: 7 * DAY_MS, unpublished: 15 * MINUTE_MS };

const listing = z.object({ ticker: z.string(), name: z.string() });

export class Massive implements Feed {
  readonly id = "massive";
  readonly usualActionDays = 400;
  readonly #platform: Platform;
  readonly #api: MassiveApi;
  readonly #days: Memo<Map<string, Bar>>;

  constructor(platform: Platform, key: string, baseUrl?: string) {
    this.#platform = platform;
    this.#api = new MassiveApi(platform, key, baseUrl);
    this.#days = new Memo(platform.clock, MARKET_WIDE_DAYS + 2, (day) => (day.size ? DAY_MS : 0));
  }

  async namesAtOnce(): Promise<number> {
    return (await this.#api.isFreePlan()) ? 1 : Number.POSITIVE_INFINITY;
  }

  async prices(symbols: readonly string[]): Promise<BySymbol<LastPrice>> {
    const snapshots = await this.#api.snapshots(symbols.map(toTicker));
    const closes = snapshots ? undefined : await this.#latestDay();
    return eachSymbol(symbols, (symbol) => {
      if (symbol.includes(".")) throw foreignListing(symbol);
      const snapshot = snapshots?.find(({ ticker }) => ticker === toTicker(symbol));
      if (snapshot) return priceOf(symbol, snapshot, this.#platform.clock.now());
      const bar = closes?.get(symbol);
      if (!bar) throw unknownSymbol(symbol, `${MASSIVE} has no recent trade in it.`);
      const price = soundPrice(bar.close, symbol, MASSIVE);
      return {
        symbol,
        price,
        asOf: newYork.closesAt(bar.date),
        source: `${MASSIVE}, end of day`,
        endOfDay: true,
      };
    });
  }

  async nameOf(symbol: string): Promise<string | undefined> {
    const path = `/v3/reference/tickers/${encodeURIComponent(toTicker(symbol))}`;
    return (await this.#api.get(path, {}, z.object({ results: listing })))?.results.name;
  }

  async bars(symbol: string, from: string): Promise<Bar[]> {
    const today = dateOf(this.#platform.clock.now());
    if (this.#isRecent(from) && (await this.#api.isFreePlan())) {
      const dates = this.#closedSessions(MARKET_WIDE_DAYS + 1).filter((date) => date >= from);
      const days = await Promise.all(dates.reverse().map((date) => this.#day(date)));
      return days.flatMap((day) => day.get(symbol) ?? []).filter(isSoundBar);
    }
    const rows = await this.#aggregates(symbol, `day/${from}/${today}`);
    return rows.map((row) => toBar(dateOf(row.t), row)).filter(isSoundBar);
  }

  async intraday(symbol: string, date: string): Promise<IntradayBar[]> {
    // The free plan has a day's minutes once the day is published, and asking sooner would waste a call.
    if (this.#isRecent(date) && (await this.#api.isFreePlan())) {
      const hasClosed = newYork.closesAt(date) <= this.#platform.clock.now();
      if (!hasClosed || !(await this.#day(date)).has(symbol)) return [];
    }
    const rows = await this.#aggregates(symbol, `minute/${date}/${date}`, { emptyIfNotCovered: true });
    const bars = rows.map((row) => ({ ...toBar(date, row), startsAt: row.t }));
    return sessionBars(symbol, date, MINUTE_MS, bars);
  }

  async actions(symbols: readonly string[], from: string): Promise<BySymbol<CorporateAction[]>> {
    const all = await fetchActions(this.#api, from, dateOf(this.#platform.clock.now()), symbols);
    return eachSymbol(symbols, (symbol) => (all.get(symbol) ?? []).filter(({ date }) => date >= from));
  }

  async search(text: string): Promise<Instrument[]> {
    const query = { search: text, market: "stocks", active: "true", limit: "50" };
    const reply = await this.#api.get(
      "/v3/reference/tickers",
      query,
      z.object({ results: z.array(listing).default([]) }),
    );
    // Matches come in order of ticker. The company itself starts with the words, and has the shortest name.
    const rank = ({ name }: Instrument) =>
      (name.toLowerCase().startsWith(text.toLowerCase()) ? 0 : 1000) + name.length;
    const matches = (reply?.results ?? []).map(({ ticker, name }) => ({ symbol: fromTicker(ticker), name }));
    return matches.sort((a, b) => rank(a) - rank(b)).slice(0, 8);
  }

  #aggregates(symbol: string, range: string, options = {}): Promise<Aggregate[]> {
    const path = `/v2/aggs/ticker/${encodeURIComponent(toTicker(symbol))}/range/1/${range}`;
    return this.#api.list(path, { adjusted: "false", sort: "asc", limit: "50000" }, aggregate, options);
  }

  #isRecent(date: string): boolean {
    return date >= addDays(dateOf(this.#platform.clock.now()), -MARKET_WIDE_DAYS);
  }

  /** The dates of the latest sessions that have ended, newest first. */
  #closedSessions(count: number): string[] {
    const now = this.#platform.clock.now();
    const dates: string[] = [];
    for (let opened = newYork.lastOpen(now); dates.length < count; opened = newYork.lastOpen(opened - 1)) {
      if (newYork.closesAt(dateOf(opened)) <= now) dates.push(dateOf(opened));
    }
    return dates;
  }

  async #latestDay(): Promise<Map<string, Bar>> {
    for (const date of this.#closedSessions(3)) {
      const day = await this.#day(date);
      if (day.size) return day;
    }
    throw this.#api.failure("has no closing prices for the last three sessions");
  }

  /** Every stock's bar for a date. It is empty, or refused, until the day is published some hours after the close. */
  #day(date: string): Promise<Map<string, Bar>> {
    return this.#days.get(date, async () => {
      const rows = await this.#api.list(
        `/v2/aggs/grouped/locale/us/market/stocks/${date}`,
        { adjusted: "false", include_otc: "true" },
        aggregate,
        {
          freshMs: (isEmpty) => (isEmpty ? DAY_FRESH_MS.unpublished : DAY_FRESH_MS.published),
          emptyIfNotCovered: true,
        },
      );
      return new Map(rows.map((row) => [fromTicker(row.T), toBar(date, row)]));
    });
  }
}

const toBar = (date: string, { o, h, l, c, v }: Aggregate): Bar => ({
  date,
  open: o,
  high: h,
  low: l,
  close: c,
  volume: v,
});

/** The regular session's latest price. Trades before the open and after the close are left out. */
function priceOf(
  symbol: string,
  { lastTrade, min, day, prevDay, updated }: Snapshot,
  now: number,
): LastPrice {
  const at = (price: number | undefined, asOf: number) => ({
    symbol,
    price: soundPrice(price, symbol, MASSIVE),
    asOf,
    source: MASSIVE,
  });
  const closeOf = (opened: number) => newYork.closesAt(dateOf(opened));
  const tradedAt = Math.floor((lastTrade?.t || updated) / 1e6);
  const opened = newYork.lastOpen(tradedAt || now);
  if (!tradedAt)
    return at(prevDay?.c, closeOf(closeOf(opened) <= now ? opened : newYork.lastOpen(opened - 1)));
  if (tradedAt < closeOf(opened)) return at(lastTrade?.p || min?.c || day?.c, tradedAt);
  // Before the next open the snapshot has rolled over, and the last close has become the previous day's.
  const hasRolledOver = tradedAt > newYork.opensAt(addDays(dateOf(opened), 1)) - 6 * HOUR_MS;
  return at(hasRolledOver ? prevDay?.c : day?.c, closeOf(opened));
}
