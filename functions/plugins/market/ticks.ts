// A day's trading as the moments at which a waiting order can fill.
import { type Calendar, dateOf } from "./calendar.ts";
import type { Bar, IntradayBar } from "./prices.ts";

export type Tick = { time: number } & (
  | { kind: "price"; price: number }
  /** Every price between the two was traded at some moment from `time` to `endsAt`. */
  | { kind: "range"; low: number; high: number; endsAt: number }
  /** The day's last price, which is all that an order placed during the day may know of it. */
  | { kind: "close"; price: number; day: { open: number; opensAt: number } }
);

export function ticksOfBar({ startsAt: time, endsAt, open, low, high }: IntradayBar): Tick[] {
  return [
    { kind: "price", time, price: open },
    { kind: "range", time, endsAt, low, high },
  ];
}

/** The open, then the range or the bars within the day, then the close if the day is over. */
export function ticksOfDay(
  bar: Bar,
  calendar: Calendar,
  { isOver = true, within }: { isOver?: boolean; within?: readonly IntradayBar[] | undefined } = {},
): Tick[] {
  const [opensAt, endsAt] = [calendar.opensAt(bar.date), calendar.closesAt(bar.date)];
  const ticks: Tick[] = within
    ? [{ kind: "price", time: opensAt, price: bar.open }, ...within.flatMap(ticksOfBar)]
    : ticksOfBar({ ...bar, startsAt: opensAt, endsAt });
  // Midnight belongs to the next day.
  const time = dateOf(endsAt) === bar.date ? endsAt : endsAt - 1;
  if (isOver) ticks.push({ kind: "close", time, price: bar.close, day: { open: bar.open, opensAt } });
  return ticks;
}
