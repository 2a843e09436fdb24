import { readFileSync } from "node:fs";
import type { Response } from "openai/resources/responses/responses";
import {
  BullpenError,
  type Clock,
  dollarsFor,
  isoTime,
  type ModelEndpoint,
  modelService,
  type Platform,
  type Price,
  tokensOf,
} from "../../lib.ts";
import { noSearch, outOfQuota, searchFailure, throttled, withRetries } from "./search-failures.ts";
import {
  type SearchAnswer,
  type SearchProvider,
  type SearchQuery,
  withoutDuplicates,
} from "./search-result.ts";

const DOLLARS_PER_SEARCH = 0.01;
/** For all attempts together, and inside the engine's limit on a tool call. */
const TIMEOUT_MS = 100_000;

interface HostedModel {
  endpoint: ModelEndpoint;
  name: string;
  price: Price | undefined;
  isOpenAi: boolean;
}

/**
 * Search by the model service, where it may have any. An address cannot tell a gateway to OpenAI
 * from another provider, so one that takes a key and speaks Responses is asked, and its reply decides.
 */
export function hostedSearch(platform: Platform): SearchProvider | undefined {
  const { endpoint, settings, price } = platform.use(modelService);
  if (!endpoint || !settings.OPENAI_API_KEY) return undefined;
  const isOpenAi = new URL(endpoint.baseUrl).hostname.endsWith(".openai.com");
  if (!isOpenAi && settings.BULLPEN_MODEL_API !== "responses") return undefined;
  const name = settings.BULLPEN_MODEL;
  return new HostedSearch(platform.clock, { endpoint, name, price, isOpenAi });
}

/** OpenAI's `web_search` tool in a small call of its own, so that it is metered and traced like any search. */
class HostedSearch implements SearchProvider {
  readonly description: string;
  readonly #clock: Clock;
  readonly #model: HostedModel;
  readonly #instructions = readFileSync(new URL("./hosted-search.md", import.meta.url), "utf8").trim();

  constructor(clock: Clock, model: HostedModel) {
    const provider = model.isOpenAi ? "OpenAI's hosted search" : "the model service's, if it hosts one";
    this.description = `${provider}; set BRAVE_API_KEY to use Brave`;
    this.#clock = clock;
    this.#model = model;
  }

  async search(query: SearchQuery, signal: AbortSignal): Promise<SearchAnswer> {
    const deadline = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
    const response = await withRetries(this.#clock, signal, () => this.#request(query, deadline));
    const calls = response.output.filter((item) => item.type === "web_search_call");
    const parts = response.output
      .flatMap((item) => (item.type === "message" ? item.content : []))
      .filter((part) => part.type === "output_text");
    const citations = parts
      .flatMap((part) => part.annotations ?? [])
      .filter((note) => note.type === "url_citation");
    // A service that ignores the tool answers from the model's memory, which must not pass for a search.
    const hasSearched = citations.length > 0 || calls.some(({ status }) => status === "completed");
    if (!hasSearched && calls.length === 0 && !this.#model.isOpenAi) throw noSearch();
    if (!hasSearched || parts.length === 0)
      throw searchFailure("search_unavailable", "The hosted search did not finish.");
    // Opening a page or finding text in it is a call too, but carries no fee.
    const searches =
      response.tool_usage?.web_search?.num_requests ??
      calls.filter(({ action }) => (action?.type ?? "search") === "search").length;
    return {
      summary: parts.map(({ text }) => text).join("\n\n"),
      results: withoutDuplicates(citations.map(({ title, url }) => ({ title: title || url, url }))),
      dollars: searches * DOLLARS_PER_SEARCH + this.#tokenDollars(response),
    };
  }

  async #request({ kind, query, freshness }: SearchQuery, signal: AbortSignal): Promise<Response> {
    const input = [
      `Today is ${isoTime(this.#clock.now()).slice(0, 10)}.`,
      kind === "news" && "Look for news articles.",
      freshness && `Use only pages from the last ${freshness}.`,
      `Query: ${query}`,
    ];
    const body = {
      model: this.#model.name,
      store: false,
      instructions: this.#instructions,
      input: [{ role: "user" as const, content: input.filter(Boolean).join("\n") }],
      tools: [{ type: "web_search" as const }],
      tool_choice: "required" as const,
      max_tool_calls: 3,
    };
    const response = await this.#model.endpoint
      .call((client) => client.responses.create(body, { signal }), signal)
      .catch((error) => Promise.reject(this.#explain(error)));
    if (!Array.isArray(response?.output)) throw noSearch();
    return response;
  }

  #explain(error: unknown): BullpenError {
    if (!(error instanceof BullpenError))
      return searchFailure("search_unavailable", "The hosted search timed out.");
    const { code, message, retryable, retryAfterSeconds } = error;
    if (code === "model_rate_limited") return throttled(retryAfterSeconds);
    if (code === "model_quota_spent") return outOfQuota(message);
    const isRefusal = code === "model_rejected_request" || code === "model_not_found";
    if (isRefusal && !this.#model.isOpenAi) return noSearch();
    return searchFailure("search_unavailable", `The hosted search failed. ${message}`, { retryable });
  }

  #tokenDollars({ usage }: Response): number {
    const { price } = this.#model;
    return usage && price ? dollarsFor(tokensOf(usage), price) : 0;
  }
}
