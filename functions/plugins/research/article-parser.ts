import { once } from "node:events";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import { BullpenError, type Clock, FairQueue } from "../../lib.ts";
import type { Article, RawPage } from "./article.ts";

/** The entry is `.ts` in a clone and `.js` in the built package, like this file. */
const WORKER_ENTRY = new URL(`./article-worker${extname(import.meta.filename)}`, import.meta.url);
const IDLE_MS = 60_000;
/** Smaller pages have a thread of their own, so they never wait for a large one, and only one thread grows large. */
const SMALL_PAGE_BYTES = 256 * 1024;
/** These limit each thread's space for new objects. By default V8 allows more, on top of the thread's heap limit. */
const YOUNG_HEAP_MB = { small: 24, large: 96 };

interface ParserLimits {
  timeoutMs: number;
  heapMb: number;
}

/** Parses pages in worker threads, so that a huge or hostile page costs its thread and never delays a request. */
export class ArticleParser {
  readonly #small: ParserThread;
  readonly #large: ParserThread;

  constructor(clock: Clock, limits: ParserLimits = { timeoutMs: 15_000, heapMb: 192 }) {
    this.#small = new ParserThread(clock, limits, YOUNG_HEAP_MB.small);
    this.#large = new ParserThread(clock, limits, YOUNG_HEAP_MB.large);
  }

  parse(page: RawPage, signal: AbortSignal, owner: string): Promise<Article> {
    return (page.bytes.length <= SMALL_PAGE_BYTES ? this.#small : this.#large).parse(page, signal, owner);
  }

  async close(): Promise<void> {
    await Promise.all([this.#small.close(), this.#large.close()]);
  }
}

/** Parses one page of each owner in turn. It starts on first use and ends when it has been idle a while. */
class ParserThread {
  readonly #clock: Clock;
  readonly #limits: ParserLimits;
  readonly #youngHeapMb: number;
  readonly #queue = new FairQueue({ inAll: 1, perOwner: 1 });
  #worker: Worker | undefined;
  #cancelIdleStop = () => {};

  constructor(clock: Clock, limits: ParserLimits, youngHeapMb: number) {
    this.#clock = clock;
    this.#limits = limits;
    this.#youngHeapMb = youngHeapMb;
  }

  parse(page: RawPage, signal: AbortSignal, owner: string): Promise<Article> {
    return this.#queue.run(owner, signal, (turn) => this.#run(page, turn));
  }

  async close(): Promise<void> {
    await this.#queue.close();
    await this.#stop();
  }

  async #run(page: RawPage, signal: AbortSignal): Promise<Article> {
    this.#cancelIdleStop();
    this.#worker ??= this.#start();
    try {
      this.#worker.postMessage(page);
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(this.#limits.timeoutMs)]);
      const [article] = await once(this.#worker, "message", { signal: deadline });
      this.#cancelIdleStop = this.#clock.after(IDLE_MS, () => void this.#stop());
      return article;
    } catch (cause) {
      await this.#stop();
      signal.throwIfAborted();
      const message =
        "The page is too complex to read within the limits on time and memory. Try another source.";
      throw isOverLimit(cause) ? new BullpenError("page_unreadable", message, { cause }) : cause;
    }
  }

  #start(): Worker {
    const resourceLimits = {
      maxOldGenerationSizeMb: this.#limits.heapMb,
      maxYoungGenerationSizeMb: this.#youngHeapMb,
    };
    // An error that comes while the thread is being stopped has no one waiting for it.
    return new Worker(WORKER_ENTRY, { resourceLimits, env: {} }).on("error", () => {});
  }

  async #stop(): Promise<void> {
    this.#cancelIdleStop();
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }
}

/** Whether the thread ran out of time, heap or stack. Any other error is a bug, and belongs in the log. */
function isOverLimit(error: unknown): boolean {
  const { name, code } = error as NodeJS.ErrnoException;
  return name === "AbortError" || name === "RangeError" || code === "ERR_WORKER_OUT_OF_MEMORY";
}
