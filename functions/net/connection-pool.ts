import type { Dispatcher } from "undici";

interface ConnectionLimits {
  /** The longest wait for a reply's headers, and between two bytes of its body. */
  silenceMs: number;
  maxReplyBytes: number;
}

/**
 * A pool of connections, to pass to `fetch` as its `dispatcher`. Node's own pool gives up after five
 * silent minutes whatever the caller wants, and closes a connection that has been idle for four seconds.
 */
export async function connectionPool({ silenceMs, maxReplyBytes }: ConnectionLimits): Promise<Dispatcher> {
  const { Agent, Dispatcher1Wrapper } = await import("undici");
  const agent = new Agent({
    headersTimeout: silenceMs,
    bodyTimeout: silenceMs,
    maxResponseSize: maxReplyBytes,
    keepAliveTimeout: 30_000,
  });
  // The `fetch` in Node 24 speaks undici's earlier interface.
  return new Dispatcher1Wrapper(agent);
}

/** Finds a code such as ECONNREFUSED among an error's causes. `fetch` and its clients each wrap the error. */
export function networkCode(error: unknown): string | undefined {
  if (!(error instanceof Error)) return undefined;
  const { code } = error as NodeJS.ErrnoException;
  return networkCode(error.cause) ?? (typeof code === "string" ? code : undefined);
}

export const isSilenceTimeout = (error: unknown) =>
  ["UND_ERR_HEADERS_TIMEOUT", "UND_ERR_BODY_TIMEOUT"].includes(networkCode(error) ?? "");
