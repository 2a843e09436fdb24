import type { AnyCollection } from "./collection.ts";

/** The document field that holds a record's key in an index. */
export const keyField = (index: string) => `by_${index}`;

const ACROSS_PARENTS = ["ASCENDING", "DESCENDING"].map((order) => ({
  order,
  queryScope: "COLLECTION_GROUP",
}));

/**
 * Returns the contents of firestore.indexes.json. Firestore indexes each key field by itself, but only within
 * one parent, so subcollections must declare theirs. Indexing is turned off for every other field.
 */
export function firestoreIndexes(collections: readonly AnyCollection[]) {
  const fieldOverrides = collections
    .toSorted((left, right) => (left.name < right.name ? -1 : 1))
    .flatMap(({ name, indexes, tallies, under, expiresAt }) =>
      [
        { fieldPath: tallies ? "totals" : "json", indexes: [] },
        { fieldPath: "version", indexes: [] },
        ...(expiresAt ? [{ fieldPath: "expiresAt", ttl: true, indexes: [] }] : []),
        ...Object.keys(under ? indexes : {}).map((index) => ({
          fieldPath: keyField(index),
          indexes: ACROSS_PARENTS,
        })),
      ].map((override) => ({ collectionGroup: name, ...override })),
    );
  return { indexes: [], fieldOverrides };
}
