// Reads a broker's export of positions, or a plain list of symbols and quantities.
import { clip, z } from "../../../lib.ts";
import {
  columnName,
  type Decimal,
  isNumber,
  numberReader,
  type Row,
  readTable,
  type Table,
  toSymbol,
  ZERO,
} from "../../market/index.ts";
import { badTable, hasColumn, isHeader } from "./columns.ts";
import { afterSales, withoutRepeats } from "./lots.ts";
import { ISIN, ISIN_REASON, isSale, type Lot, labelOf, readRow } from "./rows.ts";
import { type Section, sectionsOf, sectionsToSkip } from "./sections.ts";
import { isStatementHeader, readStatement } from "./statement.ts";

export const skippedView = z.object({ line: z.number(), symbol: z.string(), reason: z.string() });
export type Skipped = z.infer<typeof skippedView>;

interface PositionsTable {
  lots: Lot[];
  cash: Decimal;
  skipped: Skipped[];
}

export const MAX_TABLE_LENGTH = 200_000;
const MAX_LINES = 3000;
const MAX_SECTIONS = 200;
const ONLY_ISINS =
  'This table names its holdings by ISIN and has no tickers. Add a column "Symbol" with each one\'s US ticker.';

export async function readPositions(text: string): Promise<PositionsTable> {
  const table = await tableIn(text);
  const { sections, others } = divide(table);
  const [what] = others.values();
  if (what && sections.every((section) => others.has(section))) {
    throw badTable(`This table ${what}. Nothing was imported; it takes an export of positions or holdings.`);
  }

  const result: PositionsTable = { lots: [], cash: ZERO, skipped: cashAbove(table) };
  for (const section of sections) {
    const { line, title, rows } = section;
    const reason = `This part, up to line ${rows.at(-1)?.line}, ${others.get(section)}.`;
    if (others.has(section)) result.skipped.push({ line, symbol: clip(title, 60), reason });
    else takeSection(section, result);
  }
  if (!result.lots.length && result.skipped.some(({ reason }) => reason === ISIN_REASON))
    throw badTable(ONLY_ISINS);
  return result;
}

async function tableIn(text: string): Promise<Table> {
  // Normalising can turn one character into as many as eighteen.
  if (text.normalize("NFKC").length > 2 * MAX_TABLE_LENGTH) throw badTable("The table is too long.");
  if (text.trimEnd().split(/\r\n?|\n/, MAX_LINES + 1).length > MAX_LINES) {
    throw badTable(`The table has more than ${MAX_LINES} rows. Import a part of it.`);
  }
  const table =
    (await readTable(text, (names) => isHeader(names) || isStatementHeader(names))) ?? readPlainList(text);
  if (table) return table;

  const partial = await readTable(
    text,
    (names) => hasColumn(names, "symbol") || hasColumn(names, "quantity"),
  );
  const names = partial?.rows[0]?.cells.map(columnName) ?? [];
  const hasTickers = hasColumn(names, "symbol") && !names.includes("symbolisin");
  if (!hasTickers && ISIN.test(text)) throw badTable(ONLY_ISINS);
  const missing = !partial
    ? 'columns "Symbol" and "Quantity" were'
    : `column "${hasTickers ? "Quantity" : "Symbol"}" was`;
  throw badTable(`No ${missing} found. Paste a positions export with tickers, or lines like "AAPL 10".`);
}

// These patterns read positions that are typed as lines, with no columns.
const NUMBER = String.raw`(?<quantity>-?\$?[\d.,]*\d)`;
const SYMBOL = String.raw`(?<symbol>\$?[a-z][^\s,;:|]*)`;
const LIST_LINES = [
  // After a bare comma, a second comma may begin another column.
  new RegExp(String.raw`^${SYMBOL}(?!\s*,[\d.]*,)[\s,;:|]+${NUMBER}(?: shares?)?$`, "i"),
  new RegExp(`^${NUMBER} (?:shares? (?:of )?)?${SYMBOL}$`, "i"),
];

/** Lines such as "AAPL 10" or "- 10 shares of AAPL", as a table. Most lines must be of that kind. */
function readPlainList(text: string): Table | undefined {
  const rows: Row[] = [{ line: 0, cells: ["symbol", "quantity"] }];
  let understood = 0;
  for (const [index, typed] of text.split(/\r\n?|\n/).entries()) {
    const line = typed
      .slice(0, 200)
      .replace(/^\s*[-*•] |^```\w*|\*\*|["\t]/g, " ")
      .trim();
    const { symbol, quantity } = LIST_LINES.map((form) => form.exec(line)).find(Boolean)?.groups ?? {};
    if (symbol && quantity) understood++;
    const names = line.split(/[\s,;|]+/).map(columnName);
    if (!line || isHeader(names)) continue;
    // Under a header such as "Symbol, Price", the numbers are no quantities.
    if (!quantity && names.length > 1 && /^(symbol|ticker)$/.test(names[0] ?? "")) return undefined;
    rows.push({ line: index + 1, cells: symbol && quantity ? [symbol, quantity] : [line] });
  }
  return understood * 2 >= Math.max(1, rows.length - 1) ? { delimiter: " ", rows, above: [] } : undefined;
}

function divide(table: Table): { sections: Section[]; others: Map<Section, string> } {
  const readNumber = numberReader(table);
  if (isStatementHeader(table.rows[0]?.cells.map(columnName) ?? []))
    return readStatement(table.rows, readNumber);
  const sections = sectionsOf(table, readNumber);
  if (sections.length > MAX_SECTIONS) throw badTable(`The file has more than ${MAX_SECTIONS} tables.`);
  return { sections, others: sectionsToSkip(sections) };
}

/** What stands above the header is a title or a summary, but it may be the only place that names the cash. */
function cashAbove({ above }: Table): Skipped[] {
  return above.flatMap(({ line, cells }) => {
    const [label = "", ...rest] = cells.filter(Boolean);
    const isCash = /^cash\b/i.test(label) && (/\d/.test(label) || rest.some(isNumber));
    return isCash ? { line, symbol: clip(label, 60), reason: "It stands above the table's header." } : [];
  });
}

function takeSection(section: Section, result: PositionsTable): void {
  const { columns } = section;
  const lots: Lot[] = [];
  const unread: Row[] = [];
  for (const row of section.rows) {
    const reading = readRow(row, section);
    if (!reading) continue;
    if ("lot" in reading) lots.push(reading.lot);
    else if ("cash" in reading) result.cash = result.cash.plus(reading.cash);
    else {
      unread.push(row);
      result.skipped.push({ line: row.line, symbol: clip(labelOf(row, columns), 60), ...reading });
    }
  }
  const bySymbol = Map.groupBy(lots, (lot) => lot.symbol);
  // Leaving a sale out would add shares that are no longer held.
  const lostSale = unread.find(
    (row) => isSale(row, section) && bySymbol.has(toSymbol(labelOf(row, columns)) ?? ""),
  );
  if (lostSale) throw badTable(`Line ${lostSale.line} is a sale that cannot be read. Check its quantity.`);
  for (const [symbol, rows] of bySymbol) {
    const { kept, presumed } = withoutRepeats(rows);
    const reason =
      "It equals the dated lots of its symbol, and was taken for their total. The shares count once.";
    if (presumed) result.skipped.push({ line: presumed.line, symbol, reason });
    result.lots.push(...afterSales(kept));
  }
}
