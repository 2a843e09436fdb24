// An Interactive Brokers statement is many tables in one file. Each row begins with its table's name and
// its own role, as in "Open Positions,Header" and "Open Positions,Data".
import { columnName, type Row } from "../../market/index.ts";
import { badTable, Columns, isHeader, type NumberReader } from "./columns.ts";
import { HISTORY, NO_POSITIONS, type Section } from "./sections.ts";

export const isStatementHeader = (names: readonly string[]): boolean => names[1] === "header";

const listsPositions = ({ title }: Section) => /^((long|short) )?(open )?positions$/i.test(title);

/** Returns the positions and the cash. `others` are the tables that look like holdings but are not. */
export function readStatement(rows: readonly Row[], readNumber: NumberReader) {
  const tables: Section[] = [];
  for (const { line, cells } of rows) {
    const [title = "", role = "", ...rest] = cells;
    if (columnName(role) !== "header" && isHeader(cells.map(columnName))) {
      throw badTable(
        `Line ${line} begins a table that is not laid out like the rest of the statement. Export it again.`,
      );
    }
    if (columnName(role) === "header")
      tables.push({ line, title, columns: new Columns(rest, readNumber), rows: [] });
    else if (!/^((sub)?total|notes)$/.test(columnName(role)))
      tables.at(-1)?.rows.push({ line, cells: columnName(role) === "data" ? rest : cells });
  }
  const sections = tables.filter(
    (table) => table.rows.length && (listsPositions(table) || isHeader(table.columns.names)),
  );
  const others = new Map<Section, string>();
  for (const section of sections) {
    if (!isHeader(section.columns.names)) others.set(section, NO_POSITIONS);
    else if (/^(trades|transfers)/i.test(section.title)) others.set(section, HISTORY);
    else if (!listsPositions(section)) others.set(section, "is not the open positions");
  }
  // A statement with only trades also reports cash, which must not be taken for the whole account.
  const cash = others.size && others.size === sections.length ? [] : cashIn(tables, readNumber);
  return { sections: [...sections, ...cash], others };
}

/** The ending cash in each currency, as a table of positions. */
function cashIn(tables: readonly Section[], readNumber: NumberReader): Section[] {
  const cellsOf = (title: string, label: RegExp, heading: string) =>
    tables
      .filter((table) => columnName(table.title) === title)
      .flatMap(({ columns, rows }) =>
        rows
          .filter(({ cells }) => label.test(cells[0] ?? ""))
          .map((row) => {
            const value = row.cells[columns.names.indexOf(heading)] ?? "";
            return { line: row.line, value, currency: columns.text(row, "currency") };
          }),
      );
  const base = tables
    .flatMap(({ rows }) => rows)
    .find(({ cells }) => columnName(cells[0] ?? "") === "basecurrency")?.cells[1];
  const reported = cellsOf("cashreport", /^ending cash$/i, "total");
  const byCurrency = reported.filter(({ currency }) => !/^base/i.test(currency));
  // A sum in the base currency repeats the rows for each currency, and serves only where they are missing.
  const inBase = reported.length ? reported : cellsOf("netassetvalue", /^cash$/i, "currenttotal");
  const balances = byCurrency.length
    ? byCurrency
    : inBase.map((row) => ({ ...row, currency: base ?? "USD" }));
  const columns = new Columns(["Symbol", "Quantity", "Value", "Currency"], readNumber);
  return balances.map(({ line, value, currency }) => ({
    line,
    title: "",
    columns,
    rows: [{ line, cells: ["Cash", "", value, currency] }],
  }));
}
