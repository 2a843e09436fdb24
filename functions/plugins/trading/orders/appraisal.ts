// Works out what an order would come to, and whether its terms make sense. Nothing here changes the books.
import {
  cashText,
  type Decimal,
  decimal,
  greatest,
  priceText,
  toQuantity,
  ZERO,
} from "../../market/index.ts";
import {
  availableCash,
  availableShares,
  guardsHolding,
  marketSales,
  positionIn,
  salesHoldingShares,
  sharesHeld,
} from "../ledger/balance.ts";
import type { Facts } from "../ledger/market-facts.ts";
import type { Account, Order } from "../ledger/records.ts";
import { whyWrongExits } from "./brackets.ts";
import { expiryTime } from "./expiry.ts";
import { cashAfterSales, fillPriceAt, restingPrice, type Size, sizeAt, withSpread } from "./fills.ts";
import { type Pricing, pricingFor, refuse, timesToWait } from "./pricing.ts";
import type { Ceiling } from "./rules.ts";
import { stopBelow } from "./trailing.ts";

export interface Appraisal {
  pricing: Pricing;
  fillsNow: boolean;
  /** With no price, the cost of a number of shares is unknown, so cash and rules are checked at the fill. */
  price: Decimal | undefined;
  size: Size;
  dollars: Decimal;
}

interface Circumstances {
  expires?: string | undefined;
  /** The market may have passed the order's prices while it waited for the owner. It then goes ahead. */
  isApproved?: boolean;
}

/** Fixes the terms that depend on the market, such as the shares of a sale, and throws if one is wrong. */
export function appraise(
  account: Account,
  order: Order,
  facts: Facts,
  { expires, isApproved }: Circumstances,
): Appraisal {
  const pricing = pricingFor(account, order.symbol, facts);
  const { quote, latest, delay } = pricing;
  order.name = quote?.name ?? positionIn(account, order.symbol)?.name;
  order.quoted = latest;
  if (order.trailPercent && !order.stopPrice) {
    // The last price that the account saw may be far above the market, and the stop would then sell at once.
    if (delay || !latest) refuse(`A trailing stop needs the price of ${order.symbol}. ${delay?.message}`);
    else
      order.stopPrice = stopBelow(
        quote && quote.asOf > latest.at ? quote.price : latest.price,
        order.trailPercent,
      );
  }
  const fillsNow = quote?.state === "current" && !delay && fillPriceAt(order, quote.price) !== undefined;
  const price = expectedPrice(order, pricing, fillsNow);
  if (!isApproved) {
    const likelyPrice = (latest && fillPriceAt(order, latest.price)) ?? price;
    refuse(whyWrongSideStop(order, pricing) ?? whyWrongExits(order, likelyPrice));
  }
  if (expires) {
    const fillsAfter = fillsNow ? facts.now : timesToWait(order, pricing, facts).fillsAfter;
    order.goodUntil = expires === "never" ? undefined : expiryTime(expires, order, fillsAfter, facts);
  }
  if (order.side === "sell") fixSaleQuantity(account, order, price);
  const size = price
    ? sizeAt(order, price)
    : { quantity: ZERO, price: ZERO, total: decimal(order.amount ?? 0) };
  return { pricing, fillsNow, price, size, dollars: decimal(order.amount ?? size.total) };
}

/** The price at which an order is sized. A waiting limit buy uses its limit, the most that it can cost. */
function expectedPrice(order: Order, { latest }: Pricing, fillsNow: boolean): Decimal | undefined {
  if (!latest || (!fillsNow && order.side === "buy" && order.limitPrice)) return restingPrice(order);
  return fillPriceAt(order, latest.price) ?? restingPrice(order) ?? withSpread(order.side, latest.price);
}

/** A buy that has to wait may count on the market sales that will fill no later than it can. */
function cashByNextOpen(account: Account, { symbol }: Order, { calendar, now }: Facts): Decimal {
  const sales = marketSales(account).filter(
    ({ fillsAfter = now }) => fillsAfter <= calendar(symbol).nextOpen(now),
  );
  return greatest(cashAfterSales(account, sales), ZERO);
}

/** A stop that the market has passed would trade at once, which is never what a stop is for. */
function whyWrongSideStop(order: Order, { latest }: Pricing): string | undefined {
  const { side, symbol, stopPrice } = order;
  if (!stopPrice || !latest || !fillPriceAt(order, latest.price)) return undefined;
  const [where, move] = side === "sell" ? ["below", "rises"] : ["above", "falls"];
  return (
    `${symbol} is at $${priceText(latest.price)}, so a ${side} stop at $${stopPrice} would ${side} at once: it belongs ${where} the price. ` +
    `To ${side} if the price ${move} to $${stopPrice}, place a limit order, with limit_price ${stopPrice}.`
  );
}

