import { BullpenError } from "../../../lib.ts";
import {
  addDays,
  answerFor,
  confirmedActions,
  dateOf,
  isInSession,
  type Market,
} from "../../market/index.ts";
import type { Facts } from "../ledger/market-facts.ts";
import type { BenchmarkStart } from "../ledger/records.ts";
import { adjustedCloses, latestIndexes } from "./price-series.ts";

export const BENCHMARK = "SPY";

/** Cash enters the benchmark where an order placed now would: at the current price, or else at the next open. */
export async function benchmarkStartNow(market: Market, { now, quotes }: Facts): Promise<BenchmarkStart> {
  const calendar = market.calendar(BENCHMARK);
  const [date, tomorrow] = [dateOf(now), addDays(dateOf(now), 1)];
  const atNextOpen = { date: now < calendar.opensAt(date) ? date : tomorrow, at: "open" } as const;
  // An end-of-day feed allows few calls, so none is spent on SPY if the other quotes show that it is one.
  const isEndOfDayFeed =
    market.kind === "live" && quotes.values().some((quote) => "state" in quote && quote.state === "close");
  if (isEndOfDayFeed || !isInSession(calendar, now)) return atNextOpen;
  const quote = quotes.get(BENCHMARK) ?? (await market.quotes([BENCHMARK])).get(BENCHMARK);
  if (!quote || quote instanceof BullpenError || quote.state === "late") return { date, at: "close" };
  return quote.state === "current" ? { date, at: quote.price } : atNextOpen;
}

export interface BenchmarkDay {
  /** What a dollar at the start has become by the close, with dividends reinvested. */
  level: number;
  /** The closing price, not adjusted for splits. It is undefined on a day with no trading. */
  close: number | undefined;
}

export async function benchmarkDays(
  market: Market,
  dates: readonly string[],
  start: BenchmarkStart = { date: dates[0] ?? "", at: "close" },
): Promise<BenchmarkDay[]> {
  const [first = ""] = dates;
  // The first date may be a weekend or a holiday, whose price is the close before it.
  const from = addDays(first, -7);
  const bars = await market.bars(BENCHMARK, from);
  const actions = confirmedActions(answerFor(await market.actions([BENCHMARK], from), BENCHMARK), bars);
  const [earliest, latest] = [bars[0]?.date, bars.at(-1)?.date];
  if (!earliest || !latest || earliest > first || latest < addDays(dates.at(-1) ?? first, -7)) {
    throw new BullpenError("no_price", `The prices of ${BENCHMARK} do not cover these days.`);
  }
  const entry =
    start.at === "close"
      ? bars.findLast(({ date }) => date <= start.date)
      : bars.find(({ date }) => date >= start.date);
  if (!entry) return dates.map(() => ({ level: 1, close: undefined }));
  const paid = typeof start.at === "number" ? start.at : entry[start.at];
  const adjusted = adjustedCloses(bars, actions);
  const entryIndex = bars.indexOf(entry);
  const adjustedCost = ((adjusted[entryIndex] ?? paid) * paid) / entry.close;
  const barDates = bars.map(({ date }) => date);
  return latestIndexes(barDates, dates).map((index, day) => ({
    level: index < entryIndex ? 1 : (adjusted[index] ?? adjustedCost) / adjustedCost,
    close: barDates[index] === dates[day] ? bars[index]?.close : undefined,
  }));
}
