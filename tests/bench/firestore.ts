// What Firestore would bill for a job, counted on its emulator.
import { deepStrictEqual } from "node:assert";
import { createServer } from "node:http";
import { httpClient } from "../../functions/cli/client.ts";
import { onFirstUse } from "../../functions/core/first-use.ts";
import { randomId } from "../../functions/core/ids.ts";
import { deskScript } from "../../functions/demo/desk-script.ts";
import { startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";
import { createApp } from "../../functions/http/app.ts";
import { listenOnLoopback } from "../../functions/net/loopback.ts";
import { createRuntime } from "../../functions/runtime/runtime.ts";
import { FirestoreStore } from "../../functions/store/firestore.ts";
import { metered } from "../support/firestore-bill.ts";
import { startEmulator } from "../support/firestore-emulator.ts";
import { benchEnv } from "./bullpen-setup.ts";
import { atMost, type Target } from "./measure.ts";

/** The benchmarks share one emulator, which ends with the process. */
const sharedEmulator = onFirstUse(startEmulator);

/** Gives the function that connects to a new, empty database. */
export async function startFirestore(): Promise<() => FirestoreStore> {
  const database = { projectId: `demo-${randomId()}`, emulator: (await sharedEmulator()).host };
  return () => new FirestoreStore(database);
}

/** The desk's job as on Firebase, where deliveries come from outside and nothing runs between requests. */
export async function firestore(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const { store, takeBill, listening } = metered((await startFirestore())());
  const [model, web] = [await startModelStandIn(deskScript), await startWebStandIn()];
  const env = { ...benchEnv("", ""), ...model.env, ...web.env, BULLPEN_BROWSER: "off" };
  const deliveries: string[] = [];
  const runtime = await createRuntime({ env, store, dispatch: (taskId) => void deliveries.push(taskId) });
  const server = createServer(createApp(runtime, { token: env.BULLPEN_TOKEN, origin: "http://127.0.0.1" }));
  const url = `http://${(await listenOnLoopback(server)).host}`;
  for (const open of [model, web, runtime.platform]) stack.defer(() => open.close());
  stack.defer(() => server.close().closeAllConnections());

  const { key } = await httpClient(url, env.BULLPEN_TOKEN)<{ key: string }>("CreateKey", { name: "bench" });
  const call = httpClient(url, key);
  async function job() {
    const message = "Research the news, then buy $100 of bitcoin";
    const { task_id } = await call<any>("SendMessage", { recipient: "Trader", message });
    const listens = listening();
    const answer = call<any>("GetResponse", { task_id, wait_seconds: 40 });
    await listens;
    while (deliveries.length) await runtime.engine.work(deliveries.shift()!, new AbortController().signal);
    const { status, trades, usage } = await answer;
    deepStrictEqual([status, trades.length, usage.model_calls], ["completed", 1, 7]);
  }
  const tick = () => Promise.all([runtime.engine.sweep(), ...runtime.ticks.map((one) => one())]);

  const rows: { work: string; reads: number; writes: number }[] = [];
  for (const [work, run] of Object.entries({ "a job": job, "an idle minute": tick })) {
    await run();
    takeBill();
    await run();
    const { reads, writes } = takeBill();
    rows.push({ work, reads: reads.length, writes: writes.length });
  }
  console.table(rows);
  return (["reads", "writes"] as const).map((kind) => atMost(`Firestore ${kind} a job`, rows[0]![kind], 25));
}
