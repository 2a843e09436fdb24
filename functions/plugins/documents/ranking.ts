// Scores sections against a question: BM25 over words and phrases, and how surely each is a part that was asked for.
import { pacer } from "../../lib.ts";
import type { WordIndex } from "./document.ts";
import type { Clue, Question } from "./question.ts";
import { LINE_MARKS } from "./words.ts";

/** BM25's constants: how soon repeats stop counting, and how much a section's length counts against it. */
const [SATURATION, LENGTH_PENALTY] = [1.2, 0.6];
/** A phrase counts as this many where it starts a heading or a table's row. */
const LEADING_COUNT = 3;
/** With its title, this share of the most lines makes a section the part. Without, it gets at most that likeness. */
const [TITLED_SHARE, UNTITLED_LIKENESS] = [2 / 3, 0.8];
/** The title of a part that has lines stands within this many characters of the index from its section's start. */
const TITLE_REACH = 350;
const SECTIONS_A_PART = 2;
const MIN_PREFIX_CHARACTERS = 3;
const SEARCHED_BETWEEN_PAUSES = 8 * 1024 * 1024;

export interface Ranking {
  /** The sections that match, best first, each by its position among all the indexes' sections. */
  order: number[];
  /** The strings that were found in the index, with what each is worth. */
  found: { strings: string[]; worth: number }[];
}

export async function rank(indexes: readonly WordIndex[], { clues, parts }: Question): Promise<Ranking> {
  const sections = new Sections(indexes);
  const scores = sections.zeros();
  const found: Ranking["found"] = [];
  for (const clue of clues) {
    const { strings, counts } = await countsOf(sections, clue);
    const holders = counts.reduce((sum, count) => sum + Math.sign(count), 0);
    if (holders === 0) continue;
    const worth = clue.weight * Math.log(1 + (counts.length - holders + 0.5) / (holders + 0.5));
    found.push({ strings, worth });
    counts.forEach((count, section) => {
      const length = 1 - LENGTH_PENALTY + LENGTH_PENALTY * (sections.relativeLengths[section] ?? 1);
      add(scores, section, (worth * count) / (count + SATURATION * length));
    });
  }
  const best = largest(scores) || 1;
  const matches = scores.map((score) => score / best);
  const totals = matches.slice();
  for (const part of parts) {
    const likeness = await likenessTo(sections, part);
    const strength = (section: number) => (matches[section] ?? 0) / 2 + (likeness[section] ?? 0);
    const alike = [...likeness.keys()].filter((section) => likeness[section]);
    // Only the likeliest are lifted, so that the others leave room for a section that has the query's own words.
    for (const section of alike
      .sort((left, right) => strength(right) - strength(left))
      .slice(0, SECTIONS_A_PART * indexes.length)) {
      const lifted = (matches[section] ?? 0) + part.weight * (likeness[section] ?? 0);
      totals[section] = Math.max(totals[section] ?? 0, lifted);
    }
  }
  const total = (section: number) => totals[section] ?? 0;
  const order = [...scores.keys()].filter((section) => total(section) > 0);
  return { order: order.sort((left, right) => total(right) - total(left)), found };
}

async function countsOf(sections: Sections, { phrases, isWord }: Clue) {
  const counts = sections.zeros();
  const count = (strings: string[]) =>
    sections.find(strings, ({ section, leads }) => add(counts, section, leads ? LEADING_COUNT : 1));
  let strings = phrases.map((phrase) => ` ${phrase} `);
  await count(strings);
  if (isWord && largest(counts) === 0) {
    strings = phrases
      .filter((word) => word.length >= MIN_PREFIX_CHARACTERS && !/^\d/.test(word))
      .map((word) => ` ${word}`);
    await count(strings);
  }
  return { strings, counts };
}

/** From 0 to 1 for each section. A note may have the title and a summary some lines, but the part has both. */
async function likenessTo(
  sections: Sections,
  { titles, lines }: Question["parts"][number],
): Promise<Float64Array> {
  const [titled, lineCounts] = [sections.zeros(), sections.zeros()];
  for (const title of titles) {
    await sections.find([` ${title} `], ({ section, offset, line }) => {
      if ((offset < TITLE_REACH || lines.length === 0) && isTitleLine(line(), title)) titled[section] = 1;
    });
  }
  for (const line of lines) {
    let counted = -1;
    await sections.find([` ${line} `], ({ section, leads }) => {
      if (!leads || section === counted) return;
      add(lineCounts, section, 1);
      counted = section;
    });
  }
  // A document that lacks the part still has a best section, so that is measured against a few lines at least.
  const most = Math.max(largest(lineCounts), Math.min(lines.length, 5));
  return lineCounts.map((count, section) => {
    const share = most ? count / most : 1;
    return titled[section]
      ? Math.min(1, share / TITLED_SHARE)
      : lines.length
        ? UNTITLED_LIKENESS * share ** 2
        : 0;
  });
}

/** A sentence may mention a title, and a table of contents gives it with a page number. */
function isTitleLine(line: string, title: string): boolean {
  const isSentence = line.startsWith(LINE_MARKS.prose) && line.length > title.length + "item 10 . ".length;
  return !isSentence && !/ \d{1,3} $/.test(line);
}

interface Hit {
  section: number;
  /** From the section's start. */
  offset: number;
  /** It starts a heading or a table's row. */
  leads: boolean;
  /** Gives its line of the index. */
  line(): string;
}

/** The sections of several indexes, numbered in one row. */
class Sections {
  /** Each section's length, where the average is 1. */
  readonly relativeLengths: number[];
  readonly #indexes: readonly WordIndex[];
  readonly #pace = pacer(SEARCHED_BETWEEN_PAUSES);

  constructor(indexes: readonly WordIndex[]) {
    this.#indexes = indexes;
    const lengths = indexes.flatMap(({ ends }) => ends.map((end, section) => end - (ends[section - 1] ?? 0)));
    const average = lengths.reduce((sum, length) => sum + length, 0) / lengths.length || 1;
    this.relativeLengths = lengths.map((length) => length / average);
  }

  zeros(): Float64Array {
    return new Float64Array(this.relativeLengths.length);
  }

  async find(strings: readonly string[], onHit: (hit: Hit) => void): Promise<void> {
    for (const string of strings) {
      let [before, searched] = [0, 0];
      for (const { words, ends } of this.#indexes) {
        let section = 0;
        for (let at = words.indexOf(string); at >= 0; at = words.indexOf(string, at + 1)) {
          while ((ends[section] ?? at + 1) <= at) section++;
          const leads = words[at - 1] === LINE_MARKS.row || words[at - 1] === LINE_MARKS.heading;
          const line = () => words.slice(words.lastIndexOf("\n", at) + 1, words.indexOf("\n", at));
          onHit({ section: before + section, offset: at - (ends[section - 1] ?? 0), leads, line });
        }
        before += ends.length;
        searched += words.length;
      }
      await this.#pace(searched);
    }
  }
}

function add(totals: Float64Array, position: number, amount: number): void {
  totals[position] = (totals[position] ?? 0) + amount;
}

const largest = (values: Float64Array) => values.reduce((most, value) => Math.max(most, value), 0);
