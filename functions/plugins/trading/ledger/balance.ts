// Figures and lists that are computed from an account's record alone, with no market and no store.
import { derivedId, MINUTE_MS } from "../../../lib.ts";
import { type Decimal, decimal, greatest, sum, toCents, ZERO } from "../../market/index.ts";
import type { Account, Entry, Order, Position } from "./records.ts";

export const DEFAULT_ACCOUNT = "default";
export const STARTING_CASH = "10000";

/** Adds amounts, and gives the sum as it is stored. */
export const plus = (...amounts: (Decimal | string)[]): string => String(sum(amounts));

export const accountId = (owner: string, name: string): string =>
  derivedId("account", owner, name.normalize().trim().toLowerCase());

export const scopeOf = ({ scope, name }: Account): string => scope ?? name;

export function newAccount(owner: string, name: string, now: number, cash = STARTING_CASH): Account {
  return {
    id: accountId(owner, name),
    owner,
    name,
    start: { time: now, cash, sequence: 0 },
    sequence: 0,
    latestEntryAt: 0,
    cash,
    contributed: cash,
    dividends: "0",
    positions: [],
    waiting: [],
    withdrawn: [],
    pauses: [],
    rules: {},
    strategy: "",
    strategyVersion: 0,
    recentKeys: [],
  };
}

/** Whether the account is being opened right now and has no starting point for its benchmark yet. */
export const needsBenchmarkStart = ({ start, sequence }: Account, now: number): boolean =>
  !start.benchmark && sequence === 0 && Math.abs(now - start.time) < MINUTE_MS;

export const positionIn = (account: Account, symbol: string): Position | undefined =>
  account.positions.find((position) => position.symbol === symbol);

export const holdingsOf = (account: Account): Position[] =>
  account.positions.filter((position) => position.quantity !== "0");

export const ordersIn = (account: Account, symbol: string): Order[] =>
  account.waiting.filter((order) => order.symbol === symbol);

export const marketValue = (position: Position): Decimal =>
  toCents(decimal(position.quantity).times(position.price));

/** An entry's `shares`: the change in one holding and in what it cost. */
export function shareChange({ symbol, name }: Position, quantity: Decimal, cost: Decimal): Entry["shares"] {
  return { symbol, name, quantity: String(quantity), cost: String(cost) };
}

export const removalOf = (holding: Position): Entry["shares"] =>
  shareChange(holding, decimal(holding.quantity).neg(), decimal(holding.cost).neg());

export const totalValue = (account: Account): Decimal =>
  sum(account.positions.map(marketValue)).plus(account.cash);

export const reservedCash = (orders: readonly Order[]): Decimal =>
  sum(orders.map((order) => order.reserved ?? 0));

/** This is negative while waiting buys count on the proceeds of waiting sales. */
export const unreservedCash = (account: Account): Decimal =>
  decimal(account.cash).minus(reservedCash(account.waiting));

export const availableCash = (account: Account): Decimal => greatest(unreservedCash(account), ZERO);

/** The order alone, or all the waiting or withdrawn orders of its plan. */
export const ordersWith = ({ waiting, withdrawn }: Account, order: Order): Order[] =>
  order.planId ? [...waiting, ...withdrawn].filter(({ planId }) => planId === order.planId) : [order];

/**
 * A plan needs the prices of all its symbols, so its first order stands in for each and the others for none.
 */
export function legsOf(order: Order): Order[] {
  if (!order.planId) return [order];
  return order.plan?.legs.map(({ symbol }) => ({ ...order, symbol, quoted: { at: order.placedAt } })) ?? [];
}

/** The orders that a price could still fill. An order that awaits approval is not among them. */
export const fillableOrders = ({ waiting, withdrawn }: Account): Order[] =>
  [...waiting, ...withdrawn].filter(({ barsFrom }) => barsFrom !== undefined).flatMap(legsOf);

export const orderedSymbols = (account: Account): Set<string> =>
  new Set([...account.waiting.flatMap(legsOf), ...fillableOrders(account)].map(({ symbol }) => symbol));

export const otherExitOf = ({ waiting, withdrawn }: Account, { id, exitOf }: Order): Order | undefined =>
  [...waiting, ...withdrawn].find((other) => exitOf && other.exitOf === exitOf && other.id !== id);

/** A stop loss reserves no shares, and once it is accepted no rule can hold or end it. */
export const isStopLoss = ({ side, stopPrice }: Order): boolean => side === "sell" && stopPrice !== undefined;

/** A stop loss or a bracket's exit. Each may cover the whole holding, and shrinks as that is sold. */
export const guardsHolding = (order: Order): boolean => isStopLoss(order) || order.exitOf !== undefined;

/**
 * The waiting sales that have no limit or stop, and so fill at the next price. A plan keeps its own proceeds.
 */
export const marketSales = (account: Account): Order[] =>
  account.waiting.filter(
    ({ side, status, limitPrice, stopPrice, planId }) =>
      side === "sell" && status === "open" && !limitPrice && !stopPrice && !planId,
  );

export const salesHoldingShares = (account: Account, symbol: string): Order[] =>
  ordersIn(account, symbol).filter((order) => order.side === "sell" && !guardsHolding(order));

export const sharesHeld = (account: Account, symbol: string): Decimal =>
  decimal(positionIn(account, symbol)?.quantity ?? 0);

export function availableShares(account: Account, symbol: string): Decimal {
  const heldBack = sum(salesHoldingShares(account, symbol).map((sale) => sale.quantity ?? 0));
  return sharesHeld(account, symbol).minus(heldBack);
}

/** The total value less all that was paid in is `realized + unrealized + dividends - gainBeforeImport`. */
export function profitParts(account: Account) {
  const cost = sum(account.positions.map((position) => position.cost));
  const dividends = decimal(account.dividends ?? 0);
  const gainBeforeImport = decimal(account.gainBeforeImport ?? 0);
  return {
    realized: sum([account.cash, cost, gainBeforeImport]).minus(account.contributed).minus(dividends),
    unrealized: sum(account.positions.map(marketValue)).minus(cost),
    dividends,
    gainBeforeImport,
  };
}
