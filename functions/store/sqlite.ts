import { EventEmitter } from "node:events";
import { DatabaseSync } from "node:sqlite";
import { setImmediate as nextTurn, setTimeout as pause } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { BullpenError } from "../core/errors.ts";
import { randomId } from "../core/ids.ts";
import { BufferedTransaction, type Write } from "./buffered-transaction.ts";
import type { AnyCollection, Collection, Identified, Tally } from "./collection.ts";
import { encodeRecord } from "./encoding.ts";
import { SqliteScrubber } from "./sqlite-scrubber.ts";
import { SqliteTable } from "./sqlite-table.ts";
import {
  type Page,
  type Query,
  type Scan,
  type Store,
  snapshotExpired,
  type Transaction,
  type TransactionOptions,
} from "./store.ts";

const BUSY_TIMEOUT_MS = 5000;
const SQLITE_BUSY = 5;
const CACHE_KIB = 8000;
/** A running task rewrites the same pages, so a longer log means that each is copied to the database less often. */
const CHECKPOINT_PAGES = 4000;
/** Bounds how long one group keeps the event loop and other processes waiting. */
const MAX_GROUP = 128;
/** After a group this large, the next one waits a moment to grow, since each commit rewrites the same index pages. */
const BUSY_GROUP = 4;
const GATHER_MS = 1;
const WATCH_POLL_MS = 10;
/** An idle snapshot is closed after this time, because an open one keeps the write-ahead log from being emptied. */
const SNAPSHOT_IDLE_MS = 120_000;

