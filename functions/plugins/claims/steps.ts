// The steps of arithmetic that an answer may take, and the operands that each suits.
import type { Claim } from "./claims.ts";
import { isAmount, type Operand } from "./operands.ts";
import { overlap } from "./terms.ts";

/** The words that tell of each kind of step. */
export const WORDS_OF = {
  sum: /\b(?:together|combined|total\w*|sum|both|plus|add\w*|altogether|in all|between them|cumulative|across|including|counting)\b/i,
  gap: /\b(?:points?|pp|bps|gap|differen\w+|spread|by|than|(?:out|under)perform\w*|trail\w*|lag\w*|ahead|behind|shy|short|below|above|under|sav\w+|sw[iu]ng|separat\w+|outweigh\w*|beat\w*|exceed\w*|more|less)\b/i,
  share:
    /\b(?:margins?|share of|weight\w*|ma[kd]es? up|accounts? for|represent\w*|portion|allocat\w+|yield\w*|ratio|rate)\b|% of/i,
  rest: /\b(?:rest|remain\w*|other|left|leav\w+|invested|cash|after|without|exclud\w+|net)\b/i,
  each: /\b(?:each|apiece|per|a (?:share|month|year|day)|average|split|annuali[sz]ed)\b/i,
  cost: /\b(?:costs?|worth|comes? to|would|raise|bring|fetch|pay\w*)\b/i,
  mean: /\b(?:mid\w*|average|mean)\b/i,
};

export interface Step {
  name: string;
  /** It is false for operands that the step does not suit. `a` is the one that the claim is mainly about. */
  result(a: Operand, b: Operand): number | false;
  /** It takes one operand, which is given as both. */
  isOfOne?: boolean;
  /** Its result may be negative. */
  isDirected?: boolean;
  /** It is tried only for such a claim. */
  suits?(claim: Claim): boolean;
}

const isRate = ({ unit }: Operand) => unit === "percent";
const isSubtotal = ({ origin }: Operand) => origin.startsWith("subtotal");
const isListTotal = ({ origin }: Operand) => origin.startsWith("subtotal of");
const isWritten = ({ tie }: Operand) => tie === "written";
/** An amount or a number of things from the evidence, as against a rate or the answer's own count. */
const isSize = (one: Operand) => !isRate(one) && !one.origin.startsWith("count");
const isMoney = ({ unit, fact }: Operand) =>
  unit === "money" || (unit === "number" && fact.field !== undefined);

/** Money and numbers of things do not add up, but a page's bare number may be either. */
const areAlike = (a: Operand, b: Operand) =>
  isSize(a) && isSize(b) && !(a.unit === "count" && isMoney(b)) && !(b.unit === "count" && isMoney(a));
const areRates = (a: Operand, b: Operand) => isRate(a) && isRate(b) && !isSubtotal(a) && !isSubtotal(b);

function mayScale(a: Operand, b: Operand): boolean {
  const areOfOneThing = a.fact.record === b.fact.record || overlap(a.about.subjects, b.about.subjects);
  return isSize(a) && !isSubtotal(b) && (isWritten(a) || isWritten(b) || areOfOneThing);
}

const signed = ({ value, about }: Operand) => value * (Math.sign(about.sign ?? 0) || 1);

/** A loss is negative, but an outflow in brackets or a fall is given by its size. */
const balanceOf = (one: Operand) =>
  one.about.measures.some((measure) => /net|operating|gain|eps|free/.test(measure)) ? signed(one) : one.value;

function difference(a: Operand, b: Operand): number | false {
  // A list's total less one of its items is only another item.
  const isOwnTotal = b.origin === "subtotal of a list" && a.about.slot === b.about.slot;
  if (!areAlike(a, b) || isSubtotal(a) || isOwnTotal) return false;
  return a.about.sign && b.about.sign ? balanceOf(a) - balanceOf(b) : a.value - b.value;
}

const TO_AMOUNTS: Step[] = [
  { name: "sum", result: (a, b) => areAlike(a, b) && a.value > b.value && a.value + b.value },
  { name: "difference", result: difference, isDirected: true },
  { name: "total", result: (a) => !isRate(a) && isListTotal(a) && a.value, isOfOne: true },
  {
    name: "product",
    result: (a, b) =>
      isAmount(a) &&
      !isSubtotal(a) &&
      (b.unit === "count" || (b.unit === "number" && isWritten(b))) &&
      mayScale(a, b) &&
      a.value * b.value,
  },
  {
    name: "amount each",
    result: (a, b) => !isRate(b) && b.unit !== "money" && mayScale(a, b) && a.value / b.value,
  },
  {
    name: "ratio",
    result: (a, b) => isAmount(a) && isAmount(b) && !isSubtotal(a) && !isSubtotal(b) && a.value / b.value,
    suits: ({ figure }) => figure.unit !== "money" && figure.scale === 1,
  },
  {
    name: "mean",
    result: (a, b) => areAlike(a, b) && a.value > b.value && (a.value + b.value) / 2,
    suits: ({ sentence }) => WORDS_OF.mean.test(sentence),
  },
  {
    name: "percentage of",
    result: (a, b) => isRate(b) && isSize(a) && !isSubtotal(b) && (a.value * b.value) / 100,
  },
  {
    name: "raised",
    result: (a, b) => isRate(b) && isWritten(b) && mayScale(a, b) && a.value * (1 + b.value / 100),
  },
  {
    name: "lowered",
    result: (a, b) => isRate(b) && isWritten(b) && mayScale(a, b) && a.value * (1 - b.value / 100),
  },
  {
    name: "before a change",
    result: (a, b) => isRate(b) && Boolean(b.about.sign) && mayScale(a, b) && a.value / (1 + signed(b) / 100),
  },
];

const TO_PERCENTAGES: Step[] = [
  {
    name: "change",
    result: (a, b) => areAlike(a, b) && !isSubtotal(b) && (a.value / b.value - 1) * 100,
    isDirected: true,
  },
  { name: "share", result: (a, b) => areAlike(a, b) && (a.value / b.value) * 100 },
  {
    // A gain is measured against what was paid, which is the value less that gain.
    name: "gain on cost",
    result: (a, b) =>
      a.about.measures.includes("gain") && areAlike(a, b) && (signed(a) / (b.value - signed(a))) * 100,
    isDirected: true,
  },
  {
    name: "sum of rates",
    result: (a, b) => areRates(a, b) && a.value > b.value && signed(a) + signed(b),
    suits: ({ sentence }) => WORDS_OF.sum.test(sentence) || WORDS_OF.share.test(sentence),
  },
  {
    name: "gap of rates",
    result: (a, b) => areRates(a, b) && signed(a) - signed(b),
    suits: ({ sentence }) => WORDS_OF.gap.test(sentence),
    isDirected: true,
  },
  { name: "rest", result: (a) => isRate(a) && !a.about.sign && 100 - a.value, isOfOne: true },
  { name: "total rate", result: (a) => isRate(a) && isListTotal(a) && a.value, isOfOne: true },
];

export const stepsFor = (claim: Claim) =>
  (claim.figure.unit === "percent" ? TO_PERCENTAGES : TO_AMOUNTS).filter(
    ({ suits }) => suits?.(claim) ?? true,
  );
