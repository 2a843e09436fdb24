// Finds the figures of a text, with the sentence, row and headings of each. An answer and a page are read by the same rules.
import { CODES, type Figure, figuresIn, scaleOf } from "./figures.ts";
import { withoutLinks } from "./links.ts";
import { measuresIn } from "./measures.ts";
import {
  COMPARING,
  MAX_WORDS_LENGTH,
  type Meaning,
  readSentence,
  type Surroundings,
  termsOf,
  topicOf,
  within,
} from "./sentences.ts";
import type { Subjects } from "./subjects.ts";
import { hasAmount, headingsOver, isRow } from "./tables.ts";
import { termsIn } from "./terms.ts";
import { MONTH } from "./times.ts";

export interface Statement {
  figure: Figure;
  line: string;
  /** The same for the cells of one column of one table. */
  column: string | undefined;
  /** The scales that a heading such as "in millions", or the other end of a range, may give it. */
  scales: number[];
  /** It is the first of two that share a scale, as in "$2 to $3 billion". */
  opensRange: boolean;
  /** It is worked out on demand, since few of a long page's figures are ever looked at. */
  meaning(): Meaning;
}

const NO_TOPIC: Surroundings = { subjects: [], measures: [], time: {}, context: [] };
const MAX_LINES_ABOVE = 60;
/** A line is read as a whole, so a very long one is cut, at a sentence's end if it has one. */
const LINE_PARTS = /.{1,1500}$|.{1,1500}[.;] |.{1,1500} |.{1,1500}/gs;
const STATED_SCALE = new RegExp(
  [
    String.raw`(?:\b[Ii]n |\(|[$€£¥] ?|\b(?:${CODES}) )([Tt]housand|[MBmb]illion|crore)s?\b`,
    String.raw`(?:[$€£¥₹]|\b(?:${CODES})|\(R|\((?=[a-z]))(?: in)? ?(bn|mn?|[MBbk])\b(?! *\d)`,
    String.raw`(?:\b1|[$ (])['’]?(000)s?(?=[ )|]|$)(?<=['’]000s?|\$000s?)`,
  ].join("|"),
);
const SENTENCE_END = new RegExp(
  String.raw`(?<!\b(?:${MONTH}|Inc|Corp|Co|Ltd|vs|approx|U\.S|e\.g))[.!?]["”)]? +(?=[^a-z])`,
  "g",
);
const GOES_ON = /^\W*(?:It|Its|That|This|They|Their|The (?:stock|shares?|company|firm|price)|Shares)\b/;
const LABELLED = /^[^:.]{1,40}: .*\d/;
const LIST_ITEM = /^\s*(?:[-•+]|\d+[.)])\s/;

