import express, { type Request, type Response } from "express";
import type { Action } from "../actions/action.ts";
import { requestSchema } from "../actions/invoke.ts";
import { BullpenError } from "../core/errors.ts";
import { FairQueue } from "../core/fair-queue.ts";
import { isObject } from "../core/json.ts";
import { parseWithinBudget } from "./body-budget.ts";

const MAX_BODY_BYTES = 1024 * 1024;
/** A body this small never waits, so a sender whose share is used up can still cancel a task. */
const SMALL_BODY_BYTES = 2048;

// Any content type is read as JSON, since `curl -d` sends a form's unless it is told otherwise.
const receiveText = express.text({ limit: MAX_BODY_BYTES, type: () => true });

// Memory belongs to the process, so all its doors share this. A body that waits for its turn stays in its socket.
const receiving = new FairQueue({ inAll: 32, perOwner: 4 });

/** An Express setting. In an app without it, requests belong to another program, whose fields on them stay as they are. */
export const OWNS_REQUESTS = "bullpen owns requests";

type Incoming = Request & { rawBody?: Buffer | undefined };

interface Reading {
  /** Whose share of memory the body counts against. Callers who have not signed in share one. */
  sender?: string;
  /** Gives the part of the body that is needed, so that the rest is not held while the request waits. */
  needed?(body: unknown): unknown;
}

const tooLarge = () => new BullpenError("too_large", "The body is larger than 1 MB.");
const malformed = ({ message }: Error) =>
  new BullpenError("invalid_request", `The body is not a valid JSON object: ${message}`);

export async function readJson(
  request: Incoming,
  response: Response,
  { sender = "", needed = (body) => body }: Reading = {},
): Promise<unknown> {
  // Cloud Functions has parsed the body already, by its content type.
  if (request.app.enabled(OWNS_REQUESTS)) request.body = undefined;
  if (!needsTurn(request)) return needed(parse(await readText(request, response)));

  const ended = new AbortController();
  const end = () => ended.abort(new BullpenError("invalid_request", "The connection has closed."));
  if (response.closed) end();
  response.once("close", end);
  return receiving.run(sender, ended.signal, async () => {
    const text = await readText(request, response);
    return parseWithinBudget(sender, ended.signal, () => needed(parse(text)));
  });
}

/** Leaves out the fields that the action would ignore. One that refuses or takes unknown fields still sees them. */
export function knownFields(action: Action, body: unknown): unknown {
  const { shape, def } = requestSchema(action);
  if (def.catchall || !isObject(body)) return body;
  return Object.fromEntries(Object.entries(body).filter(([name]) => Object.hasOwn(shape, name)));
}

/** Not for a body that is known to be small, or so large that it will be refused. */
function needsTurn(request: Request): boolean {
  if (request.get("transfer-encoding") || request.get("content-encoding")) return true;
  const length = Number(request.get("content-length") ?? 0);
  return length > SMALL_BODY_BYTES && length <= MAX_BODY_BYTES;
}

/** The request keeps no copy of it. */
async function readText(request: Incoming, response: Response): Promise<string> {
  const { body, rawBody: kept } = request;
  const isOwn = request.app.enabled(OWNS_REQUESTS);
  if (isOwn) request.rawBody = undefined;
  // Cloud Functions or the app's own parser has read it, with no limit of ours.
  const rawBody = isOwn ? kept : request.readableEnded && bytesOfParsed(request);
  if (rawBody && rawBody.length > MAX_BODY_BYTES) throw tooLarge();
  if (rawBody) return new TextDecoder().decode(rawBody);
  const error = await new Promise<(Error & { status: number }) | undefined>((resolve) =>
    receiveText(request, response, resolve),
  );
  if (error) throw error.status === 413 ? tooLarge() : malformed(error);
  const text = typeof request.body === "string" ? request.body : "";
  request.body = body;
  return text;
}

/** What another app's parser made of the body. An empty object in its place would run the action with no input. */
function bytesOfParsed(request: Request): Buffer {
  const { body } = request;
  if (typeof body === "string" || Buffer.isBuffer(body)) return Buffer.from(body);
  if (request.is("json") === null || request.get("content-length") === "0") return Buffer.alloc(0);
  if (body === undefined || !request.is(["json", "+json"]))
    throw new BullpenError("invalid_request", "Send the body as JSON, with Content-Type: application/json.");
  try {
    return Buffer.from(JSON.stringify(body));
  } catch (error) {
    throw malformed(error as Error);
  }
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text || "{}");
  } catch (error) {
    throw malformed(error as Error);
  }
}
