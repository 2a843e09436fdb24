// Finds the headings that stand over a row of a table.
import { rememberingBriefly } from "./briefly.ts";
import { figuresIn } from "./figures.ts";

const MAX_ROWS_ABOVE = 60;
const MAX_SECTION_LENGTH = 60;

export const isRow = (line: string) => line.includes(" | ") || line.startsWith("|");

/** Each row looks at the rows above it. */
export const hasAmount = rememberingBriefly((text) => figuresIn(text).some(({ unit }) => unit !== "count"));

const filledCells = (line: string) => line.split("|").filter((cell) => /[\p{L}\d]/u.test(cell));

/** A label with no cells of its own, such as "Operating expenses:", for the rows below it. */
const isSection = (line: string) =>
  line.length < MAX_SECTION_LENGTH &&
  !/^\s*[|#[]/.test(line) &&
  !hasAmount(line) &&
  filledCells(line).length === 1;

export interface Headings {
  /** The cells of each row that heads the columns. */
  columns: string[][];
  section: string;
  /** The index of the table's first line. */
  start: number;
}

export function headingsOver(lines: readonly string[], row: number): Headings {
  const width = lines[row]?.split("|").length;
  const headings: Headings = { columns: [], section: "", start: row };
  for (let at = row - 1; at >= Math.max(0, row - MAX_ROWS_ABOVE); at--) {
    const line = lines[at] ?? "";
    if (isSection(line) && (isRow(line) || (headings.columns.length === 0 && isRow(lines[at - 1] ?? ""))))
      headings.section ||= line;
    else if (!isRow(line)) break;
    else if (headings.columns.length > 0 && line.split("|").length !== width && hasAmount(line)) break;
    // A row of words among the figures, such as each company's sector, heads nothing.
    else if (hasAmount(line)) headings.columns = [];
    else if (line.split("|").length === width) headings.columns.unshift(line.split("|"));
    headings.start = at;
  }
  return headings;
}
