import { LRUCache } from "lru-cache";
import { DAY_MS, HOUR_MS, MINUTE_MS, type Platform, z } from "../../../lib.ts";
import { addDays, dateOf, newYork } from "../calendar.ts";
import type { Mover, Movers } from "../movers.ts";
import {
  type Bar,
  type BySymbol,
  eachSymbol,
  type Instrument,
  type IntradayBar,
  isSoundBar,
  soundPrice,
} from "../prices.ts";
import { foreignListing, unknownSymbol } from "../symbols.ts";
import { type Feed, type LastPrice, sessionBars } from "./feed.ts";
import { fetchActions, splitOn } from "./massive-actions.ts";
import {
  type Aggregate,
  aggregate,
  fromTicker,
  MASSIVE,
  MassiveApi,
  type Snapshot,
  toTicker,
} from "./massive-api.ts";

/** On the free plan, bars this recent come from one call a day for the whole market, not one for each symbol. */
const MARKET_WIDE_DAYS = 4;
/** A day that has been published never changes. */
const DAY_FRESH_MS = { published: 7 * DAY_MS, unpublished: 15 * MINUTE_MS };

/** Without a floor, the day's largest moves are all in stocks that hardly trade. */
const LEAST_MOVER = { price: 1, dollarsTraded: 10_000_000 };

const listing = z.object({ ticker: z.string(), name: z.string() });
const searchReply = z.object({ results: z.array(listing).default([]) });

export class Massive implements Feed {
  readonly id = "massive";
  readonly usualActionDays = 400;
  readonly #platform: Platform;
  readonly #api: MassiveApi;
  readonly #days: LRUCache<string, Map<string, Bar>>;

  constructor(platform: Platform, key: string, baseUrl?: string) {
    this.#platform = platform;
    this.#api = new MassiveApi(platform, key, baseUrl);
    this.#days = new LRUCache({
      max: MARKET_WIDE_DAYS + 2,
      ttl: DAY_MS,
      perf: platform.clock,
      ttlResolution: 0,
      ignoreFetchAbort: true,
      fetchMethod: (date) => this.#fetchDay(date),
    });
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
      const asOf = newYork.closesAt(bar.date);
      return { symbol, price, asOf, source: `${MASSIVE}, end of day`, endOfDay: true };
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

  actions(symbols: readonly string[], from: string) {
    return fetchActions(this.#api, from, dateOf(this.#platform.clock.now()), symbols);
  }

  async search(text: string): Promise<Instrument[]> {
    const query = { search: text, market: "stocks", active: "true", limit: "50" };
    const reply = await this.#api.get("/v3/reference/tickers", query, searchReply);
    // Massive sorts matches by ticker. The best match is the shortest name that starts with the text.
    const rank = ({ name }: Instrument) =>
      (name.toLowerCase().startsWith(text.toLowerCase()) ? 0 : 1000) + name.length;
    const matches = (reply?.results ?? []).map(({ ticker, name }) => ({ symbol: fromTicker(ticker), name }));
    return matches.sort((a, b) => rank(a) - rank(b)).slice(0, 8);
  }

  /** A stock that split that day is left out, since its two prices are not of the same share. */
  async movers(): Promise<Movers> {
    const today = await this.#sessionMoves();
    const moves = today.length ? today : await this.#endOfDayMoves();
    const traded = moves.filter(
      ({ price, volume }) => price >= LEAST_MOVER.price && price * volume >= LEAST_MOVER.dollarsTraded,
    );
    const date = dateOf(traded.reduce((last, { asOf }) => Math.max(last, asOf), 0));
    const split = traded.length ? await splitOn(this.#api, date) : undefined;
    return {
      candidates: traded.filter(({ symbol }) => !split?.has(symbol)),
      covers: "US stocks and funds priced from $1, with at least $10 million traded that day.",
    };
  }

  /** It is empty on the free plan, and from the night's roll-over until the open. */
  async #sessionMoves(): Promise<Mover[]> {
    const now = this.#platform.clock.now();
    const snapshots = (await this.#api.snapshots([])) ?? [];
    return snapshots.flatMap(({ ticker, day, prevDay, updated }) => {
      if (!day?.c || !prevDay?.c) return [];
      const symbol = fromTicker(ticker);
      const updatedAt = Math.floor(updated / 1e6) || now;
      const asOf = Math.min(updatedAt, newYork.closesAt(dateOf(newYork.lastOpen(updatedAt))));
      return {
        symbol,
        name: symbol,
        price: day.c,
        previousClose: prevDay.c,
        volume: day.v,
        asOf,
        source: MASSIVE,
      };
    });
  }

  async #endOfDayMoves(): Promise<Mover[]> {
    const latest = await this.#latestDay();
    const [{ date } = { date: "" }] = latest.values();
    const before = await this.#day(dateOf(newYork.lastOpen(newYork.opensAt(date) - 1)));
    const when = { asOf: newYork.closesAt(date), source: `${MASSIVE}, end of day` };
    return [...latest].flatMap(([symbol, { close: price, volume }]) => {
      const previousClose = before.get(symbol)?.close;
      return previousClose ? { symbol, name: symbol, price, previousClose, volume, ...when } : [];
    });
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

  /** Every stock's bar for a date. It is empty until the day is published, some hours after the close. */
  async #day(date: string): Promise<Map<string, Bar>> {
    const day = await this.#days.forceFetch(date);
    if (!day.size) this.#days.delete(date);
    return day;
  }

  async #fetchDay(date: string): Promise<Map<string, Bar>> {
    const path = `/v2/aggs/grouped/locale/us/market/stocks/${date}`;
    const rows = await this.#api.list(path, { adjusted: "false", include_otc: "true" }, aggregate, {
      freshMs: (isEmpty) => (isEmpty ? DAY_FRESH_MS.unpublished : DAY_FRESH_MS.published),
      emptyIfNotCovered: true,
    });
    return new Map(rows.map((row) => [fromTicker(row.T), toBar(date, row)]));
  }
}

function toBar(date: string, { o: open, h: high, l: low, c: close, v: volume }: Aggregate): Bar {
  return { date, open, high, low, close, volume };
}

/** The regular session's latest price. Trades before the open and after the close are left out. */
function priceOf(symbol: string, snapshot: Snapshot, now: number): LastPrice {
  const { lastTrade, min, day, prevDay, updated } = snapshot;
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
