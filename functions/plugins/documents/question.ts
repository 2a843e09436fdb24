// Turns a query into what to look for.
import type { Glossary, Part } from "./glossary.ts";
import { wordReader } from "./words.ts";

/** Ranking runs on the main thread and searches once for each phrase, so a query's words are bounded. */
const MAX_WORDS = 120;
const WEIGHTS = { word: 1, aside: 0.1, pair: 0.6, term: 2, namedPart: 1.3, impliedPart: 0.75 };

const COMMON_WORDS = `a about after all also am among an any are as at be because been before being between both but
  by can could did do does doing during each for from had has have he her here his how i if in into is it its like many
  me much my no not on only or other our out over please she should so some such than that their them then there these
  they this those to us was we were what when where whether which while who whom why will with within would you your`;

/** One thing to look for. Its phrases are words in the index's form, and any of them will do. */
export interface Clue {
  phrases: string[];
  weight: number;
  /** It is one of the query's own words. If no text has it, the words that start with it count. */
  isWord?: boolean;
}

export interface Question {
  clues: Clue[];
  /** The parts where the answer is likely to be, with their phrases in the index's form. */
  parts: (Pick<Part, "titles" | "lines"> & { weight: number })[];
}

export function questionOf(query: string, glossary?: Glossary): Question {
  const wordsOf = wordReader();
  const phraseOf = (text: string) => wordsOf(text).join(" ");
  const words = wordsOf(query).slice(0, MAX_WORDS);
  const common = new Set(wordsOf(COMMON_WORDS));
  // In capitals, a common word is a name, such as IT.
  for (const name of wordsOf(query.match(/\b[A-Z]{2,}\b/g)?.join(" ") ?? "")) common.delete(name);
  if (words.every((word) => common.has(word))) common.clear();
  const asides = new Set(glossary?.asides.flatMap(wordsOf));
  const isTelling = (word = "") => word !== "" && !common.has(word) && !asides.has(word);
  const pairs = words.flatMap((word, at) =>
    isTelling(word) && isTelling(words[at + 1]) ? `${word} ${words[at + 1]}` : [],
  );
  const clues: Clue[] = [
    ...[...new Set(words).difference(common)].map((word) => ({
      phrases: [word],
      weight: asides.has(word) ? WEIGHTS.aside : WEIGHTS.word,
      isWord: true,
    })),
    ...[...new Set(pairs)].map((pair) => ({ phrases: [pair], weight: WEIGHTS.pair })),
  ];
  if (!glossary) return { clues, parts: [] };

  const isAsked = askedIn(words, glossary, phraseOf);
  const terms = glossary.terms.filter(isAsked);
  const implied = new Set(terms.flatMap(({ parts = [] }) => parts));
  const parts = Object.entries(glossary.parts)
    .filter(([name, part]) => isAsked(part) || implied.has(name))
    .map(([, part]) => ({
      titles: part.titles.map(phraseOf),
      lines: part.lines.map(phraseOf),
      weight: isAsked(part) ? WEIGHTS.namedPart : WEIGHTS.impliedPart,
    }));
  const written = terms.map(({ written }) => ({
    phrases: [...new Set(written.map(phraseOf))],
    weight: WEIGHTS.term,
  }));
  return { clues: [...clues, ...written], parts };
}

/** The longest name wins, so that "cost of sales" does not also ask for sales. */
function askedIn(words: string[], { parts, terms }: Glossary, phraseOf: (text: string) => string) {
  const names = [...Object.values(parts), ...terms].flatMap(({ asked }) => asked.map(phraseOf));
  const found = new Set<string>();
  let rest = ` ${words.join("  ")} `;
  for (const name of names.sort((shorter, longer) => longer.length - shorter.length)) {
    const spaced = ` ${name.replaceAll(" ", "  ")} `;
    if (rest.includes(spaced)) found.add(name);
    rest = rest.replaceAll(spaced, " - ");
  }
  return ({ asked }: Pick<Part, "asked">) => asked.some((name) => found.has(phraseOf(name)));
}
