// Reads tables, with their numbers and dates, as people save or paste them: price files and brokers' exports.
import { pipeline } from "node:stream/promises";
import { BullpenError, clip, DAY_MS, pacer, z } from "../../lib.ts";

export interface Row {
  /** Counted from 1, as an editor shows it. */
  line: number;
  cells: string[];
}

export interface Table {
  delimiter: string;
  /** The rows that hold anything, from the first header on. */
  rows: Row[];
  /** The rows before the header, such as a title. */
  above: Row[];
}

const DELIMITERS = [",", ";", "\t", "|"];
/** A spreadsheet may save every empty column of its sheet, but no table of ours is this wide. */
const MAX_COLUMNS = 1024;
const BYTES_A_TURN = 16_000;

/** A column's name without its letter case, punctuation, or a remark in brackets. */
export const columnName = (cell: string): string =>
  cell
    .slice(0, 100)
    .toLowerCase()
    .replace(/\(.*?\)|[^\p{L}\d%]/gu, "");

/** Tries the patterns in order, and returns the index of the first column that matches one, or else -1. */
export function columnIndex(names: readonly string[], patterns: readonly RegExp[]): number {
  const matches = patterns.map((pattern) => names.findIndex((name) => pattern.test(name)));
  return matches.find((index) => index >= 0) ?? -1;
}

const CURRENCIES = new Set([...Intl.supportedValuesOf("currency"), "GBX", "GBp"]);

/** The sign or code of a currency other than US dollars, in an amount or a heading. */
export function foreignCurrencyIn(text: string): string | undefined {
  const marks =
    text.match(/\b(?:CA?|AU?|NZ|HK|S|R|MX)\$|\p{Sc}|(?<![A-Za-z])[A-Z]{2}[A-Zp](?![A-Za-z])/gu) ?? [];
  return marks.find((mark) =>
    /^[a-z]+$/i.test(mark) ? mark !== "USD" && CURRENCIES.has(mark) : mark !== "$",
  );
}

/** Tries each delimiter, and uses the first with which some row is a header. Gives undefined if there is none. */
export async function readTable(
  text: string,
  isHeader: (names: string[]) => boolean,
): Promise<Table | undefined> {
  const { parse, CsvError } = await import("csv-parse");
  // A table pasted into a chat often comes inside a code fence, or with cells in bold.
  const plain = text.normalize("NFKC").replace(/^```\w*/gm, "");
  let problem: string | undefined;
  for (const delimiter of DELIMITERS.filter((candidate) => plain.includes(candidate))) {
    const rows: Row[] = [];
    const above: Row[] = [];
    try {
      const parser = parse({
        delimiter,
        bom: true,
        record_delimiter: ["\r\n", "\n", "\r"],
        relax_quotes: true,
        relax_column_count: true,
        ltrim: true,
        on_record(record, { lines }) {
          if (record.length > MAX_COLUMNS) {
            throw new BullpenError("bad_table", `Line ${lines} has more than ${MAX_COLUMNS} columns.`);
          }
          const cells = record.map((cell) => cell.trim().replace(/^(\*\*|`)(.*)\1$/, "$2"));
          if (!cells.some(Boolean)) return null;
          (rows.length || isHeader(cells.map(columnName)) ? rows : above).push({ line: lines, cells });
          return null;
        },
      });
      await pipeline(piecesOf(Buffer.from(plain)), parser.resume());
      if (rows.length) return { delimiter, rows, above };
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      if (rows.length) problem = error.message;
    }
  }
  if (problem) throw new BullpenError("bad_table", `The table cannot be read. ${problem.slice(0, 200)}`);
  return undefined;
}

async function* piecesOf(bytes: Buffer): AsyncGenerator<Buffer> {
  const pace = pacer(BYTES_A_TURN);
  for (let start = 0; start < bytes.length; start += BYTES_A_TURN) {
    const piece = bytes.subarray(start, start + BYTES_A_TURN);
    yield piece;
    await pace(piece.length);
  }
}

