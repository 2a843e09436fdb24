import { scratchFolder } from "../support/platform.ts";
import { type TradingDesk, tradingDesk } from "../support/trading.ts";
import { type Row, writePrices } from "./prices.ts";

export const deskOn = (rows: Record<string, readonly Row[]>, when = "2025-01-02") =>
  tradingDesk({ BULLPEN_MARKET: writePrices(scratchFolder(), rows) }, when);

export const targetsOf = (weights: Record<string, number>) =>
  Object.entries(weights).map(([symbol, weight]) => ({ symbol, weight }));

/** Rows from a function of the day's number. */
export const pricedBy = (dates: readonly string[], close: (day: number, date: string) => number): Row[] =>
  dates.map((date, day) => ({ date, close: close(day, date) }));

/** Monthly through 2024, unless `more` says otherwise. */
export const backtest = (desk: TradingDesk, weights: Record<string, number>, more: object = {}) =>
  desk.call("Backtest", {
    targets: targetsOf(weights),
    from: "2024-01-01",
    to: "2024-12-31",
    rebalance: "monthly",
    ...more,
  });

export const tradesOf = ({ trades }: { trades: Record<string, string>[] }) =>
  trades.map(({ date, side, symbol }) => `${date} ${side} ${symbol}`);
