// Making, changing and finding an owner's schedules.
import { isDeepStrictEqual } from "node:util";
import { BullpenError, firstWords, type Reader, type Transaction } from "../../lib.ts";
import { type Schedule, scheduleRecords, type Timing } from "./records.ts";
import { activated, type Moment } from "./runs.ts";
import { checkTiming } from "./timing.ts";

const MAX_SCHEDULES = 20;

/** What is left out stays as it is. Without `schedule_id`, it makes a new schedule. */
export interface Edit {
  schedule_id?: string | undefined;
  name?: string | undefined;
  recipient?: string | undefined;
  message?: string | undefined;
  scope?: string | null | undefined;
  allow?: unknown;
  input?: Schedule["input"];
  cron?: string | undefined;
  once_at?: string | undefined;
  time_zone?: string | undefined;
  /** For each condition that the agency has: true turns it on, and false off. */
  conditions: Record<string, boolean | undefined>;
  paused?: boolean | undefined;
}

interface Editor extends Moment {
  owner: string;
  keyId: string;
  newId: string;
}

export async function listSchedules(reader: Reader, owner: string): Promise<Schedule[]> {
  return (await reader.query(scheduleRecords, "owner", { prefix: [owner], limit: MAX_SCHEDULES })).records;
}

export async function findSchedule(reader: Reader, owner: string, id: string): Promise<Schedule> {
  const schedule = await reader.get(scheduleRecords, id);
  if (schedule?.owner === owner) return schedule;
  throw new BullpenError(
    "not_found",
    "schedule_id: there is no such schedule. Leave it out to set a new one, or take an id from ListSchedules.",
  );
}

export async function saveSchedule(tx: Transaction, edit: Edit, editor: Editor): Promise<Schedule> {
  const current = edit.schedule_id
    ? await findSchedule(tx, editor.owner, edit.schedule_id)
    : await duplicateOrNew(tx, edit, editor);
  const paused = edit.paused ?? (Boolean(edit.schedule_id) && current.status === "paused");
  const schedule = withState(withContent(current, edit), current, paused, editor);
  // The schedule now belongs to the key that edited it, so revoking that key stops it.
  const saved = { ...schedule, keyId: editor.keyId };
  tx.put(scheduleRecords, saved);
  return saved;
}

/** Like any edit, it passes the schedule to the key that made it. */
export async function clearAllow(
  tx: Transaction,
  owner: string,
  keyId: string,
  id: string,
): Promise<Schedule> {
  const saved = { ...(await findSchedule(tx, owner, id)), allow: undefined, keyId };
  tx.put(scheduleRecords, saved);
  return saved;
}

/**
 * A model that repeats its call must not double the work, so an identical schedule stands in for a new one.
 * That never pauses or resumes a schedule, which takes its id.
 */
async function duplicateOrNew(tx: Transaction, edit: Edit, editor: Editor): Promise<Schedule> {
  const fresh = newSchedule(edit, editor);
  const existing = await listSchedules(tx, editor.owner);
  const essence = ({ recipient, message, scope, input, timing }: Schedule) => [
    recipient,
    message,
    scope,
    input,
    timing,
  ];
  const duplicate = existing.find(
    (other) =>
      (other.status === "paused") === Boolean(edit.paused) &&
      isDeepStrictEqual(essence(other), essence(fresh)),
  );
  if (duplicate || existing.length < MAX_SCHEDULES) return duplicate ?? fresh;
  const spent = existing.find(({ status }) => status === "finished");
  if (!spent) {
    throw new BullpenError(
      "schedule_limit",
      `An owner can have ${MAX_SCHEDULES} schedules. Delete one first.`,
    );
  }
  tx.delete(scheduleRecords, spent.id);
  return fresh;
}

function newSchedule(edit: Edit, { owner, keyId, newId, now }: Editor): Schedule {
  const { recipient, message, time_zone: timeZone } = edit;
  if (!recipient || !message || !timeZone || !(edit.cron || edit.once_at)) {
    const needed = { recipient, message, "cron or once_at": edit.cron || edit.once_at, time_zone: timeZone };
    const missing = Object.entries(needed).flatMap(([field, value]) => (value ? [] : field));
    throw new BullpenError("invalid_request", `A new schedule needs ${missing.join(", ")}.`);
  }
  return {
    id: newId,
    owner,
    keyId,
    createdAt: now,
    name: firstWords(message),
    recipient,
    message,
    scope: edit.scope ?? null,
    input: edit.input,
    timing: changeTiming({ cron: null, onceAt: null, timeZone, conditions: [] }, edit),
    status: "paused",
    next: null,
    notBefore: 0,
    lastRun: null,
    lastTaskId: null,
  };
}

function withContent(current: Schedule, edit: Edit): Schedule {
  const message = edit.message ?? current.message;
  const keepsName = current.name !== firstWords(current.message) && !(edit.schedule_id && edit.name === "");
  return {
    ...current,
    name: edit.name || (keepsName ? current.name : firstWords(message)),
    recipient: edit.recipient ?? current.recipient,
    message,
    scope: edit.scope ?? current.scope,
    allow: edit.allow ?? (edit.schedule_id ? current.allow : undefined),
    input: edit.input ? { ...current.input, ...edit.input } : current.input,
    timing: changeTiming(current.timing, edit),
  };
}

function changeTiming(current: Timing, { cron, once_at, time_zone, conditions }: Edit): Timing {
  if (cron && once_at) throw new BullpenError("invalid_request", "Give cron or once_at, not both.");
  return {
    cron: cron || (once_at ? null : current.cron),
    onceAt: once_at || (cron ? null : current.onceAt),
    timeZone: time_zone || current.timeZone,
    conditions: Object.keys(conditions).filter(
      (name) => conditions[name] ?? current.conditions.includes(name),
    ),
  };
}

function withState(edited: Schedule, current: Schedule, paused: boolean, moment: Moment): Schedule {
  // An edit that leaves the timing alone must not drop a run that is due and has not started.
  const keepsTiming = current.status === "active" && isDeepStrictEqual(edited.timing, current.timing);
  if (!keepsTiming) checkTiming(edited.timing, moment.conditions, moment.now);
  if (paused) return { ...edited, status: "paused", next: null };
  if (keepsTiming) return edited;
  const active = activated(edited, moment);
  if (active.next) return active;
  throw new BullpenError("invalid_request", "once_at: give a time at least 5 minutes after the last run.");
}
