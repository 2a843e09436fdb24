// The changes that both a caller and an agent can ask for. An agent's are held to its task's mandate.

import {
  type Authority,
  BullpenError,
  type Effect,
  isoTime,
  mapEffect,
  type Platform,
  type Receipt,
  type RunningTask,
} from "../../../lib.ts";
import { answerFor, toSymbol } from "../../market/index.ts";
import type { AccountRef } from "../accounts/names.ts";
import { accountsService } from "../accounts/service.ts";
import { ordersWith } from "../ledger/balance.ts";
import { type Order, orderRecords } from "../ledger/records.ts";
import { type OrderChange, waitingOrder } from "../orders/change.ts";
import type { OrderRequest } from "../orders/place.ts";
import { type OrderView, viewOrder } from "../views/orders.ts";
import {
  type Actor,
  type Allow,
  allowInput,
  checkOrderChange,
  checkStrategyChange,
  type Mandate,
  mandateFor,
} from "./mandate.ts";
import type { OrderFields, TermFields } from "./order-form.ts";
import { orderReceipt, sourcesOf } from "./receipts.ts";
import { actWithin, termsOf } from "./task-orders.ts";

export type Context = Platform & {
  readonly task?: RunningTask | undefined;
  readonly receipts: readonly Receipt[];
};

export const mandateOf = (task: RunningTask): Mandate =>
  (task.authority as Mandate | null) ?? mandateFor(task);

export const authority: Authority<Allow> = {
  input: allowInput,
  grant: (task, sender) =>
    mandateFor(task, sender && { mandate: mandateOf(sender), speaksForUser: sender.speaksForUser }),
  hasAllow: (granted) => (granted as Mandate).grants.length > 0,
};

function actorOf(task: RunningTask): Actor {
  return { taskId: task.id, mandate: mandateOf(task), hasReadOutsideText: task.hasReadOutsideText };
}

const REPEAT =
  "This task has already placed this very order, so it was not placed again. This is the first one.";

type Asked = OrderFields & Pick<Order, "side">;

/** A price to wait for is a limit if it is better than the market's, and otherwise a stop. It never trades now. */
async function triggerOf({ use }: Platform, { side, symbol, limit_price, stop_price, at_price }: Asked) {
  if (!at_price) return { limitPrice: limit_price, stopPrice: stop_price };
  if (limit_price || stop_price)
    throw new BullpenError("invalid_request", "at_price: give it in place of limit_price and stop_price.");
  const ticker = toSymbol(symbol) ?? symbol;
  const { price } = answerFor(await use(accountsService).market.quotes([ticker]), ticker);
  const isBetter = side === "buy" ? Number(at_price) <= price : Number(at_price) >= price;
  return isBetter ? { limitPrice: at_price } : { stopPrice: at_price };
}

const termsFrom = (fields: TermFields) => ({
  quantity: fields.quantity,
  amount: fields.amount,
  limitPrice: fields.limit_price,
  stopPrice: fields.stop_price,
  trailPercent: fields.trail_percent,
  takeProfit: fields.take_profit,
  stopLoss: fields.stop_loss,
  expires: fields.expires,
});

export async function requestOf(context: Context, asked: Asked): Promise<OrderRequest> {
  const { side, symbol, rationale } = asked;
  const motive = { rationale, taskId: context.task?.id, sources: sourcesOf(context.receipts) };
  return { side, symbol, ...termsFrom(asked), ...(await triggerOf(context, asked)), ...motive };
}

export async function orderEffect(
  context: Context,
  account: AccountRef,
  key: string,
  asked: Asked,
): Promise<Effect<OrderView>> {
  const { task, clock } = context;
  const { amount } = asked;
  const request = await requestOf(context, asked);
  const mandate = task && mandateOf(task);
  // The default is a share of the account's value, which takes every holding's price.
  const valuation = Boolean(mandate?.namedSizes);
  const placing = await context.use(accountsService).order(account, key, request, { valuation });
  if (!mandate) return mapEffect(placing, viewOrder);
  return {
    lock: placing.lock,
    async commit(tx) {
      const within = { mandate, terms: termsOf(request), amount, owner: account.owner, now: clock.now() };
      const recall = (id: string) => tx.get(orderRecords, id);
      const { result: order, repeated } = await actWithin(tx, within, placing.commit, recall);
      return { ...viewOrder(order), note: repeated ? REPEAT : sizeHint(order, mandate) };
    },
  };
}

