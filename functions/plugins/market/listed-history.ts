// From what a provider or a file lists to the bars and actions that the ledger reads.
import { decimal, sum } from "./decimal.ts";
import { type Bar, type CorporateAction, inDateOrder, isSoundBar, splitFactorAfter } from "./prices.ts";
import type { Split } from "./splits.ts";

/** Cash for each share, on its ex-date. */
export interface Payout {
  date: string;
  amount: number;
}

export interface Listed {
  /** Oldest first. */
  bars: Bar[];
  splits: Split[];
  dividends: Payout[];
  capitalGains: Payout[];
}

export interface History {
  bars: Bar[];
  actions: CorporateAction[];
}

/** How many days before a payout show what an ordinary day's move is. */
const ORDINARY_DAYS = 10;

export const since = <Dated extends { date: string }>(from: string, rows: readonly Dated[]): Dated[] =>
  rows.filter(({ date }) => date >= from);

/** An amount that is listed twice for one date counts once. */
export function amountOn(date: string, payouts: readonly Payout[]): number {
  const amounts = payouts.filter((payout) => payout.date === date).map(({ amount }) => amount);
  return sum([...new Set(amounts)]).toNumber();
}

/** A fund's capital gain is paid as a dividend, together with any other of its date. */
export function historyOf(listed: Listed): History {
  const dates = new Set([...listed.dividends, ...listed.capitalGains].map(({ date }) => date));
  const dividends = [...dates]
    .map((date) => ({ kind: "dividend" as const, date, perShare: paidOn(date, listed) }))
    .filter(({ perShare }) => perShare > 0);
  return { bars: listed.bars, actions: inDateOrder([...listed.splits, ...dividends]) };
}

/**
 * Yahoo mostly counts a capital gain in the day's dividend as well. The two are added only where the
 * dividend is too small to hold the gain, or the price has clearly fallen by both.
 */
function paidOn(date: string, { bars, splits, dividends, capitalGains }: Listed): number {
  const [dividend, gain] = [amountOn(date, dividends), amountOn(date, capitalGains)];
  const both = decimal(dividend).plus(gain).toNumber();
  if (!gain || dividend < gain) return both;

  const sound = bars.filter(isSoundBar);
  const index = sound.findIndex((bar) => bar.date >= date);
  // A fund's price comes in the evening. Until then the amount is unknown, and must not be paid in part.
  if (index < 0) return 0;
  const closes = sound
    .slice(Math.max(0, index - ORDINARY_DAYS - 1), index + 1)
    .map((bar) => (bar.close / splitFactorAfter(bar.date, splits)) * splitFactorAfter(date, splits));
  const falls = closes.slice(1).map((close, day) => (closes[day] ?? close) - close);
  const fall = falls.pop() ?? 0;
  const moves = falls.map(Math.abs).sort((a, b) => a - b);
  const ordinaryMove = moves[Math.floor((moves.length - 1) / 2)] ?? 0;
  return gain > 2 * ordinaryMove && fall > dividend + gain / 2 ? both : dividend;
}
