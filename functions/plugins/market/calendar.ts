// When markets trade. A date is a UTC day, YYYY-MM-DD; every New York session lies within one.
import { LRUCache } from "lru-cache";
import { DAY_MS, HOUR_MS, isoTime, MINUTE_MS } from "../../lib.ts";

/** A replay asks for the same few thousand days again and again, and formatting one is slow. */
const datesByDay = new LRUCache<number, string>({
  max: 20_000,
  memoMethod: (day) => isoTime(day * DAY_MS).slice(0, 10),
});

export const dateOf = (timeMs: number): string => datesByDay.memo(Math.floor(timeMs / DAY_MS));

export const addDays = (date: string, days: number): string => dateOf(Date.parse(date) + days * DAY_MS);

/** Never negative, whichever date is the earlier. */
export const daysBetween = (one: string, other: string): number =>
  Math.abs(Date.parse(one) - Date.parse(other)) / DAY_MS;

export const since = <Dated extends { date: string }>(from: string, rows: readonly Dated[]): Dated[] =>
  rows.filter(({ date }) => date >= from);

export interface Calendar {
  /** When the date's daily bar begins and ends. */
  opensAt(date: string): number;
  closesAt(date: string): number;
  /** The start of the latest session that has begun. */
  lastOpen(timeMs: number): number;
  nextOpen(timeMs: number): number;
}

/** Whether the market was open at any moment from one time to the other. */
export function wasOpenBetween(calendar: Calendar, fromMs: number, toMs: number): boolean {
  return fromMs <= toMs && fromMs <= calendar.closesAt(dateOf(calendar.lastOpen(toMs)));
}

export const isInSession = (calendar: Calendar, timeMs: number): boolean =>
  timeMs < calendar.closesAt(dateOf(calendar.lastOpen(timeMs)));

export const aroundTheClock: Calendar = {
  opensAt: Date.parse,
  closesAt: (date) => Date.parse(date) + DAY_MS,
  lastOpen: (timeMs) => timeMs - (timeMs % DAY_MS),
  nextOpen: (timeMs) => aroundTheClock.lastOpen(timeMs) + DAY_MS,
};

export const newYork: Calendar = {
  opensAt: (date) => newYorkTime(date, 9.5),
  closesAt: (date) => newYorkTime(date, closesEarly(date) ? 13 : 16),
  lastOpen: (timeMs) => findOpen(timeMs, -1, (opensAt) => opensAt <= timeMs),
  nextOpen: (timeMs) => findOpen(timeMs, 1, (opensAt) => opensAt > timeMs),
};

function findOpen(timeMs: number, step: number, fits: (opensAt: number) => boolean): number {
  let date = dateOf(timeMs);
  while (!isTradingDay(date) || !fits(newYork.opensAt(date))) date = addDays(date, step);
  return newYork.opensAt(date);
}

const [SUNDAY, MONDAY, THURSDAY, SATURDAY] = [0, 1, 4, 6];
const weekday = (date: string) => new Date(date).getUTCDay();
const onOrAfter = (date: string, day: number) => addDays(date, (day - weekday(date) + 7) % 7);
const thanksgiving = (year: string) => onOrAfter(`${year}-11-22`, THURSDAY);

let offsetFormat: Intl.DateTimeFormat | undefined;

/** Asking for a zone's offset is slow, and every holding and order asks about the same days. */
const hoursBehindUtc = new LRUCache<string, number>({
  max: 1000,
  memoMethod(date) {
    offsetFormat ??= new Intl.DateTimeFormat("en-US", {
      timeZone: "America/New_York",
      timeZoneName: "short",
    });
    return offsetFormat.format(Date.parse(date) + 12 * HOUR_MS).endsWith("EDT") ? 4 : 5;
  },
});

function newYorkTime(date: string, hour: number): number {
  return Date.parse(date) + (hour + hoursBehindUtc.memo(date)) * HOUR_MS;
}

/** The exchange closed for storms and days of mourning. A missing date only makes `fills_after` a day early. */
const UNSCHEDULED_CLOSURES = ["2012-10-29", "2012-10-30", "2018-12-05", "2025-01-09"];
const holidaysByYear = new LRUCache<string, ReadonlySet<string>>({ max: 200, memoMethod: holidaysOf });

export function isTradingDay(date: string): boolean {
  const isWeekend = [SATURDAY, SUNDAY].includes(weekday(date));
  return !isWeekend && !holidaysByYear.memo(date.slice(0, 4)).has(date);
}

function holidaysOf(year: string): ReadonlySet<string> {
  const observed = (date: string) =>
    addDays(date, weekday(date) === SATURDAY ? -1 : weekday(date) === SUNDAY ? 1 : 0);
  return new Set([
    // The exchange does not close on the Friday before a Saturday's New Year. That date is in the year
    // before, so it is never looked up in this set.
    observed(`${year}-01-01`),
    onOrAfter(`${year}-01-15`, MONDAY),
    onOrAfter(`${year}-02-15`, MONDAY),
    addDays(easter(Number(year)), -2),
    onOrAfter(`${year}-05-25`, MONDAY),
    ...(year >= "2022" ? [observed(`${year}-06-19`)] : []),
    observed(`${year}-07-04`),
    onOrAfter(`${year}-09-01`, MONDAY),
    thanksgiving(year),
    observed(`${year}-12-25`),
    ...UNSCHEDULED_CLOSURES,
  ]);
}

function closesEarly(date: string): boolean {
  return /-(07-03|12-24)$/.test(date) || date === addDays(thanksgiving(date.slice(0, 4)), 1);
}

/** The Sunday after the church's full moon of spring, by the table that holds from 1900 to 2199. */
function easter(year: number): string {
  const daysAfterMarch21 = (19 * (year % 19) + 24) % 30;
  const fullMoon = addDays(`${year}-03-21`, daysAfterMarch21 - (daysAfterMarch21 >= 28 ? 1 : 0));
  return onOrAfter(addDays(fullMoon, 1), SUNDAY);
}

export function ageText(ageMs: number): string {
  if (ageMs >= 2 * DAY_MS) return `${Math.floor(ageMs / DAY_MS)} days`;
  if (ageMs >= 2 * HOUR_MS) return `${Math.floor(ageMs / HOUR_MS)} hours`;
  return `${Math.max(0, Math.floor(ageMs / MINUTE_MS))} min`;
}
