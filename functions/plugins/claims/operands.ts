// Chooses the figures that a claim may have been worked out from, the likeliest first.
import { isAmount, type Operand, type Pool, SUM } from "./arithmetic.ts";
import { type Claim, isAboutTime, isInRange, type Knowledge, namesOtherRow } from "./claims.ts";
import type { Fact } from "./facts.ts";
import { COUNT, countOf } from "./figures.ts";
import { labelWords, wordsIn } from "./labels.ts";
import { areComparable, mayBeSame, measuresIn, shareMeasure, tellsOfChange } from "./measures.ts";
import { isRow } from "./statements.ts";
import { daysBetween, fitsTime, timesIn } from "./times.ts";

const MAX_OPERANDS = 40;
const MAX_LINES = 8;
const MAX_COUNTS = 6;
const MAX_NETTED = 4;
/** Tools give these as they are, so only a sentence that tells of a change or a total may have worked one out. */
const REPORTED = ["price", "high", "low", "revenue", "net", "eps", "capex", "operating", "operating-cash"];
const WORKED_OUT =
  /\b(?:together|combined|total\w*|sum|plus|minus|average|gap|differen\w+|by|would|will|each|cost\w*|worth|times|ratio|trailing|ttm|implie\w+|before|after|ago|earlier|exclud\w+)\b|[=×/]/i;

const COUNTS = new RegExp(
  String.raw`(?<![\w.,$€£-])(${COUNT}|half)(?= ?[×*x] | (?!%|[mb]illion|percent|days?|weeks?|to\b)[a-z])|[×*x] (\d+)\b(?![.,]\d)`,
  "gi",
);

/** A figure of the text that is already backed, or that the text only proposes. */
export interface Known {
  sentence: string;
  operand: Operand;
  /** The line of a page that backs it. */
  line?: string | undefined;
}

export function* poolsFor(
  claim: Claim,
  known: readonly Known[],
  text: string,
  knowledge: Knowledge,
): Generator<Pool> {
  const given = ({ operand }: Known) => ({ ...operand, isGiven: true });
  const stated = known.slice(-MAX_OPERANDS).map(given);
  const beside = known.filter(({ sentence }) => sentence === claim.sentence).map(given);
  const inSentence = [...beside.slice(-MAX_OPERANDS), ...countsIn(claim.sentence)];
  const words = `${claim.before} ${claim.after}`;
  const isQuoted =
    claim.figure.unit !== "percent" &&
    (shareMeasure(claim.measures, REPORTED) || claim.time.isNow) &&
    !shareMeasure(claim.measures, ["cash", "gain"]) &&
    !(tellsOfChange(words) || WORKED_OUT.test(words));
  const pool = (operands: Operand[], maxLuck: number) => ({
    operands,
    maxLuck: isQuoted ? maxLuck / 20 : maxLuck,
  });
  yield pool(inSentence, 1);
  if (isMisplaced(claim, knowledge) || showsItsWorking(claim, beside)) return;
  const rival = rivalOf(claim, knowledge);
  // A tool gives one growth of several that can be worked out, but a page that gives one is what was read.
  if (rival?.line !== undefined) return;

  const { closest, others } = relatedFacts(claim, known, knowledge);
  const counts = countsIn(text);
  yield pool([...inSentence, ...closest], 0.5);
  yield pool([...stated, ...counts], 0.15);
  if (rival) return;
  yield pool(columnTotals(claim, knowledge), 0.05);
  const all = distinct([...inSentence, ...closest, ...stated, ...others]).slice(0, MAX_OPERANDS * 1.5);
  yield pool([...all, ...counts], 0.05);
  if (!isQuoted) yield pool([...all, ...subtotals(claim, all, stated, counts, knowledge)], 0.02);
}

