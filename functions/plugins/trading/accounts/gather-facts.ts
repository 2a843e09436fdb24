// Fetches the market facts for an account before its transaction, which may not wait on the network.
import { BullpenError, type Store } from "../../../lib.ts";
import {
  addDays,
  asFailure,
  dateOf,
  eachSymbol,
  factorOf,
  type IntradayBar,
  isTradable,
  type Market,
  type Split,
  showsSplit,
  toSymbol,
} from "../../market/index.ts";
import { daysAround, firstActionDate, isDueForReview, reviewScopeOf } from "../corporate-actions/review.ts";
import { fillableOrders, holdingsOf, needsBenchmarkStart, positionIn } from "../ledger/balance.ts";
import { type Facts, quoteIn, whyOutOfDate, whyWrongMarket } from "../ledger/market-facts.ts";
import { EARLIEST_DATE, type PastEntries, readPastEntries } from "../ledger/past-entries.ts";
import type { Account, Order, Position } from "../ledger/records.ts";
import { intradayDatesFor, mayHaveFilled } from "../orders/ticks.ts";
import { benchmarkStartNow } from "../performance/benchmark.ts";

/** Which prices a caller needs: every holding's, or only those of the symbols that it is about to trade. */
export interface FactsNeeded {
  valuation: boolean;
  symbols?: readonly string[];
  /** A transfer or a reset needs the benchmark's price too. A new account gets it without asking. */
  benchmark?: boolean;
}

/** `ledger` may be left out only for a new account, which has no entries to read. */
export async function gatherFacts(
  market: Market,
  account: Account,
  needs: FactsNeeded,
  ledger?: Store,
): Promise<Facts> {
  const { kind, calendar } = market;
  const facts: Facts = {
    now: market.now(),
    kind,
    calendar,
    quotes: new Map(),
    actions: new Map(),
    bars: new Map(),
  };
  const isUsable = !whyWrongMarket(account, facts);
  const fillable = isUsable ? fillableOrders(account).filter((order) => mayHaveFilled(order, facts)) : [];
  const orders = Map.groupBy(fillable, ({ symbol }) => symbol);
  if (isUsable) await addQuotesAndActions(market, account, needs, orders, facts);

  const scopes = account.positions.flatMap((position) => {
    const scope = reviewScopeOf(position, facts);
    return scope ? { position, scope } : [];
  });
  const pastDates =
    account.dividends === undefined ? [EARLIEST_DATE] : scopes.map(({ scope }) => scope.pastFrom);
  const [pastFrom] = pastDates.sort();
  if (ledger && pastFrom) facts.past = await readPastEntries(ledger, account, pastFrom);

  const unjudged = scopes.flatMap(({ position, scope }) => {
    const splits = scope.splits.filter((split) => !isBooked(facts.past, position, split));
    return splits.length ? { position, splits } : [];
  });
  // Bars cost a call for each symbol, so under a rate limit they come last.
  await addBars(market, orders, unjudged, facts);
  holdPlansInOutage(fillable, facts);
  if (needs.benchmark || (needs.symbols && needsBenchmarkStart(account, facts.now))) {
    facts.benchmark = await benchmarkStartNow(market, facts);
  }
  return facts;
}

/**
 * Any order that cannot be settled may have changed the cash or the shares by which a plan is sized. The plan
 * then waits, and so do all other orders, since it may have traded before them.
 */
function holdPlansInOutage(fillable: readonly Order[], facts: Facts): void {
  if (!fillable.some(({ planId }) => planId)) return;
  const outage = fillable
    .map(({ symbol }) => whyOutOfDate(facts, symbol))
    .find((failure) => failure?.retryable);
  if (!outage) return;
  const held = fillable.filter(({ symbol }) => !whyOutOfDate(facts, symbol));
  facts.bars = new Map([...facts.bars, ...held.map(({ symbol }) => [symbol, outage] as const)]);
}

type OrdersBySymbol = ReadonlyMap<string, Order[]>;

