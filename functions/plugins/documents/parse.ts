// Runs in the parser's thread. Each format's libraries load when the first such file comes.
import { isUtf8 } from "node:buffer";
import { type Content, type Document, MAX_CHARACTERS, MAX_DOCUMENT_BYTES, type RawFile } from "./document.ts";
import { sectionsOf } from "./sections.ts";
import { indexOf } from "./words.ts";

export async function parseDocument(file: RawFile): Promise<Document> {
  const content = await contentOf(file);
  const sections = sectionsOf(content);
  const texts = sections.values().map(({ page, start, end }) => content.pages[page]?.slice(start, end) ?? "");
  return { ...content, sections, index: indexOf(texts) };
}

async function contentOf(file: RawFile): Promise<Content> {
  if (file.format === "pdf") return (await import("./pdf.ts")).readPdf(file.bytes);
  const { title = "", date, text } = await textOf(file);
  const truncated = file.bytes.length > MAX_DOCUMENT_BYTES || text.length > MAX_CHARACTERS;
  return { title, date, pages: [text.slice(0, MAX_CHARACTERS)], paged: false, truncated };
}

async function textOf(file: RawFile): Promise<{ title?: string; date?: string | undefined; text: string }> {
  const { decodeBuffer } = await import("encoding-sniffer");
  const bytes = Buffer.from(
    file.bytes.buffer,
    file.bytes.byteOffset,
    Math.min(file.bytes.length, MAX_DOCUMENT_BYTES),
  );
  const encoding = { transportLayerEncodingLabel: file.charset, defaultEncoding: likelyEncoding(bytes) };
  const source = decodeBuffer(bytes, encoding).replace(/\r\n?/g, "\n");
  if (file.format === "html") return (await import("./html.ts")).readHtml(source);
  if (file.format === "csv") return { text: (await import("./csv.ts")).readCsv(source) };
  return { text: source.trim() };
}

/** Guesses the encoding of a page that declares none. Read as UTF-8, an older page would lose every £ and €. */
function likelyEncoding(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return "utf-8";
  // A page in UTF-8 may be cut inside a character, or have a stray byte.
  const text = new TextDecoder().decode(bytes, { stream: true });
  const count = (pattern: RegExp) => text.matchAll(pattern).reduce((sum) => sum + 1, 0);
  return count(/\ufffd/g) > count(/[\u0080-\ufffc]/g) ? "windows-1252" : "utf-8";
}
