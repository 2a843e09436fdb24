// A rebalance is a plan: several orders that are accepted, approved, filled and cancelled together. Its first
// order, whose id is the plan's, holds the weights. While it waits, its orders are only estimates.

import { BullpenError, isoTime } from "../../../lib.ts";
import {
  asFailure,
  cashText,
  type Decimal,
  dateOf,
  decimal,
  greatest,
  sum,
  ZERO,
} from "../../market/index.ts";
import {
  availableCash,
  availableShares,
  holdingsOf,
  ordersWith,
  positionIn,
  salesHoldingShares,
} from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { stoppedAdvice } from "../ledger/last-prices.ts";
import { type Facts, refuseWrongMarket } from "../ledger/market-facts.ts";
import type { Account, Motive, Order } from "../ledger/records.ts";
import { MAX_WAITING_ORDERS } from "./cancel.ts";
import { makeRoomFor, type TaskBounds, waitForOwner, waitingSlots } from "./place.ts";
import { fillPlan, planOrder, sidesOf } from "./plan-fills.ts";
import { type Pricing, pricingFor, refuse, timesToWait } from "./pricing.ts";
import { type PlannedTrade, rebalanceSizes, scaledTo, type Target } from "./rebalance-sizes.ts";
import { ordersPlacedToday, ruleCeilings, whyApproval, whyNoTrading } from "./rules.ts";

/** This keeps a plan within one commit and one reply. */
const MAX_PLAN_ORDERS = 100;

export interface PlanRequest extends Motive {
  targets: readonly Target[];
}

type Pricings = ReadonlyMap<string, Pricing & { price: number }>;

/** The plan's orders, sales first. There are none if the account is at its weights already. */
export function placePlan(books: Books, id: string, request: PlanRequest, facts: Facts, bounds?: TaskBounds) {
  const { account } = books;
  const { targets, ...motive } = request;
  refuseWrongMarket(account, facts);
  const waiting = account.waiting.find(({ plan }) => plan);
  if (waiting) refuse(`A rebalance is waiting already. To replace it, cancel order ${waiting.id} first.`);
  const weights = new Map(holdingsOf(account).map(({ symbol }) => [symbol, 0]));
  for (const { symbol, weight } of targets) weights.set(symbol, weight);
  const pricings = pricingsFor(account, [...weights.keys()], facts);
  const trades = rebalanceSizes(
    {
      cash: decimal(account.cash),
      holdings: new Map(holdingsOf(account).map(({ symbol, quantity }) => [symbol, decimal(quantity)])),
      prices: new Map([...pricings].map(([symbol, { price }]) => [symbol, price])),
      targets,
    },
    { heldBack: decimal(account.cash).minus(availableCash(account)) },
  );
  if (trades.length > MAX_PLAN_ORDERS)
    refuse(
      `It would take ${trades.length} orders, and a rebalance can have ${MAX_PLAN_ORDERS}. Sell some holdings first.`,
    );
  const { owner, id: accountId, name: accountName } = account;
  const common = { ...motive, owner, accountId, accountName, planId: id, placedAt: facts.now };
  const orders = trades.map((trade, index): Order => {
    const { quote, latest } = pricings.get(trade.symbol) ?? {};
    const name = quote?.name ?? positionIn(account, trade.symbol)?.name;
    return { ...planOrder(common, trade), ...(index === 0 && { id }), name, quoted: latest };
  });
  const [lead, ...others] = orders;
  if (!lead) return { orders, trades };
  lead.ledTo = others.map((order) => order.id);
  try {
    accept(books, { lead, orders, trades, weights, pricings }, facts, bounds);
  } catch (error) {
    const reason = `The whole rebalance is refused. ${asFailure(error).message}`;
    for (const order of orders) books.end(order, "rejected", reason);
  }
  return { orders, trades };
}

/** Every holding needs a price, since it is part of the value that the weights divide. */
function pricingsFor(account: Account, symbols: readonly string[], facts: Facts): Pricings {
  return new Map(
    symbols.map((symbol) => {
      const position = positionIn(account, symbol);
      if (position?.stopped) refuse(stoppedAdvice(position));
      const pricing = pricingFor(account, symbol, facts);
      if (pricing.latest) return [symbol, { ...pricing, price: pricing.latest.price }];
      const message = `There is no price of ${symbol} to size the rebalance by. ${pricing.delay?.message}`;
      throw new BullpenError("market_unavailable", message, { retryable: true });
    }),
  );
}

interface Draft {
  lead: Order;
  orders: Order[];
  trades: PlannedTrade[];
  weights: ReadonlyMap<string, number>;
  pricings: Pricings;
}

