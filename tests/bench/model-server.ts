// The job's scripted model, in a process of its own. It issues fresh call ids, and refuses an unpaired call
// and any request that did not come through `fetch` and the same `openai` client as Bullpen's.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import {
  answer,
  onTheWire,
  type ScriptedReply,
  type Turn,
  toTurn,
} from "../../functions/demo/model-stand-in.ts";
import manifest from "../../node_modules/openai/package.json" with { type: "json" };
import { ANSWER, MODEL } from "./job.ts";
import { serveParent } from "./processes.ts";

const delayMs = Number(process.argv[2] ?? 0);
const served = { calls: 0, bytes: 0 };

const TRADER: ScriptedReply[] = [
  [["researcher", { message: "Is the news on Amazon good?" }]],
  [["get_quote", { symbol: "AMZN" }]],
  [["buy_shares", { symbol: "AMZN", quantity: 0.01, rationale: "The news is good." }]],
  ANSWER,
];
const RESEARCHER: Record<number, ScriptedReply> = {
  0: [
    ["search_web", { query: "Amazon news" }],
    ["search_web", { query: "Amazon earnings" }],
  ],
  2: [["fetch_page", { url: "https://news.example.com/amazon" }]],
  3: "The news is good: sales rose and margins are widening.",
};

function script({ request, results }: Turn): ScriptedReply {
  const failed = results.find(({ output }) => /error|rejected/i.test(JSON.stringify(output).slice(0, 200)));
  if (failed)
    return { status: 400, body: { error: { message: `A tool failed: ${JSON.stringify(failed)}` } } };
  const isTrader = request.tools?.some(({ name }) => name === "researcher");
  return (isTrader ? TRADER : RESEARCHER)[results.length] ?? "The script has no such step.";
}

const server = createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  const received = await text(request);
  const { "x-stainless-package-version": client, "sec-fetch-mode": fetchMode } = request.headers;
  if (client !== manifest.version || !fetchMode) {
    const message = `Every contestant must use fetch and version ${manifest.version} of the openai client.`;
    return void response.writeHead(400).end(JSON.stringify({ error: { message } }));
  }
  served.calls++;
  served.bytes += received.length;
  const turn = toTurn(JSON.parse(received));
  const reply = await answer(script, turn);
  if (delayMs) await pause(delayMs);
  const sent = onTheWire(turn, {
    ...reply,
    streamable: reply.streamable && !request.url?.startsWith("/whole/"),
    body: { created_at: 1, model: MODEL, ...(reply.body as object) },
  });
  response.writeHead(sent.status, sent.headers).end(sent.text);
});

server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }, () =>
  serveParent({
    origin: () => `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    served: () => served,
  }),
);
