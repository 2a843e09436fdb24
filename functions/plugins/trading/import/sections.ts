// Divides a file into its tables, and tells those that list positions from those that list anything else.
import { columnName, isDate, isNumber, type Row, type Table } from "../../market/index.ts";
import { Columns, hasColumn, isHeader, type NumberReader } from "./columns.ts";

export interface Section {
  line: number;
  /** The line of words above its header, if there is one. */
  title: string;
  columns: Columns;
  rows: Row[];
}

export const HISTORY = "is a transaction history, not positions";
export const NO_POSITIONS = "has no symbols with quantities";

const OTHER_TITLE =
  /\b(trades|transactions?|activity(?! statement)|history|orders|executions|transfers|reali[sz]ed|closed(?!.end)|watch ?list)\b|^(dividends|buys|purchases|bought|sales|sells|sold)\W*$/i;
const POSITIONS_TITLE = /(?<!closed )\b(positions|holdings)\b/i;
const MAX_TITLE_LENGTH = 100;

const HISTORY_COLUMN =
  /^(action|activity(type)?|buysell|trans(action)?(type|code|date)|settle(ment)?date|proceeds|datesold|saledate|order(id|type))$/;
const TRADE_WORD =
  /^(you |market |limit |stop )?(buy|bought|bot|purchased?|sell|sold|sld|sale|kauf|verkauf|achat|vente|compra|venta|koop|verkoop)\b/i;
/** In these columns a word such as "Buy" is an opinion and does not record a trade. */
const OPINION_COLUMN = /rating|recommend|analyst|consensus|signal|note|comment|thesis|plan|name$/;
/** Columns in which the lots of one symbol may well differ. */
const LOT_COLUMN = /account|broker|term|period|level/;
const SNAPSHOT_DATE = /^(asof|report|statement|snapshot|valuation)/;
const OTHER_HEADING = /^(symbol|ticker|description|amount|(trade|pay|ex|run)?date(time)?)$/;

const wordsOf = ({ cells }: Row) => cells.filter(Boolean);
const namesOtherThings = (title: string) =>
  title.length <= MAX_TITLE_LENGTH && OTHER_TITLE.test(title) && !POSITIONS_TITLE.test(title);

/** A title stands alone in its row, or has a few words such as its period beside it. */
function titleIn(row: Row | undefined): string | undefined {
  const [first = "", ...rest] = row ? wordsOf(row) : [];
  const isTitle = !rest.length || (rest.length <= 2 && namesOtherThings(first) && !rest.some(isNumber));
  return isTitle && first ? first.slice(0, MAX_TITLE_LENGTH + 1) : undefined;
}

/** Whether the row is a header of any kind of table: it has several words, a common heading and no number. */
function isAnyHeader(row: Row | undefined): boolean {
  if (!row) return false;
  const names = row.cells.map(columnName);
  const looksLikeOne = wordsOf(row).length > 1 && names.some((name) => OTHER_HEADING.test(name));
  return isHeader(names) || (looksLikeOne && !row.cells.some(isNumber));
}

/** An export of several accounts has a title and a header for each, and some go on with a history. */
export function sectionsOf({ rows, above }: Table, readNumber: NumberReader): Section[] {
  const sections: Section[] = [];
  let title = titleIn(above.at(-1)) ?? "";
  for (const [index, row] of rows.entries()) {
    const [current, words] = [sections.at(-1), titleIn(row)];
    if (isAnyHeader(row)) {
      sections.push({ line: row.line, title, columns: new Columns(row.cells, readNumber), rows: [] });
      title = "";
    } else if (words && isAnyHeader(rows[index + 1]) && !isCutShort(words)) title = words;
    else if (words && current && isSubtitle(words, rows[index + 1]))
      sections.push({ line: row.line, title: words, columns: current.columns, rows: [] });
    else current?.rows.push(row);
  }
  return sections.filter((section) => section.rows.length);
}

/** A ticker and a number in one cell are a row that has lost its commas, and not a title. */
const isCutShort = (words: string) => /^[A-Z.-]{1,6}[ ;,|\t]+[\d.,]{1,7}$/.test(words);

/** A title that begins a new part under the same headings. */
function isSubtitle(words: string, next: Row | undefined): boolean {
  const namesAPart =
    namesOtherThings(words) ||
    /^(open )?(positions|holdings|stocks|equities|etfs|options|crypto\w*)\W*$/i.test(words);
  return namesAPart && next !== undefined && titleIn(next) === undefined;
}

/** Whether it lists lots with a date and a price, as Yahoo's export does. Such a table lists sales too. */
export const listsLots = ({ columns }: Section): boolean =>
  columns.has("purchaseDate") && columnName(columns.heading("costEach")) === "purchaseprice";