export function statementsIn(text: string, subjects: Subjects): Statement[] {
  const lines = withoutLinks(text)
    .replace(/^( *)\* /gm, "$1- ")
    .replace(/\*\*|`/g, "")
    .replace(/[\u00a0\u202f]/g, " ")
    .split("\n")
    .flatMap((line) => line.match(LINE_PARTS) ?? "");
  const scalesByLine = lines.map(scaleStatedIn);
  const all = [...new Set(scalesByLine)].filter((scale) => scale !== undefined);
  let [tableStart, latest] = [0, all[0]];
  return lines.flatMap((line, row) => {
    if (!isRow(line)) tableStart = row + 1;
    const figures = figuresIn(line);
    // A row's own scale, as in "Backlog (in thousands)", is not that of the rows below.
    if (!(isRow(line) && hasAmount(line))) latest = scalesByLine[row] ?? latest;
    const stated = [...new Set([scalesByLine[row] ?? latest ?? [], all].flat())];
    let meanings: Map<Figure, Meaning> | undefined;
    return figures.map((figure, index) => {
      const next = figures[index + 1];
      const opensRange =
        next && next.scale !== 1 && /^ ?(?:[-–]|to|and) ?$/.test(line.slice(figure.end, next.start));
      return {
        figure,
        line,
        opensRange: Boolean(opensRange),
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

function scaleStatedIn(line: string): number | undefined {
  const [, word, letters, zeros] = STATED_SCALE.exec(line) ?? [];
  return zeros ? 1000 : (word ?? letters) ? scaleOf(word ?? letters) : undefined;
}

/** What the line above a list or a table says, or else the heading that a line stands under. */
function headingTopic(lines: readonly string[], row: number, subjects: Subjects): Surroundings {
  const line = lines[row] ?? "";
  const indentOf = (text: string) => text.search(/\S/);
  const isItem = (text: string) => LIST_ITEM.test(text) || LABELLED.test(text);
  const isSibling = (other: string) =>
    !other.trim() ||
    isRow(other) ||
    (LIST_ITEM.test(other) ? indentOf(other) >= indentOf(line) : LABELLED.test(other) && LABELLED.test(line));
  const above =
    lines.slice(Math.max(0, row - MAX_LINES_ABOVE), row).findLast((other) => !isSibling(other)) ?? "";
  const context = termsOf(above.slice(-MAX_WORDS_LENGTH), subjects);
  const isHeading = above.startsWith("#") || (above.length < 120 && !/[.!?]\s*$/.test(above));
  if (!isHeading || !(isItem(line) || isRow(line) || above.startsWith("#"))) return { ...NO_TOPIC, context };
  const { time, measures, ...topic } = topicOf(above, subjects);
  // "Apple's price today:" may head a list that has yesterday's close and the volume too.
  const isBare = termsIn(subjects.without(line)).length === 0;
  const isOwnTime = COMPARING.test(line.split(/\d/, 1)[0] ?? "") || isRow(line) || time.day;
  return {
    ...topic,
    context,
    measures: isBare ? measures : [],
    time: isOwnTime ? { span: time.span } : { ...time, isNow: false },
  };
}

function readRow(lines: readonly string[], row: number, figures: readonly Figure[], subjects: Subjects) {
  const line = lines[row] ?? "";
  const cells = line.split("|");
  const { columns, section, start: top } = headingsOver(lines, row);
  const first = cells.findIndex((cell) => cell.trim());
  const label = cells.filter((cell, at) => at === first || (at <= first + 2 && !hasAmount(cell))).join(" ");
  const overTable = headingTopic(lines, top, subjects);
  const corner = columns.map((heading) => heading[first]).join(" ");
  // A division's row mostly stands under that of the figure which it is a part of.
  const whole = lines
    .slice(top, row)
    .map((other) => other.split("|")[first] ?? "")
    .findLast((other) => measuresIn(other).length > 0);
  const context = [...overTable.context, ...termsOf(`${corner} ${whole ?? ""}`, subjects)];
  const ofTable = within({ ...overTable, measures: [] }, topicOf(section, subjects));
  const ofRow = within(ofTable, topicOf(label, subjects));
  const meanings = new Map<Figure, Meaning>();
  let start = 0;
  for (const [column, cell] of cells.entries()) {
    const end = start + cell.length;
    const inCell = figures.filter((figure) => figure.start >= start && figure.start < end);
    const heading = inCell.length ? columns.map((other) => other[column]).join(" ") : "";
    const outer = {
      ...within(ofRow, topicOf(heading, subjects)),
      label: termsOf(`${label} ${heading} ${section}`, subjects),
      context,
    };
    for (const [figure, meaning] of readSentence(line, [start, end], inCell, outer, subjects)) {
      const before = `${label} ${heading} ${meaning.before}`;
      const sign = meaning.sign || Number(isBracketed(line, figure)) * -1;
      meanings.set(figure, { ...meaning, sign, before, namesSubject: true, sentence: `${heading} ${line}` });
    }
    start = end + 1;
  }
  return meanings;
}

/** As accounts write a negative amount. */
const isBracketed = (line: string, { start, end }: Figure) =>
  /\|\s*[$€£]?\s*\($/.test(line.slice(0, start)) && line[end] === ")";

function readProse(lines: readonly string[], row: number, figures: readonly Figure[], subjects: Subjects) {
  const line = lines[row] ?? "";
  const heading = headingTopic(lines, row, subjects);
  const ends = [...line.matchAll(SENTENCE_END)].map((match) => match.index + match[0].length);
  const meanings = new Map<Figure, Meaning>();
  let [start, carried, context] = [0, heading.subjects, heading.context];
  for (const end of [...ends, line.length]) {
    const sentence = line.slice(start, end);
    const goesOn = start === 0 || GOES_ON.test(sentence) || measuresIn(sentence.slice(0, 20)).length > 0;
    const outer = { ...(start === 0 ? heading : NO_TOPIC), subjects: goesOn ? carried : [], context };
    const inSentence = figures.filter((figure) => figure.start >= start && figure.start < end);
    for (const entry of readSentence(line, [start, end], inSentence, outer, subjects)) meanings.set(...entry);
    const named = subjects.in(sentence);
    [start, carried] = [end, named.length ? named : outer.subjects];
    context = termsOf(sentence, subjects);
  }
  return meanings;
}
