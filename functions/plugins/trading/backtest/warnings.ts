// What a backtest's reader must be told: above all, which prices were missing and what was done without them.
import { daysBetween } from "../../market/index.ts";
import { type Hole, LONGEST_CLOSURE_DAYS, type PriceSeries } from "../performance/price-series.ts";
import type { Holding, Plan } from "./simulate.ts";

const MAX_NAMED_HOLES = 3;

export interface Range {
  from: string;
  to: string;
}

const isLongApart = (earlier: string, later: string) =>
  earlier < later && daysBetween(earlier, later) > LONGEST_CLOSURE_DAYS;

/** Where in the range the symbol lacks more than a week of prices. */
export function gapsIn({ dates, holes }: PriceSeries, { from, to }: Range) {
  const [first = "", last = ""] = [dates[0], dates.at(-1)];
  return {
    isEmpty: last < from,
    lateStart: isLongApart(from, first) ? first : undefined,
    earlyEnd: isLongApart(last, to) ? last : undefined,
    holes: holes.filter(({ before, after }) => after > from && before < to),
  };
}

export function listHoles(holes: readonly Hole[]): string {
  const longestFirst = holes.toSorted(
    (a, b) => daysBetween(b.before, b.after) - daysBetween(a.before, a.after),
  );
  const named = longestFirst
    .slice(0, MAX_NAMED_HOLES)
    .map(({ before, after }) => `between ${before} and ${after}`);
  const more = holes.length - named.length;
  return named.join(", ") + (more ? `, and in ${more} shorter gaps` : "");
}

const onDays = (dates: readonly string[]) =>
  dates.length === 1
    ? `on ${dates[0]}`
    : `on ${dates.length} rebalancing days from ${dates[0]} to ${dates.at(-1)}`;

/** At most one warning for each target, so that every one fits in the reply. */
export function holdingWarning(holding: Holding, range: Range, plan: Plan): string | undefined {
  const { symbol, series, unpriced, unjudged } = holding;
  const { isEmpty, lateStart, earlyEnd, holes } = gapsIn(series, range);
  if (isEmpty) return `${symbol} has no prices from ${range.from} to ${range.to}, so it was never bought.`;
  const isForeign = series.actions.some(
    (one) => one.kind === "dividend" && one.foreignCurrency && one.date > range.from && one.date <= range.to,
  );
  const sentences = [
    lateStart && `${symbol} has no prices before ${lateStart}.`,
    holes.length && `${symbol} has no prices ${listHoles(holes)}.`,
    earlyEnd && `${symbol} has no prices after ${earlyEnd}.`,
    (holes.length || earlyEnd) && "Shares held then stayed at their last price, which hides what they did.",
    holes.length && "Their whole change counts on the day, and in the year, when prices resume.",
    unpriced.length &&
      `With no price, ${symbol} was not traded ${onDays(unpriced)}, and money meant for it was not put into it.`,
    unpriced.length && plan.rebalance === "never" && "To buy it, start later or rebalance.",
    unjudged.length &&
      `The rule had too few earlier closes of ${symbol} ${onDays(unjudged)}, and did not hold it.`,
    isForeign && `Dividends of ${symbol} that are not in US dollars are left out.`,
  ];
  return sentences.filter(Boolean).join(" ") || undefined;
}

/** Choices that are allowed but seldom meant. */
export function planWarnings({ rebalance, monthlyDeposit, rule }: Plan): string[] {
  if (rebalance !== "never") return [];
  return [
    Number(monthlyDeposit) > 0 && 'Deposits stayed in cash. To invest them, set rebalance to "monthly".',
    rule && 'The rule was checked only on the first day. To follow it, set rebalance to "monthly".',
  ].filter((warning) => typeof warning === "string");
}
