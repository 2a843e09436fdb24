// How a schedule moves from one run to the next. These are pure: the caller commits what they return.

import { MINUTE_MS } from "../../lib.ts";
import { KEY_REVOKED, type Miss, type Start } from "./errands.ts";
import type { Schedule } from "./records.ts";
import { type Conditions, MIN_GAP_MS, runAfter, unmetCondition } from "./timing.ts";

/** Firebase looks once a minute, so a run that starts within this is on time. */
const ON_TIME_MS = 2 * MINUTE_MS;

export const STILL_RUNNING: Miss = { code: "still_running", reason: "The previous run had not ended yet." };

const RESUME = "Resume the schedule to run it with your own.";

/** The time now, and the conditions by which the next run is found. */
export interface Moment {
  now: number;
  conditions: Conditions;
}

/** Sets the next run to the first time after now. However many runs were missed, only one is made up. */
export function activated(schedule: Schedule, { now, conditions }: Moment): Schedule {
  const runAt = runAfter(schedule.timing, conditions, Math.max(now, schedule.notBefore - 1));
  if (runAt === undefined) return { ...schedule, status: "finished", next: null };
  return { ...schedule, status: "active", next: { runAt, tryAt: runAt } };
}

const countedTime = (runAt: number, now: number) => (now - runAt < ON_TIME_MS ? runAt : now);

/** A run that is late does not start if one of its conditions has ended meanwhile. */
export function lateMiss({ timing }: Schedule, runAt: number, { now, conditions }: Moment): Miss | undefined {
  const unmet = unmetCondition(timing, conditions, countedTime(runAt, now))?.unmet;
  return unmet && { code: unmet.code, reason: `The run could not start on time, and now ${unmet.words}.` };
}

function started(schedule: Schedule, taskId: string, runAt: number, moment: Moment): Schedule {
  const notBefore = countedTime(runAt, moment.now) + MIN_GAP_MS;
  return activated(
    { ...schedule, notBefore, lastRun: { at: moment.now, miss: null }, lastTaskId: taskId },
    moment,
  );
}

export function skipped(schedule: Schedule, miss: Miss, moment: Moment): Schedule {
  return activated({ ...schedule, lastRun: { at: moment.now, miss } }, moment);
}

export function stopped(schedule: Schedule, miss: Miss, { now }: Pick<Moment, "now">): Schedule {
  return { ...schedule, status: "stopped", next: null, lastRun: { at: now, miss } };
}

/** A lost key or recipient stops the schedule, and a limit costs at most this run. */
export function afterStart(schedule: Schedule, start: Start, runAt: number, moment: Moment): Schedule {
  if (start.outcome === "started") return started(schedule, start.taskId, runAt, moment);
  if (start.outcome === "postponed") return { ...schedule, next: { runAt, tryAt: start.tryAt } };
  const { outcome, miss } = start;
  if (outcome === "missed") return skipped(schedule, miss, moment);
  return stopped(
    schedule,
    miss === KEY_REVOKED ? { ...miss, reason: `${miss.reason} ${RESUME}` } : miss,
    moment,
  );
}
