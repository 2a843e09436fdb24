import { type CookieOptions, type Request, type RequestHandler, Router } from "express";
import { z } from "zod";
import type { Caller } from "../actions/action.ts";
import type { Backend } from "../actions/invoke.ts";
import { BullpenError, parseOrRefuse } from "../core/errors.ts";
import { viewAgency } from "../dashboard/agency-view.ts";
import {
  countRequest,
  endSession,
  findSession,
  Gate,
  isAppUser,
  issueSignIn,
  SIGN_IN_LIFE_MS,
  spendLink,
} from "../plugins/keys/index.ts";
import { OWNER_HEADER, type Session } from "../ui/session-view.ts";
import { actionRoutes } from "./action-routes.ts";
import { appSignIn, type DoorOptions } from "./app-sign-in.ts";
import { readJson } from "./body.ts";

/** A project that installed the package has the `bullpen` command, and a clone has only a script for it. */
const COMMAND = import.meta.dirname.includes("node_modules") ? "npx bullpen" : "npm run -s bullpen --";

const proof = z.union([z.object({ link: z.string() }), z.object({ key: z.string() })], "give key or link");

/** Signing in and out, and every action of an owner's for a browser that has signed in. */
export function sessionRoutes(backend: Backend, options: DoorOptions): Router {
  const { token, origin, stopping, embedding } = options;
  const { platform } = backend;
  const gate = new Gate(platform.store, token);
  const cookie = cookieName(options);
  const fromApp = appSignIn(backend, options);
  const secretOf = (request: Request) =>
    new RegExp(`(?:^|; *)${cookie}=([\\w-]+)`).exec(request.get("cookie") ?? "")?.[1];

  async function authenticate(request: Request): Promise<Caller> {
    const appUser = await fromApp(request);
    if (appUser) return appUser;
    const secret = secretOf(request);
    const session = secret && (await findSession(platform, secret));
    if (!session) throw new BullpenError("unauthorized", "Sign in again.");
    return gate.fromPass(session.pass);
  }

  /** A tab must not act as whoever has since signed in from another tab. */
  async function authenticateTab(request: Request): Promise<Caller> {
    const caller = await authenticate(request);
    const expected = request.get(OWNER_HEADER);
    if (expected !== undefined && expected !== encodeURIComponent(caller.owner))
      throw new BullpenError("unauthorized", "This browser has since signed in as someone else.");
    return caller;
  }

  async function endCurrent(request: Request): Promise<void> {
    const secret = secretOf(request);
    if (secret) await endSession(platform, secret);
  }

  return Router()
    .post("/*path", ownPageOnly(origin))
    .post("/session", async (request, response) => {
      const caller = await authenticate(request).catch((error) => {
        if (!(error instanceof BullpenError && error.code === "unauthorized")) throw error;
      });
      response.json({
        session: caller ? viewSession(backend, origin, countRequest(platform, caller)) : null,
        embedding: embedding && {
          hasAppSignIn: Boolean(embedding.owner),
          isAppUser: isAppUser(caller?.owner ?? ""),
        },
      });
    })
    .post("/sign-in", async (request, response) => {
      const given = parseOrRefuse(proof, await readJson(request, response));
      const pass =
        "link" in given
          ? (await spendLink(platform, given.link)).pass
          : gate.passFor((await gate.fromKey(given.key)).keyId);
      const caller = countRequest(platform, await gate.fromPass(pass));
      await endCurrent(request);
      const { secret } = await issueSignIn(platform, "session", { owner: caller.owner, pass });
      response.cookie(cookie, secret, { ...cookieOptions(request, origin), maxAge: SIGN_IN_LIFE_MS.session });
      response.json(viewSession(backend, origin, caller));
    })
    .post("/sign-out", async (request, response) => {
      await endCurrent(request);
      response.clearCookie(cookie, cookieOptions(request, origin)).json({});
    })
    .use("/api", actionRoutes(backend, authenticateTab, stopping));
}

/**
 * Refuses a request that another site's page made. A browser names the page's origin in every POST, and
 * no page can change that. The request's own host counts too, as `localhost` does for `127.0.0.1`.
 */
function ownPageOnly(origin: string): RequestHandler {
  return (request, response, next) => {
    const from = URL.parse(request.get("origin") ?? "");
    if (!from || (from.origin !== new URL(origin).origin && from.host !== request.get("host"))) {
      throw new BullpenError(
        "unauthorized",
        "Only the dashboard's own page may call this. A script uses POST /Name with a key.",
      );
    }
    response.set("Cache-Control", "no-store");
    next();
  };
}

/**
 * Cookies know no ports, so servers on one machine each need a name. Firebase Hosting passes only `__session`,
 * but an app that Bullpen is embedded in may use that name itself.
 */
function cookieName({ origin, embedding }: DoorOptions): string {
  const { port } = new URL(origin);
  return port || embedding ? `bullpen_${port || "session"}` : "__session";
}

function cookieOptions(request: Request, origin: string): CookieOptions {
  const secure = request.get("origin")?.startsWith("https:");
  return { httpOnly: true, sameSite: "strict", path: new URL(`${origin}/dashboard`).pathname, secure };
}

function viewSession({ agency }: Backend, origin: string, { owner }: Caller): Session {
  return { owner, origin, command: COMMAND, agency: viewAgency(agency) };
}
