// Reads a column of dates, as sites and spreadsheets write them.
import { BullpenError, clip, DAY_MS, z } from "../../lib.ts";

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** A long weekend, which is the longest gap between two daily rows. */
const DAILY_GAP_MS = 5 * DAY_MS;

const isoDate = z.iso.date();

/** What a cell means with the day first, the month first and the year first, where that is a date. */
function readingsOf(cell: string): (string | undefined)[] {
  const text = cell.slice(0, 40).replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, "");
  const [, a = "", b = "", c = ""] =
    // A spreadsheet takes 20240314 for a number, and may give it marks or a decimal.
    /^(\d{4})(\d\d)(\d\d)(?:[T ;,]|\.0$|$)/.exec(
      text.replace(/^(\d\d)[., ](\d{3})[., ](\d{3})$/, "$1$2$3"),
    ) ??
    /^(\d+|[a-z]{3,9})[-/., ]+(\d+|[a-z]{3,9})[-/., ]+(\d+)(?:[T ;,]|$)/i.exec(text) ??
    [];
  if (/^\d{4}$/.test(a)) return Array(3).fill(dateFrom(a, b, c));
  return [dateFrom(c, b, a), dateFrom(c, a, b), dateFrom(a, b, c)];
}

function dateFrom(year: string, month: string, day: string): string | undefined {
  const century = year.length !== 2 ? "" : year < "70" ? "20" : "19";
  const monthNumber = String(MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1 || month);
  const date = `${century}${year}-${monthNumber.padStart(2, "0")}-${day.padStart(2, "0")}`;
  return isoDate.safeParse(date).success ? date : undefined;
}

export const isDate = (cell: string): boolean => readingsOf(cell).some(Boolean);

/**
 * Makes the function that turns a cell into YYYY-MM-DD, or nothing if it is no date. The order of day,
 * month and year is the one that fits the whole column, or else the one that makes its rows follow
 * day by day. A cell that can still be read in two ways is refused.
 */
export function dateReader(column: readonly string[]): (cell: string) => string | undefined {
  const dated = column.map(readingsOf).filter((readings) => readings.some(Boolean));
  const allOrders = [0, 1, 2];
  const fitting = allOrders.filter((order) => dated.every((readings) => readings[order]));
  const daily = fitting.filter((order) => isDaily(dated.map((readings) => readings[order] ?? "")));
  const orders = [daily, fitting].find((found) => found.length) ?? allOrders;
  return (cell) => {
    const readings = readingsOf(cell);
    const [first, second] = new Set(orders.flatMap((order) => readings[order] ?? []));
    if (!second) return first;
    throw new BullpenError(
      "bad_table",
      `"${clip(cell, 30)}" could mean ${first} or ${second}. Write dates as YYYY-MM-DD.`,
    );
  };
}

function isDaily(dates: readonly string[]): boolean {
  const times = dates.map(Date.parse).sort((a, b) => a - b);
  const gaps = times.slice(1).map((time, index) => time - (times[index] ?? time));
  return gaps.filter((gap) => gap <= DAILY_GAP_MS).length * 2 > gaps.length;
}
