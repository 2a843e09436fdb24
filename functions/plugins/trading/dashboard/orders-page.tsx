import { Card, Choice, Empty, Loaded, More, Page, Time, useParam } from "bullpen-agency/dashboard";
import { useAccount } from "./account.tsx";
import { type Order, useAction, usePages } from "./client.ts";
import { ChangeOrder, NewOrder } from "./order-forms.tsx";
import { isWaiting, termsOf } from "./order-words.ts";
import { Rebalance } from "./rebalance-form.tsx";
import { OrderReceipt } from "./receipts.tsx";
import { RunLink, WaitingOrders } from "./waiting-orders.tsx";

const FILTERS = ["All", "Filled", "Cancelled", "Rejected"] as const;

export function OrdersPage() {
  const account = useAccount();
  const report = useAction("GetWholeAccount", { account });
  const actions = (
    <>
      {report.data && <Rebalance account={report.data} kind="" />}
      <NewOrder />
    </>
  );
  return (
    <Page title="Orders" about={`In the account “${account}”.`} actions={actions}>
      <Loaded from={report}>
        {(current) => (
          <>
            <WaitingOrders status="awaiting_approval" account={current} />
            <WaitingOrders status="open" account={current} />
            <ChangeOrder account={current} />
          </>
        )}
      </Loaded>
      <PastOrders account={account} />
    </Page>
  );
}

function PastOrders({ account }: { account: string }) {
  const listed = usePages(
    "ListOrders",
    { account },
    { items: ({ orders }) => orders, id: ({ order_id }) => order_id },
  );
  const [status, setStatus] = useParam("status");
  const filter = FILTERS.find((one) => one.toLowerCase() === status) ?? "All";
  const choose = (chosen: string) => setStatus(chosen === "All" ? undefined : chosen.toLowerCase());
  return (
    <Card
      title="Past orders"
      actions={<Choice label="Outcome" options={FILTERS} value={filter} onChange={choose} />}
    >
      <Loaded from={listed}>
        {(orders) => {
          const shown = orders.filter(
            (order) => !isWaiting(order) && (filter === "All" || order.status === status),
          );
          return shown.length ? (
            <ul class="receipts">
              {shown.map((order) => (
                <OrderReceipt key={order.order_id} order={order} facts={<History order={order} />} />
              ))}
            </ul>
          ) : (
            <Empty icon="list" title={listed.more ? `None among the latest ${orders.length}` : "None yet"}>
              An order shows here once it has filled or ended, with the reason.
            </Empty>
          );
        }}
      </Loaded>
      <More of={listed} />
    </Card>
  );
}

const History = ({ order }: { order: Order }) => (
  <>
    {order.trade && (order.limit_price ?? order.stop_price) && <span>{termsOf(order)}</span>}
    <span>
      Placed <Time iso={order.placed_at} ofPrice />
    </span>
    {order.trade && order.trade.time !== order.placed_at && (
      <span>
        Filled <Time iso={order.trade.time} ofPrice />
      </span>
    )}
    <RunLink order={order} />
  </>
);
