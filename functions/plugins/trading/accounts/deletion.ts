// Deleting an account. One commit empties its record and marks it, and the tick then erases its history, so a crash
// leaves the account either whole or gone. The marked record stays, so that no later account gets its id or scope.
import { type Collection, queryBatches, type Store } from "../../../lib.ts";
import { passRecords } from "../journal/records.ts";
import { newAccount, scopeOf } from "../ledger/balance.ts";
import {
  type Account,
  accountRecords,
  ledgerRecords,
  orderRecords,
  strategyRecords,
} from "../ledger/records.ts";
import { checkpointRecords } from "../performance/history.ts";

const BATCH = 200;

/** What is left of a deleted account. It is due at once, for `eraseHistory`. */
export function remnantOf(account: Account, now: number): Account {
  const { id, owner, name } = account;
  return { ...newAccount(owner, name, now, "0"), id, scope: scopeOf(account), isDeleted: true, dueAt: 0 };
}

/** It can stop anywhere and run again. A task's orders stay, because they are that task's receipts. */
export async function eraseHistory(store: Store, remnant: Account): Promise<void> {
  const query = { prefix: [remnant.owner, remnant.id], limit: BATCH };
  for (const collection of [ledgerRecords, orderRecords, strategyRecords, passRecords] as Collection[]) {
    for await (const records of queryBatches(store, collection, "owner", query)) {
      const erased = records.filter((one) => collection.name !== orderRecords.name || !("taskId" in one));
      await store.transact((tx) => {
        for (const { id } of erased) tx.delete(collection, id);
      });
    }
  }
  await store.transact(async (tx) => {
    // The owner's data may have been erased meanwhile, and must not come back.
    if (await tx.get(accountRecords, remnant.id)) tx.put(accountRecords, { ...remnant, dueAt: undefined });
    tx.delete(checkpointRecords, remnant.id);
  });
}
