import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import PQueue from "p-queue";
import { BullpenError } from "../../lib.ts";
import { aroundTheClock, type Calendar, dateOf, newYork, since } from "./calendar.ts";
import { readPriceFile } from "./price-file.ts";
import { eachSymbol, isSoundBar, type PriceSource, type Quote, soundPrice } from "./prices.ts";
import type { History } from "./provider-history.ts";
import { COIN_NAMES, isCoin, toSymbol, unknownSymbol } from "./symbols.ts";

const SOURCE = "price files";

/** A stock's row counts for its whole day. Later rows are hidden, so the next open comes from New York's calendar. */
const stockDays: Calendar = {
  ...aroundTheClock,
  nextOpen: (timeMs) => aroundTheClock.lastOpen(newYork.nextOpen(aroundTheClock.nextOpen(timeMs))),
};

/** Prices from a folder of `SYMBOL.csv`, as far as the clock's date. */
export function priceFolder(folder: string, now: () => number): PriceSource {
  const files = new PriceFiles(folder);
  const upToToday = <Dated extends { date: string }>(rows: readonly Dated[], today = dateOf(now())) =>
    rows.filter(({ date }) => date <= today);
  const nameOf = (symbol: string) => COIN_NAMES.get(symbol) ?? symbol;

  async function quote(symbol: string): Promise<Quote> {
    const today = dateOf(now());
    const bar = (await files.read(symbol)).bars.findLast(({ date }) => date <= today);
    if (!bar) throw new BullpenError("no_price", `The price file of ${symbol} has no row up to ${today}.`);
    const closedAt = isCoin(symbol) ? aroundTheClock.closesAt(bar.date) - 1000 : newYork.closesAt(bar.date);
    return {
      symbol,
      name: nameOf(symbol),
      price: soundPrice(bar.close, symbol, SOURCE),
      asOf: bar.date === today ? now() : closedAt,
      source: SOURCE,
      state: bar.date === today ? "current" : "close",
    };
  }

  return {
    kind: "files",
    description: `price files in ${folder}; unset BULLPEN_MARKET for live prices`,
    calendar: (symbol) => (isCoin(symbol) ? aroundTheClock : stockDays),
    quotes: (symbols) => eachSymbol(symbols, quote),
    bars: async (symbol, from) => upToToday(since(from, (await files.read(symbol)).bars)).filter(isSoundBar),
    actions: (symbols, from) =>
      eachSymbol(symbols, async (symbol) => upToToday(since(from, (await files.read(symbol)).actions))),
    symbols: () => [...files.list().keys()],
    search: async (text) =>
      [...files.list().keys()]
        .filter((symbol) => symbol === toSymbol(text))
        .map((symbol) => ({ symbol, name: nameOf(symbol) })),
  };
}

/** Parses each file once, and again when it changes. */
class PriceFiles {
  readonly #folder: string;
  readonly #parsed = new Map<string, { path: string; stamp: string; file: Promise<History> }>();
  /** Files are parsed one at a time, so that many of them hold up other requests no more than one does. */
  readonly #parsing = new PQueue({ concurrency: 1 });

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Paths by symbol. No path is ever built from a caller's text. */
  list(): Map<string, string> {
    const paths = new Map<string, string>();
    for (const name of isFolder(this.#folder) ? readdirSync(this.#folder) : []) {
      const symbol = /\.csv$/i.test(name) && toSymbol(name.slice(0, -4));
      if (symbol) paths.set(symbol, join(this.#folder, name));
    }
    return paths;
  }

  read(symbol: string): Promise<History> {
    const known = this.#parsed.get(symbol);
    if (known && known.stamp === stampOf(known.path)) return known.file;
    const path = this.list().get(symbol);
    const stamp = path && stampOf(path);
    if (!path || !stamp) throw unknownSymbol(symbol, `The price folder has no ${symbol}.csv.`);
    const text = readFileSync(path, "utf8");
    const file = this.#parsing.add(() => readPriceFile(`${symbol}.csv`, text));
    this.#parsed.set(symbol, { path, stamp, file });
    return file;
  }
}

export const isFolder = (path: string) => statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? `${stats.mtimeMs} ${stats.size}` : undefined;
}
