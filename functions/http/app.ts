import type { ErrorRequestHandler } from "express";
import express, { type Express } from "express";
import helmet from "helmet";
import type { Logger } from "pino";
import type { Backend } from "../actions/invoke.ts";
import { BullpenError, publicError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";
import { Gate } from "../plugins/keys/index.ts";
import { type AppOptions, actionRoutes, bearerOf } from "./action-routes.ts";
import { dashboardRoutes } from "./dashboard.ts";
import { mcpRoute } from "./mcp-route.ts";
import { privacyPage } from "./privacy.ts";

export function createApp(backend: Backend, options: AppOptions): Express {
  const { token, origin, stopping } = options;
  const gate = new Gate(backend.platform.store, token);
  const app = express();
  app.set("etag", false);
  app.use(helmet());
  app.get("/health", (_request, response) => void response.json({ status: "ok" }));
  for (const [path, audience] of [
    ["/openapi.json", "chat"],
    ["/openapi.full.json", "all"],
  ] as const) {
    const document = onFirstUse(async () =>
      (await import("./openapi.ts")).openApiDocument(backend, origin, audience),
    );
    app.get(path, async (_request, response) => void response.json(await document()));
  }
  app.use(
    actionRoutes(backend, (request) => bearerOf(backend, gate, request.get("authorization")), stopping),
  );
  app.all("/mcp", mcpRoute(backend, gate, options));
  app.get("/privacy", (_request, response) => void response.send(privacyPage(backend)));
  app.use(dashboardRoutes(backend, options));
  for (const { routes } of backend.agency.plugins) if (routes) app.use(routes(backend, { origin, token }));
  app.use(() => {
    throw new BullpenError("not_found", "There is no such route. Actions are POST /Name; see /openapi.json.");
  });
  app.use(errorReply(backend.platform.log));
  return app;
}

function errorReply(log: Logger): ErrorRequestHandler {
  return (thrown, _request, response, _next) => {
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
