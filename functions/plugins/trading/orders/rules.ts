// The owner's rules. Every order passes through here, whoever places it.
import { cashText, type Decimal, dateOf, decimal, greatest, least, ZERO } from "../../market/index.ts";
import {
  guardsHolding,
  marketValue,
  ordersIn,
  positionIn,
  reservedCash,
  totalValue,
} from "../ledger/balance.ts";
import type { Account, Order, Rules } from "../ledger/records.ts";

const DEFAULT_TASK_LIMIT = 0.1;

/** A limit on the dollars of an order, and the words that explain it in a refusal. */
export interface Ceiling {
  dollars: Decimal;
  cause: string;
}

/** The fraction of the account's value that a task may trade on its own judgement. */
export const taskLimitOf = (rules: Rules): number => rules.taskLimit ?? DEFAULT_TASK_LIMIT;

export function ordersPlacedToday(account: Account, now: number): number {
  return account.ordersToday?.date === dateOf(now) ? account.ordersToday.count : 0;
}

/** Why no order may be placed now. An approved order has already been counted toward the day's limit. */
export function whyNoTrading(account: Account, now: number, approved: boolean): string | undefined {
  const { paused, maxOrdersPerDay } = account.rules;
  if (paused) return "The owner has paused trading in this account.";
  if (!approved && maxOrdersPerDay !== undefined && ordersPlacedToday(account, now) >= maxOrdersPerDay) {
    return `The owner's limit of ${maxOrdersPerDay} orders a day is used up until midnight UTC.`;
  }
  return undefined;
}

export function ruleCeilings(account: Account, order: Order): Ceiling[] {
  const { maxOrder } = account.rules;
  const ceilings = order.side === "buy" ? positionCeiling(account, order) : [];
  if (maxOrder === undefined) return ceilings;
  const cause = `the owner allows $${cashText(maxOrder)} an order`;
  return [{ dollars: decimal(maxOrder), cause }, ...ceilings];
}

function positionCeiling(account: Account, buy: Order): Ceiling[] {
  const { maxPosition } = account.rules;
  if (maxPosition === undefined) return [];
  const position = positionIn(account, buy.symbol);
  const others = ordersIn(account, buy.symbol).filter((other) => other !== buy);
  const committed = reservedCash(others).plus(position ? marketValue(position) : 0);
  const dollars = totalValue(account).times(maxPosition).minus(committed);
  const cause = `the owner caps a position at ${decimal(maxPosition).times(100)}% of the account`;
  return [{ dollars, cause }];
}

/**
 * Stores on each waiting buy how much the cap on a position lets it cost. That depends on the account's
 * value, which is not known for a fill in the past, so it is computed at each order, transfer and change of
 * rules.
 */
export function renewCeilings(account: Account, orders: readonly Order[] = account.waiting): void {
  for (const order of orders.filter(({ side }) => side === "buy")) {
    order.ceiling = positionCeiling(account, order)[0]?.dollars.toFixed(2);
  }
}

/** The most dollars that a waiting order may come to when it fills, or undefined if nothing limits it. */
export function allowedAtFill(account: Account, order: Order): Decimal | undefined {
  if (guardsHolding(order)) return undefined;
  const { maxOrder, approvalAbove } = account.rules;
  // A buy that was too small to need approval may not grow into one that does.
  const unapproved = order.reserved && !whyApproval(account, decimal(order.reserved));
  const forItsTask = Object.values(order.leeway ?? {}).map((left) =>
    greatest(decimal(left), ZERO).plus(order.reserved ?? 0),
  );
  const bounds = [maxOrder, order.ceiling, unapproved ? approvalAbove : undefined, ...forItsTask];
  const given = bounds.flatMap((bound) => (bound === undefined ? [] : [greatest(decimal(bound), ZERO)]));
  return given.length ? given.reduce(least) : undefined;
}

/** The id of a task's limit on one side. A limit with any other id is on both sides together. */
export const sideLimitId = (side: Order["side"], taskId: string): string => `${side} ${taskId}`;

export const limitCovers = (id: string, side: Order["side"]): boolean =>
  !id.startsWith(sideLimitId(side === "buy" ? "sell" : "buy", ""));

/** Updates each waiting buy's `leeway`. `left` has the unused dollars of a task's limits, by their ids. */
export function renewLeeway(account: Account, left: Readonly<Record<string, string>>): void {
  for (const { leeway = {} } of [...account.waiting, ...account.withdrawn]) {
    for (const total of Object.keys(leeway)) leeway[total] = left[total] ?? leeway[total] ?? "0";
  }
}

/** Why the order needs the owner's approval. `total` is undefined if there is no price to size it by. */
export function whyApproval(
  account: Account,
  total: Decimal | undefined,
  subject = "It",
): string | undefined {
  const { approvalAbove } = account.rules;
  if (approvalAbove === undefined || total?.lte(approvalAbove)) return undefined;
  const size = total ? `${subject} comes to $${cashText(total)}` : "There is no price to size it by";
  return `${size}, and the owner approves orders over $${cashText(approvalAbove)}.`;
}

export function describeRules({ rules }: Account): string[] {
  return [
    rules.paused && "trading is paused",
    rules.maxPosition !== undefined && `at most ${decimal(rules.maxPosition).times(100)}% in one position`,
    rules.maxOrder !== undefined && `at most $${cashText(rules.maxOrder)} an order`,
    rules.maxOrdersPerDay !== undefined && `at most ${rules.maxOrdersPerDay} orders a day`,
    rules.approvalAbove !== undefined && `the owner approves orders over $${cashText(rules.approvalAbove)}`,
  ].filter((rule) => typeof rule === "string");
}
