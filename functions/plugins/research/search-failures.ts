import { BullpenError, type Clock, sleep } from "../../lib.ts";

const ATTEMPTS = 3;
const BACKOFF_MS = 250;
const MAX_RETRY_AFTER_SECONDS = 10;

/** Models tend to report a failed search as a quiet day, so every failure says that it is not one. */
export function searchFailure(
  code: string,
  cause: string,
  details?: ConstructorParameters<typeof BullpenError>[2],
): BullpenError {
  return new BullpenError(
    code,
    `${cause} Nothing was searched, so do not report that there is no news.`,
    details,
  );
}

export function throttled(retryAfterSeconds?: number): BullpenError {
  const cause = "Search is throttled by its rate limit; try again shortly.";
  return searchFailure("search_throttled", cause, { retryable: true, retryAfterSeconds });
}

export function outOfQuota(detail: string): BullpenError {
  return searchFailure("search_quota_spent", `Search is out of quota. ${detail}`);
}

export function noSearch(): BullpenError {
  return searchFailure(
    "no_search",
    "You have no search on this server, which needs BRAVE_API_KEY for it. Say so.",
  );
}

export async function withRetries<Result>(
  clock: Clock,
  signal: AbortSignal,
  search: () => Promise<Result>,
): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await search();
    } catch (error) {
      signal.throwIfAborted();
      if (attempt === ATTEMPTS || !(error instanceof BullpenError && error.retryable)) throw error;
      const { retryAfterSeconds = 0 } = error;
      if (retryAfterSeconds > MAX_RETRY_AFTER_SECONDS) throw error;
      await sleep(clock, Math.max(BACKOFF_MS * attempt, retryAfterSeconds * 1000), signal);
    }
  }
}
