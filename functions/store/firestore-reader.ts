import {
  FieldPath,
  type Firestore,
  type QueryDocumentSnapshot,
  type Transaction,
} from "@google-cloud/firestore";
import type { Collection, Identified } from "./collection.ts";
import { cursorPosition, isValidId, keyRange, toPage } from "./encoding.ts";
import { BackfillNeeded, type Backfills, backfillsOf } from "./firestore-backfill.ts";
import { callFirestore } from "./firestore-calls.ts";
import { allDocuments, idOf, pathOf, recordOf } from "./firestore-documents.ts";
import { keyField } from "./firestore-indexes.ts";
import type { Page, Query, Reader, Scan } from "./store.ts";

/** Reads records, inside a transaction if it is given one. */
export class FirestoreReader implements Reader {
  protected readonly db: Firestore;
  protected readonly backfills: Backfills;
  readonly #tx: Transaction | undefined;

  constructor(db: Firestore, backfills = backfillsOf(db), tx?: Transaction) {
    this.db = db;
    this.backfills = backfills;
    this.#tx = tx;
  }

  async get<Item extends Identified>(collection: Collection<Item, never>, id: string) {
    if (!isValidId(collection, id)) return undefined;
    const document = this.db.doc(pathOf(collection, id));
    const fields = (await callFirestore(this.db, () => this.#tx?.get(document) ?? document.get())).data();
    return fields && recordOf(collection, id, fields);
  }

  async query<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    index: IndexName,
    query: Query,
  ): Promise<Page<Item>> {
    const { start, end } = keyRange(collection, index, query);
    if (start >= end) return { records: [], cursor: undefined };
    if (!this.backfills.has(collection)) {
      if (this.#tx) throw new BackfillNeeded(collection);
      await this.backfills.fetch(collection);
    }
    const key = keyField(index);
    const range = allDocuments(this.db, collection)
      .where(key, ">=", start)
      .where(key, "<", end)
      .orderBy(key, query.descending ? "desc" : "asc");
    return this.#page(collection, range, query.limit, (document) => document.get(key));
  }

  async scan<Item extends Identified>(collection: Collection<Item, never>, { limit, cursor }: Scan) {
    const all = allDocuments(this.db, collection).orderBy(FieldPath.documentId());
    const rest = cursor ? all.startAfter(this.db.doc(pathOf(collection, cursorPosition(cursor)))) : all;
    return this.#page(collection, rest, limit, idOf);
  }

  async #page<Item extends Identified>(
    collection: Collection<Item, never>,
    range: FirebaseFirestore.Query,
    limit: number,
    positionOf: (document: QueryDocumentSnapshot) => string,
  ): Promise<Page<Item>> {
    const limited = range.limit(limit + 1);
    const { docs } = await callFirestore(this.db, () => this.#tx?.get(limited) ?? limited.get());
    const read = (document: QueryDocumentSnapshot) => recordOf(collection, idOf(document), document.data());
    return toPage(docs, limit, read, positionOf);
  }
}
