import { once } from "node:events";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import PQueue from "p-queue";
import type { Clock } from "../../lib.ts";
import type { Readers } from "./reader-thread.ts";

/** The entry is `.ts` in a clone and `.js` in the built package, like this file. */
const THREAD_ENTRY = new URL(`./reader-thread${extname(import.meta.filename)}`, import.meta.url);
const HEAP_MB = 256;
const TIMEOUT_MS = 15_000;
const IDLE_MS = 30_000;

/** Reads the SEC's replies in a thread, one at a time. Parsing a large company's would hold up every request. */
export class ReplyReader {
  readonly #clock: Clock;
  readonly #queue = new PQueue({ concurrency: 1 });
  #thread: Worker | undefined;
  #cancelIdleStop = () => {};

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Rejects if the reply is not what it should be. */
  read<Kind extends keyof Readers>(
    kind: Kind,
    bytes: Uint8Array,
    until?: Parameters<Readers[Kind]>[1],
  ): Promise<ReturnType<Readers[Kind]>> {
    return this.#queue.add(async () => {
      this.#cancelIdleStop();
      this.#thread ??= startThread();
      try {
        this.#thread.postMessage({ kind, bytes, until });
        const [result] = await once(this.#thread, "message", { signal: AbortSignal.timeout(TIMEOUT_MS) });
        this.#cancelIdleStop = this.#clock.after(IDLE_MS, () => void this.stop());
        return result;
      } catch (error) {
        await this.stop();
        throw error;
      }
    });
  }

  async stop(): Promise<void> {
    this.#cancelIdleStop();
    const thread = this.#thread;
    this.#thread = undefined;
    await thread?.terminate();
  }
}

function startThread(): Worker {
  const resourceLimits = { maxOldGenerationSizeMb: HEAP_MB };
  // An error that comes while the thread is being stopped has no one waiting for it.
  return new Worker(THREAD_ENTRY, { resourceLimits, env: {} }).on("error", () => {});
}
