// Tools that need only the market service, so that an agency with no accounts can use them.
import { defineTool, inOneForm, z } from "../../lib.ts";
import { addDays, dateOf } from "./calendar.ts";
import { priceHistory } from "./history.ts";
import { waitingItsTurn } from "./live/patience.ts";
import { marketService } from "./market.ts";
import { asFailure } from "./prices.ts";
import { findQuote, viewQuote } from "./quotes.ts";

const MAX_QUOTES = 25;
const USUAL_DAYS = 90;

const symbol = z.string().trim().min(1).max(80);
const date = z.iso.date("write a date as YYYY-MM-DD");

const getQuote = defineTool({
  name: "get_quote",
  description: "Latest price and the day's change of US stocks, funds or coins.",
  input: inOneForm(
    ({ symbol, symbols = symbol }) => ({ symbols: typeof symbols === "string" ? [symbols] : symbols }),
    z.object({ symbols: z.array(symbol).min(1).max(MAX_QUOTES).describe("Tickers, such as KO or BTC-USD") }),
  ),
  async run({ symbols }, context) {
    const market = context.use(marketService);
    const quoteOf = async (text: string) =>
      viewQuote(market, await waitingItsTurn(context, () => findQuote(market, text)));
    const [first = "", ...others] = symbols;
    if (others.length === 0) return quoteOf(first);
    const failed = (text: string) => (error: unknown) => ({ symbol: text, error: asFailure(error).message });
    return Promise.all(symbols.map((text) => quoteOf(text).catch(failed(text))));
  },
});

const findSymbol = defineTool({
  name: "find_symbol",
  description: "Tickers that match a name.",
  input: z.object({ name: symbol.describe("A company, fund or coin") }),
  run: async ({ name }, context) => {
    const matches = await waitingItsTurn(context, () => context.use(marketService).search(name));
    return matches.length ? matches : "No US listing matches that name.";
  },
});

const getPriceHistory = defineTool({
  name: "get_price_history",
  description: "Past closes, the year's range, moving averages, RSI and MACD.",
  input: z.object({
    symbol: symbol.describe("The ticker"),
    from: date.optional().describe("The first day"),
    to: date.optional().describe("The last day; today by default"),
    days: z.int().min(2).max(20_000).optional().describe(`In place of from; ${USUAL_DAYS} by default`),
  }),
  run({ symbol, from, to, days = USUAL_DAYS }, context) {
    const market = context.use(marketService);
    const today = dateOf(market.now());
    const last = to && to < today ? to : today;
    const range = { from: from ?? addDays(last, -days), to: last };
    return waitingItsTurn(context, () => priceHistory(market, symbol, range));
  },
});

export const marketTools = [getQuote, findSymbol, getPriceHistory];
