// Splits a long text into parts, and finds those that bear on a question.

const PASSAGE_CHARACTERS = 700;
/**
 * Ranking blocks the event loop, so only this much is ranked. It takes a few milliseconds, and articles are
 * shorter.
 */
const RANKED_CHARACTERS = 100_000;

/** Splits text into parts of at most `maxLength`, at the end of a line or a word where one is near. */
export function splitText(text: string, maxLength: number): string[] {
  const parts: string[] = [];
  let rest = text;
  while (rest.length > maxLength) {
    const end = breakBefore(rest.slice(0, maxLength));
    parts.push(rest.slice(0, end));
    rest = rest.slice(end);
  }
  return [...parts, rest];
}

function breakBefore(text: string): number {
  const breaks = [text.lastIndexOf("\n") + 1, text.lastIndexOf(" ") + 1];
  const splitsCharacter = /[\ud800-\udbff]$/.test(text);
  return breaks.find((index) => index > text.length * 0.8) ?? text.length - (splitsCharacter ? 1 : 0);
}

/** The passages that best match the query, in the text's own order. If too few match, the first ones are added. */
export async function bestPassages(text: string, query: string, count: number): Promise<string[]> {
  const passages = splitText(text.slice(0, RANKED_CHARACTERS), PASSAGE_CHARACTERS);
  if (passages.length <= count) return passages;
  const { default: MiniSearch } = await import("minisearch");
  const index = new MiniSearch({ fields: ["text"] });
  index.addAll(passages.map((passage, id) => ({ id, text: passage })));
  const ranked = index.search(query, { prefix: (term) => term.length > 3 }).map(({ id }) => id as number);
  const chosen = [...new Set([...ranked, ...passages.keys()])].slice(0, count);
  // Copied, because a slice would keep the whole page in memory.
  return structuredClone(passages.filter((_, position) => chosen.includes(position)));
}
