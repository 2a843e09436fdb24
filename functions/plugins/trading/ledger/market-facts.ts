// The market data that the rules work on, and the checks for whether it can be used.
import { BullpenError } from "../../../lib.ts";
import {
  type Bar,
  type BySymbol,
  type Calendar,
  type CorporateAction,
  dateOf,
  type IntradayBar,
  type MarketKind,
  type Quote,
} from "../../market/index.ts";
import type { PastEntries } from "./past-entries.ts";
import type { Account, BenchmarkStart } from "./records.ts";

/** Everything that the rules know about the market. They do no I/O, so `gatherFacts` fetches it first. */
export interface Facts {
  now: number;
  kind: MarketKind;
  calendar(symbol: string): Calendar;
  quotes: BySymbol<Quote>;
  /** Splits and dividends, only for the symbols that were due for a review. */
  actions: BySymbol<CorporateAction[]>;
  /** Daily bars, only for the symbols with an order that may have filled or a split to check. */
  bars: BySymbol<Bar[]>;
  /** By symbol and date, for the days on which a daily bar is too coarse to settle an order. */
  intraday?: ReadonlyMap<string, ReadonlyMap<string, IntradayBar[]>>;
  /** Past ledger entries, only if a split or a dividend has to be compared with them. */
  past?: PastEntries | undefined;
  /** Where money that comes in now would enter the benchmark. Only if it was asked for. */
  benchmark?: BenchmarkStart | undefined;
}

export type MarketClock = Pick<Facts, "now" | "kind" | "calendar">;

/** An account that is up to date, with the facts that were used to settle it. */
export interface CurrentAccount {
  account: Account;
  facts: Facts;
}

export function quoteIn(facts: Facts, symbol: string): Quote | undefined {
  const quote = facts.quotes.get(symbol);
  return quote instanceof BullpenError ? undefined : quote;
}

/** Where the prices that fill a waiting order came from. */
export const sourceOf = (facts: Facts, symbol: string): string =>
  quoteIn(facts, symbol)?.source ?? `${facts.kind} daily bars`;

export function barsIn(facts: Facts, symbol: string): Bar[] {
  const bars = facts.bars.get(symbol);
  return Array.isArray(bars) ? bars : [];
}

/** Only live prices arrive during the day. Simulated prices and files give a whole day at once. */
export const isLiveMarket = ({ kind }: MarketClock): boolean => kind === "live";

/** Why the server's prices cannot be used for this account, or undefined if they can. */
export function whyWrongMarket(account: Account, { kind, now }: MarketClock): string | undefined {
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
  const mismatch = whyWrongMarket(account, facts);
  if (mismatch) throw new BullpenError("wrong_market", mismatch);
}

/** The failed fetch that may have left the symbol's quantity or orders out of date, if there was one. */
export function whyOutOfDate(facts: Facts, symbol: string): BullpenError | undefined {
  const [actions, bars] = [facts.actions.get(symbol), facts.bars.get(symbol)];
  const failure = [actions, bars].find((answer) => answer instanceof BullpenError);
  if (!failure) return undefined;
  const problem =
    failure === actions
      ? `Splits and dividends of ${symbol} could not be checked.`
      : `Open orders and splits of ${symbol} could not be settled.`;
  return new BullpenError("order_refused", `${problem} ${failure.message}`, { retryable: failure.retryable });
}
