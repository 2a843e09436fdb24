// Providers list splits twice, early, late and on dates that they later move. So a split is believed
// only with the step in price that goes with it, and is known by that step and not by its date.
import { daysBetween } from "./calendar.ts";
import type { Bar, CorporateAction } from "./prices.ts";

export type Split = Extract<CorporateAction, { kind: "split" }>;

/** How far a listed date may be from the true one. */
export const MISDATED_DAYS = 30;

/** How far a price may move with no split, on a log scale. */
const OVERNIGHT_MOVE = 0.05;
const WITHIN_DAY_MOVE = 0.35;
const LONG_WEEKEND_DAYS = 4;

/** Oldest first, as traded. */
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

export const factorOf = ({ newShares, oldShares }: Split): number => newShares / oldShares;

/** A provider lists a spin-off as a split by the ratio of the two prices, which is seldom 2, 3 or 3 for 2. */
export const isLikelySpinOff = (split: Split): boolean =>
  factorOf(split) > 1 && !Number.isInteger(2 * factorOf(split));

/** Whether the step is within a fifth of the one that such a split makes. */
export function isPlainly({ before, after }: Step, factor: number): boolean {
  return Math.abs(Math.log(before.close / after.open) / Math.log(factor) - 1) < 0.2;
}

/**
 * Sorts listed splits into those that happened, each on its true date, and those that the prices do
 * not show, or not yet. A repeat of a split that happened is among the second.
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
    const listing = same ?? [...doubted].find((split) => areTwins(asBooked(split), known));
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
 * A feed that undoes its provider's adjustments makes a false step if a split was listed and never
 * adjusted for. A price that was seen on its day gives that away. Gives the days without it, if there is one.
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
      isPlainly({ before, after: seen }, factorOf(one)),
  );
  if (!split) return undefined;
  const factor = factorOf(split);
  return days.map(({ date, open, close }) =>
    date < split.date ? { date, open: open / factor, close: close / factor } : { date, open, close },
  );
}

export const repeatsOneOf = (splits: readonly Split[], split: Split): boolean =>
  splits.some((other) => areTwins(asBooked(other), asBooked(split)));

const asBooked = (split: Split): BookedSplit => ({ date: split.date, factor: factorOf(split) });

const areTwins = (one: BookedSplit, other: BookedSplit) =>
  Math.abs(one.factor / other.factor - 1) < 0.01 && daysBetween(one.date, other.date) <= MISDATED_DAYS;

/** A symbol's steps in price. Each can vouch for one split only. */
class Steps {
  readonly #days: readonly DayPrices[];
  readonly #all: Step[];
  readonly #claimed = new Set<Step>();

  constructor(days: readonly DayPrices[]) {
    this.#days = days;
    this.#all = days.slice(1).map((after, index) => ({ before: days[index] ?? after, after }));
  }

  /** On the listed date it is enough that the price went more than half the way. */
  claimOn({ date, factor }: BookedSplit): Step | undefined {
    const step = this.#across(date);
    const wentHalfWay = step && Math.log(step.before.close / step.after.open) / Math.log(factor) > 0.5;
    return this.#claim(wentHalfWay ? step : undefined);
  }

  /** On another date the step must be plain, and close to the split's own. */
  claimNear({ date, factor }: BookedSplit): Step | undefined {
    const fits = (step: Step) =>
      daysBetween(step.after.date, date) <= MISDATED_DAYS &&
      !this.#claimed.has(step) &&
      !wouldHide(step, factor) &&
      isPlainly(step, factor);
    return this.#claim(this.#all.find(fits));
  }

  /** The prices have reached the date, and could not show the split even if it happened. */
  cannotTell({ date, factor }: BookedSplit): boolean {
    const step = this.#across(date);
    return step ? wouldHide(step, factor) : this.#days.some((day) => day.date >= date);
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

/** An ordinary move can hide a stock dividend of a tenth, and months without a price can hide more. */
function wouldHide({ before, after }: Step, factor: number): boolean {
  const nights = Math.max(1, daysBetween(before.date, after.date) - LONG_WEEKEND_DAYS + 1);
  return Math.abs(Math.log(factor)) / 2 < OVERNIGHT_MOVE * Math.sqrt(nights);
}
