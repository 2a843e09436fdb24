// A few months of made-up use. It goes through the real actions, engine and ledger, on a clock that starts in the past.

import type { ActionClient } from "../cli/client.ts";
import { type Clock, DAY_MS, systemClock } from "../core/clock.ts";
import type { TaskView } from "../plugins/tasks/index.ts";

const DAYS = 150;
/** The conversation that the dashboard opens with. */
const DASHBOARD_CHAT = "dashboard";

const ORDERS: readonly [daysAgo: number, message: string][] = [
  [149, "Research Microsoft and buy 5 shares because its cloud contracts give years of visible revenue."],
  [
    146,
    "Research Apple and buy 7 shares because services keep growing while the buyback shrinks the share count.",
  ],
  [131, "Research Nvidia and buy 12 shares because orders for data-centre chips still outrun supply."],
  [112, "Buy 0.012 Bitcoin because a small position spreads the risk beyond large technology companies."],
  [94, "Research Amazon and buy 6 shares because retail margins have widened for four quarters."],
  [85, "Decide whether to buy $900 of TSLA."],
  [77, "Sell 4 Nvidia because the position has outgrown its share of the account."],
  [58, "Research GOOGL and buy 7 shares because it is the cheapest of the large platforms on earnings."],
  [41, "Sell 3 Apple because phone sales have slowed and the price does not reflect it."],
  [23, "Research Microsoft and buy 2 shares because the pullback left the case for it unchanged."],
  [9, "Sell 0.004 Bitcoin because the strategy keeps a tenth of the account in cash."],
];

const STRATEGY =
  "[demo] Hold a few large, profitable companies for years. Research each one before buying, keep any position under a third of the account, and keep about a tenth in cash.";

/** Runs at the real pace, some time behind, and only ever jumps forward. */
export class PastClock implements Clock {
  #behindMs: number;
  readonly after = systemClock.after;

  constructor(daysAgo = DAYS) {
    this.#behindMs = daysAgo * DAY_MS;
  }

  now(): number {
    return systemClock.now() - this.#behindMs;
  }

  get isPast(): boolean {
    return this.#behindMs > 0;
  }

  skip(ms: number): void {
    this.#behindMs = Math.max(0, this.#behindMs - ms);
  }

  skipTo(daysAgo: number): void {
    this.#behindMs = Math.min(this.#behindMs, daysAgo * DAY_MS);
  }
}

/** Near enough to fire, and recent enough to still be listed. */
const EARLY_ALERTS = {
  daysAgo: 77,
  all: [
    { symbol: "NVDA", change_percent: 2, message: "[demo] Check the position's size." },
    { symbol: "AMZN", change_percent: 1 },
  ],
};

const ALERTS = [
  { symbol: "BTC-USD", change_percent: 15 },
  { symbol: "AAPL", change_percent: 12, direction: "up", message: "[demo] Think about taking some profit." },
  {
    symbol: "MSFT",
    change_percent: -10,
    recipient: "Trader",
    message: "[demo] Decide whether to buy $500 of MSFT.",
    allow: { buy: 500, symbols: ["MSFT"] },
  },
];

/**
 * Leaves the clock at the present, and the desk with something on every page. `tick` does the background work,
 * such as checking alerts, which would otherwise miss the days that are skipped.
 */
export async function makeHistory(
  call: ActionClient,
  clock: PastClock,
  tick: () => Promise<unknown>,
): Promise<void> {
  async function chat(message: string, conversation_id: string): Promise<void> {
    const task = await call<TaskView>("Chat", { message, conversation_id });
    if (task.status !== "completed") throw new Error(`A task of the demo ended as ${task.status}.`);
  }

  await call("SetStrategy", { strategy: STRATEGY });
  await call("MoveFunds", { amount: 5000, note: "[demo] Starting deposit" });
  for (const [daysAgo, message] of ORDERS) {
    clock.skipTo(daysAgo);
    await tick();
    if (daysAgo === EARLY_ALERTS.daysAgo) for (const alert of EARLY_ALERTS.all) await call("SetAlert", alert);
    await chat(message, `demo-${daysAgo}`);
  }
  clock.skipTo(0.01);
  await chat("Backtest 60% SPY, 20% Microsoft and 20% Apple.", "demo-backtest");
  await chat("What do I hold now?", DASHBOARD_CHAT);
  await chat(
    "Decide whether to buy $700 of GOOGL because its sales keep growing faster than its price.",
    "demo-decision",
  );
  await chat("Research Amazon and buy 3 shares if the news is good.", DASHBOARD_CHAT);
  await call("SetRules", { approval_above: 1000, max_position: 0.33 });
  await chat(
    "Research META and buy 2 shares because advertising is growing faster than its costs.",
    "demo-approval",
  );
  clock.skipTo(0);
  await call("PlaceOrder", {
    side: "buy",
    symbol: "TSLA",
    quantity: 2,
    limit_price: 150,
    rationale: "[demo] Worth owning only after a deep fall.",
  });
  for (const alert of ALERTS) await call("SetAlert", alert);
  await call("SetSchedule", {
    name: "[demo] Morning review",
    recipient: "Trader",
    message: "Review what the account holds against its strategy.",
    cron: "45 9 * * MON-FRI",
    time_zone: "America/New_York",
    only_while_market_open: true,
  });
}
