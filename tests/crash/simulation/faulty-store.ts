import { sleep } from "../../../functions/core/clock.ts";
import { BullpenError } from "../../../functions/core/errors.ts";
import type { Store, Transaction, TransactionOptions } from "../../../functions/store/store.ts";
import { COMMIT_FAULTS, LEASE_MS } from "./faults.ts";
import type { Commit } from "./observer.ts";
import type { Life } from "./timeline.ts";
import type { World } from "./world.ts";

type CommitFault = (typeof COMMIT_FAULTS)[number];

const ROLLED_BACK: readonly CommitFault[] = [
  "crash before",
  "freeze before",
  "refused",
  "aborted and run again",
];
const ROLLBACK = new Error("The simulation rolled this transaction back.");
export const STORE_DOWN = "The store is unavailable.";
const unavailable = () => new BullpenError("unavailable", STORE_DOWN, { retryAfterSeconds: 1 });

/** One process's way to the real database: slow, and with every failure that the `Store` contract allows. */
export function faultyStore(world: World, life: Life, name: string): Store {
  const { database, dice, faults, observer, timeline } = world;
  // For a process that has died, this never returns.
  const travel = () => sleep(life, dice.between(1, 8));
  let insideTransaction = false;

  async function read<Result>(request: () => Promise<Result>): Promise<Result> {
    // Time stands still in a transaction, and a hook may read past it.
    if (!insideTransaction) await travel();
    if (faults.draw(["read failed"])) throw unavailable();
    return request();
  }

  /** The callback runs first, because which faults are likely depends on what it would commit. */
  async function attempt<Result>(
    callback: (tx: Transaction) => Promise<Result> | Result,
    options: TransactionOptions | undefined,
  ) {
    const seen: { commit?: Commit; fault?: CommitFault; result?: Result } = {};
    const transaction = database.transact(async (tx) => {
      if (life.death.aborted) throw ROLLBACK;
      insideTransaction = true;
      try {
        seen.result = await callback(tx);
      } finally {
        insideTransaction = false;
      }
      const commit = observer.inspect(tx);
      if (!commit) return;
      const fault = faults.draw(COMMIT_FAULTS, commit.kind);
      Object.assign(seen, { commit, fault });
      const subjects = commit.tasks.map((task) => `${task.message} ${task.status}`).join(", ");
      world.note(`${name} ${commit.kind} (${subjects})${fault ? `: ${fault}` : ""}`);
      if (fault?.startsWith("crash")) life.crash();
      if (fault && ROLLED_BACK.includes(fault)) throw ROLLBACK;
      observer.committed(commit);
    }, options);
    await timeline.hold(transaction).catch((error) => {
      if (error !== ROLLBACK) throw error;
    });
    return seen;
  }

  /** Sleeps through the lease, and then goes on with the same commit as if nothing had happened. */
  async function oversleep({ kind, entries }: Commit): Promise<void> {
    const epoch = () => observer.tasks.get(entries[0]?.taskId ?? "")?.epoch;
    const before = epoch();
    life.freeze(dice.between(LEASE_MS, 2 * LEASE_MS));
    await travel();
    if (kind === "trade" && epoch() !== before) faults.saw("old worker woke before its buy");
  }

  return {
    get: (collection, id) => read(() => database.get(collection, id)),
    query: (collection, index, query) => read(() => database.query(collection, index, query)),
    scan: (collection, page) => read(() => database.scan(collection, page)),
    async transact(callback, options) {
      await travel();
      for (;;) {
        const { commit, fault, result } = await attempt(callback, options);
        await (fault === "freeze before" ? oversleep(commit!) : travel());
        if (fault === "refused" || fault === "done but reported failed") throw unavailable();
        if (!fault) return result as never;
      }
    },
    watch: (collection, id, onRecord, onError, whileIn) =>
      database.watch(collection, id, (record) => life.after(1, () => onRecord(record)), onError, whileIn),
    snapshot: () => database.snapshot(),
    purgeExpired: (collection, nowMs) => timeline.hold(database.purgeExpired(collection, nowMs)),
    close: async () => {},
  };
}
