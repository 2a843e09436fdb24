// Divides a document into the stretches that are ranked.
import type { Content, Section } from "./document.ts";
import { isRow } from "./grid.ts";
import { isHeading } from "./words.ts";

/** A section ends at the first natural break after `least` characters, and by force at `most`. */
const SECTION = { least: 600, most: 5000 };
/** A printed page is one section, unless it is far longer than usual. */
const PAGE = { least: 10_000, most: 12_000 };
/** A longer line is taken in pieces. */
const LINE_CHARACTERS = 600;

export function sectionsOf({ pages, paged }: Content): Section[] {
  const { least, most } = paged ? PAGE : SECTION;
  const sections: Section[] = [];
  for (const [page, text] of pages.entries()) {
    let section: Section = { page, start: 0, end: 0, tableStart: undefined };
    let tableStart: number | undefined;
    let last = "";
    for (const line of linesOf(text)) {
      if (!isRow(line)) tableStart = undefined;
      const length = section.end - section.start;
      if (length + line.length > most || (length >= least && endsSection(last, line))) {
        sections.push(section);
        section = { page, start: section.end, end: section.end, tableStart };
      }
      if (isRow(line)) tableStart ??= section.end;
      section.end += line.length;
      if (line.trim()) last = line;
    }
    if (section.end > section.start) sections.push(section);
  }
  return sections;
}

/** A table stays in one piece, and a heading or an introduction stays with what follows it. */
function endsSection(last: string, next: string): boolean {
  if (isRow(last)) return !isRow(next);
  return !isHeading(last) && !last.trimEnd().endsWith(":");
}

/** The lines with their line breaks, and a long one in pieces, so that together they are the text. */
export function* linesOf(text: string, maxLength = SECTION.most): Generator<string> {
  for (const [line] of text.matchAll(/[^\n]*\n|[^\n]+/g)) {
    yield* splitText(line, isRow(line) ? maxLength : Math.min(maxLength, LINE_CHARACTERS));
  }
}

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
