// Reads what a sentence, or a table's cell, says of each of its figures.
import { signIn } from "./directions.ts";
import type { Figure } from "./figures.ts";
import { measuresIn } from "./measures.ts";
import { SYMBOL } from "./names.ts";
import type { Subjects } from "./subjects.ts";
import { labelOf, termsIn, type Wording, wordingOf } from "./terms.ts";
import { DATES, type Standing, standingIn, type Time, timeIn } from "./times.ts";

export interface Topic {
  subjects: string[];
  measures: string[];
  time: Time;
  standing?: Standing | undefined;
}

/** What a sentence takes from outside itself: from a heading, or from its row and column. */
export interface Surroundings extends Topic {
  /** The terms that name a cell. */
  label?: string[];
  context: string[];
}

export interface Meaning extends Topic {
  wording: Wording;
  sign: number;
  /** Its own words name the subject, which is otherwise carried over from earlier ones. */
  namesSubject: boolean;
  /** The same for its time. */
  namesTime: boolean;
  /** The words since the figure before it, and those after it that belong to it. */
  before: string;
  after: string;
  /** Its sentence. For a cell, that is its column's heading and its row. */
  sentence: string;
}

/** No sentence needs more, and it bounds the work on a text that never ends one. */
export const MAX_WORDS_LENGTH = 300;
/** The words after a figure belong to it up to here. */
const TAIL_END =
  /(?<!\d),|,(?! \d{4}\b)|[;:=—>]|\((?![\w ]+\))| - |\b(?:and|but|while|whereas|or|vs|versus|against|compared|than|from|to|with|after|before|up|down|which|as(?! of)|so|less|plus|minus|giving|leaving|on (?=[a-z]{4}))\b/;
const CLAUSE_START = /;|, (?:and|so)\b|\b(?:but|while|whereas|although)\b/;
export const COMPARING =
  /\b(?:from|vs|versus|against|compared|than|after|before|ago|earlier|prior|previous)\b/i;
/** Between two figures, these words alone leave the measure as it was. */
const JOINING = new RegExp(
  String.raw`${DATES}|\b(?:up|down|to|from|or|vs|versus|against|compared|with|than|and|in|for|of|by|an?|the|about|roughly|fiscal|year|quarter|last|ago|earlier|faster|slower|increase|decrease|s|[A-Z]\w*|\d+)\b|\W`,
  "g",
);
const SPENDING = /\b(?:spen[dt]|invest)\w*(?: \w+)? $/;
const WHENCE =
  /(?<=^ )(?:from|to|with)(?= (?:the )?[A-Za-z][\w-]+(?: [A-Za-z-]+)?(?:[,.;]| and |$))(?! (?:an?|last|about) )/;
const YEARLY_RATE = /^ (?:a|per) year\b/;
const OF_SALES = /^ of (?:its |their )?(?:sales|revenues?)\b/;
const BEFORE_A_RIVAL = /\b(?:vs|versus|against|compared)\b/;

export function topicOf(words: string, subjects: Subjects): Topic {
  return {
    subjects: subjects.in(words),
    measures: measuresIn(subjects.without(words, SYMBOL)),
    time: timeIn(words),
    standing: standingIn(words),
  };
}

/** A known company's name is not among them. A name that was only guessed may be a division or a product, and is. */
export const termsOf = (words: string, subjects: Subjects) => termsIn(subjects.without(words, SYMBOL));

const either = <Item>(first: Item[], second: Item[]) => (first.length ? first : second);
const isDated = ({ year, day }: Time) => Boolean(year ?? day);

export function within(outer: Topic, inner: Topic): Topic {
  const time = isDated(inner.time) || inner.time.isNow ? inner.time : outer.time;
  return {
    subjects: either(inner.subjects, outer.subjects),
    measures: either(inner.measures, outer.measures),
    standing: inner.standing ?? outer.standing,
    time: {
      ...time,
      span: inner.time.span ?? outer.time.span,
      quarter: inner.time.span ? inner.time.quarter : time.quarter,
    },
  };
}

