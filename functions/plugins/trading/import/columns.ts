// Finds the columns of a table of positions, whatever its broker or its author calls them.
import { BullpenError } from "../../../lib.ts";
import {
  columnIndex,
  columnName,
  type Decimal,
  decimal,
  foreignCurrencyIn,
  type Row,
} from "../../market/index.ts";

/** Each column's headings, the most certain first, since a table may have both "Stock" and "Symbol". */
const COLUMNS = {
  symbol: [
    /^((stock|ticker)?symbol(cusip|isin)?|ticker)s?$/,
    /^(instrument|financialinstrument|stock|coin|crypto(currency)?|token|asset)s?$/,
  ],
  quantity: [/^(quantity|qty|(noof|numberof)?shares(held|owned)?|units)$/, /^position$/],
  name: [/^((security|investment|company|asset)?(name|description)|product)$/],
  price: [/^(last|current|share|market|close|closing|mark)?price$/],
  value: [/^(market|current|total|mkt|position)?val(ue)?(in)?(usd)?$/, /^(amount|balance|equity)$/],
  currency: [/^(currency(primary)?|ccy)$/],
  side: [/^(side|longshort|direction|type)$/],
  multiplier: [/^mult(iplier)?$/],
  totalCost: [
    /^(total(cost(basis)?|invested)|(adjusted)?costbasis(total|money)?|book(value|cost)|amountinvested)$/,
  ],
  costEach: [
    /^(average|avg|unit)(cost(basis)?|(buy|purchase)?price)(pershare)?$/,
    /^(cost(basis)?(price|(per)?(share|unit))|(purchase|buy|entry)price|pricepaid)$/,
  ],
  /** This heading does not say whether the cost is for one share or for all. */
  cost: [/^(cost|basis)$/],
  commission: [/^commissions?$/],
  purchaseDate: [/^((trade|purchase|buy|open|acquisition)date|date(acquired|purchased|bought)|acquired)$/],
};
export type Column = keyof typeof COLUMNS;

/** Columns that say what kind of thing a row holds. */
const KIND_COLUMN = /^(asset|security|instrument|investment|product|sec)?(type|class|category|kind)$/;

/** `columnName` drops remarks in brackets, but "(per share)" after a cost changes its meaning and is kept. */
const nameOf = (heading: string) =>
  columnName(heading.replace(/(?<=cost|cost basis)\s*\((?:per |\/)(share|unit)\)/i, " per $1"));

export const hasColumn = (names: readonly string[], column: Column): boolean =>
  columnIndex(names, COLUMNS[column]) >= 0;

export const isHeader = (names: readonly string[]): boolean =>
  hasColumn(names, "symbol") && hasColumn(names, "quantity");

export const badTable = (message: string) => new BullpenError("bad_table", message);

export type NumberReader = (cell: string) => string | undefined;

export class Columns {
  readonly names: readonly string[];
  readonly #headings: readonly string[];
  readonly #indexes: ReadonlyMap<string, number>;
  readonly #readNumber: NumberReader;

  constructor(headings: readonly string[], readNumber: NumberReader) {
    this.names = headings.map(nameOf);
    this.#headings = headings.map((heading) => heading.slice(0, 100));
    this.#indexes = new Map(
      Object.entries(COLUMNS).map(([column, forms]) => [column, columnIndex(this.names, forms)]),
    );
    this.#readNumber = readNumber;
  }

  indexOf(column: Column): number {
    return this.#indexes.get(column) ?? -1;
  }

  has(column: Column): boolean {
    return this.indexOf(column) >= 0;
  }

  heading(column: Column): string {
    return this.#headings[this.indexOf(column)] ?? "";
  }

  text({ cells }: Row, column: Column): string {
    return cells[this.indexOf(column)] ?? "";
  }

  number(row: Row, column: Column): Decimal | undefined {
    return this.numberIn(this.text(row, column));
  }

  numberIn(cell: string): Decimal | undefined {
    const plain = this.#readNumber(cell);
    return plain === undefined ? undefined : decimal(plain);
  }

  /** The currency that the cell or its heading names, unless that is US dollars. */
  foreignCurrency(row: Row, column: Column): string | undefined {
    const text = this.text(row, column);
    return text ? foreignCurrencyIn(`${text} ${this.heading(column)}`) : undefined;
  }

  /** The row's cells under the headings that match. */
  cellsUnder({ cells }: Row, matches: (name: string) => boolean): string[] {
    return cells.filter((cell, index) => cell && matches(this.names[index] ?? ""));
  }

  kinds(row: Row): string[] {
    return this.cellsUnder(row, (name) => KIND_COLUMN.test(name));
  }
}
