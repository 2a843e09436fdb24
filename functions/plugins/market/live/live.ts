import { clip, HOUR_MS, httpUrl, type Platform, readSettings, z } from "../../../lib.ts";
import {
  answerFor,
  type BySymbol,
  eachSymbol,
  failingAlike,
  type PriceSource,
  type Quote,
} from "../prices.ts";
import { COIN_NAMES, isCoin, toSymbol } from "../symbols.ts";
import { Archive } from "./archive.ts";
import { Coinbase } from "./coinbase.ts";
import type { Feed, LastPrice } from "./feed.ts";
import { Massive } from "./massive.ts";
import { Memo } from "./memo.ts";
import { liveCalendar, stateOf } from "./sessions.ts";
import { Yahoo } from "./yahoo.ts";

/** Long enough that a quote and the order that follows it share one call. */
const PRICE_MEMORY_MS = 15_000;
const REMEMBERED_PRICES = 2000;

const settings = {
  MASSIVE_API_KEY: z.string().optional(),
  MASSIVE_BASE_URL: httpUrl.optional(),
  YAHOO_BASE_URL: httpUrl.optional(),
  COINBASE_BASE_URL: httpUrl.optional(),
};

/** Stocks from Massive if there is a key and else from Yahoo; coins from Coinbase. One never stands in for another. */
export function liveMarket(platform: Platform): PriceSource {
  const { MASSIVE_API_KEY: key, ...urls } = readSettings(platform.env, settings);
  const stockFeed = key
    ? new Massive(platform, key, urls.MASSIVE_BASE_URL)
    : new Yahoo(platform, urls.YAHOO_BASE_URL);
  const stocks = cached(platform, stockFeed);
  const coins = cached(platform, new Coinbase(platform, urls.COINBASE_BASE_URL));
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
    async search(text) {
      const symbol = toSymbol(text) ?? "";
      const name = COIN_NAMES.get(symbol);
      return name ? [{ symbol, name }] : stockFeed.search(text);
    },
  };
}

const isStock = (symbol: string) => !isCoin(symbol);

function cached(platform: Platform, feed: Feed) {
  const archive = new Archive(platform, feed);
  const prices = new Memo<LastPrice>(platform.clock, REMEMBERED_PRICES, () => PRICE_MEMORY_MS);
  const names = new Memo<string | undefined>(platform.clock, REMEMBERED_PRICES, (name) =>
    name ? HOUR_MS : 0,
  );

  const nameOf = (symbol: string, askedAtOnce: number) =>
    names.get(symbol, async () => archive.name(symbol, askedAtOnce <= ((await feed.namesAtOnce?.()) ?? 1)));

  function quotes(symbols: readonly string[]): Promise<BySymbol<Quote>> {
    const known = new Map(symbols.map((symbol) => [symbol, prices.peek(symbol)]));
    const missing = symbols.filter((symbol) => !known.get(symbol));
    const batch = failingAlike(missing, missing.length ? feed.prices(missing) : Promise.resolve(new Map()));
    return eachSymbol(symbols, async (symbol) => {
      const last = await (known.get(symbol) ??
        prices.get(symbol, async () => answerFor<LastPrice>(await batch, symbol)));
      const name = last.name ?? (await nameOf(symbol, symbols.length)) ?? COIN_NAMES.get(symbol);
      const { price, asOf, source, previousClose } = last;
      return {
        symbol,
        name: clip(name ?? symbol, 80),
        price,
        asOf,
        source,
        previousClose,
        state: stateOf(last, platform.clock.now()),
      };
    });
  }
  return { feed, archive, quotes };
}
