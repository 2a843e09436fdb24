import type { Agent, Response } from "undici";
import { BullpenError } from "../core/errors.ts";
import type { Environment } from "../core/settings.ts";
import { networkCode } from "./connection-pool.ts";
import { AddressGuard, hostPortOf } from "./guard.ts";

/** A compressed body could go on for ever while it unpacks to nothing, so its bytes on the wire are limited too. */
const MAX_WIRE_BYTES = 32 * 1024 * 1024;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export interface GuardedRequest {
  method?: "GET" | "POST";
  headers?: Record<string, string>;
  /** Asked before the request and before each redirect. What it gives goes only to that address. */
  headersFor?(url: URL, signal: AbortSignal): Promise<Record<string, string>>;
  /** Awaited as the body comes, with its first chunk and its size so far. It can pause the download, or throw. */
  afterChunk?(progress: ReplyHead & { start: Uint8Array; bytes: number }, signal: AbortSignal): Promise<void>;
  body?: string;
  /** For the whole exchange, with its redirects and its body. */
  timeoutMs: number;
  /** How much of the body to read, after decompression. */
  maxBytes: number;
  /**
   * Each redirect repeats the request, headers and all, so set this only where they hold no secret.
   * Without it, a redirect is returned like any other reply.
   */
  maxRedirects?: number;
  signal?: AbortSignal | undefined;
}

interface ReplyHead {
  /** The address that answered, after redirects. */
  url: string;
  status: number;
  headers: Response["headers"];
}

export interface GuardedReply extends ReplyHead {
  body: Buffer;
  /** The body went on past `maxBytes`. */
  truncated: boolean;
}

/** HTTP for addresses that a model or a user chose. Every connection is opened by the guard. */
export class GuardedWeb {
  readonly guard: AddressGuard;
  #agent: Agent | undefined;

  constructor(guard: AddressGuard) {
    this.guard = guard;
  }

  /** Rejects with `bad_url`, `private_address`, `too_many_redirects`, `timeout` or `unreachable`. */
  async fetch(address: string, request: GuardedRequest): Promise<GuardedReply> {
    const url = webUrl(address);
    const timeout = AbortSignal.timeout(request.timeoutMs);
    const signal = AbortSignal.any(request.signal ? [timeout, request.signal] : [timeout]);
    try {
      return await this.#follow(url, { ...request, signal });
    } catch (error) {
      request.signal?.throwIfAborted();
      if (!timeout.aborted) throw connectionError(error, url);
      const message = `${url.host} did not answer in full within ${request.timeoutMs / 1000} seconds.`;
      throw new BullpenError("timeout", message, { retryable: true });
    }
  }

  async close(): Promise<void> {
    await this.#agent?.destroy();
  }

  async #follow(start: URL, request: GuardedRequest & { signal: AbortSignal }): Promise<GuardedReply> {
    const { maxBytes, maxRedirects, headersFor, afterChunk, timeoutMs: _, ...init } = request;
    const undici = await import("undici");
    this.#agent ??= guardedAgent(undici, this.guard);
    for (let url = start, redirects = 0; redirects <= (maxRedirects ?? 0); redirects++) {
      const sent = { ...init, headers: { ...init.headers, ...(await headersFor?.(url, init.signal)) } };
      const response = await undici.fetch(url, { ...sent, redirect: "manual", dispatcher: this.#agent });
      const { status, headers } = response;
      const location = maxRedirects && REDIRECTS.has(status) && headers.get("location");
      const head = { url: url.href, status, headers };
      const onChunk = (start: Uint8Array, bytes: number) =>
        afterChunk?.({ ...head, start, bytes }, init.signal);
      if (!location) return { ...head, ...(await readUpTo(response, maxBytes, onChunk)) };
      await response.body?.cancel();
      url = webUrl(location, url);
    }
    throw new BullpenError("too_many_redirects", `${start.host} redirected more than ${maxRedirects} times.`);
  }
}

/** The service, for `platform.use(guardedWeb)`. */
export const guardedWeb = {
  create: ({ env }: { env: Environment }) => new GuardedWeb(new AddressGuard(env)),
  close: (web: GuardedWeb) => web.close(),
};

/** Parses an address, and refuses any that is not plain HTTP or HTTPS. */
export function webUrl(address: string, base?: URL): URL {
  const url = URL.parse(address, base?.href);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  const subject = base ? `The address that ${base.host} redirected to` : "The address";
  throw new BullpenError(
    "bad_url",
    `${subject} must start with https:// or http:// and hold no user name or password.`,
  );
}

function guardedAgent(undici: typeof import("undici"), guard: AddressGuard): Agent {
  const startTls = undici.buildConnector({ allowH2: false });
  return new undici.Agent({
    maxResponseSize: MAX_WIRE_BYTES,
    connect(options, callback) {
      guard
        .connect(hostPortOf(new URL(`${options.protocol}//${options.host}`)))
        .then((socket) => {
          if (options.protocol === "https:") startTls({ ...options, httpSocket: socket }, callback);
          else callback(null, socket);
        })
        .catch((error) => callback(error, null));
    },
  });
}

export async function readUpTo(
  response: { body: AsyncIterable<Uint8Array> | null },
  maxBytes: number,
  onChunk?: (start: Uint8Array, bytes: number) => unknown,
): Promise<{ body: Buffer; truncated: boolean }> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    bytes += chunk.length;
    if (bytes > maxBytes) break;
    await onChunk?.(chunks[0] ?? chunk, bytes);
  }
  return { body: Buffer.concat(chunks, Math.min(bytes, maxBytes)), truncated: bytes > maxBytes };
}

/** fetch reports every failure as a TypeError, with the reason as its cause. */
function connectionError(error: unknown, url: URL): BullpenError {
  if (error instanceof BullpenError) return error;
  const cause = error instanceof Error ? error.cause : undefined;
  if (cause instanceof BullpenError) return cause;
  const code = networkCode(cause);
  return new BullpenError("unreachable", `The connection to ${url.host} failed${code ? ` (${code})` : ""}.`, {
    retryable: true,
    cause,
  });
}
