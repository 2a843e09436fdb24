// What Firestore would bill for a job, counted on its emulator.
import { deepStrictEqual } from "node:assert";
import { createServer } from "node:http";
import { httpClient } from "../../functions/cli/client.ts";
import { onFirstUse } from "../../functions/core/first-use.ts";
import { randomId } from "../../functions/core/ids.ts";
import { startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";
import { createApp } from "../../functions/http/app.ts";
import { listenOnLoopback } from "../../functions/net/loopback.ts";
import { createRuntime } from "../../functions/runtime/runtime.ts";
import { FirestoreStore } from "../../functions/store/firestore.ts";
import { deskScript } from "../support/desk-script.ts";
import { startEmulator } from "../support/firestore-emulator.ts";
import { meterFirestore } from "../support/firestore-traffic.ts";
import { benchEnv } from "./bullpen-setup.ts";
import { atMost, inParallel, rounded, type Target } from "./measure.ts";

/** Some costs come only with every few jobs, so the figure is an average. */
const JOBS = 6;

/** The benchmarks share one emulator, which ends with the process. */
const sharedEmulator = onFirstUse(startEmulator);

/** Gives the function that connects to a new, empty database. */
export async function startFirestore(): Promise<() => FirestoreStore> {
  const database = { projectId: `demo-${randomId()}`, emulator: (await sharedEmulator()).host };
  return () => new FirestoreStore(database);
}

/** The desk's job as on Firebase: one instance takes the request, and another does the work. */
export async function firestore(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const connect = await startFirestore();
  const { takeBill, listening } = stack.use(meterFirestore());
  const [model, web] = [await startModelStandIn(deskScript), await startWebStandIn()];
  const env = { ...benchEnv("", ""), ...model.env, ...web.env, BULLPEN_BROWSER: "off" };
  const deliveries: string[] = [];
  const start = () =>
    createRuntime({ env, store: connect(), dispatch: (taskId) => void deliveries.push(taskId) });
  const [api, worker] = [await start(), await start()];
  const server = createServer(createApp(api, { token: env.BULLPEN_TOKEN, origin: "http://127.0.0.1" }));
  const url = `http://${(await listenOnLoopback(server)).host}`;
  for (const open of [model, web, api.platform, worker.platform]) stack.defer(() => open.close());
  stack.defer(() => server.close().closeAllConnections());

  const { key } = await httpClient(url, env.BULLPEN_TOKEN)<{ key: string }>("CreateKey", { name: "bench" });
  const call = httpClient(url, key);
  async function job() {
    const message = "Research the news, then buy $100 of bitcoin";
    const { task_id } = await call<any>("SendMessage", { recipient: "Trader", message });
    const listens = listening();
    const answer = call<any>("GetResponse", { task_id, wait_seconds: 40 });
    await listens;
    while (deliveries.length) await worker.engine.work(deliveries.shift()!, new AbortController().signal);
    const { status, trades, usage } = await answer;
    deepStrictEqual([status, trades.length, usage.model_calls], ["completed", 1, 7]);
  }
  const tick = () => Promise.all([api.engine.sweep(), ...api.ticks.map((one) => one())]);

  /** The first runs open the account and check the indexes. */
  async function billFor(run: () => Promise<unknown>, times: number) {
    await inParallel(2, 1, run);
    takeBill();
    await inParallel(times, 1, run);
    const { reads, writes } = takeBill();
    return { reads: rounded(reads.length / times, 1), writes: rounded(writes.length / times, 1) };
  }
  const ofJob = await billFor(job, JOBS);
  console.table({ "a job": ofJob, "an idle minute": await billFor(tick, 1) });
  return Object.entries(ofJob).map(([kind, count]) => atMost(`Firestore ${kind} a job`, count, 25));
}
