import { BullpenError, clip, pacer } from "../../lib.ts";
import { asFailure } from "./prices.ts";
import {
  type History,
  historyOf,
  type ListedHistory,
  withoutDividendAdjustment,
  withoutSplitAdjustment,
} from "./provider-history.ts";
import {
  columnIndex,
  columnName,
  dateReader,
  foreignCurrencyIn,
  isDate,
  isNumber,
  numberReader,
  type Row,
  readTable,
  type Table,
} from "./table.ts";

/** Each column's headings, most certain first. yfinance heads its dates "Price", and Investing.com its closes. */
const COLUMNS = {
  date: [/^(trade|trading)?date$/, /^(datetime|timestamp|time|day)$/],
  open: [/^open(ing)?(price)?$/],
  high: [/^high(price)?$/],
  low: [/^low(price)?$/],
  close: [/^clos(e|ing)(last|price)?$/, /^(last|latest|lastprice|price)$/],
  volume: [/^vol(ume)?$/],
  dividend: [/^((ex|cash)?dividends?(amount)?|divcash)$/],
  "capital gain": [/^cap(ital)?gains?$/],
  split: [/^(stock)?splits?(ratio|factor|coefficient)?$/],
};
type Column = keyof typeof COLUMNS;

const PRICES = ["open", "high", "low", "close"] as const;
const ROWS_A_TURN = 250;
const VOLUME_UNITS: Record<string, number> = { K: 1e3, M: 1e6, B: 1e9 };

const refusal = (problem: string) => new BullpenError("bad_price_file", problem);

/** A price that is missing or no number is NaN in the bars, and spoils only its own day. */
export function readPriceFile(fileName: string, text: string): Promise<History> {
  return readHistory(text).catch((error) => {
    throw refusal(`${fileName}: ${asFailure(error).message}`);
  });
}

async function readHistory(text: string): Promise<History> {
  const table = await readTable(text, (names) =>
    PRICES.every((price) => columnIndex(names, COLUMNS[price]) >= 0),
  );
  const { headings, rows } = headingsAndRows(table?.rows ?? []);
  const names = headings.map(columnName);
  if (!table || columnIndex(names, COLUMNS.date) < 0)
    throw refusal(`no header with date, ${PRICES.join(", ")} was found. Save it as CSV in UTF-8.`);
  if (names.filter((name) => name === "open").length > 1)
    throw refusal("it has the prices of several symbols side by side. Save one file for each.");
  const currency = foreignCurrencyIn(headings[columnIndex(names, COLUMNS.close)] ?? "");
  if (currency) throw refusal(`its prices are in ${currency}, not US dollars.`);

  const listed = await readRows(table, names, rows);
  if (!names.includes("stocksplits")) return historyOf(listed);
  // "Stock Splits" marks a file from yfinance. If it has "Adj Close" too, its prices are adjusted only for splits.
  const splitAdjusted = names.includes("adjclose") ? listed : withoutDividendAdjustment(listed);
  return historyOf(withoutSplitAdjustment(splitAdjusted));
}

/** yfinance writes three rows of headings: the columns, the ticker under each, and the name of the dates. */
function headingsAndRows([header, ...rows]: readonly Row[]): { headings: string[]; rows: Row[] } {
  const headings = [...(header?.cells ?? [])];
  const namesBelow = () => rows[0]?.cells.map(columnName) ?? [];
  if (namesBelow().includes("ticker")) rows.shift();
  const dateIndex = columnIndex(namesBelow(), COLUMNS.date);
  if (dateIndex >= 0) headings[dateIndex] = rows.shift()?.cells[dateIndex] ?? "";
  // pandas leaves the dates without a heading if they have no name.
  if (headings[0] === "" && columnIndex(headings.map(columnName), COLUMNS.date) < 0) headings[0] = "date";
  // Some sites end the file with a line of text, such as a credit.
  const [words = "", ...figures] = rows.at(-1)?.cells ?? [];
  if (/^\p{L}+ \p{L}/u.test(words) && !isDate(words) && !figures.some(isNumber)) rows.pop();
  return { headings, rows };
}

async function readRows(table: Table, names: readonly string[], rows: readonly Row[]) {
  const indexes = new Map(Object.entries(COLUMNS).map(([key, forms]) => [key, columnIndex(names, forms)]));
  const textIn = ({ cells }: Row, column: Column) => cells[indexes.get(column) ?? -1] ?? "";
  const readNumber = numberReader(table);
  const readDate = dateReader(rows.map((row) => textIn(row, "date")));
  const listed: ListedHistory = { bars: [], splits: [], dividends: [], capitalGains: [] };
  const dates = new Set<string>();

  const pace = pacer(ROWS_A_TURN);
  for (const row of rows) {
    const { line, cells } = row;
    const number = (column: Column) => Number(readNumber(textIn(row, column)));
    const optional = (column: Column) => {
      const text = textIn(row, column);
      if (!text || (number(column) >= 0 && number(column) <= 1e6)) return number(column) || 0;
      throw refusal(`line ${line} has the ${column} "${clip(text, 20)}". Use a number such as 4 or 0.25.`);
    };
    const dateText = textIn(row, "date");
    const date = readDate(dateText);
    if (!date) throw refusal(`line ${line} has the date "${clip(dateText, 30)}". Write dates as YYYY-MM-DD.`);
    if (dates.has(date)) throw refusal(`line ${line} repeats the date ${date}. Give one row for each day.`);
    if (cells.slice(names.length).some(Boolean))
      throw refusal(`line ${line} has more cells than the header.`);
    const currency = foreignCurrencyIn(textIn(row, "close"));
    if (currency) throw refusal(`line ${line} is in ${currency}, not US dollars.`);
    dates.add(date);

    const [, digits = "", unit = ""] = /^(.*?)([KMB]?)$/s.exec(textIn(row, "volume")) ?? [];
    const volume = Math.round(Number(readNumber(digits)) * (VOLUME_UNITS[unit] ?? 1)) || 0;
    const [open, high, low, close] = [number("open"), number("high"), number("low"), number("close")];
    listed.bars.push({ date, open, high, low, close, volume });
    const [dividend, gain, newShares] = [optional("dividend"), optional("capital gain"), optional("split")];
    if (dividend) listed.dividends.push({ date, amount: dividend });
    if (gain) listed.capitalGains.push({ date, amount: gain });
    if (newShares && newShares !== 1) listed.splits.push({ kind: "split", date, newShares, oldShares: 1 });
    await pace();
  }
  listed.bars.sort((a, b) => a.date.localeCompare(b.date));
  return listed;
}
