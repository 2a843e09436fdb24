import { setImmediate } from "node:timers/promises";
import PQueue from "p-queue";

/**
 * Gives the bounds of each batch of a long list, and lets other requests run between two batches. A batch
 * should take about two milliseconds, because a request needs several turns of the event loop.
 */
export async function* inTurns(length: number, batchSize: number): AsyncGenerator<[number, number]> {
  for (let start = 0; start < length; start += batchSize) {
    if (start > 0) await setImmediate();
    yield [start, Math.min(start + batchSize, length)];
  }
}

const longSteps = new PQueue({ concurrency: 1 });

/** Runs a step that cannot be split in a turn of the event loop that no other such step shares. */
export const inOwnTurn = <Result>(step: () => Result): Promise<Result> =>
  longSteps.add(() => setImmediate().then(step));
