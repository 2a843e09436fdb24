// Decides which of the splits and dividends that a provider lists really happened. Providers list splits
// twice, early, late and on dates that they later move. So a split is believed only if the prices show the
// step that goes with it, and it is identified by that step and not by its date.

import { daysBetween } from "./calendar.ts";
import { decimal } from "./decimal.ts";
import { type Bar, type CorporateAction, inDateOrder } from "./prices.ts";

export type Split = Extract<CorporateAction, { kind: "split" }>;
export type Dividend = Extract<CorporateAction, { kind: "dividend" }>;

/** How far a listed date may be from the true one. */
export const MISDATED_DAYS = 30;

/** How far a price may move with no split, overnight and within a day, as the logarithm of the ratio. */
const OVERNIGHT_MOVE = 0.05;
const WITHIN_DAY_MOVE = 0.35;
const LONG_WEEKEND_DAYS = 4;
/** Equal dividends this close together may be one listed twice. It is under a week, since some funds pay weekly. */
const REPEAT_DAYS = 5;

/** A day's prices as traded. Lists of them are oldest first. */
export type DayPrices = Pick<Bar, "date" | "open" | "close">;

/** The move from one day's close to the next day's open. */
interface Step {
  before: DayPrices;
  after: DayPrices;
}

/** A split that an account has already applied. */
export interface BookedSplit {
  date: string;
  factor: number;
}

export const splitsIn = (actions: readonly CorporateAction[]): Split[] =>
  actions.filter((action) => action.kind === "split");

export const factorOf = ({ newShares, oldShares }: Split): number => newShares / oldShares;

/** A provider lists a spin-off as a split by the ratio of the two prices, which is seldom 2, 3 or 3 for 2. */
export const isLikelySpinOff = (split: Split): boolean =>
  factorOf(split) > 1 && !Number.isInteger(2 * factorOf(split));

/** Whether the step plainly shows a split by this factor: its size is within a fifth of that split's. */
export function showsSplit({ before, after }: Step, factor: number): boolean {
  return Math.abs(Math.log(before.close / after.open) / Math.log(factor) - 1) < 0.2;
}

/** Returns the listed actions that the prices confirm, once each and on their true dates. */
export function confirmedActions(
  listed: readonly CorporateAction[],
  days: readonly DayPrices[],
): CorporateAction[] {
  return inDateOrder([...judgeSplits(splitsIn(listed), days).believed, ...distinctDividends(listed)]);
}

/**
 * One dividend for each date. The same amount listed twice within days is one dividend, on the
 * earlier date; three or more in a row come from a fund that pays daily.
 */
export function distinctDividends(actions: readonly CorporateAction[]): Dividend[] {
  const listed = inDateOrder(actions).filter((action) => action.kind === "dividend");
  const alike = (one: Dividend) =>
    listed.filter(
      (other) =>
        other.perShare === one.perShare &&
        other.foreignCurrency === one.foreignCurrency &&
        daysBetween(other.date, one.date) <= REPEAT_DAYS,
    );
  const byDate = new Map<string, Dividend>();
  for (const dividend of listed) {
    const [first = dividend, second] = alike(dividend);
    if (second === dividend && alike(first).length === 2 && alike(second).length === 2) continue;
    const sameDay = byDate.get(dividend.date);
    if (!sameDay || sameDay.foreignCurrency) byDate.set(dividend.date, { ...dividend });
    else if (!dividend.foreignCurrency)
      sameDay.perShare = decimal(sameDay.perShare).plus(dividend.perShare).toNumber();
  }
  return [...byDate.values()];
}

/**
 * Sorts listed splits into those that happened, each moved to its true date, and those that the prices do not
 * show, or not yet. A second listing of a split that happened is among the doubted.
 */
