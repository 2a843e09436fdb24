import { BullpenError, defineService, derivedId, type Hooks, type Platform, type Task } from "../../lib.ts";
import { budgetService } from "./budgets.ts";
import { isGuest, refuseRevoked } from "./keys.ts";
import { limitsService } from "./limits.ts";
import { type SlotPool, Slots } from "./slots.ts";
import { chargeTask } from "./spending.ts";

const BUSY_RETRY_SECONDS = 10;
/** The key was checked when the task was accepted, so a task younger than this needs no second check. */
const JUST_CHECKED_MS = 10_000;

const slotsService = defineService({ create: ({ store }) => new Slots(store) });
const keyChecked = new WeakSet<Task>();

/** Refuses a task that its key may not start, and holds each task's calls to the budgets. */
export const limitHooks: Hooks = {
  async taskBegins(task, { tx, use }) {
    if (task.inPlaceOfParent) return;
    await refuseRevoked(tx, task.keyId);
    const refusal = task.parentId === null && (await use(budgetService).usedUp(task));
    if (refusal) throw refusal;
    const full = await use(slotsService).take(tx, task, poolsOf(use, task));
    if (!full) return;
    throw new BullpenError(
      "rate_limited",
      `This ${full.whose} may have ${full.cap} unfinished tasks (BULLPEN_UNFINISHED_TASKS). Wait for one to end, or cancel one.`,
      { retryAfterSeconds: BUSY_RETRY_SECONDS },
    );
  },
  async beforeSpending(task, estimate, { clock, store, use, signal }) {
    // Revoking a key cancels its tasks, but restoring a backup can bring one back.
    const isFresh = clock.now() - task.createdAt < JUST_CHECKED_MS;
    if (!isFresh && !task.inPlaceOfParent && !keyChecked.has(task)) await refuseRevoked(store, task.keyId);
    keyChecked.add(task);
    return use(budgetService).setAside(task, estimate, signal);
  },
  taskCharged: (task, spent, { tx, clock }) => chargeTask(tx, task, spent, clock.now()),
  async taskEnds(task, { tx, use }) {
    if (!task.inPlaceOfParent) await use(slotsService).free(tx, task);
  },
};

function poolsOf(use: Platform["use"], { keyId, owner }: Task): (SlotPool & { whose: string })[] {
  const { unfinishedTasks, guestUnfinishedTasks } = use(limitsService);
  const ofKey = { name: keyId, cap: unfinishedTasks, whose: "key" };
  return isGuest(owner)
    ? [{ name: derivedId(owner), cap: guestUnfinishedTasks, whose: "conversation" }, ofKey]
    : [ofKey];
}
