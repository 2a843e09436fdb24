import { BullpenError, isoTime, z } from "../../lib.ts";
import { ageText, dateOf, newYork } from "./calendar.ts";
import { confirmedActions } from "./corporate-actions.ts";
import { priceText } from "./decimal.ts";
import type { Market } from "./market.ts";
import { answerFor, asFailure, type Quote, splitFactorAfter } from "./prices.ts";
import { isCoin, toSymbol, unknownSymbol } from "./symbols.ts";

const SMALLEST_SPLIT_MOVE = 0.1;

export const quoteView = z.object({
  symbol: z.string(),
  name: z.string(),
  price: z.string().describe("US dollars, without the spread."),
  previous_close: z.string().optional(),
  change_percent: z.number().optional().describe("Since the previous close; 1.5 is 1.5%."),
  as_of: z.string(),
  source: z.string().describe("Tell the user if prices are simulated or from files."),
  note: z.string().optional().describe("Present when the price is not a current one."),
});

export async function viewQuote(market: Market, quote: Quote): Promise<z.infer<typeof quoteView>> {
  const { symbol, name, price, asOf, source, state } = quote;
  const note = state === "current" ? undefined : `This is ${describeAge(quote, market.now())}.`;
  const before = quote.previousClose === undefined ? await previousClose(market, quote) : quote.previousClose;
  const change = before && {
    previous_close: priceText(before),
    change_percent: Number(((price / before - 1) * 100).toFixed(2)),
  };
  return { symbol, name, price: priceText(price), ...(change || {}), as_of: isoTime(asOf), source, note };
}

/** The previous close in today's shares. A quote is useful without it, so a failure gives undefined. */
export async function previousClose(
  market: Market,
  { symbol, asOf, price }: Quote,
): Promise<number | undefined> {
  const calendar = market.calendar(symbol);
  const openedAt = calendar.lastOpen(asOf);
  // The calendar of price files is open on weekends, when a stock has no close.
  const sessions = isCoin(symbol) ? calendar : newYork;
  const [from, day] = [dateOf(sessions.lastOpen(openedAt - 1)), dateOf(openedAt)];
  try {
    const bars = await market.bars(symbol, from);
    const bar = bars.findLast(({ date }) => date < day);
    // Asking about splits can cost scarce calls, and if the price has hardly moved there was no split.
    if (!bar || Math.abs(price / bar.close - 1) < SMALLEST_SPLIT_MOVE) return bar?.close;
    const listed = answerFor(await market.actions([symbol], day), symbol);
    const splits = confirmedActions(listed, [bar, { date: day, open: price, close: price }]);
    return bar.close / splitFactorAfter(bar.date, splits);
  } catch (error) {
    return void asFailure(error);
  }
}

export function describeAge({ state, asOf }: Quote, now: number): string {
  const weekday = () => new Date(asOf).toLocaleDateString("en-US", { weekday: "long", timeZone: "UTC" });
  const what = state === "close" ? `${weekday()}'s close (${dateOf(asOf)})` : "the last trade";
  return `${what}, ${ageText(now - asOf)} old`;
}

/**
 * The quote for a symbol or a company's name. Text that looks like a ticker is never swapped for a
 * near match, since a dead ticker's nearest match is another company.
 */
export async function findQuote(market: Market, text: string): Promise<Quote> {
  const symbol = toSymbol(text);
  const answer = symbol ? (await market.quotes([symbol])).get(symbol) : undefined;
  if (answer && !(answer instanceof BullpenError)) return answer;
  if (answer && answer.code !== "unknown_symbol") throw answer;

  const failure = answer ?? unknownSymbol(text);
  const found = await market.search(text.trim()).catch(asFailure);
  const matches = found instanceof BullpenError ? [] : found.filter((match) => match.symbol !== symbol);
  const [best] = matches;
  if (!best) throw failure;
  const looksLikeTicker = symbol !== undefined && symbol.length <= 5 && !/^[A-Z][a-z]{3}/.test(text.trim());
  if (!looksLikeTicker && best.name.toLowerCase().startsWith(text.trim().toLowerCase())) {
    return answerFor(await market.quotes([best.symbol]), best.symbol);
  }
  const listed = matches.slice(0, 3).map((match) => `${match.symbol} (${match.name})`);
  throw new BullpenError(failure.code, `${failure.message} Near matches: ${listed.join(", ")}.`);
}
