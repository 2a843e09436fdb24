import type { AnyCollection, Collection, Identified, Tallies } from "./collection.ts";
import type { Page, Query, Reader, Transaction } from "./store.ts";

interface Entry {
  collection: AnyCollection;
  id: string;
  record: Identified | undefined;
  changed: boolean;
}

/**
 * Lets several pieces of logic share one transaction, although a store wants every read before the
 * first write. Each record is read once and shared, a `get` sees earlier puts, and `flush` writes
 * each changed record once, as it then stands. A query sees only what is stored.
 */
export class Draft implements Transaction {
  readonly #tx: Transaction;
  readonly #entries = new Map<string, Entry>();
  readonly #increments: Parameters<Transaction["increment"]>[] = [];

  constructor(tx: Transaction) {
    this.#tx = tx;
  }

  async get<Item extends Identified>(collection: Collection<Item, never>, id: string) {
    const path = `${collection.name}/${id}`;
    if (!this.#entries.has(path)) {
      const record = await this.#tx.get(collection, id);
      // A put or another get may have finished during the read. Its object is then the one that is shared.
      if (!this.#entries.has(path)) this.#entries.set(path, { collection, id, record, changed: false });
    }
    return this.#entries.get(path)?.record as Item | undefined;
  }

  query<Item extends Identified, IndexName extends string>(
    collection: Collection<Item, IndexName>,
    index: IndexName,
    query: Query,
  ): Promise<Page<Item>> {
    return this.#tx.query(collection, index, query);
  }

  put<Item extends Identified>(collection: Collection<Item, never>, record: Item): void {
    const { id } = record;
    this.#entries.set(`${collection.name}/${id}`, { collection, id, record, changed: true });
  }

  delete(collection: AnyCollection, id: string): void {
    this.#entries.set(`${collection.name}/${id}`, { collection, id, record: undefined, changed: true });
  }

  increment(collection: Tallies, id: string, amounts: Readonly<Record<string, number>>): void {
    this.#increments.push([collection, id, amounts]);
  }

  /** Returns a reader for use after the commit. It asks `store` only for records that the draft does not hold. */
  over(store: Reader): Reader {
    return {
      get: async <Item extends Identified>(collection: Collection<Item, never>, id: string) =>
        (this.#entries.get(`${collection.name}/${id}`)?.record as Item) ?? store.get(collection, id),
      query: (collection, index, query) => store.query(collection, index, query),
    };
  }

  flush(): void {
    for (const { collection, id, record, changed } of this.#entries.values()) {
      if (!changed) continue;
      if (record) this.#tx.put(collection, record);
      else this.#tx.delete(collection, id);
    }
    for (const increment of this.#increments) this.#tx.increment(...increment);
  }
}

/** Runs logic that mixes reads and writes inside a transaction that has not been written to yet. */
export async function withDraft<Result>(
  tx: Transaction,
  logic: (draft: Transaction) => Promise<Result> | Result,
): Promise<Result> {
  const draft = new Draft(tx);
  const result = await logic(draft);
  draft.flush();
  return result;
}
