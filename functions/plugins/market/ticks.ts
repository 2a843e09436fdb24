// Turns a day's bars into ticks, which are the moments at which a waiting order can fill.
import { type Calendar, dateOf } from "./calendar.ts";
import type { Bar, IntradayBar } from "./prices.ts";

export type Tick = { time: number } & (
  | { kind: "price"; price: number }
  /** Every price between the two was traded at some moment from `time` to `endsAt`. */
  | { kind: "range"; low: number; high: number; endsAt: number }
  /** The day's closing price. With only a daily bar, it is the one price that an order placed mid-day can use. */
  | { kind: "close"; price: number; day: { open: number; opensAt: number } }
);

export function ticksOfBar({ startsAt: time, endsAt, open, low, high }: IntradayBar): Tick[] {
  return [
    { kind: "price", time, price: open },
    { kind: "range", time, endsAt, low, high },
  ];
}

/** Gives the open, then the day's range or the bars within the day, and then the close if the day is over. */
export function ticksOfDay(
  bar: Bar,
  calendar: Calendar,
  { isOver = true, within }: { isOver?: boolean; within?: readonly IntradayBar[] | undefined } = {},
): Tick[] {
  const [opensAt, endsAt] = [calendar.opensAt(bar.date), calendar.closesAt(bar.date)];
  const ticks: Tick[] = within
    ? [{ kind: "price", time: opensAt, price: bar.open }, ...within.flatMap(ticksOfBar)]
    : ticksOfBar({ ...bar, startsAt: opensAt, endsAt });
  // A coin's day ends at midnight, which belongs to the next date, so its close is a millisecond earlier.
  const time = dateOf(endsAt) === bar.date ? endsAt : endsAt - 1;
  if (isOver) ticks.push({ kind: "close", time, price: bar.close, day: { open: bar.open, opensAt } });
  return ticks;
}