export const isNegative = (row: Row, columns: Columns): boolean =>
  /^[-−(]\s*[\d.,]/.test(columns.text(row, "quantity"));

/** Where a table lists both, whether the row is marked as one lot or as the total of its symbol's lots. */
export function levelOf({ cells }: Row, columns: Columns): "lot" | "total" | undefined {
  const marks = cells.filter((cell, index) => cell && index !== columns.indexOf("symbol")).map(columnName);
  if (marks.some((mark) => /^(summary|(sub)?total|allaccounts)$/.test(mark))) return "total";
  return marks.some((mark) => /^(tax)?lot\d*$/.test(mark)) ? "lot" : undefined;
}

/** The words in the row that say whether it was bought or sold. */
export function tradeWordsIn(row: Row, columns: Columns): string[] {
  const symbol = columns.text(row, "symbol");
  return columns
    .cellsUnder(row, (name) => !OPINION_COLUMN.test(name))
    .filter((cell) => cell !== symbol && TRADE_WORD.test(cell));
}

/** The sections whose rows must not be added to the holdings, each with the reason. */
export function sectionsToSkip(sections: readonly Section[]): Map<Section, string> {
  const others = new Map<Section, string>();
  const taken: Section[] = [];
  // Where two tables differ, the one without dates is the likelier list of positions.
  for (const section of sections.toSorted((a, b) => Number(isDated(a)) - Number(isDated(b)))) {
    const reason = whyNotPositions(section) ?? whyNotAdded(section, taken);
    if (reason) others.set(section, reason);
    else taken.push(section);
  }
  return others;
}

function whyNotPositions(section: Section): string | undefined {
  const { title, columns, rows } = section;
  if (!isHeader(columns.names)) return NO_POSITIONS;
  // Some files put a table's name in front of each of its rows, the header too.
  if (namesOtherThings(title) || /^(trades|transfers)$/.test(columns.names[0] ?? ""))
    return /watch|orders/i.test(title) ? "lists what is not held" : HISTORY;
  if (listsLots(section)) return undefined;
  const hasTradeDates = columns.names.some((name) => /^(trade)?(date|time|datetime)$/.test(name));
  const columnsWith = (letter: string) =>
    new Set(rows.flatMap(({ cells }) => cells.flatMap((cell, index) => (cell === letter ? index : []))));
  const sideLetters = columnsWith("B").intersection(columnsWith("S"));
  sideLetters.delete(columns.indexOf("symbol"));
  if (
    columns.names.some((name) => HISTORY_COLUMN.test(name)) ||
    rows.some((row) => tradeWordsIn(row, columns).length || (hasTradeDates && isNegative(row, columns))) ||
    sideLetters.size
  )
    return HISTORY;
  if (!hasSymbolOnSeveralDates(section)) return undefined;
  return `has one symbol on several dates, so it probably ${HISTORY}. If the rows are lots that are still held, head their dates "Purchase Date"`;
}

/** Rows of several dates add up if they are lots, but not if they are trades or the balances of several days. */
function hasSymbolOnSeveralDates({ columns, rows }: Section): boolean {
  const hasCosts = columns.has("totalCost") || columns.has("costEach") || columns.has("cost");
  const groups = Map.groupBy(rows, (row) => columns.text(row, "symbol"));
  groups.delete("");
  return [...groups.values()].some((group) => {
    const dates = namesThatVary(group, columns, isWrittenDate).filter(
      (name) => !hasColumn([name], "purchaseDate") && !/exp|matur/.test(name),
    );
    if (!dates.length || group.some((row) => levelOf(row, columns) === "lot")) return false;
    // Words that change from row to row may be buying and selling in a language that is not known here.
    const words = namesThatVary(group, columns, (cell) => !/\d/.test(cell));
    const areLots = hasCosts && words.every((name) => OPINION_COLUMN.test(name) || LOT_COLUMN.test(name));
    return !areLots || dates.some((name) => SNAPSHOT_DATE.test(name));
  });
}

/** The columns in which the rows have more than one value of a kind. */
function namesThatVary(
  rows: readonly Row[],
  { names }: Columns,
  isOfKind: (cell: string) => boolean,
): string[] {
  const firsts = new Map<number, string>();
  const varying = new Set<string>();
  for (const [index, cell] of rows.flatMap(({ cells }) => [...cells.entries()])) {
    if (!cell || !isOfKind(cell)) continue;
    if (cell !== (firsts.get(index) ?? cell)) varying.add(names[index] ?? "");
    firsts.set(index, cell);
  }
  return [...varying];
}

/** Eight digits alone may as well be an account's number or a quantity. */
const isWrittenDate = (cell: string) => !isNumber(cell) && isDate(cell);

const isDated = ({ columns }: Section) => columns.names.some((name) => /^(trade)?(date|time)/.test(name));

/** Tables with the same headings are accounts, and add up. One with other headings may repeat shares. */
function whyNotAdded(section: Section, taken: readonly Section[]): string | undefined {
  const headingsOf = ({ columns }: Section) => columns.names.filter(Boolean).join();
  const textOf = ({ title, rows }: Section) => JSON.stringify([title, rows.map(wordsOf)]);
  const symbolsOf = ({ columns, rows }: Section) =>
    new Set(
      rows.filter((row) => isNumber(columns.text(row, "quantity"))).map((row) => columns.text(row, "symbol")),
    );
  const { true: alike = [], false: unlike = [] } = Object.groupBy(
    taken,
    (other) => `${headingsOf(other) === headingsOf(section)}`,
  );
  const text = textOf(section);
  if (alike.some((other) => other.rows.length === section.rows.length && textOf(other) === text))
    return "repeats an earlier one";
  if (alike.length || !unlike.length) return undefined;
  if (
    isDated(section) &&
    !/val/i.test(section.columns.heading("value")) &&
    !POSITIONS_TITLE.test(section.title)
  )
    return HISTORY;
  const symbols = symbolsOf(section);
  const overlaps = unlike.some((other) => !symbolsOf(other).isDisjointFrom(symbols));
  return overlaps ? "lists the same symbols again under other headings" : undefined;
}