interface QueuedTransaction {
  callback(tx: Transaction): unknown;
  durable: boolean;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * The store on one machine. Transactions run one at a time, and those that arrive in the same turn
 * of the event loop share one commit. A group runs within one turn, since its callbacks await only
 * the store, so no reader ever sees it half done.
 */
export class SqliteStore implements Store {
  readonly #db: DatabaseSync;
  readonly #tables = new Map<string, SqliteTable>();
  readonly #scrubber: SqliteScrubber;
  /** Has an event named `collection/id` for each record that is being watched. */
  readonly #watched = new EventEmitter().setMaxListeners(0);
  readonly #watchers = new Set<() => void>();
  #watchTimer: NodeJS.Timeout | undefined;
  /** Each snapshot is a connection that stays in one read transaction, which holds up no writer. */
  readonly #snapshots = new LRUCache<string, DatabaseSync>({
    ttl: SNAPSHOT_IDLE_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
    dispose: (db) => db.close(),
  });
  readonly #waiting: QueuedTransaction[] = [];
  #draining: Promise<void> | undefined;
  #isBusy = false;
  #syncsCommits = false;

  /** `path` is a file, or ":memory:". */
  constructor(path: string) {
    this.#db = new DatabaseSync(path, { timeout: BUSY_TIMEOUT_MS });
    useWriteAheadLog(this.#db);
    this.#db.exec(
      `PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
       PRAGMA cache_size = -${CACHE_KIB}; PRAGMA wal_autocheckpoint = ${CHECKPOINT_PAGES}`,
    );
    this.#scrubber = new SqliteScrubber(this.#db, BUSY_TIMEOUT_MS);
  }

  async get<Item extends Identified>(collection: Collection<Item, never>, id: string) {
    return this.#read(collection, (table) => table.get(id));
  }

  async query<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    index: IndexName,
    query: Query,
  ): Promise<Page<Item>> {
    return this.#read(collection, (table) => table.query(index, query));
  }

  async scan<Item extends Identified>(collection: Collection<Item, never>, page: Scan): Promise<Page<Item>> {
    return this.#read(collection, (table) => {
      const db = page.snapshot ? this.#snapshots.get(page.snapshot) : this.#db;
      if (!db) throw snapshotExpired();
      // A table is made on first use, which may be after the snapshot.
      const exists = db.prepare("SELECT 1 FROM sqlite_schema WHERE name = ?").get(collection.name);
      return exists ? table.scan(page, db) : { records: [], cursor: undefined };
    });
  }

  async snapshot(): Promise<string> {
    const path = this.#db.location();
    if (!path) throw new Error("A store in memory has no snapshots.");
    const name = randomId();
    const db = new DatabaseSync(path, { readOnly: true });
    // A transaction sees the database as it was at its first read.
    db.exec("BEGIN; SELECT 1 FROM sqlite_schema");
    this.#snapshots.set(name, db);
    return name;
  }

  endSnapshot(name: string): void {
    this.#snapshots.delete(name);
  }

  scrub(): Promise<void> {
    return this.#scrubber.scrub().catch((error) => Promise.reject(asUnavailable(error)));
  }

  transact<Result>(
    callback: (tx: Transaction) => Promise<Result> | Result,
    { durable = false }: TransactionOptions = {},
  ): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ callback, durable, resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  watch<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    id: string,
    onRecord: (record: Item | undefined) => void,
    onError: (error: unknown) => void,
    whileIn?: IndexName,
  ): () => void {
    const read = async () => this.#read(collection, (table) => table.get(id, whileIn));
    const check = () => {
      read().then((record) => this.#watchers.has(check) && (record || !whileIn) && onRecord(record), onError);
    };
    this.#watchTimer ??= this.#pollOtherProcesses();
    this.#watchers.add(check);
    this.#watched.on(`${collection.name}/${id}`, check);
    check();
    return () => {
      this.#watchers.delete(check);
      this.#watched.off(`${collection.name}/${id}`, check);
      if (this.#watchers.size === 0) this.#stopPolling();
    };
  }

  async purgeExpired(collection: AnyCollection, nowMs: number): Promise<void> {
    const findExpired = () => this.#read(collection, (table) => table.expiredIds(nowMs));
    if (findExpired().length === 0) return;
    await this.transact((tx) => {
      for (const id of findExpired()) tx.delete(collection, id);
    });
  }

  async close(): Promise<void> {
    await this.#draining;
    this.#stopPolling();
    this.#scrubber.stop();
    this.#snapshots.clear();
    if (this.#db.isOpen) this.#db.close();
  }

  /** This process knows which records it commits. Another's commit shows only as a new `data_version`. */
  #pollOtherProcesses(): NodeJS.Timeout {
    const statement = this.#db.prepare("PRAGMA data_version");
    let seen = statement.get()?.data_version;
    return setInterval(() => {
      const version = statement.get()?.data_version;
      if (version !== seen) for (const check of this.#watchers) check();
      seen = version;
    }, WATCH_POLL_MS);
  }

  #stopPolling(): void {
    clearInterval(this.#watchTimer);
    this.#watchTimer = undefined;
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length) {
      await (this.#isBusy ? pause(GATHER_MS) : nextTurn());
      const group = this.#waiting.splice(0, MAX_GROUP);
      this.#isBusy = group.length >= BUSY_GROUP && this.#waiting.length === 0;
      try {
        await this.#commitGroup(group);
      } catch (error) {
        for (const { reject } of group) reject(asUnavailable(error));
        if (this.#db.isOpen && this.#db.isTransaction) this.#db.exec("ROLLBACK");
        // The rollback has also undone any table that the group created.
        this.#tables.clear();
      }
    }
    this.#draining = undefined;
  }

  async #commitGroup(group: readonly QueuedTransaction[]): Promise<void> {
    const durable = group.some((waiting) => waiting.durable);
    if (durable !== this.#syncsCommits) this.#db.exec(`PRAGMA synchronous = ${durable ? "FULL" : "NORMAL"}`);
    this.#syncsCommits = durable;
    this.#db.exec("BEGIN IMMEDIATE");
    const written: Write[] = [];
    const answers: (() => void)[] = [];
    for (const { callback, resolve, reject } of group) {
      const tx = new BufferedTransaction(this);
      try {
        const result = await withinThisTurn(callback(tx));
        answers.push(() => resolve(result));
      } catch (error) {
        // SQLite rolls back by itself on some I/O errors, and later members would then write outside any transaction.
        if (!this.#db.isTransaction) throw error;
        // Even a callback's error is held until the commit, because it may rest on an earlier member's writes.
        answers.push(() => reject(error));
        continue;
      }
      for (const write of tx.writes) this.#apply(write);
      written.push(...tx.writes);
    }
    for (const collection of new Set(written.map(({ collection }) => collection)))
      this.#table(collection).markOtherIndexesIncomplete();
    this.#db.exec("COMMIT");
    if (written.length) this.#scrubber.emptyLogSoon();
    for (const answer of answers) answer();
    for (const { collection, id } of written) this.#watched.emit(`${collection.name}/${id}`);
  }

  #apply(write: Write): void {
    const table = this.#table(write.collection);
    if (write.kind === "put") table.put(write.id, write.encoded);
    else if (write.kind === "delete") table.delete(write.id);
    else {
      const tally = (table.get(write.id) as Tally | undefined) ?? { id: write.id, totals: {} };
      for (const [name, amount] of Object.entries(write.amounts)) {
        tally.totals[name] = (tally.totals[name] ?? 0) + amount;
      }
      table.put(write.id, encodeRecord(write.collection, tally));
    }
  }

  #read<Item extends Identified, Result>(
    collection: Collection<Item, never>,
    read: (table: SqliteTable<Item>) => Result,
  ): Result {
    try {
      return read(this.#table(collection));
    } catch (error) {
      throw asUnavailable(error);
    }
  }

  #table<Item extends Identified>(collection: Collection<Item, never>): SqliteTable<Item> {
    let table = this.#tables.get(collection.name);
    if (table?.collection !== collection) {
      table = new SqliteTable<Identified>(this.#db, collection);
      this.#tables.set(collection.name, table);
    }
    return table as SqliteTable<Item>;
  }
}

/**
 * Rejects if the result has not settled by the next turn of the event loop. A transaction that waited for
 * the network would hold SQLite's lock against every other writer.
 */
function withinThisTurn(result: unknown): Promise<unknown> {
  const { promise: tooLate, reject } = Promise.withResolvers();
  const timer = setImmediate(() => reject(new Error("A transaction may await only the store.")));
  return Promise.race([result, tooLate]).finally(() => clearImmediate(timer));
}

/** When several processes switch a new file to WAL at once, SQLite fails all but one without waiting. */
function useWriteAheadLog(db: DatabaseSync): void {
  const giveUpAt = performance.now() + BUSY_TIMEOUT_MS;
  for (;;) {
    try {
      db.exec("PRAGMA journal_mode = WAL");
      return;
    } catch (error) {
      if ((error as { errcode?: number }).errcode !== SQLITE_BUSY || performance.now() > giveUpAt)
        throw error;
    }
  }
}

function asUnavailable(error: unknown): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  if (code !== "ERR_SQLITE_ERROR" && code !== "ERR_INVALID_STATE") return error;
  return new BullpenError("unavailable", `The store is unavailable: ${message}.`, {
    retryAfterSeconds: 5,
    cause: error,
  });
}
