// Chooses the figures that a claim may have been worked out from.
import type { Claim } from "./claims.ts";
import { cluesAmong } from "./clues.ts";
import { type About, type Fact, usualValue } from "./facts.ts";
import { COUNT, countOf, type Unit } from "./figures.ts";
import type { Knowledge } from "./knowledge.ts";
import { type Clues, weighUnder } from "./odds.ts";
import { nearest } from "./stated.ts";
import { type SubtotalOrigin, subtotalsFor } from "./subtotals.ts";
import { overlap } from "./terms.ts";

const MAX_CANDIDATES = 120;
const MAX_OPERANDS = 44;
const MAX_COUNTS = 6;

const COUNTS = new RegExp(
  String.raw`(?<![\w.,$€£-])(${COUNT}|half)(?= ?[×*x] | (?!%|[mb]illion|percent|to\b)[a-z])|[×*x] (\d+)\b(?![.,]\d)`,
  "gi",
);

type Origin =
  `in the ${"sentence" | "answer" | "evidence"}` | `count in the ${"sentence" | "answer"}` | SubtotalOrigin;

export interface Operand {
  value: number;
  unit: Unit;
  fact: Fact;
  about: About;
  origin: Origin;
  /** What it has in common with the claim. */
  tie: "written" | "named" | "of the subject" | "stray";
  /** How well it fits the claim, as the figure that the claim is mainly about and as the other one. */
  asFirst: Clues;
  asSecond: Clues;
}

/** A figure of the answer that is backed, or that the answer only proposes. */
export interface Given {
  fact: Fact;
  isBeside: boolean;
}

export const isAmount = ({ unit }: Pick<Fact, "unit">) => unit === "money" || unit === "number";

export function operandsFor(
  claim: Claim,
  given: readonly Given[],
  text: string,
  knowledge: Knowledge,
): Operand[] {
  const facts = knowledge.facts.filter(({ value }) => value > 0);
  const candidates = nearest(claim, facts, MAX_CANDIDATES, knowledge);
  const cluesTo = cluesAmong(candidates, claim, knowledge);
  // A claim that is written without a scale was worked out from a table's figures as they are written.
  const isUnscaled = claim.figure.unit !== "percent" && claim.figure.value < 1e6 && claim.ranges.length === 1;
  const operand = (fact: Fact, origin: Origin): Operand => {
    const tie = tieOf(claim, fact, origin);
    const clues = [origin, tie, ...(origin.startsWith("count") ? [] : cluesTo(fact))];
    const inRole = (role: string) => weighUnder(["operand", role], clues, knowledge.weights);
    return {
      ...{ fact, origin, tie, unit: fact.unit, about: fact.about() },
      value: isUnscaled && fact.column && fact.scales.includes(1) ? fact.value : usualValue(fact),
      asFirst: inRole("first"),
      asSecond: inRole("second"),
    };
  };
  const ofText = given
    .toSorted((a, b) => Number(a.isBeside) - Number(b.isBeside))
    .slice(-MAX_OPERANDS / 2)
    .reverse()
    .map(({ fact, isBeside }) => operand(fact, isBeside ? "in the sentence" : "in the answer"));
  const bestFit = ({ asFirst, asSecond }: Operand) => Math.max(asFirst.weight, asSecond.weight);
  const ofEvidence = candidates
    .map((fact) => operand(fact, "in the evidence"))
    .sort((a, b) => bestFit(b) - bestFit(a));
  const counts = [
    ...countsIn(claim.sentence).map((fact) => operand(fact, "count in the sentence")),
    ...countsIn(text).map((fact) => operand(fact, "count in the answer")),
  ];
  const single = [...distinct([...ofText, ...ofEvidence]).slice(0, MAX_OPERANDS), ...distinct(counts)];
  const factsOf = (operands: Operand[]) => operands.map(({ fact }) => fact);
  const subtotals = subtotalsFor(claim, knowledge.facts, factsOf(ofText), factsOf(single)).map(
    ([fact, origin]) => operand(fact, origin),
  );
  return [...single, ...distinct(subtotals)];
}

function tieOf(
  { wording, sentenceMeasures, subjects, inSentence }: Claim,
  fact: Fact,
  origin: Origin,
): Operand["tie"] {
  const about = fact.about();
  if (/sentence|answer/.test(origin) || fact.source.from === "user") return "written";
  const sharesWord = [...about.wording].some(
    ([term, at]) => at !== "context" && at !== "sentence" && wording.has(term),
  );
  if (sharesWord || overlap(sentenceMeasures, about.measures)) return "named";
  return overlap(about.subjects, [...subjects, ...inSentence]) ? "of the subject" : "stray";
}

function distinct(operands: readonly Operand[]): Operand[] {
  const groups = Map.groupBy(
    operands,
    ({ value, unit, about }) => `${value} ${unit === "percent"} ${about.subjects[0]}`,
  );
  return [...groups.values()].flatMap(([first]) => first ?? []);
}

/** A count needs no evidence, since the reader sees what the sum was made with. So does the length of a year. */
function countsIn(text: string): Fact[] {
  const values = [...text.matchAll(COUNTS)].map(([, before, after]) => {
    const written = (before ?? after ?? "").toLowerCase();
    return written === "half" ? 0.5 : countOf(written);
  });
  if (/\bmonth/i.test(text)) values.push(12, 3);
  if (/\bquarter/i.test(text) && /\b(?:year|annual)/i.test(text)) values.push(4);
  const about = (): About => ({ subjects: [], measures: [], wording: new Map() });
  return [...new Set(values)]
    .slice(0, MAX_COUNTS)
    .map((value) => ({ value, unit: "count", scales: [1], source: { from: "verified", text }, about }));
}
