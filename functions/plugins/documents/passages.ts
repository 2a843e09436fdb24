import { LRUCache } from "lru-cache";
import { derivedId, MINUTE_MS, pacer } from "../../lib.ts";
import type { Document, WordIndex } from "./document.ts";
import { excerptOf } from "./excerpt.ts";
import { FINANCIAL_GLOSSARY, isFinancialReport } from "./financial-glossary.ts";
import type { Glossary } from "./glossary.ts";
import { questionOf } from "./question.ts";
import { rank } from "./ranking.ts";
import { indexOf, wordReader } from "./words.ts";

/** Indexing this many short texts holds the main thread for a few milliseconds. */
const TEXTS_BETWEEN_PAUSES = 100;

/** Indexing costs far more than searching, so each group's index is kept for a while under a hash of its texts. */
const recentIndexes = new LRUCache<string, WordIndex>({
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: ({ words }) => words.length + 1,
  ttl: 10 * MINUTE_MS,
  ttlAutopurge: true,
});

export interface Passage {
  /** Its document's position among those that were given. */
  document: number;
  /** Counted from 1, if the document is `paged`. */
  page: number | undefined;
  /** A line of "…" stands where lines were left out. */
  text: string;
}

interface PassageOptions {
  count?: number;
  /** For all the passages together. A better one gets a larger share. */
  characters?: number;
  /** By default the financial one, if a document is a company's report. */
  glossary?: Glossary | undefined;
}

/** The passages of one or several documents that best answer a query, best first. None, if no word matches. */
export async function bestPassages(
  documents: readonly Document[],
  query: string,
  { count = 5, characters = 9000, glossary }: PassageOptions = {},
): Promise<Passage[]> {
  const { order, found } = await rank(
    documents.map(({ index }) => index),
    questionOf(query, glossary ?? (documents.some(isFinancialReport) ? FINANCIAL_GLOSSARY : undefined)),
  );
  const places = documents.flatMap(({ sections, pages, paged }, document) =>
    sections.map((section) => ({ document, section, pages, paged })),
  );
  const best = order.slice(0, count).flatMap((position) => places[position] ?? []);
  let room = characters;
  return best.map(({ document, section, pages, paged }, place) => {
    const share = Math.floor(room * Math.min(1, 1.6 / (best.length - place + 0.6)));
    const text = excerptOf(pages[section.page] ?? "", section, found, share);
    room -= text.length;
    return { document, page: paged ? section.page + 1 : undefined, text };
  });
}

/** The items that match a query, best first and then in the order given. It suits short texts that are in no file. */
export async function rankTexts<Item>(
  items: readonly Item[],
  textOf: (item: Item) => string,
  query: string,
): Promise<Item[]> {
  const wordsOf = wordReader();
  const indexes: WordIndex[] = [];
  const pace = pacer(TEXTS_BETWEEN_PAUSES);
  // Groups are counted from the end, so that a new item at the front changes only one of them.
  for (let end = items.length; end > 0; end -= TEXTS_BETWEEN_PAUSES) {
    const texts = items.slice(Math.max(0, end - TEXTS_BETWEEN_PAUSES), end).map(textOf);
    const key = derivedId(texts);
    const index = recentIndexes.get(key) ?? indexOf(texts, wordsOf);
    recentIndexes.set(key, index);
    indexes.unshift(index);
    await pace(texts.length);
  }
  const { order } = await rank(indexes, questionOf(query));
  return order.map((position) => items[position] as Item);
}
