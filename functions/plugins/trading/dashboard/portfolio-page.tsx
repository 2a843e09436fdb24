import {
  Badge,
  dollars,
  Loaded,
  Notice,
  orDash,
  Page,
  pathTo,
  percent,
  ratio,
  Stat,
  signedDollars,
  signedPercent,
  trend,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import { useChosenAccount } from "./account.tsx";
import { MoveFunds, NewAccount } from "./account-buttons.tsx";
import { Activity } from "./activity.tsx";
import { AdjustHolding } from "./adjust-form.tsx";
import { type Account, type Reply, useAction } from "./client.ts";
import { Holdings } from "./holdings.tsx";
import { ChangeOrder, NewOrder } from "./order-forms.tsx";
import { Performance } from "./performance.tsx";
import { Rebalance } from "./rebalance-form.tsx";
import { WaitingOrders } from "./waiting-orders.tsx";

const MARKETS = { live: "live prices", simulated: "simulated prices", files: "prices from files" };

export function PortfolioPage() {
  const { account, account_id } = useChosenAccount();
  return <Portfolio key={account_id} account={account} />;
}

function Portfolio({ account }: { account: string }) {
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
  const actions = (
    <>
      <NewAccount kind="wide-only" />
      <MoveFunds />
      <NewOrder />
    </>
  );
  return (
    <Page title="Portfolio" about={about} actions={actions}>
      <Loaded from={report}>
        {(current) => (
          <>
            {[...warnings].map((warning) => (
              <Notice key={warning} tone="warn">
                {warning}
              </Notice>
            ))}
            <Figures account={current} performance={performance.data} />
            <WaitingOrders status="awaiting_approval" account={current} />
            <Performance from={performance} onPickDay={setUntil} />
            <Holdings
              account={current}
              actions={<HoldingButtons account={current} />}
              whenEmpty={<FirstSteps />}
            />
            <WaitingOrders status="open" account={current} />
            <ChangeOrder account={current} />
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
        value={orDash(total_return, signedPercent)}
        tone={trend(total_return ?? 0)}
        note={`SPY ${orDash(benchmark_return, signedPercent)}`}
      />
      <Stat
        label="Cash"
        value={dollars(account.cash)}
        note={held ? `${dollars(account.available_cash)} available` : "All available"}
      />
      <Stat
        label="Deepest fall"
        value={orDash(max_drawdown, percent)}
        note={`Sharpe ratio ${orDash(sharpe, ratio)}`}
      />
    </dl>
  );
}

const HoldingButtons = ({ account }: { account: Account }) => (
  <>
    {account.holdings.length > 0 && <AdjustHolding account={account} />}
    <Rebalance account={account} />
  </>
);

const FirstSteps = () => (
  <>
    Place an order, <a href={pathTo("accounts")}>import what you own</a>, or{" "}
    <a href={pathTo("chat")}>ask the team</a> to find something worth buying.
  </>
);
