import { BullpenError, type Platform, z } from "../../../lib.ts";
import { asFailure, cashText, marketService, sum, ZERO } from "../../market/index.ts";
import { marketValue, positionIn } from "../ledger/balance.ts";
import { type CurrentAccount, refuseWrongMarket } from "../ledger/market-facts.ts";
import type { Account } from "../ledger/records.ts";
import { accountView, limitWarnings, warningsOf } from "../views/account.ts";
import { BENCHMARK, type BenchmarkDay, benchmarkDays } from "./benchmark.ts";
import { valueHistory } from "./history.ts";
import { dailyReturns, growthOf, maxDrawdown, sessionReturns, sharpe, volatility } from "./metrics.ts";
import type { Day, Line } from "./replay.ts";

export const pointView = z.object({
  date: z.string(),
  value: z.string(),
  return: z.number(),
  benchmark: z.number().nullable(),
});

export const performanceView = accountView.pick({ account: true, market: true }).extend({
  total_return: z.number().describe("Time-weighted, so transfers are no gain. 0.05 is 5%."),
  benchmark_return: z.number().nullable().describe("SPY with dividends, over the same days."),
  max_drawdown: z.number().describe("The deepest fall from a peak; zero or negative."),
  volatility: z.number().nullable().describe("Annual. Null for the first days."),
  sharpe: z.number().nullable(),
  series: z.array(
    pointView.extend({
      benchmark_value: z.string().nullable().describe("The same transfers, held in SPY."),
      buys: z.number(),
      sells: z.number(),
    }),
  ),
  holdings: z
    .array(
      z.object({
        symbol: z.string(),
        quantity: z.string(),
        realized: z.string(),
        unrealized: z.string(),
        dividends: z.string(),
        gain_before_import: z.string().optional().describe("Not counted in profit_loss."),
        profit_loss: z.string(),
      }),
    )
    .describe("Everything held now or before, largest gain or loss first."),
  warnings: z.array(z.string()),
});
export type Performance = z.infer<typeof performanceView>;

/** Rounds to eight places, which removes floating-point noise and loses nothing that matters. */
export const fraction = (value: number): number => Math.round(value * 1e8) / 1e8 || 0;

/** An account and a backtest are measured alike. */
export function riskFigures(dates: readonly string[], returns: readonly number[]) {
  const sessions = sessionReturns(dates, returns);
  const [risk, ratio] = [volatility(sessions), sharpe(sessions)];
  return {
    max_drawdown: fraction(maxDrawdown(returns)),
    volatility: risk && fraction(risk),
    sharpe: ratio && fraction(ratio),
  };
}

export async function performanceOf(platform: Platform, current: CurrentAccount): Promise<Performance> {
  const { account, facts } = current;
  refuseWrongMarket(account, facts);
  const { days, lines, warnings } = await valueHistory(platform, account, facts.now);
  const dates = days.map(({ date }) => date);
  const market = platform.use(marketService);
  const benchmark = await benchmarkDays(market, dates, account.start.benchmark).catch(asFailure);
  if (benchmark instanceof BullpenError)
    warnings.unshift(`There is no ${BENCHMARK} to compare with. ${benchmark.message}`);

  const startValue = Number(account.start.cash);
  const returns = dailyReturns(startValue, days);
  const series = seriesOf(startValue, days, growthOf(returns), Array.isArray(benchmark) ? benchmark : []);
  return {
    account: account.name,
    market: facts.kind,
    total_return: series.at(-1)?.return ?? 0,
    benchmark_return: series.at(-1)?.benchmark ?? null,
    ...riskFigures(dates, returns),
    series,
    holdings: lines
      .map((line) => profitOf(account, line))
      .sort((a, b) => Math.abs(Number(b.profit_loss)) - Math.abs(Number(a.profit_loss))),
    warnings: limitWarnings([...warningsOf(current), ...warnings]),
  };
}

function seriesOf(
  startValue: number,
  days: readonly Day[],
  growth: readonly number[],
  benchmark: readonly BenchmarkDay[],
): Performance["series"] {
  let inBenchmark = startValue;
  return days.map(({ date, value, transfers, buys, sells }, index) => {
    const { level, close } = benchmark[index] ?? {};
    const growthToday = (level ?? 1) / (benchmark[index - 1]?.level ?? 1);
    inBenchmark *= growthToday;
    for (const { amount, valueBefore, benchmarkPrice } of transfers) {
      // An import has no `valueBefore` and gets the whole day's growth. Withdrawals stop at zero.
      const sinceTransfer = close && benchmarkPrice ? close / benchmarkPrice : 1;
      const atClose = amount * (valueBefore === undefined ? growthToday : sinceTransfer);
      inBenchmark = Math.max(0, inBenchmark + atClose);
    }
    return {
      date,
      value: cashText(value),
      return: fraction((growth[index] ?? 1) - 1),
      benchmark: level === undefined ? null : fraction(level - 1),
      benchmark_value: level === undefined ? null : cashText(inBenchmark),
      buys,
      sells,
    };
  });
}

function profitOf(account: Account, line: Line): Performance["holdings"][number] {
  const { symbol, quantity, realized, dividends, gainBeforeImport = "0" } = line;
  const position = positionIn(account, symbol);
  const unrealized = position ? marketValue(position).minus(position.cost) : ZERO;
  return {
    symbol,
    quantity,
    realized: cashText(realized),
    unrealized: cashText(unrealized),
    dividends: cashText(dividends),
    gain_before_import: gainBeforeImport === "0" ? undefined : cashText(gainBeforeImport),
    profit_loss: cashText(sum([realized, unrealized, dividends]).minus(gainBeforeImport)),
  };
}
