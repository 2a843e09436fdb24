import { BullpenError, lines } from "../../lib.ts";
import { FINANCIAL_GLOSSARY, showDocument } from "../documents/index.ts";
import { hasText, type WebPage } from "./page-reader.ts";

/** What a model is shown of a page. */
export function showPage(read: WebPage, wanted: { query: string | undefined; page: number }) {
  const { url, document, truncated, needsScripts } = read;
  const notices = [
    truncated && "The page is too large to read in full, so its end was cut.",
    needsScripts && "It seems to need scripts, and no browser was able to run them.",
  ].filter(Boolean);
  if (!hasText(read)) {
    const message = ["The page has no text to read.", ...notices, "Try another source."].join(" ");
    throw new BullpenError("page_empty", message);
  }
  const heading = lines(
    document.title && `Title: ${document.title}`,
    `URL: ${url}`,
    `Published: ${document.date ?? "not stated"}`,
    ...notices,
  );
  return showDocument(heading, document, { ...wanted, glossary: FINANCIAL_GLOSSARY });
}
