// The full set: KILL_RUNS=50 npm test -- tests/crash/kill --reporter=verbose
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import type { Environment } from "../../functions/core/settings.ts";
import { ledgerRecords } from "../../functions/plugins/trading/ledger/records.ts";
import { openPlatform } from "../../functions/runtime/open-platform.ts";
import { deskScript } from "../support/desk-script.ts";
import { spawnServer, startNode } from "../support/process.ts";
import { clientOf, gate, startSurroundings } from "../support/server.ts";
import { STORES } from "../support/stores.ts";
import { collect, insist } from "./insist.ts";
import { Dice } from "./simulation/dice.ts";

const RUNS = Number(process.env.KILL_RUNS ?? 3);
const AIMED_RUNS = Math.max(2, Math.round(RUNS / 5));
const MODEL_CALLS = 7;
const JOB = {
  recipient: "Trader",
  message: "research Amazon and buy 3 shares if the news is good",
  request_id: "the-job",
};
/** A process that dies inside a Firestore transaction leaves locks, which the next one has to wait out. */
const TIMEOUT_MS = 240_000;

const aimed = Array.from({ length: AIMED_RUNS }, (_, run) => ({ run, moment: run % 2 ? "after" : "before" }));
const scattered = Array.from({ length: RUNS - AIMED_RUNS }, (_, run) => ({
  run,
  // Call 0 is the SendMessage request itself.
  call: (run + 3) % (MODEL_CALLS + 1),
  delayMs: new Dice(run).between(0, 60),
}));

/** A new server is told nothing of the job, unless the caller never heard that it was accepted. */
async function expectRecovery(env: Environment, taskId: string | undefined) {
  const server = await spawnServer(env);
  const task = await collect(server, taskId ?? (await insist(server, "SendMessage", JOB)).task_id);
  expect(task).toMatchObject({ status: "completed", trades: [{ symbol: "AMZN", quantity: "3" }] });
  expect((await insist(server, "ListTasks")).tasks).toHaveLength(1);
  expect((await insist(server, "ListTransactions")).transactions).toHaveLength(1);
  expect(await insist(server, "GetAccount")).toMatchObject({
    cash: (10_000 - task.trades[0].total).toFixed(2),
    holdings: [{ symbol: "AMZN", quantity: "3" }],
  });
}

const send = (server: ReturnType<typeof clientOf>): Promise<string | undefined> =>
  server.call("SendMessage", JOB).then(
    (task) => task.task_id,
    () => undefined,
  );

async function countTrades(env: Environment): Promise<number> {
  const { store, close } = await openPlatform({ env });
  return (await store.scan(ledgerRecords, { limit: 10 }).finally(close)).records.length;
}

describe.for(STORES)("kill -9 on $store", { timeout: TIMEOUT_MS }, ({ store, missing, settings }) => {
  // Only the full set spends the minute for which the emulator keeps those locks.
  const quick = store === "Firestore" && !process.env.KILL_RUNS;
  const chosen = aimed.filter(({ moment }) => !quick || moment === "after");

  test.skipIf(missing).for(chosen)("just $moment the buy's commit, run $run", async ({ moment }) => {
    const { model, ...surroundings } = await startSurroundings();
    const env = { ...surroundings.env, ...(await settings()) };
    const doomed = startNode([join(import.meta.dirname, "die-at-buy.ts"), moment], { env });
    const [, url] = await doomed.printed(/listening on (\S+)\n/);
    const taskId = await send(clientOf(url!));
    await doomed.exited;
    expect(doomed.child.signalCode).toBe("SIGKILL");
    expect(await countTrades(env)).toBe(moment === "before" ? 0 : 1);

    await expectRecovery(env, taskId);
    expect(model.turns).toHaveLength(MODEL_CALLS);
  });

  test.skipIf(missing).for(scattered)(
    "$delayMs ms after call $call, run $run",
    async ({ call, delayMs }, { annotate }) => {
      const due = Promise.withResolvers<void>();
      const lastCall = gate();
      const { model, ...surroundings } = await startSurroundings(async (turn) => {
        if (model.turns.length === call) due.resolve();
        // However slow the machine, the job cannot end before the kill.
        await (model.turns.length === MODEL_CALLS ? lastCall.pass() : pause(10));
        return deskScript(turn);
      });
      const env = { ...surroundings.env, ...(await settings()) };
      const doomed = await spawnServer(env);
      const sent = send(doomed);
      if (call > 0) await due.promise;
      await pause(delayMs);
      await doomed.kill();
      lastCall.open();

      await expectRecovery(env, await sent);
      expect(model.turns.length - MODEL_CALLS).toBeOneOf([0, 1]);
      await annotate(`model calls repeated: ${model.turns.length - MODEL_CALLS}`);
    },
  );
});
