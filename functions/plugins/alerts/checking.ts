// The tick: it compares each watched symbol's price with its watch, and looks closer only where that calls for it.
import {
  BullpenError,
  type Platform,
  pacer,
  queryBatches,
  type RunningAgency,
  withDraft,
} from "../../lib.ts";
import {
  answerFor,
  asFailure,
  type BySymbol,
  type CorporateAction,
  dateOf,
  eachSymbol,
  isCoin,
  marketService,
  type Quote,
} from "../market/index.ts";
import { deliverOverdue, fire } from "./firing.ts";
import { paceService } from "./pace.ts";
import { alertRecords, isReached, type Listing, levelKey } from "./records.ts";
import { adjustAlerts, follows, type Splits, splitsSince } from "./splits.ts";
import { allWatches, isExact, renewWatch, type Watch } from "./watches.ts";

const SYMBOLS_AT_ONCE = 100;
const ALERTS_AT_ONCE = 50;
/** A live feed can take a call for each symbol's splits, so the daily look at them is spread over several ticks. */
const ROUTINE_LOOKS_AT_ONCE = 10;

type Watches = ReadonlyMap<string, Watch>;

export async function checkAlerts(running: RunningAgency): Promise<void> {
  const { store, use, log } = running.platform;
  const watches = await allWatches(store, use(marketService).kind);
  if (watches.size === 0) return;
  await deliverOverdue(running);
  const due = use(paceService).due([...watches.keys()]);
  // Coins and stocks have different providers, and one that is down must not hold up the other.
  const byProvider = [...Map.groupBy(due, isCoin).values()];
  const checks = await Promise.all(byProvider.map((symbols) => checkSymbols(running, watches, symbols)));
  const failures = checks.flat().filter(([symbol, failure]) => use(paceService).failed(symbol, failure));
  if (failures.length) {
    const codes = [...new Set(failures.map(([, { code }]) => code))];
    log.warn({ symbols: failures.length, codes }, "alerts are waiting for prices");
  }
  await auditOneWatch(running.platform, watches);
}

/** Gives the symbols that could not be checked. Once the provider is down, the rest are not asked for. */
async function checkSymbols(running: RunningAgency, watches: Watches, symbols: readonly string[]) {
  const failures: [string, BullpenError][] = [];
  const pace = pacer(SYMBOLS_AT_ONCE);
  for (let first = 0; first < symbols.length; first += SYMBOLS_AT_ONCE) {
    const batch = symbols.slice(first, first + SYMBOLS_AT_ONCE);
    const outcomes = await checkBatch(running, watches, batch);
    const failed = [...outcomes].filter((entry): entry is [string, BullpenError] => entry[1] !== undefined);
    failures.push(...failed);
    const [, outage] = failed.find(([, { code }]) => code === "market_unavailable") ?? [];
    if (outage && failed.length === batch.length) {
      const rest = symbols.slice(first + SYMBOLS_AT_ONCE);
      return failures.concat(rest.map((symbol) => [symbol, outage]));
    }
    await pace(batch.length);
  }
  return failures;
}

async function checkBatch(running: RunningAgency, watches: Watches, symbols: readonly string[]) {
  const { use } = running.platform;
  const [market, pace] = [use(marketService), use(paceService)];
  const quotes = await market.quotes(symbols);
  const listed = await listedActions(running.platform, watches, quotes);
  return eachSymbol(symbols, async (symbol): Promise<undefined> => {
    const [quote, watch] = [answerFor(quotes, symbol), watches.get(symbol)];
    // A price from before a split that another instance has already found is in the wrong shares.
    if (watch?.splits.every(({ date }) => date <= dateOf(quote.asOf))) {
      const splits = listed.has(symbol)
        ? await splitsSince(market, watch, answerFor(listed, symbol), quote)
        : watch.splits;
      await act(running, { market: market.kind, symbol }, watch, quote, splits);
    }
    if (listed.has(symbol) || dateOf(quote.asOf) === watch?.since) pace.sawSplits(quote);
    pace.answered(quote);
  });
}

/** A split looks like a fall, so it is ruled out before any alert fires. It can also hide a rise. */
async function listedActions(
  { use }: Platform,
  watches: Watches,
  quotes: BySymbol<Quote>,
): Promise<BySymbol<CorporateAction[]>> {
  const market = use(marketService);
  let routineLeft = market.kind === "live" ? ROUTINE_LOOKS_AT_ONCE : Infinity;
  const wanted = [...quotes].flatMap(([symbol, quote]) => {
    const watch = watches.get(symbol);
    if (!watch || quote instanceof BullpenError || dateOf(quote.asOf) <= watch.since) return [];
    const isUrgent = watch.isAdjusting || isReached(watch, quote.price);
    return isUrgent || (use(paceService).mayHideSplit(quote, watch) && routineLeft-- > 0)
      ? { symbol, since: watch.since }
      : [];
  });
  const [earliest] = wanted.map(({ since }) => since).sort();
  if (!earliest) return new Map();
  const symbols = wanted.map(({ symbol }) => symbol);
  const actions = await market.actions(symbols, earliest).catch(asFailure);
  return actions instanceof BullpenError ? new Map(symbols.map((symbol) => [symbol, actions])) : actions;
}

async function act(running: RunningAgency, listing: Listing, watch: Watch, quote: Quote, splits: Splits) {
  const { store } = running.platform;
  if (!follows(watch, splits)) await adjustAlerts(store, listing, splits);
  else if (!isReached(watch, quote.price)) return;
  const level = levelKey(quote.price);
  const ranges = { above: { to: level }, below: { from: level } };
  for (const side of ["above", "below"] as const) {
    const query = { prefix: [listing.market, listing.symbol], ...ranges[side], limit: ALERTS_AT_ONCE };
    for await (const alerts of queryBatches(store, alertRecords, side, query))
      await Promise.all(alerts.map((alert) => fire(running, alert, quote, splits)));
  }
  await renew(running.platform, listing);
}

const renew = ({ store }: Platform, listing: Listing) =>
  store.transact((tx) => withDraft(tx, (draft) => renewWatch(draft, listing)));

/** Erasing an owner deletes alerts and not their watches, which would otherwise be asked about for ever. */
async function auditOneWatch(platform: Platform, watches: Watches): Promise<void> {
  const symbol = platform.use(paceService).nextToAudit([...watches.keys()]) ?? "";
  const [listing, watch] = [{ market: platform.use(marketService).kind, symbol }, watches.get(symbol)];
  if (watch && !(await isExact(platform.store, listing, watch))) await renew(platform, listing);
}
