// Statistics of daily returns, as fractions: 252 days a year, the sample deviation, no risk-free rate.
import { isTradingDay } from "../../market/index.ts";

const DAYS_A_YEAR = 252;

export interface DayValue {
  value: number;
  /** Money paid in, or out if negative, with the account's value just before if that is known. */
  transfers: readonly { amount: number; valueBefore?: number | undefined }[];
}

/** Each transfer splits its day in two, so that it neither counts as a gain nor dilutes an earlier one. */
export function dailyReturns(startValue: number, days: readonly DayValue[]): number[] {
  return days.map(({ value, transfers }, index) => {
    let [growth, invested] = [1, days[index - 1]?.value ?? startValue];
    for (const { amount, valueBefore = invested } of [...transfers, { amount: 0, valueBefore: value }]) {
      if (invested >= 0.005) growth *= valueBefore / invested;
      invested = valueBefore + amount;
    }
    return growth - 1;
  });
}

/** Returns from one stock-market close to the next, so that a coin's weekend counts toward Monday. */
export function sessionReturns(dates: readonly string[], returns: readonly number[]): number[] {
  const sessions: number[] = [];
  let growth = 1;
  for (const [index, date] of dates.entries()) {
    if (index === 0) continue;
    growth *= 1 + (returns[index] ?? 0);
    if (!isTradingDay(date)) continue;
    sessions.push(growth - 1);
    growth = 1;
  }
  return sessions;
}

/** What one dollar has become after each day. */
export function growthOf(returns: readonly number[]): number[] {
  let growth = 1;
  return returns.map((daily) => {
    growth *= 1 + daily;
    return growth;
  });
}

/** The deepest fall from a peak: zero or negative. */
export function maxDrawdown(returns: readonly number[]): number {
  let [peak, deepest] = [1, 0];
  for (const growth of growthOf(returns)) {
    peak = Math.max(peak, growth);
    deepest = Math.min(deepest, growth / peak - 1);
  }
  return deepest;
}

export const mean = (values: readonly number[]) =>
  values.reduce((total, value) => total + value, 0) / values.length;

/** Null until there are two returns. */
export function volatility(returns: readonly number[]): number | null {
  if (returns.length < 2) return null;
  const average = mean(returns);
  const variance =
    (mean(returns.map((daily) => (daily - average) ** 2)) * returns.length) / (returns.length - 1);
  return Math.sqrt(variance * DAYS_A_YEAR);
}

/** Null where the returns do not vary, beyond what rounding leaves. */
export function sharpe(returns: readonly number[]): number | null {
  const risk = volatility(returns) ?? 0;
  return risk > 1e-12 ? (mean(returns) * DAYS_A_YEAR) / risk : null;
}

/** For a tool's result, since a small model may not turn a fraction into a percentage correctly. */
export const inPercent = (value: number | null): number | null => value && Number((value * 100).toFixed(1));
