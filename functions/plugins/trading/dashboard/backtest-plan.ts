// A backtest's inputs as the form and the address hold them, and as the action takes them.
import { ApiError, count } from "bullpen-agency/dashboard";
import type { Account } from "./client.ts";
import { MAX_TARGETS } from "./numbers.ts";

const FIELDS = [
  "targets",
  "from",
  "to",
  "rebalance",
  "cash",
  "monthly_deposit",
  "rule",
  "days",
  "months",
  "top",
] as const;
export type Plan = Partial<Record<(typeof FIELDS)[number], string>>;

/** Thirds and sevenths, as a person rounds them, may come to this much. */
const MOST_PERCENT = 100.05;
const USUAL_YEARS = 10;

const TARGET = /([^\s,;:=]+)[ \t,:=]+(\d*\.?\d+) ?%?(?=$|[\s;]|,(?!\d))/g;

export function planFrom(read: (name: string) => string | undefined): Plan {
  return Object.fromEntries(FIELDS.map((name) => [name, read(name)]).filter(([, text]) => text));
}

export function usualPlan(): Plan {
  const to = new Date().toISOString().slice(0, 10);
  const from = `${Number(to.slice(0, 4)) - USUAL_YEARS}-01-01`;
  return { from, to, rebalance: "quarterly", cash: "10000", rule: "", days: "200", months: "12", top: "1" };
}

/** The largest holdings, a line each. Weights are rounded down, so that they never add up to more than the whole. */
export function weightsOf({ holdings }: Account): string {
  return holdings
    .map(({ symbol, weight }) => ({ symbol, percent: Math.floor(weight * 10_000 + 1e-6) / 100 }))
    .filter(({ percent }) => percent > 0)
    .sort((left, right) => right.percent - left.percent)
    .slice(0, MAX_TARGETS)
    .map(({ symbol, percent }) => `${symbol} ${percent}%`)
    .join("\n");
}

/** Reads "SPY 60%, AGG 40" and the like. */
export function readWeights(text: string) {
  const found = [...text.matchAll(TARGET)].map(([, symbol = "", percent]) => ({
    symbol,
    percent: Number(percent),
  }));
  const total = Number(found.reduce((sum, { percent }) => sum + percent, 0).toFixed(6));
  const [unread] = /[^\s,;].{0,30}/.exec(text.replace(TARGET, "\n")) ?? [];
  const problem =
    (unread && `“${unread.trim()}” is not a symbol with a percentage, such as SPY 60%`) ||
    (total > MOST_PERCENT && `these add up to ${count(total)}%, and the most is 100%`) ||
    (total > 0 && total <= 1 && !text.includes("%") && "write percentages, such as 60% in place of 0.6");
  const targets = found.map(({ symbol, percent }) => ({
    symbol,
    weight: Number((percent / 100).toFixed(10)),
  }));
  return { targets, total, problem };
}

export function requestFor({ targets: weights = "", rule: type, days, months, top, ...rest }: Plan) {
  const { targets, problem } = readWeights(weights);
  if (problem) throw new ApiError("invalid_request", `targets: ${problem}`);
  const { from, to, rebalance, cash, monthly_deposit } = rest;
  return { targets, from, to, rebalance, cash, monthly_deposit, rule: type && { type, days, months, top } };
}
