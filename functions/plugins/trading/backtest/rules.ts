// Decides what to hold on a rebalancing day, from the closes before that day.
import { daysBetween, decimal, sum } from "../../market/index.ts";
import type { Target } from "../orders/rebalance-sizes.ts";
import { mean } from "../performance/metrics.ts";
import type { PriceSeries } from "../performance/price-series.ts";
import type { RuleFields } from "./rule-input.ts";

/** A rule does not look back across a longer hole in a symbol's prices. */
const LONGEST_HOLE_DAYS = 35;

export interface Rule {
  type: RuleFields["type"];
  length: number;
  /** A day is one of the symbol's own closes, and a month is the calendar's. */
  unit: "day" | "month";
  top: number;
}

export function ruleFrom({ type, days, months, top = 1 }: RuleFields): Rule {
  if (days || (type === "moving_average" && !months)) return { type, length: days ?? 200, unit: "day", top };
  return { type, length: months ?? 12, unit: "month", top };
}

export function describeRule({ type, length, unit, top }: Rule): string {
  return type === "momentum"
    ? `${length}-${unit} momentum: hold the ${top} that rose most, and none that fell`
    : `${length}-${unit} moving average: hold each target only while it is above its own`;
}

/** Enough calendar days before the first trade for the rule to see its whole length. */
export const leadInDays = ({ length, unit }: Rule): number =>
  Math.ceil(length * (unit === "day" ? 1.6 : 31)) + LONGEST_HOLE_DAYS;

/** A target that has a price today, at `series.dates[index]`. */
export interface Candidate extends Target {
  series: PriceSeries;
  index: number;
}

/** `wholeWeight` is what the chosen symbols of a momentum rule share. */
export function applyRule(
  rule: Rule,
  candidates: readonly Candidate[],
  wholeWeight: number,
): { targets: Target[]; unjudged: string[] } {
  const signals = candidates.map((candidate) => ({ ...candidate, signal: signalOf(rule, candidate) }));
  const unjudged = signals.filter(({ signal }) => signal === undefined).map(({ symbol }) => symbol);
  // The margin keeps rounding in a flat price from counting as a rise.
  const rises = ({ signal = 0 }: { signal: number | undefined }) => signal > 1e-12;
  if (rule.type === "moving_average") return { targets: signals.filter(rises), unjudged };

  const best = signals
    .filter(({ signal }) => signal !== undefined)
    .sort((a, b) => (b.signal ?? 0) - (a.signal ?? 0))
    .slice(0, rule.top);
  const bestWeight = sum(best.map(({ weight }) => weight));
  const targets = best.filter(rises).map(({ symbol, weight }) => ({
    symbol,
    weight: decimal(weight).times(wholeWeight).div(bestWeight).round(12).toNumber(),
  }));
  return { targets, unjudged };
}

/** How far the close before today is above its average, or above the earlier close, as a fraction. */
function signalOf(rule: Rule, { series: { dates, adjusted, holes }, index }: Candidate): number | undefined {
  const isAverage = rule.type === "moving_average";
  const last = index - 1;
  if (last < 0) return undefined;
  // Momentum starts from the close before its period, and an average from the first close within it.
  const before = rule.unit === "day" ? last - rule.length : closeMonthsBefore(dates, last, rule.length);
  const first = isAverage ? before + 1 : before;
  if (first < 0 || (before < 0 && rule.unit === "month")) return undefined;
  const [from = "", today = ""] = [dates[first], dates[index]];
  const crossed = holes.filter((hole) => hole.after > from && hole.before < today);
  if (crossed.some((hole) => daysBetween(hole.before, hole.after) > LONGEST_HOLE_DAYS)) return undefined;
  const base = isAverage ? mean(adjusted.slice(first, index)) : adjusted[first];
  return (adjusted[last] ?? 0) / (base ?? 1) - 1;
}

/** The index of the last close that is at least so many months before another, or -1. */
function closeMonthsBefore(dates: readonly string[], index: number, months: number): number {
  const date = dates[index] ?? "";
  const month = new Date(`${date.slice(0, 7)}-01`);
  month.setUTCMonth(month.getUTCMonth() - months);
  // This may be a day that the month lacks, such as 02-31, which still sorts after all that it has.
  const limit = month.toISOString().slice(0, 8) + date.slice(8);
  let found = index;
  while (found >= 0 && (dates[found] ?? "") > limit) found--;
  return found;
}
