import { type Request, type Response, Router } from "express";
import type { Caller } from "../actions/action.ts";
import type { Backend } from "../actions/invoke.ts";
import type { Site } from "../actions/plugin.ts";
import { BullpenError } from "../core/errors.ts";
import { type Gate, invokeFromDoor } from "../plugins/keys/index.ts";
import { passOfToken } from "../plugins/oauth/index.ts";
import { knownFields, readJson } from "./body.ts";

export const CONVERSATION_HEADER = "openai-conversation-id";

export interface AppOptions extends Site {
  /** Aborts when the server is stopping, which ends every wait. */
  stopping?: AbortSignal;
}

/** The caller behind an `Authorization` header, which holds a key or an OAuth access token. */
export async function bearerOf(
  { platform }: Backend,
  gate: Gate,
  header: string | undefined,
): Promise<Caller> {
  const given = /^Bearer +(.+)$/i.exec(header ?? "")?.[1];
  if (!given) throw new BullpenError("unauthorized", "Send the header Authorization: Bearer KEY.");
  const pass = await passOfToken(platform, given);
  return pass ? gate.fromPass(pass) : gate.fromKey(given);
}

/** `POST /Name` for every action, within the caller's request rate. */
export function actionRoutes(
  backend: Backend,
  authenticate: (request: Request) => Promise<Caller>,
  stopping: AbortSignal | undefined,
): Router {
  const actions = new Map(backend.actions.map((action) => [action.name.toLowerCase(), action]));

  return Router().post("/:name", async (request, response, next) => {
    const action = actions.get(request.params.name.toLowerCase());
    if (!action) return next();
    // A stranger's body is never read.
    const caller = await authenticate(request);
    const body = await readJson(request, response, {
      sender: caller.owner,
      needed: (sent) => knownFields(action, sent),
    });
    const conversation = request.get(CONVERSATION_HEADER);
    const { json } = await whileConnected(response, stopping, (signal) =>
      invokeFromDoor(backend, action, body, { caller, conversation, signal }),
    );
    response.type("json").end(json);
  });
}

/** Lends a signal that aborts when the caller has gone or the server is stopping. */
export async function whileConnected<Result>(
  response: Response,
  stopping: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const gone = new AbortController();
  const abort = () => gone.abort();
  if (stopping?.aborted || response.closed) abort();
  response.once("close", abort);
  stopping?.addEventListener("abort", abort);
  try {
    return await work(gone.signal);
  } finally {
    response.off("close", abort);
    stopping?.removeEventListener("abort", abort);
  }
}