const WITH_DECIMAL_POINT = /^-?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d+)?(e[+-]?\d{1,2})?$/i;
const WITH_DECIMAL_COMMA = /^-?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d+)?(e[+-]?\d{1,2})?$/i;

/**
 * Makes the function that turns a table's cell into a plain decimal, or nothing if it is no number.
 * Whether 1,500 is more than a thousand is settled by the table's other numbers, and else refused.
 */
export function numberReader({ delimiter, rows }: Table): (cell: string) => string | undefined {
  const hasCell = (form: RegExp, notRead: "withPoint" | "withComma") =>
    rows.some(({ cells }) =>
      cells.some((cell) => form.test(cell) && !numberReadings(cell)[notRead] && isNumber(cell)),
    );
  let usesPoint: boolean | undefined;
  let usesComma: boolean | undefined;
  return (cell) => {
    const { withPoint, withComma } = numberReadings(cell);
    if (!withPoint || !withComma || withPoint === withComma) return withPoint ?? withComma;
    // Only a decimal mark, or two thousands marks, can rule out the other reading.
    usesPoint ??= hasCell(/\.|,.*,/, "withComma");
    usesComma ??= hasCell(/,|\..*\./, "withPoint");
    if (!usesComma && (usesPoint || delimiter === ",")) return withPoint;
    if (usesComma && !usesPoint) return withComma;
    throw new BullpenError(
      "bad_table",
      `"${clip(cell, 30)}" could mean ${withPoint} or ${withComma}. ` +
        "Write it with no thousands mark, or with a fourth decimal.",
    );
  };
}

export const isNumber = (cell: string): boolean => Object.values(numberReadings(cell)).some(Boolean);

/** What a cell means with a decimal point and with a decimal comma, where it is a number that way. */
function numberReadings(cell: string): { withPoint?: string | undefined; withComma?: string | undefined } {
  const text = cell
    .slice(0, 100)
    .replace(/US\$|[$\s'’+]|USD/gi, "")
    .replace(/^\((.*)\)$|^−(.*)/, "-$1$2");
  if (!/^-?[.,]?\d/.test(text)) return {};
  return {
    withPoint: WITH_DECIMAL_POINT.test(text) ? text.replaceAll(",", "") : undefined,
    withComma: WITH_DECIMAL_COMMA.test(text) ? text.replaceAll(".", "").replace(",", ".") : undefined,
  };
}

const MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
/** A long weekend, which is the longest gap between two daily rows. */
const DAILY_GAP_MS = 5 * DAY_MS;

const isoDate = z.iso.date();

/** What a cell means with the day first, the month first and the year first, where that is a date. */
function dateReadings(cell: string): (string | undefined)[] {
  const text = cell.slice(0, 40).replace(/^(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? /i, "");
  const [, a = "", b = "", c = ""] =
    // A spreadsheet takes 20240314 for a number, and may save it as 20,240,314 or 20240314.0.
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

export const isDate = (cell: string): boolean => dateReadings(cell).some(Boolean);

/**
 * Makes the function that turns a cell into YYYY-MM-DD, or nothing if it is no date. The order of day,
 * month and year is the one that fits the whole column, or else the one that makes its rows follow
 * day by day. A cell that can still be read in two ways is refused.
 */
export function dateReader(column: readonly string[]): (cell: string) => string | undefined {
  const allOrders = [0, 1, 2];
  let ordersInUse: number[] | undefined;
  const findOrders = () => {
    const dated = column.map(dateReadings).filter((readings) => readings.some(Boolean));
    const fitting = allOrders.filter((order) => dated.every((readings) => readings[order]));
    const daily = fitting.filter((order) => isDaily(dated.map((readings) => readings[order] ?? "")));
    return [daily, fitting].find((found) => found.length) ?? allOrders;
  };
  return (cell) => {
    const readings = dateReadings(cell);
    if (new Set(readings).size > 1) ordersInUse ??= findOrders();
    const orders = ordersInUse ?? allOrders;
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
