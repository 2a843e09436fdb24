import {
  Badge,
  Card,
  dollars,
  Loaded,
  Notice,
  Page,
  percent,
  ratio,
  Stat,
  signedDollars,
  signedPercent,
  trend,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import { useAccount } from "./account.tsx";
import { AccountButtons } from "./account-buttons.tsx";
import { Activity } from "./activity.tsx";
import { type Account, type Order, type Reply, useAction } from "./client.ts";
import { Holdings } from "./holdings.tsx";
import { Performance } from "./performance.tsx";
import { OrderReceipt } from "./receipts.tsx";

const MARKETS = { live: "live prices", simulated: "simulated prices", files: "prices from files" };

export function PortfolioPage() {
  const account = useAccount();
  return <Portfolio key={account} account={account} />;
}

function Portfolio({ account }: { account: string | undefined }) {
  const report = useAction("GetWholeAccount", { account });
  const performance = useAction("GetValueSeries", { account }, () => 60_000);
  const [until, setUntil] = useState<string>();
  const { data } = report;
  const warnings = new Set([...(data?.warnings ?? []), ...(performance.data?.warnings ?? [])]);
  const about = data && (
    <span class="row">
      Paper account “{data.account}”
      <Badge value={MARKETS[data.market]} tone={data.market === "live" ? "good" : "warn"} />
      {data.rules.paused && <Badge value="trading paused" tone="bad" />}
    </span>
  );
  return (
    <Page title="Portfolio" about={about} actions={<AccountButtons account={account} />}>
      <Loaded from={report}>
        {(current) => (
          <>
            {[...warnings].map((warning) => (
              <Notice key={warning} tone="warn">
                {warning}
              </Notice>
            ))}
            <Figures account={current} performance={performance.data} />
            <Performance from={performance} onPickDay={setUntil} />
            <Orders title="Waiting for your approval" status="awaiting_approval" account={current} />
            <Holdings account={current} />
            <Orders title="Open orders" status="open" account={current} />
            <Activity account={account} until={until} onUntil={setUntil} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Figures({
  account,
  performance,
}: {
  account: Account;
  performance: Reply<"GetValueSeries"> | undefined;
}) {
  const { total_return, benchmark_return, max_drawdown, sharpe } = performance ?? {};
  const shown = (value: number | null | undefined, format: (value: number) => string) =>
    typeof value === "number" ? format(value) : "–";
  const held = account.cash !== account.available_cash;
  return (
    <dl class="stats">
      <Stat
        label="Total value"
        value={dollars(account.total_value)}
        note={<span class={trend(account.profit_loss)}>{signedDollars(account.profit_loss)} in all</span>}
      />
      <Stat
        label="Return"
        value={shown(total_return, signedPercent)}
        tone={trend(total_return ?? 0)}
        note={`SPY ${shown(benchmark_return, signedPercent)}`}
      />
      <Stat
        label="Cash"
        value={dollars(account.cash)}
        note={held ? `${dollars(account.available_cash)} available` : "All available"}
      />
      <Stat
        label="Deepest fall"
        value={shown(max_drawdown, percent)}
        note={`Sharpe ratio ${shown(sharpe, ratio)}`}
      />
    </dl>
  );
}

function Orders({ title, status, account }: { title: string; status: Order["status"]; account: Account }) {
  const orders = account.open_orders.filter((order) => order.status === status);
  if (orders.length === 0) return null;
  return (
    <Card title={title}>
      <ul class="receipts">
        {orders.map((order) => (
          <OrderReceipt key={order.order_id} order={order} linked />
        ))}
      </ul>
    </Card>
  );
}
