import express, { type ErrorRequestHandler, type Request, type RequestHandler } from "express";
import { onTestFinished } from "vitest";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { defineAgency } from "../../functions/lib.ts";
import { type EmbedOptions, embed } from "../../functions/server.ts";
import { agent } from "./agents.ts";
import { loopbackServer } from "./loopback.ts";
import { loopbackFetch } from "./platform.ts";
import { type CallOptions, clientOf, startSurroundings } from "./server.ts";

export const helpdesk = defineAgency({ name: "Helpdesk", agents: [agent("Helper")] });

function userOf(request: Request): string | undefined {
  const [, cookie] = /(?:^|; )user=([^;]*)/.exec(request.get("cookie") ?? "") ?? [];
  return cookie && decodeURIComponent(cookie);
}

/** A request from a browser that the app has signed in. The bearer token is the app's own, and means nothing to Bullpen. */
export const signedIn = (user: string, headers = {}): CallOptions => ({
  key: "a-token-of-the-app",
  headers: { cookie: `user=${encodeURIComponent(user)}`, ...headers },
});

type HostOptions = Partial<EmbedOptions> & { before?: RequestHandler[]; script?: Script };

/** An app with headers, routes and an error handler of its own, and Bullpen under /agents. */
export async function startHostApp({ before = [], script = () => "Done.", ...options }: HostOptions = {}) {
  const { env, model } = await startSurroundings(script);
  const app = express();
  const { url: origin } = await loopbackServer(app);
  const url = `${origin}/agents`;
  const bullpen = await embed({
    agency: helpdesk,
    owner: userOf,
    fetch: loopbackFetch,
    url,
    ...options,
    env: { ...env, ...options.env },
  });
  onTestFinished(bullpen.close);
  const ownErrors: ErrorRequestHandler = (error, _request, response, _next) =>
    void response.status(418).send(error.message);
  app.use(
    (_request, response, next) => {
      response.set("X-Frame-Options", "DENY");
      next();
    },
    ...before,
  );
  app.use("/agents", bullpen.router);
  app.all(["/own", "/agents/own"], (request, response) => void response.json({ body: request.body }));
  app.use(ownErrors);
  return { ...clientOf(url), origin, bullpen, model };
}
