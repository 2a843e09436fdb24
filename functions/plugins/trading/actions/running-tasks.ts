// A task that was briefed on an account before its reset or deletion must not trade in it afterwards.
import {
  type ActionContext,
  BullpenError,
  DAY_MS,
  type Effect,
  isFinished,
  queryAll,
  type Reader,
  TASK_STATUSES,
  type Task,
  taskRecords,
} from "../../../lib.ts";
import { scopeOf } from "../ledger/balance.ts";
import type { Account } from "../ledger/records.ts";

const ENDED = ["completed", "failed", "cancelled"];
const UNFINISHED = TASK_STATUSES.filter((status) => !ENDED.includes(status));
/** No index lists delegated tasks by account, so all recent ones are searched. None runs this long. */
const DELEGATED_LIFE_MS = 7 * DAY_MS;
const MAX_ATTEMPTS = 5;

class TasksAppeared extends Error {}

/**
 * Like `context.once`, but the effect commits only while the account has no unfinished task. Such tasks are
 * cancelled first. If a new one arrives before the commit, the commit fails and the whole attempt is
 * repeated.
 */
export async function onceTasksHaveEnded<Result>(
  context: ActionContext,
  find: () => Promise<Account>,
  prepare: (account: Account, key: string) => Promise<Effect<Result>>,
): Promise<Result> {
  const { owner } = context.caller;
  const attempt = async (key: string): Promise<Effect<Result>> => {
    // A repeated request never gets here, so it cannot touch a later account of the same name.
    const account = await find();
    const scope = scopeOf(account);
    const searchedAt = context.clock.now();
    for (const { id } of await unfinishedTasks(context.store, owner, scope, searchedAt - DELEGATED_LIFE_MS)) {
      await context.engine.cancel(owner, id);
    }
    const effect = await prepare(account, key);
    return {
      lock: effect.lock,
      async commit(tx) {
        if ((await unfinishedTasks(tx, owner, scope, searchedAt)).length) throw new TasksAppeared();
        return effect.commit(tx);
      },
    };
  };
  for (let attempts = 0; attempts < MAX_ATTEMPTS; attempts++) {
    try {
      return await context.once(attempt);
    } catch (error) {
      if (!(error instanceof TasksAppeared)) throw error;
    }
  }
  throw new BullpenError("conflict", "New tasks keep arriving for this account. Stop them, and try again.", {
    retryable: true,
  });
}

async function unfinishedTasks(reader: Reader, owner: string, scope: string, delegatedFrom: number) {
  const delegated = { prefix: [owner, "delegated"], from: Math.max(0, delegatedFrom), limit: 100 };
  const walks = [
    ...UNFINISHED.map((status) =>
      queryAll(reader, taskRecords, "scopeStatus", { prefix: [owner, `${status} ${scope}`], limit: 100 }),
    ),
    queryAll(reader, taskRecords, "owner", delegated),
  ];
  const found: Task[] = [];
  for (const walk of walks) {
    for await (const task of walk) if (task.scope === scope && !isFinished(task)) found.push(task);
  }
  // Newest first, so that ending one does not start the next on its thread.
  return found.sort((a, b) => b.createdAt - a.createdAt);
}
