// Which of a text's figures are claims, and what the text says of each.
import { tellsOfFall } from "./directions.ts";
import type { Fact } from "./facts.ts";
import { covers, type Figure, type Range, rangeOf } from "./figures.ts";
import type { Knowledge } from "./knowledge.ts";
import { measuresIn } from "./measures.ts";
import type { Meaning } from "./sentences.ts";
import { type Statement, statementsIn } from "./statements.ts";
import { labelOf, termsIn } from "./terms.ts";
import { namesQuarter } from "./times.ts";

export interface Claim extends Meaning {
  figure: Figure;
  /** The values that could have been rounded to it: as it is written, and in each scale that it may have. */
  ranges: Range[];
  /** A proposal, or a bare number that may be anything. It is never flagged. */
  isOptional: boolean;
  /** The terms that name it. */
  label: string[];
  /** The subjects and measures of its whole sentence, and whether that tells of a fall or a loss. */
  inSentence: string[];
  sentenceMeasures: string[];
  isNearFall: boolean;
  /** The subjects that the user's message and the text have named so far, in order. */
  mentioned: string[];
  /** The terms of the whole text and of the user's message. */
  elsewhere: ReadonlySet<string>;
  /** The length of period that the text has been speaking of. */
  spanSoFar: string;
  /** The facts that have its value, the latest first. */
  matches: Fact[];
  /** The same for the figures on each side of it. */
  neighbours: { where: string; matches: Fact[] }[];
}

const MAX_CLAIMS = 200;
const MAX_MATCHES = 12;

const PROPOSING =
  /\b(?:suggest\w*|recommend\w*|consider\w*|propos(?:e|al)|suppos\w+|assum\w+|hypothetical\w*|say,|(?:you|I|we)(?:['’]d| (?:could|might|should|can|may|would\w*))|if (?:you|I|we|it|the (?:price|stock))|would you|shall|want|e\.g|such as|for (?:example|instance)|try)\b/i;
const STATING =
  /\b(?:leav\w+|left|remain\w*|trad(?:es|ing)|current(?:ly)?|now|lose|have|cost|pay|get|be)\b[^,;]*$/i;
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

export function claimsIn(text: string, knowledge: Knowledge): Claim[] {
  const { subjects, asked } = knowledge;
  const statements = statementsIn(text, subjects)
    .filter(({ figure, line }) => isWorthChecking(figure, line))
    .slice(0, MAX_CLAIMS);
  const elsewhere = new Set(termsIn(`${asked} ${text}`));
  const hasQuarter = namesQuarter(text);
  let mentioned = subjects.in(asked);
  let spanSoFar = namesQuarter(asked) ? "quarter asked" : "no period";
  const claims = statements.map((statement) => {
    const claim = claimOf(statement, hasQuarter, knowledge);
    const upToIt = statement.line.slice(0, statement.figure.start);
    mentioned = [...new Set([...mentioned, ...subjects.in(upToIt), ...claim.subjects].reverse())].reverse();
    spanSoFar =
      claim.time.span ?? (spanSoFar === "no period" && hasQuarter ? "quarter somewhere" : spanSoFar);
    return { ...claim, mentioned, elsewhere, spanSoFar };
  });
  return claims.map((claim, at) => {
    const beside = (other: typeof claim | undefined, side: string) =>
      other
        ? { where: other.sentence === claim.sentence ? side : `a sentence ${side}`, matches: other.matches }
        : [];
    return {
      ...claim,
      neighbours: [beside(claims[at - 1], "before"), beside(claims[at + 1], "after")].flat(),
    };
  });
}

function claimOf(
  { figure, line, scales, meaning }: Statement,
  hasQuarter: boolean,
  { facts, subjects }: Knowledge,
) {
  const read = meaning();
  const range = rangeOf(figure, read.before.slice(-20));
  const ranges = [1, ...scales].map((scale) => ({ low: range.low * scale, high: range.high * scale }));
  // "Fiscal 2025" may only name the year of a quarter that another sentence has brought up.
  const isYearInDoubt = read.time.span === "year" && !/annual|full/i.test(read.before) && hasQuarter;
  const label = labelOf(read.wording);
  return {
    ...read,
    ...{ figure, ranges, label },
    time: isYearInDoubt ? { ...read.time, span: undefined } : read.time,
    isOptional: !mustBeBacked(figure, line) || isProposal(figure, read),
    inSentence: subjects.in(read.sentence),
    sentenceMeasures: measuresIn(read.sentence),
    isNearFall: tellsOfFall(read.sentence),
    matches: facts
      .filter((fact) => scaleStated({ ranges }, fact) !== undefined && fitsUnit(figure, read.sentence, fact))
      .slice(-MAX_MATCHES)
      .reverse(),
  };
}

/** A round figure that the model puts forward, as in "you could add $1,000", states nothing. */
function isProposal({ digits, text, unit, value }: Figure, { sentence, sign, before }: Meaning): boolean {
  if (unit === "percent" && value === 100 && !sign) return true;
  const isRound = /^\d{1,2}0*$|^\d{3}$|^\d{1,3}\.50?$/.test(digits.replace(/,|\.0+$/g, ""));
  const at = sentence.indexOf(text);
  const supposes =
    (unit === "percent" || /^An? /.test(sentence)) &&
    HYPOTHETICAL.test(sentence.slice(at).split(/[,;]/)[0] ?? "");
  return isRound && !STATING.test(before) && (supposes || PROPOSING.test(sentence.slice(0, at)));
}

export const isInRange = ({ ranges }: Pick<Claim, "ranges">, value: number) =>
  ranges.some((range) => covers(range, value));

/** What a fact's value is multiplied by to give the claim's, if anything. */
export const scaleStated = (claim: Pick<Claim, "ranges">, { value, scales }: Fact) =>
  scales.find((scale) => isInRange(claim, value * scale));

export function fitsUnit({ unit, currency }: Figure, sentence: string, fact: Fact): boolean {
  if (unit === "percent") {
    if (fact.unit !== "number" || fact.value > 1000) return fact.unit === "percent";
    // A table gives its "%" once, and a field such as "discount" not at all.
    return fact.field
      ? fact.about().measures.length === 0 || /margin/.test(fact.field)
      : Boolean(fact.column) && /\d[.,]\d\d?\b|%/.test(fact.line ?? "") && fact.source.text.includes("%");
  }
  if (fact.unit === "percent") return unit !== "money" && /%|percent/.test(sentence);
  return (
    unit !== "money" || (fact.unit !== "count" && (!fact.currency || !currency || fact.currency === currency))
  );
}
