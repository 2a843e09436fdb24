import { type Request, type Response, Router } from "express";
import type { Caller } from "../actions/action.ts";
import type { Backend } from "../actions/invoke.ts";
import type { Site } from "../actions/plugin.ts";
import { BullpenError, publicError } from "../core/errors.ts";
import type { TaskEvent } from "../engine/live.ts";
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
    const events = action.streamsAs ? eventStream(response) : undefined;
    const emit = events && (({ type, ...data }: TaskEvent) => events.send(type, JSON.stringify(data)));
    try {
      const { json } = await whileConnected(response, stopping, (signal) =>
        invokeFromDoor(backend, action, body, { caller, conversation, signal, emit }),
      );
      if (!events) return void response.type("json").end(json);
      events.send(action.streamsAs ?? "", json);
    } catch (error) {
      // Until the first event, a refusal is an ordinary reply with its own status.
      if (!events || !response.headersSent) throw error;
      events.send("error", JSON.stringify({ error: publicError(error, backend.platform.log) }));
    }
    response.end();
  });
}

function eventStream(response: Response) {
  return {
    send(event: string, json: string) {
      if (response.writableEnded) return;
      // The last two headers keep proxies from holding events back.
      if (!response.headersSent)
        response.set({
          "Content-Type": "text/event-stream",
          "Cache-Control": "no-store, no-transform",
          "X-Accel-Buffering": "no",
        });
      response.write(`event: ${event}\ndata: ${json}\n\n`);
    },
  };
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
