import { BullpenError, type Effect, mapEffect, z } from "../../../lib.ts";
import { asFailure, cashText, isCoin, type Quote } from "../../market/index.ts";
import { gatherFacts } from "../accounts/gather-facts.ts";
import { importHolding } from "../accounts/owner-changes.ts";
import type { Accounts } from "../accounts/service.ts";
import { holdingsOf, marketValue, newAccount } from "../ledger/balance.ts";
import type { Facts } from "../ledger/market-facts.ts";
import type { Account } from "../ledger/records.ts";
import { MAX_HOLDINGS } from "../orders/place.ts";
import { usableQuote } from "../orders/pricing.ts";
import { accountView, largestWithin, leftOutView } from "../views/account.ts";
import { badTable } from "./columns.ts";
import { holdingsFrom } from "./lots.ts";
import type { Lot } from "./rows.ts";
import { readPositions, type Skipped, skippedView } from "./table.ts";

const MAX_SKIPPED = 100;
/** Under ChatGPT's 100,000 characters, with room for a tally, a cursor and a guest's notice. */
const CHAT_LENGTH = 95_000;

export const importView = accountView.pick({ account: true, market: true, cash: true }).extend({
  imported: z.array(
    z.object({
      symbol: z.string(),
      name: z.string(),
      quantity: z.string(),
      value: z.string(),
      cost_basis: z.string(),
    }),
  ),
  also_imported: leftOutView.optional().describe("Smaller holdings that came in too, and are not listed."),
  skipped: z.array(skippedView).describe("Tell the user of each."),
  warnings: z.array(z.string()).optional().describe("Tell the user of each."),
});

type ImportView = z.infer<typeof importView>;

/** Prepares a new account that holds what the table lists. It opens whole or not at all. */
export async function importPositions(
  accounts: Accounts,
  { owner, name, key, csv }: { owner: string; name: string; key: string; csv: string },
): Promise<Effect<ImportView> & { preview(): Promise<ImportView> }> {
  const { lots, cash, skipped } = await readPositions(csv);
  if (!lots.length && !skipped.length && cash.eq(0)) throw badTable("The table lists no positions.");
  const symbols = [...new Set(lots.map(({ symbol }) => symbol))];
  if (symbols.length > MAX_HOLDINGS) {
    throw badTable(`The table has ${symbols.length} symbols, and an account holds ${MAX_HOLDINGS}.`);
  }
  const empty = newAccount(owner, name, accounts.market.now());
  const facts = await gatherFacts(accounts.market, empty, { valuation: false, symbols });
  const priced = lots.flatMap((lot) => {
    const quote = priceOrSkip(lot, facts, skipped);
    return quote ? { ...lot, quote } : [];
  });
  skipped.sort((a, b) => a.line - b.line);
  if ((!priced.length && cash.eq(0)) || skipped.length > MAX_SKIPPED) {
    const causes = skipped
      .slice(0, 5)
      .map(({ line, symbol, reason }) => ` Line ${line} (${symbol}): ${reason}`);
    throw badTable(`Nothing was imported; ${skipped.length} rows could not be used.${causes.join("")}`);
  }

  const { holdings, warnings } = holdingsFrom(priced);
  const maybeCoins = new Set(priced.filter(({ mayBeCoin }) => mayBeCoin).map(({ quote }) => quote));
  for (const { symbol, name: listing } of maybeCoins) {
    warnings.push(`${symbol} was taken as the listing ${listing}. The coin is written ${symbol}-USD.`);
  }
  const opening = accounts.open(owner, name, key, String(cash), (books) => {
    for (const holding of holdings) importHolding(books, holding, facts);
  });
  const view = (account: Account): ImportView => {
    const views = holdingsOf(account).map((one) => ({
      symbol: one.symbol,
      name: one.name,
      quantity: one.quantity,
      value: cashText(marketValue(one)),
      cost_basis: cashText(one.cost),
    }));
    const { kept, leftOut } = largestWithin(views, CHAT_LENGTH - JSON.stringify([skipped, warnings]).length);
    return {
      account: account.name,
      market: facts.kind,
      cash: cashText(account.cash),
      imported: kept,
      also_imported: leftOut,
      skipped,
      warnings: warnings.length ? warnings : undefined,
    };
  };
  return { ...mapEffect(opening, view), preview: () => opening.preview().then(view) };
}

function priceOrSkip(lot: Lot, facts: Facts, skipped: Skipped[]): Quote | undefined {
  const { line, symbol } = lot;
  // An outage fails the whole import, because skipping rows would open an account with half its holdings.
  for (const answer of [facts.quotes.get(symbol), facts.actions.get(symbol)]) {
    if (answer instanceof BullpenError && answer.code === "market_unavailable") throw answer;
  }
  try {
    const quote = usableQuote(symbol, facts);
    const reason = whyAnotherInstrument(lot, quote);
    if (!reason) return quote;
    skipped.push({ line, symbol, reason });
  } catch (error) {
    skipped.push({ line, symbol, reason: asFailure(error).message });
  }
  return undefined;
}

/** The file's own price can show that its ticker stands for something else. */
function whyAnotherInstrument({ symbol, price, mayBeCoin }: Lot, quote: Quote): string | undefined {
  if (!price) return undefined;
  // At a stockbroker, BTC and ETH are funds whose shares cost a small fraction of the coin.
  if (isCoin(symbol) && price * 20 <= quote.price)
    return `At ${price} it is not the coin, but probably a fund with the same ticker.`;
  if (mayBeCoin && Math.max(price / quote.price, quote.price / price) > 1.5)
    return `At ${price} it may be the coin and not the stock. Write ${symbol}-USD, or add a column "Type" with "Stock".`;
  return undefined;
}
