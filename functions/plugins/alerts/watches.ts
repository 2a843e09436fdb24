// A watch sums up all the alerts that wait on one symbol: the nearest level on each side. The tick compares prices
// with the watches, and reads alerts only where one is reached. A watch may ask for a needless look, but it never
// misses an alert, because the commit that stores an alert also updates its watch.
import { isDeepStrictEqual } from "node:util";
import { crc32 } from "node:zlib";
import { defineCollection, queryAll, type Reader, type Store, type Transaction, z } from "../../lib.ts";
import { corporateActionSchema, dateOf, type MarketKind, marketKind } from "../market/index.ts";
import { type Alert, alertRecords, type Levels, type Listing, levelsOf } from "./records.ts";

/** The watches are spread over this many records, which is the most that a tick reads to get them all. */
const SHARDS = 16;

const watchSchema = z.object({
  above: z.number().optional(),
  below: z.number().optional(),
  /** The date of the oldest alert's starting price. No earlier split matters. */
  since: z.string(),
  /** The splits after that date which the alerts follow. */
  splits: z.array(corporateActionSchema),
  /** The splits have changed, and some alerts may not follow them yet. */
  isAdjusting: z.boolean().optional(),
});
export type Watch = z.infer<typeof watchSchema>;

/** It names no owner. */
export const watchRecords = defineCollection({
  name: "alertWatches",
  version: 1,
  schema: z.object({ id: z.string(), market: marketKind, bySymbol: z.record(z.string(), watchSchema) }),
  indexes: { market: (shard) => [shard.market] },
});

const shardId = ({ market, symbol }: Listing) => `${market}-${crc32(symbol) % SHARDS}`;

export async function allWatches(reader: Reader, market: MarketKind): Promise<Map<string, Watch>> {
  const query = { prefix: [market], limit: SHARDS };
  const shards = await Array.fromAsync(queryAll(reader, watchRecords, "market", query));
  return new Map(shards.flatMap(({ bySymbol }) => Object.entries(bySymbol)));
}

export async function watchOn(reader: Reader, listing: Listing): Promise<Watch | undefined> {
  return (await reader.get(watchRecords, shardId(listing)))?.bySymbol[listing.symbol];
}

/** Writes only if the watch has changed. Without a watch, the symbol is no longer watched. */
export async function saveWatch(draft: Transaction, listing: Listing, watch: Watch | undefined) {
  const id = shardId(listing);
  const { [listing.symbol]: stored, ...bySymbol } = (await draft.get(watchRecords, id))?.bySymbol ?? {};
  if (isSameWatch(stored, watch)) return;
  if (watch) bySymbol[listing.symbol] = watch;
  if (Object.keys(bySymbol).length) draft.put(watchRecords, { id, market: listing.market, bySymbol });
  else draft.delete(watchRecords, id);
}

/** A stored record has lost its undefined fields. */
const isSameWatch = (...pair: [Watch | undefined, Watch | undefined]) =>
  isDeepStrictEqual(...(JSON.parse(JSON.stringify(pair)) as typeof pair));

/** The watch that covers one more alert. */
export function including(watch: Watch | undefined, alert: Alert): Watch {
  const { above, below }: Levels = alert.fired ? {} : levelsOf(alert);
  const date = dateOf(alert.start.asOf);
  return {
    splits: [],
    ...watch,
    above: above ? Math.min(above, watch?.above ?? above) : watch?.above,
    below: below ? Math.max(below, watch?.below ?? below) : watch?.below,
    since: watch && watch.since < date ? watch.since : date,
  };
}

/** Works a watch out afresh from the first alert in each index. `leaving` is one that this commit ends. */
async function exactWatch(reader: Reader, listing: Listing, stored: Watch | undefined, leaving?: string) {
  const firsts = (["above", "below", "start"] as const).map(async (index) => {
    const query = { prefix: [listing.market, listing.symbol], descending: index === "below" };
    const { records } = await reader.query(alertRecords, index, { ...query, limit: leaving ? 2 : 1 });
    return records.filter(({ id }) => id !== leaving);
  });
  const watch = (await Promise.all(firsts)).flat().reduce<Watch | undefined>(including, undefined);
  const splits = stored?.splits.filter(({ date }) => watch && date > watch.since) ?? [];
  return watch && { ...watch, splits, isAdjusting: stored?.isAdjusting };
}

/** Makes a watch exact again after alerts have fired, moved or gone. */
export async function renewWatch(draft: Transaction, listing: Listing, leaving?: string): Promise<void> {
  await saveWatch(draft, listing, await exactWatch(draft, listing, await watchOn(draft, listing), leaving));
}

export async function isExact(store: Store, listing: Listing, watch: Watch): Promise<boolean> {
  return isSameWatch(watch, await exactWatch(store, listing, watch));
}
