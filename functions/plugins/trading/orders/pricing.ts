// Finds the price for a new order, and sets when the order can fill if it has to wait.

import { BullpenError, isoTime } from "../../../lib.ts";
import {
  answerFor,
  aroundTheClock,
  asFailure,
  dateOf,
  describeAge,
  isInSession,
  isTradable,
  type Quote,
  toSymbol,
  unknownSymbol,
} from "../../market/index.ts";
import { positionIn } from "../ledger/balance.ts";
import { MAX_PRICE_AGE_MS } from "../ledger/last-prices.ts";
import { type Facts, isLiveMarket, quoteIn, whyOutOfDate } from "../ledger/market-facts.ts";
import type { Account, Order } from "../ledger/records.ts";

export interface Pricing {
  quote: Quote | undefined;
  /** The latest known price, adjusted for the splits that the account has applied. */
  latest: { price: number; at: number } | undefined;
  /** A provider's temporary failure. The order is accepted, and waits until prices are back. */
  delay?: BullpenError;
}

export function refuse(reason: string | undefined): void {
  if (reason) throw new BullpenError("order_refused", reason);
}

/** Returns a quote that is good enough for a fill or an import, or throws the reason why there is none. */
export function usableQuote(symbol: string, facts: Facts): Quote {
  if (!toSymbol(symbol)) throw unknownSymbol(symbol, "Give a ticker, such as AAPL or BTC-USD.");
  if (!isTradable(symbol))
    refuse(`${symbol} is an index, a future or a rate, which cannot be held. Use a fund.`);
  const quote = answerFor(facts.quotes, symbol);
  if (facts.now - quote.asOf > MAX_PRICE_AGE_MS) {
    refuse(
      `The latest price of ${symbol} is ${describeAge(quote, facts.now)}, which is too old to trade on.`,
    );
  }
  const behind = whyOutOfDate(facts, symbol);
  if (behind) throw behind;
  return quote;
}

/** Throws if there is no usable quote, unless the cause is temporary. */
export function pricingFor(account: Account, symbol: string, facts: Facts): Pricing {
  const [position, quote] = [positionIn(account, symbol), quoteIn(facts, symbol)];
  const own = position?.pricedAt ? { price: Number(position.price), at: position.pricedAt } : undefined;
  // If the two are from different days, a split may lie between them, so the account's own price is used.
  const isOwnOnly = own && (!quote || dateOf(quote.asOf) !== dateOf(own.at));
  const latest = isOwnOnly ? own : quote && { price: quote.price, at: quote.asOf };
  try {
    return { quote: usableQuote(symbol, facts), latest };
  } catch (error) {
    const delay = asFailure(error);
    if (!delay.retryable) throw delay;
    return { quote, latest, delay };
  }
}

type Waiting = Pick<Order, "symbol" | "limitPrice" | "stopPrice">;

/** When an order that has to wait can first fill, and the time from which prices count for it. */
export function timesToWait({ symbol, limitPrice, stopPrice }: Waiting, { quote }: Pricing, facts: Facts) {
  const { now } = facts;
  const calendar = facts.calendar(symbol);
  const nextOpen = calendar.nextOpen(now);
  const isLive = isLiveMarket(facts);
  // On an end-of-day feed, a market order waits for the next open. A limit or stop may fill at the close.
  const waitsForOpen = quote?.state === "close" && !limitPrice && !stopPrice;
  const fillsAfter = isLive && isInSession(calendar, now) && !waitsForOpen ? now : nextOpen;
  if (isLive) return { fillsAfter, barsFrom: waitsForOpen ? nextOpen : now };
  // A file may have a row on a day that the exchange's calendar leaves out.
  return { fillsAfter, barsFrom: waitsForOpen ? aroundTheClock.nextOpen(now) : now + 1 };
}

export function waitForMarket(order: Order, pricing: Pricing, facts: Facts): void {
  const { quote, delay } = pricing;
  const { fillsAfter, barsFrom } = timesToWait(order, pricing, facts);
  Object.assign(order, { status: "open", fillsAfter, barsFrom });
  const hasPrice = Boolean(order.limitPrice ?? order.stopPrice);
  const fillsToday = fillsAfter === facts.now;
  const opening = `the next open, ${isoTime(fillsAfter)}`;
  const until = order.goodUntil === undefined ? "cancelled" : isoTime(order.goodUntil);
  const plan = hasPrice
    ? `It fills when the market reaches its price, from ${fillsToday ? "now on" : opening}, and stays until ${until}.`
    : `It fills at ${fillsToday ? "the first price dated after the order" : opening}.`;
  const cause = delay?.message ?? (quote && !hasPrice && whyNotNow(quote, facts.now));
  order.reason = `The order is accepted and open. ${cause ? `${cause} ` : ""}${plan} Do not place it again.`;
}

function whyNotNow(quote: Quote, now: number): string {
  const state =
    quote.state === "close" ? "The market is closed or the feed is end-of-day" : "The price is not current";
  return `${state}: the latest price is ${describeAge(quote, now)}.`;
}
