import { MINUTE_MS, z } from "../../../lib.ts";
import { since } from "../calendar.ts";
import type { Dividend, Split } from "../corporate-actions.ts";
import { decimal } from "../decimal.ts";
import { type BySymbol, type CorporateAction, eachSymbol, inDateOrder } from "../prices.ts";
import { fromTicker, type MassiveApi, toTicker } from "./massive-api.ts";

const row = z.object({ ticker: z.string().default("") });
const splitRow = row
  .extend({ execution_date: z.string(), split_from: z.number(), split_to: z.number() })
  .partial();
const dividendRow = row
  .extend({
    ex_dividend_date: z.string(),
    cash_amount: z.number(),
    currency: z.string(),
    distribution_type: z.string(),
  })
  .partial();

/** This is long enough that the stored splits are still fresh when the call limit lets the dividends be fetched. */
const LIST_FRESH_MS = 5 * MINUTE_MS;

/** Fetches splits and dividends by symbol. Up to 5,000 rows of each, it takes two calls however many are asked for. */
export async function fetchActions(
  api: MassiveApi,
  from: string,
  to: string,
  symbols: readonly string[],
): Promise<BySymbol<CorporateAction[]>> {
  const query = (date: string) => ({
    [`${date}.gte`]: from,
    [`${date}.lte`]: to,
    "ticker.any_of": symbols.map(toTicker).sort().join(),
    limit: "5000",
  });
  const kept = { freshMs: () => LIST_FRESH_MS };
  // The dividends are the longer list. They come last, so that no call is left to wait for once they are read.
  const splits = await api.list("/stocks/v1/splits", query("execution_date"), splitRow, kept);
  const dividends = await api.list("/stocks/v1/dividends", query("ex_dividend_date"), dividendRow, kept);
  return eachSymbol(symbols, (symbol) => {
    const isOwn = ({ ticker = "" }) => fromTicker(ticker) === symbol;
    const actions = [...readSplits(splits.filter(isOwn)), ...readDividends(dividends.filter(isOwn))];
    return since(from, inDateOrder(actions));
  });
}

/** The symbols that split on a date. */
export async function splitOn(api: MassiveApi, date: string): Promise<Set<string>> {
  const query = { "execution_date.gte": date, "execution_date.lte": date, limit: "5000" };
  const rows = await api.list("/stocks/v1/splits", query, splitRow, { freshMs: () => LIST_FRESH_MS });
  return new Set(rows.map(({ ticker = "" }) => fromTicker(ticker)));
}

function readSplits(rows: readonly z.output<typeof splitRow>[]): Iterable<Split> {
  const byDate = new Map<string, Split>();
  for (const { execution_date: date, split_to: newShares = 0, split_from: oldShares = 0 } of rows) {
    if (date && newShares > 0 && oldShares > 0 && !byDate.has(date))
      byDate.set(date, { kind: "split", date, newShares, oldShares });
  }
  return byDate.values();
}

function readDividends(rows: readonly z.output<typeof dividendRow>[]): Iterable<Dividend> {
  const byDate = new Map<string, Dividend>();
  // The same row can come twice, as when the list has grown between two of its pages.
  const distinct = new Map(rows.map((dividend) => [JSON.stringify(dividend), dividend])).values();
  for (const { ex_dividend_date: date, cash_amount: perShare, currency = "USD" } of distinct) {
    if (!date || !perShare) continue;
    const foreignCurrency = currency.toUpperCase() === "USD" ? undefined : currency;
    const sameDay = byDate.get(date);
    // A special dividend often shares its date with the regular one, and the two are paid as one.
    if (sameDay && sameDay.foreignCurrency === foreignCurrency)
      sameDay.perShare = decimal(perShare).plus(sameDay.perShare).toNumber();
    else if (!sameDay || !foreignCurrency)
      byDate.set(date, { kind: "dividend", date, perShare, foreignCurrency });
  }
  return byDate.values();
}
