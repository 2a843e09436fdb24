// An account's value on every day since its start. It is derived from the ledger and from daily
// bars, so it is the same whether or not anything ran on those days.
import { BullpenError, defineCollection, type Platform, pacer, z } from "../../../lib.ts";
import { addDays, dateOf, eachSymbol, marketService } from "../../market/index.ts";
import { sharesHeld, totalValue } from "../ledger/balance.ts";
import { inOrderOfEffect } from "../ledger/past-entries.ts";
import { type Posting, readPostings } from "../ledger/postings.ts";
import type { Account } from "../ledger/records.ts";
import { type Replay, replaySchema, replayThrough } from "./replay.ts";

/** By this age a day's bars have been published and will not change. */
const SETTLED_DAYS = 2;

const checkpointSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** The account's `start.sequence`, which a reset changes. */
  start: z.number(),
  /** The replay has all entries up to sequence `complete`, and those up to `seen` that fall on its days. */
  complete: z.number(),
  seen: z.number(),
  replay: replaySchema,
});

/** A saved replay, so that the next request need not read the whole ledger. It can always be rebuilt. */
export const checkpointRecords = defineCollection({
  name: "valueCheckpoints",
  version: 1,
  schema: checkpointSchema,
  indexes: { owner: (checkpoint) => [checkpoint.owner] },
});

/** The account must be settled and priced as of `now`. */
export async function valueHistory(platform: Platform, account: Account, now: number) {
  const { replay, entries } = await resume(platform, account, now);
  const firstDates = new Map(
    replay.lines.filter((line) => line.quantity !== "0").map((line) => [line.symbol, replay.next]),
  );
  for (const { shares, time } of entries) {
    if (shares && !firstDates.has(shares.symbol)) firstDates.set(shares.symbol, dateOf(time));
  }
  const market = platform.use(marketService);
  const bars = await eachSymbol([...firstDates.keys()], (symbol) =>
    market.bars(symbol, firstDates.get(symbol) ?? replay.next),
  );

  const pace = pacer();
  const bySymbol = new Map<string, Map<string, number>>();
  const closes = { bySymbol, calendar: market.calendar };
  const today = dateOf(now);
  let settled = addDays(today, -SETTLED_DAYS);
  const warnings: string[] = [];
  let isFinal = true;
  for (const [symbol, found] of bars) {
    if (found instanceof BullpenError) {
      warnings.push(`Past days show ${symbol} at its last known price. ${found.message}`);
      isFinal &&= found.code === "unknown_symbol" && sharesHeld(account, symbol).eq(0);
    } else {
      bySymbol.set(symbol, new Map(found.map(({ date, close }) => [date, close])));
      // Bars after a holding's last one may still be published, so the checkpoint must stop there.
      const lastDate = found.at(-1)?.date ?? addDays(replay.next, -1);
      if (lastDate < settled && sharesHeld(account, symbol).gt(0)) settled = lastDate;
      await pace(found.length);
    }
  }

  if (isFinal && replay.next <= settled) {
    await replayThrough(replay, settled, entries, closes);
    const later = entries.filter(({ time }) => dateOf(time) > settled);
    const complete = later.reduce((lowest, { sequence }) => Math.min(lowest, sequence - 1), account.sequence);
    const { id, owner, start, sequence: seen } = account;
    const checkpoint = { id, owner, start: start.sequence, complete, seen, replay };
    await platform.store.transact((tx) => tx.put(checkpointRecords, checkpoint));
  }
  await replayThrough(replay, today, entries, closes);

  // The last point is the account as GetAccount shows it, at the latest quotes.
  const value = totalValue(account).toNumber();
  const last = replay.days.at(-1);
  if (last?.date === today) last.value = value;
  else if (last?.value !== value) replay.days.push({ date: today, value, transfers: [], buys: 0, sells: 0 });
  return { days: replay.days, lines: replay.lines, warnings };
}

/** Returns the saved replay if it is still valid, or else a new one, with the entries that it lacks. */
async function resume({ store }: Platform, account: Account, now: number) {
  const entriesAfter = async (sequence: number) =>
    (await readPostings(store, account, sequence)).sort(inOrderOfEffect);
  const saved = await store.get(checkpointRecords, account.id);
  if (
    saved?.start === account.start.sequence &&
    saved.seen <= account.sequence &&
    saved.replay.next <= dateOf(now)
  ) {
    const entries = await entriesAfter(saved.complete);
    const isWithin = (entry: Posting) => dateOf(entry.time) < saved.replay.next;
    // A dividend that was reported late is dated in the past, and the days since must be valued again.
    if (!entries.some((entry) => entry.sequence > saved.seen && isWithin(entry))) {
      return { replay: saved.replay, entries: entries.filter((entry) => !isWithin(entry)) };
    }
  }
  const entries = await entriesAfter(account.start.sequence);
  const next = dateOf(Math.min(account.start.time, entries[0]?.time ?? now, now));
  const replay: Replay = { next, cash: account.start.cash, lines: [], days: [] };
  return { replay, entries };
}
