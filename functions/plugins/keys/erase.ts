import {
  type ActionContext,
  type AnyCollection,
  BullpenError,
  type Collection,
  defineAction,
  type Identified,
  isFinished,
  type Query,
  queryAll,
  queryBatches,
  sameName,
  stepIdsOf,
  stepRecords,
  type Task,
  taskRecords,
  z,
} from "../../lib.ts";
import { anyOwnerName, MAX_APP_OWNER_LENGTH } from "./app-users.ts";
import { guestRange, type Key, keyRecords, keysNamed } from "./keys.ts";
import { noteErasure, noteRevocations } from "./revocations.ts";

const BATCH = 100;
const MAX_PASSES = 5;

type Owners = Pick<Query, "prefix" | "from" | "to">;

const deleted = z.object({ deleted: z.number().describe("How many records were deleted.") });

export const deleteMyData = defineAction({
  name: "DeleteMyData",
  description:
    "Cancel your tasks and delete all your data for good: tasks, schedules, sign-ins and everything that the agents have stored for you. Your key goes on working. After an error, repeat it.",
  audience: "owner",
  writes: true,
  consequential: true,
  input: z.object({
    confirm: z.string().max(MAX_APP_OWNER_LENGTH).describe("The name on your key, as GetUsage gives it."),
  }),
  output: deleted,
  async handler({ confirm }, context) {
    const { owner } = context.caller;
    if (!sameName(confirm, owner))
      throw new BullpenError(
        "invalid_request",
        `confirm: send "${owner}" to delete all of that owner's data.`,
      );
    const count = await erase(context, { prefix: [owner] });
    await finishErasure(context);
    return { deleted: count };
  },
});

export const deleteOwner = defineAction({
  name: "DeleteOwner",
  description:
    "Delete an owner's keys and all their data for good, with every chat of a shared key of that name. After an error, repeat it.",
  audience: "operator",
  writes: true,
  consequential: true,
  input: z.object({ name: anyOwnerName }),
  output: deleted,
  async handler({ name }, context) {
    // The keys go first, so that nothing new arrives meanwhile.
    const theirKeys = await keysNamed(context.store, name);
    await deleteKeys(context, theirKeys);
    const own = await erase(context, { prefix: [name] });
    const count = theirKeys.length + own + (await erase(context, guestRange(name)));
    // This runs even if nothing was found, because an earlier call may have failed at this point.
    await finishErasure(context);
    if (count === 0) throw new BullpenError("not_found", "name: no key or data has that name.");
    return { deleted: count };
  },
});

/** Repeats until it finds nothing, because a schedule or a request may add records meanwhile. */
async function erase(context: ActionContext, owners: Owners): Promise<number> {
  const owned = context.collections.filter(({ indexes }) => "owner" in indexes) as Collection[];
  const query = { ...owners, limit: BATCH };
  let count = 0;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const before = count;
    // The newest are cancelled first, so that ending one does not start the next on its thread.
    for await (const task of queryAll(context.store, taskRecords, "owner", { ...query, descending: true })) {
      await stop(context, task);
    }
    for (const collection of owned) {
      for await (const records of queryBatches(context.store, collection, "owner", query)) {
        if (collection.name === taskRecords.name) await deleteTasks(context, records as Task[]);
        else await deleteRecords(context, collection, records);
        count += records.length;
      }
    }
    if (count === before) return count;
  }
  throw new BullpenError("conflict", "New data keeps arriving. Stop whatever sends it, and delete again.");
}

async function finishErasure({ store }: ActionContext): Promise<void> {
  await store.transact(noteErasure, { durable: true });
  await store.scrub?.();
}

function deleteKeys({ store, clock }: ActionContext, found: readonly Key[]): Promise<void> {
  const revoked = found.map(({ id, revokedAt }) => ({ id, revokedAt: revokedAt ?? clock.now() }));
  return store.transact(
    (tx) => {
      noteRevocations(tx, revoked);
      for (const { id } of found) tx.delete(keyRecords, id);
    },
    { durable: true },
  );
}

async function stop({ engine }: ActionContext, task: Task): Promise<Task> {
  return isFinished(task) ? task : engine.cancel(task.owner, task.id);
}

/** Steps can be found only through their task, so they go first. */
async function deleteTasks(context: ActionContext, found: readonly Task[]): Promise<void> {
  const stepIds: string[] = [];
  for (const task of found) stepIds.push(...stepIdsOf(await stop(context, task)));
  await deleteRecords(
    context,
    stepRecords,
    stepIds.map((id) => ({ id })),
  );
  await deleteRecords(context, taskRecords, found);
}

async function deleteRecords(
  { store }: ActionContext,
  collection: AnyCollection,
  records: readonly Identified[],
): Promise<void> {
  if (records.length === 0) return;
  await store.transact(
    (tx) => {
      for (const { id } of records) tx.delete(collection, id);
    },
    { durable: true },
  );
}
