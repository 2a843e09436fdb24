// Receipts with what their owner can still do. Each button names the order, and so acts in the order's own account.
import { Card, isCard, JobButton, pathTo } from "bullpen-agency/dashboard";
import type { ComponentChildren } from "preact";
import type { TradesAndOrders } from "../index.ts";
import { type Account, call, type Order, useAction, type WaitingOrder } from "./client.ts";
import { ChangeButton } from "./order-forms.tsx";
import { isWaiting, outcomeOf } from "./order-words.ts";
import { byPlan, OrderReceipt, PlanReceipt, TradeReceipt } from "./receipts.tsx";

const TITLES = { awaiting_approval: "Waiting for your approval", open: "Open orders" };

export function WaitingOrders({ status, account }: { status: keyof typeof TITLES; account: Account }) {
  const orders = account.open_orders.filter((order) => order.status === status);
  if (orders.length === 0) return null;
  return (
    <Card title={TITLES[status]}>
      <ul class="receipts">
        {byPlan(orders).map((together) => {
          const [order] = together;
          const change = status === "open" && !order.rebalance_id && <ChangeButton order={order} />;
          return (
            <Decision
              key={order.order_id}
              orders={together}
              facts={<RunLink order={order} />}
              more={change}
            />
          );
        })}
      </ul>
    </Card>
  );
}

export const RunLink = ({ order: { task_id } }: { order: Order }) =>
  task_id && <a href={pathTo("runs", task_id)}>View run</a>;

export function TaskReceipts({
  task,
}: {
  task: TradesAndOrders & { status: string; account: string | null };
}) {
  const { trades, orders, status, account } = task;
  const current = useAction("GetWholeAccount", account && orders.some(isWaiting) ? { account } : null);
  const detailed = (together: [Order, ...Order[]]): [WaitingOrder, ...WaitingOrder[]] => {
    const [{ order_id, rebalance_id, status: shown }] = together;
    const [first, ...others] = (current.data?.open_orders ?? []).filter(
      (one) =>
        one.status === shown &&
        (rebalance_id ? one.rebalance_id === rebalance_id : one.order_id === order_id),
    );
    return first ? [first, ...others] : together;
  };
  return (
    <>
      {status === "cancelled" && trades.length > 0 && (
        <li class="muted">These trades had already been made.</li>
      )}
      {trades.map((trade) => (
        <TradeReceipt key={trade.id} trade={trade} account={account} />
      ))}
      {byPlan(orders).map((together) => (
        <Decision key={together[0].order_id} orders={detailed(together)} account={account} />
      ))}
    </>
  );
}

interface DecisionProps {
  orders: [WaitingOrder, ...WaitingOrder[]];
  account?: string | null;
  facts?: ComponentChildren;
  more?: ComponentChildren;
}

export function Decision({ orders, more, ...extras }: DecisionProps) {
  const [order] = orders;
  const { order_id, status, rebalance_id } = order;
  const button = (asked: "approve" | "cancel", label: string) => (
    <JobButton
      kind={asked === "approve" ? "primary" : undefined}
      draft={`${asked} ${order_id}`}
      job={(request_id) =>
        call(asked === "approve" ? "ApproveOrder" : "CancelOrder", { order_id, request_id })
      }
      outcome={(after) => outcomeOf(asked, after)}
    >
      {label}
    </JobButton>
  );
  const actions = isWaiting(order) && (
    <>
      {isCard() && status === "awaiting_approval" && (
        <a href={pathTo("portfolio")}>Decide in the dashboard</a>
      )}
      {more}
      {button("cancel", status === "open" ? `Cancel ${rebalance_id ? "rebalance" : "order"}` : "Decline")}
      {status === "awaiting_approval" && button("approve", "Approve")}
    </>
  );
  return rebalance_id ? (
    <PlanReceipt orders={orders} actions={actions} {...extras} />
  ) : (
    <OrderReceipt order={order} actions={actions} {...extras} />
  );
}
