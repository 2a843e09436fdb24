// The cap on unfinished tasks. A pool has as many slots as its cap, and each unfinished task holds one.
// A slot is a record that is taken inside the transaction, so no burst can pass the cap. Each process
// tries the slots in rotation, so its tasks do not contend for one record as they would for a counter.
import {
  defineCollection,
  derivedId,
  queryAll,
  type Reader,
  type Task,
  type Transaction,
  z,
} from "../../lib.ts";

const BLIND_TRIES = 3;

export const slots = defineCollection({
  name: "slots",
  version: 1,
  schema: z.object({ id: z.string(), pool: z.string(), taskId: z.string() }),
  indexes: { pool: (slot) => [slot.pool], task: (slot) => [slot.taskId] },
});

export interface SlotPool {
  name: string;
  cap: number;
}

/** Extra slots for delegated tasks. Without them, a pool full of tasks that delegate could never finish one. */
const overflowOf = ({ name, cap }: SlotPool): SlotPool => ({ name: `${name}-delegated`, cap: 2 * cap });

/** The ids of the tasks that hold a slot in a pool. Every other unfinished task is one that they wait for. */
export async function tasksIn(reader: Reader, name: string): Promise<string[]> {
  const ids = [];
  for (const pool of [name, overflowOf({ name, cap: 0 }).name]) {
    for await (const { taskId } of queryAll(reader, slots, "pool", { prefix: [pool], limit: 200 }))
      ids.push(taskId);
  }
  return ids;
}

export class Slots {
  readonly #store: Reader;
  /** A task can end in the commit that accepts it, where no query sees its slots yet. */
  readonly #justTaken = new WeakMap<Task, string[]>();
  #turn: number | undefined;

  constructor(store: Reader) {
    this.#store = store;
  }

  /** Takes a slot in each pool, or else takes none and gives the pool that is full. */
  async take<Named extends SlotPool>(
    tx: Transaction,
    task: Task,
    pools: readonly Named[],
  ): Promise<Named | undefined> {
    const found = [];
    for (const pool of pools) {
      const slot =
        (await this.#findFree(tx, task, pool)) ??
        (task.parentId === null ? undefined : await this.#findFree(tx, task, overflowOf(pool)));
      if (!slot) return pool;
      found.push(slot);
    }
    for (const slot of found) tx.put(slots, slot);
    this.#justTaken.set(
      task,
      found.map(({ id }) => id),
    );
    return undefined;
  }

  async #findFree(tx: Transaction, task: Task, { name, cap }: SlotPool) {
    for await (const id of this.#candidates(task, name, cap)) {
      if (!(await tx.get(slots, id))) return { id, pool: name, taskId: task.id };
    }
    return undefined;
  }

  /** A guest's task holds two slots: one in its conversation's pool, and one in its key's. */
  async free(tx: Transaction, task: Task): Promise<void> {
    const ids =
      this.#justTaken.get(task) ??
      (await tx.query(slots, "task", { prefix: [task.id], limit: 2 })).records.map(({ id }) => id);
    for (const id of ids) tx.delete(slots, id);
  }

  async *#candidates(task: Task, pool: string, cap: number): AsyncGenerator<string> {
    // Processes start their rotations at different places.
    this.#turn ??= Number.parseInt(derivedId(task.id).slice(0, 8), 16);
    for (let tries = 0; tries < BLIND_TRIES; tries++) yield `${pool}-${this.#turn++ % cap}`;

    // The pool is crowded. This look is outside the transaction, and so locks nothing.
    const { records } = await this.#store.query(slots, "pool", { prefix: [pool], limit: cap });
    if (records.length === cap) return;
    const taken = new Set(records.map(({ id }) => id));
    const first = this.#turn++;
    for (let offset = 0; offset < cap; offset++) {
      const id = `${pool}-${(first + offset) % cap}`;
      if (!taken.has(id)) yield id;
    }
  }
}
