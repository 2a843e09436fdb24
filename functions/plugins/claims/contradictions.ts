// The ways in which a fact with a claim's value plainly does not state it. No likeness of words makes up for one.
import { type Claim, isInRange } from "./claims.ts";
import { type Fact, sharePlace, usualValue } from "./facts.ts";
import type { Knowledge } from "./knowledge.ts";
import { SYMBOL } from "./names.ts";
import type { Subjects } from "./subjects.ts";
import { overlap } from "./terms.ts";
import { timeFits } from "./times.ts";

type Contradiction = (claim: Claim, fact: Fact, knowledge: Knowledge) => boolean;

const VAGUE_IN_A_FIELD = new Set(["total", "price", "cash", "worth", "dividend"]);
const ANOTHER = /\b(?:benchmark|index|market|S&P|versus|vs|against|compared|its?)\b/i;
const AFTERWARDS = /\b(?:leav\w+|left|remain\w*|now|after)\b/i;
/** A comparison names both of its sides, and its figure may be either's. */
const NAMES_BOTH_SIDES = /\b(?:than|versus|vs|against|compared|ahead|behind|exceeds?)\b/i;

/** A page's prose is read less surely than a field, a cell or the brief. */
const isPlain = ({ field, column, source }: Fact) =>
  (field ?? column) !== undefined || source.from === "brief";

const otherSubject: Contradiction = (claim, fact, { subjects }) => {
  const { subjects: own, inSentence, label } = claim;
  const isCarriedSymbol =
    own.length === 1 && SYMBOL.test(`${own}`) && inSentence.length === 0 && label.length <= 2;
  if (!(claim.namesSubject ? own.some((one) => subjects.isTopic(one)) : isCarriedSymbol)) return false;
  const its = subjectsForSure(fact, subjects);
  const words = claim.figure.unit === "percent" ? claim.sentence : `${claim.before} ${claim.after}`;
  const mayBeEither = NAMES_BOTH_SIDES.test(words) && (own.includes("SPY") || overlap(its, inSentence));
  return !mayBeEither && !subjects.mayBeSame(own, its);
};

/** A fact is about one of these. It is empty if that is in doubt. */
function subjectsForSure(fact: Fact, subjects: Subjects): string[] {
  const { subjects: its, namesSubject, ofPage = [] } = fact.about();
  if (isPlain(fact)) return its.some((one) => SYMBOL.test(one)) ? its : [];
  if (namesSubject && its.every((one) => subjects.isTopic(one))) return its;
  return ofPage.some((one) => subjects.isTopic(one))
    ? [...its, ...ofPage, ...subjects.in(fact.line ?? "")]
    : [];
}

/** Where a result gives one field both for a whole and for a subject in it, neither's value is the other's. */
const wholeForPart: Contradiction = (claim, fact, { facts }) => {
  const hasField = (subject: string | undefined) =>
    facts.some(
      (other) =>
        sharePlace("field", fact, other) &&
        other.source === fact.source &&
        other.about().subjects[0] === subject,
    );
  if (fact.field === undefined) return false;
  if (fact.about().subjects.length === 0)
    return claim.namesSubject && claim.subjects.length === 1 && hasField(claim.subjects[0]);
  return (
    claim.subjects.length + claim.inSentence.length === 0 &&
    !ANOTHER.test(claim.sentence) &&
    !fact.list &&
    hasField(undefined)
  );
};

/** Only a short label is sure to name its figure's own measure, and a field such as "total" may be many things. */
const otherMeasure: Contradiction = ({ measures, sentenceMeasures, label }, { about, column, field }) => {
  const { measures: its, period } = about();
  const isVague = VAGUE_IN_A_FIELD.has(`${its}`) || its.includes("gain");
  const isSure = column !== undefined || (field !== undefined && (period !== undefined || !isVague));
  const mayBeMeant = overlap(measures, its) || (measures.length > 1 && overlap(sentenceMeasures, its));
  return isSure && label.length <= 3 && measures.length > 0 && its.length > 0 && !mayBeMeant;
};

/** The claim has the whole label of another row of the fact's column, and nothing that sets the fact's own row apart. */
const otherRow: Contradiction = ({ label, wording }, fact, { facts, termsAround }) => {
  if (fact.column === undefined) return false;
  const own = termsAround(fact);
  return facts.some((other) => {
    if (other.column !== fact.column || other.source !== fact.source) return false;
    const terms = termsAround(other);
    const telling = own.filter((term) => !terms.includes(term));
    const isNamed = terms.every((term) => label.includes(term)) && terms.some((term) => !own.includes(term));
    return isNamed && telling.length > 0 && !telling.some((term) => wording.has(term));
  });
};

const otherTime: Contradiction = ({ time, namesTime, standing }, fact, { isOutdated }) => {
  const about = fact.about();
  if (standing) return false;
  if (time.isNow)
    return isOutdated(fact) || about.standing === "earlier" || about.standing === "once expected";
  return (
    namesTime &&
    isPlain(fact) &&
    timeFits(time, about).some(([part, fits]) => fits === false && part !== "last day")
  );
};

/** A table may give a cost as a negative, of which an answer says that it is higher. */
const otherDirection: Contradiction = ({ sign, figure }, fact) => {
  const { sign: its = 0, measures } = fact.about();
  const mayBeCost =
    fact.column !== undefined && figure.unit !== "percent" && sign === 1 && measures.length === 0;
  return sign * its < -0.25 && !mayBeCost;
};

/** A table in thousands does not back its digits as dollars. */
const lacksScale: Contradiction = (claim, fact) =>
  claim.figure.unit === "money" &&
  fact.scales.length === 2 &&
  fact.scales[1] === 1 &&
  !isInRange(claim, usualValue(fact)) &&
  (fact.about().measures.length > 0 || fact.unit === "money");

/** The cash in a brief is what there was before the task's own trades. */
const cashBeforeTrades: Contradiction = ({ standing, before, after }, fact, { hasTraded }) =>
  hasTraded &&
  fact.source.from === "brief" &&
  /^Cash/.test(fact.about().slot ?? "") &&
  !fact.about().measures.includes("worth") &&
  !fact.about().sign &&
  !standing &&
  AFTERWARDS.test(`${before} ${after}`);

const ALL = [
  otherSubject,
  wholeForPart,
  otherMeasure,
  otherRow,
  otherTime,
  otherDirection,
  lacksScale,
  cashBeforeTrades,
];

export const contradicts: Contradiction = (...given) => ALL.some((contradiction) => contradiction(...given));
