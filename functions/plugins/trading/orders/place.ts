// Decides whether a new order fills, waits or is rejected. The books must be settled up to `facts.now` first.
import { DAY_MS, isoTime } from "../../../lib.ts";
import {
  asFailure,
  cashText,
  type Decimal,
  dateOf,
  decimal,
  greatest,
  priceText,
  toQuantity,
  toSymbol,
  ZERO,
} from "../../market/index.ts";
import {
  availableCash,
  availableShares,
  holdingsOf,
  isStopLoss,
  marketSales,
  orderedSymbols,
  ordersIn,
  positionIn,
  salesHoldingShares,
  sharesHeld,
} from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Facts, whyWrongMarket } from "../ledger/market-facts.ts";
import type { Account, Motive, Order } from "../ledger/records.ts";
import { MAX_WAITING_ORDERS } from "./cancel.ts";
import { cashAfterSales, fill, fillPriceAt, restingPrice, type Size, sizeAt, withSpread } from "./fills.ts";
import { type Pricing, pricingFor, refuse, waitForMarket } from "./pricing.ts";
import {
  type Ceiling,
  ordersPlacedToday,
  renewCeilings,
  ruleCeilings,
  whyApproval,
  whyNoTrading,
} from "./rules.ts";

const APPROVAL_MS = DAY_MS;
/** These two limits and the one on waiting orders keep the fullest account within one stored record. */
export const MAX_HOLDINGS = 600;
const MAX_FOLLOWED_SYMBOLS = 900;

export interface OrderRequest extends Motive, Pick<Order, "side" | "amount" | "limitPrice" | "stopPrice"> {
  symbol: string;
  /** A decimal, or "all" in a sale. */
  quantity?: string | undefined;
}

/** A task's limits, on top of the account's rules. They are called in this order, inside the commit. */
export interface TaskBounds {
  /** Why the task may not place this order at any size. */
  forbids(order: Order): string | undefined;
  ceilings(order: Order, books: Books): Ceiling[];
  /** Why an order of these dollars needs the owner's approval. */
  needsOwner(order: Order, dollars: Decimal, books: Books): string | undefined;
  /** Called once the order has filled or begun to wait, so that it counts against the limits. */
  accept(order: Order, dollars: Decimal, books: Books): void;
}

export function placeOrder(
  books: Books,
  id: string,
  request: OrderRequest,
  facts: Facts,
  bounds?: TaskBounds,
) {
  const { owner, id: accountId, name: accountName } = books.account;
  const symbol = toSymbol(request.symbol) ?? request.symbol;
  const order: Order = {
    ...request,
    id,
    owner,
    accountId,
    accountName,
    symbol,
    status: "open",
    placedAt: facts.now,
  };
  try {
    return execute(books, order, facts, false, bounds);
  } catch (error) {
    return books.end(order, "rejected", asFailure(error).message);
  }
}

/** Runs an approved order as if it were placed now. If it cannot run now, this throws and it keeps waiting. */
export function approveOrder(books: Books, order: Order, facts: Facts): Order {
  books.account.waiting = books.account.waiting.filter((other) => other !== order);
  return execute(books, order, facts, true);
}

