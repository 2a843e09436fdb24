// An order with an expiry can be filled only by prices from before it.
import { isoTime } from "../../../lib.ts";
import { dateOf, type Tick } from "../../market/index.ts";
import type { Books } from "../ledger/books.ts";
import { type Facts, isLiveMarket } from "../ledger/market-facts.ts";
import type { Order } from "../ledger/records.ts";
import { cancelOrder } from "./cancel.ts";
import { refuse } from "./pricing.ts";

/**
 * `expires` is "day", a date, which lasts through its close, or a time. `fillsAfter` is the order's first
 * chance.
 */
export function expiryTime(expires: string, { symbol }: Order, fillsAfter: number, facts: Facts): number {
  const date = expires === "day" ? dateOf(fillsAfter) : expires;
  const time = date.includes("T") ? Date.parse(date) : facts.calendar(symbol).closesAt(date);
  if (time <= fillsAfter) {
    refuse(`It would expire at ${isoTime(time)}, and cannot fill before ${isoTime(fillsAfter)}.`);
  }
  return time;
}

/**
 * If prices up to the expiry may still come, it ends as a cancelled order does, and they can still fill it.
 */
export function expire(books: Books, order: Order, time: number, ticks: readonly Tick[], facts: Facts): void {
  const isSettled = !isLiveMarket(facts) || ticks.some((tick) => tick.time >= time);
  const reason = `It expired at ${isoTime(time)}.`;
  books.lapsed.add(cancelOrder(books, order, reason, { ...facts, now: time }, isSettled));
}
