// Gets deleted text out of SQLite's files. `secure_delete` overwrites a record where it stands, but
// earlier copies stay in the write-ahead log, and stray pieces in pages that were once rearranged.
import type { DatabaseSync } from "node:sqlite";
import { setTimeout as pause } from "node:timers/promises";
import { BullpenError } from "../core/errors.ts";

const EMPTY_LOG_AFTER_MS = 5000;
const WAIT_FOR_READERS_MS = 10_000;
const POLL_MS = 50;
/** A rebuild blocks every request, so the next one waits this many times as long as the last one took. */
const REST_FACTOR = 9;

export class SqliteScrubber {
  readonly #db: DatabaseSync;
  readonly #busyTimeoutMs: number;
  #timer: NodeJS.Timeout | undefined;
  /** The rebuild that is waiting to begin. Everyone who asks for one meanwhile shares it. */
  #nextRebuild: Promise<void> | undefined;
  #restsUntil = 0;

  constructor(db: DatabaseSync, busyTimeoutMs: number) {
    this.#db = db;
    this.#busyTimeoutMs = busyTimeoutMs;
  }

  /** The store calls this after each write, since any commit may have erased text that is still in the log. */
  emptyLogSoon(): void {
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      // If a reader or a full disk is in the way, this tries again later.
      this.#emptyLog().catch(() => this.#db.isOpen && this.emptyLogSoon());
    }, EMPTY_LOG_AFTER_MS).unref();
  }

  /** Writes the database anew from the records that it holds. */
  async scrub(): Promise<void> {
    this.#nextRebuild ??= this.#rebuild().finally(() => {
      this.#nextRebuild = undefined;
    });
    await this.#nextRebuild;
    await this.#emptyLog();
  }

  stop(): void {
    clearTimeout(this.#timer);
  }

  async #rebuild(): Promise<void> {
    await pause(Math.max(0, this.#restsUntil - performance.now()));
    // While the log cannot be emptied, each rebuild would add a copy of the database to it.
    await this.#emptyLog(() => {
      const startedAt = performance.now();
      this.#db.exec("VACUUM");
      this.#restsUntil = performance.now() + (performance.now() - startedAt) * REST_FACTOR;
    });
  }

  /** `then` runs straight afterwards, before any transaction can begin. */
  async #emptyLog(then?: () => void): Promise<void> {
    const giveUpAt = performance.now() + WAIT_FOR_READERS_MS;
    while (this.#db.isTransaction || !this.#truncateLog()) {
      if (performance.now() > giveUpAt) {
        throw new BullpenError(
          "unavailable",
          "The records are deleted, but their text stays on disk while an export or another program reads the store. Repeat this when it has ended.",
          { retryAfterSeconds: 30 },
        );
      }
      await pause(POLL_MS);
    }
    then?.();
  }

  /** Says whether it succeeded. It does not wait for readers, since SQLite's own wait would block the process. */
  #truncateLog(): boolean {
    this.#db.exec("PRAGMA busy_timeout = 0");
    try {
      return this.#db.prepare("PRAGMA wal_checkpoint(TRUNCATE)").get()?.busy === 0;
    } finally {
      this.#db.exec(`PRAGMA busy_timeout = ${this.#busyTimeoutMs}`);
    }
  }
}
