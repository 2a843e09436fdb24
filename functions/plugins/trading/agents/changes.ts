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
  type TaskContext,
  type ToolCall,
} from "../../../lib.ts";
import { answerFor, toSymbol } from "../../market/index.ts";
import { type AccountRef, accountsService } from "../accounts/service.ts";
import type { Order } from "../ledger/records.ts";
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
import type { OrderFields } from "./order-form.ts";
import { orderReceipt, sourcesOf } from "./receipts.ts";
import { placeWithin, termsOf } from "./task-orders.ts";

type Context = Platform & { readonly task?: RunningTask | undefined; readonly receipts: readonly Receipt[] };

export const mandateOf = (task: RunningTask): Mandate =>
  (task.authority as Mandate | null) ?? mandateFor(task);

export const authority: Authority<Allow> = {
  input: allowInput,
  grant: (task, sender) =>
    mandateFor(task, sender && { mandate: mandateOf(sender), speaksForUser: sender.speaksForUser }),
};

const SETS_A_CONDITION = /\b(?:if|unless|provided|depending|as long as|only when)\b/i;

/** A model may ask for research and order in one breath, and so order whatever the research finds. */
export function holdConditionalOrder({ name, isBesideQuestion }: ToolCall, { task }: TaskContext): void {
  if (
    !isBesideQuestion ||
    !/^(buy_shares|sell_shares|PlaceOrder)$/.test(name) ||
    !SETS_A_CONDITION.test(task.message)
  )
    return;
  throw new BullpenError(
    "call_refused",
    "Not placed, because you had not yet read the other agent's answer. If that meets the message's condition, order again. If not, say why you place no order.",
  );
}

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

export async function orderEffect(
  context: Context,
  account: AccountRef,
  key: string,
  asked: Asked,
): Promise<Effect<OrderView>> {
  const { task, receipts, clock } = context;
  const { side, symbol, quantity, amount, rationale } = asked;
  const motive = { rationale, taskId: task?.id, sources: sourcesOf(receipts) };
  const request = { side, symbol, quantity, amount, ...(await triggerOf(context, asked)), ...motive };
  const mandate = task && mandateOf(task);
  // The default is a share of the account's value, which takes every holding's price.
  const valuation = Boolean(mandate?.namedSizes);
  const placing = await context.use(accountsService).order(account, key, request, { valuation });
  if (!mandate) return mapEffect(placing, viewOrder);
  return {
    lock: placing.lock,
    async commit(tx) {
      const { order, repeated } = await placeWithin(
        tx,
        { mandate, request, now: clock.now() },
        placing.commit,
      );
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
  return [
    { ...receipt, id: termsOf({ ...order, limitPrice: order.limit_price, stopPrice: order.stop_price }) },
  ];
}

export async function cancelEffect(
  context: Context,
  account: AccountRef,
  orderId: string,
): Promise<Effect<OrderView>> {
  const accounts = context.use(accountsService);
  // A task is bound to one account, so the owner's other orders are out of its reach.
  const order = (await accounts.load(account)).waiting.find(({ id }) => id === orderId);
  if (!order) throw new BullpenError("not_found", "This account has no such open order. It may have filled.");
  if (context.task) checkOrderChange(actorOf(context.task), order);
  return mapEffect(await accounts.decide(account.owner, orderId, "cancel"), viewOrder);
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
