import type { Request, RequestHandler, Response } from "express";
import type { Backend, Invocation } from "../actions/invoke.ts";
import { BullpenError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";
import { limitsService } from "../plugins/keys/index.ts";
import { type AppOptions, CONVERSATION_HEADER, whileConnected } from "./action-routes.ts";
import { knownFields, readJson } from "./body.ts";
import { corsOrigins } from "./cors.ts";

/** Besides our own pages: tools on the user's machine, and the chat hosts. */
const TRUSTED_HOSTS = ["localhost", "127.0.0.1", "[::1]", "chatgpt.com", "claude.ai"];

/** The library refuses a longer batch, and would run out of stack on a deep enough body. */
const MAX_BATCH = 100;
const MAX_DEPTH = 64;

type Message =
  { method?: unknown; params?: { name?: unknown; arguments?: unknown } | null } | null | undefined;

const messagesIn = (body: unknown) =>
  (Array.isArray(body) && body.length ? body.slice(0, MAX_BATCH) : [body]) as Message[];

function withKnownArguments({ actions }: Backend, body: unknown): unknown {
  for (const message of messagesIn(body)) {
    const call = message?.method === "tools/call" ? message.params : undefined;
    const action = actions.find(({ name }) => name === call?.name);
    if (action && call?.arguments) call.arguments = knownFields(action, call.arguments);
  }
  return body;
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((inner) => isDeeperThan(depth - 1, inner));
}

/** Stateless streamable HTTP: each request gets a server of its own, so any instance can answer it. */
export function mcpRoute(
  backend: Backend,
  authenticate: (request: Request) => Promise<Invocation["caller"]>,
  challenge: string,
  { origin, stopping }: AppOptions,
): RequestHandler {
  const listed = corsOrigins(backend.platform.env);
  const trustedHosts = new Set([new URL(origin).hostname, ...TRUSTED_HOSTS]);
  const handler = onFirstUse(() => loadHandler(backend));

  return async (request, response) => {
    const page = request.get("origin");
    if (page && !listed.includes(page) && !trustedHosts.has(URL.parse(page)?.hostname ?? "")) {
      const error = new BullpenError("forbidden", "A web page of that origin may not call this server.");
      return void response.status(403).json({ error });
    }
    const header = request.get("authorization");
    const caller = await authenticate(request).catch((error) => {
      response.set("WWW-Authenticate", header ? `${challenge}, error="invalid_token"` : challenge);
      throw error;
    });
    const needed = (sent: unknown) => withKnownArguments(backend, sent);
    const body =
      request.method === "POST"
        ? await readJson(request, response, { sender: caller.owner, needed })
        : undefined;
    // A tool call is counted as it runs, where the refusal reaches the model. A batch counts by its messages.
    for (const message of messagesIn(body)) {
      if (message?.method !== "tools/call") backend.platform.use(limitsService).keyRate.take(caller.keyId);
    }
    if (isDeeperThan(MAX_DEPTH, body)) {
      throw new BullpenError("invalid_request", `The body is nested more than ${MAX_DEPTH} deep.`);
    }

    const handle = await handler();
    const conversation = request.get(CONVERSATION_HEADER);
    await whileConnected(response, stopping, (signal) =>
      handle({ caller, conversation, signal }, request, response, body),
    );
  };
}

async function loadHandler(backend: Backend) {
  const [{ createMcpHandler }, { toNodeHandler }, { agencyServers }] = await Promise.all([
    import("@modelcontextprotocol/server"),
    import("@modelcontextprotocol/node"),
    import("../mcp/agency-server.ts"),
  ]);
  const serverFor = agencyServers(backend);
  return (connection: Invocation, request: Request, response: Response, body: unknown) => {
    // The tools never change, so a subscription would only keep an instance busy.
    const handler = createMcpHandler(() => serverFor(connection), { maxSubscriptions: 0 });
    return toNodeHandler(handler)(request, response, body);
  };
}
