// The users of an app that Bullpen is embedded in. Each gets a key that has no text, so that budgets, limits,
// revocation and erasure treat them like anyone else.
import { type Caller, derivedId, type Platform, z } from "../../lib.ts";
import type { Gate } from "./gate.ts";
import { keyRecords, ownerName } from "./keys.ts";
import { revocations } from "./revocations.ts";

/** No key's name has a colon, and so neither the operator's nor a guest's does. */
const PREFIX = "user:";
export const MAX_APP_OWNER_LENGTH = 400;

/** What `String` makes of a missing id or of a whole record. It would make one owner of many users. */
const NOT_AN_ID = /^(undefined|null|NaN|true|false|\[object \w+\])$/;

const userId = z
  .union([z.string(), z.int(), z.bigint()])
  .transform(String)
  .refine((id) => /\S/.test(id) && id.length <= 128 && !/[\p{Cc}\p{Cs}]/u.test(id) && !NOT_AN_ID.test(id));

export type UserId = z.input<typeof userId>;

export const isAppUser = (owner: string) => owner.startsWith(PREFIX);

/** Ids keep their letter case. A slash is escaped, since it marks a guest. */
export function appOwner(id: UserId): string {
  const { data } = userId.safeParse(id);
  if (data === undefined)
    throw new TypeError(
      "A user's id must be a whole number, or a text of 1 to 128 characters that names one user.",
    );
  return PREFIX + data.replace(/[%/ ]/g, encodeURIComponent);
}

/** The name of a key's owner or of an app's user, as ListKeys shows it. */
export const anyOwnerName = z.union(
  [ownerName, z.string().max(MAX_APP_OWNER_LENGTH).startsWith(PREFIX)],
  "give a key's name",
);

/** Fails once the operator has revoked the user. */
export async function appCaller({ store, clock }: Platform, gate: Gate, id: UserId): Promise<Caller> {
  const name = appOwner(id);
  const key = {
    id: derivedId("app user", name),
    name,
    shared: false,
    createdAt: clock.now(),
    revokedAt: null,
  };
  if (!(await store.get(keyRecords, key.id))) {
    await store.transact(
      async (tx) => {
        if (await tx.get(keyRecords, key.id)) return;
        // A user who was erased and comes back has the same key id, which a restore must not find revoked.
        tx.delete(revocations, key.id);
        tx.put(keyRecords, key);
      },
      { lock: key.id, durable: true },
    );
  }
  return gate.fromPass(key.id);
}