/** Gives each figure the words around it. What those leave unsaid comes from an earlier figure, or from `outer`. */
export function readSentence(
  line: string,
  [start, end]: [number, number],
  figures: readonly Figure[],
  outer: Surroundings,
  subjects: Subjects,
): Map<Figure, Meaning> {
  const meanings = new Map<Figure, Meaning>();
  if (figures.length === 0) return meanings;
  const sentence = line.slice(start, end);
  const inSentence = termsOf(sentence, subjects);
  const amounts = figures.filter(({ unit }) => unit !== "count");
  const inTurn = sentence.includes("respectively") ? subjects.in(sentence) : undefined;
  let from = start;
  for (const figure of figures) {
    const [isCount, isPercentage] = [figure.unit === "count", figure.unit === "percent"];
    const next = amounts.find((other) => other.start > figure.start);
    const before = line.slice(Math.max(from, figure.start - MAX_WORDS_LENGTH), figure.start);
    const rest = line.slice(figure.end, Math.min(next?.start ?? end, figure.end + MAX_WORDS_LENGTH));
    const after = rest.slice(0, tailLength(before, rest) ?? (next && !isCount ? 0 : undefined));
    // In "15% of sales", the sales are the whole that the figure is a part of, and not what it measures.
    const own = ownTopic(before, isPercentage ? after.replace(OF_SALES, "") : after, subjects);
    const earlier = isCount ? [] : amounts.filter((other) => other.start < figure.start);
    const previous = meanings.get(earlier.at(-1) as Figure);
    const antecedent = meanings.get(twinOf(figure, before, earlier) as Figure) ?? previous;
    const carried = previous && antecedent ? carriedTopic(previous, antecedent, before, after, outer) : outer;
    const topic = within(YEARLY_RATE.test(after) ? { ...carried, measures: [] } : carried, own);
    if (subjects.turnElsewhere(`${before} ${after}`)) topic.subjects = [];
    const namesSubject = own.subjects.length > 0;
    // "A's is 36% against 27%" gives the second figure to another subject: the sentence's, or else any.
    if (previous && !namesSubject && BEFORE_A_RIVAL.test(before)) {
      const others = subjects.in(sentence).filter((one) => !topic.subjects.includes(one));
      const isOpen = others.length === 0 && !/\w/.test(after) && !isDated(own.time);
      topic.subjects = isOpen ? [] : [...topic.subjects, ...others];
    }
    // In "A fell 3%, B 2% and C 1%", each goes the same way.
    const isListed =
      earlier.at(-1)?.unit === "percent" &&
      before.length < 40 &&
      !COMPARING.test(before) &&
      !CLAUSE_START.test(before);
    const ownWords = `${before.split(CLAUSE_START).at(-1)} ${after}`;
    meanings.set(figure, {
      ...{ ...topic, namesSubject, before, after, sentence },
      ...(inTurn && takenInTurn(inTurn, amounts, figure)),
      wording: wordingAround(ownWords, antecedent, inSentence, outer, subjects),
      sign: figure.sign || signIn(before, rest, isPercentage, isListed ? previous?.sign : 0),
      namesTime:
        isDated(own.time) || Boolean(own.time.span ?? outer.label) || (!previous && isDated(outer.time)),
    });
    if (!isCount) from = figure.end + after.length;
  }
  return meanings;
}

/** How much of the words after a figure belongs to it. It is undefined if nothing ends them. */
function tailLength(before: string, rest: string): number | undefined {
  if (before.endsWith("(") && rest.startsWith(")")) return 0;
  // What is spent "on" something is that thing, where a profit "on" sales is not. So is what comes "from" something with a name.
  const tail = SPENDING.test(before) ? rest.replace(/^ on /, " at ") : rest;
  return TAIL_END.exec(tail.replace(WHENCE, (word) => "_".repeat(word.length)))?.index;
}

/** A figure with no telling word of its own goes by those of the figure that it follows from. */
function wordingAround(
  ownWords: string,
  antecedent: Meaning | undefined,
  sentence: string[],
  { label = [], context }: Surroundings,
  subjects: Subjects,
): Wording {
  const named = antecedent ? labelOf(antecedent.wording) : [];
  const older = [...(antecedent?.wording ?? [])].flatMap(([term, at]) => (at === "earlier" ? term : []));
  return wordingOf({
    own: [...termsOf(ownWords, subjects), ...label],
    implied: termsIn(subjects.without(ownWords)).length ? [] : named,
    earlier: [...named, ...older],
    ...{ sentence, context },
  });
}

/** The figure that this one is set against, as $213 million is in "$213 million, or $1.47 a share, from $176 million". */
function twinOf({ unit, value }: Figure, before: string, earlier: readonly Figure[]): Figure | undefined {
  const isListed = (unit === "percent" ? /^\W*(?:and )?$/ : /^\W*(?:and|or)?\W*$/).test(before);
  if (!isListed && !COMPARING.test(before)) return undefined;
  return earlier.findLast(
    (other) => other.unit === unit && other.value < value * 20 && other.value > value / 20,
  );
}

function ownTopic(before: string, after: string, subjects: Subjects): Topic {
  const clauses = before.split(CLAUSE_START);
  const clause = clauses.at(-1) ?? "";
  const named = clauses.map((words) => subjects.in(words)).findLast(({ length }) => length) ?? [];
  const [timeBefore, timeAfter] = [timeIn(clause), timeIn(after)];
  const isNow = timeIn(`${clause} ${after}`).isNow;
  return {
    subjects: [...named, ...subjects.in(after)],
    measures: measuresIn(subjects.without(`${clause} ; ${after}`, SYMBOL)),
    standing: standingIn(`${clause} ; ${after}`),
    time: {
      ...(isDated(timeAfter) ? timeAfter : timeBefore),
      span: timeAfter.span ?? timeBefore.span,
      quarter: timeAfter.quarter ?? timeBefore.quarter,
      isNow,
    },
  };
}

function carriedTopic(
  previous: Topic,
  antecedent: Topic,
  before: string,
  after: string,
  outer: Topic,
): Topic {
  const isSameMeasure = before.replace(JOINING, "") === "";
  const isSameTime = isSameMeasure && !COMPARING.test(before) && !/\bto\b/.test(before);
  const goesOn = isSameTime || (previous.standing === "expected" && !CLAUSE_START.test(before));
  return {
    subjects: previous.subjects,
    measures: isSameMeasure && after.replace(JOINING, "") === "" ? antecedent.measures : outer.measures,
    time: isSameTime
      ? previous.time
      : { span: isSameMeasure || !CLAUSE_START.test(before) ? previous.time.span : undefined },
    standing: goesOn ? previous.standing : outer.standing,
  };
}

/** "A and B are at 1 and 2, respectively." It may be the times or the measures that take turns, so those stay open. */
function takenInTurn(named: string[], amounts: readonly Figure[], figure: Figure): Partial<Topic> {
  const alike = amounts.filter(({ unit }) => unit === figure.unit);
  const turn = alike.indexOf(figure);
  return { time: {}, subjects: named.length === alike.length ? named.slice(turn, turn + 1) : named };
}
