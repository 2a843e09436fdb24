import express, { type ErrorRequestHandler, type Express, type Request, Router } from "express";
import helmet from "helmet";
import type { Logger } from "pino";
import type { Caller } from "../actions/action.ts";
import type { Backend } from "../actions/invoke.ts";
import { BullpenError, publicError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";
import { Gate } from "../plugins/keys/index.ts";
import { mcpChallenge, NO_OAUTH, oauth } from "../plugins/oauth/index.ts";
import { type AppOptions, actionRoutes, bearerOf } from "./action-routes.ts";
import { AppFault, appSignIn, type DoorOptions, type Embedding } from "./app-sign-in.ts";
import { OWNS_REQUESTS } from "./body.ts";
import { corsHeaders } from "./cors.ts";
import { dashboardRoutes } from "./dashboard.ts";
import { mcpRoute } from "./mcp-route.ts";
import { privacyPage } from "./privacy.ts";

const DOCUMENTS = { "/openapi.json": "chat", "/openapi.full.json": "all" } as const;

/** Bullpen as a whole server. */
export function createApp(backend: Backend, options: AppOptions): Express {
  const app = express().disable("etag").enable(OWNS_REQUESTS);
  app.use(helmet());
  addRoutes(app, backend, options);
  app.use(() => {
    throw new BullpenError("not_found", "There is no such route. Actions are POST /Name; see /openapi.json.");
  });
  return app.use(errorReply(backend.platform.log));
}

/**
 * Bullpen within another app. A request for any other route passes through untouched. It adds none of helmet's
 * headers, since some of them, such as Strict-Transport-Security, would bind the app's whole site.
 */
export function createRouter(backend: Backend, options: AppOptions & { embedding: Embedding }): Router {
  const router = Router();
  addRoutes(router, backend, options);
  return router.use(errorReply(backend.platform.log));
}

function addRoutes(router: Router, backend: Backend, options: DoorOptions): void {
  const { token, origin, stopping, embedding } = options;
  const authenticate = authenticator(backend, options);
  const forOtherSites = [...backend.actions.map(({ name }) => name), "mcp", "health"];
  router.all(
    [...forOtherSites.map((name) => `/${name}`), ...Object.keys(DOCUMENTS)],
    corsHeaders(backend.platform.env, Boolean(embedding?.owner)),
  );
  router.get("/health", (_request, response) => void response.json({ status: "ok" }));
  for (const [path, audience] of Object.entries(DOCUMENTS)) {
    const document = onFirstUse(async () =>
      (await import("./openapi.ts")).openApiDocument(backend, origin, audience),
    );
    router.get(path, async (_request, response) => void response.json(await document()));
  }
  const actions = actionRoutes(backend, authenticate, stopping);
  // Express would answer OPTIONS for every path that could name an action, and so for an embedding app's too.
  router.use((request, response, next) =>
    request.method === "POST" ? actions(request, response, next) : next(),
  );
  router.all(
    "/mcp",
    embedding
      ? mcpRoute(
          backend,
          (request) => authenticate(request).catch(explainNoOAuth),
          'Bearer realm="mcp"',
          options,
        )
      : mcpRoute(backend, authenticate, mcpChallenge(origin), options),
  );
  router.get("/privacy", (_request, response) => void response.send(privacyPage(backend)));
  if (embedding?.dashboard !== false) router.use(dashboardRoutes(backend, options));
  // OAuth is found through /.well-known at the root of a site, which belongs to the app.
  for (const { routes } of backend.agency.plugins.filter((plugin) => !embedding || plugin !== oauth))
    if (routes) router.use(routes(backend, { origin, token }));
}

/** A key of Bullpen's outranks the app's sign-in. Any other bearer token may be the app's own. */
function authenticator(backend: Backend, options: DoorOptions): (request: Request) => Promise<Caller> {
  const gate = new Gate(backend.platform.store, options.token);
  const fromApp = options.embedding?.owner && appSignIn(backend, options);
  return async (request) => {
    const header = request.get("authorization");
    if (!fromApp || gate.isKey(header?.replace(/^Bearer +/i, "") ?? ""))
      return bearerOf(backend, gate, header);
    const caller = await fromApp(request);
    if (caller) return caller;
    throw new BullpenError("unauthorized", "Sign in, or send the header Authorization: Bearer KEY.");
  };
}

/** An MCP host takes any 401 for an offer to sign in by OAuth. */
function explainNoOAuth(error: unknown): never {
  if (!(error instanceof BullpenError && error.code === "unauthorized")) throw error;
  throw new BullpenError(error.code, `${error.message} ${NO_OAUTH}`);
}

function errorReply(log: Logger): ErrorRequestHandler {
  return (thrown, _request, response, next) => {
    if (thrown instanceof AppFault) return next(thrown.cause instanceof Object ? thrown.cause : thrown);
    const error =
      thrown instanceof URIError
        ? new BullpenError("invalid_request", "The path is not a valid URL.")
        : publicError(thrown, log);
    const status = error.httpStatus;
    if (status === 401 && !response.get("WWW-Authenticate")) response.set("WWW-Authenticate", "Bearer");
    if (status === 429 || status === 503)
      response.set("Retry-After", String(Math.ceil(error.retryAfterSeconds ?? 5)));
    response.status(status).json({ error });
  };
}
