// How many alerts each owner has waiting, so that the limits cost one read however many there are.
import { BullpenError, defineCollection, derivedId, type Transaction, z } from "../../lib.ts";
import type { Alert } from "./records.ts";

const MAX_ALERTS = 25_000;
/** Each symbol is asked of the price provider all day, which is what alerts really cost. */
const MAX_SYMBOLS = 1000;

export const countRecords = defineCollection({
  name: "alertCounts",
  version: 1,
  schema: z.object({ id: z.string(), owner: z.string(), bySymbol: z.record(z.string(), z.number()) }),
  indexes: { owner: (record) => [record.owner] },
});

/** It is also the lock on all of an owner's alerts. */
export const countId = (owner: string) => derivedId("alerts", owner);

/** Counts an alert that begins to wait, or one that ends. It refuses one that would pass a limit. */
export async function countAlert(
  draft: Transaction,
  { owner, symbol }: Alert,
  change: 1 | -1,
): Promise<void> {
  const id = countId(owner);
  const { [symbol]: before = 0, ...bySymbol } = (await draft.get(countRecords, id))?.bySymbol ?? {};
  if (before + change > 0) bySymbol[symbol] = before + change;
  const counts = Object.values(bySymbol);
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (change > 0 && (total > MAX_ALERTS || counts.length > MAX_SYMBOLS)) {
    throw new BullpenError(
      "alert_limit",
      `An owner can have ${MAX_ALERTS} alerts waiting, on ${MAX_SYMBOLS} symbols. Delete some first.`,
    );
  }
  if (total > 0) draft.put(countRecords, { id, owner, bySymbol });
  else draft.delete(countRecords, id);
}
