import { once } from "node:events";
import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import type { Clock } from "../../lib.ts";
import type { Document, RawFile } from "./document.ts";
import { unreadable } from "./formats.ts";

/** The entry is `.ts` in a clone and `.js` in the built package, like this file. */
const WORKER_ENTRY = new URL(`./worker${extname(import.meta.filename)}`, import.meta.url);
const IDLE_MS = 60_000;
const MEMORY_CHECK_MS = 50;

interface MemoryLimits {
  /** For the heap, and again for buffers. */
  memoryMb: number;
  /** The space for new objects. By default V8 allows more, on top of the heap's limit. */
  youngMb: number;
}

/** Parses one file at a time. It starts on first use and ends when it has been idle a while. */
export class ParserThread {
  readonly #clock: Clock;
  readonly #limits: MemoryLimits;
  #worker: Worker | undefined;
  #cancelIdleStop = () => {};

  constructor(clock: Clock, limits: MemoryLimits) {
    this.#clock = clock;
    this.#limits = limits;
  }

  async parse(file: RawFile, timeoutMs: number, signal: AbortSignal): Promise<Document> {
    const reply = await this.#ask(file, timeoutMs, signal);
    this.#cancelIdleStop = this.#clock.after(IDLE_MS, () => void this.stop());
    if (typeof reply === "string") throw unreadable(reply);
    return reply;
  }

  async stop(): Promise<void> {
    this.#cancelIdleStop();
    const worker = this.#worker;
    this.#worker = undefined;
    await worker?.terminate();
  }

  async #ask(file: RawFile, timeoutMs: number, signal: AbortSignal): Promise<Document | string> {
    this.#cancelIdleStop();
    this.#worker ??= this.#start();
    const buffers = this.#watchBuffers(this.#worker);
    try {
      const bytes = new Uint8Array(file.bytes);
      this.#worker.postMessage({ ...file, bytes }, [bytes.buffer]);
      const deadline = AbortSignal.any([signal, buffers.overLimit, AbortSignal.timeout(timeoutMs)]);
      const [reply] = await once(this.#worker, "message", { signal: deadline });
      return reply;
    } catch (cause) {
      await this.stop();
      signal.throwIfAborted();
      const message = "The document is too complex to read within the limits on time and memory.";
      throw isOverLimit(cause) ? unreadable(message, cause) : cause;
    } finally {
      buffers.stopWatching();
    }
  }

  /** A thread's limits cover only its heap, and a PDF's streams unpack into buffers outside it. */
  #watchBuffers(worker: Worker) {
    const overLimit = new AbortController();
    const check = async () => {
      // This fails while the thread is starting or stopping.
      const heap = await worker.getHeapStatistics().catch(() => undefined);
      if (heap && heap.external_memory > this.#limits.memoryMb * 1024 * 1024) overLimit.abort("buffers");
    };
    const timer = setInterval(check, MEMORY_CHECK_MS);
    return { overLimit: overLimit.signal, stopWatching: () => clearInterval(timer) };
  }

  #start(): Worker {
    const resourceLimits = {
      maxOldGenerationSizeMb: this.#limits.memoryMb,
      maxYoungGenerationSizeMb: this.#limits.youngMb,
    };
    const worker = new Worker(WORKER_ENTRY, { resourceLimits, env: {} });
    // A thread that fails between files has no one waiting for it, and the next file starts a new one.
    return worker.on("error", () => {
      if (this.#worker === worker) this.#worker = undefined;
    });
  }
}

/** Whether the thread ran out of time, memory or stack. Any other error is a bug, and belongs in the log. */
function isOverLimit(error: unknown): boolean {
  const { name, code } = error as NodeJS.ErrnoException;
  return name === "AbortError" || name === "RangeError" || code === "ERR_WORKER_OUT_OF_MEMORY";
}
