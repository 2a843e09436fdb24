// The desk on Firestore: what it does when calls collide or the store is away, and what it is billed for.
import { createServer, type Socket } from "node:net";
import Big from "big.js";
import { describe, expect, onTestFinished, test } from "vitest";
import { taskRecords, threadRecords } from "../../functions/engine/records.ts";
import { createApp } from "../../functions/http/app.ts";
import { listenOnLoopback } from "../../functions/net/loopback.ts";
import { createRuntime } from "../../functions/runtime/runtime.ts";
import { connectFirestore, firestoreEnv, noFirestore } from "../support/firestore.ts";
import { freePort } from "../support/firestore-emulator.ts";
import { meterFirestore } from "../support/firestore-traffic.ts";
import { loopbackServer } from "../support/loopback.ts";
import { loopbackFetch } from "../support/platform.ts";
import { clientOf, startSurroundings, TOKEN } from "../support/server.ts";

const ORDER = { side: "buy", symbol: "BTC-USD", rationale: "A test." };
const JOBS = 6;
const JOB = { recipient: "Trader", message: "Research the news, then buy $100 of bitcoin" };

/** An instance as on Firebase: deliveries come from outside, and nothing runs between requests. */
async function startInstance(settings: object) {
  const env = { ...(await startSurroundings()).env, ...settings };
  const deliveries: string[] = [];
  const dispatch = (taskId: string) => void deliveries.push(taskId);
  const runtime = await createRuntime({ env, fetch: loopbackFetch, dispatch });
  onTestFinished(runtime.platform.close);
  const { url } = await loopbackServer(createApp(runtime, { token: TOKEN, origin: "http://127.0.0.1" }));
  const deliver = async (taskIds: string[]) => {
    while (taskIds.length) await runtime.engine.work(taskIds.shift()!, new AbortController().signal);
  };
  const tick = () => Promise.all([runtime.engine.sweep(), ...runtime.ticks.map((tick) => tick())]);
  return { ...clientOf(url), deliveries, deliver, tick };
}

describe.skipIf(noFirestore)("the desk on Firestore", () => {
  test.each([1, 2])(
    "answers 20 orders at once on one account from %i instances, and balances",
    async (count) => {
      const env = await firestoreEnv();
      const instances = await Promise.all(Array.from({ length: count }, () => startInstance(env)));
      const { call } = instances[0]!;
      const start = Big((await call("GetAccount")).cash);
      // The cash covers twelve of them.
      const amount = start.div(12.5).toFixed(2);
      const orders = await Promise.all(
        Array.from({ length: 20 }, (_, n) =>
          instances[n % count]!.call("PlaceOrder", { ...ORDER, amount, request_id: `order${n}` }),
        ),
      );
      const { filled = [], rejected = [] } = Object.groupBy(orders, ({ status }): string => status);
      expect([filled.length, rejected.length]).toEqual([12, 8]);

      const sum = (field: string) => filled.reduce((total, { trade }) => total.plus(trade[field]), Big(0));
      const account = await call("GetAccount");
      expect(account.cash).toBe(start.minus(sum("total")).toFixed(2));
      expect(Big(account.holdings[0].quantity).toFixed()).toBe(sum("quantity").toFixed());
      const { transactions } = await call("ListTransactions", { limit: 50 });
      expect(transactions.map(({ id }: any) => id)).toEqual(
        expect.arrayContaining(filled.map(({ trade }) => trade.id)),
      );
      expect(transactions).toHaveLength(12);
    },
  );

  test("is billed at most 25 reads and 25 writes for the reference job, and little for an idle tick", async ({
    annotate,
  }) => {
    const env = await firestoreEnv();
    const direct = connectFirestore(env);
    using meter = meterFirestore();
    const { takeBill, listening } = meter;
    const [api, worker] = [await startInstance(env), await startInstance(env)];
    const { key } = await api.call("CreateKey", { name: "alice" });
    const runJob = async () => {
      const { task_id } = await api.call("SendMessage", JOB, { key });
      const listens = listening();
      const answer = api.call("GetResponse", { task_id, wait_seconds: 40 }, { key });
      await listens;
      await worker.deliver(api.deliveries);
      return answer;
    };

    // The first job opens the account, and the second gives the brief all the trades that it shows.
    await runJob();
    // One job's records stand in for 200 earlier ones, which would take the emulator a minute to run.
    const earlier = (await direct.get(taskRecords, (await runJob()).task_id))!;
    const thread = (await direct.get(threadRecords, earlier.threadId))!;
    await direct.transact((tx) => {
      for (let n = 0; n < 199; n++) tx.put(taskRecords, { ...earlier, id: `earlier${n}` });
      tx.put(threadRecords, { ...thread, exchanges: Array(200).fill(thread.exchanges[0]) });
    });

    takeBill();
    for (let n = 0; n < JOBS; n++)
      expect(await runJob()).toMatchObject({ status: "completed", trades: [{}], usage: { model_calls: 7 } });
    const { reads, writes } = takeBill();
    expect(reads.length / JOBS, reads.join()).toBeLessThanOrEqual(25);
    expect(writes.length / JOBS, writes.join()).toBeLessThanOrEqual(25);
    // A worker draws on the budgets only now and then, and keeps an owner's subscription for a while.
    const inEveryJob = (entries: string[]) =>
      entries.filter((name) => name !== "budgets" && name !== "subscriptions").length / JOBS;
    expect([inEveryJob(reads), inEveryJob(writes)], `${reads} ${writes}`).toEqual([21, 24]);

    await api.tick();
    takeBill();
    await api.tick();
    const idle = takeBill();
    // A tick each minute may use a fifth of the 50,000 reads that are free each day.
    expect(idle.reads.length * 1440, idle.reads.join()).toBeLessThanOrEqual(10_000);
    expect(idle.writes).toEqual([]);
    await annotate(
      `job: ${reads.length / JOBS} reads, ${writes.length / JOBS} writes; idle tick: ${idle.reads.length} reads`,
    );
  });
});

test("a store that refuses connections, or takes them and says nothing, gives every caller a 503", async () => {
  const sockets: Socket[] = [];
  const silent = createServer((socket) => sockets.push(socket.on("error", () => {})));
  const { port: silentPort } = await listenOnLoopback(silent);
  onTestFinished(() => {
    silent.close();
    for (const socket of sockets) socket.destroy();
  });
  const ports = [await freePort(), silentPort];

  // Were the calls to wait for each other, or for the library's own retries, the test would time out.
  const replies = ports.map(async (port) => {
    const { post } = await startInstance({
      BULLPEN_STORE: "firestore",
      FIRESTORE_EMULATOR_HOST: `127.0.0.1:${port}`,
    });
    return Promise.all([
      ...Array.from({ length: 10 }, () => post("SendMessage", JOB)),
      ...Array.from({ length: 10 }, () => post("CancelTask", { task_id: "any" })),
      post("PlaceOrder", { ...ORDER, amount: 100 }),
      post("GetResponse", { task_id: "any" }),
      post("ListTasks"),
    ]);
  });
  for (const response of (await Promise.all(replies)).flat()) {
    expect([response.status, response.headers.get("retry-after")]).toEqual([503, "5"]);
  }
});
