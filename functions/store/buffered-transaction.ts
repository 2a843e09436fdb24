import { mistake } from "../core/definitions.ts";
import type { AnyCollection, Collection, Identified, Tallies } from "./collection.ts";
import { type EncodedRecord, encodeRecord, isValidId } from "./encoding.ts";
import type { Page, Query, Reader, Store, Transaction } from "./store.ts";

export type Write = { collection: Collection; id: string } & (
  | { kind: "put"; encoded: EncodedRecord }
  | { kind: "delete" }
  | { kind: "increment"; amounts: Readonly<Record<string, number>> }
);

/** Collects a transaction's writes for a database to apply. Every store uses it, so all enforce the same rules. */
export class BufferedTransaction implements Transaction {
  readonly writes: Write[] = [];
  readonly #reader: Reader;

  constructor(reader: Reader) {
    this.#reader = reader;
  }

  get<Item extends Identified>(collection: Collection<Item, never>, id: string): Promise<Item | undefined> {
    this.#refuseAfterWrite();
    return this.#reader.get(collection, id);
  }

  query<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    index: IndexName,
    query: Query,
  ): Promise<Page<Item>> {
    this.#refuseAfterWrite();
    return this.#reader.query(collection, index, query);
  }

  put<Item extends Identified>(collection: Collection<Item, never>, record: Item): void {
    this.writes.push({ kind: "put", collection, id: record.id, encoded: encodeRecord(collection, record) });
  }

  delete(collection: AnyCollection, id: string): void {
    if (isValidId(collection, id)) this.writes.push({ kind: "delete", collection, id });
  }

  increment(collection: Tallies, id: string, amounts: Readonly<Record<string, number>>): void {
    if (!isValidId(collection, id)) throw new Error(`"${id}" is no id for ${collection.name}.`);
    this.writes.push({ kind: "increment", collection, id, amounts });
  }

  #refuseAfterWrite(): void {
    if (this.writes.length) throw new Error("A transaction must do all its reads before its first write.");
  }
}

/** The same store, which refuses to write to any other collection. Backups and erasure would miss such records. */
export function limitedTo(collections: readonly AnyCollection[], store: Store): Store {
  const listed = new Set(collections.map(({ name }) => name));
  const transact: Store["transact"] = (callback, options) =>
    store.transact(async (tx) => {
      const result = await callback(tx);
      const stray = (tx as Partial<BufferedTransaction>).writes?.find(
        ({ collection }) => !listed.has(collection.name),
      );
      if (stray)
        throw mistake(`Add "${stray.collection.name}" to the collections of the agency or its plug-in.`);
      return result;
    }, options);
  return new Proxy(store, {
    get(_, name) {
      const part = name === "transact" ? transact : Reflect.get(store, name);
      return typeof part === "function" ? part.bind(store) : part;
    },
  });
}
