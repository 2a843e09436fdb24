// Whether a figure follows from backed ones in a step of arithmetic. Among enough numbers, some sum or ratio comes
// close to anything. So only steps that fit the sentence are tried, and a match that luck could explain does not count.
import { type Claim, isInRange } from "./claims.ts";
import type { About } from "./facts.ts";
import { covers, lastDigitOf, type Unit } from "./figures.ts";
import { areComparable, mayBeSame, shareMeasure, tellsOfChange } from "./measures.ts";
import { daysBetween, fitsTime } from "./times.ts";

export interface Operand extends About {
  value: number;
  unit: Unit;
  /** The field or the table's row that it is from, which it shares with other values of the same thing. */
  series?: string | undefined;
  /** The text or the user gave it, so a reader can see that it was used. */
  isGiven?: boolean | undefined;
  /** It is itself worked out, so it may be the result as it stands. */
  isSubtotal?: boolean | undefined;
}

/** Operands, and how likely a wrong figure may be to match one of their results. */
export interface Pool {
  operands: Operand[];
  maxLuck: number;
}

const SHARE =
  /\b(?:margins?|share of|weight\w*|ma[kd]es? up|accounts? for|represent\w*|portion|allocat\w+)\b/i;
export const SUM = /\b(?:together|combined|total\w*|sum|both|plus|add\w*|altogether|in all)\b/i;
const GAP =
  /\b(?:points?|pp|bps|gap|differen\w+|spread|by|outperform\w*|underperform\w*|trail\w*|lag\w*|ahead|behind)\b/i;
const REST = /\b(?:rest|remain\w*|other|left|leav\w+|invested|cash)\b/i;
const EACH = /\b(?:each|apiece|per|a share|average|split)\b/i;
const EARLIER = /\b(?:ago|earlier|prior|previous|from)\b/i;
/** Results within this factor of a figure show how crowded its neighbourhood is. */
const NEAR = 1.5;

export const isAmount = ({ unit }: Operand) => unit === "money" || unit === "number";

export function followsFrom(claim: Claim, { operands, maxLuck }: Pool): boolean {
  const results = claim.figure.unit === "percent" ? percentages(claim, operands) : amounts(claim, operands);
  const { value: written } = claim.figure;
  const [hit] = results
    .filter((value) => isInRange(claim, value))
    .sort((a, b) => Math.abs(a - written) - Math.abs(b - written));
  const range = hit !== undefined && claim.ranges.find((one) => covers(one, hit));
  if (!range) return false;
  // The closer a result comes to a rough figure, the less likely it is to be luck.
  const closeness = Math.max(lastDigitOf(claim.figure), 2 * Math.abs(hit - written));
  const width = range === claim.ranges[0] ? closeness : range.high - range.low;
  const near = results.filter(
    (value) => value > hit / NEAR && value < hit * NEAR && !isInRange(claim, value),
  );
  const taken = new Set(near.map((value) => Math.round(value / width))).size;
  return ((taken + 0.5) * width) / (hit * (NEAR - 1 / NEAR)) <= maxLuck;
}

function forPairs(
  operands: readonly Operand[],
  step: (a: Operand, b: Operand) => (number | false)[],
): number[] {
  const results: number[] = [];
  for (const a of operands)
    for (const b of operands)
      if (a.value !== b.value) for (const result of step(a, b)) if (result) results.push(Math.abs(result));
  return results;
}

const isSameSubject = (a: Pick<About, "subjects">, b: About) =>
  a.subjects.length === 0 || b.subjects.length === 0 || a.subjects.some((one) => b.subjects.includes(one));
const isSameSeries = (a: Operand, b: Operand) => a.series !== undefined && a.series === b.series;
const isSamePeriod = (a: Operand, b: Operand) =>
  (!a.period || !b.period || a.period === b.period) &&
  (!a.date || !b.date || a.date.startsWith(b.date) || b.date.startsWith(a.date));

/** Whether `a` can be what the claim is about, where `b` is what it is set against. */
function leads(claim: Claim, a: Operand): boolean {
  return isSameSubject(claim, a) && fitsTime({ ...claim.time, isNow: false }, a);
}

/** Whether the claim can be the change from `b` to `a`: the same thing at two times, or two things at one. */
function isChange(claim: Claim, a: Operand, b: Operand): boolean {
  if (!areComparable(a.measures, b.measures) || (a.period && b.period && a.period !== b.period)) return false;
  const areAlike = (a.measures.length > 0 && b.measures.length > 0) || isSameSeries(a, b);
  if (!(areAlike || a.isGiven || b.isGiven) || claim.sign * (a.value - b.value) < 0) return false;
  if (!isSameSubject(a, b))
    return /\b(?:than|versus|vs|compared|exceed\w*|gap|differen\w+|above|below)\b/i.test(claim.sentence);
  const order =
    a.date && b.date ? a.date.localeCompare(b.date) : Number(b.isOutdated ?? 0) - Number(a.isOutdated ?? 0);
  return order >= 0;
}

