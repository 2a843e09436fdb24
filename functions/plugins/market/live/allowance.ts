// A provider's limit on calls. It is counted in the store, so that it holds across instances.
import { type Platform, sleep } from "../../../lib.ts";
import { ProviderError } from "./client.ts";
import { allowanceRecords } from "./records.ts";

interface Limit {
  id: string;
  calls: number;
  windowMs: number;
  /** A call whose turn is further off is refused, with the time to wait. */
  maxWaitMs: number;
  /** The limit in words. */
  description: string;
}

export class Allowance {
  readonly #platform: Platform;
  readonly #limit: Limit;

  constructor(platform: Platform, limit: Limit) {
    this.#platform = platform;
    this.#limit = limit;
  }

  /** Books the next free turn and waits for it. */
  async takeTurn(): Promise<void> {
    const { clock } = this.#platform;
    const { turn, isBooked } = await this.book();
    const waitMs = turn - clock.now();
    if (!isBooked) {
      const seconds = Math.max(1, Math.ceil(waitMs / 1000));
      throw new ProviderError(`${this.#limit.description}; try again in ${seconds} s.`, 429, seconds);
    }
    if (waitMs > 0) await sleep(clock, waitMs);
  }

  /** Counts a call, unless the next free turn is too far off. */
  book(): Promise<{ turn: number; isBooked: boolean }> {
    const { store, clock } = this.#platform;
    const { id, calls, windowMs, maxWaitMs } = this.#limit;
    return store.transact(
      async (tx) => {
        const stored = await tx.get(allowanceRecords, id);
        const now = clock.now();
        // A turn that lies further ahead than any can be booked comes from a clock that was wrong.
        const turns = stored?.turns.filter((time) => time <= now + maxWaitMs + windowMs) ?? [];
        const turn = Math.max(now, (turns.at(-calls) ?? -windowMs) + windowMs);
        const isBooked = turn <= now + maxWaitMs;
        if (isBooked) tx.put(allowanceRecords, { id, turns: [...turns, turn].slice(-calls) });
        return { turn, isBooked };
      },
      { lock: `allowance:${id}` },
    );
  }
}
