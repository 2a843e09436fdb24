// Decides what a file is, and refuses what cannot be read before any work is spent on it.
import { extname } from "node:path";
import { MIMEType } from "node:util";
import { BullpenError } from "../../lib.ts";
import { MAX_DOCUMENT_BYTES, type RawFile } from "./document.ts";

export interface FileLabel {
  /** A media type, as in a Content-Type header. */
  type?: string | undefined;
  /** The file's name or path. Its ending decides the format if the type does not. */
  name?: string | undefined;
}

type Format = RawFile["format"];

/** Servers and browsers give these types to files that they do not know. Windows gives Excel's to a CSV. */
const VAGUE_TYPES = /^text\/plain$|\/(octet-stream|(x-|force-)?download|vnd\.ms-excel)$/;
const BY_TYPE: [RegExp, Format][] = [
  [/\/(x-)?pdf$/, "pdf"],
  [/\/x?html/, "html"],
  [/\/(x-)?(csv|(tab|comma)-separated-values)$/, "csv"],
  [/^text\/|[/+](json|xml)$/, "text"],
];
const BY_ENDING: [RegExp, Format][] = [
  [/^\.pdf$/i, "pdf"],
  [/^\.x?html?$/i, "html"],
  [/^\.[ct]sv$/i, "csv"],
];
const PDF_START = /^(\xef\xbb\xbf)?\s*%PDF-/;
const HTML_START = /^(\xef\xbb\xbf)?\s*<(!doctype html|html)/i;
/** Text has at most a stray zero byte, except in UTF-16, which starts with a byte order mark. */
const isBinary = (start: string) => start.split("\0").length > 2 && !/^(\xff\xfe|\xfe\xff)/.test(start);

export const unreadable = (message: string, cause?: unknown) =>
  new BullpenError("page_unreadable", message, { cause });

/** Throws if a file that starts with these bytes, and will have this size, cannot be read. */
export function checkReadable(start: Uint8Array, label: FileLabel, sizeBytes: number): Format {
  const format = formatOf(Buffer.from(start.subarray(0, 1024)).toString("latin1"), label);
  if (!format) {
    const type = mediaTypeOf(label.type)?.essence.slice(0, 80) ?? "none of them";
    throw unreadable(`Only PDF, HTML, CSV and text can be read, and this is ${type}.`);
  }
  // The start of any other file is worth reading, but a PDF cannot be opened without its end.
  if (format === "pdf" && sizeBytes > MAX_DOCUMENT_BYTES) {
    throw unreadable(`The PDF is too large: the limit is ${MAX_DOCUMENT_BYTES / 1024 / 1024} MB.`);
  }
  return format;
}

export function rawFileOf(bytes: Uint8Array, label: FileLabel): RawFile {
  return { bytes, format: checkReadable(bytes, label, bytes.length), charset: charsetOf(label) };
}

function formatOf(start: string, label: FileLabel): Format | undefined {
  if (PDF_START.test(start)) return "pdf";
  const type = mediaTypeOf(label.type)?.essence;
  const find = (table: typeof BY_TYPE, text: string) => table.find(([pattern]) => pattern.test(text))?.[1];
  if (type && !VAGUE_TYPES.test(type)) return find(BY_TYPE, type);
  const named = find(BY_ENDING, extname(label.name ?? ""));
  // A chat host may send the text that it took from a PDF, under the PDF's name.
  if (named === "pdf" && charsetOf(label) && !start.includes("%PDF-")) return "text";
  if (named !== "pdf" && isBinary(start) && !charsetOf(label)) return undefined;
  return named ?? (HTML_START.test(start) ? "html" : "text");
}

const charsetOf = ({ type }: FileLabel) => mediaTypeOf(type)?.params.get("charset") ?? undefined;

function mediaTypeOf(type = ""): MIMEType | undefined {
  try {
    return new MIMEType(type);
  } catch {
    return undefined;
  }
}
