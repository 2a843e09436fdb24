// Which of a text's figures are claims, and whether a fact states one.
import type { Fact } from "./facts.ts";
import { covers, type Figure, type Range, rangeOf } from "./figures.ts";
import { labelOf, labelWords, wordsIn } from "./labels.ts";
import { mayBeSame, measuresIn, shareMeasure } from "./measures.ts";
import { isRow, type Meaning, type Statement } from "./statements.ts";
import type { Subjects } from "./subjects.ts";
import { fitsTime, namesQuarter } from "./times.ts";

export interface Claim extends Meaning {
  figure: Figure;
  /** The values that could have been rounded to it: as it is written, and in each scale that it may have. */
  ranges: Range[];
  /** A proposal, or a bare number that may be anything. It is never flagged. */
  isOptional: boolean;
}

/** What a check knows of its task. */
export interface Knowledge {
  facts: Fact[];
  subjects: Subjects;
  isOutdated(fact: Fact): boolean;
}

const PROPOSING =
  /\b(?:suggest\w*|recommend\w*|consider\w*|propos\w+|suppos\w+|assum\w+|if|say,|could|might|should|would you|shall|want|e\.g|such as|for (?:example|instance)|try)\b/i;
const ANOTHER = /\b(?:benchmark|index|market|S&P|versus|vs|against|compared|largest|highest|lowest|its?)\b/i;
const STATING = /\b(?:leav\w+|left|remain\w*|trad(?:es|ing)|current(?:ly)?|now)\b[^,;]*$/i;
const AFTERWARDS = /\b(?:leav\w+|left|remain\w*|now)\b/i;
const HYPOTHETICAL = /\b(?:would|could)\b/;
const NUMBERING = /\b(?:version|v|section|item|note|rule|clause|page|chapter|step|release|[A-Z][a-z]+)\.? $/;
const MEASURED = /^ ?(?:[kmg]?(?:b|hz|g|m|w)|sec\w*|min\w*|hours?|days?|years?|shares?|units?|[A-Z]{3,4})\b/;

/** Whether a figure is a price, an amount, a percentage or a large number. */
function mustBeBacked({ unit, digits, scale, start, end, value }: Figure, line: string): boolean {
  if (unit === "money" || unit === "percent") return value !== 0;
  // "3M" and "4K" are more often names than numbers.
  if (scale > 1) return !/^\d[A-Z]$/.test(line.slice(start, end));
  if (digits.includes(",")) return true;
  const before = line.slice(Math.max(0, start - 20), start);
  return /\.\d\d+$/.test(digits) && !NUMBERING.test(before) && !MEASURED.test(line.slice(end, end + 10));
}

/** A bare number after one of these may be a limit, which later tasks may give in a currency. */
const mayBeLimit = ({ start }: Figure, line: string) =>
  /\b(?:at|under|over|above|below|limit|stop|than|to|of) $/i.test(line.slice(Math.max(0, start - 8), start));

export const isWorthChecking = (figure: Figure, line: string) =>
  mustBeBacked(figure, line) || (figure.unit === "number" && mayBeLimit(figure, line));

export function claimOf({ figure, line, scales, meaning }: Statement, wholeText: string): Claim {
  const read = meaning();
  const range = rangeOf(figure, read.before.slice(-20));
  // "Fiscal 2025" may only name the year of a quarter that another sentence has brought up.
  const isYearInDoubt =
    read.time.span === "year" && !/annual|full/i.test(read.before) && namesQuarter(wholeText);
  return {
    ...read,
    figure,
    time: isYearInDoubt ? { ...read.time, span: undefined } : read.time,
    ranges: [1, ...scales].map((scale) => ({ low: range.low * scale, high: range.high * scale })),
    isOptional: !mustBeBacked(figure, line) || isProposal(figure, read),
  };
}

/** A round figure that the model puts forward, as in "you could add $1,000", states nothing. */
function isProposal({ digits, text, unit, value }: Figure, { sentence, sign, before }: Meaning): boolean {
  if (unit === "percent" && value === 100 && !sign) return true;
  const isRound = /^\d{1,2}0*$|^\d\d5$/.test(digits.replace(/,|\.0+$/g, ""));
  const at = sentence.indexOf(text);
  const supposes = unit === "percent" && HYPOTHETICAL.test(sentence.slice(at).split(/[,;]/)[0] ?? "");
  return isRound && !STATING.test(before) && (supposes || PROPOSING.test(sentence.slice(0, at)));
}

