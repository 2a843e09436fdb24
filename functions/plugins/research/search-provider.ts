// What Brave and the hosted search have in common: their results, their failures and their retries.
import { BullpenError, type Clock, sleep } from "../../lib.ts";

export interface SearchQuery {
  kind: "web" | "news";
  query: string;
  freshness?: "day" | "week" | "month" | "year" | undefined;
}

export interface SearchResult {
  title: string;
  url: string;
  /** As `YYYY-MM-DD`, where the search service knows it. */
  date?: string | undefined;
  snippet?: string | undefined;
}

export interface SearchAnswer {
  results: SearchResult[];
  /** A hosted search answers in a model's prose, which cites the results. */
  summary?: string;
  dollars: number;
}

export interface SearchProvider {
  /** One line for start-up. */
  readonly description: string;
  /** No results means that the search ran and found nothing. Any failure rejects. */
  search(query: SearchQuery, signal: AbortSignal): Promise<SearchAnswer>;
}

const TRACKING_PARAMETER = /^(utm_\w+|fbclid|gclid|guccounter|ocid)$/;
/** Titles this long identify a story. A shorter one, such as "Investor relations", can belong to many pages. */
const MIN_HEADLINE_WORDS = 6;

/** Drops a result that is the same page as an earlier one, or the same story on another site. */
export function withoutDuplicates(results: readonly SearchResult[]): SearchResult[] {
  const seen = new Set<string>();
  return results.filter((result) => {
    const url = URL.parse(result.url);
    if (!url || !/^https?:$/.test(url.protocol)) return false;
    const words = result.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const keys = [pageKey(url)];
    if (words.length >= MIN_HEADLINE_WORDS) keys.push(`${result.date} ${words.join(" ")}`);
    const isNew = !keys.some((key) => seen.has(key));
    for (const key of keys) seen.add(key);
    return isNew;
  });
}

function pageKey({ host, pathname, searchParams }: URL): string {
  const query = [...searchParams].filter(([name]) => !TRACKING_PARAMETER.test(name));
  return `${host.replace(/^www\./, "")}${pathname.replace(/\/$/, "")}?${new URLSearchParams(query)}`;
}

const ATTEMPTS = 3;
const BACKOFF_MS = 250;
const MAX_RETRY_AFTER_SECONDS = 10;

type Retry = { retryable: boolean; retryAfterSeconds?: number | undefined };

export const NOT_SEARCHED = "Nothing was searched";

/** Models tend to report a failed search as a quiet day, so every failure says that it is not one. */
export function searchFailure(code: string, cause: string, details?: Retry): BullpenError {
  const message = `${cause} ${NOT_SEARCHED}, so do not report that there is no news.`;
  return new BullpenError(code, message, details);
}

export function throttled(retryAfterSeconds?: number): BullpenError {
  const cause = "Search is throttled by its rate limit; try again shortly.";
  return searchFailure("search_throttled", cause, { retryable: true, retryAfterSeconds });
}

export function outOfQuota(detail: string): BullpenError {
  return searchFailure("search_quota_spent", `Search is out of quota. ${detail}`);
}

export function noSearch(): BullpenError {
  const cause = "You have no search on this server, which needs BRAVE_API_KEY for it. Say so.";
  return searchFailure("no_search", cause);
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
