import { CsvError, parse } from "csv-parse/sync";
import { Unreadable } from "./document.ts";
import { rowLine } from "./grid.ts";

/** A comma comes last, because a file with any other delimiter may have one in every number. */
const DELIMITERS = ["\t", ";", "|", ","];
const SAMPLE_ROWS = 50;
/** Excel reads and writes this first line, which names the delimiter. */
const DECLARED = /^"?sep=(.)"?\n/i;
const OPTIONS = {
  relax_quotes: true,
  relax_column_count: true,
  skip_records_with_empty_values: true,
  ltrim: true,
};

/** Gives each row as a line of a grid. Values stay as they were written. */
export function readCsv(source: string): string {
  const declared = DECLARED.exec(source)?.[1];
  const delimiter = declared ?? likelyDelimiter(source);
  const lines: string[] = [];
  const keep = (cells: string[]) => void lines.push(rowLine(cells));
  try {
    parse(source, { ...OPTIONS, delimiter, from_line: declared ? 2 : 1, on_record: keep });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new Unreadable(
      `The table cannot be read after its row ${lines.length}. ${error.message.slice(0, 200)}`,
    );
  }
  return lines.join("\n");
}

/** The delimiter that gives the most rows the same number of columns. */
function likelyDelimiter(source: string): string {
  const sample = source.slice(0, 100_000);
  const fits = DELIMITERS.map((delimiter) => {
    const rows: string[][] = parse(sample, {
      ...OPTIONS,
      delimiter,
      to: SAMPLE_ROWS,
      skip_records_with_error: true,
    });
    const byWidth = Map.groupBy(rows, (row) => row.length);
    byWidth.delete(1);
    return Math.max(0, ...byWidth.values().map((alike) => alike.length));
  });
  return DELIMITERS[fits.indexOf(Math.max(...fits))] ?? ",";
}
