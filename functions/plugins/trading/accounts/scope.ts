// Binds tasks, schedules and alerts to an account.
import type { Hooks, Plugin } from "../../../lib.ts";
import { accountId, DEFAULT_ACCOUNT, scopeOf } from "../ledger/balance.ts";
import { accountRecords } from "../ledger/records.ts";
import { accountsService } from "./service.ts";

export const accountScope = {
  field: "account",
  description: "Leave this out unless the user names an account.",
  resolve: async (name, { use, owner }) =>
    name === undefined ? DEFAULT_ACCOUNT : scopeOf(await use(accountsService).load({ owner, name })),
  async nameOf(scope, owner, reader) {
    if (scope === DEFAULT_ACCOUNT) return scope;
    const { name = scope, isDeleted } = (await reader.get(accountRecords, accountId(owner, scope))) ?? {};
    return isDeleted ? `${name} (deleted)` : name;
  },
} satisfies Plugin["scope"];

/** This is in the task's own commit, so no request, schedule or alert can start one after the deletion. */
export const refuseDeletedAccount: Hooks["taskBegins"] = async ({ owner, scope, parentId }, { use, tx }) => {
  if (!parentId && scope !== DEFAULT_ACCOUNT) await use(accountsService).load({ owner, scope }, tx);
};
