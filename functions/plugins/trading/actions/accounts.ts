// Renaming and deleting accounts, which the owner alone may do.
import { BullpenError, defineAction, withDraft, z } from "../../../lib.ts";
import { stopSchedulesIn } from "../../schedules/index.ts";
import { accountsService } from "../accounts/service.ts";
import { accountNameInput } from "../inputs.ts";
import { DEFAULT_ACCOUNT, scopeOf } from "../ledger/balance.ts";
import type { Account } from "../ledger/records.ts";
import { onceTasksHaveEnded } from "./running-tasks.ts";
import { accountOf, request_id } from "./shared.ts";

const account = z.string().trim().min(1).max(200).describe("The account's name.");

function refuseDefault({ name }: Account, done: string): void {
  if (name !== DEFAULT_ACCOUNT) return;
  const message = `The default account cannot be ${done}, because a request that names no account uses it.`;
  throw new BullpenError("invalid_request", `${message} You can reset it, or open another.`);
}

const renameAccount = defineAction({
  name: "RenameAccount",
  description:
    "Give an account a new name. Its history, orders, tasks, schedules and alerts stay with it, and the old name is free again.",
  audience: "owner",
  writes: true,
  input: z.object({ account, new_name: accountNameInput, request_id }),
  output: z.object({ account: z.string(), old_name: z.string() }),
  handler: (input, context) =>
    context.once(async () => {
      const accounts = context.use(accountsService);
      const seen = await accounts.load(accountOf(input, context));
      refuseDefault(seen, "renamed");
      return {
        lock: seen.id,
        commit: async (tx) => ({
          account: (await accounts.rename(tx, seen, input.new_name)).name,
          old_name: seen.name,
        }),
      };
    }),
});

const deleteAccount = defineAction({
  name: "DeleteAccount",
  description:
    "Delete an account for good, with its holdings, transactions, strategies and journal. Its tasks and orders are cancelled, and its schedules are stopped. Its past tasks stay readable.",
  audience: "owner",
  writes: true,
  input: z.object({ account, request_id }),
  output: z.object({
    account: z.string(),
    deleted: z.boolean(),
    stopped_schedules: z.array(z.string()).describe("Their names."),
  }),
  handler(input, context) {
    const accounts = context.use(accountsService);
    const find = async () => {
      const seen = await accounts.load(accountOf(input, context));
      refuseDefault(seen, "deleted");
      return seen;
    };
    return onceTasksHaveEnded(context, find, async (seen) => {
      const { lock, commit } = await accounts.delete(seen);
      const miss = { code: "account_deleted", reason: `Its account, "${seen.name}", was deleted.` };
      return {
        lock,
        commit: (tx) =>
          withDraft(tx, async (draft) => {
            await commit(draft);
            const bound = { owner: seen.owner, scope: scopeOf(seen) };
            const stopped = await stopSchedulesIn(draft, bound, miss, context.clock.now());
            return { account: seen.name, deleted: true, stopped_schedules: stopped.map(({ name }) => name) };
          }),
      };
    });
  },
});

export const accountActions = [renameAccount, deleteAccount];