/** A sentence with one change in percent, and two values of the same thing, means the change between those. */
function showsItsWorking({ figure, sign, sentence }: Claim, beside: readonly Operand[]): boolean {
  if (figure.unit !== "percent" || !sign || sentence.split(/%|percent/).length > 2) return false;
  const values = beside.filter(
    (one) => isAmount(one) && one.measures.length > 0 && !one.measures.includes("gain"),
  );
  return values.some((a) =>
    values.some(
      (b) =>
        Math.abs(a.value / b.value - 1) > 0.01 &&
        `${a.subjects} ${a.period}` === `${b.subjects} ${b.period}` &&
        areComparable(a.measures, b.measures),
    ),
  );
}

/** A fact that gives the claim's very percentage, and so gives it otherwise. */
function rivalOf(claim: Claim, knowledge: Knowledge): Fact | undefined {
  if (claim.figure.unit !== "percent" || claim.measures.length === 0) return undefined;
  const lines = linesAbout(claim, knowledge.facts);
  return knowledge.facts.find((fact) => {
    if (fact.unit !== "percent" || !(fact.field ?? (claim.sign && lines.has(fact.line ?? "")))) return false;
    const { subjects, measures, sign } = fact.about();
    return (
      shareMeasure(claim.measures, measures) &&
      !sign === !claim.sign &&
      knowledge.subjects.mayBeSame(claim.subjects, subjects) &&
      isAboutTime(claim, fact, knowledge)
    );
  });
}

/** An exact figure that the evidence gives for something else was copied from there, whatever sum gives it too. */
function isMisplaced(claim: Claim, knowledge: Knowledge): boolean {
  const { digits, unit } = claim.figure;
  // The zeros that end a whole number may come from rounding. The one in 89.90 does not.
  const significant = digits.replace(/,|\.0+$/g, "").replace(/^(\d+?)0+$/, "$1");
  const isExact = significant.replace(".", "").replace(/^0+/, "").length >= 4;
  const isCopied = (fact: Fact) =>
    isInRange(claim, fact.value) ||
    (fact.scales.some((scale) => isInRange(claim, fact.value * scale)) &&
      namesOtherRow(claim, fact, knowledge));
  const isTurnedRound = (fact: Fact) =>
    fact.unit === "percent" &&
    isInRange(claim, fact.value) &&
    claim.sign * (fact.about().sign ?? 0) < 0 &&
    knowledge.subjects.mayBeSame(claim.subjects, fact.about().subjects);
  return unit === "percent" ? knowledge.facts.some(isTurnedRound) : isExact && knowledge.facts.some(isCopied);
}

/** A claim that is written without a scale was worked out from a table's figures as they are written. */
function operandsFor({ figure }: Claim): (fact: Fact) => Operand {
  const isUnscaled = figure.unit !== "percent" && figure.value < 1e6;
  return (fact) => operandOf(fact, isUnscaled && fact.column && fact.scales.includes(1) ? 1 : fact.scales[0]);
}

const operandOf = (fact: Fact, scale = 1): Operand => ({
  ...fact.about(),
  value: fact.value * scale,
  unit: fact.unit,
  series: fact.field ?? (isRow(fact.line ?? "") ? fact.line : undefined),
  isGiven: fact.source.from === "user" || fact.source.from === "instructions",
});

const distinct = (operands: readonly Operand[]) => [
  ...new Map(operands.map((one) => [`${one.value} ${one.unit} ${one.subjects}`, one])).values(),
];

/** A count needs no evidence, since the reader sees what the sum was made with. */
function countsIn(text: string): Operand[] {
  const values = [...text.matchAll(COUNTS)].map(([, before, after]) => {
    const written = (before ?? after ?? "").toLowerCase();
    return written === "half" ? 0.5 : countOf(written);
  });
  if (/\bmonth/i.test(text) && /\b(?:year|annual)/i.test(text)) values.push(12);
  return [...new Set(values)]
    .slice(0, MAX_COUNTS)
    .map((value) => ({ value, unit: "count", subjects: [], measures: [] }));
}

