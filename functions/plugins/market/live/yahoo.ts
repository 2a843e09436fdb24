import PQueue from "p-queue";
import { BullpenError, DAY_MS, HOUR_MS, MINUTE_MS, type Platform, pacer, z } from "../../../lib.ts";
import { addDays, aroundTheClock, dateOf, newYork, since } from "../calendar.ts";
import type { MoverList, Movers } from "../movers.ts";
import {
  type Bar,
  eachSymbol,
  type Instrument,
  type IntradayBar,
  isSoundBar,
  soundPrice,
  splitFactorAfter,
} from "../prices.ts";
import {
  type History,
  historyOf,
  type ListedHistory,
  scaleBar,
  withoutSplitAdjustment,
} from "../provider-history.ts";
import { foreignListing, isTradable, unknownSymbol } from "../symbols.ts";
import { ProviderClient, ProviderError, undefinedOn } from "./client.ts";
import { type Feed, type LastPrice, sessionBars } from "./feed.ts";
import { YahooLibrary } from "./yahoo-library.ts";
import { marketTime, readScreen, SCREENS } from "./yahoo-movers.ts";

const NAME = "Yahoo Finance";
/** Every chart reaches back this far, so that a quote, recent bars and recent actions share one call. */
const SHORTEST_CHART_DAYS = 90;
/** A split or a payout is judged by the prices around it, so a chart begins earlier than was asked. */
const LEAD_IN_DAYS = 40;
/** Yahoo keeps finer bars for a shorter time, and answers 422 for older ones. */
const INTRADAY = [
  { interval: "1m", widthMs: MINUTE_MS, keptDays: 29 },
  { interval: "5m", widthMs: 5 * MINUTE_MS, keptDays: 59 },
  { interval: "1h", widthMs: HOUR_MS, keptDays: 729 },
];

/** A symbol's name and latest price. A chart's `meta` and a row of a batch of quotes both have this shape. */
const summary = z.object({
  longName: z.string().nullish(),
  shortName: z.string().nullish(),
  currency: z.string().nullish(),
  regularMarketPrice: z.number().nullish(),
  regularMarketPreviousClose: z.number().nullish(),
  regularMarketTime: marketTime.nullish(),
});
type Summary = z.output<typeof summary>;
const batchReply = z.array(summary.extend({ symbol: z.string() }));
const column = z.array(z.number().nullable()).default([]);
const positive = z.number().positive();
const payouts = z.record(z.string(), z.object({ date: z.number(), amount: z.number() })).default({});
const chart = z.object({
  meta: summary.extend({ dataGranularity: z.string().nullish() }),
  timestamp: z.array(z.number()).default([]),
  indicators: z.object({
    quote: z.array(z.object({ open: column, high: column, low: column, close: column, volume: column })),
  }),
  events: z
    .object({
      dividends: payouts,
      capitalGains: payouts,
      splits: z
        .record(z.string(), z.object({ date: z.number(), numerator: positive, denominator: positive }))
        .default({}),
    })
    .prefault({}),
});
type Chart = z.output<typeof chart>;
const chartReply = z.object({ chart: z.object({ result: z.array(chart).nullable() }) });
const searchReply = z.object({
  quotes: z.array(z.object({ symbol: z.string(), longname: z.string(), shortname: z.string() }).partial()),
});

export class Yahoo implements Feed {
  readonly id = "yahoo";
  readonly usualActionDays = SHORTEST_CHART_DAYS;
  readonly actionsComeWithBars = true;
  readonly #platform: Platform;
  readonly #client: ProviderClient;
  readonly #library: YahooLibrary;
  /** Converting a long chart cannot be split, so charts that arrive together each get a turn of their own. */
  readonly #conversions = new PQueue({ concurrency: 1 });
  readonly #pace = pacer(1);

