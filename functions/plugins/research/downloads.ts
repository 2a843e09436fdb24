import {
  BullpenError,
  FairQueue,
  type GuardedReply,
  type GuardedWeb,
  guardedWeb,
  type Platform,
} from "../../lib.ts";
import { checkReadable, type FileLabel, MAX_DOCUMENT_BYTES } from "../documents/index.ts";
import { type SiteRules, siteRules } from "./site-rules.ts";

const HEADERS = {
  "user-agent": "Mozilla/5.0 (compatible; Bullpen)",
  accept: "text/html, application/xhtml+xml, application/pdf;q=0.9, text/plain;q=0.9, */*;q=0.5",
};

/**
 * Every download starts as a usual one. Past that size it pauses until it has one of the few large places.
 * Both are held until the page is parsed, so these limits bound the bytes in memory.
 */
const USUAL = { atOnce: { inAll: 32, perOwner: 16 }, bytes: 2 * 1024 * 1024, timeoutMs: 15_000 };
const LARGE = { atOnce: { inAll: 2, perOwner: 1 }, timeoutMs: 120_000 };

export class Downloads {
  readonly #web: GuardedWeb;
  readonly #rules: SiteRules;
  readonly #usual = new FairQueue(USUAL.atOnce);
  readonly #large = new FairQueue(LARGE.atOnce);

  constructor(platform: Platform) {
    this.#web = platform.use(guardedWeb);
    this.#rules = platform.use(siteRules);
  }

  /** Downloads a page and hands it to `read`. A body that was cut is one byte longer than a document may be. */
  fetch<Result>(
    url: string,
    { signal, owner }: { signal: AbortSignal; owner: string },
    read: (reply: GuardedReply, signal: AbortSignal) => Promise<Result>,
  ): Promise<Result> {
    return this.#usual.run(owner, signal, async (turn) => {
      const done = Promise.withResolvers<void>();
      const slow = new AbortController();
      const timer = setTimeout(() => slow.abort(tooSlow(url)), USUAL.timeoutMs);
      let largePlace: Promise<void> | undefined;
      try {
        const reply = await this.#web.fetch(url, {
          ...this.#request(AbortSignal.any([turn, slow.signal])),
          maxBytes: MAX_DOCUMENT_BYTES + 1,
          timeoutMs: LARGE.timeoutMs,
          afterChunk: async ({ start, bytes, ...head }, stop) => {
            requireSuccess(head);
            if (bytes === start.length)
              checkReadable(start, labelOf(head), Number(head.headers.get("content-length")));
            if (bytes <= USUAL.bytes) return;
            clearTimeout(timer);
            largePlace ??= this.#takeLargePlace(owner, stop, done.promise);
            await largePlace;
          },
        });
        requireSuccess(reply);
        return await read(reply, turn);
      } finally {
        clearTimeout(timer);
        done.resolve();
      }
    });
  }

  /** The address that answers, after redirects. The body is not read. */
  async finalUrl(url: string, { signal, owner }: { signal: AbortSignal; owner: string }): Promise<string> {
    const reply = await this.#usual.run(owner, signal, (turn) =>
      this.#web.fetch(url, { ...this.#request(turn), maxBytes: 0, timeoutMs: USUAL.timeoutMs }),
    );
    return reply.url;
  }

  async close(): Promise<void> {
    await Promise.all([this.#usual.close(), this.#large.close()]);
  }

  #request(signal: AbortSignal) {
    const headersFor = (url: URL, stop: AbortSignal) => this.#rules.headersFor(url, stop);
    return { headers: HEADERS, headersFor, maxRedirects: 5, signal };
  }

  /** Resolves when it has a place, which it keeps until `done`. */
  #takeLargePlace(owner: string, signal: AbortSignal, done: Promise<void>): Promise<void> {
    return new Promise((resolve, reject) => {
      const hold = () => {
        resolve();
        return done;
      };
      this.#large.run(owner, signal, hold).catch(reject);
    });
  }
}

/** A page that names no type is taken for HTML. */
export function labelOf({ url, headers }: Pick<GuardedReply, "url" | "headers">): FileLabel {
  return { type: headers.get("content-type") || "text/html", name: new URL(url).pathname };
}

export function requireSuccess({ status, url }: { status: number; url: string }): void {
  if (status < 300) return;
  const message = `${new URL(url).host} answered with HTTP ${status}, so the page was not read. Try another source.`;
  throw new BullpenError("page_unavailable", message);
}

function tooSlow(url: string): BullpenError {
  const message = `${new URL(url).host} did not answer in full within ${USUAL.timeoutMs / 1000} seconds.`;
  return new BullpenError("timeout", message, { retryable: true });
}
