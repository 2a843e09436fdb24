import type { Transaction } from "../../lib.ts";
import { listSchedules } from "./edits.ts";
import type { Miss } from "./errands.ts";
import { type Schedule, scheduleRecords } from "./records.ts";
import { stopped } from "./runs.ts";

/** Stops the schedules that are bound to something which is being deleted, such as an account, and returns them. */
export async function stopSchedulesIn(
  tx: Transaction,
  { owner, scope }: { owner: string; scope: string },
  miss: Miss,
  now: number,
): Promise<Schedule[]> {
  const bound = (await listSchedules(tx, owner)).filter(
    (one) => one.scope === scope && one.status !== "finished",
  );
  for (const schedule of bound) tx.put(scheduleRecords, stopped(schedule, miss, { now }));
  return bound;
}
