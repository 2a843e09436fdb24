import { type Clock, sleep } from "../../../lib.ts";
import { ProviderError } from "./client.ts";

/** The engine ends a tool's call after two minutes. */
const MAX_WAIT_MS = 100_000;

interface Caller {
  readonly clock: Clock;
  readonly signal: AbortSignal;
  /** Null outside a task, where a chat is waiting for the answer. */
  readonly taskId: string | null;
}

/**
 * Runs a tool's reading of the market, and runs it again whenever a provider's limit names a time to
 * wait. What was fetched before the limit is in the store, so each run gets further.
 */
export async function waitingItsTurn<Result>(caller: Caller, read: () => Promise<Result>): Promise<Result> {
  let leftMs = caller.taskId ? MAX_WAIT_MS : 0;
  for (;;) {
    try {
      return await read();
    } catch (error) {
      const seconds = error instanceof ProviderError && error.status === 429 && error.retryAfterSeconds;
      if (!seconds || seconds * 1000 > leftMs) throw error;
      leftMs -= seconds * 1000;
      await sleep(caller.clock, seconds * 1000, caller.signal);
    }
  }
}
