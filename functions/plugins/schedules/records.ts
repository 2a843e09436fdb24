import { defineCollection, z } from "../../lib.ts";
import { errandSchema, missSchema } from "./errands.ts";

const timingSchema = z.object({
  /** It has one of these two: five cron fields, or a single local time as YYYY-MM-DDTHH:MM. */
  cron: z.string().nullable(),
  onceAt: z.string().nullable(),
  timeZone: z.string(),
  /** The names of the plug-ins' conditions that must all hold at a run's time. */
  conditions: z.array(z.string()),
});
export type Timing = z.infer<typeof timingSchema>;

export const scheduleSchema = errandSchema.extend({
  id: z.string(),
  owner: z.string(),
  /** The key that last set it, which pays for its tasks. */
  keyId: z.string(),
  createdAt: z.number(),
  name: z.string(),
  timing: timingSchema,

  /** `paused` by its owner, `stopped` because it can no longer run, or `finished` because no time is left. */
  status: z.enum(["active", "paused", "stopped", "finished"]),
  /** The next run of an active schedule. `tryAt` is later than `runAt` while a limit holds the run back. */
  next: z.object({ runAt: z.number(), tryAt: z.number() }).nullable(),
  /** The earliest time for the next run. It keeps runs five minutes apart, even across an edit. */
  notBefore: z.number(),
  lastRun: z.object({ at: z.number(), miss: missSchema.nullable() }).nullable(),
  lastTaskId: z.string().nullable(),
});
export type Schedule = z.infer<typeof scheduleSchema>;

export const scheduleRecords = defineCollection({
  name: "schedules",
  version: 2,
  schema: scheduleSchema,
  /** Format 1 knew one condition. */
  upgrade(record) {
    const old = record as Omit<Schedule, "timing"> & { timing: Timing & { onlyWhileMarketOpen: boolean } };
    const { onlyWhileMarketOpen, ...timing } = old.timing;
    return {
      ...old,
      timing: { ...timing, conditions: onlyWhileMarketOpen ? ["only_while_market_open"] : [] },
    };
  },
  indexes: {
    owner: (schedule) => [schedule.owner, schedule.createdAt],
    due: (schedule) => (schedule.next ? [schedule.next.tryAt] : undefined),
  },
});

export const originOf = ({ id, name }: Schedule) => ({ kind: "schedule", id, name });
