// Reads positions that are typed as lines, with no columns.
import { columnName, type Row, type Table } from "../../market/index.ts";
import { isHeader } from "./columns.ts";

const NUMBER = String.raw`(?<quantity>-?\$?[\d.,]*\d)`;
const SYMBOL = String.raw`(?<symbol>\$?[a-z][^\s,;:|]*)`;
const LIST_LINES = [
  // After a bare comma, a second comma may begin another column.
  new RegExp(String.raw`^${SYMBOL}(?!\s*,[\d.]*,)[\s,;:|]+${NUMBER}(?: shares?)?$`, "i"),
  new RegExp(`^${NUMBER} (?:shares? (?:of )?)?${SYMBOL}$`, "i"),
];

/** Lines such as "AAPL 10" or "- 10 shares of AAPL", as a table. Most lines must be of that kind. */
export function readPlainList(text: string): Table | undefined {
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
