import { crc32 } from "node:zlib";
import { DAY_MS, pacer } from "../../lib.ts";
import { aroundTheClock, dateOf } from "./calendar.ts";
import { type Bar, eachSymbol, type PriceSource } from "./prices.ts";
import { COIN_NAMES, unknownSymbol } from "./symbols.ts";

const LISTINGS: ReadonlyMap<string, [name: string, typicalPrice: number]> = new Map([
  ["AAPL", ["Apple Inc.", 240]],
  ["AMZN", ["Amazon.com, Inc.", 220]],
  ["BRK-B", ["Berkshire Hathaway Inc.", 480]],
  ["GOOGL", ["Alphabet Inc.", 190]],
  ["META", ["Meta Platforms, Inc.", 620]],
  ["MSFT", ["Microsoft Corporation", 430]],
  ["NVDA", ["NVIDIA Corporation", 140]],
  ["SPY", ["SPDR S&P 500 ETF Trust", 600]],
  ["TSLA", ["Tesla, Inc.", 350]],
  ["BTC-USD", ["Bitcoin", 95_000]],
  ["ETH-USD", ["Ethereum", 3000]],
]);

const NAMES_LIKE_TICKERS = new Set(["APPLE", "TESLA"]);

/** Slow swings are larger, by the square root of their length, as in a random walk. */
const SWING_DAYS = [1, 4, 16, 64, 256];
const DAILY_SWING = 0.008;
const BARS_A_TURN = 400;

/**
 * Made-up prices that depend only on the symbol and the date. Every ticker trades on every day, at
 * one price for the whole day.
 */
export function simulator(now: () => number): PriceSource {
  const today = () => Math.floor(now() / DAY_MS);
  return {
    kind: "simulated",
    description: "simulated prices; unset BULLPEN_MARKET for real ones",
    calendar: () => aroundTheClock,
    quotes: (symbols) =>
      eachSymbol(symbols, (symbol) => ({
        symbol,
        name: LISTINGS.get(symbol)?.[0] ?? COIN_NAMES.get(symbol) ?? symbol,
        price: closeOn(symbol, today()),
        asOf: now(),
        source: "simulated prices",
        state: "current",
      })),
    async bars(symbol, from) {
      const bars: Bar[] = [];
      const pace = pacer(BARS_A_TURN);
      for (let day = Date.parse(from) / DAY_MS, last = today(); day <= last; day++) {
        bars.push(barOn(symbol, day));
        await pace();
      }
      return bars;
    },
    actions: async (symbols) => new Map(symbols.map((symbol) => [symbol, []])),
    symbols: () => [...LISTINGS.keys()],
    search: async (text) =>
      [...LISTINGS]
        .map(([symbol, [name]]) => ({ symbol, name }))
        .filter(({ symbol, name }) => `${symbol} ${name}`.toLowerCase().includes(text.toLowerCase())),
  };
}

function closeOn(symbol: string, day: number): number {
  if (!/^([A-Z]{1,5}(-[A-Z])?|[A-Z\d]+-USD)$/.test(symbol) || NAMES_LIKE_TICKERS.has(symbol)) {
    throw unknownSymbol(symbol, "The simulator has US tickers and coins only.");
  }
  const seed = crc32(symbol);
  const typical = LISTINGS.get(symbol)?.[1] ?? 20 + (seed % 280);
  let swing = 0;
  for (const days of SWING_DAYS) {
    const [step, part] = [Math.floor(day / days), (day % days) / days];
    const level = noise(seed + days, step) * (1 - part) + noise(seed + days, step + 1) * part;
    swing += level * DAILY_SWING * Math.sqrt(days);
  }
  return cents(typical * Math.exp(swing));
}

function barOn(symbol: string, day: number): Bar {
  const [open, close] = [closeOn(symbol, day - 1), closeOn(symbol, day)];
  const reach = Math.abs(noise(crc32(symbol), day));
  return {
    date: dateOf(day * DAY_MS),
    open,
    high: cents(Math.max(open, close) * (1 + reach * DAILY_SWING)),
    low: cents(Math.min(open, close) * (1 - reach * DAILY_SWING)),
    close,
    volume: Math.round(1e6 * (1 + reach)),
  };
}

const cents = (price: number) => Math.round(price * 100) / 100;

/** A number from -1 to 1, from integer arithmetic alone so that it is the same on every machine. */
function noise(seed: number, step: number): number {
  let bits = Math.imul(seed, 0x9e3779b1) ^ Math.imul(step, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d);
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b);
  return (bits ^ (bits >>> 16)) / 2 ** 31;
}