/** `closest` are about the claim's measure, at its time and at those that it is most often compared with. */
function relatedFacts(
  claim: Claim,
  known: readonly Known[],
  knowledge: Knowledge,
): { closest: Operand[]; others: Operand[] } {
  const { facts, subjects, isOutdated } = knowledge;
  const named = [...claim.subjects, ...subjects.in(claim.sentence)];
  const lines = linesAbout(claim, facts);
  for (const { sentence, line } of known) if (line && sentence === claim.sentence) lines.add(line);
  const related = facts.filter(
    (fact) =>
      fact.value > 0 &&
      (fact.line === undefined || fact.source.from !== "tool" || lines.has(fact.line)) &&
      subjects.mayBeSame(named, fact.about().subjects),
  );
  const wanted = [...measuresIn(claim.sentence), ...claim.measures];
  // A share is mostly one of these wholes.
  if (wanted.length > 0 && claim.figure.unit === "percent" && !claim.sign) wanted.push("revenue", "worth");
  if (wanted.includes("free-cash")) wanted.push("operating-cash", "capex");
  const isOfSubject = (fact: Fact) => Number(fact.about().subjects.some((one) => named.includes(one)));
  const isWanted = (fact: Fact) => {
    const { measures } = fact.about();
    if (fact.line !== undefined && fact.source.from === "tool") return true;
    if (measures.length === 0) return isOfSubject(fact) && mayBeSame(wanted, ["gain"]);
    return areComparable(wanted.length ? wanted : ["price", "gain", "worth", "cash"], measures);
  };
  const ofMeasure = related.filter(isWanted).slice(-MAX_OPERANDS * 5);
  const times = timesIn(claim.sentence);
  const isAtNamedTime = (fact: Fact) => times.some((time) => fitsTime(time, fact.about()));
  const anchors = ofMeasure.filter(
    (fact) =>
      isAboutTime(claim, fact, knowledge) && (!fact.about().date || isAtNamedTime(fact) || !isOutdated(fact)),
  );
  const closest = [
    ...anchors,
    ...anchors.flatMap((one) => comparedWith(one, ofMeasure)),
    ...ofMeasure.filter(isAtNamedTime),
  ];
  const others = related.toReversed().sort((a, b) => isOfSubject(b) - isOfSubject(a));
  return {
    closest: distinct(closest.map(operandsFor(claim))).slice(0, MAX_OPERANDS),
    others: others.slice(0, MAX_OPERANDS).map(operandsFor(claim)),
  };
}

/** The value before a fact's in its series, the one a year before, and the first. */
function comparedWith(fact: Fact, facts: readonly Fact[]): Fact[] {
  const { date, period, subjects } = fact.about();
  if (!date) return [];
  const dateOf = (other: Fact) => other.about().date ?? date;
  const earlier = facts
    .filter((other) => other.field === fact.field && other.line === fact.line && dateOf(other) < date)
    .filter((other) => other.about().period === period && other.about().subjects[0] === subjects[0])
    .sort((a, b) => dateOf(b).localeCompare(dateOf(a)));
  const isYearBefore = (other: Fact) => Math.abs(daysBetween(dateOf(other), date) - 365) < 10;
  return earlier.filter(
    (other, index) => index === 0 || isYearBefore(other) || (!period && other === earlier.at(-1)),
  );
}

/** The lines of pages that share the most words or measures with the claim's sentence. */
function linesAbout({ sentence, measures }: Claim, facts: readonly Fact[]): Set<string> {
  const words = [...new Set(sentence.toLowerCase().match(/[a-z]{5,}/g))].slice(0, 12);
  const inSentence = wordsIn(sentence);
  const wanted = [...measures, ...(/margin/i.test(sentence) ? ["revenue"] : [])];
  const lines = new Set(facts.flatMap(({ line, source }) => (line && source.from === "tool" ? line : [])));
  const scored = [...lines].map((line) => {
    const opening = line.slice(0, 100).toLowerCase();
    const hasMeasure = wanted.length > 0 && shareMeasure(wanted, measuresIn(opening));
    const shared = isRow(line)
      ? labelWords(line).intersection(inSentence).size
      : words.filter((word) => opening.includes(word)).length;
    return { line, score: shared + Number(hasMeasure) };
  });
  const best = scored
    .filter(({ score }) => score > 0 || lines.size <= MAX_LINES)
    .sort((a, b) => b.score - a.score);
  return new Set(best.slice(0, MAX_LINES).map(({ line }) => line));
}

