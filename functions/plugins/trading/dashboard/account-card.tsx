// GetAccount inside a chat host.
import {
  Badge,
  Card,
  type CardProps,
  dollars,
  plural,
  Stat,
  signedDollars,
  trend,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import { CardHeading } from "./card-heading.tsx";
import type { Reply } from "./client.ts";
import { Holdings } from "./holdings.tsx";
import { byPlan } from "./receipts.tsx";
import { Decision } from "./waiting-orders.tsx";

/** A long list would push the conversation off the screen. */
const FIRST_SHOWN = { holdings: 8, plans: 3 };

export default function AccountCard({ reply: account, repliedAt }: CardProps<Reply<"GetAccount">>) {
  const { cash, available_cash, profit_loss, holdings_left_out } = account;
  const [showsAll, setShowsAll] = useState(false);
  const holdings = account.holdings
    .toSorted((left, right) => Number(right.value) - Number(left.value))
    .slice(0, showsAll ? undefined : FIRST_SHOWN.holdings);
  const plans = byPlan(account.open_orders)
    .toSorted(([left], [right]) => Number(left.status === "open") - Number(right.status === "open"))
    .slice(0, showsAll ? undefined : FIRST_SHOWN.plans);
  const hidden = Object.entries({
    holding: account.holdings.length - holdings.length,
    order: account.open_orders.length - plans.flat().length,
  }).flatMap(([noun, count]) => (count ? plural(count, `more ${noun}`) : []));
  return (
    <>
      <CardHeading title="Portfolio" of={account} repliedAt={repliedAt}>
        {account.rules.paused && <Badge value="trading paused" tone="bad" />}
      </CardHeading>
      <dl class="stats">
        <Stat label="Total value" value={dollars(account.total_value)} />
        <Stat label="Profit or loss" value={signedDollars(profit_loss)} tone={trend(profit_loss)} />
        <Stat
          label="Cash"
          value={dollars(cash)}
          note={cash !== available_cash && `${dollars(available_cash)} available`}
        />
      </dl>
      <Holdings account={{ ...account, holdings }} />
      {holdings_left_out && (
        <p class="muted">
          The dashboard also lists {plural(holdings_left_out.count, "smaller holding")}, worth{" "}
          {dollars(holdings_left_out.value)}.
        </p>
      )}
      {plans.length > 0 && (
        <Card title="Waiting orders">
          <ul class="receipts">
            {plans.map((orders) => (
              <Decision key={orders[0].order_id} orders={orders} />
            ))}
          </ul>
        </Card>
      )}
      {hidden.length > 0 && (
        <button type="button" class="small" onClick={() => setShowsAll(true)}>
          Show {hidden.join(" and ")}
        </button>
      )}
    </>
  );
}
