// Made-up price histories, for the tests and the benchmark.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { addDays, isTradingDay } from "../../functions/plugins/market/calendar.ts";

export interface Row {
  date: string;
  close: number;
  dividend?: number | undefined;
  split?: number | undefined;
}

export function everyDay(from: string, to: string): string[] {
  const dates = [];
  for (let date = from; date <= to; date = addDays(date, 1)) dates.push(date);
  return dates;
}

export const tradingDays = (from: string, to: string) => everyDay(from, to).filter(isTradingDay);

/** A seeded random walk in whole cents, with a dividend every 63 days and splits by date. */
export function walk(seed: number, dates: readonly string[], splits: Record<string, number> = {}): Row[] {
  let state = seed * 7919 + 1;
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  let price = 40 + 200 * random();
  return dates.map((date, day) => {
    price *= (1 + (random() - 0.492) * 0.04) / (splits[date] ?? 1);
    const dividend = day % 63 === 20 ? Number((price * 0.005).toFixed(4)) : undefined;
    return { date, close: Math.max(0.01, Number(price.toFixed(2))), dividend, split: splits[date] };
  });
}

export function writePrices(folder: string, rowsBySymbol: Record<string, readonly Row[]>): string {
  for (const [symbol, rows] of Object.entries(rowsBySymbol)) {
    const lines = rows.map(({ date, close, dividend = "", split = "" }) =>
      [date, close, close, close, close, 1_000_000, dividend, split].join(),
    );
    writeFileSync(
      join(folder, `${symbol}.csv`),
      ["date,open,high,low,close,volume,dividend,split", ...lines].join("\n"),
    );
  }
  return folder;
}

/** Yahoo's reply for rows that have no splits. */
export function yahooHistory(rows: readonly Row[]) {
  const seconds = (date: string) => Date.parse(`${date}T14:30:00Z`) / 1000;
  const closes = rows.map(({ close }) => close);
  const quote = {
    open: closes,
    high: closes,
    low: closes,
    close: closes,
    volume: closes.map(() => 123_456_789),
  };
  const dividends = rows.flatMap(({ date, dividend }) =>
    dividend ? [[seconds(date), { date: seconds(date), amount: dividend }]] : [],
  );
  const result = {
    meta: { currency: "USD" },
    timestamp: rows.map(({ date }) => seconds(date)),
    indicators: { quote: [quote] },
    events: { dividends: Object.fromEntries(dividends) },
  };
  return { chart: { result: [result] } };
}
