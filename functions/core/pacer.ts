import { setImmediate } from "node:timers/promises";

/**
 * Keeps a long loop from holding up other requests. Await the returned function with the number of items just
 * done, and it lets the event loop turn after each `itemsATurn`. Those should take only a few milliseconds, because
 * a request needs several turns. The default suits stored records and daily prices.
 *
 * It counts items and not time, so that a seeded run takes the same turns on every machine.
 */
export function pacer(itemsATurn = 2000): (items?: number) => Promise<void> {
  let done = 0;
  return async (items = 1) => {
    done += items;
    if (done < itemsATurn) return;
    done = 0;
    await setImmediate();
  };
}
