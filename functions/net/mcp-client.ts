// The only file that uses @modelcontextprotocol/sdk, so that replacing it touches nothing else.
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { z } from "zod";
import { BullpenError } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { type McpCatalogue, readCatalogue } from "./mcp-catalogue.ts";
import { textOfPart, textOfResult, toolResult } from "./mcp-result.ts";
import { unknownOutcome } from "./unknown-outcome.ts";

/** A server that has forgotten the session answers with one of these statuses, and does not act on the request. */
const SESSION_LOST = new Set([400, 404]);
/** The SDK's codes for a request that was sent and never answered. */
const CONNECTION_CLOSED = -32000;
const TIMED_OUT = -32001;

export type McpAddress =
  | { command: string; args?: readonly string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string> };

export interface McpClientOptions {
  name: string;
  address: McpAddress;
  fetch: typeof globalThis.fetch;
  timeoutMs: number;
}

/** One connection to an MCP server, opened on first use and again after it is lost. */
export class McpClient {
  readonly #options: McpClientOptions;
  #connection: Promise<Client> | undefined;
  #catalogue: Promise<McpCatalogue> | undefined;
  #closed = false;

  constructor(options: McpClientOptions) {
    this.#options = options;
  }

  /** Cached until the server says that it changed, or the connection is lost. */
  catalogue(): Promise<McpCatalogue> {
    this.#catalogue ??= this.#request(true, undefined, (client, options) =>
      readCatalogue(
        // The SDK's own `listTools` would refuse the whole list for one malformed tool.
        (method, params) => client.request({ method, params }, z.looseObject({}), options),
        client.getServerCapabilities(),
      ),
    ).catch((error) => {
      this.#catalogue = undefined;
      throw error;
    });
    return this.#catalogue;
  }

  /** A call that is not `repeatable` is never sent again once the server may have acted on it. */
  async callTool(
    name: string,
    args: Record<string, unknown>,
    { repeatable, signal }: { repeatable: boolean; signal?: AbortSignal },
  ): Promise<string> {
    const result = await this.#request(repeatable, signal, (client, options) =>
      client.request({ method: "tools/call", params: { name, arguments: args } }, toolResult, options),
    );
    const text = textOfResult(result);
    if (result.isError) throw new BullpenError("tool_failed", clip(text, 2000));
    return text;
  }

  async readResource(uri: string, signal?: AbortSignal): Promise<string> {
    const { contents } = await this.#request(true, signal, (client, options) =>
      client.readResource({ uri }, options),
    );
    return contents.map((resource) => textOfPart({ type: "resource", resource })).join("\n");
  }

  /** Ends the session, or the server's process. */
  async close(): Promise<void> {
    this.#closed = true;
    const client = await this.#connection?.catch(() => undefined);
    const transport: (Transport & { terminateSession?(): Promise<void> }) | undefined = client?.transport;
    // Closing the client aborts the request that ends the session, so a hung server cannot delay a shutdown.
    const giveUp = setTimeout(() => client?.close(), 2000);
    await transport?.terminateSession?.().catch(() => undefined);
    clearTimeout(giveUp);
    await client?.close();
  }

  async #request<Result>(
    repeatable: boolean,
    signal: AbortSignal | undefined,
    send: (client: Client, options: { timeout: number; signal?: AbortSignal }) => Promise<Result>,
  ): Promise<Result> {
    const { name, timeoutMs } = this.#options;
    for (let attempt = 1; ; attempt++) {
      const client = await this.#connect();
      try {
        // The SDK never removes its listener, so each request gets a signal of its own.
        return await send(client, { timeout: timeoutMs, signal: AbortSignal.any(signal ? [signal] : []) });
      } catch (error) {
        signal?.throwIfAborted();
        const failure = failureKind(error, client);
        if (failure === "sessionLost") await client.close();
        if (attempt === 1 && (failure === "sessionLost" || (failure === "dropped" && repeatable))) continue;
        throw failureError(name, failure, repeatable, error);
      }
    }
  }

  #connect(): Promise<Client> {
    const { name } = this.#options;
    if (this.#closed) throw new BullpenError("mcp_unavailable", `The MCP server ${name} was shut down.`);
    if (this.#connection) return this.#connection;
    const forget = () => {
      if (this.#connection === connection) this.#connection = this.#catalogue = undefined;
    };
    const connection = this.#open(forget).catch((cause) => {
      forget();
      const message = `Could not connect to the MCP server ${name} (${reasonOf(cause)}).`;
      throw new BullpenError("mcp_unavailable", message, { retryable: true, cause });
    });
    this.#connection = connection;
    return connection;
  }

  async #open(onClose: () => void): Promise<Client> {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const client = new Client({ name: "bullpen", version: "1" });
    client.onclose = onClose;
    client.fallbackNotificationHandler = async ({ method }) => {
      if (method.endsWith("/list_changed")) this.#catalogue = undefined;
    };
    await client.connect(await openTransport(this.#options), { timeout: this.#options.timeoutMs });
    return client;
  }
}

async function openTransport({ address, fetch }: McpClientOptions): Promise<Transport> {
  if ("url" in address) {
    const http = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    const requestInit = { headers: address.headers };
    return new http.StreamableHTTPClientTransport(new URL(address.url), { fetch, requestInit });
  }
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  return new StdioClientTransport({ ...address, args: [...(address.args ?? [])] });
}

type FailureKind = "refused" | "sessionLost" | "dropped" | "timedOut";

function codeOf(error: unknown): unknown {
  return error instanceof Error ? ("code" in error ? error.code : codeOf(error.cause)) : undefined;
}

function failureKind(error: unknown, client: Client): FailureKind {
  const code = codeOf(error);
  if (code === TIMED_OUT) return "timedOut";
  if (typeof code !== "number" || code >= 500 || (code === CONNECTION_CLOSED && !client.transport)) {
    return "dropped";
  }
  return SESSION_LOST.has(code) && client.transport?.sessionId ? "sessionLost" : "refused";
}

/** An error's own text may hold a path or an address with a key in it, so the reason comes from its code alone. */
function reasonOf(error: unknown): string {
  if (error instanceof z.core.$ZodError) return "its reply is not valid MCP";
  const code = codeOf(error);
  if (code === TIMED_OUT) return "it did not answer in time";
  if (code === "ENOENT") return "its command was not found";
  if (typeof code === "number" && code > 0) return `HTTP ${code}`;
  return typeof code === "string" ? code : "it closed the connection";
}

function failureError(name: string, failure: FailureKind, repeatable: boolean, cause: unknown): BullpenError {
  if (failure === "refused" || failure === "sessionLost") {
    const message = `The MCP server ${name} refused: ${clip(String(cause), 500)}`;
    return new BullpenError("tool_failed", message, { cause });
  }
  const lost = `The MCP server ${name} gave no result (${reasonOf(cause)}).`;
  if (repeatable) return new BullpenError("mcp_unavailable", lost, { retryable: true, cause });
  return unknownOutcome(lost, { cause });
}
