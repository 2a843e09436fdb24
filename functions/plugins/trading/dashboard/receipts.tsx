import { Badge, count, dollars, JobButton, pathTo, price, Time } from "bullpen-agency/dashboard";
import { call, type Order, useAction } from "./client.ts";

export function TradeReceipt({ trade }: { trade: NonNullable<Order["trade"]> }) {
  return (
    <li class="receipt">
      <div>
        <p class="row">
          <Badge value="filled" tone="good" />
          <strong>
            {trade.side === "buy" ? "Bought" : "Sold"} {count(trade.quantity)} {trade.symbol} at{" "}
            {price(trade.price)}
          </strong>
        </p>
        <p class="muted verbatim">{trade.rationale}</p>
      </div>
      <div class="amount">
        <strong>{dollars(trade.total)}</strong>
        <small class="muted">{trade.source}</small>
      </div>
    </li>
  );
}

function termsOf(order: Order): string {
  const { side, symbol, quantity, amount, limit_price, stop_price, trail_percent, take_profit, stop_loss } =
    order;
  const size = quantity
    ? `${quantity === "all" ? quantity : count(quantity)} `
    : amount
      ? `${dollars(amount)} of `
      : "";
  return [
    `${side === "buy" ? "Buy" : "Sell"} ${size}${symbol}`,
    stop_price && `stop ${price(stop_price)}`,
    limit_price && `limit ${price(limit_price)}`,
    trail_percent && `trailing by ${trail_percent}%`,
    take_profit && `then take profit at ${price(take_profit)}`,
    stop_loss && `then stop loss at ${price(stop_loss)}`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** Nobody should approve a number of shares without seeing the money. */
function Estimate({ symbol, quantity }: { symbol: string; quantity: string }) {
  const { data: quote } = useAction("GetQuote", { symbol });
  return (
    quote && (
      <span>
        About {dollars(Number(quote.price) * Number(quantity))} at {price(quote.price)} each
      </span>
    )
  );
}

/** An order that has not filled, with what its owner can still do about it. */
export function OrderReceipt({ order, linked }: { order: Order; linked?: boolean }) {
  const { order_id, status, task_id } = order;
  const waits = status === "open" || status === "awaiting_approval";
  const cancel = () => call("CancelOrder", { order_id });
  const approve = (request_id: string) => call("ApproveOrder", { order_id, request_id });
  return (
    <li class="receipt">
      <div>
        <p class="row">
          <Badge value={status} tone={status === "filled" ? "good" : undefined} />
          <strong>{termsOf(order)}</strong>
        </p>
        <p class="verbatim">{order.rationale}</p>
        <p class="muted fine facts">
          {/* A waiting order's reason is written for a model. */}
          {!waits && <span>{order.reason}</span>}
          {status === "awaiting_approval" && order.quantity && (
            <Estimate symbol={order.symbol} quantity={order.quantity} />
          )}
          {waits && order.rebalance_id && (
            <span>An estimate in a rebalance, which is approved or cancelled whole</span>
          )}
          {waits && order.exit_of && <span>An exit of a bracket: if one fills, the other ends</span>}
          {order.fills_after && (
            <span>
              Can fill from <Time iso={order.fills_after} />
            </span>
          )}
          {order.expires_at && (
            <span>
              Lapses <Time iso={order.expires_at} />
            </span>
          )}
          {linked && task_id && <a href={pathTo("runs", task_id)}>View run</a>}
        </p>
      </div>
      <div class="row">
        {status === "open" && (
          <JobButton job={cancel}>{order.rebalance_id ? "Cancel rebalance" : "Cancel order"}</JobButton>
        )}
        {status === "awaiting_approval" && (
          <>
            <JobButton job={cancel}>Decline</JobButton>
            <JobButton kind="primary" job={approve}>
              Approve
            </JobButton>
          </>
        )}
      </div>
    </li>
  );
}
