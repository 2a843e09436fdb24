// Memory and fairness under the heaviest input that the limits allow. Run it on a quiet machine:
// [BENCH_HEAP_MB=4096] node tests/bench/pressure.ts [TRIAL...]
import { setTimeout as pause } from "node:timers/promises";
import { type Script, startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";
import { benchEnv } from "./bullpen-setup.ts";
import { elapsedMs, median, rounded, scratch } from "./measure.ts";
import type { Gauges } from "./processes.ts";
import { startDesk } from "./stage.ts";

/** A high cap shows how far garbage grows when nothing forces it to be collected. */
const HEAP_CAP_MB = Number(process.env.BENCH_HEAP_MB ?? 256);
const CALLS_PER_STEP = 16;
const LONG_ANSWER_MS = 30_000;
/** The euro sign makes V8 keep two bytes for each character. */
const SENTENCE = "Sales rose by a fifth to €12 million, the company said, and it raised its outlook. ";
const pageOf = (bytes: number) => {
  const paragraph = `<p>${SENTENCE.repeat(10)}</p>`;
  return Buffer.from(paragraph.repeat(Math.floor(bytes / Buffer.byteLength(paragraph))));
};
/** Of all JSON of 1 MB, empty objects take the most memory once parsed. */
const BALLAST = `[${Array(340_000).fill("{}")}]`;

type Figures = Record<string, number | string>;
type Trial = (world: Awaited<ReturnType<typeof startWorld>>) => Promise<Figures>;

/** "COUNT URL" reads that many pages and answers with how many came. Any other message gets no answer. */
const reader: Script = async ({ message, results }) => {
  const [count, url] = message.split(" ");
  if (!url) return new Promise<never>(() => {});
  const length = Math.min(CALLS_PER_STEP, Number(count) - results.length);
  // A long request takes a real model a while, and the server holds it meanwhile.
  if (length === 0 && results.length > CALLS_PER_STEP) await pause(LONG_ANSWER_MS);
  if (length === 0) return String(results.filter(({ output }) => output.includes("Sales rose")).length);
  return Array.from({ length }, (_, call) => ["fetch_page", { url: `${url}?${results.length + call}` }]);
};

/** A new server, under the heap's cap. */
async function startWorld(stack: AsyncDisposableStack) {
  const model = await startModelStandIn((turn) => {
    model.turns.length = 0;
    return reader(turn);
  });
  const web = await startWebStandIn();
  for (const standIn of [model, web]) stack.defer(() => standIn.close());
  const env = {
    ...benchEnv("", stack.use(scratch()).path),
    ...model.env,
    ...web.env,
    BULLPEN_BROWSER: "off",
  };
  const { server, url } = await startDesk(stack, env, { heapCapMb: HEAP_CAP_MB });

  async function post(path: string, body: string, key = env.BULLPEN_TOKEN): Promise<string> {
    const accept = "application/json, text/event-stream";
    const headers = { authorization: `Bearer ${key}`, "content-type": "application/json", accept };
    return (await fetch(`${url}/${path}`, { method: "POST", headers, body })).text();
  }
  const call = async (action: string, input: object, key?: string) =>
    JSON.parse(await post(action, JSON.stringify(input), key));
  let conversations = 0;
  const send = (message: string, key?: string) =>
    call("SendMessage", { recipient: "Researcher", message, conversation_id: `c${conversations++}` }, key);

  /** Runs tasks at once, and gives how many pages they read in all. */
  async function read(tasks: number, pages: number, bytes: number, key?: string): Promise<number> {
    const page = pageOf(bytes);
    const address = web.addPage(`/${bytes}`, (_, response) => response.end(page));
    const runs = Array.from({ length: tasks }, async () => {
      let task = await send(`${pages} ${address}`, key);
      while (/queued|running/.test(task.status))
        task = await call("GetResponse", { task_id: task.task_id }, key);
      if (task.status !== "completed") throw new Error(JSON.stringify(task.error));
      return Number(task.response);
    });
    return (await Promise.all(runs)).reduce((sum, count) => sum + count);
  }
  const keyFor = async (name: string): Promise<string> => (await call("CreateKey", { name })).key;
  return { server, post, send, read, keyFor };
}

/** Twelve requests of 1 MB wait two seconds each for a task that never ends. */
function waitingRequests(path: string, bodyOf: (fields: string) => string): Trial {
  return async ({ post, send }) => {
    const fields = `"task_id":"${(await send("Wait.")).task_id}","wait_seconds":2`;
    const replies = await Promise.all(Array.from({ length: 12 }, () => post(path, bodyOf(fields))));
    return { served: `${replies.filter((reply) => reply.includes("running")).length} of 12` };
  };
}

const toolCall = (params: string) =>
  `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"GetResponse",${params}}}`;

const TRIALS: Record<string, Trial> = {
  "large-pages": async ({ read }) => ({ served: `${await read(40, 16, 2_000_000)} of 640` }),
  async "large-pages-of-four-owners"({ read, keyFor }) {
    const owners = ["a", "b", "c", "d"].map(async (name) => read(10, 16, 2_000_000, await keyFor(name)));
    return { served: `${(await Promise.all(owners)).reduce((sum, count) => sum + count)} of 640` };
  },
  "small-pages": async ({ read }) => ({ served: `${await read(100, 96, 10_000)} of 9600` }),
  "rest-bodies": waitingRequests("GetResponse", (fields) => `{${fields},"ignored":${BALLAST}}`),
  "mcp-bodies": waitingRequests("mcp", (fields) => toolCall(`"arguments":{${fields},"ignored":${BALLAST}}`)),
  "mcp-metadata": waitingRequests("mcp", (fields) =>
    toolCall(`"arguments":{${fields}},"_meta":{"a":${BALLAST}}`),
  ),
  async fairness({ read, keyFor }) {
    const other = await keyFor("other");
    let isOver = false;
    const heavy = read(100, 5, 2_000_000).finally(() => (isOver = true));
    const waits: number[] = [];
    const probe = async () => {
      for (await pause(1000); !isOver; await pause(1000)) {
        waits.push(
          await elapsedMs(async () => (await read(1, 1, 2000, other)) || Promise.reject("A page was lost.")),
        );
      }
    };
    const [served] = await Promise.all([heavy, probe()]);
    const others = `median ${rounded(median(waits), 0)} ms, worst ${rounded(Math.max(...waits), 0)} ms of ${waits.length}`;
    return { served: `${served} of 500`, "the other owner's task": others };
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TRIALS);
const rows: Record<string, Figures> = {};
for (const name of names) {
  const trial = TRIALS[name];
  if (!trial) throw new Error(`There is no trial "${name}". Choose from: ${Object.keys(TRIALS).join(", ")}.`);
  await using stack = new AsyncDisposableStack();
  const world = await startWorld(stack);
  const startedAt = performance.now();
  try {
    const figures = await trial(world);
    const { peakRssMb } = await world.server.ask<Gauges>("gauges");
    rows[name] = {
      "peak MB": rounded(peakRssMb, 0),
      seconds: rounded((performance.now() - startedAt) / 1000, 1),
      ...figures,
    };
  } catch (error) {
    rows[name] = { failed: String(error) };
    process.exitCode = 1;
  }
}
console.log(`The server's heap is capped at ${HEAP_CAP_MB} MB.`);
console.table(rows);
