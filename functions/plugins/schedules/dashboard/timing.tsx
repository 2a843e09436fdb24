// The part of a schedule's form that says when it runs.
import { type Fields, Input, Select, type Values } from "bullpen-agency/dashboard";
import type { Schedule } from "./client.ts";

/** The last field of a cron expression, for each choice that needs only a time of day. */
const DAYS: Record<string, string> = { "Every weekday": "MON-FRI", "Every day": "*", "Every Monday": "MON" };
const ONCE = "Once";
const CUSTOM = "Cron expression";

export function timingValues(schedule: Schedule | undefined): Values {
  const cron = schedule?.cron ?? "45 9 * * MON-FRI";
  const [, minute = "45", hour = "9", days] = /^(\d+) (\d+) \* \* (\S+)$/.exec(cron) ?? [];
  return {
    repeat: schedule?.once_at ? ONCE : (Object.keys(DAYS).find((name) => DAYS[name] === days) ?? CUSTOM),
    time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`,
    cron,
    once_at: schedule?.once_at,
    time_zone: schedule?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
}

export function timingOf(fields: Fields): { cron?: string; once_at?: string } {
  if (fields("repeat") === ONCE) return { once_at: fields("once_at") };
  if (fields("repeat") === CUSTOM) return { cron: fields("cron").toUpperCase().replace(/\s+/g, " ") };
  const [hour, minute] = fields("time").split(":").map(Number);
  return { cron: `${minute} ${hour} * * ${DAYS[fields("repeat")]}` };
}

export const isTimingChanged = (fields: Fields) =>
  ["repeat", "time", "cron", "once_at"].some((name) => fields.changed(name) !== undefined);

export const Timing = ({ repeat }: { repeat: string }) => (
  <>
    <div class="fields">
      <Select name="repeat" label="Repeat" options={[...Object.keys(DAYS), ONCE, CUSTOM]} />
      {repeat === ONCE && <Input name="once_at" label="On" type="datetime-local" required />}
      {repeat === CUSTOM && (
        <Input name="cron" label="Expression" hint="Minute, hour, day, month, weekday." required />
      )}
      {repeat in DAYS && <Input name="time" label="At" type="time" required />}
    </div>
    <Input name="time_zone" label="Time zone" list="zones" required />
    <datalist id="zones">
      {Intl.supportedValuesOf("timeZone").map((zone) => (
        <option key={zone} value={zone} />
      ))}
    </datalist>
  </>
);
