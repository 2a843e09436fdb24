// Finding an account. Callers know it by its name, which its owner can change and reuse. Whatever is stored knows it
// by its id or its scope, which never change and never pass to another account. So a rename writes one record.
import { BullpenError, clip, type Reader } from "../../../lib.ts";
import { accountId, DEFAULT_ACCOUNT, newAccount } from "../ledger/balance.ts";
import { type Account, accountRecords } from "../ledger/records.ts";

export const MAX_ACCOUNTS = 50;

export interface AccountRef {
  readonly owner: string;
  /** The letter case does not matter. Without a name, a scope or an id, the default account is meant. */
  readonly name?: string | null | undefined;
  /** What a task is bound to. It outranks the name. */
  readonly scope?: string | null | undefined;
  /** It outranks both. */
  readonly id?: string | undefined;
}

/** Names are the same if they would give the same id. */
export const hasName = ({ owner, name }: Account, wanted: string): boolean =>
  accountId(owner, name) === accountId(owner, wanted);

/** The default account first, then the others by name. */
export async function listAccounts(reader: Reader, owner: string, now: number): Promise<Account[]> {
  // Deleted accounts are indexed under the empty name, and "!" is the first key of any other.
  const query = { prefix: [owner], from: "!", limit: MAX_ACCOUNTS };
  const { records } = await reader.query(accountRecords, "owner", query);
  const main = records.find(({ name }) => name === DEFAULT_ACCOUNT);
  const others = records.filter((account) => account !== main);
  return [main ?? newAccount(owner, DEFAULT_ACCOUNT, now), ...others];
}

/** An id or a scope can find a deleted account. The default one exists without ever having been written. */
export async function findAccount(reader: Reader, ref: AccountRef, now: number): Promise<Account> {
  const { owner } = ref;
  const wanted = ref.scope ?? (ref.name?.trim() || DEFAULT_ACCOUNT);
  const id = ref.id ?? accountId(owner, wanted);
  const isByName = !(ref.id ?? ref.scope);
  const stored = await reader.get(accountRecords, id);
  if (stored && (!isByName || (!stored.isDeleted && hasName(stored, wanted)))) return stored;
  if (id === accountId(owner, DEFAULT_ACCOUNT)) return newAccount(owner, DEFAULT_ACCOUNT, now);
  const all = await listAccounts(reader, owner, now);
  const named = isByName && all.find((account) => hasName(account, wanted));
  if (named) return named;
  const names = all.map(({ name }) => name).join(", ");
  const missing = ref.id ? "That account no longer exists" : `There is no account "${clip(wanted, 60)}"`;
  throw new BullpenError("not_found", `${missing}. Use one of: ${names}.`);
}

export const deletedAccount = ({ name }: Account) =>
  new BullpenError("not_found", `The account "${name}" was deleted.`);

/** `field` is the input that gave the name. */
export const nameTaken = (field: string, { name }: Account) =>
  new BullpenError("account_exists", `${field}: there is already an account "${name}". Choose a new name.`);
