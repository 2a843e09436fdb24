export const MAX_DOCUMENT_BYTES = 30 * 1024 * 1024;
/** A small file can unpack to any amount of text, so the text has a limit of its own. */
export const MAX_CHARACTERS = 32 * 1024 * 1024;

/** A file on its way to the parser's thread. */
export interface RawFile {
  bytes: Uint8Array;
  format: "pdf" | "html" | "csv" | "text";
  charset: string | undefined;
}

export interface Content {
  title: string;
  /** When it was published, as a web page states it. */
  date: string | undefined;
  /**
   * A PDF's pages, where one that could not be read is empty. Any other file is one page. A table's row is
   * one line, with " | " between its columns.
   */
  pages: string[];
  /** The pages are the file's own, so a reader can be sent to one by its number. */
  paged: boolean;
  /** The end was not read. */
  truncated: boolean;
}

/** A stretch of one page that is ranked as a whole. */
export interface Section {
  /** The position in `pages`. */
  page: number;
  start: number;
  end: number;
  /** Where its first row's table starts, if that is in an earlier section. */
  tableStart: number | undefined;
}

/** The sections' words in the form in which they are compared. See `indexOf`. */
export interface WordIndex {
  words: string;
  /** Where each section ends in `words`. */
  ends: number[];
}

/** Callers share one copy. A slice of a page keeps the whole page in memory, so copy any part that is kept. */
export interface Document extends Readonly<Content> {
  readonly sections: readonly Section[];
  readonly index: WordIndex;
}

/** A fault of the file, in words for the user. The thread has its own error so that it need not load lib.ts. */
export class Unreadable extends Error {}

export const oneLine = (text: string | null | undefined, maxLength: number): string =>
  (text ?? "").replace(/\s+/g, " ").trim().slice(0, maxLength).toWellFormed();
