import { setTimeout as pause } from "node:timers/promises";
import { type DocumentData, Firestore, Timestamp } from "@google-cloud/firestore";
import { HOUR_MS } from "../core/clock.ts";
import { BufferedTransaction } from "./buffered-transaction.ts";
import type { AnyCollection, Collection, Identified } from "./collection.ts";
import { isValidId } from "./encoding.ts";
import { BackfillNeeded } from "./firestore-backfill.ts";
import {
  ANSWER_WITHIN_MS,
  callFirestore,
  changedMeanwhile,
  closeFirestore,
  FirestoreFailure,
} from "./firestore-calls.ts";
import { allDocuments, pathOf, recordOf } from "./firestore-documents.ts";
import { keyField } from "./firestore-indexes.ts";
import { FirestoreReader } from "./firestore-reader.ts";
import { noneWritten, Rewriter } from "./firestore-rewrites.ts";
import {
  type Scan,
  type Store,
  snapshotExpired,
  type Transaction,
  type TransactionOptions,
} from "./store.ts";

const RETRY_RACES_FOR_MS = 30_000;
const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 3000;
const CLOSE_WITHIN_MS = 1000;
/** How far back Firestore can read. */
const SNAPSHOT_LIFE_MS = HOUR_MS;

/** Turns off the library's retries of a commit, which could apply it twice if only its answer was lost. */
const COMMIT_ONCE = {
  interfaces: {
    "google.firestore.v1.Firestore": {
      retry_codes: { never: [] },
      methods: { Commit: { retry_codes_name: "never", timeout_millis: ANSWER_WITHIN_MS } },
    },
  },
};

export interface FirestoreAddress {
  projectId: string;
  /** As `host:port`. Without it the store is Google's, reached with the default credentials. */
  emulator?: string | undefined;
}

/** The store in Cloud Firestore. Every commit there is durable. */
export class FirestoreStore extends FirestoreReader implements Store {
  /** The end of each lock's queue. It resolves to the failure, if its transaction found the store down. */
  readonly #lastByLock = new Map<string, Promise<FirestoreFailure | undefined>>();
  readonly #listeners = new Set<() => void>();
  readonly #lastWritten = noneWritten();

  constructor({ projectId, emulator }: FirestoreAddress) {
    const local = emulator && { host: emulator, port: Number(emulator.split(":").at(-1)), ssl: false };
    super(new Firestore({ projectId, clientConfig: COMMIT_ONCE, ...local }));
  }

