// The form in which words are compared, and the index that holds a document in that form.
import { stemmer } from "stemmer";
import type { WordIndex } from "./document.ts";
import { isRow } from "./grid.ts";

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const WORD = /\p{Ideographic}|\d+(?:[.,]\d+)*|[[\p{L}\p{M}]--\p{Ideographic}]+/gv;
/** Left out, so that "property and equipment" is also "property & equipment", and "company's" is "company". */
const SKIPPED = new Set(["and", "the", "of", "s"]);
const HEADING_CHARACTERS = 90;
const MAX_REMEMBERED_STEMS = 50_000;

/** What each line of the index starts with. */
export const LINE_MARKS = { row: "|", heading: "#", prose: "." } as const;

export const isHeading = (line: string): boolean =>
  line.length <= HEADING_CHARACTERS && /^\s*[^\p{Ll}\s]/u.test(line) && !/[.,;。]\s*$/.test(line);

/** Makes the function that gives a text's words without their case, accents, endings and thousands marks. */
export function wordReader(): (text: string) => string[] {
  const stems = new Map<string, string>();
  const stemOf = (word: string) => {
    let stem = stems.get(word);
    if (stem !== undefined) return stem;
    if (stems.size >= MAX_REMEMBERED_STEMS) stems.clear();
    const plain = word.normalize("NFKD").replace(/[\u0300-\u036f,]/g, "");
    stem = SKIPPED.has(plain) ? "" : withoutEnding(plain);
    stems.set(word, stem);
    return stem;
  };
  return (text) => (text.toLowerCase().match(WORD) ?? []).map(stemOf).filter(Boolean);
}

/** A stem of two letters could be an abbreviation, as "are" would become AR, so such a word stays whole. */
function withoutEnding(word: string): string {
  const stem = /^[a-z]{3,30}$/.test(word) ? stemmer(word) : word;
  return stem.length > 2 ? stem : word;
}

/**
 * Writes each line as its mark and its words, each between spaces. A search for a word or a phrase is then a
 * search for a string, which also shows whether it stands in a heading or starts a table's row. One string
 * also passes between threads quickly, and its size in memory is known.
 */
export function indexOf(sections: Iterable<string>, wordsOf = wordReader()): WordIndex {
  const parts: string[] = [];
  const ends: number[] = [];
  for (const section of sections) {
    const lines = section.split("\n").map((line) => {
      const words = wordsOf(line).join(" ");
      const mark = LINE_MARKS[isRow(line) ? "row" : isHeading(line) ? "heading" : "prose"];
      return words && `${mark} ${words} \n`;
    });
    const part = lines.join("");
    parts.push(part);
    ends.push((ends.at(-1) ?? 0) + part.length);
  }
  return { words: parts.join(""), ends };
}
