// Tools that need only the market service, so that an agency with no accounts can use them.
import { defineTool, inOneForm, sleep, type ToolContext, z } from "../../lib.ts";
import { addDays, dateOf } from "./calendar.ts";
import { ProviderError } from "./live/client.ts";
import { marketService } from "./market.ts";
import { priceHistory } from "./price-history.ts";
import { asFailure } from "./prices.ts";
import { findQuote, viewQuote } from "./quotes.ts";
import { symbolInput } from "./symbols.ts";

const MAX_QUOTES = 25;
const USUAL_DAYS = 90;
/** This is below the two minutes after which the engine ends a tool's call. */
const MAX_WAIT_MS = 100_000;

const date = z.iso.date("write a date as YYYY-MM-DD");

const getQuote = defineTool({
  name: "get_quote",
  description: "Latest price and the day's change of US stocks, funds or coins.",
  input: inOneForm(
    ({ symbol, symbols = symbol }) => ({ symbols: typeof symbols === "string" ? [symbols] : symbols }),
    z.object({
      symbols: z.array(symbolInput).min(1).max(MAX_QUOTES).describe("Tickers, such as KO or BTC-USD"),
    }),
  ),
  async run({ symbols }, context) {
    const market = context.use(marketService);
    const quoteOf = async (text: string) =>
      viewQuote(market, await waitOutLimits(context, () => findQuote(market, text)));
    const [first = "", ...others] = symbols;
    if (others.length === 0) return quoteOf(first);
    const failed = (text: string) => (error: unknown) => ({ symbol: text, error: asFailure(error).message });
    return Promise.all(symbols.map((text) => quoteOf(text).catch(failed(text))));
  },
});

const findSymbol = defineTool({
  name: "find_symbol",
  description: "Tickers that match a name.",
  input: z.object({ name: symbolInput.describe("A company, fund or coin") }),
  run: async ({ name }, context) => {
    const matches = await waitOutLimits(context, () => context.use(marketService).search(name));
    return matches.length ? matches : "No US listing matches that name.";
  },
});

const getPriceHistory = defineTool({
  name: "get_price_history",
  description: "Past closes, the year's range, moving averages, RSI and MACD.",
  input: z.object({
    symbol: symbolInput.describe("The ticker"),
    from: date.optional().describe("The first day"),
    to: date.optional().describe("The last day; today by default"),
    days: z.int().min(2).max(20_000).optional().describe(`In place of from; ${USUAL_DAYS} by default`),
  }),
  run({ symbol, from, to, days = USUAL_DAYS }, context) {
    const market = context.use(marketService);
    const today = dateOf(market.now());
    const last = to && to < today ? to : today;
    const range = { from: from ?? addDays(last, -days), to: last };
    return waitOutLimits(context, () => priceHistory(market, symbol, range));
  },
});

export const marketTools = [getQuote, findSymbol, getPriceHistory];

/**
 * Reads the market, and tries again whenever a provider's limit names a time to wait. What was fetched before
 * the limit is in the store, so each try gets further. Outside a task it never waits, because a chat is
 * waiting for the answer.
 */
export async function waitOutLimits<Result>(
  { clock, signal, taskId }: Pick<ToolContext, "clock" | "signal" | "taskId">,
  read: () => Promise<Result>,
): Promise<Result> {
  let leftMs = taskId ? MAX_WAIT_MS : 0;
  for (;;) {
    try {
      return await read();
    } catch (error) {
      const seconds = error instanceof ProviderError && error.status === 429 && error.retryAfterSeconds;
      if (!seconds || seconds * 1000 > leftMs) throw error;
      leftMs -= seconds * 1000;
      await sleep(clock, seconds * 1000, signal);
    }
  }
}
