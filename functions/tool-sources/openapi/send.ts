// Sends a request to an API, and puts its reply into words for a model.
import { decodeBuffer } from "encoding-sniffer";
import { BullpenError } from "../../core/errors.ts";
import { clip, lines } from "../../core/text.ts";
import { networkCode } from "../../net/connection-pool.ts";
import { readUpTo } from "../../net/guarded-web.ts";
import { unknownOutcome } from "../../net/unknown-outcome.ts";
import type { ApiRequest } from "./request.ts";

const MAX_REPLY_BYTES = 1024 * 1024;
const MAX_ERROR_LENGTH = 2000;
/** The request never left this machine. */
const NOT_SENT = /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT)$|CERT/;

export interface Api {
  /** Starts a sentence about it. */
  title: string;
  fetch: typeof globalThis.fetch;
  timeoutMs: number;
}

export interface Reply {
  status: number;
  headers: Headers;
  body: Buffer;
  truncated: boolean;
}

export const isRead = (method: string) => ["GET", "HEAD", "OPTIONS"].includes(method);

/** A read is sent again once if its connection fails. A write never is. */
export async function exchange(
  { title, fetch, timeoutMs }: Api,
  { url, ...init }: ApiRequest & Pick<RequestInit, "redirect">,
  { maxBytes, signal }: { maxBytes: number; signal?: AbortSignal },
): Promise<Reply> {
  const timeout = AbortSignal.timeout(timeoutMs);
  for (let attempt = 1; ; attempt++) {
    try {
      // fetch would take every header but Authorization along to another host, and a write's body too.
      const response = await fetch(url, {
        redirect: "manual",
        ...init,
        signal: AbortSignal.any(signal ? [timeout, signal] : [timeout]),
      });
      return { status: response.status, headers: response.headers, ...(await readUpTo(response, maxBytes)) };
    } catch (error) {
      signal?.throwIfAborted();
      if (isRead(init.method) && attempt === 1 && !timeout.aborted) continue;
      // An error's own text may hold an address with a key in it.
      const code = networkCode(error) ?? "the connection failed";
      const lost = `${title} gave no result (${timeout.aborted ? "it did not answer in time" : code}).`;
      if (isRead(init.method) || NOT_SENT.test(code))
        throw new BullpenError("api_unavailable", lost, { retryable: true });
      throw unknownOutcome(lost);
    }
  }
}

export async function callApi(api: Api, request: ApiRequest, signal: AbortSignal): Promise<string> {
  const reply = await exchange(api, request, { maxBytes: MAX_REPLY_BYTES, signal });
  const { status, headers } = reply;
  const isWrite = !isRead(request.method);
  const text = textOf(reply);
  const target = URL.parse(headers.get("location") ?? "http://", request.url.href);
  // A redirect's query often holds a signature that grants access.
  const location = target ? ` It points to ${target.origin}${target.pathname}, which was not opened.` : "";
  if (status < 300) {
    const hasMore = /rel="?next\b/.test(headers.get("link") ?? "");
    return lines(text || `Done (HTTP ${status}).${location}`, hasMore && "[More pages follow.]");
  }
  const answer = `${api.title} answered HTTP ${status}.${location}`;
  const detail = clip(text, MAX_ERROR_LENGTH);
  // Servers answer a write that they have made with these redirects, and may fail halfway through one.
  if (isWrite && (status >= 500 || status === 302 || status === 303))
    throw unknownOutcome(answer, { detail });
  throw new BullpenError("tool_failed", lines(answer, detail), {
    retryable: status === 429 || status >= 500,
  });
}

function textOf({ headers, body, truncated }: Reply): string {
  const type = headers.get("content-type") ?? "";
  const isText = type ? /^text\/|json|xml|yaml|urlencoded|charset=/i.test(type) : !body.includes(0);
  if (!isText && body.length) return `[${type || "binary"} content left out]`;
  const charset = /charset="?([\w-]+)/i.exec(type)?.[1] ?? "utf-8";
  const text = decodeBuffer(body, { transportLayerEncodingLabel: charset, defaultEncoding: "utf-8" });
  // Parsing the JSON would round its long numbers, so the spaces between its values are removed as text.
  const compact = /[/+]json\b/i.test(type) ? text.replace(/("[^"\\]*(?:\\.[^"\\]*)*"?)|\s+/g, "$1") : text;
  return lines(
    truncated && "[The reply is over 1 MB, and this is only its start. Ask for less.]",
    compact.trim(),
  );
}
