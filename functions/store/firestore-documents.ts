// How a record is laid out as a Firestore document.
import {
  type DocumentData,
  type DocumentReference,
  FieldValue,
  type Firestore,
  type WriteBatch,
} from "@google-cloud/firestore";
import type { Write } from "./buffered-transaction.ts";
import type { AnyCollection, Collection, Identified, Tally } from "./collection.ts";
import { decodeRecord, type EncodedRecord, encodeRecord } from "./encoding.ts";
import { keyField } from "./firestore-indexes.ts";

export function pathOf({ name, under }: AnyCollection, id: string): string {
  return under ? `${under}/${id.replace("/", `/${name}/`)}` : `${name}/${id}`;
}

export function allDocuments(db: Firestore, { name, under }: AnyCollection): FirebaseFirestore.Query {
  return under ? db.collectionGroup(name) : db.collection(name);
}

/** The reverse of `pathOf`: a path alternates between collections' names and the parts of the id. */
export function idOf({ ref }: FirebaseFirestore.DocumentSnapshot): string {
  return ref.path
    .split("/")
    .filter((_, position) => position % 2 === 1)
    .join("/");
}

export function recordOf<Item extends Identified>(
  collection: Collection<Item, never>,
  id: string,
  { version, json, totals }: DocumentData,
): Item {
  return decodeRecord(collection, version, json ?? JSON.stringify({ id, totals: totals ?? {} }));
}

export function fieldsOf({ collection, encoded }: Write & { kind: "put" }): DocumentData {
  const { json } = encoded;
  // Totals are kept as numbers, so that the database can add to them.
  const content = collection.tallies ? { totals: (JSON.parse(json) as Tally).totals } : { json };
  return { ...metadataFields(collection, encoded), ...content };
}

export function applyWrite(tx: WriteBatch, document: DocumentReference, write: Write): void {
  const { collection, id } = write;
  if (write.kind === "delete") tx.delete(document);
  else if (write.kind === "put") tx.set(document, fieldsOf(write));
  else {
    const raises = Object.entries(write.amounts).map(([name, by]) => [name, FieldValue.increment(by)]);
    const blank: Tally = { id, totals: {} };
    const fields = metadataFields(collection, encodeRecord(collection, blank));
    // Merging an empty map would erase the stored one.
    if (raises.length) fields.totals = Object.fromEntries(raises);
    tx.set(document, fields, { merge: true });
  }
}

/** Each of a record's keys, beside the name of the field that holds it. */
export function keyFields(collection: Collection, keys: EncodedRecord["keys"]) {
  return Object.keys(collection.indexes).map(
    (index, position) => [keyField(index), keys[position] ?? null] as const,
  );
}

function metadataFields(collection: Collection, { keys, expiresAt }: EncodedRecord): DocumentData {
  const fields: DocumentData = { version: collection.version };
  for (const [field, key] of keyFields(collection, keys)) if (key !== null) fields[field] = key;
  if (expiresAt !== null) fields.expiresAt = new Date(expiresAt);
  return fields;
}
