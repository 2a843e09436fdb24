import { EventEmitter, once } from "node:events";
import type { ServerResponse } from "node:http";
import { EventSourceParserStream } from "eventsource-parser/stream";
import { chunk, eventText } from "../models/service-at-the-wire.ts";
import { loopbackServer } from "./loopback.ts";

/** A model that streams each piece of its answers only when the test says it. */
export async function startDictation() {
  const asked: ServerResponse[] = [];
  const requests = new EventEmitter();
  const { url } = await loopbackServer((_, response) => {
    asked.push(response.writeHead(200, { "content-type": "text/event-stream" }));
    requests.emit("asked");
  });
  async function current() {
    while (!asked[0]) await once(requests, "asked");
    return asked[0];
  }
  return {
    env: { OPENAI_BASE_URL: url, BULLPEN_MODEL_API: "chat" },
    say: async (content: string) => void (await current()).write(eventText(chunk({ content }))),
    async finish() {
      (await current()).end(eventText(chunk({}, "stop")));
      asked.shift();
    },
  };
}

/** Reads server-sent events in the background. `text` is the answer as a client would put it together. */
export function readEvents(response: Response) {
  const seen = { events: [] as { event: string | undefined; data: any }[], text: "" };
  const stop = new AbortController();
  const sink = new WritableStream<{ event?: string | undefined; data: string }>({
    write({ event, data: json }) {
      const data = JSON.parse(json);
      seen.events.push({ event, data });
      if (event === "text") seen.text = seen.text.slice(0, data.offset) + data.text;
    },
  });
  const parsed = response
    .body!.pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream());
  const ended = parsed.pipeTo(sink, { signal: stop.signal }).catch(() => {});
  return Object.assign(seen, { ended, drop: () => stop.abort() });
}