async function addQuotesAndActions(
  market: Market,
  account: Account,
  needs: FactsNeeded,
  orders: OrdersBySymbol,
  facts: Facts,
): Promise<void> {
  const wanted = (needs.symbols ?? []).flatMap((text) => toSymbol(text) ?? []).filter(isTradable);
  // Price files are always checked: that is free, and they may change while the market's clock stands still.
  const due = account.positions.filter(
    (position) => facts.kind === "files" || orders.has(position.symbol) || isDueForReview(position, facts),
  );
  const checked = [...due.map(({ symbol }) => symbol), ...wanted.filter((one) => !positionIn(account, one))];
  const [from = ""] = [...due, { since: dateOf(facts.now) }].map(firstActionDate).sort();
  const valued = needs.valuation ? [...holdingsOf(account), ...account.waiting] : [];
  const followed = [...valued.map(({ symbol }) => symbol), ...orders.keys()];
  const others = [...new Set(followed)].filter((one) => !wanted.includes(one));
  // The wanted symbols are asked for separately, because only a lone symbol is sure to come with its name.
  const [asked, rest, actions] = await Promise.all([
    market.quotes(wanted),
    market.quotes(others),
    market.actions(checked, from),
  ]);
  Object.assign(facts, { quotes: new Map([...asked, ...rest]), actions });
}

const isBooked = (past: PastEntries | undefined, { symbol }: Position, { date }: Split) =>
  past?.postings.some(
    ({ type, shares, time }) => type === "split" && shares?.symbol === symbol && dateOf(time) === date,
  );

async function addBars(
  market: Market,
  orders: OrdersBySymbol,
  unjudged: readonly { position: Position; splits: Split[] }[],
  facts: Facts,
): Promise<void> {
  const firstDates = new Map<string, string>();
  for (const [symbol, ofSymbol] of orders) {
    firstDates.set(symbol, dateOf(Math.min(...ofSymbol.map(({ barsFrom = facts.now }) => barsFrom))));
  }
  for (const { position } of unjudged)
    firstDates.set(position.symbol, addDays(firstActionDate(position), -7));
  const unquoted = [...firstDates.keys()].filter((symbol) => !facts.quotes.has(symbol));
  for (const [symbol, quote] of unquoted.length ? await market.quotes(unquoted) : [])
    facts.quotes.set(symbol, quote);

  const intraday = new Map<string, Map<string, IntradayBar[]>>();
  facts.intraday = intraday;
  facts.bars = await eachSymbol([...firstDates.keys()], async (symbol) => {
    const bars = await market.bars(symbol, firstDates.get(symbol) ?? "");
    const dates = intradayDatesFor(orders.get(symbol) ?? [], bars, facts);
    intraday.set(symbol, await intradayOn(market, symbol, new Set([...dates.values()].flat())));
    return bars;
  });
  for (const { position, splits } of unjudged) {
    const { symbol } = position;
    const canDoWithout = !orders.has(symbol) && showsWithoutBars(position, splits, facts);
    if (facts.bars.get(symbol) instanceof BullpenError && canDoWithout) facts.bars.set(symbol, []);
  }
}

/** A day for which the source has no intraday bars is left out. A temporary failure fails the symbol. */
async function intradayOn(market: Market, symbol: string, dates: Iterable<string>) {
  const found = new Map<string, IntradayBar[]>();
  for (const date of dates) {
    const bars = await market.intraday?.(symbol, date).catch(asFailure);
    if (bars instanceof BullpenError && bars.retryable) throw bars;
    if (Array.isArray(bars) && bars.length) found.set(date, bars);
  }
  return found;
}

/** A single split needs no bars if the step from the account's last price to the quote clearly matches it. */
function showsWithoutBars(position: Position, [split, other]: readonly Split[], facts: Facts): boolean {
  const [before, after] = daysAround(position, [], quoteIn(facts, position.symbol));
  if (!split || other || !before || !after) return false;
  return (
    before.date < split.date && split.date <= after.date && showsSplit({ before, after }, factorOf(split))
  );
}
