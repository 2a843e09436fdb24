// What a model is shown of a document: the best passages for its query, or one part of the text.
import { BullpenError, firstFew, lines } from "../../lib.ts";
import type { Document } from "./document.ts";
import type { Glossary } from "./glossary.ts";
import { bestPassages, type Passage } from "./passages.ts";
import { splitText } from "./sections.ts";

const PART_CHARACTERS = 10_000;
const LISTED_PAGES = 10;

interface View {
  /** Where the text stands in the whole, and how to get more. */
  place: string | false;
  text: string;
}

interface Wanted {
  query?: string | undefined;
  page?: number | undefined;
  glossary?: Glossary;
}

/** `heading` says what the document is. Lines on where the text stands, and on what is missing, follow it. */
export async function showDocument(
  heading: string,
  document: Document,
  { query, page = 1, glossary }: Wanted,
) {
  // A model that reads on often repeats its query, and then it is the page that it wants.
  const found = query && page === 1 ? await passagesOf(document, query, glossary) : undefined;
  const { place, text } = found || (document.paged ? pagesFrom(document, page) : partOf(document, page));
  const notes = lines(
    heading,
    found === false && "No passage has the query's words, so this is the start. Try other words.",
    place,
    document.paged && unreadPagesOf(document),
  );
  // The text is copied, because a slice would keep the whole document in memory for as long as the task keeps it.
  return `${notes}\n\n${structuredClone(text)}`;
}

export const withPageNumber = ({ page, text }: Pick<Passage, "page" | "text">) =>
  page ? `[page ${page}]\n${text}` : text;

async function passagesOf(document: Document, query: string, glossary?: Glossary): Promise<View | false> {
  const passages = await bestPassages([document], query, { glossary });
  if (passages.length === 0) return false;
  if (!document.paged) {
    const text = passages.map(({ text }, place) => `[passage ${place + 1}]\n${text}`).join("\n\n");
    return { place: "The best passages, best first. Leave out query to read it all.", text };
  }
  const place = `The best passages of ${document.pages.length} pages, best first. Ask for a page to read all of it.`;
  return { place, text: passages.map(withPageNumber).join("\n\n") };
}

/** A PDF is read by its own page numbers, so that a passage's page can be asked for. Short pages come together. */
function pagesFrom({ pages }: Document, first: number): View {
  requirePage(first, pages.length);
  const shown: string[] = [];
  for (const text of pages.slice(first - 1)) {
    const next = withPageNumber({ page: first + shown.length, text });
    if (shown.length > 0 && [...shown, next].join("\n\n").length > PART_CHARACTERS) break;
    shown.push(next);
  }
  const last = first + shown.length - 1;
  const range = last > first ? `Pages ${first} to ${last}` : `Page ${first}`;
  return { place: placeOf(range, last, pages.length), text: shown.join("\n\n") };
}

function partOf({ pages }: Document, number: number): View {
  const parts = splitText(pages.join(""), PART_CHARACTERS);
  requirePage(number, parts.length);
  return {
    place: parts.length > 1 && placeOf(`Page ${number}`, number, parts.length),
    text: parts[number - 1] ?? "",
  };
}

function placeOf(range: string, last: number, count: number): string {
  return `${range} of ${count}.${last < count ? ` Ask for page ${last + 1} to read on, or give a query.` : ""}`;
}

function requirePage(number: number, count: number): void {
  if (number > count) throw new BullpenError("bad_arguments", `page: the text ends at page ${count}.`);
}

function unreadPagesOf({ pages }: Document): string | false {
  const empty = pages.flatMap((text, position) => (text ? [] : position + 1));
  const list = firstFew(empty, LISTED_PAGES);
  return empty.length > 0 && `These pages have no text, and may be blank, scanned or damaged: ${list}.`;
}
