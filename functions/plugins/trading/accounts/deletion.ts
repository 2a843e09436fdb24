// Deleting an account. One commit empties its record and marks it, and the tick then erases its history, so a crash
// leaves the account either whole or gone. The marked record stays, so that no later account gets its id or scope.
import { type Collection, queryBatches, type Store } from "../../../lib.ts";
import { passRecords } from "../journal/records.ts";
import { newAccount, scopeOf } from "../ledger/balance.ts";
import { ledgerPages } from "../ledger/postings.ts";
import {
  type Account,
  accountRecords,
  ledgerRecords,
  orderRecords,
  strategyRecords,
} from "../ledger/records.ts";
import { checkpointRecords } from "../performance/history.ts";

/** How many records one commit deletes. A page holds a hundred entries' amounts. */
const BATCH = { records: 200, pages: 10 };
const HISTORY = [ledgerRecords, ledgerPages, orderRecords, strategyRecords, passRecords] as Collection[];

/** What is left of a deleted account. It is due at once, for `eraseHistory`. */
export function remnantOf(account: Account, now: number): Account {
  const { id, owner, name } = account;
  return { ...newAccount(owner, name, now, "0"), id, scope: scopeOf(account), isDeleted: true, dueAt: 0 };
}

/** It can stop anywhere and run again. A task's orders stay, because they are that task's receipts. */
export async function eraseHistory(store: Store, remnant: Account): Promise<void> {
  for (const collection of HISTORY) {
    const limit = collection.name === ledgerPages.name ? BATCH.pages : BATCH.records;
    const query = { prefix: [remnant.owner, remnant.id], limit };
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
