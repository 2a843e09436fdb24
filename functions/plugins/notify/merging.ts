// A program relies on each event, so a webhook gets an event and then the end of the task that caused it. A person
// wants one message. The event's notice is stored either way, and is dropped only once the task's repeats it.
import { isFinished, MINUTE_MS, type Platform, taskRecords } from "../../lib.ts";
import { type Delivery, deliveries, deliveryId } from "./records.ts";
import { isUnattended } from "./task-notice.ts";

/** After this long, the event's notice is sent without waiting for its task to end. */
const MAX_WAIT_MS = 5 * MINUTE_MS;
const LOOK_AGAIN_MS = 10_000;

/** A task and those that delegated it. One is `awaited` if it is still at work and its end will be announced. */
async function lineageOf(
  platform: Platform,
  taskId: string | null,
): Promise<{ id: string; awaited: boolean }[]> {
  const task = taskId && (await platform.store.get(taskRecords, taskId));
  if (!task) return [];
  const awaited = !isFinished(task) && isUnattended(task, platform.clock.now());
  return [{ id: task.id, awaited }, ...(await lineageOf(platform, task.parentId))];
}

/** Merges or postpones a notice that its task may tell instead. Gives false if it is to be sent now. */
export async function mergeOrPostpone(platform: Platform, delivery: Delivery) {
  const { store, clock } = platform;
  const { id, owner, channel, cause, attempts, createdAt } = delivery;
  if (!cause || attempts > 0) return false;
  const lineage = await lineageOf(platform, cause.taskId);
  const endings = await Promise.all(
    lineage.map((task) => store.get(deliveries, deliveryId(owner, "task.ended", task.id, channel))),
  );
  const isTold = endings.some((ending) => ending?.covers?.includes(cause.key) && ending.status !== "failed");
  const mayWait = lineage.some(({ awaited }) => awaited) && clock.now() - createdAt < MAX_WAIT_MS;
  if (!isTold && !mayWait) return false;

  const change: Partial<Delivery> = isTold ? { status: "merged" } : { dueAt: clock.now() + LOOK_AGAIN_MS };
  await store.transact(async (tx) => {
    const stored = await tx.get(deliveries, id);
    // Another instance may have taken it meanwhile.
    if (stored?.status === "pending" && stored.attempts === 0) tx.put(deliveries, { ...stored, ...change });
  });
  return true;
}
