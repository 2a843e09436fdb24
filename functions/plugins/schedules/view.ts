import {
  type Agency,
  allOf,
  clip,
  isoTime,
  type Reader,
  scopeName,
  TASK_STATUSES,
  taskRecords,
  z,
} from "../../lib.ts";
import { conversationOf, MAX_REASON_LENGTH } from "./errands.ts";
import { originOf, type Schedule, scheduleSchema } from "./records.ts";
import { type Conditions, describeTiming, localTime, MIN_GAP_MS, runAfter } from "./timing.ts";

const RUNS_SHOWN = 3;

const moment = z.object({ time: z.string(), local: z.string().describe("In the schedule's time zone.") });

const commonFields = z.object({
  schedule_id: z.string(),
  name: z.string(),
  recipient: z.string(),
  message: z.string(),
  when: z.string().describe("The timing in words."),
  cron: z.string().nullable(),
  once_at: z.string().nullable(),
  time_zone: z.string(),
  status: scheduleSchema.shape.status.describe(
    "A stopped one says why in last_run. A finished one has no time left.",
  ),
  next_runs: z.array(moment),
  last_run: moment
    .extend({
      status: z.enum([...TASK_STATUSES, "skipped"]),
      reason: z.string().nullable().describe("Why it failed or was skipped."),
    })
    .nullable(),
  last_task_id: z.string().nullable().describe("GetResponse gives its answer."),
  conversation_id: z.string(),
});
type ScheduleView = z.infer<typeof commonFields>;

export function scheduleView(agency: Agency): typeof commonFields {
  const { scope, authority } = agency;
  const allow = z
    .record(z.string(), z.unknown())
    .nullable()
    .describe("What each run may do; null is the default.");
  return commonFields.extend({
    ...(scope && { [scope.field]: z.string().nullable() }),
    ...(authority && { allow }),
    ...Object.fromEntries(Object.keys(allOf(agency, "conditions")).map((name) => [name, z.boolean()])),
  } as object);
}

/** It may hold more than `scheduleView` has for this agency. An action's output leaves that out. */
export async function viewSchedule(
  agency: Agency,
  schedule: Schedule,
  reader: Reader,
): Promise<ScheduleView> {
  const { timing } = schedule;
  const conditions = allOf(agency, "conditions");
  const added = {
    allow: schedule.allow ?? null,
    ...(agency.scope && { [agency.scope.field]: await scopeName(agency, schedule, reader) }),
    ...Object.fromEntries(Object.keys(conditions).map((name) => [name, timing.conditions.includes(name)])),
  };
  return {
    ...added,
    schedule_id: schedule.id,
    name: schedule.name,
    recipient: schedule.recipient,
    message: schedule.message,
    when: await describeTiming(timing, conditions),
    cron: timing.cron,
    once_at: timing.onceAt,
    time_zone: timing.timeZone,
    status: schedule.status,
    next_runs: nextRuns(schedule, conditions).map((runAt) => momentOf(runAt, schedule)),
    last_run: await viewLastRun(schedule, reader),
    last_task_id: schedule.lastTaskId,
    conversation_id: conversationOf(originOf(schedule)),
  };
}

function momentOf(timeMs: number, { timing }: Schedule): z.infer<typeof moment> {
  return { time: isoTime(timeMs), local: localTime(timeMs, timing.timeZone) };
}

function nextRuns({ next, timing }: Schedule, conditions: Conditions): number[] {
  const runs: number[] = [];
  // Two times can come closer than the gap where the clocks change.
  for (
    let runAt = next?.tryAt;
    runAt !== undefined;
    runAt = runAfter(timing, conditions, runAt + MIN_GAP_MS - 1)
  ) {
    if (runs.push(runAt) === RUNS_SHOWN) break;
  }
  return runs;
}

async function viewLastRun(schedule: Schedule, reader: Reader): Promise<ScheduleView["last_run"]> {
  const { lastRun, lastTaskId } = schedule;
  if (!lastRun) return null;
  const task = !lastRun.miss && lastTaskId ? await reader.get(taskRecords, lastTaskId) : undefined;
  const reason = lastRun.miss?.reason ?? (task?.error ? clip(task.error.message, MAX_REASON_LENGTH) : null);
  return { ...momentOf(lastRun.at, schedule), status: task?.status ?? "skipped", reason };
}
