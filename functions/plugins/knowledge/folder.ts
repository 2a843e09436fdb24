import { readdir, readFile, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { BullpenError, OPERATOR, type Platform } from "../../lib.ts";
import { type Document, documentReader, MAX_DOCUMENT_BYTES, unreadable } from "../documents/index.ts";

const MAX_FILES = 2000;
/** The text and its index stay in memory. */
const MAX_CHARACTERS = 32 * 1024 * 1024;
/** Beside names with a dot: what Windows and Office leave in a folder without showing it. */
const HIDDEN = /(^|\/)(\.|~\$|(thumbs\.db|desktop\.ini)$)/i;

export interface Shelf {
  /** Each is named by its path within the folder. */
  documents: { name: string; document: Document }[];
  unread: { name: string; reason: string }[];
}

interface Listed {
  name: string;
  size: number;
  /** Changes whenever the file does. */
  version: string;
}

/** The documents of one folder and the folders in it. A file is parsed on first use, and again when it changes. */
export class KnowledgeFolder {
  readonly #path: string;
  readonly #platform: Platform;
  #parsed = new Map<string, Document | BullpenError>();
  #reading: Promise<Shelf> | undefined;

  constructor(path: string, platform: Platform) {
    this.#path = path;
    this.#platform = platform;
  }

  /** Callers who come together share one reading, which goes on if they leave. */
  read(): Promise<Shelf> {
    this.#reading ??= this.#readAll().finally(() => {
      this.#reading = undefined;
    });
    return this.#reading;
  }

  async #readAll(): Promise<Shelf> {
    const shelf: Shelf = { documents: [], unread: [] };
    const parsed = new Map<string, Document | BullpenError>();
    let characters = 0;
    for (const file of await this.#list()) {
      const document = this.#parsed.get(file.version) ?? (await this.#parse(file));
      parsed.set(file.version, document);
      if (document instanceof BullpenError) {
        shelf.unread.push({ name: file.name, reason: document.message });
        continue;
      }
      shelf.documents.push({ name: file.name, document });
      characters += document.pages.reduce((sum, page) => sum + page.length, 0);
      if (characters > MAX_CHARACTERS) throw tooMuch(`${MAX_CHARACTERS / 1024 / 1024} MB of text`);
    }
    this.#parsed = parsed;
    return shelf;
  }

  /** Hidden files are left out, and so are links, which could lead out of the folder. */
  async #list(): Promise<Listed[]> {
    const names = (await readdir(this.#path, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map((entry) => relative(this.#path, join(entry.parentPath, entry.name)).replaceAll(sep, "/"))
      .filter((name) => !HIDDEN.test(name))
      .sort();
    if (names.length > MAX_FILES) throw tooMuch(`${MAX_FILES} files`);
    return Promise.all(
      names.map(async (name) => {
        const { size, mtimeMs } = await stat(join(this.#path, name));
        return { name, size, version: `${size} ${mtimeMs} ${name}` };
      }),
    );
  }

  async #parse({ name, size }: Listed): Promise<Document | BullpenError> {
    const { use, log } = this.#platform;
    try {
      if (size > MAX_DOCUMENT_BYTES)
        throw unreadable(`It is larger than ${MAX_DOCUMENT_BYTES / 1024 / 1024} MB.`);
      const bytes = await readFile(join(this.#path, name)).catch(({ code }) => {
        throw unreadable(`It cannot be opened (${code}).`);
      });
      const document = await use(documentReader).read(
        bytes,
        { name },
        new AbortController().signal,
        OPERATOR,
      );
      if (document.truncated) throw unreadable("It is too long to read in full.");
      return document;
    } catch (error) {
      if (!(error instanceof BullpenError) || error.code !== "page_unreadable") throw error;
      log.warn({ file: name, reason: error.message }, "a file of an agent's knowledge cannot be read");
      return error;
    }
  }
}

const tooMuch = (limit: string) =>
  new BullpenError("knowledge_too_large", `The knowledge folder holds more than the limit of ${limit}.`);
