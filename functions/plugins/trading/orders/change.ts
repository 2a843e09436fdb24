// Changes an open order in place. A refusal is thrown, so its commit fails and the order stays as it was.
import { BullpenError } from "../../../lib.ts";
import { type Decimal, decimal, ZERO } from "../../market/index.ts";
import { ordersIn, otherExitOf } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Facts, isLiveMarket, refuseWrongMarket, whyOutOfDate } from "../ledger/market-facts.ts";
import type { Account, Order } from "../ledger/records.ts";
import { type Appraisal, appraise, whyMalformed, whyWrongSize } from "./appraisal.ts";
import { endUnfundedBuys, hasAllPrices } from "./cancel.ts";
import { fillPriceAt } from "./fills.ts";
import { enterMarket, type OrderRequest, type TaskBounds, whyNoRoom } from "./place.ts";
import { refuse } from "./pricing.ts";
import { renewCeilings, ruleCeilings, whyApproval, whyNoTrading } from "./rules.ts";
import { mayHaveFilled } from "./ticks.ts";

/** What is left out stays as it is. */
export type OrderChange = Omit<OrderRequest, "side" | "symbol" | "rationale" | "sources">;

/** The waiting order with this id. A model often means the exits when it names a bracket's filled buy. */
export function waitingOrder({ waiting }: Account, orderId: string): Order {
  const order = waiting.find(({ id }) => id === orderId);
  if (order) return order;
  const exits = waiting
    .filter(({ exitOf }) => exitOf === orderId)
    .map(({ id, stopPrice }) => `${id} (${stopPrice ? "stop loss" : "take-profit"})`);
  const message = exits.length
    ? `That buy has filled. Its open exits are ${exits.join(" and ")}.`
    : "This account has no such open order. It may have filled.";
  throw new BullpenError("not_found", message);
}

export function changeOrder(
  books: Books,
  order: Order,
  change: OrderChange,
  facts: Facts,
  bounds?: TaskBounds,
): void {
  const { account } = books;
  refuseWrongMarket(account, facts);
  refuse(whyUnchangeable(order) ?? whyNoTrading(account, facts.now, true));
  refuseUnsettled(order, facts);
  const before = { ...order };
  account.waiting = account.waiting.filter((other) => other !== order);
  Object.assign(order, newTerms(order, change), { changedAt: facts.now, enteredBy: undefined });
  if (change.taskId !== order.taskId) order.outlivesTask = true;
  refuse(whyMalformed(order));
  const appraisal = appraise(account, order, facts, { expires: change.expires });
  const { dollars, fillsNow, pricing, price, size } = appraisal;
  if (pricing.delay) throw pricing.delay;

  const accepted = dollarsAccepted(before, order, appraisal);
  bounds?.credit(accepted);
  const grows = dollars.gt(accepted);
  const ceilings = grows ? [...ruleCeilings(account, order), ...(bounds?.ceilings(order, books) ?? [])] : [];
  if (price) refuse(whyWrongSize(account, order, appraisal, ceilings, facts));
  const asksOwner = grows && (whyApproval(account, size.total) ?? bounds?.needsOwner(order, dollars, books));
  // While it waited for approval, the old terms would protect nothing and the new ones could not fill.
  if (asksOwner) refuse(`${asksOwner} A change cannot wait for approval, so place a new order instead.`);
  refuse(whyNoRoom(account, order, fillsNow));

  const otherExit = otherExitOf(account, order);
  if (otherExit && change.quantity) books.putOrder(Object.assign(otherExit, { quantity: order.quantity }));
  enterMarket(books, order, appraisal, facts);
  bounds?.accept(order, dollars, books);
  if (order.side === "sell") endUnfundedBuys(books);
  renewCeilings(account, ordersIn(account, order.symbol));
}

function whyUnchangeable({ status, planId }: Order): string | undefined {
  if (planId) return "The order is part of a rebalance. Cancel that, and rebalance again.";
  return status === "open" ? undefined : "The order awaits approval. Cancel it, and place a new one.";
}

/** The old terms must have met every price up to now, since the new ones will see only later prices. */
function refuseUnsettled(order: Order, facts: Facts): void {
  const behind = whyOutOfDate(facts, order.symbol);
  if (behind) throw behind;
  if (!isLiveMarket(facts) || !mayHaveFilled(order, facts) || hasAllPrices(facts, order.symbol)) return;
  const message = `Today's prices of ${order.symbol} are not in, so the order may have filled. Try later, or cancel it.`;
  throw new BullpenError("order_refused", message, { retryable: true });
}

function newTerms(order: Order, change: OrderChange): Partial<Order> {
  const { quantity, amount, trailPercent } = change;
  // On a sale, a bracket's names for its two prices can only mean the sale's own limit or stop.
  const asExit = order.side === "sell" ? change : {};
  const asBuy = order.side === "buy" ? change : {};
  const stopPrice = change.stopPrice ?? asExit.stopLoss;
  if (stopPrice && trailPercent) refuse("Give a stop price or a trail_percent, not both.");
  return {
    ...((quantity ?? amount) && { quantity, amount }),
    ...((stopPrice ?? trailPercent) && { stopPrice, trailPercent }),
    limitPrice: change.limitPrice ?? asExit.takeProfit ?? order.limitPrice,
    takeProfit: asBuy.takeProfit ?? order.takeProfit,
    stopLoss: asBuy.stopLoss ?? order.stopLoss,
  };
}

/**
 * The dollars that have passed the limits already. A change that makes a resting order trade is a new trade.
 */
function dollarsAccepted(before: Order, order: Order, { pricing, size }: Appraisal): Decimal {
  const tradesAtMarket = (terms: Order) => pricing.latest && fillPriceAt(terms, pricing.latest.price);
  if (tradesAtMarket(order) && !tradesAtMarket(before)) return ZERO;
  if (order.side === "buy") return decimal(before.reserved ?? 0);
  return size.quantity.lte(before.quantity ?? 0) ? size.total : size.price.times(before.quantity ?? 0);
}
