// How soon a watcher gets the model's first word, and what streaming adds to Firestore's bill.
import { createServer } from "node:http";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { httpClient } from "../../functions/cli/client.ts";
import { defineAgency, defineAgent } from "../../functions/lib.ts";
import { listenOnLoopback } from "../../functions/net/loopback.ts";
import { serve } from "../../functions/runtime/serve.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import { metered } from "../support/firestore-bill.ts";
import { startFirestore } from "./firestore.ts";
import { median, scratch, sized } from "./measure.ts";

const ROUNDS = sized(5, 1);
const WORDS = 100;
const WORD_MS = 30;

export async function watch(): Promise<void> {
  await using stack = new AsyncDisposableStack();
  let firstWordAt = 0;
  const model = createServer(async (_, response) => {
    const send = (choice: object) => response.write(`data: ${JSON.stringify({ choices: [choice] })}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" });
    await pause(500);
    firstWordAt = performance.now();
    for (let word = 0; word < WORDS; word++) await pause(send({ delta: { content: "word " } }) ? WORD_MS : 0);
    send({ delta: {}, finish_reason: "stop" });
    response.end();
  });
  const { host } = await listenOnLoopback(model);
  stack.defer(() => model.close().closeAllConnections());
  const folder = stack.use(scratch()).path;
  const stores = {
    SQLite: () => new SqliteStore(join(folder, "bullpen.db")),
    Firestore: await startFirestore(),
  };
  const agency = defineAgency({
    name: "Poet",
    agents: [defineAgent({ name: "Poet", description: "", instructions: "" })],
  });
  const env = {
    PORT: "0",
    BULLPEN_TOKEN: "bench",
    BULLPEN_MODEL_API: "chat",
    OPENAI_BASE_URL: `http://${host}`,
  };
  const rows = [];
  for (const [name, open] of Object.entries(stores)) {
    const { store, takeBill } = metered(open());
    const servers = [await serve({ agency, env, store }), await serve({ agency, env, store: open() })];
    const [worker, other] = servers.map(({ url }) => httpClient(url, "bench"));
    for (const [watcher, call] of Object.entries({
      "the worker's process": worker!,
      "another instance": other!,
    })) {
      const delays: number[] = [];
      takeBill();
      for (let round = 0; round < ROUNDS; round++) {
        const { task_id } = await worker!<{ task_id: string }>("SendMessage", {
          recipient: "Poet",
          message: `${round}`,
        });
        await call("WatchTask", { task_id }, ({ type }) => {
          if (type === "text") delays[round] ??= performance.now() - firstWordAt;
        });
      }
      const writes =
        takeBill().writes.filter((collection) => collection === "partialAnswers").length / ROUNDS;
      rows.push({
        store: name,
        watcher,
        "first word, median ms": Math.round(median(delays)),
        "worst ms": Math.round(Math.max(...delays)),
        "added writes": writes,
      });
    }
    await Promise.all(servers.map((server) => server.close()));
  }
  console.log(`An answer of ${WORDS} words in ${(WORDS * WORD_MS) / 1000} s.`);
  console.table(rows);
}
