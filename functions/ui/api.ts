import { createParser } from "eventsource-parser";
import { callThroughHost } from "./card.ts";
import { tabOwner } from "./drafts.ts";
import { OWNER_HEADER } from "./session-view.ts";

/** A refusal or a failure, in the server's words. `Problem` shows it in a person's. */
export class ApiError extends Error {
  readonly code: string;

  constructor(code: string, message: string) {
    super(message);
    this.code = code;
  }
}

/** Whether the request may have had its effect although it failed. */
export const isUnanswered = (error: unknown) =>
  error instanceof ApiError && ["offline", "unavailable", "internal"].includes(error.code);

/** Tells the whole page of a `signed-out` session, a `job-failed`, a `job-done` and a new `theme`. */
export const events = new EventTarget();

const REPEAT_AFTER_MS = [300, 1000, 2000];

function offline(): never {
  throw new ApiError(
    "offline",
    "The server is not answering. Check that it is running, and your connection.",
  );
}

/** Addresses are relative to the page, which another app may serve under a path. */
const send = (path: string, body: object, signal?: AbortSignal) =>
  fetch(`dashboard/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", [OWNER_HEADER]: encodeURIComponent(tabOwner()) },
    body: JSON.stringify(body),
    signal,
  }).catch(offline);

function accepted<Reply>(reply: { error?: ApiError }): Reply {
  // A failed task has an `error` too, but it is a reply like any other.
  if (!reply.error || Object.keys(reply).length > 1) return reply as Reply;
  if (reply.error.code === "unauthorized") events.dispatchEvent(new Event("signed-out"));
  throw new ApiError(reply.error.code, reply.error.message);
}

export async function post<Reply>(path: string, body: object = {}, signal?: AbortSignal): Promise<Reply> {
  return accepted(await (await send(path, body, signal)).json().catch(offline));
}

/** A request with a `request_id` is repeated if its reply is lost, which fetches the first one's result. */
export async function call<Reply>(name: string, input: object, signal?: AbortSignal): Promise<Reply> {
  if (callThroughHost) return callThroughHost(name, input, signal) as Promise<Reply>;
  if (!Reflect.get(input, "request_id")) return post(`api/${name}`, input, signal);
  const owner = tabOwner();
  // The server forgets a request's id after a day unless it names its conversation, and a tab can be open longer.
  const body = { ...input, conversation_id: Reflect.get(input, "conversation_id") ?? "default" };
  for (const waitMs of REPEAT_AFTER_MS) {
    try {
      return await post<Reply>(`api/${name}`, body, signal);
    } catch (error) {
      if (!isUnanswered(error) || signal?.aborted) throw error;
      await new Promise((resolve) => setTimeout(resolve, waitMs));
      if (owner !== tabOwner()) throw error;
    }
  }
  return post(`api/${name}`, body, signal);
}

/** Calls an action that answers with server-sent events. The one named `until` is its reply. */
export async function stream<Reply, Event>(
  name: string,
  input: object,
  { until, onEvent, signal }: { until: string; onEvent(event: Event): void; signal?: AbortSignal },
): Promise<Reply> {
  const response = await send(`api/${name}`, input, signal);
  if (!response.body || !response.headers.get("content-type")?.startsWith("text/event-stream"))
    return accepted(await response.json().catch(offline));
  let reply: object | undefined;
  const parser = createParser({
    onEvent({ event, data }) {
      if (event === until || event === "error") reply = JSON.parse(data);
      else onEvent({ type: event, ...JSON.parse(data) });
    },
  });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  while (!reply) parser.feed((await reader.read().catch(offline)).value ?? offline());
  return accepted(reply);
}

/** `crypto.randomUUID` is missing where the page is not served over HTTPS or from this machine. */
export const randomId = () =>
  crypto.getRandomValues(new BigUint64Array(2)).reduce((id, part) => id + part.toString(36), "");
