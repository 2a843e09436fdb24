// What one row of a table of positions stands for: shares, cash, a total, or something that cannot be held.
import { clip } from "../../../lib.ts";
import {
  COIN_NAMES,
  type Decimal,
  foreignCurrencyIn,
  isCoin,
  isNumber,
  type Row,
  SHARED_WITH_COINS,
  toQuantity,
  toSymbol,
  ZERO,
} from "../../market/index.ts";
import type { Columns } from "./columns.ts";
import { isNegative, levelOf, listsLots, type Section, tradeWordsIn } from "./sections.ts";

export interface Lot {
  line: number;
  symbol: string;
  /** Below zero for a sale, in a table of lots. */
  quantity: Decimal;
  /** The file's own price, if it has one. */
  price: number | undefined;
  /** What its shares cost in all. */
  cost?: Decimal | undefined;
  /** A cost whose heading does not say whether it is of one share or of all. */
  unclearCost?: Decimal | undefined;
  /** Whether a coin has the same ticker, and the row does not say which of the two it is. */
  mayBeCoin: boolean;
  purchaseDate: string;
  level: ReturnType<typeof levelOf>;
}

export type Reading = { lot: Lot } | { cash: Decimal } | { reason: string } | undefined;

export const ISIN = /\b[A-Z]{2}[A-Z\d]{9}\d\b/;
export const ISIN_REASON = "It is an ISIN, not a ticker.";

const TOTAL =
  /^((account|grand|positions?|portfolio|sub|cash) ?)?totals?( (account|market|portfolio|positions?|value|cash|assets|in \w{3}|\([^()]*\)))*:?$|^\S+ (sub)?total:?$|^totals? for \S+$/i;
const RULE = /^:?-{3,}:?$/;
/** Brokers mark their cash fund with two stars, as in SPAXX**. */
const CASH = /^(\$*cash\b|usd([. ]cash)?$|us dollars?$|\w+\*\*$)/i;
const NOT_A_BALANCE = /available|buying|withdraw|settled|dividend/i;
const CONTRACT = /\b(options?|opt|fop|futures?|fut|warrants?|cfds?|forex|calls?|puts?)\b/i;
const SHORT = /\b(short(?!.term)|cover)\b/i;
const FUND = /\b(etfs?|etps?|funds?|trust)\b/i;
/** A title such as "Crypto" or "My ETF holdings" says what kind of thing all its rows are. */
const KIND_TITLE = /^(my )?\w+( holdings| positions)?\W*$/i;
const LARGEST = 1e12;

export const labelOf = (row: Row, columns: Columns): string =>
  columns.text(row, "symbol") || row.cells.filter(Boolean).join(" ");

/** Returns undefined for a total or a dividing line. */
export function readRow(row: Row, section: Section): Reading {
  const { columns } = section;
  const symbol = columns.text(row, "symbol");
  const labels = symbol ? [symbol] : row.cells;
  if (row.cells.every((cell) => !cell || RULE.test(cell))) return undefined;
  const total = labels.find((label) => TOTAL.test(label));
  // Total is also the name of a company, but then it has a price.
  if (total && (symbol || !isNumber(columns.text(row, "price"))))
    return /cash/i.test(total)
      ? { reason: 'It is a total. Cash is taken from rows named "Cash".' }
      : undefined;
  if (row.cells.slice(columns.names.length).some(Boolean))
    return { reason: "It has more cells than the header; a comma may be unquoted." };
  if (row.cells.length < columns.names.length && isNumber(columns.text(row, "name")))
    return { reason: "It has fewer cells than the header, and they stand under the wrong headings." };

  const cashLabel = labels.find((label) => CASH.test(label));
  const named = columns.text(row, "currency");
  const currency =
    columns.foreignCurrency(row, "price") ??
    (named ? undefined : columns.foreignCurrency(row, "value")) ??
    (cashLabel &&
      foreignCurrencyIn(`${cashLabel} ${columns.text(row, "name")} ${columns.heading("value")}`)) ??
    named;
  if (!/^(usd|us\$|\$|)$/i.test(currency))
    return { reason: `It is in ${clip(currency, 10)}, not US dollars.` };
  return cashLabel && !isPricedAsShares(row, columns)
    ? readCash(row, cashLabel, columns)
    : readLot(row, section);
}

/** CASH is also a bank's ticker, but then its quantity and its price are two different figures. */
function isPricedAsShares(row: Row, columns: Columns): boolean {
  const [quantity, price] = [columns.number(row, "quantity"), columns.number(row, "price")];
  return !!quantity && !!price && quantity.gt(1) && price.gt(1) && !price.eq(quantity);
}

