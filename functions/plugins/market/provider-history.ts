// Turns the history that a provider or a file lists into bars as they were traded, and their actions.
// Yahoo, and the files that are made from it, rewrite earlier prices after a split or a dividend. An
// account that was given those prices and the action too would gain it twice, so that is undone here.
import { addDays } from "./calendar.ts";
import { factorOf, MISDATED_DAYS, type Split } from "./corporate-actions.ts";
import { decimal, sum } from "./decimal.ts";
import { type Bar, type CorporateAction, inDateOrder, isSoundBar, splitFactorAfter } from "./prices.ts";

/** Cash for each share, on its ex-date. */
interface Payout {
  date: string;
  amount: number;
}

export interface ListedHistory {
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

/** The size of an ordinary move is taken from this many days before a payout. */
const ORDINARY_DAYS = 10;
/** How far a step in price may be from a split's own, as a part of it. It is tighter on a day with no listing. */
const STEP_TOLERANCE = { onListedDate: 0.25, elsewhere: 0.1 };
/** The step of a smaller split cannot be told from a day's trading. */
const VISIBLE_RATIO = 1.2;

/** An amount that is listed twice for one date counts once. */
function amountOn(date: string, payouts: readonly Payout[]): number {
  const amounts = payouts.filter((payout) => payout.date === date).map(({ amount }) => amount);
  return sum([...new Set(amounts)]).toNumber();
}

/** Gives the actions in the ledger's form, in which a date's dividend and capital gain are one dividend. */
export function historyOf(listed: ListedHistory): History {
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
function paidOn(date: string, { bars, splits, dividends, capitalGains }: ListedHistory): number {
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

/** Yahoo's figures are 32-bit floats, good for seven digits. */
const scale = (value: number, factor: number) => Number((value * factor).toPrecision(7));

export function scaleBar<Prices extends Omit<Bar, "date" | "volume">>(bar: Prices, factor: number): Prices {
  const [open, high] = [scale(bar.open, factor), scale(bar.high, factor)];
  return { ...bar, open, high, low: scale(bar.low, factor), close: scale(bar.close, factor) };
}

/** Restores prices, volumes and payouts to the shares of their own day. */
export function withoutSplitAdjustment(listed: ListedHistory): ListedHistory {
  const adjustedFor = adjustedSplits(listed);
  const restore = (payouts: readonly Payout[]) =>
    payouts.map(({ date, amount }) => ({ date, amount: scale(amount, splitFactorAfter(date, adjustedFor)) }));
  const bars = listed.bars.map((bar) => {
    const factor = splitFactorAfter(bar.date, adjustedFor);
    return { ...scaleBar(bar, factor), volume: Math.round(bar.volume / factor) };
  });
  const { splits, dividends, capitalGains } = listed;
  return { bars, splits, dividends: restore(dividends), capitalGains: restore(capitalGains) };
}

/**
 * Returns the listed splits that the prices were really adjusted for. Undoing any other would make a step
 * that never was, which the ledger would take for a split. A real split makes one step and each adjustment
 * takes one away, so the steps that are left tell how many adjustments there were.
 */
function adjustedSplits({ bars, splits }: ListedHistory): Split[] {
  const inOrder = splits.toSorted((a, b) => a.date.localeCompare(b.date));
  const firstListing = (split: Split) =>
    inOrder.find(
      (other) => factorOf(other) === factorOf(split) && other.date >= addDays(split.date, -MISDATED_DAYS),
    ) ?? split;
  return [...Map.groupBy(inOrder, firstListing)].flatMap(([first, listings]) => {
    const from = addDays(first.date, -MISDATED_DAYS);
    const to = addDays((listings.at(-1) ?? first).date, MISDATED_DAYS);
    const steps = stepsOf(factorOf(first), listings, bars).filter(({ date }) => date >= from && date <= to);
    const stepsLeft = steps.reduce((total, { direction }) => total + direction, 0);
    // An adjustment on a day with no split shows as a step the other way.
    const directionOn = ({ date }: Split) => steps.find((step) => step.date === date)?.direction ?? 0;
    return listings.sort((a, b) => directionOn(a) - directionOn(b)).slice(0, Math.max(0, 1 - stepsLeft));
  });
}

/** The days on which the price moved as a split of this ratio moves it (1), or as much the other way (-1). */
function stepsOf(ratio: number, listings: readonly Split[], bars: readonly Bar[]) {
  if (Math.max(ratio, 1 / ratio) < VISIBLE_RATIO) return [];
  const sound = bars.filter(isSoundBar);
  return sound.flatMap(({ date, close }, index) => {
    const size = Math.log((sound[index - 1]?.close ?? close) / close) / Math.log(ratio);
    const isListed = listings.some((split) => split.date === date);
    const tolerance = isListed ? STEP_TOLERANCE.onListedDate : STEP_TOLERANCE.elsewhere;
    return Math.abs(Math.abs(size) - 1) < tolerance ? { date, direction: Math.sign(size) } : [];
  });
}

/**
 * Restores prices that were lowered by every later payout, as yfinance does unless told not to. Such
 * prices are known by not being whole cents. Those that are whole cents are left as they are.
 */
export function withoutDividendAdjustment(listed: ListedHistory): ListedHistory {
  const payouts = [...listed.dividends, ...listed.capitalGains];
  const dates = new Set(payouts.map(({ date }) => date));
  const lastDate = [...dates].sort().at(-1) ?? "";
  const earlier = withoutSplitAdjustment(listed).bars.filter((bar) => bar.date < lastDate && isSoundBar(bar));
  const inCents = earlier.filter(({ close }) => Math.abs(close - Number(close.toFixed(2))) <= close * 5e-7);
  if (inCents.length * 2 > earlier.length || !earlier.length) return listed;

  // Each payout lowered the close before it by its own amount, and all earlier prices in proportion.
  let factor = 1;
  let paidSince = 0;
  const newestFirst = listed.bars.toReversed().map((bar) => {
    if (paidSince && isSoundBar(bar)) {
      factor += paidSince / bar.close;
      paidSince = 0;
    }
    if (dates.has(bar.date))
      paidSince += amountOn(bar.date, listed.dividends) + amountOn(bar.date, listed.capitalGains);
    return scaleBar(bar, factor);
  });
  return { ...listed, bars: newestFirst.reverse() };
}
