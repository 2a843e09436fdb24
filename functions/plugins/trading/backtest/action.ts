import { defineAction, defineTool } from "../../../lib.ts";
import { inPercent } from "../performance/metrics.ts";
import { type Detail, runBacktest } from "./backtest.ts";
import { backtestForm, backtestInput } from "./inputs.ts";
import { type BacktestView, backtestView } from "./report.ts";

/** The characters of the caller's `room` that each point of the series, and each trade, is given. */
const ROOM_FOR = { point: 190, trade: 950 };
/** An agent can do nothing with a chart, and may have little context. */
const FOR_AGENT: Detail = { points: 0, trades: 0 };
const AGENT_WARNINGS = 6;
const TOOL_DESCRIPTION = "Test a portfolio on past prices, against SPY. It trades nothing.";

function fewWarnings(warnings: readonly string[]): string[] {
  const more = warnings.length - AGENT_WARNINGS;
  return more > 1
    ? [...warnings.slice(0, AGENT_WARNINGS), `There are ${more} more warnings.`]
    : [...warnings];
}

export const backtestAction = defineAction({
  name: "Backtest",
  description:
    "Test target weights on past prices, with the account's own spread, splits and dividends, against SPY. " +
    "It can add monthly saving and a rule. It changes no account. Returns are fractions. Pass on its caution and warnings.",
  audience: "chat",
  writes: false,
  hints: { openWorld: true },
  asTool: { description: TOOL_DESCRIPTION, input: backtestForm },
  input: backtestInput,
  output: backtestView,
  card: new URL("../dashboard/backtest-card.tsx", import.meta.url),
  async handler(input, context) {
    const { task, room } = context;
    if (!task) {
      const detail = { points: Math.floor(room / ROOM_FOR.point), trades: Math.floor(room / ROOM_FOR.trade) };
      return runBacktest(input, { ...context, taskId: null }, detail);
    }
    const view = await runBacktest(input, { ...context, taskId: task.id }, FOR_AGENT);
    return { ...view, warnings: fewWarnings(view.warnings), holdings: [] };
  },
});

function headlineOf(results: Omit<NonNullable<BacktestView["benchmark"]>, "symbol">) {
  return {
    final_value: results.final_value,
    total_return_percent: inPercent(results.total_return),
    yearly_return_percent: inPercent(results.cagr),
    worst_fall_percent: inPercent(results.max_drawdown),
    sharpe: results.sharpe && Number(results.sharpe.toFixed(2)),
  };
}

export const backtestTool = defineTool({
  name: "backtest",
  description: TOOL_DESCRIPTION,
  input: backtestForm,
  async run(input, context) {
    const view = await runBacktest(input, context, FOR_AGENT);
    const { caution, source, from, to, rule, paid_in, benchmark, costs } = view;
    return {
      caution,
      warnings: fewWarnings(view.warnings),
      source,
      from,
      to,
      rule,
      paid_in,
      portfolio: { ...headlineOf(view), costs, yearly_turnover_percent: inPercent(view.turnover) },
      benchmark: benchmark && { symbol: benchmark.symbol, ...headlineOf(benchmark) },
      return_percent_by_year: Object.fromEntries(view.years.map((one) => [one.year, inPercent(one.return)])),
    };
  },
});
