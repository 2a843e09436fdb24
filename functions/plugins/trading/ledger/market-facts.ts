// What the facts lack for an account, or for one of its symbols.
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

/** What the ledger's rules know of the market. They are pure, so all of it is fetched first. */
export interface Facts {
  now: number;
  kind: MarketKind;
  calendar(symbol: string): Calendar;
  quotes: BySymbol<Quote>;
  /** Only for the symbols that were due for a look. */
  actions: BySymbol<CorporateAction[]>;
  /** Only for the symbols with an order that a bar may have filled, or with a split to judge. */
  bars: BySymbol<Bar[]>;
  /** By symbol and date, for the days of which an order may see only a part. */
  intraday?: ReadonlyMap<string, ReadonlyMap<string, IntradayBar[]>>;
  /** Only where an action has to be held against the ledger. */
  past?: PastEntries | undefined;
  /** Where money that comes in now would enter the benchmark. Only if it was asked for. */
  benchmark?: BenchmarkStart | undefined;
}

export type MarketClock = Pick<Facts, "now" | "kind" | "calendar">;

/** An account as of now, with the facts that brought it there. */
export interface CurrentAccount {
  account: Account;
  facts: Facts;
}

export function quoteIn(facts: Facts, symbol: string): Quote | undefined {
  const quote = facts.quotes.get(symbol);
  return quote instanceof BullpenError ? undefined : quote;
}

export function barsIn(facts: Facts, symbol: string): Bar[] {
  const bars = facts.bars.get(symbol);
  return Array.isArray(bars) ? bars : [];
}

/** Only a live price moves within a day. Any other market knows its whole day from the start. */
export const isLiveMarket = ({ kind }: MarketClock): boolean => kind === "live";

export const isInSession = (calendar: Calendar, time: number): boolean =>
  time < calendar.closesAt(dateOf(calendar.lastOpen(time)));

/** Why this market's prices mean nothing for the account, if that is so. */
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

/** Why the symbol's quantity or open orders may be out of date, if that is so. */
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
