// Whether a fact states a claim. A fact with its value does not, if the claim's words fit another fact far better.
import { type Claim, fitsUnit, isInRange, scaleStated } from "./claims.ts";
import { cluesAmong, kindOf } from "./clues.ts";
import { contradicts } from "./contradictions.ts";
import { type Fact, PLACES, sharePlace, usualValue } from "./facts.ts";
import { lastDigitOf } from "./figures.ts";
import type { Knowledge } from "./knowledge.ts";
import {
  type Clues,
  matchAndSlip,
  nearestPower,
  type Reading,
  strongestOf,
  type Trial,
  weigh,
} from "./odds.ts";
import type { Distance } from "./terms.ts";
import { overlap } from "./terms.ts";

const MAX_RIVALS = 60;
/** A figure is seldom miscopied for one that is more than this many times as large or as small. */
const REACH = 15;

export interface FactReading extends Reading {
  fact: Fact;
}

export function trialOfFacts(claim: Claim, knowledge: Knowledge, reach = REACH): Trial<FactReading> {
  const { figure, sentence, matches } = claim;
  const { facts, weights } = knowledge;
  const isWithinReach = ({ value, scales }: Fact) =>
    scales.some((scale) =>
      claim.ranges.some(({ low, high }) => value * scale > low / reach && value * scale < high * reach),
    );
  const isRival = (fact: Fact) =>
    isWithinReach(fact) && scaleStated(claim, fact) === undefined && fitsUnit(figure, sentence, fact);
  const others = nearest(claim, facts.filter(isRival), MAX_RIVALS, knowledge);
  const cluesTo = cluesAmong([...matches, ...others], claim, knowledge);
  const fitOf = (fact: Fact) => weigh([...cluesTo(fact), ...formClues(claim, fact)], weights);
  const rivals = others.map((fact) => {
    const distance = `${figure.unit} 3^${Math.abs(nearestPower(figure.value / usualValue(fact), 3, 6))} away`;
    return { fact, clues: [fitOf(fact), weigh([distance], weights)] as const };
  });
  const rival = strongestOf(rivals);
  const readings = matches.flatMap((fact): FactReading[] => {
    if (contradicts(claim, fact, knowledge)) return [];
    const fit = fitOf(fact);
    const contrast = rival ? contrastClues(claim, [fact, fit], [rival.fact, rival.clues[0]]) : [];
    return matchAndSlip(
      { fact, clues: [fit] },
      matchClues(claim, fact),
      [...fit.names, ...contrast],
      weights,
    );
  });
  return {
    readings: [...readings, ...rivals],
    doubt: weigh(["no fact", `no fact for ${figure.unit}`], weights),
  };
}

/** Of many facts, those whose line or field has most of the claim's words, and that are about its subject. */
export function nearest(claim: Claim, facts: Fact[], most: number, { termsAround }: Knowledge): Fact[] {
  if (facts.length <= most) return facts;
  const records = new Set(claim.neighbours.flatMap(({ matches }) => matches.map(({ record }) => record)));
  const nearness = (fact: Fact) => {
    const terms = termsAround(fact);
    const shared =
      claim.label.filter((term) => terms.includes(term)).length + Number(records.has(fact.record));
    if (fact.field === undefined) return shared;
    const { subjects, measures } = fact.about();
    return (
      shared +
      Number(overlap(subjects, claim.subjects)) +
      Number(overlap(measures, claim.measures)) +
      Number(overlap(measures, claim.sentenceMeasures)) / 2
    );
  };
  return facts
    .map((fact) => ({ fact, near: nearness(fact) }))
    .sort((a, b) => b.near - a.near)
    .slice(0, most)
    .map(({ fact }) => fact);
}

function formClues({ figure: { unit }, sign, isNearFall }: Claim, fact: Fact): string[] {
  const { sign: its = 0, slot } = fact.about();
  const said = sign || (isNearFall ? "0 near a fall" : 0);
  return [
    `${unit} for ${fact.unit}`,
    `${unit} with sign ${said} for ${its}`,
    `sign ${said} for ${its}, ${kindOf(fact)}`,
    ...(sign * its < 0 ? ["opposite sign"] : []),
    ...(its < 0 && slot ? [`sign ${said} for a negative ${slot}`] : []),
  ];
}

function matchClues(claim: Claim, fact: Fact): string[] {
  const { scale, unit } = claim.figure;
  const otherScale = `${scale > 1 ? "scaled" : "bare"} ${unit} for another scale, ${fact.scales.length > 2 ? "unstated" : "stated"}`;
  return [
    "stated",
    ...closenessClues(claim, fact.value * (scaleStated(claim, fact) ?? 1)),
    ...(isInRange(claim, usualValue(fact)) ? [] : [otherScale]),
  ];
}

/** A rough figure matches more values by luck, and the more so if it need not be their rounding. */
export function closenessClues({ figure }: Claim, value: number): [how: string, precision: string] {
  const scale = 1000 ** nearestPower(value / figure.value, 1000, 4);
  const [gap, digit] = [Math.abs(value / scale - figure.value), lastDigitOf(figure)];
  const how =
    gap < digit / 1000 ? "exact" : gap <= digit * 0.5001 ? "rounded" : gap < digit ? "cut" : "rough";
  return [how, `within 3^${nearestPower(Math.max(digit, gap * 2) / figure.value, 3, 8)}`];
}

/** A figure is mostly miscopied from the next row, record or clause, and a word or two tell which of them was meant. */
function contrastClues(
  { label }: Claim,
  [fact, fit]: [Fact, Clues],
  [rival, rivalFit]: [Fact, Clues],
): string[] {
  const isNear = (at: Distance | undefined) =>
    at === "own" || at === "implied" || (at === "earlier" && rival.field !== undefined);
  const has = (one: Fact, term: string) => isNear(one.about().wording.get(term));
  const only = (one: Fact, other: Fact) =>
    Math.min(2, label.filter((term) => has(one, term) && !has(other, term)).length);
  const words = `${only(rival, fact)} words against ${only(fact, rival)}`;
  const kin = `rival of one ${PLACES.find((place) => sharePlace(place, fact, rival)) ?? "nothing"}`;
  return [
    words,
    `${words}, ${kin}`,
    `${words}, ${kindOf(fact)}`,
    ...(rivalFit.weight > fit.weight ? [`better ${kin}`] : []),
  ];
}
