// Who or what a figure is about. A subject is a symbol in capitals, or else a name in lower case.
import type { Evidence } from "../../lib.ts";
import { measuresIn } from "./measures.ts";
import { recordsIn } from "./records.ts";
import { MONTH } from "./times.ts";

const MAX_GUESSES = 30;
const WORDS = /[\p{L}\d][\p{L}\d&/]*(?:[.-][A-Z]+\b)?/gu;
const NAMES = /\b[A-Z][a-z]{2,}\b/g;
export const SYMBOL = /^[A-Z][A-Z\d]{0,5}(?:[.-][A-Z]{1,4})?$/;
const NO_NAME = new RegExp(
  `^(?:${MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Today|Yesterday|The|Th?[ai][st]|There|Here|What|Let|Its?|Your?|We|My|Our|Both|Each|All|Company|A|I|OK|US|UK|EU|USA|USD|EUR|GBP|UTC|ES?T|AI|CEO|CFO|ETF|IPO|SEC|GDP|RSI|MACD|[SE]MA|GAAP|IFRS|EBIT(?:DA)?|TTM|YTD|YOY|YoY|RO[AEI]|NAV|P/?E|P[&/]L|R&D|FY\\d*|[QH]\\d|NYSE|URL|[BMK])$`,
);
/** A word that begins with a capital and does what a company does. */
const ACTING =
  /(?<![\w&/-])([A-Z][\w&]+)(?=(['’]s\b| (?:shares|stock|trades|closed|is (?:now |currently )?(?:trading|priced|at)\b))|(?::| at) [$€£]| (?:is|was|has|had|rose|fell|gained|dropped|grew|earned|posted|costs|jumped|slipped|lost)\b)/g;
/** A brief gives a symbol beside a number, or with its name in brackets. */
const LISTED =
  /(?<![\w&/-])([A-Z]{1,5}(?:[.-][A-Z]{1,4})?)(?: \(([A-Z\d][^()\n]{1,60})\)|(?= (?:at )?\$?-?\d))/g;
/** After one of these, a sentence may have moved on to something that has no symbol. */
const SOMETHING_ELSE =
  /^(?:benchmark|index|portfolio|mix|strategy|rivals?|peers?|sector|industry|others?|rest)$/;

/** The subjects that a task's evidence knows, and the words that name them. */
export class Subjects {
  readonly #names = new Map<string, string | undefined>();
  /** By a word in lower case. A company's word counts only with a capital, so that "target" is not Target. */
  readonly #byWord = new Map<string, { subjects: string[]; inAnyCase: boolean }>();

  constructor(evidence: readonly Evidence[]) {
    for (const one of evidence) {
      if (one.from === "brief")
        for (const [, symbol = "", name] of one.text.matchAll(LISTED))
          if (name || !NO_NAME.test(symbol)) this.add(symbol, name);
      for (const { symbol, name } of recordsIn(one))
        if (typeof symbol === "string") this.add(symbol, typeof name === "string" ? name : undefined);
    }
  }

  add(symbol: string, name?: string): void {
    if (this.#names.get(symbol)) return;
    const isPair = symbol.endsWith("-USD");
    this.#names.set(symbol, name === symbol ? undefined : name);
    if (isPair) this.#addWord(symbol.slice(0, -4), symbol, false);
    const first = name !== symbol && name?.replace(/^the /i, "").match(WORDS)?.[0];
    if (first && first.length > 1) this.#addWord(first, symbol, isPair);
  }

  /** Adds a thing that has a name and no symbol, such as an item on a bill. Any long word of its name will do. */
  addThing(name: string): string {
    const subject = name.toLowerCase();
    for (const word of name.match(WORDS) ?? [])
      if (word.length > 3 && measuresIn(word).length === 0) this.#addWord(word, subject, true);
    return subject;
  }

  /** Adds the names in a text that no record has. The evidence shows which capitals only begin a sentence. */
  guessFrom(text: string, evidence: string): void {
    const prose = `${text}\n${evidence}`;
    const isNew = ([, word = ""]: RegExpExecArray) => this.#isNew(word);
    for (const [, word = "", isSure] of [...text.matchAll(ACTING)].filter(isNew).slice(0, MAX_GUESSES)) {
      const lower = word.toLowerCase();
      if (SYMBOL.test(word) && (isSure || !evidence.includes(word))) this.add(word);
      else if (!prose.includes(` ${lower} `) && (isSure || new RegExp(`[a-z,:] ${word}\\b`).test(prose)))
        this.#addWord(word, lower, false);
    }
  }

  /** Adds the names that a task was asked about or searched for, and the companies that its pages are titled after. */
  guessFromPages(asked: string, pages: string): void {
    const titles = (pages.match(/(?:"title":"|^Title: )[^"\n]*/gm) ?? []).join(" ");
    const companies = (titles.match(NAMES) ?? [])
      .slice(0, MAX_GUESSES)
      .filter((word) => pages.includes(`${word} shares `));
    for (const word of [...new Set([...companies, ...(asked.match(NAMES) ?? [])])].slice(0, MAX_GUESSES)) {
      const lower = word.toLowerCase();
      if (
        this.#isNew(word) &&
        !pages.includes(` ${lower}`) &&
        new RegExp(`${word}(?:['’]s)? [a-z]`).test(pages)
      )
        this.#addWord(word, lower, false);
    }
  }

  nameOf(subject: string): string | undefined {
    return this.#names.get(subject);
  }

  /** The subjects that some words name, in order. */
  in(words: string): string[] {
    return [...new Set((words.match(WORDS) ?? []).flatMap((word) => this.#named(word)))];
  }

  /** Whether the words go on, after the last subject that they name, to something that may be another. */
  turnElsewhere(words: string): boolean {
    const all = words.match(WORDS) ?? [];
    const last = all.findLastIndex((word) => this.#named(word).length > 0);
    const isOther = (word: string) => /^(?:S&P|Dow|Nasdaq|Russell)$/i.test(word) || SOMETHING_ELSE.test(word);
    return all.slice(last + 1).some(isOther) || /\bthe (?:\w+ )?market\b(?! cap)/.test(words);
  }

  /** Words that name no subject may be about any. A symbol whose name is unknown may go by any name. */
  mayBeSame(one: readonly string[], other: readonly string[]): boolean {
    const isNameless = (subject: string) => this.#names.has(subject) && !this.#names.get(subject);
    const mayName = (symbol: string, name: string) => isNameless(symbol) && !this.#names.has(name);
    return (
      one.length === 0 ||
      other.length === 0 ||
      one.some((a) => other.some((b) => a === b || mayName(a, b) || mayName(b, a)))
    );
  }

  #isNew(word: string): boolean {
    return !NO_NAME.test(word) && measuresIn(word).length === 0 && this.#named(word).length === 0;
  }

  #addWord(word: string, subject: string, inAnyCase: boolean): void {
    const known = this.#byWord.get(word.toLowerCase())?.subjects ?? [];
    if (!known.includes(subject))
      this.#byWord.set(word.toLowerCase(), { subjects: [...known, subject], inAnyCase });
  }

  #named(word: string): string[] {
    const lower = word.toLowerCase();
    const entry = this.#byWord.get(lower) ?? this.#byWord.get(lower.replace(/s$/, ""));
    if (word === lower) return entry?.inAnyCase ? entry.subjects : [];
    if (this.#names.has(word) && !/^[AI]$/.test(word)) return [word];
    if (NO_NAME.test(word)) return [];
    if (entry || SYMBOL.test(word)) return entry?.subjects ?? [];
    return [...this.#names.keys()].filter((symbol) => abbreviates(symbol, lower));
  }
}

/** Most symbols are some of their name's letters in order, as MSFT is of Microsoft. */
function abbreviates(symbol: string, name: string): boolean {
  if (symbol[0]?.toLowerCase() !== name[0] || measuresIn(name).length > 0) return false;
  const letters = symbol.replace(/-.*|[^A-Z]/g, "").replace(/(.)\1/g, "$1");
  return letters.length >= 3 && new RegExp(`^${[...letters].join(".{0,4}")}`, "i").test(name);
}