/** A refusal is thrown before anything is posted, so it leaves the books as they were. */
function accept(books: Books, draft: Draft, facts: Facts, bounds?: TaskBounds): void {
  const { account } = books;
  const { lead, orders, trades, weights, pricings } = draft;
  const dollarsOf = ({ symbol }: Order) => dollarsIn(trades.filter((trade) => trade.symbol === symbol));
  const totals = sidesOf((side) => dollarsIn(trades.filter((trade) => trade.side === side)));
  refuse(whyNoTrading(account, facts.now, false));
  for (const order of orders)
    refuse(bounds?.forbids(order) ?? whyNotThisOrder(account, order, dollarsOf(order)));
  for (const side of ["sell", "buy"] as const) {
    const passed = bounds
      ?.ceilings({ side }, books)
      .find(({ dollars }) => totals[side].gt(greatest(dollars, ZERO)));
    if (passed) refuse(`It would ${side} $${cashText(totals[side])}, and ${passed.cause}.`);
  }
  const count = ordersPlacedToday(account, facts.now);
  const roomToday = (account.rules.maxOrdersPerDay ?? Number.POSITIVE_INFINITY) - count;
  if (orders.length > roomToday)
    refuse(`It takes ${orders.length} orders, and the owner's limit for today leaves ${roomToday}.`);
  const asksOwner =
    whyApproval(account, orders.map(dollarsOf).reduce(greatest), "Its largest order") ??
    bounds?.needsOwner(lead, totals.buy.plus(totals.sell), books);
  const waits = asksOwner || !areCurrent(pricings);
  if (waits && waitingSlots(account.waiting) + orders.length > MAX_WAITING_ORDERS)
    refuse(
      `Its ${orders.length} orders have to wait, and an account can have ${MAX_WAITING_ORDERS} waiting orders.`,
    );

  account.market = facts.kind;
  account.ordersToday = { date: dateOf(facts.now), count: count + orders.length };
  const mayGainOrder = (symbol: string) =>
    weights.size <= roomToday &&
    (["buy", "sell"] as const).some((side) => !bounds?.forbids({ side, symbol }));
  const legs = [...weights].map(([symbol, weight]) => {
    const hasOrder = orders.some((order) => order.symbol === symbol);
    return { symbol, weight, isFrozen: hasOrder || mayGainOrder(symbol) ? undefined : true };
  });
  lead.plan = { legs, counted: sidesOf((side) => String(totals[side])) };
  for (const order of orders) books.putOrder(order);
  for (const [symbol, { quote }] of pricings) {
    makeRoomFor(account, symbol);
    books.follow(symbol, quote, facts.now);
  }
  reserveNetCash(orders, totals);
  if (asksOwner)
    for (const order of orders) waitForOwner(order, `The rebalance is one plan. ${asksOwner}`, facts.now);
  bounds?.acceptPlan(lead, new Map(orders.map((order) => [order, dollarsOf(order)])), books);
  if (!asksOwner) start(books, lead, pricings, facts);
}

const dollarsIn = (trades: readonly PlannedTrade[]) =>
  sum(trades.map(({ amount, total }) => amount ?? total));

const areCurrent = (pricings: Pricings) =>
  pricings.values().every(({ quote, delay }) => quote?.state === "current" && !delay);

function whyNotThisOrder(account: Account, order: Order, dollars: Decimal): string | undefined {
  const { side, symbol, quantity = "0" } = order;
  if (side === "sell" && availableShares(account, symbol).lt(quantity)) {
    const ids = salesHoldingShares(account, symbol).map(({ id }) => id);
    return `It would sell ${quantity} ${symbol}. To free the shares that are held back, cancel order ${ids.join(", ")}.`;
  }
  const passed = ruleCeilings(account, order).find((ceiling) => ceiling.dollars.lt(dollars));
  return passed && `It would ${side} $${cashText(dollars)} of ${symbol}, and ${passed.cause}.`;
}

/** The buys hold back only the cash that the plan's own sales will not bring in. */
function reserveNetCash(orders: readonly Order[], totals: Record<Order["side"], Decimal>): void {
  const buys = orders.filter(({ side }) => side === "buy");
  const moves = buys.map(({ symbol, amount = "0" }) => ({ symbol, dollars: decimal(amount) }));
  const shares = scaledTo(totals.buy.minus(totals.sell), moves);
  for (const [index, buy] of buys.entries()) buy.reserved = String(shares[index]?.dollars ?? 0);
}

/** Runs an approved plan as if it were placed now. If it cannot run now, this throws and it keeps waiting. */
export function approvePlan(books: Books, order: Order, facts: Facts): Order {
  const { account } = books;
  const lead = ordersWith(account, order).find(({ plan }) => plan);
  if (!lead?.plan) throw new Error("A waiting plan has lost its first order.");
  refuseWrongMarket(account, facts);
  refuse(whyNoTrading(account, facts.now, true));
  const symbols = lead.plan.legs.map(({ symbol }) => symbol);
  const pricings = pricingsFor(account, symbols, facts);
  for (const { delay } of pricings.values()) if (delay) throw delay;
  lead.plan.isApproved = true;
  start(books, lead, pricings, facts);
  return order;
}

/** Fills the plan if all its prices are current. Otherwise it waits until all its markets are open. */
function start(books: Books, lead: Order, pricings: Pricings, facts: Facts): void {
  if (areCurrent(pricings)) {
    const prices = [...pricings].map(([symbol, { price, quote }]) => ({
      symbol,
      price,
      source: quote?.source ?? "",
    }));
    // Every fill in the books came before this moment, even one whose bar has not ended.
    fillPlan(books, lead, prices, facts.now, Number.POSITIVE_INFINITY);
    return;
  }
  const times = [...pricings].map(([symbol, pricing]) => timesToWait({ symbol }, pricing, facts));
  const fillsAfter = Math.max(...times.map((time) => time.fillsAfter));
  const barsFrom = Math.max(...times.map((time) => time.barsFrom));
  const reason =
    `The rebalance is accepted and open. It is sized again and fills whole at the first new prices, from ${isoTime(fillsAfter)}. ` +
    "Do not place it again.";
  for (const order of ordersWith(books.account, lead))
    books.putOrder(Object.assign(order, { status: "open", fillsAfter, barsFrom, reason }));
}
