// A provider's limit on calls. It is counted in the store, so that it holds across instances.
import { type Platform, sleep } from "../../../lib.ts";
import { ProviderError } from "./client.ts";
import { callLimitRecords } from "./records.ts";

export interface CallLimit {
  id: string;
  calls: number;
  windowMs: number;
  /** A call that would have to wait longer than this is refused, with the time to wait. */
  maxWaitMs: number;
  /** The limit in words, for the error message. */
  description: string;
}

/** Books the next time at which the limit allows a call, and waits until then. */
export async function waitForTurn(platform: Platform, limit: CallLimit, signal?: AbortSignal): Promise<void> {
  const { turn, isBooked } = await bookTurn(platform, limit);
  const waitMs = turn - platform.clock.now();
  if (!isBooked) {
    const seconds = Math.max(1, Math.ceil(waitMs / 1000));
    throw new ProviderError(`${limit.description}; try again in ${seconds} s.`, 429, seconds);
  }
  if (waitMs > 0) await sleep(platform.clock, waitMs, signal);
}

/** Counts a call against the limit, unless the next free turn is too far off. */
export function bookTurn({ store, clock }: Platform, { id, calls, windowMs, maxWaitMs }: CallLimit) {
  return store.transact(
    async (tx) => {
      const stored = await tx.get(callLimitRecords, id);
      const now = clock.now();
      // A turn that lies further ahead than any can be booked comes from a clock that was wrong.
      const turns = stored?.turns.filter((time) => time <= now + maxWaitMs + windowMs) ?? [];
      const turn = Math.max(now, (turns.at(-calls) ?? -windowMs) + windowMs);
      const isBooked = turn <= now + maxWaitMs;
      if (isBooked) tx.put(callLimitRecords, { id, turns: [...turns, turn].slice(-calls) });
      return { turn, isBooked };
    },
    { lock: `allowance:${id}` },
  );
}