/** For a sentence that tells of a total: the sum of each column of a table that gives none itself. */
function columnTotals(claim: Claim, { facts }: Knowledge): Operand[] {
  if (claim.figure.unit === "percent" || !SUM.test(claim.sentence)) return [];
  const cells = facts.filter(({ column, unit }) => column && unit !== "percent");
  const totals = Map.groupBy(cells, ({ source }) => source)
    .values()
    .flatMap((all) => Map.groupBy(all, ({ column }) => column).values())
    .filter((column) => column.length > 1 && !column.some(({ line = "" }) => /\btotal/i.test(line)))
    .map((column) => subtotal(sumOf(column.map(operandsFor(claim)))));
  return [...totals.take(MAX_OPERANDS)];
}

const subtotal = (value: number): Operand => ({
  value,
  unit: "money",
  subjects: [],
  measures: [],
  isSubtotal: true,
});

const sumOf = (column: readonly Operand[]) =>
  column.reduce((sum, { value, sign }) => sum + value * (sign || 1), 0);

/** Sums that an answer often leaves unsaid on its way to a figure: what a number of things cost, and a list's total. */
function subtotals(
  claim: Claim,
  operands: readonly Operand[],
  stated: readonly Operand[],
  counts: readonly Operand[],
  { facts }: Knowledge,
): Operand[] {
  const held = operands.filter(
    ({ unit, subjects }) => unit === "count" && subjects.some((one) => claim.subjects.includes(one)),
  );
  const prices = operands.filter(
    (one) => isAmount(one) && (one.measures.includes("price") || stated.includes(one)),
  );
  const products = [...counts, ...held]
    .slice(0, MAX_COUNTS)
    .flatMap((count) => prices.slice(0, MAX_COUNTS).map((price) => subtotal(count.value * price.value)));
  // A column is one field of a list's records, or the amounts in one line that are written alike.
  const columns = Map.groupBy(
    facts.filter(({ list, line, source }) => list ?? (line && source.from !== "tool")),
    (fact) => fact.list ?? fact.line,
  )
    .values()
    .flatMap((all) =>
      Map.groupBy(all, (fact) => fact.field ?? `${fact.unit} ${fact.about().measures}`).values(),
    )
    .map((column) => column.map(operandsFor(claim)));
  const rows = Map.groupBy(
    operands.filter(({ date }) => date),
    ({ subjects, measures, period }) => `${subjects} ${measures} ${period}`,
  );
  const totals = [...columns.take(MAX_OPERANDS), ...rows.values(), stated.filter(isAmount)]
    .filter((column) => column.length > 1 && column.every((one) => isAmount(one) || one.series === "weight"))
    .flatMap((column) => [column, ...(column[0]?.period === "quarter" ? [column.slice(0, 4)] : [])])
    .map((column) => ({
      ...subtotal(sumOf(column)),
      unit: column[0]?.unit ?? "money",
    }));
  const lineTotals = facts.filter(({ field }) => field === "total").map(operandsFor(claim));
  const netted = [stated.filter(isAmount), lineTotals].flatMap((some) =>
    netsOf(some.map(({ value }) => value)),
  );
  return [...products, ...totals, ...netted.map(subtotal)];
}

/** What a few amounts come to, where each may have gone in or out. */
function netsOf(amounts: readonly number[]): number[] {
  const [first, ...others] = new Set(amounts);
  if (first === undefined || others.length === 0 || others.length >= MAX_NETTED) return [];
  return others.reduce(
    (nets, amount) => nets.flatMap((net) => [net + amount, Math.abs(net - amount)]),
    [first],
  );
}
