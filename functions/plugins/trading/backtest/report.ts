// A finished simulation in figures, by the same methods as an account's performance.
import { z } from "../../../lib.ts";
import { cashText, daysBetween, least, marketKind, priceText } from "../../market/index.ts";
import { BENCHMARK } from "../performance/benchmark.ts";
import { dailyReturns, growthOf, mean } from "../performance/metrics.ts";
import { fraction, pointView, riskFigures } from "../performance/performance.ts";
import { latestIndexes, type PriceSeries } from "../performance/price-series.ts";
import type { Day, Simulation } from "./simulate.ts";

const DAYS_A_YEAR = 365.25;

const resultsView = z.object({
  final_value: z.string(),
  total_return: z.number().describe("Time-weighted, so deposits are no gain. 0.05 is 5%."),
  cagr: z.number().nullable().describe("The compound return a year."),
  max_drawdown: z.number().describe("The deepest fall from a peak; zero or negative."),
  volatility: z.number().nullable(),
  sharpe: z.number().nullable(),
});

export const backtestView = z.object({
  caution: z.string().describe("Pass this on to the user."),
  warnings: z.array(z.string()).describe("Missing prices and the like. Pass these on to the user."),
  market: marketKind,
  source: z.string(),
  from: z.string().describe("The first trading day."),
  to: z.string(),
  rule: z.string().optional().describe("The rule as it was understood."),
  paid_in: z.string(),
  ...resultsView.shape,
  benchmark: z
    .object({ symbol: z.string(), ...resultsView.shape })
    .nullable()
    .describe("The same money in SPY, with dividends reinvested and no spread."),
  years: z.array(z.object({ year: z.number(), return: z.number(), benchmark: z.number().nullable() })),
  turnover: z.number().describe("The fraction of the value that was replaced in an average year."),
  costs: z.string().describe("Dollars lost to the spread."),
  dividends: z.string(),
  cash: z.string().describe("At the end."),
  holdings: z.array(z.object({ symbol: z.string(), quantity: z.string(), value: z.string() })),
  trade_count: z.number(),
  trades: z
    .array(
      z.object({
        date: z.string(),
        side: z.enum(["buy", "sell"]),
        symbol: z.string(),
        quantity: z.string(),
        price: z.string(),
        total: z.string(),
      }),
    )
    .describe("The earliest ones, as many as fit."),
  series: z.array(pointView.extend({ benchmark_value: z.string().nullable() })),
});
export type BacktestView = z.infer<typeof backtestView>;

/** The series is thinned to about `points` days. The statistics rest on every day. */
export function figuresOf(run: Simulation, startValue: number, spy: PriceSeries | undefined, points: number) {
  const { days, trades } = run;
  const dates = days.map(({ date }) => date);
  const years = daysBetween(dates[0] ?? "", dates.at(-1) ?? "") / DAYS_A_YEAR;
  const returns = dailyReturns(startValue, days);
  const growth = growthOf(returns);
  const spyReturns = spy && returnsOn(dates, spy);
  const spyGrowth = spyReturns && growthOf(spyReturns);
  const spyValues = spyReturns && valuesWith(spyReturns, startValue, days);
  const step = Math.ceil(days.length / points);
  const shown = points ? [...days.keys()].filter((day) => day % step === 0 || day === days.length - 1) : [];
  return {
    paid_in: cashText(run.paidIn),
    final_value: cashText(run.value),
    ...statisticsOf(dates, returns, years),
    benchmark: spyValues
      ? {
          symbol: BENCHMARK,
          final_value: cashText(spyValues.at(-1) ?? 0),
          ...statisticsBetween(dates, spy, years),
        }
      : null,
    years: yearsOf(dates, growth, spyGrowth),
    turnover: turnoverOf(run, years),
    costs: cashText(run.costs),
    dividends: cashText(run.dividends),
    cash: cashText(run.cash),
    holdings: run.holdings
      .filter(({ shares }) => shares.gt(0))
      .map(({ symbol, shares, value }) => ({ symbol, quantity: String(shares), value: cashText(value) })),
    trade_count: run.tradeCount,
    trades: trades.map(({ date, side, symbol, quantity, price, total }) => {
      return {
        date,
        side,
        symbol,
        quantity: String(quantity),
        price: priceText(price),
        total: cashText(total),
      };
    }),
    series: shown.map((day) => ({
      date: dates[day] ?? "",
      value: cashText(days[day]?.value ?? 0),
      return: changeOf(growth, -1, day),
      benchmark: spyGrowth ? changeOf(spyGrowth, -1, day) : null,
      benchmark_value: spyValues ? cashText(spyValues[day] ?? 0) : null,
    })),
  };
}

/** The return from the end of one day to the end of another. The day before the first is -1. */
const changeOf = (growth: readonly number[], from: number, to: number) =>
  fraction((growth[to] ?? 1) / (growth[from] || 1) - 1);

/** The daily returns of a symbol that is bought at the first date's close. */
function returnsOn(dates: readonly string[], series: PriceSeries): number[] {
  const levels = latestIndexes(series.dates, dates).map((index) => series.adjusted[index] ?? 1);
  return levels.map((level, day) => level / (levels[day - 1] ?? level) - 1);
}

/** What the start and the deposits would have become by each day, with other returns. */
function valuesWith(returns: readonly number[], startValue: number, days: readonly Day[]): number[] {
  let value = startValue;
  return days.map(({ transfers }, day) => {
    value = value * (1 + (returns[day] ?? 0)) + (transfers[0]?.amount ?? 0);
    return value;
  });
}

function statisticsOf(dates: readonly string[], returns: readonly number[], years: number) {
  const growth = growthOf(returns).at(-1) ?? 1;
  // One day has no yearly rate, and a few days of a steep rise may have none that a number can hold.
  const cagr = fraction(growth ** (1 / years) - 1);
  return {
    total_return: fraction(growth - 1),
    cagr: years > 0 && Number.isFinite(cagr) ? cagr : null,
    ...riskFigures(dates, returns),
  };
}

/** On the symbol's own days, so that a fall is not missed because the targets had no prices then. */
function statisticsBetween(dates: readonly string[], series: PriceSeries, years: number) {
  const [from = "", to = ""] = [dates[0], dates.at(-1)];
  const own = [from, ...series.dates.filter((date) => date > from && date <= to)];
  return statisticsOf(own, returnsOn(own, series), years);
}

/** A year with no prices is left out. The first and the last cover only their days within the range. */
function yearsOf(
  dates: readonly string[],
  growth: readonly number[],
  spyGrowth: readonly number[] | undefined,
) {
  const ends = [...dates.keys()].filter((day) => !dates[day + 1]?.startsWith(dates[day]?.slice(0, 4) ?? ""));
  return ends.map((end, index) => {
    const start = ends[index - 1] ?? -1;
    return {
      year: Number(dates[end]?.slice(0, 4)),
      return: changeOf(growth, start, end),
      benchmark: spyGrowth ? changeOf(spyGrowth, start, end) : null,
    };
  });
}

/** As funds report it: the lesser of purchases and sales, so that putting new money to work does not count. */
function turnoverOf({ traded, days }: Simulation, years: number): number {
  const replaced = least(traded.buy, traded.sell).toNumber();
  return replaced && fraction(replaced / mean(days.map(({ value }) => value)) / years);
}
