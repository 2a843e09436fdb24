// Yahoo, and the files that are made from it, rewrite earlier prices after a split or a dividend. An
// account that was given those prices and the action too would gain it twice, so this undoes that.
import { addDays } from "./calendar.ts";
import { amountOn, type Listed, type Payout } from "./listed-history.ts";
import { type Bar, isSoundBar, splitFactorAfter } from "./prices.ts";
import { factorOf, MISDATED_DAYS, type Split } from "./splits.ts";

/** How far a step may be from a split's own, as a part of it. On a day with no listing it must be plain. */
const STEP_TOLERANCE = { onListedDate: 0.25, elsewhere: 0.1 };
/** A smaller step cannot be told from a day's trading. */
const VISIBLE_RATIO = 1.2;

/** Yahoo's figures are 32-bit floats, good for seven digits. */
const times = (value: number, factor: number) => Number((value * factor).toPrecision(7));

export function scaled<Prices extends Omit<Bar, "date" | "volume">>(bar: Prices, factor: number): Prices {
  const [open, high] = [times(bar.open, factor), times(bar.high, factor)];
  return { ...bar, open, high, low: times(bar.low, factor), close: times(bar.close, factor) };
}

/** Restores prices, volumes and payouts to the shares of their own day. */
export function withoutSplitAdjustment(listed: Listed): Listed {
  const adjustedFor = adjustedSplits(listed);
  const restore = (payouts: readonly Payout[]) =>
    payouts.map(({ date, amount }) => ({ date, amount: times(amount, splitFactorAfter(date, adjustedFor)) }));
  const bars = listed.bars.map((bar) => {
    const factor = splitFactorAfter(bar.date, adjustedFor);
    return { ...scaled(bar, factor), volume: Math.round(bar.volume / factor) };
  });
  return {
    ...listed,
    bars,
    dividends: restore(listed.dividends),
    capitalGains: restore(listed.capitalGains),
  };
}

/**
 * The listed splits that the prices were really adjusted for. Undoing any other would make a step
 * that never was, and the ledger believes a split by its step. A split makes one step and each
 * adjustment takes one away, so the steps that are left tell how many adjustments there were.
 */
function adjustedSplits({ bars, splits }: Listed): Split[] {
  const inOrder = splits.toSorted((a, b) => a.date.localeCompare(b.date));
  const firstListing = (split: Split) =>
    inOrder.find(
      (other) => factorOf(other) === factorOf(split) && other.date >= addDays(split.date, -MISDATED_DAYS),
    ) ?? split;
  return [...Map.groupBy(inOrder, firstListing)].flatMap(([first, listings]) => {
    const [from, to] = [
      addDays(first.date, -MISDATED_DAYS),
      addDays((listings.at(-1) ?? first).date, MISDATED_DAYS),
    ];
    const steps = stepsOf(factorOf(first), listings, bars).filter(({ date }) => date >= from && date <= to);
    const stepsLeft = steps.reduce((total, { direction }) => total + direction, 0);
    // An adjustment on a day with no split shows as a step the other way.
    const directionOn = ({ date }: Split) => steps.find((step) => step.date === date)?.direction ?? 0;
    return listings.sort((a, b) => directionOn(a) - directionOn(b)).slice(0, Math.max(0, 1 - stepsLeft));
  });
}

/** The days on which the price moved as a split of this ratio moves it (1), or as much the other way (-1). */
function stepsOf(
  ratio: number,
  listings: readonly Split[],
  bars: readonly Bar[],
): { date: string; direction: number }[] {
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
export function withoutDividendAdjustment(listed: Listed): Listed {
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
    return scaled(bar, factor);
  });
  return { ...listed, bars: newestFirst.reverse() };
}
