// The latest price is kept with each holding, so that it has a value even when the provider is down.
import { BullpenError, DAY_MS } from "../../../lib.ts";
import { dateOf, priceText } from "../../market/index.ts";
import { holdingsOf } from "./balance.ts";
import type { Books } from "./books.ts";
import { barsIn, type Facts, quoteIn } from "./market-facts.ts";
import type { Account, Position } from "./records.ts";

/** A price older than this belongs to something that has stopped trading. */
export const MAX_PRICE_AGE_MS = 7 * DAY_MS;

export function updateLastPrice(books: Books, position: Position, facts: Facts): void {
  const { symbol } = position;
  const answer = facts.quotes.get(symbol);
  const latest = quoteIn(facts, symbol) ?? lastClose(facts, symbol);
  if (latest && dateOf(latest.asOf) >= dateOf(position.pricedAt)) {
    const price = priceText(latest.price);
    if (price !== position.price || dateOf(latest.asOf) !== dateOf(position.pricedAt)) books.changed = true;
    Object.assign(position, { price, pricedAt: latest.asOf });
    if (latest.name !== symbol) position.name = latest.name;
  }
  // A provider's outage is no evidence that the holding has stopped trading.
  if (!answer || (answer instanceof BullpenError && answer.code === "market_unavailable")) return;
  const hasStopped = position.quantity !== "0" && facts.now - position.pricedAt >= MAX_PRICE_AGE_MS;
  if (hasStopped === Boolean(position.stopped)) return;
  position.stopped = hasStopped || undefined;
  if (hasStopped) books.stopped.push(position);
  books.changed = true;
}

function lastClose(facts: Facts, symbol: string) {
  const bar = barsIn(facts, symbol).at(-1);
  if (!bar) return undefined;
  const asOf = Math.min(facts.now, facts.calendar(symbol).closesAt(bar.date));
  return { name: symbol, price: bar.close, asOf };
}

/** When the first holding will have gone a week without a price, unless one is seen by then. */
export function firstStaleAt(account: Account): number {
  const watched = holdingsOf(account).filter(({ stopped }) => !stopped);
  return Math.min(...watched.map(({ pricedAt }) => pricedAt + MAX_PRICE_AGE_MS));
}

export function stoppedAdvice({ symbol, price, pricedAt }: Position): string {
  return (
    `${symbol} has had no price since ${dateOf(pricedAt)}, and is still valued at $${price} a share. ` +
    "If it was bought out, renamed or delisted, AdjustHolding turns it into cash or into the new symbol."
  );
}
