// Alerts follow splits. Each keeps the level that was asked for, and its factor is worked out from all the splits
// since, so a split that is listed late, twice or on a date that moves is still counted once.
import { isDeepStrictEqual } from "node:util";
import { queryBatches, type Store, type Transaction, withDraft } from "../../lib.ts";
import {
  addDays,
  type CorporateAction,
  confirmedActions,
  dateOf,
  inDateOrder,
  type Market,
  type Quote,
  repeatsOneOf,
  splitFactorAfter,
  splitsIn,
} from "../market/index.ts";
import { type Alert, alertRecords, type Listing } from "./records.ts";
import { renewWatch, saveWatch, type Watch, watchOn } from "./watches.ts";

const BATCH = 100;
/** A split is confirmed by the step from the last close before it, which may be before a long weekend. */
const LEAD_IN_DAYS = 7;

export type Splits = readonly CorporateAction[];

export const following = (alert: Alert, splits: Splits): Alert => ({
  ...alert,
  splitFactor: splitFactorAfter(dateOf(alert.start.asOf), splits),
});

/** The splits since a watch began, up to the quote's date. One that the prices confirmed stays if its listing goes. */
export async function splitsSince(
  market: Market,
  watch: Watch,
  listed: Splits,
  quote: Quote,
): Promise<Splits> {
  const candidates = splitsIn(listed).filter(({ date }) => date >= watch.since);
  if (candidates.length === 0) return watch.splits;
  const { symbol, price, asOf } = quote;
  const date = dateOf(asOf);
  const bars = await market.bars(symbol, addDays(watch.since, -LEAD_IN_DAYS));
  // The day's bar can lag behind its quote.
  const today = bars.find((bar) => bar.date === date) ?? { date, open: price, close: price };
  const confirmed = splitsIn(confirmedActions(candidates, [...bars.filter((bar) => bar.date < date), today]));
  const unlisted = splitsIn(watch.splits).filter((known) => !repeatsOneOf(confirmed, known));
  return inDateOrder([...confirmed, ...unlisted]).filter(
    (split) => split.date > watch.since && split.date <= date,
  );
}

export const follows = (watch: Watch, splits: Splits) =>
  !watch.isAdjusting && isDeepStrictEqual(watch.splits, splits);

/**
 * Moves all of a symbol's alerts, which can take many commits. The splits go on the watch first, so an alert that
 * is set meanwhile follows them too, and `isAdjusting` stays on until the end, so a crash leaves a trace.
 */
export async function adjustAlerts(store: Store, listing: Listing, splits: Splits): Promise<void> {
  const commit = (logic: (draft: Transaction, watch: Watch) => Promise<unknown>) =>
    store.transact((tx) =>
      withDraft(tx, async (draft) => {
        const watch = await watchOn(draft, listing);
        if (watch) await logic(draft, watch);
      }),
    );
  await commit((draft, watch) =>
    saveWatch(draft, listing, { ...watch, splits: [...splits], isAdjusting: true }),
  );
  const query = { prefix: [listing.market, listing.symbol], limit: BATCH };
  for await (const batch of queryBatches(store, alertRecords, "start", query)) {
    await commit(async (draft, watch) => {
      for (const alert of await Promise.all(batch.map(({ id }) => draft.get(alertRecords, id)))) {
        const moved = alert && !alert.fired && following(alert, watch.splits);
        if (moved && moved.splitFactor !== alert.splitFactor) draft.put(alertRecords, moved);
      }
    });
  }
  await commit(async (draft, watch) => {
    // Another instance may have found other splits meanwhile, and then it ends the work.
    if (isDeepStrictEqual(watch.splits, splits))
      await saveWatch(draft, listing, { ...watch, isAdjusting: undefined });
    await renewWatch(draft, listing);
  });
}
