// A worker reads its task at each commit only to learn that nobody else has written it. Firestore can check
// that itself, for free: a write may name the version that it replaces, and the commit fails if that has gone.
import {
  type DocumentData,
  FieldValue,
  type Firestore,
  type Timestamp,
  type Transaction,
  type WriteBatch,
} from "@google-cloud/firestore";
import { LRUCache } from "lru-cache";
import type { Write } from "./buffered-transaction.ts";
import type { AnyCollection, Collection, Identified } from "./collection.ts";
import { isValidId } from "./encoding.ts";
import { callFirestore, FirestoreFailure, GRPC_FAILED_PRECONDITION } from "./firestore-calls.ts";
import { applyWrite, fieldsOf, pathOf, recordOf } from "./firestore-documents.ts";
import type { Page, Query, Reader } from "./store.ts";

const MAX_REMEMBERED = 1000;
const MAX_REMEMBERED_LENGTH = 4_000_000;

/** A document as it once was. One that did not exist has neither part. */
interface Version {
  fields: DocumentData | undefined;
  updateTime: Timestamp | undefined;
}

/** What this process last wrote, by path. An entry that is out of date costs a second attempt, and nothing worse. */
export type LastWritten = LRUCache<string, Version>;

export const noneWritten = (): LastWritten =>
  new LRUCache({
    max: MAX_REMEMBERED,
    maxSize: MAX_REMEMBERED_LENGTH,
    sizeCalculation: ({ fields }) => fields?.json?.length ?? 1,
  });

async function fetchVersion(db: Firestore, path: string): Promise<Version> {
  const document = await callFirestore(db, () => db.doc(path).get());
  return { fields: document.data(), updateTime: document.updateTime };
}

interface Attempt {
  db: Firestore;
  native: Transaction;
  /** Reads through `native`, and so takes locks. */
  locking: Reader;
  lastWritten: LastWritten;
  rewrites: readonly AnyCollection[];
}

/** One attempt at a transaction. It reads the collections in `rewrites` without locks, and from memory if it can. */
export class Rewriter implements Reader {
  readonly #attempt: Attempt;
  readonly #assumed = new Map<string, Version>();
  #holdsLocks = false;

  constructor(attempt: Attempt) {
    this.#attempt = attempt;
  }

  async get<Item extends Identified>(collection: Collection<Item, never>, id: string) {
    const { db, locking, lastWritten, rewrites } = this.#attempt;
    if (!isValidId(collection, id)) return undefined;
    if (!rewrites.includes(collection)) {
      this.#holdsLocks = true;
      return locking.get(collection, id);
    }
    const path = pathOf(collection, id);
    const version = this.#assumed.get(path) ?? lastWritten.get(path) ?? (await fetchVersion(db, path));
    // Of two reads at once, only the first version is checked, so it is the only one that the callback may see.
    if (!this.#assumed.has(path)) this.#assumed.set(path, version);
    const fields = this.#assumed.get(path)?.fields;
    return fields && recordOf(collection, id, fields);
  }

  query<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    index: IndexName,
    query: Query,
  ): Promise<Page<Item>> {
    this.#holdsLocks = true;
    return this.#attempt.locking.query(collection, index, query);
  }

  /** The writes take effect only if every version that the callback saw still stands. */
  async commit(writes: readonly Write[], late: AbortSignal): Promise<void> {
    const { db, native, lastWritten, rewrites } = this.#attempt;
    const paths = writes.map(({ collection, id }) => pathOf(collection, id));
    for (const path of [...paths, ...this.#assumed.keys()]) lastWritten.delete(path);
    const replaced = writes.map(({ kind }, position) => {
      const path = paths[position] as string;
      return kind === "put" && paths.indexOf(path) === position ? this.#assumed.get(path) : undefined;
    });
    await this.#lock([...this.#assumed].filter(([, version]) => !replaced.includes(version)));
    late.throwIfAborted();

    // Only a batch reports the new versions. The library may send one twice, which a named version makes harmless.
    const batch = !this.#holdsLocks && replaced.some(Boolean) ? db.batch() : undefined;
    const writer = (batch ?? native) as WriteBatch;
    for (const [position, write] of writes.entries()) {
      const [document, before] = [db.doc(paths[position] as string), replaced[position]];
      if (write.kind !== "put" || !before) applyWrite(writer, document, write);
      else if (!before.updateTime) writer.create(document, fieldsOf(write));
      else {
        const gone = Object.keys(before.fields ?? {}).map((field) => [field, FieldValue.delete()]);
        const fields = { ...Object.fromEntries(gone), ...fieldsOf(write) };
        writer.update(document, fields, { lastUpdateTime: before.updateTime });
      }
    }
    const results = (await batch?.commit()) ?? [];
    for (const [position, { writeTime }] of results.entries()) {
      const [path, write] = [paths[position] as string, writes[position]];
      if (write?.kind === "put" && rewrites.includes(write.collection))
        lastWritten.set(path, { fields: fieldsOf(write), updateTime: writeTime });
      else lastWritten.delete(path);
    }
  }

  /** No write vouches for a record that was only read, so it is read again under a lock. */
  async #lock(versions: readonly [string, Version][]): Promise<void> {
    if (versions.length === 0) return;
    const { db, native } = this.#attempt;
    this.#holdsLocks = true;
    const documents = await callFirestore(db, () => native.getAll(...versions.map(([path]) => db.doc(path))));
    const stands = ([, { updateTime }]: [string, Version], position: number) =>
      updateTime?.valueOf() === documents[position]?.updateTime?.valueOf();
    if (!versions.every(stands)) throw new FirestoreFailure({ code: GRPC_FAILED_PRECONDITION });
  }
}
