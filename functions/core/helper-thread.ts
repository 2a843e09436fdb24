import { once } from "node:events";
import { dirname, extname, join } from "node:path";
import { Worker } from "node:worker_threads";
import type { Clock } from "./clock.ts";

const IDLE_MS = 60_000;
const MEMORY_CHECK_MS = 50;
/**
 * The space for new objects, of which a third can move into the heap at once. Node gives a full heap only 16 MB more
 * while it stops the thread, and a move that is larger than that aborts the whole process.
 */
const YOUNG_MB = 24;

/** The thread ran out of time, memory or stack. */
export class OverLimit extends Error {}

/**
 * Reads bytes off the main thread, so that a huge or hostile input delays no request. It starts on first use and
 * ends when it has been idle a while. Callers take turns: it does one job at a time, and keeps no queue.
 */
export class HelperThread {
  readonly #entry: string;
  readonly #clock: Clock;
  readonly #memoryMb: number;
  #worker: Worker | undefined;
  #cancelIdleStop = () => {};

  /**
   * The entry is the module `name` beside `callerFile`, with its ending: `.ts` in a clone, and `.js` once built.
   * `memoryMb` bounds the heap, and again the buffers.
   */
  constructor(name: string, callerFile: string, clock: Clock, memoryMb: number) {
    this.#entry = join(dirname(callerFile), name + extname(callerFile));
    this.#clock = clock;
    this.#memoryMb = memoryMb;
  }

  /** Sends the thread a job, and gives the one message that it answers with. */
  async ask<Reply>(job: { bytes: Uint8Array }, timeoutMs: number, signal?: AbortSignal): Promise<Reply> {
    this.#cancelIdleStop();
    this.#worker ??= this.#start();
    const buffers = this.#watchBuffers(this.#worker);
    try {
      const bytes = new Uint8Array(job.bytes);
      this.#worker.postMessage({ ...job, bytes }, [bytes.buffer]);
      const ends = [buffers.overLimit, AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])];
      const [reply] = await once(this.#worker, "message", { signal: AbortSignal.any(ends) });
      this.#cancelIdleStop = this.#clock.after(IDLE_MS, () => void this.stop());
      return reply;
    } catch (cause) {
      await this.stop();
      signal?.throwIfAborted();
      throw isOverLimit(cause)
        ? new OverLimit("It takes too much time or memory to read.", { cause })
        : cause;
    } finally {
      buffers.stopWatching();
    }
  }

  async stop(): Promise<void> {
    this.#cancelIdleStop();
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }

  /** A thread's limits cover only its heap, and a compressed file unpacks into buffers outside it. */
  #watchBuffers(worker: Worker) {
    const overLimit = new AbortController();
    const check = async () => {
      // This fails while the thread is starting or stopping.
      const heap = await worker.getHeapStatistics().catch(() => undefined);
      if (heap && heap.external_memory > this.#memoryMb * 1024 * 1024) overLimit.abort("buffers");
    };
    const timer = setInterval(check, MEMORY_CHECK_MS);
    return { overLimit: overLimit.signal, stopWatching: () => clearInterval(timer) };
  }

  #start(): Worker {
    const resourceLimits = { maxOldGenerationSizeMb: this.#memoryMb, maxYoungGenerationSizeMb: YOUNG_MB };
    const worker = new Worker(this.#entry, { resourceLimits, env: {} });
    // A thread that fails between jobs has no one waiting for it, and the next job starts a new one.
    return worker.on("error", () => {
      if (this.#worker === worker) this.#worker = undefined;
    });
  }
}

function isOverLimit(error: unknown): boolean {
  const { name, code } = error as NodeJS.ErrnoException;
  return name === "AbortError" || name === "RangeError" || code === "ERR_WORKER_OUT_OF_MEMORY";
}
