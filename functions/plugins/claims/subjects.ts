// Who or what a figure is about. A subject is a symbol in capitals, or else a name in lower case.
import type { Evidence } from "../../lib.ts";
import { measuresIn } from "./measures.ts";
import { NO_NAME, namesIn, SYMBOL } from "./names.ts";
import { recordsIn } from "./records.ts";

const MAX_GUESSES = 30;
const COINS: Record<string, string> = { "BTC-USD": "bitcoin", "ETH-USD": "ether" };
const WORDS = /[\p{L}\d][\p{L}\d&/]*(?:[.-][A-Z]+\b)?/gu;
/** A brief gives a symbol beside a number, or with its name in brackets. */
const LISTED =
  /(?<![\w&/-])([A-Z]{1,5}(?:[.-][A-Z]{1,4})?)(?: \(([A-Z\d][^()\n]{1,60})\)|(?= (?:at )?\$?-?\d|, (?:limit|stop|open|price)\b))/g;
/** After one of these, a sentence may have moved on to something that has no symbol. */
const SOMETHING_ELSE =
  /^(?:benchmark|index|portfolio|mix|strategy|rivals?|peers?|sector|industry|others?|rest)$/;

/** The subjects that a task's evidence knows, and the words that name them. */
export class Subjects {
  readonly #names = new Map<string, string | undefined>();
  /** By a word in lower case. A company's word counts only with a capital, so that "target" is not Target. */
  readonly #byWord = new Map<string, { subjects: string[]; inAnyCase: boolean }>();
  /** The guessed names that have shares or belongings, or that a page is titled after. */
  readonly #companies = new Set<string>();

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
    if (isPair)
      for (const word of [symbol.slice(0, -4), COINS[symbol] ?? []].flat())
        this.#addWord(word, symbol, word === COINS[symbol]);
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

  /** Adds the names in an answer and its evidence that no record has. */
  guessFrom(text: string, evidence: string): void {
    const { tickers, names } = namesIn(text, evidence);
    for (const { symbol, name } of tickers.slice(0, MAX_GUESSES))
      if (!this.#names.has(symbol) && this.in(name).length === 0) this.add(symbol, name);
    for (const { word, isCompany } of names.filter(({ word }) => this.#isNew(word)).take(MAX_GUESSES)) {
      // People say "Lilly" for Eli Lilly, and "KLA" for KLAC.
      const [known] =
        this.#names
          .entries()
          .find(([symbol, name]) => symbol.startsWith(word) || name?.split(" ").includes(word)) ?? [];
      if (!known && SYMBOL.test(word)) this.add(word);
      else this.#addWord(word, known ?? word.toLowerCase(), false);
      if (isCompany) this.#companies.add(word.toLowerCase());
    }
  }

  /** Whether it is a company or the like, as against a word that may name a part or a product of one. */
  isTopic(subject: string): boolean {
    return this.#names.has(subject) || this.#companies.has(subject);
  }

  nameOf(subject: string): string | undefined {
    return this.#names.get(subject);
  }

  /** The subjects that some words name, in order. */
  in(words: string): string[] {
    return [...new Set((words.match(WORDS) ?? []).flatMap((word) => this.#named(word)))];
  }

  /** The words, less the whole name of each subject of a kind. */
  without(words: string, kind = /^/): string {
    let nameEnd = -2;
    return words.replace(WORDS, (word, at: number) => {
      const goesOn = at === nameEnd + 1 && words[nameEnd] === " " && this.#isInName(word);
      if (!goesOn && !this.#named(word).some((subject) => kind.test(subject))) return word;
      nameEnd = at + word.length;
      return "";
    });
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

  #isInName(word: string): boolean {
    return /^[A-Z]/.test(word) && this.#names.values().some((name) => name?.includes(word));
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
  return (
    letters.length >= 3 &&
    letters.length <= 6 &&
    new RegExp(`^${[...letters].join(".{0,4}")}`, "i").test(name)
  );
}
