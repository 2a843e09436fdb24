// Stretches of days. This runs in the reader's thread, which would start slowly if it loaded lib.ts.

const DAY_MS = 86_400_000;
/** Filings sometimes give one period's dates a few days apart, such as a month's end for its last Saturday. */
const SLACK_DAYS = 6;

/** Both days count. A balance starts and ends on the same day. */
export interface Span {
  start: string;
  end: string;
}

export const daysFrom = (earlier: string, later: string) =>
  (Date.parse(later) - Date.parse(earlier)) / DAY_MS;

export const shifted = (date: string, days: number) =>
  new Date(Date.parse(date) + days * DAY_MS).toISOString().slice(0, 10);

export const isNear = (one: string, other: string) => Math.abs(daysFrom(one, other)) <= SLACK_DAYS;

export const isSameSpan = (one: Span, other: Span) =>
  isNear(one.end, other.end) && isNear(one.start, other.start);

export const lengthOf = ({ start, end }: Span) => daysFrom(start, end) + 1;

/** Twelve months, or 52 or 53 weeks. */
export const isYear = (span: Span) => lengthOf(span) >= 357 && lengthOf(span) <= 378;

/** Retailers that count in weeks have quarters of 12 to 17 of them. */
export const isQuarter = (span: Span) => lengthOf(span) >= 80 && lengthOf(span) <= 120;

/** What is left of a span after a shorter one with the same start. */
export const restOf = (whole: Span, part: Span): Span => ({ start: shifted(part.end, 1), end: whole.end });
