// When an index is added to a collection, this writes its key into the documents that are already stored.

import { FieldPath, FieldValue, type Firestore, type QueryDocumentSnapshot } from "@google-cloud/firestore";
import { LRUCache } from "lru-cache";
import { HOUR_MS } from "../core/clock.ts";
import type { Collection } from "./collection.ts";
import { keysOfStored } from "./encoding.ts";
import { callFirestore, changedMeanwhile, FirestoreFailure } from "./firestore-calls.ts";
import { allDocuments, idOf, keyFields, recordOf } from "./firestore-documents.ts";

/** Holds a `Progress` for each collection. It cannot clash with one, since their names have no underscore. */
const PROGRESS = "complete_indexes";
const BATCH = 50;
const MAX_COLLECTIONS = 1000;
/** During a deploy, instances of the older code go on writing documents without the new key. */
const CHECK_AGAIN_AFTER_MS = HOUR_MS;

interface Progress {
  /** The collection's version and the names of its indexes. */
  layout: string;
  /** The path of the last document seen, while a pass is under way. */
  after: string | null;
  /** Set by a pass that had keys to write. The first instance that starts after this time makes another pass. */
  checkAgainAt: number | null;
}

/** Thrown to end a transaction whose locks would block a backfill. The store runs it again after the backfill. */
export class BackfillNeeded extends FirestoreFailure {
  readonly collection: Collection;

  constructor(collection: Collection) {
    super(undefined);
    this.collection = collection;
  }
}

/** `fetch` backfills a collection once, however many callers ask, and `has` says whether that has finished. */
export type Backfills = LRUCache<Collection, true>;

export const backfillsOf = (db: Firestore): Backfills =>
  new LRUCache({
    max: MAX_COLLECTIONS,
    fetchMethod: (collection) => backfill(db, collection).then(() => true),
  });

/** Costs one read, unless the collection's indexes have changed. A pass that was cut short resumes where it was. */
async function backfill(db: Firestore, collection: Collection): Promise<void> {
  const layout = [collection.version, ...Object.keys(collection.indexes).sort()].join(" ");
  const progressDocument = db.collection(PROGRESS).doc(collection.name);
  const stored = (await callFirestore(db, () => progressDocument.get())).data() as Progress | undefined;
  const isCurrent = stored?.layout === layout && (stored.checkAgainAt ?? Infinity) > Date.now();
  if (isCurrent && !stored.after) return;
  const progress: Progress = isCurrent ? stored : { layout, after: null, checkAgainAt: null };
  const all = allDocuments(db, collection).orderBy(FieldPath.documentId()).limit(BATCH);
  do {
    const rest = progress.after ? all.startAfter(db.doc(progress.after)) : all;
    const { docs } = await callFirestore(db, () => rest.get());
    const written = await Promise.all(docs.map((document) => writeKeys(collection, document)));
    if (written.includes(true)) progress.checkAgainAt = Date.now() + CHECK_AGAIN_AFTER_MS;
    progress.after = docs[BATCH - 1]?.ref.path ?? null;
    await callFirestore(db, () => progressDocument.set(progress));
  } while (progress.after);
}

/** Says whether any of the document's keys was missing or out of date. */
async function writeKeys(collection: Collection, document: QueryDocumentSnapshot): Promise<boolean> {
  const keys = keysOfStored(collection, () => recordOf(collection, idOf(document), document.data()));
  const changes = (keys ? keyFields(collection, keys) : [])
    .filter(([field, key]) => key !== (document.get(field) ?? null))
    .map(([field, key]) => [field, key ?? FieldValue.delete()]);
  if (changes.length === 0) return false;
  await callFirestore(document.ref.firestore, () =>
    document.ref
      .update(Object.fromEntries(changes), { lastUpdateTime: document.updateTime })
      .catch((error) => {
        if (!changedMeanwhile(error)) throw error;
      }),
  );
  return true;
}
