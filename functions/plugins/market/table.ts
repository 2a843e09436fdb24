// Reads tables as people save or paste them. Both price files and brokers' exports come through here.
import { BullpenError, clip } from "../../lib.ts";

export interface Row {
  /** Counted from 1, as an editor shows it. */
  line: number;
  cells: string[];
}

export interface Table {
  delimiter: string;
  /** The rows that hold anything, from the first header on. */
  rows: Row[];
  /** Those before it, such as a title. */
  above: Row[];
}

const DELIMITERS = [",", ";", "\t", "|"];
/** A spreadsheet may save every empty column of its sheet, but no table of ours is this wide. */
const MAX_COLUMNS = 1024;

/** A column's name without its letter case, punctuation, or a remark in brackets. */
export const columnName = (cell: string): string =>
  cell
    .slice(0, 100)
    .toLowerCase()
    .replace(/\(.*?\)|[^\p{L}\d%]/gu, "");

/** Where the column stands that has the first of the forms that any has; -1 if none does. */
export function columnIndex(names: readonly string[], forms: readonly RegExp[]): number {
  return forms.map((form) => names.findIndex((name) => form.test(name))).find((index) => index >= 0) ?? -1;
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

/** Takes the delimiter under which a header appears. */
export async function readTable(
  text: string,
  isHeader: (names: string[]) => boolean,
): Promise<Table | undefined> {
  const { parse, CsvError } = await import("csv-parse/sync");
  // A table pasted into a chat often comes inside a code fence, or with cells in bold.
  const plain = text.normalize("NFKC").replace(/^```\w*/gm, "");
  let problem: string | undefined;
  for (const delimiter of DELIMITERS.filter((candidate) => plain.includes(candidate))) {
    const rows: Row[] = [];
    const above: Row[] = [];
    try {
      parse(plain, {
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
      if (rows.length) return { delimiter, rows, above };
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      if (rows.length) problem = error.message;
    }
  }
  if (problem) throw new BullpenError("bad_table", `The table cannot be read. ${problem.slice(0, 200)}`);
  return undefined;
}

const WITH_DECIMAL_POINT = /^-?(\d+|[1-9]\d{0,2}(,\d{3})+)?(\.\d+)?(e[+-]?\d{1,2})?$/i;
const WITH_DECIMAL_COMMA = /^-?(\d+|[1-9]\d{0,2}(\.\d{3})+)?(,\d+)?(e[+-]?\d{1,2})?$/i;

/**
 * Makes the function that turns a table's cell into a plain decimal, or nothing if it is no number.
 * Whether 1,500 is more than a thousand is settled by the table's other numbers, and else refused.
 */
export function numberReader({ delimiter, rows }: Table): (cell: string) => string | undefined {
  const all = rows.flatMap((row) => row.cells).map(readingsOf);
  const usesPoint = all.some(({ withPoint, withComma }) => withPoint && !withComma);
  const usesComma = all.some(({ withPoint, withComma }) => withComma && !withPoint);
  return (cell) => {
    const { withPoint, withComma } = readingsOf(cell);
    if (!withPoint || !withComma || withPoint === withComma) return withPoint ?? withComma;
    if (!usesComma && (usesPoint || delimiter === ",")) return withPoint;
    if (usesComma && !usesPoint) return withComma;
    throw new BullpenError(
      "bad_table",
      `"${clip(cell, 30)}" could mean ${withPoint} or ${withComma}. ` +
        "Write it with no thousands mark, or with a fourth decimal.",
    );
  };
}

export const isNumber = (cell: string): boolean => Object.values(readingsOf(cell)).some(Boolean);

/** What a cell means with a decimal point and with a decimal comma, where it is a number that way. */
function readingsOf(cell: string): { withPoint?: string | undefined; withComma?: string | undefined } {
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
