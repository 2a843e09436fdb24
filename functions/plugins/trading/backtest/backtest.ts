// Checks a backtest's request, fetches its prices and runs it. It never reads or writes an account.
import PQueue from "p-queue";
import { BullpenError, pacer, type ToolContext } from "../../../lib.ts";
import {
  addDays,
  asFailure,
  dateOf,
  daysBetween,
  isTradable,
  type Market,
  marketService,
  toSymbol,
  unknownSymbol,
  waitOutLimits,
} from "../../market/index.ts";
import { STARTING_CASH } from "../ledger/balance.ts";
import { BENCHMARK } from "../performance/benchmark.ts";
import { PRICE_SOURCES, type PriceSeries, readPriceSeries } from "../performance/price-series.ts";
import type { BacktestInput } from "./inputs.ts";
import { type BacktestView, figuresOf } from "./report.ts";
import { describeRule, leadInDays, ruleFrom } from "./rules.ts";
import { type Plan, Simulation } from "./simulate.ts";
import { gapsIn, holdingWarning, listHoles, planWarnings, type Range } from "./warnings.ts";

const MAX_YEARS = 40;
/** The closes before the range show a split on its first day, and the benchmark's price on a weekend. */
const LEAD_IN_DAYS = 7;
const CAUTION =
  "Past results flatter, since the symbols and rules are chosen with hindsight and no tax is paid. They are no forecast.";

/** Simulations take turns, so that many of them hold up other requests no more than one does. */
const simulations = new PQueue({ concurrency: 1 });

/** How many of the days and of the trades to list. */
export interface Detail {
  points: number;
  trades: number;
}

type Context = Pick<ToolContext, "use" | "clock" | "signal" | "taskId">;

export async function runBacktest(
  input: BacktestInput,
  context: Context,
  detail: Detail,
): Promise<BacktestView> {
  const market = context.use(marketService);
  const { rebalance, cash = STARTING_CASH, monthly_deposit: monthlyDeposit = "0" } = input;
  const range = rangeOf(input, dateOf(market.now()));
  const wanted = input.targets.filter(({ weight }) => weight > 0);
  const symbols = wanted.map(({ symbol }) => symbol);
  refuseUntestable(symbols, Number(cash), Number(monthlyDeposit));
  const rule = input.rule && ruleFrom(input.rule);

  const fetched = { ...range, from: addDays(range.from, -(rule ? leadInDays(rule) : LEAD_IN_DAYS)) };
  const read = (some: string[]) =>
    waitOutLimits(context, () => readAll(market, some, fetched, context.signal));
  const all = await read(symbols);
  const targets = wanted.flatMap((target, index) => (all[index] ? { ...target, series: all[index] } : []));
  const plan: Plan = {
    targets,
    from: range.from,
    rebalance,
    cash,
    monthlyDeposit,
    rule,
    listedTrades: detail.trades,
  };
  const run = await simulations.add(() => new Simulation(plan).run(context.signal));
  const [from, to] = [run.days[0]?.date, run.days.at(-1)?.date];
  if (!from || !to) throw noTradingDay(symbols, range);

  const spies = symbols.includes(BENCHMARK) ? all : await read([BENCHMARK]).catch(asFailure);
  const { spy, warning } = judgeBenchmark(spies, { from, to });
  // The figures, and then the reply, each get a turn of the event loop.
  const pace = pacer(1);
  await pace();
  const figures = figuresOf(run, Number(cash), spy, detail.points);
  await pace();
  const warnings = [
    market.kind === "simulated" && "These prices are made up, so the results say nothing about real markets.",
    input.to > range.to && `The market's clock says ${range.to}, so nothing later is tested.`,
    ...planWarnings(plan),
    ...run.holdings.map((holding) => holdingWarning(holding, range, plan)),
    warning,
    daysBetween(from, to) < 360 && "The range is under a year, so its yearly rates mean little.",
  ];
  return {
    caution: CAUTION,
    warnings: warnings.filter((one) => typeof one === "string"),
    market: market.kind,
    source: `a backtest on ${PRICE_SOURCES[market.kind]}`,
    from,
    to,
    rule: rule && describeRule(rule),
    ...figures,
  };
}

const invalid = (message: string) => new BullpenError("invalid_request", message);

/** The range as far as the market's clock. */
function rangeOf({ from, to: asked }: BacktestInput, today: string): Range {
  if (from > asked) throw invalid(`from: give a date no later than to, which is ${asked}.`);
  if (from > today)
    throw invalid(`from: the market's clock says ${today}, so give a date no later than that.`);
  const to = asked < today ? asked : today;
  const earliest = `${Number(to.slice(0, 4)) - MAX_YEARS}${to.slice(4)}`;
  if (from < earliest)
    throw invalid(`from: a backtest covers at most ${MAX_YEARS} years, so start on ${earliest} or later.`);
  return { from, to };
}

function refuseUntestable(symbols: readonly string[], cash: number, monthlyDeposit: number): void {
  if (!symbols.length) throw invalid("targets: give at least one symbol a weight above 0.");
  if (cash < 1 && monthlyDeposit < 1) throw invalid("cash: give at least $1, or a monthly_deposit.");
  for (const symbol of symbols) {
    if (!toSymbol(symbol)) throw unknownSymbol(symbol, "Give a ticker, such as AAPL or BTC-USD.");
    if (!isTradable(symbol))
      throw invalid(`targets: ${symbol} is an index, a future or a rate, which cannot be held. Use a fund.`);
  }
}

/** Stops at the first failure, because a result without one of its symbols would be a wrong one. */
async function readAll(market: Market, symbols: readonly string[], range: Range, signal: AbortSignal) {
  const all: PriceSeries[] = [];
  for await (const [, series] of readPriceSeries(market, symbols, range)) {
    if (series instanceof BullpenError) throw series;
    signal.throwIfAborted();
    all.push(series);
  }
  return all;
}

function noTradingDay(symbols: readonly string[], { from, to }: Range): BullpenError {
  const whose = symbols.length > 3 ? "these symbols" : symbols.join(", ");
  return new BullpenError(
    "no_price",
    `There is no trading day with a closing price for ${whose} from ${from} to ${to}. Give a wider range.`,
  );
}

/** SPY is compared only if it has prices at both ends of the days that were tested. */
function judgeBenchmark(
  found: PriceSeries[] | BullpenError,
  range: Range,
): { spy?: PriceSeries; warning?: string } {
  const without = (reason: string) => ({ warning: `There is no ${BENCHMARK} to compare with. ${reason}` });
  if (found instanceof BullpenError) return without(found.message);
  const spy = found.find(({ symbol }) => symbol === BENCHMARK);
  const first = spy?.dates[0];
  if (!spy || !first) return without("It has no prices for these days.");
  if (first > range.from) return without(`It has no prices before ${first}.`);
  const { earlyEnd, holes } = gapsIn(spy, range);
  if (earlyEnd) return without(`It has no prices after ${earlyEnd}.`);
  if (!holes.length) return { spy };
  return {
    spy,
    warning: `The benchmark, ${BENCHMARK}, has no prices ${listHoles(holes)}, and stands still then.`,
  };
}
