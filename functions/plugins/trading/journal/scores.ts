// Scores decisions against the benchmark. Nothing is stored: a score follows from the prices, which the market
// gives only up to its clock.
import { BullpenError, z } from "../../../lib.ts";
import {
  addDays,
  answerFor,
  asFailure,
  type Bar,
  type BySymbol,
  confirmedActions,
  dateOf,
  daysBetween,
  eachSymbol,
  isCoin,
  isTradingDay,
  type Market,
} from "../../market/index.ts";
import { withSpread } from "../orders/fills.ts";
import { BENCHMARK } from "../performance/benchmark.ts";
import { fraction } from "../performance/performance.ts";
import { adjustedCloses } from "../performance/price-series.ts";
import type { Decision } from "./decisions.ts";

const HORIZON_DAYS = { week: 7, month: 30, quarter: 91 } as const;
/** No closure of the exchange is longer, so a wider gap between two closes means that prices are missing. */
const MAX_GAP_DAYS = 5;

export const scoreView = z.object({
  symbol: z.string(),
  as_of: z.string().describe("The day of the close that it is measured to."),
  return: z.number().describe("The symbol's return since the decision, with splits and dividends."),
  benchmark_return: z.number().describe("SPY's, over the same days."),
  score: z
    .number()
    .describe("Above zero, the decision beat SPY. After a sale, that means the symbol fell behind."),
});
export type Score = z.infer<typeof scoreView>;

export type Scores = Record<keyof typeof HORIZON_DAYS | "so_far", Score | null>;

/** A bar, with its close adjusted for splits and reinvested dividends. */
type Day = Bar & { adjusted: number };
type History = Day[];

/** A price, and the bar of the day on which it stood. */
interface Start {
  bar: Day;
  price: number;
  atOpen: boolean;
}

/** Asks the market once for each symbol. A score that is not due, or has no prices, is null. */
export async function scoreDecisions(market: Market, decisions: readonly Decision[]) {
  const today = dateOf(market.now());
  const histories = await historiesFor(
    market,
    decisions.filter(({ time }) => dateOf(time) < today),
  );
  const warnings = new Set<string>();
  const lastDateOf = (symbol: string) => {
    const history = histories.get(symbol);
    return (history instanceof BullpenError ? undefined : history?.at(-1)?.date) ?? today;
  };
  const scoresOf = (decision: Decision): Scores => {
    const scoreOn = (date: string | undefined) => {
      try {
        return date && date > dateOf(decision.time) ? scoreOf(decision, date, histories) : null;
      } catch (error) {
        warnings.add(`Some scores of ${decision.symbol} are missing. ${asFailure(error).message}`);
        return null;
      }
    };
    const after = (days: number) => {
      const date = addDays(dateOf(decision.time), days);
      const closedAt = Math.max(
        ...[decision.symbol, BENCHMARK].map((one) => market.calendar(one).closesAt(date)),
      );
      // A file's row or a simulated price stands for its whole day.
      return scoreOn((market.kind === "live" ? closedAt <= market.now() : date <= today) ? date : undefined);
    };
    const { week, month, quarter } = HORIZON_DAYS;
    // A coin trades on while the benchmark has no price yet.
    const [latest] = [decision.symbol, BENCHMARK].map(lastDateOf).sort();
    return { week: after(week), month: after(month), quarter: after(quarter), so_far: scoreOn(latest) };
  };
  const scored = decisions.map((decision) => ({ decision, scores: scoresOf(decision) }));
  return { scored, warnings: [...warnings] };
}

async function historiesFor(market: Market, decisions: readonly Decision[]): Promise<BySymbol<History>> {
  if (decisions.length === 0) return new Map();
  const symbols = [...new Set([BENCHMARK, ...decisions.map(({ symbol }) => symbol)])];
  const from = addDays(dateOf(Math.min(...decisions.map(({ time }) => time))), -MAX_GAP_DAYS);
  const listing = market.actions(symbols, from);
  return eachSymbol(symbols, async (symbol) => {
    const listed = answerFor(await listing, symbol);
    const bars = await market.bars(symbol, from);
    const adjusted = adjustedCloses(bars, confirmedActions(listed, bars));
    return bars.map((bar, index) => ({ ...bar, adjusted: adjusted[index] ?? bar.close }));
  });
}

function scoreOf(decision: Decision, date: string, histories: BySymbol<History>): Score {
  const { symbol, action } = decision;
  const [own, benchmark] = [answerFor(histories, symbol), answerFor(histories, BENCHMARK)];
  const [start, end] = [startOf(decision, own), closeOn(symbol, date, own)];
  const gain = growth(start, end) - 1;
  const benchmarkEnd = closeOn(BENCHMARK, end.date, benchmark);
  const benchmarkGain = growth(benchmarkStart(decision, start, benchmark), benchmarkEnd) - 1;
  const ownsIt = action === "buy" || action === "not_sold";
  return {
    symbol,
    as_of: end.date,
    return: fraction(gain),
    benchmark_return: fraction(benchmarkGain),
    score: fraction(ownsIt ? gain - benchmarkGain : benchmarkGain - gain),
  };
}

/** A trade counts from its own price, and a pass from the close of its day. */
function startOf({ symbol, time, fill, action }: Decision, history: History): Start {
  const bar = closeOn(symbol, dateOf(time), history);
  if (!fill) return { bar, price: bar.close, atOpen: false };
  const traded = withoutSpread(action, Number(fill.price));
  return {
    bar,
    price: Number(fill.price),
    atOpen: Math.abs(traded - bar.open) < Math.abs(traded - bar.close),
  };
}

const withoutSpread = (action: Decision["action"], price: number) =>
  price / withSpread(action === "buy" ? "buy" : "sell", 1).toNumber();

/** The ledger does not know SPY's price at a trade, so SPY starts at the open or the close, whichever is nearer. */
function benchmarkStart({ symbol, fill, action }: Decision, own: Start, benchmark: History): Start {
  if (symbol === BENCHMARK && fill) return { ...own, price: withoutSpread(action, own.price) };
  const bar = closeOn(BENCHMARK, own.bar.date, benchmark);
  const atOpen = own.atOpen && bar.date === own.bar.date;
  return { bar, price: atOpen ? bar.open : bar.close, atOpen };
}

/** The last bar up to a date. An older one never stands in for a day whose price has not come. */
function closeOn(symbol: string, date: string, bars: History): Day {
  const index = bars.findLastIndex((bar) => bar.date <= date);
  const bar = bars[index];
  let lastSession = date;
  while (!isCoin(symbol) && !isTradingDay(lastSession)) lastSession = addDays(lastSession, -1);
  const wasClosed = bar && index < bars.length - 1 && daysBetween(bar.date, date) <= MAX_GAP_DAYS;
  if (bar && (bar.date >= lastSession || wasClosed)) return bar;
  throw new BullpenError("no_price", `The prices of ${symbol} do not cover all the days.`);
}

/** What a dollar has become by a close, with splits and reinvested dividends. */
const growth = ({ bar, price }: Start, end: Day) => (end.adjusted / bar.adjusted) * (bar.close / price);
