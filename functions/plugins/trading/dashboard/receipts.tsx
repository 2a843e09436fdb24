// Trades and orders as they are shown. These need no server, so a card in a chat can draw them too.
import { Badge, dollars, plural, ScopeTag, Time } from "bullpen-agency/dashboard";
import type { ComponentChildren } from "preact";
import type { Order, WaitingOrder } from "./client.ts";
import { costOf, isWaiting, latestOf, reasonOf, termsOf, tradeWords } from "./order-words.ts";

interface Extras {
  /** The account's present name. An order has the one from when it was last saved. */
  account?: string | null | undefined;
  /** More facts, such as a link. */
  facts?: ComponentChildren;
  actions?: ComponentChildren;
}

export function TradeReceipt({ trade, account, facts }: { trade: NonNullable<Order["trade"]> } & Extras) {
  return (
    <li class="receipt">
      <div>
        <p class="row">
          <Badge value="filled" tone="good" />
          <strong>{tradeWords(trade)}</strong>
          <ScopeTag name={account ?? undefined} />
        </p>
        <p class="muted verbatim">{trade.rationale}</p>
        {facts && <p class="muted fine facts">{facts}</p>}
      </div>
      <div class="amount">
        <strong>{dollars(trade.total)}</strong>
        <small class="muted">{trade.source}</small>
      </div>
    </li>
  );
}

export function OrderReceipt({ order, account, facts, actions }: { order: WaitingOrder } & Extras) {
  if (order.trade)
    return <TradeReceipt trade={order.trade} account={account ?? order.account} facts={facts} />;
  const waits = isWaiting(order);
  const cost = waits && costOf(order);
  return (
    <li class="receipt">
      <div>
        <p class="row">
          <Badge value={order.status} />
          <strong>{termsOf(order)}</strong>
          <ScopeTag name={account ?? order.account} />
        </p>
        {(cost || !waits) && <p>{cost || reasonOf(order)}</p>}
        <p class="muted verbatim">{order.rationale}</p>
        <p class="muted fine facts">
          {order.status === "awaiting_approval" && order.latest && <span>{latestOf(order)}</span>}
          {order.rebalance_id && <span>Part of a rebalance</span>}
          {waits && order.exit_of && <span>An exit of a bracket: if one fills, the other ends</span>}
          <Times order={order} />
          {facts}
        </p>
      </div>
      {actions && <div class="row">{actions}</div>}
    </li>
  );
}

/** The orders of one rebalance, which are approved, filled and cancelled together. */
export function PlanReceipt({ orders, account, facts, actions }: { orders: WaitingOrder[] } & Extras) {
  const [first] = orders;
  if (!first) return null;
  const dollarsOf = (order: WaitingOrder) => order.amount ?? order.estimate?.total;
  const totalOf = (side: string) =>
    orders.reduce((sum, order) => sum + (order.side === side ? Number(dollarsOf(order)) : 0), 0);
  // A side is left out if it is empty, or if the price of one of its orders is not known.
  const moves = ["sell", "buy"]
    .filter((side) => totalOf(side) > 0)
    .map((side) => `${side}s about ${dollars(totalOf(side))}`);
  return (
    <li class="receipt">
      <div>
        <p class="row">
          <Badge value={first.status} />
          <strong>Rebalance in {plural(orders.length, "order")}</strong>
          <ScopeTag name={account ?? first.account} />
        </p>
        <ul class="plan">
          {orders.map((order) => (
            <li key={order.order_id}>{termsOf(order)}</li>
          ))}
        </ul>
        {!isWaiting(first) && <p>{reasonOf(first)}</p>}
        {isWaiting(first) && moves.length > 0 && (
          <p>
            It {moves.join(" and ")}. It is sized again when it fills, and spends no more than the account’s
            free cash and what it sells.
          </p>
        )}
        <p class="muted verbatim">{first.rationale}</p>
        <p class="muted fine facts">
          <Times order={first} />
          {facts}
        </p>
      </div>
      {actions && <div class="row">{actions}</div>}
    </li>
  );
}

export function Times({ order }: { order: Pick<Order, "status" | "fills_after" | "expires_at"> }) {
  return (
    <>
      {order.fills_after && (
        <span>
          Can fill from <Time iso={order.fills_after} ofPrice />
        </span>
      )}
      {order.expires_at && (
        <span>
          {order.status === "open" ? "Expires" : "Lapses"} <Time iso={order.expires_at} />
        </span>
      )}
    </>
  );
}

/** Each order alone, but those of a rebalance together. */
export const byPlan = <One extends Order>(orders: readonly One[]) =>
  [...Map.groupBy(orders, (order) => `${order.rebalance_id ?? order.order_id} ${order.status}`).values()] as [
    One,
    ...One[],
  ][];
