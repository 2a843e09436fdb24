// The sign-in of an app that Bullpen is embedded in.
import type { Request } from "express";
import type { Caller } from "../actions/action.ts";
import type { Backend } from "../actions/invoke.ts";
import { BullpenError } from "../core/errors.ts";
import { appCaller, appOwner, Gate, type UserId } from "../plugins/keys/index.ts";
import type { AppOptions } from "./action-routes.ts";
import { corsOrigins } from "./cors.ts";

type Nobody = undefined | null | false | "";

export interface Embedding {
  /** Gives the id of the user whom the app has signed in, or nothing. Without it, callers need keys. */
  owner?(request: Request): Promise<UserId | Nobody> | UserId | Nobody;
  /** False leaves the dashboard out. */
  dashboard?: boolean;
}

/** In an embedded router, `origin` goes on with the path that the router is mounted under. */
export interface DoorOptions extends AppOptions {
  embedding?: Embedding;
}

/** Carries an error of the app's own past Bullpen's error handler, to the app's. */
export class AppFault extends Error {}

/** Finds the caller whom the app has signed in, if there is one. */
export function appSignIn({ platform }: Backend, { origin, token, embedding }: DoorOptions) {
  const gate = new Gate(platform.store, token);
  const trusted = [new URL(origin).origin, ...corsOrigins(platform.env)];

  async function userOf(request: Request): Promise<UserId | undefined> {
    try {
      const id = await embedding?.owner?.(request);
      // The number 0 is an id.
      return (id || id === 0 || id === 0n) && appOwner(id) ? id : undefined;
    } catch (cause) {
      throw cause instanceof BullpenError ? cause : new AppFault("The app's sign-in failed.", { cause });
    }
  }

  return async (request: Request): Promise<Caller | undefined> => {
    const id = await userOf(request);
    if (id === undefined) return undefined;
    if (isFromOtherSite(request, trusted)) {
      throw new BullpenError(
        "unauthorized",
        "A page of that origin may not use the app's sign-in. The operator can list it in BULLPEN_CORS_ORIGINS.",
      );
    }
    return appCaller(platform, gate, id);
  };
}

/**
 * A browser adds the app's cookies to a request that any site's page makes. It also says where the request comes
 * from, in two headers that no page can change. A request with neither is not a browser's POST.
 */
function isFromOtherSite(request: Request, trusted: readonly string[]): boolean {
  const [page, site] = [request.get("origin"), request.get("sec-fetch-site")];
  if (site === "same-origin") return false;
  return page === undefined ? site !== undefined : !trusted.includes(page);
}
