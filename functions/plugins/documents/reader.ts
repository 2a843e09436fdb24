import { LRUCache } from "lru-cache";
import {
  type Clock,
  defineService,
  derivedId,
  FairQueue,
  HelperThread,
  MINUTE_MS,
  OverLimit,
} from "../../lib.ts";
import type { Document } from "./document.ts";
import { type FileLabel, rawFileOf, unreadable } from "./formats.ts";

/** Smaller files have a thread of their own, so they never wait for a large one, and only one thread grows large. */
const SMALL_BYTES = 256 * 1024;
/** A PDF, or a file of more bytes than this, gets the longer time. */
const LONG_BYTES = 2 * 1024 * 1024;
/** Text and index together. This holds the longest document, or some forty of 200 pages. */
const CACHE_CHARACTERS = 64 * 1024 * 1024;
const CACHE_MS = 15 * MINUTE_MS;

const LIMITS = { shortMs: 15_000, longMs: 60_000, smallMb: 192, largeMb: 384 };

/** Parses files in worker threads, so that a huge or hostile one costs its thread and never delays a request. */
export class DocumentReader {
  readonly #limits: typeof LIMITS;
  readonly #lanes: Record<"small" | "large", { thread: HelperThread; queue: FairQueue }>;
  readonly #recent = new LRUCache<string, Document>({
    max: 1000,
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: ({ pages, index }) =>
      pages.reduce((sum, page) => sum + page.length, index.words.length + 1),
    ttl: CACHE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });

  constructor(clock: Clock, limits: Partial<typeof LIMITS> = {}) {
    this.#limits = { ...LIMITS, ...limits };
    const lane = (memoryMb: number) => ({
      thread: new HelperThread("worker", import.meta.filename, clock, memoryMb),
      queue: new FairQueue({ inAll: 1, perOwner: 1 }),
    });
    this.#lanes = { small: lane(this.#limits.smallMb), large: lane(this.#limits.largeMb) };
  }

  /**
   * Reads a PDF, HTML, CSV or text, or rejects with `page_unreadable` and the reason. Owners take turns.
   * The same bytes from the same owner are parsed only once while they are in the cache.
   */
  async read(bytes: Uint8Array, label: FileLabel, signal: AbortSignal, owner: string): Promise<Document> {
    const file = rawFileOf(bytes, label);
    const digest = Buffer.from(await crypto.subtle.digest("SHA-256", bytes as Uint8Array<ArrayBuffer>));
    const key = derivedId(owner, file.format, file.charset, digest.toString("hex"));
    const largerThan = (size: number) => file.format === "pdf" || bytes.length > size;
    const { thread, queue } = this.#lanes[largerThan(SMALL_BYTES) ? "large" : "small"];
    const timeoutMs = this.#limits[largerThan(LONG_BYTES) ? "longMs" : "shortMs"];
    const parse = async (turn: AbortSignal) => {
      // The same file may have been just ahead in the queue.
      const document =
        this.#recent.get(key) ??
        (await thread.ask<Document | string>(file, timeoutMs, turn).catch(tooComplex));
      if (typeof document === "string") throw unreadable(document);
      this.#recent.set(key, document);
      return document;
    };
    return this.#recent.get(key) ?? queue.run(owner, signal, parse);
  }

  async close(): Promise<void> {
    const lanes = Object.values(this.#lanes);
    await Promise.all(lanes.map(({ queue, thread }) => queue.close().then(() => thread.stop())));
    this.#recent.clear();
  }
}

/** Any other error is a bug, and belongs in the log. */
function tooComplex(error: unknown): never {
  const message = "The document is too complex to read within the limits on time and memory.";
  throw error instanceof OverLimit ? unreadable(message, error.cause) : error;
}

export const documentReader = defineService({
  create: ({ clock }) => new DocumentReader(clock),
  close: (reader) => reader.close(),
});
