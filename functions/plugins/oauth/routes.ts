import { type RequestHandler, Router } from "express";
import { onFirstUse, RateLimit, type RunningAgency, type Site } from "../../lib.ts";
import { Gate } from "../keys/index.ts";
import { OAUTH_PATHS, OAUTH_SCOPE, RESOURCE_METADATA_PATH } from "./records.ts";

/** These limits are shared by all callers, because a client's address behind a proxy can be forged. */
const REGISTRATIONS_PER_MINUTE = 30;
const SIGN_INS_PER_MINUTE = 120;

/** For `WWW-Authenticate`: tells an MCP host where to sign in. */
export const mcpChallenge = (origin: string) =>
  `Bearer resource_metadata="${origin}${RESOURCE_METADATA_PATH}/mcp", scope="${OAUTH_SCOPE}"`;

const DISCOVERY_PATHS = ["/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"];

/** The metadata that leads a host to OAuth, and OAuth itself, which loads on first use. */
export function oauthRoutes(running: RunningAgency, { origin, token }: Site): Router {
  const router = Router();
  for (const path of ["", "/mcp"]) {
    router.get(RESOURCE_METADATA_PATH + path, (_request, response) => {
      response.json({
        resource: origin + path,
        resource_name: running.agency.name,
        resource_policy_uri: `${origin}/privacy`,
        authorization_servers: [origin],
        scopes_supported: [OAUTH_SCOPE],
        bearer_methods_supported: ["header"],
      });
    });
  }

  const limited = (perMinute: number, what: string): RequestHandler => {
    const rate = new RateLimit(running.platform.clock, perMinute, `Too many ${what}. Try again in a minute.`);
    return (_request, _response, next) => {
      rate.take("all");
      next();
    };
  };
  router.post(OAUTH_PATHS.registration, limited(REGISTRATIONS_PER_MINUTE, "clients are registering"));
  router.get(OAUTH_PATHS.authorization, limited(SIGN_INS_PER_MINUTE, "people are signing in"));

  const loadServer = onFirstUse(async () =>
    (await import("./server.ts")).oauthServer(running, new Gate(running.platform.store, token), origin),
  );
  return router.all(["/oauth/*rest", ...DISCOVERY_PATHS], async (request, response, next) => {
    const server = await loadServer();
    server(request, response, next);
  });
}
