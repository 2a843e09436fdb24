import { LRUCache } from "lru-cache";
import { clip, HOUR_MS, httpUrl, MINUTE_MS, type Platform, readSettings, z } from "../../../lib.ts";
import { MOVER_LISTS, type MoverList, type Movers } from "../movers.ts";
import { answerFor, type BySymbol, eachSymbol, type PriceSource, type Quote } from "../prices.ts";
import { COIN_NAMES, isCoin, toSymbol } from "../symbols.ts";
import { Archive } from "./archive.ts";
import { Coinbase } from "./coinbase.ts";
import { type Feed, type LastPrice, liveCalendar, stateOf } from "./feed.ts";
import { Massive } from "./massive.ts";
import { Yahoo } from "./yahoo.ts";

/** Long enough that a quote and the order that follows it share one call. */
const PRICE_MEMORY_MS = 15_000;
const REMEMBERED_SYMBOLS = 2000;

const settings = {
  MASSIVE_API_KEY: z.string().optional(),
  MASSIVE_BASE_URL: httpUrl.optional(),
  YAHOO_BASE_URL: httpUrl.optional(),
  COINBASE_BASE_URL: httpUrl.optional(),
};

/**
 * Stocks come from Massive if there is a key, and otherwise from Yahoo. Coins come from Coinbase. If a
 * provider fails, no other is asked in its place.
 */
export function liveMarket(platform: Platform): PriceSource {
  const { MASSIVE_API_KEY: key, ...urls } = readSettings(platform.env, settings);
  const stockFeed = key
    ? new Massive(platform, key, urls.MASSIVE_BASE_URL)
    : new Yahoo(platform, urls.YAHOO_BASE_URL);
  const stocks = cached(platform, stockFeed);
  const coins = cached(platform, new Coinbase(platform, urls.COINBASE_BASE_URL));
  const movers = new LRUCache<MoverList, Movers>({
    max: MOVER_LISTS.length,
    ttl: MINUTE_MS,
    perf: platform.clock,
    ttlResolution: 0,
    fetchMethod: (list) => stockFeed.movers(list),
  });
  return {
    kind: "live",
    description: key
      ? "live; stocks from Massive, coins from Coinbase"
      : "live; stocks from Yahoo Finance (set MASSIVE_API_KEY to use Massive), coins from Coinbase",
    calendar: liveCalendar,
    async quotes(symbols) {
      const [ofStocks, ofCoins] = await Promise.all([
        stocks.quotes(symbols.filter(isStock)),
        coins.quotes(symbols.filter(isCoin)),
      ]);
      return new Map([...ofStocks, ...ofCoins]);
    },
    bars: (symbol, from) => (isCoin(symbol) ? coins : stocks).archive.bars(symbol, from),
    intraday: (symbol, date) => (isCoin(symbol) ? coins : stocks).archive.intraday(symbol, date),
    async actions(symbols, from) {
      const ofStocks = await stocks.archive.actions(symbols.filter(isStock), from);
      return new Map([...ofStocks, ...(await coins.feed.actions(symbols.filter(isCoin), from))]);
    },
    movers: (list) => movers.forceFetch(list),
    async search(text) {
      const symbol = toSymbol(text) ?? "";
      const name = COIN_NAMES.get(symbol);
      return name ? [{ symbol, name }] : stockFeed.search(text);
    },
  };
}

const isStock = (symbol: string) => !isCoin(symbol);

/** Puts the archive behind a feed, and keeps its latest prices and names in memory. */
function cached(platform: Platform, feed: Feed) {
  const archive = new Archive(platform, feed);
  const memory = { max: REMEMBERED_SYMBOLS, perf: platform.clock, ttlResolution: 0, ignoreFetchAbort: true };
  const prices = new LRUCache<string, LastPrice, (symbol: string) => Promise<LastPrice>>({
    ...memory,
    ttl: PRICE_MEMORY_MS,
    fetchMethod: (symbol, _stale, { context: fetchInBatch }) => fetchInBatch(symbol),
  });
  const names = new LRUCache<string, string, number>({
    ...memory,
    ttl: HOUR_MS,
    fetchMethod: async (symbol, _stale, { context: askedAtOnce }) =>
      (await archive.name(symbol, askedAtOnce <= ((await feed.namesAtOnce?.()) ?? 1))) ?? "",
  });

  async function nameOf(symbol: string, askedAtOnce: number): Promise<string> {
    const name = await names.forceFetch(symbol, { context: askedAtOnce });
    if (!name) names.delete(symbol);
    return name || (COIN_NAMES.get(symbol) ?? symbol);
  }

  function quotes(symbols: readonly string[]): Promise<BySymbol<Quote>> {
    // The cache asks for every symbol that it lacks in the same tick, so one call to the feed serves them all.
    const missing: string[] = [];
    let batch: Promise<BySymbol<LastPrice>> | undefined;
    async function fetchInBatch(symbol: string): Promise<LastPrice> {
      missing.push(symbol);
      batch ??= Promise.resolve().then(() => feed.prices(missing));
      return answerFor(await batch, symbol);
    }
    return eachSymbol(symbols, async (symbol) => {
      const last = await prices.forceFetch(symbol, { context: fetchInBatch });
      const name = clip(last.name ?? (await nameOf(symbol, symbols.length)), 80);
      const { price, asOf, source, previousClose } = last;
      return { symbol, name, price, asOf, source, previousClose, state: stateOf(last, platform.clock.now()) };
    });
  }
  return { feed, archive, quotes };
}