/** Brokers leave cells out of a cash row, so its amount counts only where no other figure contradicts it. */
function readCash(row: Row, label: string, columns: Columns): Reading {
  if (NOT_A_BALANCE.test(label)) return { reason: "It is not the balance of cash." };
  const [quantity, value] = [columns.number(row, "quantity"), columns.number(row, "value")];
  const cash = value?.eq(0) ? (quantity ?? value) : (value ?? quantity);
  const rivals = value?.gt(0)
    ? [quantity]
    : columns
        .cellsUnder(row, (name) => !/account|date|cusip|%/.test(name))
        .map((cell) => columns.numberIn(cell));
  // A 1 is a placeholder for a quantity or a price.
  const rival = rivals.find(
    (other) => other && !other.eq(0) && !other.eq(1) && !cash?.round(2).eq(other.round(2)),
  );
  if (rival) return { reason: `Its cash is unclear: ${rival} stands under another heading than its value.` };
  if (!cash || cash.lt(0) || cash.gt(LARGEST))
    return { reason: "Its cash is missing, negative or too large." };
  return { cash: cash.round(2) };
}

/** The word that says what the row records, such as "Sell". A row with none is a purchase. */
function tradeIn(row: Row, columns: Columns): string {
  const [action] = columns.cellsUnder(row, (name) => /^(transactiontype|action)$/.test(name));
  return action ?? tradeWordsIn(row, columns)[0] ?? "buy";
}

export function isSale(row: Row, section: Section): boolean {
  const { columns } = section;
  return (
    listsLots(section) && (isNegative(row, columns) || /\b(sell|sold|sale)$/i.test(tradeIn(row, columns)))
  );
}

function readLot(row: Row, section: Section): Reading {
  const { columns } = section;
  const instrument = instrumentIn(row, section);
  if ("reason" in instrument) return instrument;
  const listed = columns.number(row, "quantity");
  if (!listed || listed.abs().gt(LARGEST)) return { reason: "Its quantity is missing or no plain number." };
  if (/\$|usd/i.test(columns.text(row, "quantity")))
    return { reason: "Its quantity is in dollars. Give the number of shares." };

  const [trade, sells] = [tradeIn(row, columns), isSale(row, section)];
  const quantity = toQuantity(sells ? listed.abs() : listed);
  if (quantity.lte(0) || SHORT.test(trade) || SHORT.test(columns.text(row, "side")))
    return { reason: "Its quantity is not above zero. Short positions cannot be held." };
  if (!sells && !/\b(buy|bought|purchased?)\b/i.test(trade))
    return { reason: `"${clip(trade, 20)}" is neither a purchase nor a sale.` };

  const lot: Lot = {
    line: row.line,
    ...instrument,
    quantity: sells ? quantity.neg() : quantity,
    price: columns.number(row, "price")?.toNumber(),
    ...costIn(row, columns, quantity),
    purchaseDate: columns.text(row, "purchaseDate"),
    level: levelOf(row, columns),
  };
  return { lot };
}

/** The ticker alone does not tell a coin from a stock, or a stock from an option on it. */
function instrumentIn(
  row: Row,
  { columns, title }: Section,
): Pick<Lot, "symbol" | "mayBeCoin"> | { reason: string } {
  const typed = columns.text(row, "symbol");
  if (ISIN.test(typed)) return { reason: ISIN_REASON };
  const symbol = toSymbol(typed);
  const name = columns.text(row, "name");
  const kinds = [...columns.kinds(row), KIND_TITLE.test(title) ? title : ""].join(" ");
  const isFund = FUND.test(`${kinds} ${name}`);
  const isContract = (CONTRACT.test(kinds) && !FUND.test(kinds)) || columns.number(row, "multiplier")?.gt(1);
  if (!symbol || !/[A-Z]/.test(symbol) || /\d{6}[CP]\d/.test(symbol) || isContract)
    return { reason: "It is no ticker of a stock, a fund or a coin. Options and bonds cannot be held." };

  const asCoin = isCoin(symbol) ? symbol : `${symbol}-USD`;
  const saysCoin =
    /\b(crypto|coins?\b|tokens?\b|digital (asset|currenc))/i.test(`${kinds} ${columns.heading("symbol")}`) ||
    COIN_NAMES.get(asCoin)?.toLowerCase() === name.toLowerCase();
  if (saysCoin && !isFund) return { symbol: asCoin, mayBeCoin: false };
  const saysStock = isFund || /\b(stocks?|stk|equit(y|ies))\b/i.test(kinds);
  if (saysStock && isCoin(symbol) && !/USD$/i.test(typed))
    return { reason: `It is a stock or a fund, but ${clip(typed, 20)} always means the coin here.` };
  return { symbol, mayBeCoin: !saysStock && SHARED_WITH_COINS.has(symbol) };
}

function costIn(row: Row, columns: Columns, quantity: Decimal): Pick<Lot, "cost" | "unclearCost"> {
  // Brokers write a cost that they do not know as zero.
  const dollars = (column: "totalCost" | "costEach" | "cost" | "commission") => {
    const amount = columns.foreignCurrency(row, column) ? undefined : columns.number(row, column);
    return amount?.gt(0) && amount.lte(LARGEST) ? amount : undefined;
  };
  const cost =
    dollars("totalCost") ??
    dollars("costEach")
      ?.times(quantity)
      .plus(dollars("commission") ?? ZERO);
  return cost ? { cost } : { unclearCost: dollars("cost") };
}
