import { MINUTE_MS, z } from "../../../lib.ts";
import { decimal } from "../decimal.ts";
import { type CorporateAction, inDateOrder } from "../prices.ts";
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

/** Long enough that the splits are still there when the limit lets the dividends be fetched. */
const LIST_FRESH_MS = 5 * MINUTE_MS;

/** Splits and dividends by symbol. It takes two calls for any number of symbols and years, up to 5,000 rows. */
export async function fetchActions(
  api: MassiveApi,
  from: string,
  to: string,
  symbols: readonly string[],
): Promise<Map<string, CorporateAction[]>> {
  const query = (date: string) => ({
    [`${date}.gte`]: from,
    [`${date}.lte`]: to,
    "ticker.any_of": symbols.map(toTicker).sort().join(),
    limit: "5000",
  });
  const kept = { freshMs: () => LIST_FRESH_MS };
  // The longer list comes last, so that the call which completes it also completes the answer.
  const splits = await api.list("/stocks/v1/splits", query("execution_date"), splitRow, kept);
  const dividends = await api.list("/stocks/v1/dividends", query("ex_dividend_date"), dividendRow, kept);
  const actions = new Map<string, CorporateAction[]>();
  const listOf = (ticker = "") => {
    const symbol = fromTicker(ticker);
    const list = actions.get(symbol) ?? [];
    actions.set(symbol, list);
    return list;
  };
  for (const { ticker, execution_date: date, split_to: newShares = 0, split_from: oldShares = 0 } of splits) {
    const list = listOf(ticker);
    if (!date || newShares <= 0 || oldShares <= 0 || list.some((known) => known.date === date)) continue;
    list.push({ kind: "split", date, newShares, oldShares });
  }
  // The same row can come twice, as when the list has grown between two of its pages.
  const distinct = new Map(dividends.map((dividend) => [JSON.stringify(dividend), dividend])).values();
  for (const { ticker, ex_dividend_date: date, cash_amount: perShare, currency = "USD" } of distinct) {
    if (!date || !perShare) continue;
    const list = listOf(ticker);
    const foreignCurrency = currency.toUpperCase() === "USD" ? undefined : currency;
    const sameDay = list.find((known) => known.kind === "dividend" && known.date === date);
    // A special dividend often shares its date with the regular one, and the two are paid as one.
    if (sameDay?.kind !== "dividend") list.push({ kind: "dividend", date, perShare, foreignCurrency });
    else if (sameDay.foreignCurrency === foreignCurrency)
      sameDay.perShare = decimal(perShare).plus(sameDay.perShare).toNumber();
    else if (!foreignCurrency) Object.assign(sameDay, { perShare, foreignCurrency });
  }
  return new Map([...actions].map(([symbol, list]) => [symbol, inDateOrder(list)]));
}
