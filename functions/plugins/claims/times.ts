// The time that some words name, and whether a fact is about that time.
import { DAY_MS } from "../../lib.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
export const MONTH =
  "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)";
const DAY = String.raw`\d\d?(?:st|nd|rd|th)?\b(?![.,]\d|%)`;
export const DATES = String.raw`\b(?:\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|(?:${MONTH}\.? ${DAY}|(?<![$.,])${DAY} ${MONTH}\b)(?:,? \d{4}\b)?)`;

const TIMES = new RegExp(String.raw`${DATES}|\b(?:FY ?)?(?:19|20)\d\d\b|\bFY ?'?\d\d\b`, "g");
/** "Up 6% since 2024" names the time that a figure is compared with, and not its own. */
const COMPARED =
  /\b(?:since|from|than(?: in)?|vs\.?|versus|over|with|to|after|before|until|through|between|and)(?: \w+)? ?$/i;
const QUARTER = /\bquarter|\bQ[1-4]\b|three months/i;
const ORDINALS = ["first", "second", "third", "fourth"];
const NTH_QUARTER = /\bQ([1-4])\b|\b(first|second|third|fourth)[- ](?:fiscal )?quarter/i;
const YEARLY =
  /\bannual(?! report|i[sz])|\b(?:full|fiscal|for the)[- ]year|\bfiscal (?:19|20)\d\d|\bFY|twelve months/i;
const NOW =
  /\b(?:now|today|current(?:ly)?|latest|most recent|trades (?:at|for|near|around)|trading|stands|sits|is(?: at)?\W*$)/i;
const NOT_NOW =
  /\b(?:previous|prior|earlier|ago|yesterday|from|since|than|above|below|over|under|vs|versus|against|compared|after|before|paid|bought|sold|cost|basis|entry|fill(?:ed)?|limit|stop|target|peak\w*|(?:mon|tues|wednes|thurs|fri)day|last (?:week|month|year|close)|opened|was trading)\b/i;

export interface Time {
  year?: number | undefined;
  /** As MM-DD. */
  day?: string | undefined;
  /** The day is the last of a period, as in "the year ended June 30". */
  isEnd?: boolean | undefined;
  span?: "quarter" | "year" | undefined;
  quarter?: number | undefined;
  isNow?: boolean | undefined;
}

/** When a fact was true. */
export interface Dated {
  /** As YYYY-MM-DD, or YYYY where only that is known. */
  date?: string | undefined;
  /** The date ends a period of this length. `other` is a period of unknown length. */
  period?: "quarter" | "year" | "other" | undefined;
  /** The last day of any one of the subject's fiscal years, from which its quarters are counted. */
  yearEnd?: string | undefined;
  /** The evidence has a later value of the same thing. */
  isOutdated?: boolean | undefined;
}

export const namesQuarter = (text: string) => QUARTER.test(text);

export const spanIn = (words: string) =>
  QUARTER.test(words) ? "quarter" : YEARLY.test(words) ? "year" : undefined;

function quarterIn(words: string): number | undefined {
  const match = NTH_QUARTER.exec(words);
  if (!match) return undefined;
  const { 1: digit, 2: ordinal = "", index } = match;
  const number = Number(digit ?? ORDINALS.indexOf(ordinal.toLowerCase()) + 1);
  return COMPARED.test(words.slice(0, index)) ? undefined : number;
}

export function timeIn(words: string): Time {
  const quarter = quarterIn(words);
  const span = spanIn(words);
  const named = [...words.matchAll(TIMES)];
  const own = named.findLast(({ index }) => !COMPARED.test(words.slice(Math.max(0, index - 20), index)));
  if (!own) return { span, quarter, isNow: named.length === 0 && NOW.test(words) && !NOT_NOW.test(words) };
  return { ...dateIn(own[0]), span, quarter, isEnd: /\bend(?:ed|ing)\b/i.test(words) };
}

/** Every year and day that a text names, whatever it says of them. */
export const timesIn = (text: string): Time[] => (text.match(TIMES) ?? []).map(dateIn);

function dateIn(text: string): Time {
  if (/^\d{4}-/.test(text)) return { year: Number(text.slice(0, 4)), day: text.slice(5, 10) };
  const year = Number(/\d{4}/.exec(text)?.[0] ?? (text.startsWith("FY") ? `20${text.slice(-2)}` : 0));
  const month = MONTHS.findIndex((name) => text.toLowerCase().includes(name)) + 1;
  const day = [month, /\d+/.exec(text)?.[0]].map((part) => String(part).padStart(2, "0")).join("-");
  return { year: year || undefined, day: month ? day : undefined };
}

export const daysBetween = (one: string, other: string) =>
  Math.abs(Date.parse(one) - Date.parse(other)) / DAY_MS;

/** People number a quarter by the company's year or by the calendar's. */
function mayBeQuarter(quarter: number, end: string, yearEnd: string): boolean {
  const since = (day: string) => Math.round((Date.parse(end) - Date.parse(day)) / DAY_MS / 91.31);
  return [yearEnd, "2000-12-31"].some((day) => (since(day) - quarter) % 4 === 0);
}

export function fitsTime(
  { year, day, isEnd, span, quarter, isNow }: Time,
  { date, period, yearEnd, isOutdated }: Dated,
): boolean {
  if (isNow && isOutdated) return false;
  if (span && period && period !== "other" && span !== period) return false;
  if (!date) return true;
  if (quarter && yearEnd && period === "quarter" && !mayBeQuarter(quarter, date, yearEnd)) return false;
  const ownYear = Number(date.slice(0, 4));
  if (date.length === 4) return !year || year === ownYear || Boolean(day && !isEnd);
  if (!period) return (!year || year === ownYear) && (!day || day === date.slice(5));
  // A day beside a period's figure is mostly the day on which it was reported.
  if (day) return !isEnd || daysBetween(`${year ?? ownYear}-${day}`, date) <= 7;
  // A fiscal year that ends early in one year is often named after the year before, and its quarters after the next.
  const endsEarly = date.slice(5) < "04";
  return !year || year === ownYear || year === ownYear + (endsEarly ? -1 : period === "year" ? 0 : 1);
}