export function judgeSplits(
  listed: readonly Split[],
  days: readonly DayPrices[],
  booked: readonly BookedSplit[] = [],
): { believed: Split[]; doubted: Split[] } {
  const steps = new Steps(days);
  const doubted = new Set(listed);
  const believed: Split[] = [];
  const believe = (split: Split, date: string) => {
    doubted.delete(split);
    believed.push({ ...split, date });
  };
  for (const known of booked) {
    if (!steps.claimOn(known)) steps.claimNear(known);
    const same = [...doubted].find(({ date }) => date === known.date);
    const listing = same ?? [...doubted].find((split) => isSameSplit(asBooked(split), known));
    if (listing) believe(listing, known.date);
  }
  for (const split of doubted) if (steps.claimOn(asBooked(split))) believe(split, split.date);
  for (const split of doubted) {
    const step = steps.claimNear(asBooked(split));
    if (step) believe(split, step.after.date);
  }
  for (const split of doubted) {
    if (steps.cannotTell(asBooked(split)) && !repeatsOneOf(believed, split)) believe(split, split.date);
  }
  return { believed: believed.sort((a, b) => a.date.localeCompare(b.date)), doubted: [...doubted] };
}

/**
 * If a provider lists a split and has not adjusted its prices for it, undoing the adjustment makes a step
 * that never happened. `seen` is a price that was recorded on its own day, which reveals that. Returns the
 * days with the false step removed, or undefined if there is none.
 */
export function withoutFalseStep(
  days: readonly DayPrices[],
  listed: readonly Split[],
  seen: DayPrices,
): DayPrices[] | undefined {
  const before = days.find(({ date }) => date === seen.date);
  const split = listed.find(
    (one) =>
      before &&
      one.date > seen.date &&
      Math.abs(Math.log(factorOf(one))) > WITHIN_DAY_MOVE &&
      showsSplit({ before, after: seen }, factorOf(one)),
  );
  if (!split) return undefined;
  const factor = factorOf(split);
  return days.map(({ date, open, close }) =>
    date < split.date ? { date, open: open / factor, close: close / factor } : { date, open, close },
  );
}

export const repeatsOneOf = (splits: readonly Split[], split: Split): boolean =>
  splits.some((other) => isSameSplit(asBooked(other), asBooked(split)));

const asBooked = (split: Split): BookedSplit => ({ date: split.date, factor: factorOf(split) });

const isSameSplit = (one: BookedSplit, other: BookedSplit) =>
  Math.abs(one.factor / other.factor - 1) < 0.01 && daysBetween(one.date, other.date) <= MISDATED_DAYS;

/** A symbol's steps in price. A split claims the step that confirms it, and each step can be claimed only once. */
class Steps {
  readonly #days: readonly DayPrices[];
  readonly #all: Step[];
  readonly #claimed = new Set<Step>();

  constructor(days: readonly DayPrices[]) {
    this.#days = days;
    this.#all = days.slice(1).map((after, index) => ({ before: days[index] ?? after, after }));
  }

  /** On the listed date, it is enough that the price moved more than half as far as the split would move it. */
  claimOn({ date, factor }: BookedSplit): Step | undefined {
    const step = this.#across(date);
    const wentHalfWay = step && Math.log(step.before.close / step.after.open) / Math.log(factor) > 0.5;
    return this.#claim(wentHalfWay ? step : undefined);
  }

  /** On a nearby date, the step must be too large for ordinary trading and close to the split's own size. */
  claimNear({ date, factor }: BookedSplit): Step | undefined {
    const fits = (step: Step) =>
      daysBetween(step.after.date, date) <= MISDATED_DAYS &&
      !this.#claimed.has(step) &&
      !couldHideSplit(step, factor) &&
      showsSplit(step, factor);
    return this.#claim(this.#all.find(fits));
  }

  /** Whether the prices have reached the date, but could not show the split even if it happened. */
  cannotTell({ date, factor }: BookedSplit): boolean {
    const step = this.#across(date);
    return step ? couldHideSplit(step, factor) : this.#days.some((day) => day.date >= date);
  }

  #across(date: string): Step | undefined {
    return this.#all.find(({ before, after }) => before.date < date && date <= after.date);
  }

  #claim(step: Step | undefined): Step | undefined {
    if (!step || this.#claimed.has(step)) return undefined;
    this.#claimed.add(step);
    return step;
  }
}

/** Whether ordinary trading could hide the split. One night can hide a small one, and a long gap a larger one. */
function couldHideSplit({ before, after }: Step, factor: number): boolean {
  const nights = Math.max(1, daysBetween(before.date, after.date) - LONG_WEEKEND_DAYS + 1);
  return Math.abs(Math.log(factor)) / 2 < OVERNIGHT_MOVE * Math.sqrt(nights);
}
