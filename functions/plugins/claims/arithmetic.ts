// Whether a figure follows from backed ones in a step of arithmetic. Among enough numbers, some sum or ratio comes
// close to anything, so a step with the figure's value has to fit the words better than the steps near it do.
import { type Claim, isInRange } from "./claims.ts";
import { contradicts } from "./contradictions.ts";
import { tellsOfChange } from "./directions.ts";
import { type About, PLACES, sharePlace, usualValue } from "./facts.ts";
import type { Knowledge } from "./knowledge.ts";
import {
  type Clues,
  matchAndSlip,
  nearestPower,
  type Reading,
  strongestOf,
  type Trial,
  weigh,
  weightOf,
} from "./odds.ts";
import type { Operand } from "./operands.ts";
import { closenessClues, trialOfFacts } from "./stated.ts";
import { type Step, stepsFor, WORDS_OF } from "./steps.ts";
import { labelOf, overlap } from "./terms.ts";

/** Results within this factor of a figure compete with it. */
const NEAR = 2.5;

interface Result {
  step: Step;
  a: Operand;
  b: Operand;
  value: number;
}

/** A figure that the evidence gives for something else was copied from there, unless it is rough enough to be chance. */
export function isMisplaced(claim: Claim, knowledge: Knowledge): boolean {
  const { figure, sign, measures, matches } = claim;
  // The zeros that end a whole number may come from rounding. The one in 89.90 does not.
  const digits = figure.digits
    .replace(/,|\.0+$/g, "")
    .replace(/^(\d+?)0+$/, "$1")
    .replace(/^[0.]+|\./g, "").length;
  const isRefuted = matches.every((fact) => contradicts(claim, fact, knowledge));
  return matches.some((fact) => {
    const its = fact.about();
    const isTurnedRound =
      sign * (its.sign ?? 0) < 0 && knowledge.subjects.mayBeSame(claim.subjects, its.subjects);
    if (isTurnedRound || (isRefuted && !sign && overlap(measures, its.measures)))
      return digits >= 2 || figure.digits.includes(".");
    return digits >= (figure.unit === "percent" && (sign || !isRefuted) ? 4 : 3);
  });
}

/** Undefined if no step gives the figure. */
export function trialOfSteps(
  claim: Claim,
  operands: readonly Operand[],
  knowledge: Knowledge,
): Trial | undefined {
  const results = resultsNear(claim, operands);
  if (!results.some(({ value }) => isInRange(claim, Math.abs(value)))) return undefined;
  const { weights } = knowledge;
  const remembered = new Map<string, Clues>();
  const once = (key: string, names: () => string[]) => {
    const clues = remembered.get(key) ?? weigh(names(), weights);
    remembered.set(key, clues);
    return clues;
  };
  const isShown = ({ a, b }: Result) => a.origin === "in the sentence" && b.origin === "in the sentence";
  const shown = new Set(results.filter((one) => one.a !== one.b && isShown(one)).map(({ step }) => step));

  const readings = results.flatMap((result): Reading[] => {
    const { step, a, b, value } = result;
    const direction = step.isDirected ? Math.sign(value) : 0;
    const ofStep = [
      once(`${step.name} ${direction}`, () => stepClues(claim, step.name, direction)),
      ...(a === b ? [a.origin] : pairClues(a, b)).map((clue) =>
        once(`${step.name}: ${clue}`, () => [`${step.name}: ${clue}`, `pair: ${clue}`]),
      ),
    ];
    const reading = { clues: [...ofStep, a.asFirst, ...(a === b ? [] : [b.asSecond])] };
    if (!isInRange(claim, Math.abs(value))) return [reading];
    const match = [
      "worked out",
      ...closenessClues(claim, Math.abs(value)).map((clue) => `worked out, ${clue}`),
    ];
    const flaws = ofStep.flatMap(({ names }) => names);
    if (shown.has(step) && !isShown(result)) flaws.push("the sentence has other operands for such a step");
    return matchAndSlip(reading, match, flaws, weights);
  });
  return { readings, doubt: weigh(doubtClues(claim, knowledge), weights) };
}

function resultsNear(claim: Claim, operands: readonly Operand[]): Result[] {
  const isNear = (size: number) =>
    claim.ranges.some(({ low, high }) => size > low / NEAR && size < high * NEAR);
  // A figure that was refused as it stands must not pass with a trifle added to it.
  const isTheFigure = ({ unit, origin, value }: Operand) =>
    (unit === "percent") === (claim.figure.unit === "percent") &&
    !origin.startsWith("subtotal") &&
    isInRange(claim, value);
  const usable = operands.filter((one) => !isTheFigure(one));
  const results: Result[] = [];
  for (const step of stepsFor(claim))
    for (const a of usable)
      for (const b of step.isOfOne ? [a] : usable) {
        const value = (a !== b || step.isOfOne) && step.result(a, b);
        if (value && isNear(Math.abs(value)) && !runsBackwards(claim, { step, a, b, value }))
          results.push({ step, a, b, value });
      }
  return results;
}

