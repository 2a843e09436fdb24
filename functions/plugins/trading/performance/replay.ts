// Walks the ledger day by day and values what was held at each close.
import { pacer, z } from "../../../lib.ts";
import {
  addDays,
  type Calendar,
  cashText,
  dateOf,
  decimal,
  isTradingDay,
  sum,
  toCents,
} from "../../market/index.ts";
import { plus } from "../ledger/balance.ts";
import type { Posting } from "../ledger/postings.ts";
import { BENCHMARK } from "./benchmark.ts";

const daySchema = z.object({
  date: z.string(),
  value: z.number(),
  transfers: z.array(
    z.object({
      amount: z.number(),
      valueBefore: z.number().optional(),
      benchmarkPrice: z.number().optional(),
    }),
  ),
  buys: z.number(),
  sells: z.number(),
});
export type Day = z.infer<typeof daySchema>;

const lineSchema = z.object({
  symbol: z.string(),
  quantity: z.string(),
  price: z.string(),
  /** From sales, at average cost. */
  realized: z.string(),
  dividends: z.string(),
  gainBeforeImport: z.string().optional(),
});
export type Line = z.infer<typeof lineSchema>;

export const replaySchema = z.object({
  /** The first date that is not replayed yet. */
  next: z.string(),
  cash: z.string(),
  /** One for every symbol that was ever held. */
  lines: z.array(lineSchema),
  days: z.array(daySchema),
});
export type Replay = z.infer<typeof replaySchema>;

/** Closing prices by symbol and date, and when each symbol's day begins. */
export interface Closes {
  bySymbol: ReadonlyMap<string, ReadonlyMap<string, number>>;
  calendar(symbol: string): Calendar;
}

/** Moves the replay on to the end of `through`. It takes only the entries that are dated on those days. */
export async function replayThrough(
  replay: Replay,
  through: string,
  entries: readonly Posting[],
  closes: Closes,
): Promise<void> {
  const byDate = Map.groupBy(entries, (entry) => dateOf(entry.time));
  const lines = new Map(replay.lines.map((line) => [line.symbol, line]));
  const pace = pacer();
  for (; replay.next <= through; replay.next = addDays(replay.next, 1)) {
    const date = replay.next;
    const posted = byDate.get(date) ?? [];
    const transfers: Day["transfers"] = [];
    for (const entry of posted) {
      // An adjustment's flows run from one holding to another, and never leave the account.
      if (entry.flow && entry.type !== "adjustment") transfers.push(transferOf(entry, replay, closes));
      apply(replay, lines, entry);
    }
    const held = replay.lines.filter(({ quantity }) => quantity !== "0");
    await pace(posted.length + held.length);
    let moved = posted.length > 0 || replay.days.length === 0;
    for (const line of held) {
      const close = closes.bySymbol.get(line.symbol)?.get(date);
      if (close === undefined) continue;
      line.price = String(decimal(close));
      moved = true;
    }
    if (!moved && !isTradingDay(date)) continue;
    replay.days.push({
      date,
      buys: posted.filter(({ type }) => type === "buy").length,
      sells: posted.filter(({ type }) => type === "sell").length,
      value: worthOf(replay, (line) => line.price),
      transfers,
    });
  }
}

function worthOf({ lines, cash }: Replay, priceOf: (line: Line) => string | number): number {
  const held = lines.filter(({ quantity }) => quantity !== "0");
  const values = held.map((line) => toCents(decimal(line.quantity).times(priceOf(line))));
  return Number(cashText(sum(values).plus(cash)));
}

/** A holding with no price at the transfer is valued at that day's close, if its market had opened. */
function transferOf(entry: Posting, replay: Replay, closes: Closes): Day["transfers"][number] {
  const { time, flow, prices, valueBefore } = entry;
  const amount = Number(flow);
  if (!prices) return { amount, valueBefore: valueBefore === undefined ? undefined : Number(valueBefore) };
  const date = dateOf(time);
  const priceOf = ({ symbol, price }: Line) => {
    const hasOpened = closes.calendar(symbol).opensAt(date) <= time;
    return prices[symbol] ?? (hasOpened ? closes.bySymbol.get(symbol)?.get(date) : undefined) ?? price;
  };
  return { amount, valueBefore: worthOf(replay, priceOf), benchmarkPrice: prices[BENCHMARK] };
}

function apply(replay: Replay, lines: Map<string, Line>, entry: Posting): void {
  const { type, cash, flow = "0", shares, price } = entry;
  replay.cash = plus(replay.cash, cash);
  if (!shares) return;
  let line = lines.get(shares.symbol);
  if (!line) {
    line = { symbol: shares.symbol, quantity: "0", price: "0", realized: "0", dividends: "0" };
    replay.lines.push(line);
    lines.set(line.symbol, line);
  }
  const quantity = decimal(line.quantity).plus(shares.quantity);
  // An entry's price is used until the next close, and for good if the provider no longer has the history.
  if (price) line.price = price;
  if (type === "split" && quantity.gt(0) && line.quantity !== "0")
    line.price = String(decimal(line.price).times(line.quantity).div(quantity));
  line.quantity = String(quantity);
  // An import's profit is negative by the gain that its shares had made before.
  const profit = sum([cash, shares.cost]).minus(flow);
  if (type === "import") line.gainBeforeImport = plus(line.gainBeforeImport ?? "0", profit.neg());
  else if (type === "dividend") line.dividends = plus(line.dividends, profit);
  else line.realized = plus(line.realized, profit);
}
