import type { Reader, Store, Transaction } from "../../functions/store/store.ts";

/**
 * Counts a store's use by Firestore's price list: a read for each document fetched, missing or sent to
 * a listener, at least one for a query, and a write for each document changed. Entries name the collection.
 */
export function metered(inner: Store, onWrite = (_path: string) => {}) {
  let bill = { reads: [] as string[], writes: [] as string[] };

  const reader = (from: Reader): Reader => ({
    get(collection, id) {
      bill.reads.push(collection.name);
      return from.get(collection, id);
    },
    async query(collection, index, query) {
      const page = await from.query(collection, index, query);
      // A page that has a cursor has fetched one more document, to learn that it needs one.
      const fetched = Math.max(1, page.records.length + (page.cursor ? 1 : 0));
      bill.reads.push(...Array(fetched).fill(`${collection.name} by ${index}`));
      return page;
    },
  });
  const write =
    (tx: Transaction, method: "put" | "delete" | "increment") =>
    (collection: { name: string }, ...rest: unknown[]) => {
      bill.writes.push(collection.name);
      onWrite(`${collection.name}/${(rest[0] as { id?: string }).id ?? rest[0]}`);
      Reflect.apply(tx[method], tx, [collection, ...rest]);
    };

  const store: Store = {
    ...reader(inner),
    transact: (callback, options) =>
      inner.transact(
        (tx) =>
          callback({
            ...reader(tx),
            put: write(tx, "put"),
            delete: write(tx, "delete"),
            increment: write(tx, "increment"),
          }),
        options,
      ),
    watch: (collection, id, onRecord, onError, whileIn) =>
      inner.watch(
        collection,
        id,
        (record) => {
          bill.reads.push(`${collection.name} listener`);
          onRecord(record);
        },
        onError,
        whileIn,
      ),
    scan: () => Promise.reject(new Error("The cost of a scan grows with the data.")),
    snapshot: () => inner.snapshot(),
    purgeExpired: (collection, nowMs) => inner.purgeExpired(collection, nowMs),
    close: () => inner.close(),
  };

  return {
    store,
    /** Gives the use since the last bill. */
    takeBill() {
      const taken = bill;
      bill = { reads: [], writes: [] };
      return taken;
    },
  };
}
