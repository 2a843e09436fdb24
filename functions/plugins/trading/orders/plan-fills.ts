// Sizes an accepted plan at the prices of one moment, within what it was allowed, and fills all of it.
import { derivedId } from "../../../lib.ts";
import {
  type Decimal,
  dateOf,
  decimal,
  greatest,
  least,
  priceText,
  sum,
  type Tick,
  ZERO,
} from "../../market/index.ts";
import { availableShares, ordersWith, sharesHeld } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Facts, sourceOf } from "../ledger/market-facts.ts";
import type { Account, Order } from "../ledger/records.ts";
import { lapseOrder } from "./cancel.ts";
import { fill, withSpread } from "./fills.ts";
import { type Move, type PlannedTrade, rebalanceSizes, scaledTo } from "./rebalance-sizes.ts";
import { limitCovers, renewLeeway, ruleCeilings } from "./rules.ts";
import { freeCash } from "./waiting-fills.ts";

type Side = Order["side"];
type Shared = Pick<
  Order,
  "owner" | "accountId" | "accountName" | "planId" | "placedAt" | "rationale" | "taskId" | "sources"
>;

export interface LegPrice {
  symbol: string;
  price: number;
  source: string;
}

export const sidesOf = <Value>(figure: (side: Side) => Value) => ({
  buy: figure("buy"),
  sell: figure("sell"),
});

export const planOrderId = (planId: string | undefined, symbol: string) => derivedId("order", planId, symbol);

const termsOf = ({ side, quantity, amount }: PlannedTrade) => ({
  side,
  quantity: amount ? undefined : String(quantity),
  amount: amount && String(amount),
});

export function planOrder(shared: Shared, trade: PlannedTrade): Order {
  const { owner, accountId, accountName, planId, placedAt, rationale, taskId, sources } = shared;
  const { symbol } = trade;
  const kept = { owner, accountId, accountName, planId, placedAt, rationale, taskId, sources };
  return { ...kept, id: planOrderId(planId, symbol), status: "open", symbol, ...termsOf(trade) };
}

/** The first moment at which every symbol has a price from a session that is under way, and those prices. */
export function firstCommonPrices(ticks: ReadonlyMap<string, readonly Tick[]>, facts: Facts) {
  const points = [...ticks].flatMap(([symbol, ofSymbol]) =>
    ofSymbol.flatMap((tick) => (tick.kind === "range" ? [] : { symbol, time: tick.time, price: tick.price })),
  );
  const latest = new Map<string, LegPrice & { time: number }>();
  for (const [time, atTime] of Map.groupBy(
    points.toSorted((a, b) => a.time - b.time),
    (point) => point.time,
  )) {
    // Of two prices at the open, the daily bar's comes first, and is there whenever the server looks.
    for (const point of atTime.toReversed())
      latest.set(point.symbol, { ...point, source: sourceOf(facts, point.symbol) });
    const isCurrent = (point: { symbol: string; time: number }) =>
      point.time === time || time < facts.calendar(point.symbol).closesAt(dateOf(point.time));
    if (latest.size === ticks.size && latest.values().every(isCurrent))
      return { time, prices: [...latest.values()] };
  }
  return undefined;
}

/**
 * An estimate may change its size or side, or be dropped, and a symbol that had no order may get one. The plan
 * may spend the cash that was surely free by `cashAt`.
 */
