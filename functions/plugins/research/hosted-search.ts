import { readFileSync } from "node:fs";
import type { Response } from "openai/resources/responses/responses";
import {
  BullpenError,
  dollarsFor,
  isoTime,
  lines,
  modelService,
  type Platform,
  type Price,
  tokensOf,
} from "../../lib.ts";
import {
  noSearch,
  outOfQuota,
  type SearchAnswer,
  type SearchProvider,
  type SearchQuery,
  searchFailure,
  throttled,
  withoutDuplicates,
  withRetries,
} from "./search-provider.ts";

const DOLLARS_PER_SEARCH = 0.01;
/** This covers all attempts together, and is below the engine's limit on a tool call. */
const TIMEOUT_MS = 100_000;

/**
 * Searches with the model service's own `web_search` tool, in a small call of its own, so that it is metered
 * and traced like any search. An address does not show whether a service is a gateway to OpenAI, so any
 * that takes a key and speaks Responses is tried, and its reply shows whether it can search.
 */
export function hostedSearch(platform: Platform): SearchProvider | undefined {
  const { endpoint, settings, price } = platform.use(modelService);
  if (!endpoint || !settings.OPENAI_API_KEY) return undefined;
  const isOpenAi = new URL(endpoint.baseUrl).hostname.endsWith(".openai.com");
  if (!isOpenAi && settings.BULLPEN_MODEL_API !== "responses") return undefined;
  const instructions = readFileSync(new URL("./hosted-search.md", import.meta.url), "utf8").trim();

  const request = async (query: SearchQuery, signal: AbortSignal): Promise<Response> => {
    const body = {
      model: settings.BULLPEN_MODEL,
      store: false,
      instructions,
      input: [{ role: "user" as const, content: promptFor(query, platform.clock.now()) }],
      tools: [{ type: "web_search" as const }],
      tool_choice: "required" as const,
      max_tool_calls: 3,
    };
    const response = await endpoint
      .call((client) => client.responses.create(body, { signal }), signal)
      .catch((error) => Promise.reject(asSearchFailure(error, isOpenAi)));
    if (!Array.isArray(response?.output)) throw noSearch();
    return response;
  };

  const provider = isOpenAi ? "OpenAI's hosted search" : "the model service's, if it hosts one";
  return {
    description: `${provider}; set BRAVE_API_KEY to use Brave`,
    async search(query, signal) {
      const deadline = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
      const response = await withRetries(platform.clock, signal, () => request(query, deadline));
      return readAnswer(response, price, isOpenAi);
    },
  };
}

function promptFor({ kind, query, freshness }: SearchQuery, nowMs: number): string {
  return lines(
    `Today is ${isoTime(nowMs).slice(0, 10)}.`,
    kind === "news" && "Look for news articles.",
    freshness && `Use only pages from the last ${freshness}.`,
    `Query: ${query}`,
  );
}

function readAnswer(response: Response, price: Price | undefined, isOpenAi: boolean): SearchAnswer {
  const calls = response.output.filter((item) => item.type === "web_search_call");
  const parts = response.output
    .flatMap((item) => (item.type === "message" ? item.content : []))
    .filter((part) => part.type === "output_text");
  const citations = parts
    .flatMap((part) => part.annotations ?? [])
    .filter((note) => note.type === "url_citation");
  // A service that ignores the tool answers from the model's memory, which must not pass for a search.
  const hasSearched = citations.length > 0 || calls.some(({ status }) => status === "completed");
  if (!hasSearched && calls.length === 0 && !isOpenAi) throw noSearch();
  if (!hasSearched || parts.length === 0)
    throw searchFailure("search_unavailable", "The hosted search did not finish.");
  // Opening a page or finding text in it is a call too, but carries no fee.
  const searches =
    response.tool_usage?.web_search?.num_requests ??
    calls.filter(({ action }) => (action?.type ?? "search") === "search").length;
  const tokenDollars = response.usage && price ? dollarsFor(tokensOf(response.usage), price) : 0;
  return {
    summary: parts.map(({ text }) => text).join("\n\n"),
    results: withoutDuplicates(citations.map(({ title, url }) => ({ title: title || url, url }))),
    dollars: searches * DOLLARS_PER_SEARCH + tokenDollars,
  };
}

function asSearchFailure(error: unknown, isOpenAi: boolean): BullpenError {
  if (!(error instanceof BullpenError))
    return searchFailure("search_unavailable", "The hosted search timed out.");
  const { code, message, retryable, retryAfterSeconds } = error;
  if (code === "model_rate_limited") return throttled(retryAfterSeconds);
  if (code === "model_quota_spent") return outOfQuota(message);
  const isRefusal = code === "model_rejected_request" || code === "model_not_found";
  if (isRefusal && !isOpenAi) return noSearch();
  return searchFailure("search_unavailable", `The hosted search failed. ${message}`, { retryable });
}
