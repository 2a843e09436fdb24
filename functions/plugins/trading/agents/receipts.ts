import {
  type CommitContext,
  isUnsettled,
  type OwnerContext,
  type Reader,
  type Receipt,
  type TaskViewPart,
  z,
} from "../../../lib.ts";
import { findAccount } from "../accounts/names.ts";
import { accountsService } from "../accounts/service.ts";
import { Books } from "../ledger/books.ts";
import { type Motive, type Order, orderRecords } from "../ledger/records.ts";
import { cancelOrder, mayYetFill } from "../orders/cancel.ts";
import { orderLine, tradeLine } from "../views/notices.ts";
import { type OrderView, orderView, type TradeView, tradeView, viewOrder } from "../views/orders.ts";

const MAX_SOURCES = 5;
const MAX_URL_LENGTH = 500;

export function orderReceipt(order: OrderView): Receipt {
  const [kind, data] = order.trade ? ["trade", order.trade] : ["order", order];
  return { kind, id: order.order_id, data, keepsTrace: true };
}

/** True for any order, whether it filled, waits or was rejected. */
export const isOrderReceipt = ({ kind }: Receipt) => kind === "trade" || kind === "order";

/** The last pages that the task read before it placed the order. */
export function sourcesOf(receipts: readonly Receipt[]): Motive["sources"] {
  const sources = receipts
    .filter(({ kind, id }) => kind === "source" && id.length <= MAX_URL_LENGTH)
    .sort((one, other) => Number(one.data.read === true) - Number(other.data.read === true))
    .map(({ data }) => ({ url: String(data.url), title: String(data.title) }));
  return sources.length ? sources.slice(-MAX_SOURCES) : undefined;
}

function unsettledIds(receipts: readonly Receipt[]): string[] {
  const mayChange = (order: Receipt["data"]) =>
    order.status === "open" || order.status === "awaiting_approval" || mayYetFill(order);
  return receipts.filter(({ kind, data }) => kind === "order" && mayChange(data)).map(({ id }) => id);
}

/** Up-to-date receipts. A filled order gives two: one replaces its old receipt, and one is the trade. */
async function latestReceipts(ids: readonly string[], known: Iterable<Order>, reader: Reader) {
  const byId = new Map([...known].map((order) => [order.id, order]));
  const orders = await Promise.all(ids.map((id) => byId.get(id) ?? reader.get(orderRecords, id)));
  // A plan may have gained orders when it was sized again.
  const gained = orders
    .flatMap((order) => (order?.plan && order.ledTo) || [])
    .filter((id) => !ids.includes(id));
  orders.push(...(await Promise.all(gained.map((id) => byId.get(id) ?? reader.get(orderRecords, id)))));
  return orders.flatMap((order): Receipt | Receipt[] => {
    if (!order) return [];
    const view = viewOrder(order);
    const receipt = orderReceipt(view);
    return view.trade ? [{ ...receipt, kind: "order", data: view }, receipt] : receipt;
  });
}

/** Cancels the task's waiting orders. Like `refreshReceipts`, it reads nothing unless one was waiting. */
export async function withdrawReceipts(receipts: readonly Receipt[], context: CommitContext & OwnerContext) {
  const { tx } = context;
  const ids = unsettledIds(receipts);
  if (!ids.length) return [];
  const accounts = context.use(accountsService);
  const { kind, calendar, now } = accounts.market;
  const books = new Books(await findAccount(tx, { owner: context.owner, scope: context.scope }, now()));
  // Newest first, or cancelling a sale would end the buy that counts on it with a misleading reason.
  for (const order of books.account.waiting.toReversed()) {
    const isTasks = ids.includes(order.id) && !order.outlivesTask;
    // Cancelling one order of a plan has ended the others.
    if (isTasks && order.status !== "cancelled")
      cancelOrder(books, order, "Its task was cancelled.", { kind, calendar, now: now() });
  }
  const latest = await latestReceipts(ids, books.orders, tx);
  await accounts.save(tx, books);
  return latest;
}

export async function refreshReceipts(receipts: readonly Receipt[], context: OwnerContext) {
  const ids = unsettledIds(receipts);
  if (!ids.length) return [];
  const ref = { owner: context.owner, scope: context.scope };
  const accounts = context.use(accountsService);
  const stored = await findAccount(context.store, ref, accounts.market.now());
  // The orders of a deleted account have all ended, and those of its tasks are kept.
  const account = stored.isDeleted ? stored : (await accounts.settled(stored, { valuation: false })).account;
  return latestReceipts(ids, account.waiting, context.store);
}

const fields = z.object({
  trades: z
    .array(tradeView)
    .describe("Receipts from the ledger. A trade that is not listed here did not happen."),
  orders: z.array(orderView).describe("Orders that have not filled."),
});
export type TradesAndOrders = z.infer<typeof fields>;

/** What a task shows of its trades and orders. */
export const tradesAndOrders: TaskViewPart<typeof fields> = {
  fields,
  receiptKinds: ["trade", "order"],
  read(receipts) {
    const dataOf = <Data>(wanted: string) =>
      receipts.filter(({ kind }) => kind === wanted).map(({ data }) => data as Data);
    const orders = dataOf<OrderView>("order").filter(({ status }) => status !== "filled");
    return { trades: dataOf<TradeView>("trade"), orders };
  },
  next({ trades, orders }, whole) {
    const omitted = whole.trades.length - trades.length;
    return [
      orders.length > 0 && "say where each order in orders stands, and ",
      trades.length
        ? "report the trades listed in trades, and no others"
        : "claim no trade, as this task made none",
      omitted > 0 && `; ListTransactions has the ${omitted} that did not fit`,
    ]
      .filter(Boolean)
      .join("");
  },
  summary({ trades, orders }, { work }) {
    // A delegated task that is still running may yet trade.
    const hasNone = trades.length === 0 && !work.children.some(isUnsettled);
    return [
      ...(hasNone ? [{ text: "No trades." }] : []),
      ...trades.map((trade) => ({
        text: `${tradeLine(trade)}, total $${trade.total} (${trade.source}).`,
        noticeKey: trade.id,
      })),
      ...orders.map((order) => ({
        text: `Order to ${orderLine(order)}: ${order.status.replace("_", " ")}. ${order.reason ?? ""}`.trim(),
      })),
    ];
  },
};
