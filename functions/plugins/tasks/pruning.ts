import {
  defineService,
  HOUR_MS,
  type Platform,
  type Reader,
  stepIdsOf,
  stepRecords,
  type Task,
  taskRecords,
} from "../../lib.ts";

const PRUNE_BATCH = 200;
/** A trace may outlive its time by an hour, which saves a read on nearly every tick. */
const pruneRest = defineService({ create: () => ({ until: 0 }) });

/** Deletes the steps of old tasks. The tasks themselves stay, with their answers and receipts. */
export async function pruneTraces({ store, clock, use }: Platform): Promise<void> {
  const rest = use(pruneRest);
  if (clock.now() < rest.until) return;
  const { records } = await store.query(taskRecords, "traceExpiry", { to: clock.now(), limit: PRUNE_BATCH });
  if (records.length === 0) rest.until = clock.now() + HOUR_MS;
  for (const { id } of records) {
    await store.transact(async (tx) => {
      const task = await tx.get(taskRecords, id);
      if (!task) return;
      const isKept = await keepsTrace(tx, task);
      if (!isKept) for (const stepId of stepIdsOf(task)) tx.delete(stepRecords, stepId);
      tx.put(taskRecords, {
        ...task,
        smallSteps: isKept ? task.smallSteps : undefined,
        traceExpiresAt: null,
      });
    });
  }
}

/** The research behind a receipt is part of its record, so a task's ancestors count too. */
async function keepsTrace(reader: Reader, task: Task): Promise<boolean> {
  if (task.work.receipts.some((receipt) => receipt.keepsTrace)) return true;
  const parent = task.parentId && (await reader.get(taskRecords, task.parentId));
  // A parent is missing only while an import is under way, and may yet turn out to have such a receipt.
  return parent ? keepsTrace(reader, parent) : task.parentId !== null;
}