export const isInRange = ({ ranges }: Claim, value: number) => ranges.some((range) => covers(range, value));

/** The fact's value in the scale in which the claim gives it, if it does. */
export function valueStated(claim: Claim, fact: Fact, knowledge: Knowledge): number | undefined {
  const scale = fact.scales.find((one) => isInRange(claim, fact.value * one));
  const isStated = scale !== undefined && fitsUnit(claim, fact) && fitsTopic(claim, fact, knowledge);
  return isStated ? fact.value * scale : undefined;
}

function fitsUnit({ figure: { unit, currency }, sentence }: Claim, fact: Fact): boolean {
  if (unit === "percent") {
    // A table gives its "%" once, and a field such as "discount" not at all.
    const mayLackSign = fact.field
      ? fact.about().measures.length === 0 || /margin/.test(fact.field)
      : isRow(fact.line ?? "") && /\d\.\d\b|%/.test(fact.line ?? "") && fact.source.text.includes("%");
    return fact.unit === "percent" || (fact.unit === "number" && Boolean(mayLackSign));
  }
  if (fact.unit === "percent") return unit !== "money" && /%|percent/.test(sentence);
  const its = fact.about().currency;
  return unit !== "money" || (fact.unit !== "count" && (!its || !currency || its === currency));
}

function fitsTopic(claim: Claim, fact: Fact, knowledge: Knowledge): boolean {
  const about = fact.about();
  return (
    knowledge.subjects.mayBeSame(claim.subjects, about.subjects) &&
    mayBeSame(claim.measures, about.measures) &&
    claim.sign * (about.sign ?? 0) >= 0 &&
    isAboutTime(claim, fact, knowledge) &&
    !isCashBeforeReceipts(claim, fact, knowledge) &&
    !mixesWholeAndPart(claim, fact, knowledge) &&
    !namesOtherRow(claim, fact, knowledge)
  );
}

export function isAboutTime({ time }: Claim, fact: Fact, { isOutdated }: Knowledge): boolean {
  return fitsTime(time, { ...fact.about(), isOutdated: time.isNow && isOutdated(fact) });
}

/** Where a result gives the same field for a whole and for a subject in it, neither's value is the other's. */
function mixesWholeAndPart(claim: Claim, fact: Fact, { facts, subjects }: Knowledge): boolean {
  if (!fact.field) return false;
  const hasField = (subject: string | undefined) =>
    facts.some(
      (other) =>
        other.field === fact.field && other.source === fact.source && other.about().subjects[0] === subject,
    );
  if (fact.about().subjects.length === 0)
    return claim.namesSubject && claim.subjects.length === 1 && hasField(claim.subjects[0]);
  const isOfWhole = claim.subjects.length === 0 && subjects.in(claim.sentence).length === 0;
  return isOfWhole && !ANOTHER.test(claim.sentence) && hasField(undefined);
}

/** The cash in a brief is what there was before the task's own receipts spent or added to it. */
function isCashBeforeReceipts({ before, after }: Claim, fact: Fact, { facts }: Knowledge): boolean {
  return (
    fact.source.from === "brief" &&
    fact.about().measures.includes("cash") &&
    AFTERWARDS.test(`${before} ${after}`) &&
    facts.some(({ source, field }) => source.from === "receipt" && !source.isEarlier && field === "total")
  );
}

/** Whether the claim has the whole label of another row of the fact's result, and no word of the fact's own. */
export function namesOtherRow(claim: Claim, fact: Fact, { facts }: Knowledge): boolean {
  if (!isRow(fact.line ?? "") || shareMeasure(claim.measures, fact.about().measures)) return false;
  const ownWords = labelWords(fact.line ?? "");
  const [before, inSentence] = [wordsIn(claim.before), wordsIn(claim.sentence)];
  const rows = new Set(
    facts.flatMap(({ source, line }) => (source === fact.source && line && isRow(line) ? line : [])),
  );
  const named = rows
    .values()
    .filter((row) => measuresIn(labelOf(row)).length === 0)
    // People say "wearables" for "Wearables, Home and Accessories".
    .map((row) => wordsIn(labelOf(row).split(",", 1).join()))
    .filter((words) => words.size > 0 && words.isSubsetOf(before))
    .toArray();
  // A word that the two labels share, as "interest" in "interest income" and "interest expense", names neither.
  return named.some((words) => {
    const telling = ownWords.difference(words);
    return telling.size > 0 && telling.isDisjointFrom(inSentence) && !words.isSubsetOf(ownWords);
  });
}
