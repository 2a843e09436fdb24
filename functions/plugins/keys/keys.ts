import { randomBytes } from "node:crypto";
import { BullpenError, defineCollection, derivedId, OPERATOR, queryAll, type Reader, z } from "../../lib.ts";

const keySchema = z.object({
  /** A hash of the key's text, which is itself never stored. */
  id: z.string(),
  name: z.string(),
  shared: z.boolean(),
  createdAt: z.number(),
  revokedAt: z.number().nullable(),
});
export type Key = z.infer<typeof keySchema>;

/** It has no `owner` index, because people who erase their data keep their key. */
export const keyRecords = defineCollection({
  name: "keys",
  version: 1,
  schema: keySchema,
  indexes: { name: (key) => [key.name, key.createdAt] },
});

/** A name cannot contain a slash, so it can never be mistaken for a guest's. */
export const ownerName = z
  .string()
  .trim()
  .toLowerCase()
  .normalize("NFC")
  .max(64)
  .refine(
    (name) => /^[\p{L}\p{N}][\p{L}\p{M}\p{N} ._@+-]*$/u.test(name),
    "start with a letter or digit, and go on with those, spaces or . _ @ + -",
  );

export const newKeyText = () => `bp_${randomBytes(24).toString("hex")}`;

export const looksLikeKey = (text: string) => /^bp_[0-9a-f]{48}$/.test(text);

/** A key is long and random, so a fast hash protects it as well as a slow one would. */
export const keyIdOf = (text: string) => derivedId("key", text);

/** Each conversation on a shared key is a separate owner, with this name. */
export const guestOwner = (keyName: string, conversation: string) => `${keyName}/${derivedId(conversation)}`;

export const isGuest = (owner: string) => owner.includes("/");

/** The range of an `owner` index that covers all of a shared key's guests, whose names end in hexadecimal. */
export const guestRange = (keyName: string) => ({ from: `${keyName}/`, to: `${keyName}/g` });

export const keysNamed = (reader: Reader, name: string) =>
  Array.fromAsync(queryAll(reader, keyRecords, "name", { prefix: [name], limit: 200 }));

export async function liveKey(reader: Reader, keyId: string): Promise<Key> {
  const key = await reader.get(keyRecords, keyId);
  if (!key) throw invalidKey();
  if (key.revokedAt !== null) throw new BullpenError("unauthorized", "The key has been revoked.");
  return key;
}

/** The operator's key id outlives a change of `BULLPEN_TOKEN`, so its schedules and its spending go on. */
export async function refuseRevoked(reader: Reader, keyId: string): Promise<void> {
  if (keyId !== OPERATOR) await liveKey(reader, keyId);
}

export const isRevoked = async (reader: Reader, keyId: string) =>
  keyId !== OPERATOR && (await reader.get(keyRecords, keyId))?.revokedAt !== null;

export const invalidKey = () => new BullpenError("unauthorized", "The key is not valid.");
