import { BullpenError } from "../core/errors.ts";
import type { AnyCollection, Collection, Identified, KeyPart, Tallies } from "./collection.ts";

export interface Query {
  /** The leading parts of the index's key, which must match exactly. */
  prefix?: readonly KeyPart[];
  /** Inclusive bounds on the part that follows the prefix. */
  from?: KeyPart | undefined;
  to?: KeyPart | undefined;
  descending?: boolean;
  limit: number;
  /** Continues after an earlier page. Even a forged cursor cannot leave the prefix or the bounds. */
  cursor?: string | undefined;
}

export interface Scan extends Pick<Query, "limit" | "cursor"> {
  /** A name from `Store.snapshot`, to read the records as they were at that moment. */
  snapshot?: string | undefined;
}

export interface Page<Item> {
  records: Item[];
  /** Set when more records follow. */
  cursor: string | undefined;
}

export interface Reader {
  get<Item extends Identified>(collection: Collection<Item, never>, id: string): Promise<Item | undefined>;
  query<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    index: NoInfer<IndexName>,
    query: Query,
  ): Promise<Page<Item>>;
}

/** All reads come before the first write. Writes take effect together when the callback returns. */
export interface Transaction extends Reader {
  put<Item extends Identified>(collection: Collection<Item, never>, record: Item): void;
  delete(collection: AnyCollection, id: string): void;
  increment(collection: Tallies, id: string, amounts: Readonly<Record<string, number>>): void;
}

export interface TransactionOptions {
  /** Within one process, transactions that give the same name run one after another, and so do not collide. */
  lock?: string | undefined;
  /** A caller will be told of this commit, so it must survive a power cut. */
  durable?: boolean;
  /**
   * Collections in which the callback mostly reads a record to write it again, and in which others seldom
   * write meanwhile. Firestore then need not read what this process wrote last. The transaction is as
   * serializable as any other, but the callback may run again even after its commit has gone through.
   */
  rewrites?: readonly AnyCollection[];
}

/** A store that cannot be reached or written rejects with the `unavailable` error. */
export interface Store extends Reader {
  /**
   * Runs the callback as one serializable transaction. It may run more than once, and must await
   * nothing but its transaction. After `unavailable`, the commit may or may not have happened.
   */
  transact<Result>(
    callback: (tx: Transaction) => Promise<Result> | Result,
    options?: TransactionOptions,
  ): Promise<Result>;
  /**
   * Reports the record as it is now, and again after it changes in any process. States in between
   * may be skipped. Returns the function that stops the reports.
   *
   * `whileIn` names an index whose key has no parts. The record is then reported only while it is in that
   * index, and its other changes cost nothing.
   */
  watch<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    id: string,
    onRecord: (record: Item | undefined) => void,
    onError: (error: unknown) => void,
    whileIn?: NoInfer<IndexName>,
  ): () => void;
  /** Every record of a collection, in order of id. */
  scan<Item extends Identified>(collection: Collection<Item, never>, page: Scan): Promise<Page<Item>>;
  /**
   * Returns a name for the present state of the store, so that scans of many pages and collections agree with
   * each other. The name stays valid while it is in use, for up to an hour.
   */
  snapshot(): Promise<string>;
  /** Ends a snapshot early, where keeping one open has a cost. */
  endSnapshot?(name: string): void;
  /**
   * Removes what is left of deleted records from the store's own files, if it has any. It takes time
   * in proportion to the store's size, and rejects with `unavailable` while a snapshot still shows them.
   */
  scrub?(): Promise<void>;
  /** Deletes a batch of expired records, where the database does not do so by itself. */
  purgeExpired(collection: AnyCollection, nowMs: number): Promise<void>;
  close(): Promise<void>;
}

/** A change that is ready to commit: whatever it needs from the network has been fetched. */
export interface Effect<Result> {
  lock?: string | undefined;
  commit(tx: Transaction): Promise<Result> | Result;
}

export function mapEffect<From, To>(effect: Effect<From>, convert: (result: From) => To): Effect<To> {
  return { lock: effect.lock, commit: async (tx) => convert(await effect.commit(tx)) };
}

export const snapshotExpired = () =>
  new BullpenError(
    "snapshot_expired",
    "The store no longer has the moment that was being read. Start again.",
  );

/** Reads a query to its end, and yields each batch of up to `limit` records before it reads the next. */
export async function* queryBatches<Item extends Identified, IndexName extends string>(
  reader: Reader,
  collection: Collection<Item, IndexName>,
  index: NoInfer<IndexName>,
  query: Query,
): AsyncGenerator<Item[]> {
  let cursor = query.cursor;
  do {
    const page = await reader.query(collection, index, { ...query, cursor });
    yield page.records;
    cursor = page.cursor;
  } while (cursor);
}

/** Reads a query to its end, and yields one record at a time. */
export async function* queryAll<Item extends Identified, IndexName extends string>(
  reader: Reader,
  collection: Collection<Item, IndexName>,
  index: NoInfer<IndexName>,
  query: Query,
): AsyncGenerator<Item> {
  for await (const records of queryBatches(reader, collection, index, query)) yield* records;
}