function percentages(claim: Claim, operands: readonly Operand[]): number[] {
  // In "a margin of 21%, down from 25%", the second figure is what the first is.
  const isEarlierValue = /\bfrom\s*$/.test(claim.before) && SHARE.test(claim.sentence);
  const words = isEarlierValue ? claim.sentence : `${claim.before} ${claim.after}`;
  const isMargin = /margin/i.test(words);
  const saysShare = SHARE.test(words) || /^\s*of\b/.test(claim.after);
  const saysChange = claim.sign !== 0 || (!saysShare && tellsOfChange(words));
  const [mayChange, mayShare] = [saysChange || !saysShare, !saysChange];
  const ofAmounts = forPairs(operands.filter(isAmount), (a, b) => {
    if (!leads(claim, a) || !areComparable(claim.measures, a.measures)) return [];
    const isPart =
      a.value < b.value &&
      isSamePeriod(a, b) &&
      isSameSubject(a, b) &&
      (!isMargin || mayBeSame(b.measures, ["revenue"]));
    const isGain =
      a.measures.includes("gain") &&
      `${a.subjects}` === `${b.subjects}` &&
      mayBeSame(b.measures, ["worth"]) &&
      claim.sign * (a.sign ?? 0) >= 0;
    return [
      mayChange && isChange(claim, a, b) && (a.value / b.value - 1) * 100,
      mayShare && isPart && (a.value / b.value) * 100,
      mayShare && isPart && REST.test(words) && (1 - a.value / b.value) * 100,
      // A gain is measured against what was paid, which is the value less that gain.
      mayChange && isGain && (a.value / (b.value - a.value * (a.sign || 1))) * 100,
    ];
  });
  const rates = operands.filter(({ unit }) => unit === "percent");
  const [saysSum, saysGap] = [SUM.test(claim.sentence), GAP.test(`${words} ${claim.figure.text}`)];
  const signed = ({ value, sign }: Operand) => value * (sign || 1);
  const ofRates = forPairs(rates, (a, b) =>
    mayBeSame(a.measures, b.measures) ? [saysSum && a.value + b.value, saysGap && signed(a) - signed(b)] : [],
  );
  const totals = rates.filter(({ isSubtotal }) => isSubtotal).map(({ value }) => value);
  return [
    ...ofAmounts,
    ...ofRates,
    ...totals,
    ...(REST.test(words) ? rates.map(({ value }) => 100 - value) : []),
  ];
}

/** Nothing says what it is, or that the text had it in mind. */
const isStray = ({ subjects, measures, series, isGiven, isSubtotal }: Operand) =>
  subjects.length + measures.length === 0 && !series && !isGiven && !isSubtotal;

/** Periods add up over one subject's time, or over several subjects at about one time. */
const mayAdd = (a: Operand, b: Operand) =>
  !a.period ||
  !b.period ||
  (a.period === b.period && (isSameSubject(a, b) || daysBetween(a.date ?? "", b.date ?? "") < 275));

function amounts(claim: Claim, operands: readonly Operand[]): number[] {
  // A figure that was refused as it stands must not pass with a trifle added to it.
  const sums = operands.filter((one) => isAmount(one) && (one.isSubtotal || !isInRange(claim, one.value)));
  const { unit, scale } = claim.figure;
  const isRatio =
    scale === 1 && (unit === "number" || (unit === "count" && /^ (?:shares|units)/.test(claim.after)));
  const ofSums = forPairs(sums, (a, b) => {
    if (!leads(claim, a) && !leads(claim, b)) return [];
    const isSameField = isSameSeries(a, b);
    const isAlike = shareMeasure(a.measures, b.measures) || (isSameField && Boolean(a.date && b.date));
    if (!(isAlike || isSameField || isSameSubject(a, b) || (a.isGiven && b.isGiven))) return [];
    // Two measures of one period make a third, as cash flow less spending does. They never make one of themselves.
    const isOwn = (one: Operand) => Boolean(one.period) && shareMeasure(claim.measures, one.measures);
    if (!isAlike && (!isSamePeriod(a, b) || (a.period && b.period && (isOwn(a) || isOwn(b))))) return [];
    const mayDiffer = isAlike ? isChange(claim, a, b) : a.value > b.value;
    return [
      a.value > b.value && mayAdd(a, b) && !isStray(a) && !isStray(b) && a.value + b.value,
      mayDiffer && a.value - b.value,
      isRatio && a.value / b.value,
    ];
  });
  const factors = operands.filter((one) => one.unit === "count" || (one.unit === "percent" && one.isGiven));
  const isEach = EACH.test(claim.sentence);
  const ofFactors = sums
    .filter((sum) => leads(claim, sum))
    .flatMap((sum) =>
      factors.flatMap((factor) => {
        const [amount, by] = [sum.value, factor.value];
        if (!isSameSubject(sum, factor)) return [];
        // A tool's count goes with a price, and one that the text gives with any amount.
        if (factor.subjects.length > 0 && !factor.isGiven && !mayBeSame(sum.measures, ["price"])) return [];
        if (factor.unit === "count") return isEach ? [amount * by, amount / by] : [amount * by];
        return [(amount * by) / 100, amount * (1 + by / 100), amount * (1 - by / 100)];
      }),
    );
  const growths = operands.filter(
    (one) => one.unit === "percent" && one.sign && EARLIER.test(claim.sentence),
  );
  const beforeGrowth = growths.flatMap(({ value, sign = 0, measures }) =>
    sums
      .filter((sum) => shareMeasure(measures, sum.measures))
      .map((sum) => sum.value / (1 + (sign * value) / 100)),
  );
  const totals = sums.filter(({ isSubtotal }) => isSubtotal).map(({ value }) => Math.abs(value));
  return [...ofSums, ...ofFactors, ...beforeGrowth, ...totals];
}
