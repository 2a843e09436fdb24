import { type BullpenError, DAY_MS, type Platform, sleep, z } from "../../lib.ts";
import {
  outOfQuota,
  type SearchAnswer,
  type SearchProvider,
  type SearchQuery,
  type SearchResult,
  searchFailure,
  throttled,
  withoutDuplicates,
  withRetries,
} from "./search-provider.ts";

const DOLLARS_PER_SEARCH = 0.005;
const MAX_QUERY = { characters: 400, words: 50 };
/** More are asked for than shown, so that dropping duplicates leaves enough. */
const RESULTS = { asked: 12, shown: 8 };
const TIMEOUT_MS = 10_000;
const MAX_WAIT_MS = 10_000;
const FRESHNESS = { day: "pd", week: "pw", month: "pm", year: "py" };

const resultList = z.array(
  z.object({
    url: z.string(),
    title: z.string().nullish(),
    description: z.string().nullish(),
    page_age: z.string().nullish(),
  }),
);

/** A web search with no results has no `web` section, so one of the other fields must show that it is a reply. */
const replySchema = z
  .object({
    type: z.enum(["search", "news"]).optional(),
    results: resultList.optional(),
    web: z.object({ results: resultList }).nullish(),
  })
  .refine(({ type, results, web }) => type ?? results ?? web);

const refusalSchema = z.object({ error: z.object({ code: z.string() }) });

/** Brave's web and news search, paced by the limits that its replies state. */
export class BraveSearch implements SearchProvider {
  readonly description: string;
  readonly #platform: Platform;
  readonly #key: string;
  readonly #baseUrl: string;
  #spacingMs = 0;
  #nextTurnMs = 0;

  constructor(platform: Platform, key: string, baseUrl: string) {
    this.description = `Brave, at ${new URL(baseUrl).host}`;
    this.#platform = platform;
    this.#key = key;
    this.#baseUrl = baseUrl;
  }

  async search(query: SearchQuery, signal: AbortSignal): Promise<SearchAnswer> {
    const url = `${this.#baseUrl}/${query.kind}/search?${searchParameters(query)}`;
    const results = await withRetries(this.#platform.clock, signal, async () => {
      await this.#awaitTurn(signal);
      return this.#request(url, signal);
    });
    return { results: withoutDuplicates(results).slice(0, RESULTS.shown), dollars: DOLLARS_PER_SEARCH };
  }

  /** Searches that start together each reserve a later turn, so they do not throttle one another. */
  async #awaitTurn(signal: AbortSignal): Promise<void> {
    const { clock } = this.#platform;
    const waitMs = Math.max(0, this.#nextTurnMs - clock.now());
    if (waitMs > MAX_WAIT_MS) throw throttled(waitMs / 1000);
    this.#nextTurnMs = clock.now() + waitMs + this.#spacingMs;
    if (waitMs > 0) await sleep(clock, waitMs, signal);
  }

  async #request(url: string, signal: AbortSignal): Promise<SearchResult[]> {
    const response = await this.#platform
      .fetch(url, {
        headers: { accept: "application/json", "x-subscription-token": this.#key },
        // A redirect would carry the key to another host.
        redirect: "manual",
        signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
      })
      .catch(() => Promise.reject(unavailable("did not answer")));
    const body: unknown = await response.json().catch(() => undefined);
    const [second, month] = limitsOf(response.headers);
    this.#pace(second, response);
    if (!response.ok) throw refusal(response.status, refusalSchema.safeParse(body).data?.error.code, month);
    const reply = replySchema.safeParse(body).data;
    if (!reply) throw unavailable("sent a reply that could not be read");
    const { decodeHTML } = await import("entities/decode");
    const plain = (html: string) => decodeHTML(html.replace(/<\/?strong>/g, ""));
    return (reply.results ?? reply.web?.results ?? []).map(({ url, title, description, page_age }) => ({
      title: plain(title ?? url),
      url,
      date: page_age?.slice(0, 10),
      snippet: plain(description ?? ""),
    }));
  }

  #pace(second: LimitStatus, { status, headers }: Response): void {
    if (second.limit > 0) this.#spacingMs = 1000 / second.limit;
    if (status !== 429 && !second.isSpent) return;
    const waitSeconds = Number(headers.get("retry-after")) || second.resetSeconds;
    this.#nextTurnMs = Math.max(this.#nextTurnMs, this.#platform.clock.now() + waitSeconds * 1000);
  }
}

function searchParameters({ kind, query, freshness }: SearchQuery): URLSearchParams {
  const words = query.trim().split(/\s+/).slice(0, MAX_QUERY.words);
  return new URLSearchParams({
    q: words.join(" ").slice(0, MAX_QUERY.characters),
    count: String(RESULTS.asked),
    ...(freshness && { freshness: FRESHNESS[freshness] }),
    ...(kind === "web" && { result_filter: "web", text_decorations: "false" }),
  });
}

interface LimitStatus {
  /** Zero means no limit. */
  limit: number;
  isSpent: boolean;
  resetSeconds: number;
}

/** Each of Brave's limit headers has two values: the first is for the limit per second, the other for the month's. */
function limitsOf(headers: Headers): [second: LimitStatus, month: LimitStatus] {
  const limitAt = (position: number): LimitStatus => {
    const read = (name: string) => Number(headers.get(`x-ratelimit-${name}`)?.split(",")[position]);
    const limit = read("limit");
    return { limit, isSpent: limit > 0 && read("remaining") === 0, resetSeconds: read("reset") || 0 };
  };
  return [limitAt(0), limitAt(1)];
}

function refusal(status: number, code: string | undefined, month: LimitStatus): BullpenError {
  if (status === 402 || /^(QUOTA|USAGE)_/.test(code ?? "") || (status === 429 && month.isSpent)) {
    const days = Math.ceil((month.resetSeconds * 1000) / DAY_MS);
    const renewal = month.isSpent && days > 0 ? ` It renews within ${days} days.` : "";
    return outOfQuota(`The plan behind BRAVE_API_KEY is used up.${renewal}`);
  }
  if (status === 429) return throttled();
  if (status === 401 || status === 403 || code?.startsWith("SUBSCRIPTION_")) {
    return searchFailure("search_key_rejected", "Brave rejected BRAVE_API_KEY.");
  }
  if (status >= 500) return unavailable(`answered with HTTP ${status}`);
  const reason = /^\w{1,40}$/.test(code ?? "") ? code : `HTTP ${status}`;
  return searchFailure("search_refused", `Brave refused the search (${reason}).`);
}

function unavailable(what: string): BullpenError {
  return searchFailure("search_unavailable", `Brave ${what}.`, { retryable: true });
}
