// The time that some words name, and whether a fact is about that time.
import { DAY_MS } from "../../lib.ts";

const MONTH_NAMES =
  "january february march april may june july august september october november december".split(" ");
export const MONTH =
  "(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)";
const DAY = String.raw`\d\d?(?:st|nd|rd|th)?\b(?![.,]\d|%)`;
export const DATES = String.raw`\b(?:\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|(?:${MONTH}\.? ${DAY}|(?<![$.,])${DAY} ${MONTH}\b)(?:,? \d{4}\b)?)`;

const TIMES = new RegExp(String.raw`${DATES}|\b(?:FY ?)?(?:19|20)\d\d\b|\bFY ?'?\d\d\b`, "g");
/** "Up 6% since 2024" names the time that a figure is compared with, and not its own. */
const BEFORE_A_BASE_TIME =
  /\b(?:since|from|than(?: in)?|vs\.?|versus|over|with|to|after|before|until|through|between|and)(?: \w+)? ?$/i;
const QUARTER = /\bquarter|\bQ[1-4]\b|three months/i;
const ORDINALS = ["first", "second", "third", "fourth"];
const NTH_QUARTER = /\bQ([1-4])\b|\b(first|second|third|fourth)[- ](?:fiscal )?quarter/i;
const YEARLY =
  /\bannual(?! report|i[sz])|\b(?:full|fiscal|for the)[- ]year|\bfiscal (?:19|20)\d\d|\bFY|twelve months/i;
const PART_OF_YEAR =
  /\b(?:(?:six|nine)[- ]months?|(?:first|second)[- ]half|half[- ]year|H[12]|year[- ]to[- ]date|YTD)\b/i;