  constructor(platform: Platform, baseUrl?: string) {
    this.#platform = platform;
    this.#library = new YahooLibrary(platform, baseUrl);
    this.#client = new ProviderClient(platform, {
      name: NAME,
      baseUrl: baseUrl ?? "https://query2.finance.yahoo.com",
      concurrency: 8,
      advice: () => "It often blocks cloud addresses; set MASSIVE_API_KEY to take stock prices from Massive.",
    });
  }

  /** One symbol, or a batch that failed, is read from charts, which have the price too and need no cookies. */
  async prices(symbols: readonly string[]) {
    const rows = batchReply.safeParse(symbols.length > 1 && (await this.#library.quotes(symbols))).data;
    return eachSymbol(symbols, async (symbol) => {
      const row = rows
        ? rows.find((one) => one.symbol === symbol)
        : summaryOf(await this.#dailyChart(symbol));
      if (!row) throw notListed(symbol);
      refuseForeign(symbol, row);
      return lastPrice(symbol, row);
    });
  }

  async bars(symbol: string, from: string): Promise<Bar[]> {
    const { bars, actions } = await this.#history(symbol, from);
    const today = dateOf(this.#platform.clock.now());
    const splitsToday = actions.some(({ kind, date }) => kind === "split" && date === today);
    // Bars are stored for good, and until today's first trade nothing shows whether they were adjusted for the split.
    if (splitsToday && bars.length && !since(today, bars).length)
      throw new ProviderError(
        `${symbol} splits today, and ${NAME} has no price since. Try again after the open.`,
      );
    return since(from, bars);
  }

  async intraday(symbol: string, date: string): Promise<IntradayBar[]> {
    const now = this.#platform.clock.now();
    const [start, end] = [newYork.opensAt(date), newYork.closesAt(date)];
    const finest = INTRADAY.find(({ keptDays }) => start > now - keptDays * DAY_MS);
    if (!finest) return [];
    const { interval, widthMs } = finest;
    const query = { interval, includePrePost: "false" };
    const found = await this.#chart(symbol, start, end, query).catch(undefinedOn(422));
    if (!found || (found.meta.dataGranularity ?? interval) !== interval) return [];
    const bars = sessionBars(symbol, date, widthMs, rowsOf(found));
    const last = bars.at(-1);
    if (!last || newYork.lastOpen(now) <= start) return bars;
    const factor = intradayAdjustment(last.close, date, await this.#history(symbol, date));
    return bars.map((bar) => scaleBar(bar, factor));
  }

  actions(symbols: readonly string[], from: string) {
    return eachSymbol(symbols, async (symbol) => since(from, (await this.#history(symbol, from)).actions));
  }

  async search(text: string): Promise<Instrument[]> {
    const query = { q: text, quotesCount: "8", newsCount: "0" };
    const reply = await this.#client.get("/v1/finance/search", query, searchReply);
    return (reply?.quotes ?? []).flatMap(({ symbol, longname, shortname }) =>
      symbol && isTradable(symbol) && !symbol.includes(".")
        ? { symbol, name: longname ?? shortname ?? symbol }
        : [],
    );
  }

  async movers(list: MoverList): Promise<Movers> {
    const movers = readScreen(await this.#library.screen(SCREENS[list]), NAME);
    if (!movers) throw this.#client.failure("did not give the day's movers");
    return movers;
  }

  async #history(symbol: string, from: string): Promise<History> {
    const found = await this.#dailyChart(symbol, from);
    const convert = () => historyOf(withoutSplitAdjustment(listedIn(found)));
    return this.#conversions.add(() => this.#pace().then(convert));
  }

  /** The chart always ends after now. Yahoo adjusts for every split to date, but lists only those in the window. */
  #dailyChart(symbol: string, from?: string): Promise<Chart> {
    const now = this.#platform.clock.now();
    const recent = addDays(dateOf(now), -SHORTEST_CHART_DAYS);
    const start = Date.parse(addDays(from && from < recent ? from : recent, -LEAD_IN_DAYS));
    const query = { interval: "1d", events: "div,splits,capitalGains" };
    return this.#chart(symbol, start, aroundTheClock.nextOpen(now), query);
  }

  async #chart(symbol: string, start: number, end: number, query: Record<string, string>): Promise<Chart> {
    const reply = await this.#client.get(
      `/v8/finance/chart/${encodeURIComponent(symbol)}`,
      { ...query, period1: String(start / 1000), period2: String(end / 1000) },
      chartReply,
    );
    const found = reply?.chart.result?.[0];
    if (!found) throw notListed(symbol);
    refuseForeign(symbol, found.meta);
    return found;
  }
}

const notListed = (symbol: string) => unknownSymbol(symbol, `${NAME} does not list it; it may be delisted.`);

function refuseForeign(symbol: string, { currency }: Summary): void {
  // A foreign exchange's dollar listing keeps other hours, so its orders would settle at the wrong times.
  if ((currency ?? "USD") !== "USD" || symbol.includes(".")) throw foreignListing(symbol, currency);
}

/** A chart's `meta` lacks the previous close, so that is taken from its bars. */
function summaryOf(found: Chart): Summary {
  const day = dateOf(found.meta.regularMarketTime ?? 0);
  const before = rowsOf(found).findLast(({ startsAt, close }) => close > 0 && dateOf(startsAt) < day);
  return { ...found.meta, regularMarketPreviousClose: before && Number(before.close.toPrecision(7)) };
}

function lastPrice(symbol: string, row: Summary): LastPrice {
  const price = soundPrice(row.regularMarketPrice, symbol, NAME);
  if (!row.currency || !row.regularMarketTime) {
    throw new BullpenError("no_price", `${NAME} gave no currency or no time with the price of ${symbol}.`);
  }
  return {
    symbol,
    name: row.longName ?? row.shortName ?? symbol,
    price,
    asOf: row.regularMarketTime,
    previousClose: row.regularMarketPreviousClose ?? null,
    source: NAME,
  };
}

function rowsOf({ timestamp, indicators }: Chart) {
  const columns = indicators.quote[0];
  return timestamp.map((seconds, index) => {
    const figure = (name: Exclude<keyof Bar, "date">) => columns?.[name][index] ?? 0;
    return {
      startsAt: seconds * 1000,
      date: dateOf(seconds * 1000),
      open: figure("open"),
      high: figure("high"),
      low: figure("low"),
      close: figure("close"),
      volume: figure("volume"),
    };
  });
}

function listedIn(found: Chart): ListedHistory {
  const dated = <Event extends { date: number }>(events: Record<string, Event>) =>
    Object.values(events).map((event) => ({ ...event, date: dateOf(event.date * 1000) }));
  const { splits, dividends, capitalGains } = found.events;
  const bars = rowsOf(found).map(({ startsAt: _, ...bar }) => bar);
  return {
    // The day in progress can come twice; the later row is the newer.
    bars: [...new Map(bars.filter(isSoundBar).map((bar) => [bar.date, bar])).values()],
    splits: dated(splits).map(({ date, numerator, denominator }) => {
      return { kind: "split", date, newShares: numerator, oldShares: denominator };
    }),
    dividends: dated(dividends),
    capitalGains: dated(capitalGains),
  };
}

/**
 * Returns the factor that undoes Yahoo's adjustment of a day's intraday bars. They may be adjusted for only
 * some of the later splits, so this takes the factor that brings their last close nearest to the day's real
 * one.
 */
function intradayAdjustment(close: number, date: string, { bars, actions }: History): number {
  const traded = bars.find((bar) => bar.date === date)?.close;
  if (!traded) return splitFactorAfter(date, actions);
  const factors = actions.map((_, count) => splitFactorAfter(date, actions.slice(0, count + 1)));
  const misfit = (factor: number) => Math.abs(Math.log((close * factor) / traded));
  return factors.reduce((best, factor) => (misfit(factor) < misfit(best) ? factor : best), 1);
}
