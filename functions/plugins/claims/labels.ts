// Compares the labels of a table's rows with the words of a sentence.

const STEM_LENGTH = 5;
const NO_LABEL = new Set(["and", "the", "for", "from", "per", "net", "total", "other"]);

export const labelOf = (row: string) => /[a-z][^|]*[a-z]/.exec(row.toLowerCase())?.[0] ?? "";

/** The telling words of a text, cut so that their endings do not matter. */
export function wordsIn(text: string): Set<string> {
  const words = text.toLowerCase().match(/[a-z]{3,}/g) ?? [];
  return new Set(
    words
      .filter((word) => !NO_LABEL.has(word))
      .map((word) => word.replace(/(?<=...)(?:(?<=x)es|s)$/, "").slice(0, STEM_LENGTH)),
  );
}

export const labelWords = (row: string) => wordsIn(labelOf(row));