/** A refusal is thrown before anything is posted, so it leaves the books as they were. */
function execute(books: Books, order: Order, facts: Facts, approved: boolean, bounds?: TaskBounds): Order {
  const { account } = books;
  const { now } = facts;
  refuse(bounds?.forbids(order));
  refuse(whyMalformed(order) ?? whyWrongMarket(account, facts) ?? whyNoTrading(account, now, approved));
  const pricing = pricingFor(account, order.symbol, facts);
  const { quote, latest } = pricing;
  if (approved && pricing.delay) throw pricing.delay;
  order.name = quote?.name ?? positionIn(account, order.symbol)?.name;
  order.quoted = latest;
  if (!approved) refuse(whyWrongSideStop(order, pricing));
  const fillsNow =
    quote?.state === "current" && !pricing.delay && fillPriceAt(order, quote.price) !== undefined;
  const price = expectedPrice(order, pricing, fillsNow);
  if (order.side === "sell") fixSaleQuantity(account, order, price);
  // With no price, the cost of a number of shares is unknown, so cash and rules are checked at the fill.
  const isSized = Boolean(price ?? order.amount);
  const size = price
    ? sizeAt(order, price)
    : { quantity: ZERO, price: ZERO, total: decimal(order.amount ?? 0) };
  const dollars = decimal(order.amount ?? size.total);
  const cash = fillsNow ? availableCash(account) : cashByNextOpen(account, order, facts);
  if (isSized) refuse(whyWrongSize(account, order, size, cash, bounds?.ceilings(order, books) ?? []));
  const asksOwner = approved
    ? undefined
    : (whyApproval(account, isSized ? size.total : undefined) ?? bounds?.needsOwner(order, dollars, books));
  refuse(whyNoRoom(account, order, fillsNow && !asksOwner));

  account.market = facts.kind;
  if (!approved) account.ordersToday = { date: dateOf(now), count: ordersPlacedToday(account, now) + 1 };
  makeRoomFor(account, order.symbol);
  books.follow(order.symbol, quote, now);
  if (fillsNow && !asksOwner) fill(books, order, size, now, quote.source);
  else {
    if (order.side === "buy") order.reserved = String(dollars);
    if (asksOwner) waitForOwner(order, asksOwner, now);
    else waitForMarket(order, pricing, facts);
    books.putOrder(order);
  }
  bounds?.accept(order, dollars, books);
  renewCeilings(account, ordersIn(account, order.symbol));
  return order;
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

function waitForOwner(order: Order, cause: string, now: number): void {
  order.status = "awaiting_approval";
  order.expiresAt = now + APPROVAL_MS;
  order.reason = `${cause} It waits for the owner's approval until ${isoTime(order.expiresAt)}. Do not place it again.`;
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

function whyMalformed({ side, quantity, amount, limitPrice, stopPrice }: Order): string | undefined {
  if ((quantity === undefined) === (amount === undefined)) return "Give either a quantity or an amount.";
  if (quantity === "all" && side === "buy") return 'A quantity of "all" is for sales. Give an amount.';
  if (limitPrice && stopPrice) return "Give a limit price or a stop price, not both.";
  const numbers = { quantity, amount, "limit price": limitPrice, "stop price": stopPrice };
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
  const available = isStopLoss(order) ? held : availableShares(account, symbol);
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

function whyWrongSize(account: Account, order: Order, size: Size, cash: Decimal, forItsTask: Ceiling[]) {
  const { quantity, price, total } = size;
  const { side, symbol } = order;
  const closes = side === "sell" && quantity.eq(sharesHeld(account, symbol));
  if (total.lt(1) && !closes) return `The order comes to $${cashText(total)}, and the smallest is $1.00.`;
  const ceilings = [...ruleCeilings(account, order), ...forItsTask];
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

function whyNoRoom(account: Account, { symbol }: Order, fillsNow: boolean): string | undefined {
  if (!fillsNow && account.waiting.length >= MAX_WAITING_ORDERS) {
    return `An account can have ${MAX_WAITING_ORDERS} waiting orders. Cancel one first.`;
  }
  const holdings = holdingsOf(account);
  if (holdings.length >= MAX_HOLDINGS && !holdings.some((holding) => holding.symbol === symbol)) {
    return `An account can have ${MAX_HOLDINGS} holdings. Sell one first.`;
  }
  return undefined;
}

/** Stops following the symbol that was sold longest ago, if the account is full. */
function makeRoomFor(account: Account, symbol: string): void {
  if (account.positions.length < MAX_FOLLOWED_SYMBOLS || positionIn(account, symbol)) return;
  const ordered = orderedSymbols(account);
  const [oldest] = account.positions
    .filter((position) => position.quantity === "0" && !ordered.has(position.symbol))
    .sort((a, b) => (a.tradedOn ?? "").localeCompare(b.tradedOn ?? ""));
  account.positions = account.positions.filter((position) => position !== oldest);
}
