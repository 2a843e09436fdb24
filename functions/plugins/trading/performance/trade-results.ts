import { BullpenError, z } from "../../../lib.ts";
import {
  addDays,
  answerFor,
  confirmedActions,
  dateOf,
  eachSymbol,
  type Market,
  splitFactorAfter,
  splitsIn,
} from "../../market/index.ts";
import { type Entry, isTrade } from "../ledger/records.ts";
import { transactionView, viewTransaction } from "../views/orders.ts";
import { fraction } from "./performance.ts";

export const tradeResultView = transactionView.extend({
  change_since: z
    .number()
    .nullable()
    .describe("The price's move since, allowing for splits. A rise after a sale was missed."),
});
export type TradeResult = z.infer<typeof tradeResultView>;

/** The trades among the entries, each with what its symbol has done since. */
export async function tradeResults(market: Market, entries: readonly Entry[]): Promise<TradeResult[]> {
  const trades = entries.filter(isTrade);
  if (!trades.length) return [];
  const symbols = [...new Set(trades.flatMap(({ shares }) => shares?.symbol ?? []))];
  const from = dateOf(Math.min(...trades.map(({ time }) => time)));
  const [quotes, actions] = await Promise.all([market.quotes(symbols), market.actions(symbols, from)]);
  // A listed split counts only if bars confirm it. Bars cost a call, so only those symbols get them.
  const splits = await eachSymbol(symbols, async (symbol) => {
    const listed = splitsIn(answerFor(actions, symbol));
    return listed.length ? confirmedActions(listed, await market.bars(symbol, addDays(from, -7))) : [];
  });

  const changeSince = ({ shares, time, price }: Entry) => {
    const [quote, since] = [quotes.get(shares?.symbol ?? ""), splits.get(shares?.symbol ?? "")];
    if (!quote || quote instanceof BullpenError || !Array.isArray(since)) return null;
    const factor = splitFactorAfter(dateOf(time), since) / splitFactorAfter(dateOf(quote.asOf), since);
    return fraction((quote.price * factor) / Number(price) - 1);
  };
  return trades.map((trade) => ({ ...viewTransaction(trade), change_since: changeSince(trade) }));
}
