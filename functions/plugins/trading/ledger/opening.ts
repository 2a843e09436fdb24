import { BullpenError, type Effect, type Transaction } from "../../../lib.ts";
import { type Accounts, MAX_ACCOUNTS } from "./accounts.ts";
import { accountId, newAccount } from "./balance.ts";
import { Books } from "./books.ts";
import type { Account } from "./records.ts";

/** Prepares to open an account, unless its name is taken. Committed again under the same key, it changes nothing. */
export function openingOf(
  accounts: Accounts,
  owner: string,
  name: string,
  key: string,
  cash: string,
  setUp?: (books: Books) => void,
): Effect<Account> {
  const lock = accountId(owner, name);
  const commit = async (tx: Transaction) => {
    const existing = await accounts.list(owner, tx);
    const taken = existing.find(({ id }) => id === lock);
    if (taken?.recentKeys.includes(key)) return taken;
    if (taken)
      throw new BullpenError(
        "account_exists",
        `There is already an account "${taken.name}". Choose a new name.`,
      );
    if (existing.length >= MAX_ACCOUNTS) {
      throw new BullpenError(
        "account_limit",
        `An owner can have ${MAX_ACCOUNTS} accounts. Reset one to reuse it.`,
      );
    }
    const books = new Books(newAccount(owner, name, accounts.market.now(), cash));
    books.once(key, () => setUp?.(books));
    await accounts.save(tx, books);
    return books.account;
  };
  return { lock, commit };
}
