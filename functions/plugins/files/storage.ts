// A file is kept as parts that each fit in a record. A part's id comes from its owner and its bytes, so
// storing it again changes nothing but its expiry.
import {
  BullpenError,
  type Caller,
  DAY_MS,
  defineCollection,
  derivedId,
  type Platform,
  z,
} from "../../lib.ts";

export const MB = 1024 * 1024;
/** In base64 this fits in a record, and in the body of a request. */
export const PART_BYTES = 750_000;
export const LIFE_DAYS = 30;
const DAILY_BYTES = 100 * MB;

export const fileParts = defineCollection({
  name: "fileParts",
  version: 1,
  schema: z.object({ id: z.string(), owner: z.string(), base64: z.string(), expiresAt: z.number() }),
  indexes: { owner: (part) => [part.owner] },
  expiresAt: (part) => part.expiresAt,
});

/** What one key has stored on one day. */
export const fileQuotas = defineCollection({
  name: "fileQuotas",
  version: 1,
  schema: z.object({ id: z.string(), bytes: z.number(), expiresAt: z.number() }),
  expiresAt: (quota) => quota.expiresAt,
});

export async function storeParts(bytes: Buffer, { owner, keyId }: Caller, { store, clock }: Platform) {
  const day = Math.floor(clock.now() / DAY_MS);
  const quotaId = derivedId(keyId, day);
  const ids: string[] = [];
  for (let start = 0; start < bytes.length; start += PART_BYTES) {
    const part = bytes.subarray(start, start + PART_BYTES);
    const base64 = part.toString("base64");
    const id = derivedId(owner, base64);
    await store.transact(
      async (tx) => {
        const used = ((await tx.get(fileQuotas, quotaId))?.bytes ?? 0) + part.length;
        if (used > DAILY_BYTES) {
          const message = `files: a key may send ${DAILY_BYTES / MB} MB a day. It can send more from midnight UTC.`;
          throw new BullpenError("too_large", message);
        }
        tx.put(fileQuotas, { id: quotaId, bytes: used, expiresAt: (day + 1) * DAY_MS });
        tx.put(fileParts, { id, owner, base64, expiresAt: clock.now() + LIFE_DAYS * DAY_MS });
      },
      { lock: quotaId },
    );
    ids.push(id);
  }
  return ids;
}

/** Gives nothing if a part has expired, was erased or is another owner's. */
export async function loadParts(ids: readonly string[], owner: string, { store, clock }: Platform) {
  const parts = await Promise.all(ids.map((id) => store.get(fileParts, id)));
  const kept = parts.flatMap((part) =>
    part?.owner === owner && part.expiresAt > clock.now() ? Buffer.from(part.base64, "base64") : [],
  );
  return kept.length === ids.length ? Buffer.concat(kept) : undefined;
}