export function fillPlan(
  books: Books,
  lead: Order,
  prices: readonly LegPrice[],
  time: number,
  cashAt = time,
): void {
  const { account } = books;
  const estimates = ordersWith(account, lead);
  const isOther = (order: Order) => order.planId !== lead.id;
  const trades = tradesAt({ ...account, waiting: account.waiting.filter(isOther) }, lead, prices, cashAt);
  if (!trades.length) {
    lapseOrder(
      books,
      lead,
      "cancelled",
      "At the new prices, the rebalance had nothing to trade within its limits.",
    );
    return;
  }
  account.waiting = account.waiting.filter(isOther);
  account.withdrawn = account.withdrawn.filter(isOther);
  for (const trade of trades) {
    const { symbol } = trade;
    const estimate = estimates.find((order) => order.symbol === symbol);
    const order = estimate ?? { ...planOrder(lead, trade), name: books.position(symbol).name };
    if (!estimate) lead.ledTo = [...(lead.ledTo ?? []), order.id];
    const source = prices.find((price) => price.symbol === symbol)?.source ?? "";
    fill(books, Object.assign(order, termsOf(trade)), trade, time, source);
  }
  for (const order of estimates.filter(({ status }) => status !== "filled"))
    books.end(order, "cancelled", "The rebalance filled, and at the new prices it did not need this order.");
  const overrun = (side: Side) =>
    sum(trades.filter((trade) => trade.side === side).map(({ total }) => total)).minus(
      lead.plan?.counted[side] ?? 0,
    );
  const left = Object.entries(lead.leeway ?? {}).map(([id, dollars]) => {
    const sides = (["buy", "sell"] as const).filter((side) => limitCovers(id, side));
    return [id, String(decimal(dollars).minus(sum(sides.map(overrun))))];
  });
  renewLeeway(account, Object.fromEntries(left));
}

/**
 * `rest` is the account without the plan's own orders. What was bought since the plan was placed is left
 * alone.
 */
function tradesAt(rest: Account, lead: Order, legPrices: readonly LegPrice[], time: number): PlannedTrade[] {
  const { legs = [], cashMoves = [], isApproved } = lead.plan ?? {};
  const prices = new Map(legPrices.map(({ symbol, price }) => [symbol, price]));
  const positions = rest.positions.map((position) => ({
    ...position,
    price: priceText(prices.get(position.symbol) ?? position.price),
  }));
  const account = { ...rest, positions };
  const withinRules = (side: Side, { symbol, dollars }: Move): Move => {
    const freeShares = availableShares(account, symbol);
    const isHeldBack = side === "sell" && freeShares.lt(sharesHeld(account, symbol));
    const bounds = [
      ...ruleCeilings(account, { ...lead, side, symbol }).map((ceiling) => ceiling.dollars),
      isApproved ? undefined : account.rules.approvalAbove,
      isHeldBack ? freeShares.times(withSpread(side, prices.get(symbol) ?? 0)).round(2) : undefined,
    ].flatMap((bound) => (bound === undefined ? [] : greatest(decimal(bound), ZERO)));
    return { symbol, dollars: bounds.reduce(least, dollars) };
  };
  const trim = (side: Side, moves: Move[]) => {
    const free = moves.filter(({ symbol }) => !legs.some((leg) => leg.symbol === symbol && leg.isFrozen));
    const allowed = free.map((move) => withinRules(side, move));
    return taskBudgets(lead, side).reduce((kept, budget) => scaledTo(budget, kept), allowed);
  };
  const later = sum(cashMoves.filter((move) => move.time > time).map((move) => move.cash));
  const cash = decimal(account.cash).minus(later);
  const holdings = new Map(legs.map(({ symbol }) => [symbol, sharesHeld(account, symbol)]));
  // It may spend only what was free then and is still free now.
  const heldBack = cash.minus(greatest(freeCash(account, time).minus(greatest(later, ZERO)), ZERO));
  return rebalanceSizes({ cash, holdings, prices, targets: legs }, { heldBack, trim });
}

/**
 * What each of the task's limits lets one side come to. Of a limit on both sides, each gets half of what is
 * left.
 */
function taskBudgets({ leeway = {}, plan }: Order, side: Side): Decimal[] {
  return Object.entries(leeway)
    .filter(([id]) => limitCovers(id, side))
    .map(([id, left]) => {
      const isShared = limitCovers(id, "buy") && limitCovers(id, "sell");
      return greatest(decimal(left), ZERO)
        .div(isShared ? 2 : 1)
        .round(2)
        .plus(plan?.counted[side] ?? 0);
    });
}
