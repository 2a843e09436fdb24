import { setImmediate } from "node:timers/promises";

/** Some ten milliseconds of reading or replaying. */
const ITEMS_A_TURN = 2000;

/** For work over a whole history: told of each batch of items done, it lets other requests in now and then. */
export function pacer(): (items: number) => Promise<void> {
  let done = 0;
  return async (items) => {
    done += items;
    if (done < ITEMS_A_TURN) return;
    done = 0;
    await setImmediate();
  };
}
