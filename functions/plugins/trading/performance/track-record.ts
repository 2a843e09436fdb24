import type { Platform } from "../../../lib.ts";
import { dateOf } from "../../market/index.ts";
import { accountsService } from "../accounts/service.ts";
import { withoutClaims } from "../journal/quoting.ts";
import { type CurrentAccount, whyWrongMarket } from "../ledger/market-facts.ts";
import { accountRecords } from "../ledger/records.ts";
import { type Performance, performanceOf } from "./performance.ts";
import { type TradeResult, tradeResults } from "./trade-results.ts";

const LISTED = 5;

/**
 * A few lines on how the account has done, for the Trader to learn from. They are worked out once a
 * day and kept on the account, so that other tasks pay nothing for them.
 */
export async function trackRecord(platform: Platform, current: CurrentAccount): Promise<string | undefined> {
  const { account, facts } = current;
  const date = dateOf(facts.now);
  if (!account.market || dateOf(account.start.time) >= date || whyWrongMarket(account, facts))
    return undefined;
  if (account.trackRecord?.date === date) return account.trackRecord.text;

  const accounts = platform.use(accountsService);
  const performance = await performanceOf(platform, current);
  const from = account.start.sequence + 1;
  const { records } = await accounts.entries(account, { from, limit: 4 * LISTED });
  const text = summarize(performance, await tradeResults(accounts.market, records));
  await platform.store.transact(
    async (tx) => {
      const latest = await tx.get(accountRecords, account.id);
      if (latest?.start.sequence === account.start.sequence)
        tx.put(accountRecords, { ...latest, trackRecord: { date, text } });
    },
    { lock: account.id },
  );
  return text;
}

const percent = (value: number | null) =>
  value === null ? "unknown" : `${(Math.round(value * 1000) / 10).toFixed(1)}%`;

function summarize(performance: Performance, trades: readonly TradeResult[]): string {
  const { series, total_return, benchmark_return, max_drawdown, holdings } = performance;
  const results = holdings.slice(0, LISTED).map(({ symbol, profit_loss }) => `${symbol} ${profit_loss}`);
  return [
    `Record since ${series[0]?.date}: return ${percent(total_return)}, SPY ${percent(benchmark_return)}, ` +
      `deepest fall ${percent(max_drawdown)}. Largest results in dollars: ${results.join(", ") || "none"}`,
    ...trades
      .slice(0, LISTED)
      .map(
        ({ time, side, symbol, change_since, rationale = "" }) =>
          `- ${time.slice(0, 10)} ${side} ${symbol}, price ${percent(change_since)} since: ${JSON.stringify(withoutClaims(rationale, 120))}`,
      ),
  ].join("\n");
}