  /**
   * Transactions with the same lock run one after another, since a collision in Firestore costs seconds.
   * If one finds the store down, those queued behind it fail with it and do not each wait for a timeout.
   */
  transact<Result>(
    callback: (tx: Transaction) => Promise<Result> | Result,
    { lock, rewrites = [] }: TransactionOptions = {},
  ): Promise<Result> {
    if (lock === undefined) return this.#retryRaces(callback, rewrites);
    const result = Promise.resolve(this.#lastByLock.get(lock)).then((outage) =>
      outage ? Promise.reject(outage) : this.#retryRaces(callback, rewrites),
    );
    const done = result
      .then(
        () => undefined,
        (error) => (error instanceof FirestoreFailure ? error : undefined),
      )
      .finally(() => this.#lastByLock.get(lock) === done && this.#lastByLock.delete(lock));
    this.#lastByLock.set(lock, done);
    return result;
  }

  watch<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    id: string,
    onRecord: (record: Item | undefined) => void,
    onError: (error: unknown) => void,
    whileIn?: IndexName,
  ): () => void {
    if (!isValidId(collection, id)) {
      const report = setImmediate(() => whileIn || onRecord(undefined));
      return () => clearImmediate(report);
    }
    const fail = (cause: unknown) => {
      stop();
      onError(new FirestoreFailure(cause));
    };
    // Firestore's listener reports no error when it cannot connect, so its first answer has a deadline.
    const silence = setTimeout(() => fail(new Error("The listener got no first answer.")), ANSWER_WITHIN_MS);
    const report = (fields: DocumentData | undefined) => {
      clearTimeout(silence);
      try {
        if (fields || !whileIn) onRecord(fields && recordOf(collection, id, fields));
      } catch (error) {
        onError(error);
      }
    };
    const unsubscribe = whileIn
      ? allDocuments(this.db, collection)
          .where(keyField(whileIn), "==", id)
          .onSnapshot(({ docs }) => report(docs[0]?.data()), fail)
      : this.db.doc(pathOf(collection, id)).onSnapshot((document) => report(document.data()), fail);
    const stop = () => {
      clearTimeout(silence);
      if (this.#listeners.delete(stop)) unsubscribe();
    };
    this.#listeners.add(stop);
    return stop;
  }

  override async scan<Item extends Identified>(collection: Collection<Item, never>, page: Scan) {
    if (!page.snapshot) return super.scan(collection, page);
    const [seconds = 0, nanoseconds = 0] = page.snapshot.split(".").map(Number);
    if (!(Date.now() - seconds * 1000 < SNAPSHOT_LIFE_MS)) throw snapshotExpired();
    const readTime = new Timestamp(seconds, nanoseconds);
    return this.db.runTransaction(
      (past) => new FirestoreReader(this.db, this.backfills, past).scan(collection, page),
      { readOnly: true, readTime },
    );
  }

  /** The name is a time on Firestore's own clock, so any instance can go on reading the snapshot. */
  async snapshot(): Promise<string> {
    const { readTime } = await callFirestore(this.db, () => this.db.doc("snapshots/none").get());
    return `${readTime.seconds}.${readTime.nanoseconds}`;
  }

  /** Firestore deletes expired documents itself, by the TTL policies in firestore.indexes.json. */
  async purgeExpired(): Promise<void> {}

  async close(): Promise<void> {
    for (const stop of this.#listeners) stop();
    // Closing waits for calls in flight, which an unreachable store may never end.
    await Promise.race([closeFirestore(this.db), pause(CLOSE_WITHIN_MS, undefined, { ref: false })]);
  }

  async #retryRaces<Result>(
    callback: (tx: Transaction) => Promise<Result> | Result,
    rewrites: readonly AnyCollection[],
  ): Promise<Result> {
    const giveUpAt = performance.now() + RETRY_RACES_FOR_MS;
    for (let backoffMs = FIRST_BACKOFF_MS; ; backoffMs = Math.min(backoffMs * 2, MAX_BACKOFF_MS)) {
      try {
        return await this.#attempt(callback, rewrites);
      } catch (error) {
        if (!(error instanceof FirestoreFailure)) throw error;
        if (error instanceof BackfillNeeded) await this.backfills.fetch(error.collection);
        else if (error.lostRace && performance.now() <= giveUpAt) await pause(Math.random() * backoffMs);
        else if (rewrites.length === 0 || !changedMeanwhile(error.cause)) throw error;
        // Others are writing these records, so from here on they are read under locks.
        rewrites = [];
      }
    }
  }

  async #attempt<Result>(
    callback: (tx: Transaction) => Promise<Result> | Result,
    rewrites: readonly AnyCollection[],
  ): Promise<Result> {
    const { db } = this;
    // The callback's outcome is returned as a value, so that its own error is never taken for Firestore's.
    const outcome = await callFirestore(db, (late) =>
      db.runTransaction(
        async (native) => {
          const locking = new FirestoreReader(db, this.backfills, native);
          const rewriter = new Rewriter({ db, native, locking, lastWritten: this.#lastWritten, rewrites });
          const tx = new BufferedTransaction(rewriter);
          const [outcome] = await Promise.allSettled([(async () => callback(tx))()]);
          if (outcome.status === "rejected" && outcome.reason instanceof FirestoreFailure)
            throw outcome.reason;
          // An error writes nothing, but it too must rest on records as they now stand.
          await rewriter.commit(outcome.status === "fulfilled" ? tx.writes : [], late);
          return outcome;
        },
        { maxAttempts: 1 },
      ),
    );
    if (outcome.status === "rejected") throw outcome.reason;
    return outcome.value;
  }
}