export function whyMalformed(order: Order): string | undefined {
  const { side, quantity, amount, limitPrice, stopPrice, trailPercent, takeProfit, stopLoss } = order;
  if ((quantity === undefined) === (amount === undefined)) return "Give either a quantity or an amount.";
  if (quantity === "all" && side === "buy") return 'A quantity of "all" is for sales. Give an amount.';
  if (limitPrice && stopPrice) return "Give a limit price or a stop price, not both.";
  if (trailPercent && side === "buy")
    return "A trail_percent is for a sale. Buy first, then place the trailing stop.";
  if (trailPercent && limitPrice) return "Give a limit price or a trail_percent, not both.";
  if (trailPercent && decimal(trailPercent).gte(100))
    return "The trail_percent must be below 100: 10 is 10%.";
  if ((takeProfit ?? stopLoss) && side === "sell")
    return "A take_profit or a stop_loss goes on a buy. For shares that are held, sell with a limit or a stop price.";
  const prices = {
    "limit price": limitPrice,
    "stop price": stopPrice,
    take_profit: takeProfit,
    stop_loss: stopLoss,
  };
  const numbers = { quantity, amount, ...prices, trail_percent: trailPercent };
  for (const [name, value] of Object.entries(numbers)) {
    if (value && value !== "all" && decimal(value).lte(0))
      return `The ${name} must be above zero, not ${value === "0" ? "zero or so small that it rounds to zero" : value}.`;
  }
  return undefined;
}

/** Turns a sale's amount or "all" into a number of shares. A stop loss may cover reserved shares too. */
function fixSaleQuantity(account: Account, order: Order, price = ZERO): void {
  const { symbol } = order;
  const held = sharesHeld(account, symbol);
  const available = guardsHolding(order) ? held : availableShares(account, symbol);
  if (order.quantity === "all") order.quantity = String(available);
  const quantity =
    available.gt(0) && (order.quantity || price.gt(0)) ? sizeAt(order, price).quantity : undefined;
  if (!quantity || quantity.gt(available)) {
    const ids = held.eq(available) ? [] : salesHoldingShares(account, symbol).map(({ id }) => id);
    const reserved = ids.length
      ? ` To free the shares that are held back, cancel order ${ids.join(", ")}.`
      : "";
    const worth = order.amount
      ? `, worth $${cashText(available.times(price))}; the quantity "all" sells that`
      : "";
    const allowed = available.gt(0)
      ? `The most that would pass is ${available}${worth}.`
      : "None is free to sell.";
    refuse(`The account holds ${held} ${symbol}.${reserved} ${allowed}`);
  }
  order.quantity = String(quantity);
  order.amount = undefined;
}

/** `limits` are the owner's and the task's. The cash is added here. */
export function whyWrongSize(
  account: Account,
  order: Order,
  { size, fillsNow }: Appraisal,
  limits: Ceiling[],
  facts: Facts,
) {
  const { quantity, price, total } = size;
  const { side, symbol } = order;
  const closes = side === "sell" && quantity.eq(sharesHeld(account, symbol));
  if (total.lt(1) && !closes) return `The order comes to $${cashText(total)}, and the smallest is $1.00.`;
  const cash = fillsNow ? availableCash(account) : cashByNextOpen(account, order, facts);
  const ceilings = [...limits];
  if (side === "buy") ceilings.push({ dollars: cash, cause: `only $${cashText(cash)} in cash is available` });
  const [lowest] = ceilings.sort((a, b) => a.dollars.cmp(b.dollars));
  if (!lowest || lowest.dollars.gte(order.amount ?? total)) return undefined;
  if (price.eq(0)) return `The order comes to $${cashText(total)}, and ${lowest.cause}.`;
  const cost = `${quantity} ${symbol} comes to $${cashText(order.amount ?? total)} with the spread`;
  const allowed = lowest.dollars.round(2);
  if (allowed.lt(1)) return `${cost}, and ${lowest.cause}. No order would pass.`;
  const largest = `${toQuantity(allowed.div(price))} ${symbol} ($${allowed.toFixed(2)})`;
  return `${cost}, and ${lowest.cause}. The most that would pass is ${largest}.`;
}
