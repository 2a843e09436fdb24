// When a schedule runs. Croner knows cron and time zones; the conditions and the limits are ours.
import { Cron } from "croner";
import { BullpenError, type Condition, DAY_MS, MINUTE_MS } from "../../lib.ts";
import type { Timing } from "./records.ts";

export const MIN_GAP_MS = 5 * MINUTE_MS;
/** Each time that fails a condition skips to where that next holds, so a daily condition is tried for most of a year. */
const MAX_SKIPS = 300;

/** The conditions that an agency's plug-ins offer, by name. */
export type Conditions = Readonly<Record<string, Condition>>;

/** The first of a timing's conditions that does not hold at a time. */
export function unmetCondition(timing: Timing, offered: Conditions, timeMs: number): Condition | undefined {
  return timing.conditions
    .map((name) => offered[name])
    .find((one) => one && one.firstTimeFrom(timeMs) > timeMs);
}

/** The first run later than a time, if there is one. */
export function runAfter(timing: Timing, offered: Conditions, afterMs: number): number | undefined {
  const cron = cronOf(timing);
  for (let from = afterMs, skips = 0; skips < MAX_SKIPS; skips++) {
    const runAt = cron.nextRun(new Date(from))?.getTime();
    const unmet = runAt && unmetCondition(timing, offered, runAt);
    if (!unmet) return runAt;
    from = unmet.firstTimeFrom(runAt) - 1;
  }
  return undefined;
}

function cronOf({ cron, onceAt, timeZone }: Timing): Cron {
  const [year, month, day, hour, minute] = onceAt?.split(/[-T:]/) ?? [];
  const pattern = cron ? `0 ${cron} *` : `0 ${minute} ${hour} ${day} ${month} * ${year}`;
  // With this rule, a fixed time of day runs exactly once on a day when the clocks skip or repeat it.
  return new Cron(pattern, { timezone: timeZone, fixedTimeRule: "no-wildcard" });
}

/** Refuses a timing that never runs, runs too often, or is unlikely to mean what it says. */
export function checkTiming(timing: Timing, offered: Conditions, now: number): void {
  const { cron, timeZone, conditions } = timing;
  checkTimeZone(timeZone);
  if (cron) checkCron(cron);
  if (runAfter(timing, offered, now) !== undefined) return;
  const first = runAfter(timing, {}, now);
  const condition = first && unmetCondition(timing, offered, first);
  if (condition)
    refuse(
      `${conditions.join(", ")}: ${condition.unmet.words} whenever this would run. ${condition.description}`,
    );
  refuse(
    cron ? "cron: no date matches it." : `once_at: that has passed. It is now ${localTime(now, timeZone)}.`,
  );
}

/** Abbreviations are refused because they mislead: EST is read as Panama, and BST as Bangladesh. */
function checkTimeZone(timeZone: string): void {
  try {
    if (/^(UTC|[a-z]+\/.+)$/i.test(timeZone) && localTime(0, timeZone)) return;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  refuse("time_zone: give a region's name, such as America/New_York or Europe/London, or UTC.");
}

function checkCron(cron: string): void {
  const fields = cron.split(" ");
  const [minute, hour, day, , weekday] = fields;
  if (fields.length !== 5) {
    refuse(
      'cron: give five fields (minute, hour, day of month, month, day of week), such as "45 9 * * MON-FRI".',
    );
  }
  try {
    new Cron(cron, { mode: "5-part" });
  } catch (error) {
    refuse(`cron: ${(error as Error).message.replace(/^Cron\w+: /, "")}`);
  }
  if (![day, weekday].some((field) => field === "*" || field === "?" || field?.startsWith("+"))) {
    refuse(
      "cron: give a day of the month or a day of the week, since cron would run on either. " +
        'The first Monday of each month is "0 9 * * MON#1".',
    );
  }
  const times = new Cron(`${minute} ${hour} * * *`, { utcOffset: 0 })
    .nextRuns(DAY_MS / MIN_GAP_MS + 1, new Date(0))
    .map(Number);
  const gapMs = Math.min(...times.map((time, index) => time - (times[index - 1] ?? -Infinity)));
  if (gapMs < MIN_GAP_MS) {
    refuse(`cron: runs must be at least 5 minutes apart, and two of these are ${gapMs / MINUTE_MS} apart.`);
  }
}

function refuse(message: string): never {
  throw new BullpenError("invalid_request", message);
}

/** Such as "Mon, 4 Jan 2027, 09:45". */
export function localTime(timeMs: number, timeZone: string): string {
  return new Date(timeMs).toLocaleString("en-GB", {
    timeZone,
    weekday: "short",
    day: "numeric",
    month: "short",
    year: "numeric",
    hour: "2-digit",
    minute: "2-digit",
  });
}

/** Lets whoever set a schedule check it without reading cron. */
export async function describeTiming(timing: Timing, offered: Conditions): Promise<string> {
  const { cron, onceAt, timeZone, conditions } = timing;
  const when = cron ? await cronInWords(cron) : `Once, on ${onceAt?.replace("T", " at ")}`;
  return [`${when} (${timeZone})`, ...conditions.map((name) => offered[name]?.words ?? name)].join(", ");
}

async function cronInWords(cron: string): Promise<string> {
  const { default: cronstrue } = await import("cronstrue");
  try {
    // `checkCron` lets a day of the month and a day of the week stand together only where both must match.
    return cronstrue.toString(cron.replace("+", ""), {
      use24HourTimeFormat: true,
      verbose: true,
      logicalAndDayFields: true,
    });
  } catch {
    // Croner takes a few forms that cronstrue does not.
    return `At the times of the cron pattern "${cron}"`;
  }
}
