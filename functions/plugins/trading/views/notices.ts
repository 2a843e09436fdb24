// The notifications that an owner gets when an account changes.
import { isoTime, lines } from "../../../lib.ts";
import type { Announcement, Notice } from "../../notify/index.ts";
import type { Books } from "../ledger/books.ts";
import { stoppedAdvice } from "../ledger/last-prices.ts";
import type { Account, Position } from "../ledger/records.ts";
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
  const ofOrders = [...orders].flatMap((order): Announcement[] => {
    const { status, id: key, taskId } = order;
    const isNews = status === "filled" || status === "awaiting_approval";
    if (!isNews && !lapsed.has(order)) return [];
    return [
      {
        event: isNews ? `order.${status}` : "order.ended",
        key,
        taskId: status === "filled" ? taskId : undefined,
        notice: () => orderNotice(viewOrder(order)),
      },
    ];
  });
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

function stoppedNotice({ name: account }: Account, holding: Position): Notice {
  const { symbol, name, quantity, price, pricedAt } = holding;
  return {
    title: `${symbol} has stopped trading`,
    text: `In the account ${account}. ${stoppedAdvice(holding)}`,
    data: { account, symbol, name, quantity, price, as_of: isoTime(pricedAt) },
  };
}
