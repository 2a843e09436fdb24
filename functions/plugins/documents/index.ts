// Turning files into text, and finding the passages that answer a question.
import { definePlugin } from "../../lib.ts";
import { documentReader } from "./reader.ts";

export { type Document, MAX_DOCUMENT_BYTES } from "./document.ts";
export { FINANCIAL_GLOSSARY } from "./financial-glossary.ts";
export { checkReadable, type FileLabel, unreadable } from "./formats.ts";
export type { Glossary } from "./glossary.ts";
export { bestPassages, type Passage, rankTexts } from "./passages.ts";
export { type DocumentReader, documentReader } from "./reader.ts";
export { splitText } from "./sections.ts";
export { showDocument, withPageNumber } from "./view.ts";

export const documents = definePlugin({ name: "documents", services: [documentReader] });
