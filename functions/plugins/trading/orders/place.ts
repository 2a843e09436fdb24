// Decides whether a new order fills, waits or is rejected. The books must be settled up to `facts.now` first.
import { DAY_MS, isoTime } from "../../../lib.ts";
import { asFailure, type Decimal, dateOf, toSymbol } from "../../market/index.ts";
import { holdingsOf, orderedSymbols, ordersIn, positionIn } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Facts, whyWrongMarket } from "../ledger/market-facts.ts";
import type { Account, Motive, Order } from "../ledger/records.ts";
import { type Appraisal, appraise, whyMalformed, whyWrongSize } from "./appraisal.ts";
import { fillWithExits } from "./brackets.ts";
import { MAX_WAITING_ORDERS } from "./cancel.ts";
import { exitsOf } from "./fills.ts";
import { refuse, waitForMarket } from "./pricing.ts";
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

type Prices = Pick<Order, "limitPrice" | "stopPrice" | "trailPercent" | "takeProfit" | "stopLoss">;

export interface OrderRequest extends Motive, Prices, Pick<Order, "side" | "amount"> {
  symbol: string;
  /** A decimal, or "all" in a sale. */
  quantity?: string | undefined;
  /** "day", "never", a date or a time. */
  expires?: string | undefined;
}

/** A task's limits, on top of the account's rules. They are called in this order, inside the commit. */
export interface TaskBounds {
  /** Why the task may not place this order at any size. */
  forbids(order: Pick<Order, "side" | "symbol">): string | undefined;
  /** For a change: the dollars of the order that had been accepted before it. */
  credit(dollars: Decimal): void;
  ceilings(order: Pick<Order, "side">, books: Books): Ceiling[];
  /** Why an order of these dollars needs the owner's approval. */
  needsOwner(order: Order, dollars: Decimal, books: Books): string | undefined;
  /** Called once the order has filled or begun to wait, so that it counts against the limits. */
  accept(order: Order, dollars: Decimal, books: Books): void;
  /** The same for a plan, with the dollars of each of its orders. */
  acceptPlan(lead: Order, dollars: ReadonlyMap<Order, Decimal>, books: Books): void;
}

export function placeOrder(
  books: Books,
  id: string,
  { expires, ...request }: OrderRequest,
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
    if (order.trailPercent && order.stopPrice) refuse("Give a stop price or a trail_percent, not both.");
    return execute(books, order, facts, { expires, bounds });
  } catch (error) {
    return books.end(order, "rejected", asFailure(error).message);
  }
}

/** Runs an approved order as if it were placed now. If it cannot run now, this throws and it keeps waiting. */
export function approveOrder(books: Books, order: Order, facts: Facts): Order {
  books.account.waiting = books.account.waiting.filter((other) => other !== order);
  return execute(books, order, facts, { isApproved: true });
}

interface Placing {
  expires?: string | undefined;
  isApproved?: boolean;
  bounds?: TaskBounds | undefined;
}

/** A refusal is thrown before anything is posted, so it leaves the books as they were. */
function execute(books: Books, order: Order, facts: Facts, placing: Placing): Order {
  const { account } = books;
  const { now } = facts;
  const { isApproved = false, bounds } = placing;
  refuse(bounds?.forbids(order));
  refuse(whyMalformed(order) ?? whyWrongMarket(account, facts) ?? whyNoTrading(account, now, isApproved));
  const appraisal = appraise(account, order, facts, placing);
  const { pricing, fillsNow, price, size, dollars } = appraisal;
  if (isApproved && pricing.delay) throw pricing.delay;
  const isSized = Boolean(price ?? order.amount);
  const limits = [...ruleCeilings(account, order), ...(bounds?.ceilings(order, books) ?? [])];
  if (isSized) refuse(whyWrongSize(account, order, appraisal, limits, facts));
  const asksOwner = isApproved
    ? undefined
    : (whyApproval(account, isSized ? size.total : undefined) ?? bounds?.needsOwner(order, dollars, books));
  refuse(whyNoRoom(account, order, fillsNow && !asksOwner));

  account.market = facts.kind;
  if (!isApproved) account.ordersToday = { date: dateOf(now), count: ordersPlacedToday(account, now) + 1 };
  makeRoomFor(account, order.symbol);
  books.follow(order.symbol, pricing.quote, now);
  enterMarket(books, order, appraisal, facts, asksOwner);
  bounds?.accept(order, dollars, books);
  renewCeilings(account, ordersIn(account, order.symbol));
  return order;
}

/** Fills an accepted order or lets it wait, for the owner if there is a reason to ask. */
export function enterMarket(
  books: Books,
  order: Order,
  appraisal: Appraisal,
  facts: Facts,
  asksOwner?: string,
): void {
  const { pricing, fillsNow, size, dollars } = appraisal;
  if (fillsNow && !asksOwner && pricing.quote) {
    const exits = fillWithExits(books, order, size, facts.now, pricing.quote.source);
    for (const exit of exits) waitForMarket(exit, pricing, facts);
    return;
  }
  if (order.side === "buy") order.reserved = String(dollars);
  if (asksOwner) waitForOwner(order, asksOwner, facts.now);
  else waitForMarket(order, pricing, facts);
  books.putOrder(order);
}

export function waitForOwner(order: Order, cause: string, now: number): void {
  order.status = "awaiting_approval";
  order.expiresAt = now + APPROVAL_MS;
  order.reason = `${cause} It waits for the owner's approval until ${isoTime(order.expiresAt)}. Do not place it again.`;
}

/** A bracket's buy takes the room that its exits will need. */
export const waitingSlots = (orders: readonly Order[]): number =>
  orders.reduce((slots, order) => slots + Math.max(1, exitsOf(order).length), 0);

export function whyNoRoom(account: Account, order: Order, fillsNow: boolean): string | undefined {
  const { symbol } = order;
  const waits = !fillsNow || exitsOf(order).length > 0;
  if (waits && waitingSlots([...account.waiting, order]) > MAX_WAITING_ORDERS) {
    return `An account can have ${MAX_WAITING_ORDERS} waiting orders. Cancel one first.`;
  }
  const holdings = holdingsOf(account);
  if (holdings.length >= MAX_HOLDINGS && !holdings.some((holding) => holding.symbol === symbol)) {
    return `An account can have ${MAX_HOLDINGS} holdings. Sell one first.`;
  }
  return undefined;
}

/** Stops following the symbol that was sold longest ago, if the account is full. */
export function makeRoomFor(account: Account, symbol: string): void {
  if (account.positions.length < MAX_FOLLOWED_SYMBOLS || positionIn(account, symbol)) return;
  const ordered = orderedSymbols(account);
  const [oldest] = account.positions
    .filter((position) => position.quantity === "0" && !ordered.has(position.symbol))
    .sort((a, b) => (a.tradedOn ?? "").localeCompare(b.tradedOn ?? ""));
  account.positions = account.positions.filter((position) => position !== oldest);
}