/** A change runs from the earlier value to the later one, and must go the way that the claim says. */
function runsBackwards({ sign }: Claim, { step, a, b, value }: Result): boolean {
  if (!step.isDirected) return false;
  const order = orderOf(a.about, b.about);
  if (step.name !== "difference")
    return sign * value < 0 || (step.name === "change" && order === "earlier first");
  return order === "earlier first" ? sign !== 0 : order !== "open time" && sign * value < 0;
}

function orderOf(one: About, other: About): string {
  if (one.period && other.period && one.period !== other.period) return "two kinds of period";
  const isOld = ({ isOutdated, standing }: About) => Number(Boolean(isOutdated) || standing === "earlier");
  const byDate =
    one.date && other.date ? Number(one.date > other.date) - Number(one.date < other.date) : undefined;
  const later = byDate ?? isOld(other) - isOld(one);
  if (later) return later > 0 ? "later first" : "earlier first";
  return byDate === 0 ? "one time" : "open time";
}

function stepClues(
  { sign, sentence, before, after, measures, figure }: Claim,
  step: string,
  direction: number,
): string[] {
  const ownWords = `${before} ${after} ${figure.text}`;
  return [
    step,
    `${step} to ${figure.unit}`,
    `${step} of sign ${direction} for ${sign}`,
    ...measures.map((measure) => `${step} for ${measure}`),
    ...(tellsOfChange(ownWords) ? [`${step} for words of change`] : []),
    ...Object.entries(WORDS_OF).flatMap(([kind, words]) => [
      ...(words.test(ownWords) ? [`${step} beside words of ${kind}`] : []),
      ...(words.test(sentence) ? [`${step} in a sentence of ${kind}`] : []),
    ]),
  ];
}

/** How two operands are related, which says what steps make sense with them. */
function pairClues(a: Operand, b: Operand): string[] {
  const [its, others] = [a.about, b.about];
  const likeness = (kind: "subjects" | "measures") => {
    if (its[kind].length === 0 || others[kind].length === 0) return `open ${kind}`;
    return `${overlap(its[kind], others[kind]) ? "same" : "other"} ${kind}`;
  };
  const isOneSeries = its.slot
    ? its.slot === others.slot
    : Boolean(a.fact.column) && sharePlace("record", a.fact, b.fact);
  const measures = isOneSeries ? "one series" : likeness("measures");
  const place = PLACES.find((one) => one !== "field" && sharePlace(one, a.fact, b.fact)) ?? "nothing";
  const sharesWords = labelOf(others.wording).some((term) =>
    (its.wording.get(term) ?? "context").match(/own|implied|earlier/),
  );
  const nameOf = ({ slot, measures: [measure] }: About) => slot ?? measure ?? "something";
  return [
    `${likeness("subjects")}, ${measures}, ${orderOf(its, others)}`,
    `one ${place}, ${sharesWords ? "shared" : "other"} words`,
    `${a.origin} with ${b.origin}`,
    `${a.tie} with ${b.tie}`,
    `${a.tie} with ${b.tie}, ${measures}`,
    `${a.unit} with ${b.unit}, 3^${nearestPower(a.value / b.value, 3, 4)} apart`,
    `${nameOf(its)} with ${nameOf(others)}`,
  ];
}

/** The signs that a figure was meant as a fact and miscopied, and so was not worked out at all. */
function doubtClues(claim: Claim, knowledge: Knowledge): string[] {
  const { figure, matches } = claim;
  const meant = strongestOf(
    trialOfFacts(claim, knowledge, Number.POSITIVE_INFINITY).readings.filter(
      ({ fact }) => !matches.includes(fact),
    ),
  );
  const clues = [
    "no step",
    `no step to ${figure.unit}`,
    `no step beside a fact of weight 3^${meant ? nearestPower(weightOf(meant), 3, 8) : "none"}`,
  ];
  if (matches.length > 0)
    clues.push(
      "no step for a misplaced fact",
      `no step for a misplaced fact ${closenessClues(claim, figure.value)[1]}`,
    );
  if (!meant) return clues;
  const precision = figure.digits.replace(/^[0.]+|\D/g, "").length || 1;
  const [written, right] = [figure.value, usualValue(meant.fact)].map((value) => [
    ...value.toExponential(precision - 1).replace(/e.*/, ""),
  ]);
  if (`${written}` === `${right}`) clues.push("no step for a fact in another scale");
  if (`${written?.toSorted()}` === `${right?.toSorted()}`) clues.push("no step for a fact's digits");
  return clues;
}
