import { setImmediate } from "node:timers/promises";

/** This many items take about ten milliseconds to read or replay. */
const ITEMS_A_TURN = 2000;

/** Keeps a long loop from blocking other requests. Await the returned function with each batch's size. */
export function pacer(): (items: number) => Promise<void> {
  let done = 0;
  return async (items) => {
    done += items;
    if (done < ITEMS_A_TURN) return;
    done = 0;
    await setImmediate();
  };
}
