import { setTimeout as pause } from "node:timers/promises";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { BullpenError } from "../core/errors.ts";
import type { TaskEvent } from "../engine/live.ts";

/** Calls an action and gives its reply. `onEvent` gets what a streaming action sends before that. */
export type ActionClient = <Reply>(
  action: string,
  body?: object,
  onEvent?: (event: TaskEvent) => void,
) => Promise<Reply>;

/** A client of a running server. A refusal is thrown as the `BullpenError` that the server sent. */
export function httpClient(url: string, key: string): ActionClient {
  return async <Reply>(action: string, body: object = {}, onEvent?: (event: TaskEvent) => void) => {
    const response = await fetch(`${url}/${action}`, {
      method: "POST",
      headers: { authorization: `Bearer ${key}`, "content-type": "application/json" },
      body: JSON.stringify(body),
    }).catch((cause) => {
      throw new BullpenError("unavailable", `Nothing answers at ${url}.`, { cause });
    });
    const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
    const reply = (await (isStream ? lastEvent(response, onEvent) : response.json()).catch(() => {
      throw new BullpenError("unavailable", `${url} answered ${response.status}, and not as Bullpen would.`);
    })) as { error?: ReturnType<BullpenError["toJSON"]> };
    // A failed task has an `error` too, but it is a reply like any other.
    if (reply.error && Object.keys(reply).length === 1) {
      throw new BullpenError(reply.error.code, reply.error.message, reply.error);
    }
    return reply as Reply;
  };
}

async function lastEvent({ body }: Response, onEvent?: (event: TaskEvent) => void): Promise<unknown> {
  for await (const { event: type, data } of body
    ?.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream()) ?? []) {
    if (type !== "progress" && type !== "text") return JSON.parse(data);
    onEvent?.({ type, ...JSON.parse(data) });
  }
  throw new Error("The stream broke off.");
}

const PAUSE_MS = 2000;

/**
 * Waits out a server that says to try again. It is for calls that are safe to repeat. An address at
 * which nothing has answered yet is more likely wrong than busy, so that fails at once unless it `isKnown`.
 */
export function patient(call: ActionClient, giveUpAfterMs: number, { isKnown = false } = {}): ActionClient {
  let hasAnswered = isKnown;
  return async <Reply>(...request: Parameters<ActionClient>) => {
    const giveUpAt = Date.now() + giveUpAfterMs;
    for (;;) {
      try {
        const reply = await call<Reply>(...request);
        hasAnswered = true;
        return reply;
      } catch (error) {
        const passing =
          error instanceof BullpenError && (error.retryable || (hasAnswered && error.code === "unavailable"));
        if (!passing || Date.now() > giveUpAt) throw error;
      }
      await pause(PAUSE_MS);
    }
  };
}
