// An export shows who had access when it was made. Restoring it must not give back what has been taken
// away since, so a store remembers that through every erasure.
import { defineCollection, type Transaction, z } from "../../lib.ts";
import type { Key } from "./keys.ts";

/** What remains of a key that was revoked or erased, once its record has gone. The id is the key's hash. */
export const revocations = defineCollection({
  name: "revocations",
  version: 1,
  schema: z.object({ id: z.string(), revokedAt: z.number() }),
});

/** Holds one record once this store has erased anyone's data. It describes the store, so it is not exported. */
export const erasures = defineCollection({
  name: "erasures",
  version: 1,
  schema: z.object({ id: z.string() }),
});
const ERASED = { id: "erased" };

export function noteErasure(tx: Transaction): void {
  tx.put(erasures, ERASED);
}

/** Call this in the transaction that deletes the keys. */
export function noteRevocations(
  tx: Transaction,
  keys: readonly (Pick<Key, "id" | "revokedAt"> | undefined)[],
): void {
  for (const key of keys) {
    if (key && key.revokedAt !== null) tx.put(revocations, { id: key.id, revokedAt: key.revokedAt });
  }
}

export const hasErased = async (tx: Transaction) => (await tx.get(erasures, ERASED.id)) !== undefined;