/** The refusal alone would lead a model that took dollars for shares to buy all that it can. */
function sizeHint({ status, quantity = "" }: Order, { namedSizes }: Mandate): string | undefined {
  const wasDollars = namedSizes?.includes(`$${quantity}`) && !namedSizes.includes(quantity);
  return status === "rejected" && wasDollars
    ? `The message says "$${quantity}", in dollars. Use that as the size.`
    : undefined;
}

/** An order that is rejected again replaces its earlier receipt, so a stubborn model does not flood the reply. */
export function receiptsOf({ note: _, ...order }: OrderView & { note?: string | undefined }): Receipt[] {
  const receipt = orderReceipt(order);
  if (order.status !== "rejected") return [receipt];
  return [{ ...receipt, id: termsOf({ side: order.side, symbol: order.symbol, ...termsFrom(order) }) }];
}

/** A task is bound to one account, so the owner's other orders are out of its reach. */
async function orderInReach(context: Context, ref: AccountRef, orderId: string): Promise<Order> {
  const account = await context.use(accountsService).load(ref);
  const order = waitingOrder(account, orderId);
  if (context.task)
    for (const one of ordersWith(account, order)) checkOrderChange(actorOf(context.task), one);
  return order;
}

export async function cancelEffect(
  context: Context,
  account: AccountRef,
  orderId: string,
): Promise<Effect<OrderView>> {
  await orderInReach(context, account, orderId);
  return mapEffect(await context.use(accountsService).decide(account.owner, orderId, "cancel"), viewOrder);
}

type AskedChange = TermFields & { order_id: string; at_price?: string | undefined };

export function changeOf(known: Order, { at_price, ...fields }: AskedChange): OrderChange {
  // A bare price replaces the one that the order has, so a stop never turns into a limit.
  const price = at_price && { [known.stopPrice ? "stop_price" : "limit_price"]: at_price };
  const change = termsFrom({ ...fields, ...price });
  if (Object.values(change).every((value) => value === undefined))
    throw new BullpenError("invalid_request", "Give a new size, price or expiry.");
  return change;
}

/** A task reaches the orders of `account`, and a caller those of all the owner's accounts. */
export async function changeEffect(
  context: Context,
  account: AccountRef,
  key: string,
  asked: AskedChange,
): Promise<Effect<OrderView>> {
  const { task, clock } = context;
  const { order_id, ...fields } = asked;
  const { owner } = account;
  const accounts = context.use(accountsService);
  const known = await (task ? orderInReach(context, account, order_id) : accounts.findOrder(owner, order_id));
  const changing = await accounts.amend(key, known, { ...changeOf(known, asked), taskId: task?.id });
  if (!task) return mapEffect(changing, viewOrder);
  const amount = fields.quantity ? undefined : (fields.amount ?? known.amount);
  const within = { mandate: mandateOf(task), changes: order_id, amount, owner };
  return {
    lock: changing.lock,
    commit: async (tx) =>
      viewOrder((await actWithin(tx, { ...within, now: clock.now() }, changing.commit)).result),
  };
}

export async function strategyEffect(context: Context, account: AccountRef, key: string, strategy: string) {
  const { task } = context;
  if (task) checkStrategyChange(actorOf(task));
  return context
    .use(accountsService)
    .change(account, key, { valuation: true }, (books, { now }) =>
      books.setStrategy(strategy, now, task?.id),
    );
}

export function strategyReceipt({ use }: Platform, account: string, strategy: string): Receipt {
  const time = isoTime(use(accountsService).market.now());
  return { kind: "strategy", id: account, data: { account, strategy, time } };
}
