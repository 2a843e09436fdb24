// One commit makes a run's task and moves its schedule on, so each run has exactly one task however
// many instances look at once, and wherever one of them dies.
import {
  allOf,
  derivedId,
  isFinished,
  isUnsettled,
  queryBatches,
  type Reader,
  type RunningAgency,
  type Transaction,
  taskRecords,
  withDraft,
} from "../../lib.ts";
import { outboxService } from "../notify/index.ts";
import { type Miss, startErrand } from "./errands.ts";
import { originOf, type Schedule, scheduleRecords } from "./records.ts";
import { afterStart, lateMiss, type Moment, STILL_RUNNING, skipped, stopped } from "./runs.ts";

const BATCH = 50;

export async function fireDueSchedules(running: RunningAgency): Promise<void> {
  const { store, clock, log } = running.platform;
  for await (const due of queryBatches(store, scheduleRecords, "due", { to: clock.now(), limit: BATCH })) {
    const firings = due.map(({ id }) =>
      fire(running, id).catch((err) => log.error({ err, scheduleId: id }, "a schedule could not be fired")),
    );
    await Promise.all(firings);
  }
}

async function fire(running: RunningAgency, id: string): Promise<void> {
  const { store, clock } = running.platform;
  const moveOn = async (tx: Transaction) => {
    const now = clock.now();
    const before = await tx.get(scheduleRecords, id);
    if (!before?.next || before.next.tryAt > now) return null;
    const after = await run(running, tx, before, before.next.runAt, {
      now,
      conditions: allOf(running.agency, "conditions"),
    });
    tx.put(scheduleRecords, after);
    await announceMiss(running, tx, before, after);
    const { lastTaskId, owner } = after;
    return lastTaskId && lastTaskId !== before.lastTaskId ? { id: lastTaskId, owner } : null;
  };
  const task = await store.transact((tx) => withDraft(tx, moveOn), { lock: id, durable: true });
  if (task) await running.engine.dispatch(task);
}

async function run(
  running: RunningAgency,
  tx: Transaction,
  schedule: Schedule,
  runAt: number,
  moment: Moment,
): Promise<Schedule> {
  const loss = lostCondition(schedule, moment);
  if (loss) return stopped(schedule, loss, moment);
  const late = lateMiss(schedule, runAt, moment);
  if (late) return skipped(schedule, late, moment);
  if (schedule.lastTaskId && (await isAtWork(tx, schedule.lastTaskId)))
    return skipped(schedule, STILL_RUNNING, moment);

  const { id, owner, keyId } = schedule;
  const start = await startErrand(running, tx, {
    owner,
    keyId,
    errand: schedule,
    origin: originOf(schedule),
    taskId: derivedId("run", id, runAt),
    dueAt: runAt,
    additionalInstructions: null,
  });
  return afterStart(schedule, start, runAt, moment);
}

/** The agency may have changed since the schedule was set. */
function lostCondition({ timing }: Schedule, { conditions }: Moment): Miss | undefined {
  const lost = timing.conditions.find((name) => !conditions[name]);
  const reason = `This agency no longer has the condition ${lost}. Resume the schedule to run it without.`;
  return lost ? { code: "no_condition", reason } : undefined;
}

/** A task may have ended while tasks that it delegated are still running. */
async function isAtWork(reader: Reader, taskId: string): Promise<boolean> {
  const task = await reader.get(taskRecords, taskId);
  if (!task || !isFinished(task)) return task !== undefined;
  const pending = task.work.children.filter(isUnsettled);
  return (await Promise.all(pending.map(({ id }) => isAtWork(reader, id)))).includes(true);
}

/** When several runs in a row are missed for the same cause, the owner is told only once. */
async function announceMiss({ platform }: RunningAgency, tx: Transaction, before: Schedule, after: Schedule) {
  const { id, owner, name, lastRun } = after;
  const hasStopped = after.status === "stopped";
  if (!lastRun?.miss || (lastRun.miss.code === before.lastRun?.miss?.code && !hasStopped)) return;
  const notice = () => ({
    title: `Schedule ${hasStopped ? "stopped" : "skipped"}: ${name}`,
    text: lastRun.miss?.reason ?? "",
    data: { schedule_id: id, name, stopped: hasStopped, ...lastRun.miss },
  });
  const key = `${id} ${lastRun.at}`;
  await platform.use(outboxService).announce(tx, owner, [{ event: "schedule.missed", key, notice }]);
}
