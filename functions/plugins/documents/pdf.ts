import { getDocumentProxy } from "unpdf";
import { type Content, MAX_CHARACTERS, oneLine, Unreadable } from "./document.ts";
import { pageText } from "./pdf-layout.ts";

const MAX_PAGES = 600;
const BROKEN = "The PDF is broken or incomplete, so it cannot be read.";

type Pdf = Awaited<ReturnType<typeof getDocumentProxy>>;

export async function readPdf(bytes: Uint8Array): Promise<Content> {
  // At any higher verbosity, the library prints parts of the file to the log.
  const pdf = await getDocumentProxy(bytes, { verbosity: 0 }).catch((error) => {
    const isLocked = error?.name === "PasswordException";
    throw new Unreadable(isLocked ? "The PDF is locked with a password, so it cannot be read." : BROKEN);
  });
  try {
    if (pdf.numPages > MAX_PAGES) {
      throw new Unreadable(
        `The PDF is too long: it has ${pdf.numPages} pages, and the limit is ${MAX_PAGES} pages.`,
      );
    }
    const metadata = await pdf.getMetadata().catch(() => undefined);
    const title = oneLine((metadata?.info as { Title?: string } | undefined)?.Title, 300);
    return { title, date: undefined, pages: await readPages(pdf), paged: true, truncated: false };
  } finally {
    await pdf.loadingTask.destroy();
  }
}

async function readPages(pdf: Pdf): Promise<string[]> {
  const pages: string[] = [];
  let [characters, isBroken] = [0, pdf.numPages === 0];
  for (let number = 1; number <= pdf.numPages; number++) {
    const items = await itemsOn(pdf, number).catch(() => undefined);
    const text = items ? pageText(items) : "";
    isBroken ||= !items;
    characters += text.length;
    if (characters > MAX_CHARACTERS) throw new Unreadable("The PDF holds too much text to read.");
    pages.push(isGarbled(text) ? "" : text);
  }
  if (!pages.every(isBlankOrStamp)) return pages;
  throw new Unreadable(
    isBroken ? BROKEN : "The PDF has no text that can be read. It is probably scanned, and needs OCR first.",
  );
}

async function itemsOn(pdf: Pdf, number: number) {
  const page = await pdf.getPage(number);
  const { items } = await page.getTextContent();
  page.cleanup();
  return items.filter((item) => "str" in item);
}

/** A font that does not say which letters it draws gives control and private characters. */
const isGarbled = (text: string) =>
  (text.match(/[[\p{Cc}\p{Co}\ufffd]--\n]/gv)?.length ?? 0) > text.length / 4;

/** A scanner may stamp its name and a number on each picture, which is no text of the document's. */
const isBlankOrStamp = (page: string) => page.length < 60 && /^(page|of|[\d\s/-])*$|^scanned\b/i.test(page);
