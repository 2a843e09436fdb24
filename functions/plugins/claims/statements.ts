// Reads what a text says of each of its figures. An answer and a page are read by the same rules.
import { type Figure, figuresIn, scaleOf } from "./figures.ts";
import { withoutLinks } from "./links.ts";
import { measuresIn, signIn } from "./measures.ts";
import type { Subjects } from "./subjects.ts";
import { DATES, MONTH, type Time, timeIn } from "./times.ts";

interface Topic {
  subjects: string[];
  measures: string[];
  time: Time;
}

export interface Meaning extends Topic {
  sign: number;
  /** Its own words name the subject, which is otherwise carried over from earlier ones. */
  namesSubject: boolean;
  /** The words since the figure before it, and those after it that belong to it. */
  before: string;
  after: string;
  /** Its sentence. For a cell, that is its column's heading and its row. */
  sentence: string;
}

export interface Statement {
  figure: Figure;
  line: string;
  /** The same for the cells of one column of one table. */
  column: string | undefined;
  /** The scales that a heading such as "in millions", or the other end of a range, may give it. */
  scales: number[];
  /** It is worked out on demand, since few of a long page's figures are ever looked at. */
  meaning(): Meaning;
}

const NO_TOPIC: Topic = { subjects: [], measures: [], time: {} };
/** No sentence needs more, and it bounds the work on a text that never ends one. */
const MAX_WORDS_LENGTH = 300;
const MAX_ROWS_ABOVE = 60;
/** A line is read as a whole, so a very long one is cut, at a sentence's end if it has one. */
const LINE_PARTS = /.{1,1500}$|.{1,1500}[.;] |.{1,1500} |.{1,1500}/gs;
const STATED_SCALES =
  /(?:\bin |\(|[$€£] ?|USD )(thousands|millions|billions)\b|[( ](?:[$€£]|USD) ?(bn|[mbk])\b|\((bn|[mb])\)/gi;
const SENTENCE_END = new RegExp(
  String.raw`(?<!\b(?:${MONTH}|Inc|Corp|Co|Ltd|vs|approx|U\.S|e\.g))[.!?]["”)]? +(?=[^a-z])`,
  "g",
);
/** The words after a figure belong to it up to here. */
const TAIL_END =
  /(?<!\d),|,(?! \d{4}\b)|[;:=—]|\((?![\w ]+\))| - |\b(?:and|but|while|whereas|or|vs|versus|against|compared|than|from|to|with|after|before|up|down|which|as(?! of)|so|less|plus|minus|giving|leaving|on (?=[a-z]{4}))\b/;
const CLAUSE_START = /;|, (?:and|so)\b|\b(?:but|while|whereas|although)\b/;
const COMPARING = /\b(?:from|vs|versus|against|compared|than|after|before|ago|earlier|prior|previous)\b/i;
/** Between two figures, these words alone leave the measure as it was. */
const JOINING = new RegExp(
  String.raw`${DATES}|\b(?:up|down|to|from|or|vs|versus|against|compared|with|than|and|in|for|of|by|an?|the|about|roughly|fiscal|year|quarter|last|ago|earlier|faster|slower|increase|decrease|s|[A-Z]\w*|\d+)\b|\W`,
  "g",
);
const SPENDING = /\b(?:spen[dt]|invest)\w*(?: \w+)? $/;
const YEARLY_RATE = /^ (?:a|per) year\b/;
const OF_SALES = /^ of (?:its |their )?(?:sales|revenues?)\b/;
const GOES_ON = /^\W*(?:It|Its|That|This|They|Their|The (?:stock|shares?|company|firm|price)|Shares)\b/;
const LIST_ITEM = /^\s*(?:[-•+]|\d+[.)])\s/;

export const isRow = (line: string) => line.includes(" | ") || line.startsWith("|");

export function statementsIn(text: string, subjects: Subjects): Statement[] {
  const lines = withoutLinks(text)
    .replace(/^( *)\* /gm, "$1- ")
    .replace(/\*\*|`/g, "")
    .replace(/[\u00a0\u202f]/g, " ")
    .split("\n")
    .flatMap((line) => line.match(LINE_PARTS) ?? "");
  const stated = [...new Set([...text.matchAll(STATED_SCALES)].map(([, a, b, c]) => scaleOf(a ?? b ?? c)))];
  let tableStart = 0;
  return lines.flatMap((line, row) => {
    if (!isRow(line)) tableStart = row + 1;
    const figures = figuresIn(line);
    let meanings: Map<Figure, Meaning> | undefined;
    return figures.map((figure, index) => {
      const next = figures[index + 1];
      const opensRange =
        next && next.scale > 1 && /^ ?(?:[-–]|to|and) ?$/.test(line.slice(figure.end, next.start));
      return {
        figure,
        line,
        column: isRow(line) ? `${tableStart} ${line.slice(0, figure.start).split("|").length}` : undefined,
        scales: figure.scale !== 1 || figure.unit === "percent" ? [] : opensRange ? [next.scale] : stated,
        meaning() {
          meanings ??= (isRow(line) ? readRow : readProse)(lines, row, figures, subjects);
          return meanings.get(figure) as Meaning;
        },
      };
    });
  });
}

function topicOf(words: string, subjects: Subjects): Topic {
  return { subjects: subjects.in(words), measures: measuresIn(words), time: timeIn(words) };
}

const either = <Item>(first: Item[], second: Item[]) => (first.length ? first : second);
const isDated = ({ year, day }: Time) => Boolean(year ?? day);

function within(outer: Topic, inner: Topic): Topic {
  const time = isDated(inner.time) || inner.time.isNow ? inner.time : outer.time;
  return {
    subjects: either(inner.subjects, outer.subjects),
    measures: either(inner.measures, outer.measures),
    time: {
      ...time,
      span: inner.time.span ?? outer.time.span,
      quarter: inner.time.span ? inner.time.quarter : time.quarter,
    },
  };
}

/** What the line above a list or a table says, or else the heading that a line stands under. */
function headingTopic(lines: readonly string[], row: number, subjects: Subjects): Topic {
  const line = lines[row] ?? "";
  const indentOf = (text: string) => text.search(/\S/);
  const isSibling = (other: string) =>
    !other.trim() || isRow(other) || (LIST_ITEM.test(other) && indentOf(other) >= indentOf(line));
  const above =
    lines.slice(Math.max(0, row - MAX_ROWS_ABOVE), row).findLast((other) => !isSibling(other)) ?? "";
  const isHeading = above.startsWith("#") || (above.length < 120 && !/[.!?]\s*$/.test(above));
  if (!isHeading || !(LIST_ITEM.test(line) || isRow(line) || above.startsWith("#"))) return NO_TOPIC;
  const { time, measures, ...topic } = topicOf(above, subjects);
  // "Apple's price today:" may head a list that has yesterday's close and the volume too.
  const isBare = !/[a-z]{4}/.test(
    line.replace(/\b[A-Z]\w*(?=:? [$€£\d])/g, (word) => (subjects.in(word).length ? "" : word)),
  );
  const year =
    COMPARING.test(line.split(/\d/, 1)[0] ?? "") || isRow(line) || time.day ? undefined : time.year;
  return { ...topic, measures: isBare ? measures : [], time: { year, span: time.span } };
}

function readRow(lines: readonly string[], row: number, figures: readonly Figure[], subjects: Subjects) {
  const line = lines[row] ?? "";
  const above = lines.slice(Math.max(0, row - MAX_ROWS_ABOVE), row);
  const table = above.slice(above.findLastIndex((other) => !isRow(other)) + 1);
  const cells = line.split("|");
  const firstData = table.findIndex((other) => figuresIn(other).some(({ unit }) => unit !== "count"));
  const headings = (firstData < 0 ? table : table.slice(0, firstData))
    .map((other) => other.split("|"))
    .filter(({ length }) => length === cells.length);
  const label = cells.find((cell) => cell.trim()) ?? "";
  const ofTable = { ...headingTopic(lines, row, subjects), measures: [] };
  const ofRow = within(ofTable, topicOf(label, subjects));
  const meanings = new Map<Figure, Meaning>();
  let start = 0;
  for (const [column, cell] of cells.entries()) {
    const end = start + cell.length;
    const inCell = figures.filter((figure) => figure.start >= start && figure.start < end);
    const heading = inCell.length ? headings.map((other) => other[column]).join(" ") : "";
    const topic = within(ofRow, topicOf(heading, subjects));
    for (const [figure, meaning] of readSentence(line, [start, end], inCell, topic, subjects)) {
      const before = `${label} ${heading} ${meaning.before}`;
      meanings.set(figure, { ...meaning, before, namesSubject: true, sentence: `${heading} ${line}` });
    }
    start = end + 1;
  }
  return meanings;
}

function readProse(lines: readonly string[], row: number, figures: readonly Figure[], subjects: Subjects) {
  const line = lines[row] ?? "";
  const heading = headingTopic(lines, row, subjects);
  const ends = [...line.matchAll(SENTENCE_END)].map((match) => match.index + match[0].length);
  const meanings = new Map<Figure, Meaning>();
  let [start, carried] = [0, heading.subjects];
  for (const end of [...ends, line.length]) {
    const sentence = line.slice(start, end);
    const goesOn = start === 0 || GOES_ON.test(sentence) || measuresIn(sentence.slice(0, 20)).length > 0;
    const topic = { ...(start === 0 ? heading : NO_TOPIC), subjects: goesOn ? carried : [] };
    const inSentence = figures.filter((figure) => figure.start >= start && figure.start < end);
    for (const entry of readSentence(line, [start, end], inSentence, topic, subjects)) meanings.set(...entry);
    [start, carried] = [end, either(subjects.in(sentence), topic.subjects)];
  }
  return meanings;
}

/** Gives each figure the words around it. What those leave unsaid comes from the figure before, or from `outer`. */
function readSentence(
  line: string,
  [start, end]: [number, number],
  figures: readonly Figure[],
  outer: Topic,
  subjects: Subjects,
): Map<Figure, Meaning> {
  const sentence = line.slice(start, end);
  const amounts = figures.filter(({ unit }) => unit !== "count");
  const inTurn = sentence.includes("respectively") ? subjects.in(sentence) : undefined;
  const meanings = new Map<Figure, Meaning>();
  let from = start;
  let previous: Meaning | undefined;
  for (const figure of figures) {
    const next = amounts.find((other) => other.start > figure.start);
    const before = line.slice(Math.max(from, figure.start - MAX_WORDS_LENGTH), figure.start);
    const rest = line.slice(figure.end, Math.min(next?.start ?? end, figure.end + MAX_WORDS_LENGTH));
    const isCount = figure.unit === "count";
    // What is spent "on" something is that thing, where a profit "on" sales is not.
    const tail = SPENDING.test(before) ? rest.replace(/^ on /, " at ") : rest;
    const after = rest.slice(0, TAIL_END.exec(tail)?.index ?? (next && !isCount ? 0 : undefined));
    // In "15% of sales", the sales are the whole that the figure is a part of, and not what it measures.
    const own = ownTopic(before, figure.unit === "percent" ? after.replace(OF_SALES, "") : after, subjects);
    const carried = previous && !isCount ? carriedTopic(previous, before, outer) : outer;
    const topic = within(YEARLY_RATE.test(after) ? { ...carried, measures: [] } : carried, own);
    if (subjects.turnElsewhere(`${before} ${after}`)) topic.subjects = [];
    const sign = figure.sign || signIn(before, rest);
    const meaning = { ...topic, sign, namesSubject: own.subjects.length > 0, before, after, sentence };
    // "A's is 36% against 27%" gives the second figure to another subject: the sentence's, or else any.
    if (previous && own.subjects.length === 0 && /\b(?:vs|versus|against|compared)\b/.test(before)) {
      const others = subjects.in(sentence).filter((one) => !meaning.subjects.includes(one));
      const isOpen = others.length === 0 && !/\w/.test(after) && !isDated(own.time);
      meaning.subjects = isOpen ? [] : [...meaning.subjects, ...others];
    }
    if (inTurn) Object.assign(meaning, takenInTurn(inTurn, amounts, figure));
    meanings.set(figure, meaning);
    if (!isCount) [from, previous] = [figure.end + after.length, meaning];
  }
  return meanings;
}

function ownTopic(before: string, after: string, subjects: Subjects): Topic {
  const clauses = before.split(CLAUSE_START);
  const clause = clauses.at(-1) ?? "";
  const named = clauses.map((words) => subjects.in(words)).findLast(({ length }) => length) ?? [];
  const [timeBefore, timeAfter] = [timeIn(clause), timeIn(after)];
  const isNow = timeIn(`${clause} ${after}`).isNow;
  return {
    subjects: [...named, ...subjects.in(after)],
    measures: measuresIn(`${clause} ; ${after}`),
    time: {
      ...(isDated(timeAfter) ? timeAfter : timeBefore),
      span: timeAfter.span ?? timeBefore.span,
      quarter: timeAfter.quarter ?? timeBefore.quarter,
      isNow,
    },
  };
}

function carriedTopic(previous: Topic, before: string, outer: Topic): Topic {
  const isSameMeasure = before.replace(JOINING, "") === "";
  const isSameTime = isSameMeasure && !COMPARING.test(before) && !/\bto\b/.test(before);
  return {
    subjects: previous.subjects,
    measures: isSameMeasure ? previous.measures : outer.measures,
    time: isSameTime ? previous.time : { span: isSameMeasure ? previous.time.span : undefined },
  };
}

/** "A and B are at 1 and 2, respectively." It may be the times or the measures that take turns, so those stay open. */
function takenInTurn(named: string[], amounts: readonly Figure[], figure: Figure): Partial<Topic> {
  const alike = amounts.filter(({ unit }) => unit === figure.unit);
  const turn = alike.indexOf(figure);
  return { time: {}, subjects: named.length === alike.length ? named.slice(turn, turn + 1) : named };
}
