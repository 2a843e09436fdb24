// What the facts lack for an account, or for one of its symbols.
import { BullpenError } from "../../../lib.ts";
import { type Bar, dateOf, type Quote } from "../../market/index.ts";
import type { Facts } from "./facts.ts";
import type { Account } from "./records.ts";

export function quoteIn(facts: Facts, symbol: string): Quote | undefined {
  const quote = facts.quotes.get(symbol);
  return quote instanceof BullpenError ? undefined : quote;
}

export function barsIn(facts: Facts, symbol: string): Bar[] {
  const bars = facts.bars.get(symbol);
  return Array.isArray(bars) ? bars : [];
}

/** Why this market's prices mean nothing for the account, if that is so. */
export function wrongMarket(
  account: Account,
  { kind, now }: Pick<Facts, "kind" | "now">,
): string | undefined {
  if (account.market && account.market !== kind) {
    return (
      `This account's market is "${account.market}" and the server's is "${kind}". ` +
      "Use another account, reset this one, or change BULLPEN_MARKET back."
    );
  }
  if (kind !== "live" && account.latestEntryAt > now && dateOf(account.latestEntryAt) > dateOf(now)) {
    return (
      `This account has history up to ${dateOf(account.latestEntryAt)}, and the market's clock says ` +
      `${dateOf(now)}. Use another account, reset this one, or move BULLPEN_CLOCK forward.`
    );
  }
  return undefined;
}

export function refuseWrongMarket(account: Account, facts: Facts): void {
  const mismatch = wrongMarket(account, facts);
  if (mismatch) throw new BullpenError("wrong_market", mismatch);
}

/** Why the symbol's quantity or open orders may be out of date, if that is so. */
export function whyBehind(facts: Facts, symbol: string): BullpenError | undefined {
  const [actions, bars] = [facts.actions.get(symbol), facts.bars.get(symbol)];
  const failure = [actions, bars].find((answer) => answer instanceof BullpenError);
  if (!failure) return undefined;
  const problem =
    failure === actions
      ? `Splits and dividends of ${symbol} could not be checked.`
      : `Open orders and splits of ${symbol} could not be settled.`;
  return new BullpenError("order_refused", `${problem} ${failure.message}`, { retryable: failure.retryable });
}
