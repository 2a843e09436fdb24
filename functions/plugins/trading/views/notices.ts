// The notifications that an owner gets when an account changes.
import { isoTime, lines } from "../../../lib.ts";
import type { Announcement, Notice } from "../../notify/index.ts";
import type { Books } from "../ledger/books.ts";
import { stoppedAdvice } from "../ledger/last-prices.ts";
import type { Account, Order, Position } from "../ledger/records.ts";
import { type OrderView, type TradeView, viewOrder } from "./orders.ts";

export const TRADING_EVENTS = {
  "order.filled": "An order fills",
  "order.awaiting_approval": "An order waits for my approval",
  "order.ended": "An order ends without a fill",
  "holding.stopped": "A holding stops trading",
};

export const tradeLine = ({ side, quantity, symbol, price }: TradeView) =>
  `${side === "buy" ? "Bought" : "Sold"} ${quantity} ${symbol} at $${price}`;

export const orderLine = ({ side, amount, quantity, symbol }: OrderView) =>
  `${side} ${amount ? `$${amount} of` : quantity} ${symbol}`;

export function announcementsOf({ account, orders, lapsed, stopped }: Books): Announcement[] {
  const news = [...orders].filter(
    (order) => order.status === "filled" || order.status === "awaiting_approval" || lapsed.has(order),
  );
  // A plan has one notice for all its orders.
  const ofOrders = [...Map.groupBy(news, ({ planId, id }) => planId ?? id)].flatMap(
    ([key, together]): Announcement[] => {
      const [order] = together;
      if (!order) return [];
      const { status, taskId, planId } = order;
      return [
        {
          event: status === "filled" || status === "awaiting_approval" ? `order.${status}` : "order.ended",
          key,
          taskId: status === "filled" ? taskId : undefined,
          notice: () => (planId ? planNotice(order, together) : orderNotice(viewOrder(order))),
        },
      ];
    },
  );
  const ofHoldings = stopped.map(
    (holding): Announcement => ({
      event: "holding.stopped",
      key: `${account.id} ${holding.symbol} ${holding.pricedAt}`,
      notice: () => stoppedNotice(account, holding),
    }),
  );
  return [...ofOrders, ...ofHoldings];
}

function orderNotice(order: OrderView): Notice {
  const { trade, account, rationale, status } = order;
  const headline = status === "awaiting_approval" ? "Approval needed" : "Not filled";
  const [title, summary] = trade
    ? [tradeLine(trade), `$${trade.total} in the account ${account}. Price from: ${trade.source}.`]
    : [`${headline}: ${orderLine(order)}`, `In the account ${account}. ${order.reason}`];
  return { title, text: lines(summary, rationale), data: order, urgent: status === "awaiting_approval" };
}

/** Its data is that of its first order, as in any order's notice, and a line for each of its orders. */
function planNotice(first: Order, together: readonly Order[]): Notice {
  const view = viewOrder(first);
  const { trade, account, rationale, status, reason } = view;
  const orders = together
    .map(viewOrder)
    .map((order) => (order.trade ? tradeLine(order.trade) : orderLine(order)));
  const headline = status === "awaiting_approval" ? "Approval needed" : trade ? "Filled" : "Not filled";
  const summary = `In the account ${account}. ${trade ? `Prices from: ${trade.source}.` : reason}`;
  return {
    title: `${headline}: a rebalance of ${orders.length} ${orders.length === 1 ? "order" : "orders"}`,
    text: lines(summary, ...orders, rationale),
    data: { ...view, orders },
    urgent: status === "awaiting_approval",
  };
}

function stoppedNotice({ name: account }: Account, holding: Position): Notice {
  const { symbol, name, quantity, price, pricedAt } = holding;
  return {
    title: `${symbol} has stopped trading`,
    text: `In the account ${account}. ${stoppedAdvice(holding)}`,
    data: { account, symbol, name, quantity, price, as_of: isoTime(pricedAt) },
  };
}