const EARLIER =
  /\b(?:previous\w*|prior|earlier|ago|yesterday|before|old|former\w*|original\w*|preceding)\b|\b(?:from|versus|vs\.?|against|compared (?:with|to)|had been|(?<=\()was)(?: (?:about|roughly|just|only|an?))? *(?:;|$)/i;
/** In "6% more than a year ago, to $5", neither figure is of a year ago. */
const BASE_PERIOD =
  /\b(?:than|from|over|on|since|above|below|vs\.?|versus) (?:in )?(?:(?:an?|the|one) \w+ (?:earlier|ago|before)|(?:the )?(?:last|prior|previous) \w+)\b(?!['’])/gi;
const EXPECTED =
  /\b(?:expect\w*|forecast\w*|guid\w+|outlook|consensus|estimat\w+|project\w+|plan(?:s|ned)?|sees|seen|will|aims?|anticipat\w+|analysts?)\b/i;
const NOW =
  /\b(?:now|today|current(?:ly)?|latest|most recent|trades (?:at|for|near|around)|trading|stands|sits|is(?: at)?\W*$)/i;
const NOT_NOW =
  /\b(?:previous|prior|earlier|ago|yesterday|from|since|than|above|below|over|under|vs|versus|against|compared|after|before|paid|bought|sold|cost|basis|entry|fill(?:ed)?|limit|stop|target|peak\w*|(?:mon|tues|wednes|thurs|fri)day|last (?:week|month|year|close)|opened|was trading)\b/i;

export interface Time {
  year?: number | undefined;
  /** As MM-DD. */
  day?: string | undefined;
  span?: Span | undefined;
  quarter?: number | undefined;
  isNow?: boolean | undefined;
}

type Span = "quarter" | "months" | "year";

/** A figure that is not the present one: it is given for comparison, or is yet to come, or was once. */
export const STANDINGS = ["earlier", "last year", "expected", "once expected"] as const;
export type Standing = (typeof STANDINGS)[number];

/** A semicolon in `words` stands where the figure was. */
export function standingIn(text: string): Standing | undefined {
  const words = text.replace(BASE_PERIOD, "");
  if (EXPECTED.test(words)) return EARLIER.test(words) ? "once expected" : "expected";
  return EARLIER.test(words) ? "earlier" : /\blast year/i.test(words) ? "last year" : undefined;
}

/** When a fact was true. */
export interface Dated {
  /** As YYYY-MM-DD, or YYYY where only that is known. */
  date?: string | undefined;
  /** The date ends a period of this length. `other` is a period of unknown length. */
  period?: Span | "other" | undefined;
  quarter?: number | undefined;
  /** The year that the company names the period after. */
  fiscalYear?: number | undefined;
  /** The last day of any one of the subject's fiscal years, from which its quarters are counted. */
  yearEnd?: string | undefined;
  /** The evidence has a later value of the same thing. */
  isOutdated?: boolean | undefined;
}

export const namesQuarter = (text: string) => QUARTER.test(text);

function spanIn(words: string): Span | undefined {
  if (QUARTER.test(words)) return "quarter";
  return PART_OF_YEAR.test(words) ? "months" : YEARLY.test(words) ? "year" : undefined;
}

function quarterIn(words: string): number | undefined {
  const match = NTH_QUARTER.exec(words);
  if (!match) return undefined;
  const { 1: digit, 2: ordinal = "", index } = match;
  const number = Number(digit ?? ORDINALS.indexOf(ordinal.toLowerCase()) + 1);
  return BEFORE_A_BASE_TIME.test(words.slice(0, index)) ? undefined : number;
}

export function timeIn(words: string): Time {
  const quarter = quarterIn(words);
  const span = spanIn(words);
  const named = [...words.matchAll(TIMES)];
  const own = named.findLast(
    ({ index }) => !BEFORE_A_BASE_TIME.test(words.slice(Math.max(0, index - 20), index)),
  );
  if (!own) return { span, quarter, isNow: named.length === 0 && NOW.test(words) && !NOT_NOW.test(words) };
  return { ...dateIn(own[0]), span, quarter };
}

function dateIn(text: string): Time {
  if (/^\d{4}-/.test(text)) return { year: Number(text.slice(0, 4)), day: text.slice(5, 10) };
  const year = Number(/\d{4}/.exec(text)?.[0] ?? (text.startsWith("FY") ? `20${text.slice(-2)}` : 0));
  const month = MONTH_NAMES.findIndex((name) => text.toLowerCase().includes(name.slice(0, 3))) + 1;
  const day = [month, /\d+/.exec(text)?.[0]].map((part) => String(part).padStart(2, "0")).join("-");
  return { year: year || undefined, day: month ? day : undefined };
}

export const daysBetween = (one: string, other: string) =>
  Math.abs(Date.parse(one) - Date.parse(other)) / DAY_MS;

/** People number a quarter by the company's year or by the calendar's. */
function isQuarter(named: number, { date, period, quarter, yearEnd }: Dated): boolean | undefined {
  if (!date || !yearEnd || period !== "quarter") return quarter ? quarter === named : undefined;
  const since = (day: string) => Math.round((Date.parse(date) - Date.parse(day)) / DAY_MS / 91.31);
  return [yearEnd, "2000-12-31"].some((day) => (since(day) - named) % 4 === 0);
}

function isYear(named: number, { date, period, fiscalYear }: Dated): boolean | undefined {
  if (!date) return undefined;
  const ownYear = Number(date.slice(0, 4));
  if (fiscalYear) return named === fiscalYear || (period === "quarter" && named === ownYear);
  if (!period || date.length === 4) return named === ownYear;
  // A fiscal year that ends early in one year is often named after the year before, and its quarters after the next.
  const endsEarly = date.slice(5) < "04";
  return named === ownYear || named === ownYear + (endsEarly ? -1 : period === "year" ? 0 : 1);
}

function isDay({ year, day }: Time, { date, period }: Dated): boolean | undefined {
  if (!date || date.length === 4) return undefined;
  if (!period) return day === date.slice(5);
  return daysBetween(`${year ?? date.slice(0, 4)}-${day}`, date) <= 7;
}

/** For each part of a time that is named, whether a fact is about it. It is undefined where the fact does not say. */
export function timeFits(time: Time, fact: Dated): [part: string, fits: boolean | undefined][] {
  const { year, day, span, quarter } = time;
  const fits: [string, boolean | undefined][] = [];
  if (year) fits.push(["year", isYear(year, fact)]);
  if (day) fits.push([fact.period ? "last day" : "day", isDay(time, fact)]);
  if (quarter) fits.push(["quarter", isQuarter(quarter, fact)]);
  if (span)
    fits.push([
      `span of a ${span}`,
      fact.period && fact.period !== "other" ? span === fact.period : undefined,
    ]);
  return fits;
}

export const monthOf = (date: string) => MONTH_NAMES[Number(date.slice(5, 7)) - 1] ?? "";
