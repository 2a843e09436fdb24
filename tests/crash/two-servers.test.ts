import { describe, expect, test } from "vitest";
import type { Environment } from "../../functions/core/settings.ts";
import { deskScript } from "../support/desk-script.ts";
import { spawnServer } from "../support/process.ts";
import { gate, startSurroundings } from "../support/server.ts";
import { STORES } from "../support/stores.ts";
import { collect, insist } from "./insist.ts";

const BUY = { recipient: "Trader", message: "buy 1 share of Amazon" };
const MODEL_CALLS = 3;

/** Both start at once on an empty store. Each asks for a model of its own name, which shows who did what. */
async function startBoth(env: Environment) {
  const named = (name: string) => spawnServer({ ...env, BULLPEN_MODEL: name });
  const [first, second] = await Promise.all([named("first"), named("second")]);
  return { first, second };
}

describe.for(STORES)("two server processes on $store", { timeout: 180_000 }, ({ missing, settings }) => {
  test.skipIf(missing)("share the work, and either one answers for it", async () => {
    const helped = gate();
    const { env, model } = await startSurroundings(async (turn) => {
      if (turn.request.model === "second") helped.open();
      if (turn.request.model === "first") await helped.pass();
      return deskScript(turn);
    });
    const { first, second } = await startBoth({ ...env, ...(await settings()), BULLPEN_WORKERS: "1" });

    const send = (conversation: string) =>
      insist(first, "SendMessage", { ...BUY, request_id: "buy" }, { conversation });
    const sent = [await send("a"), await send("b"), await send("c")];
    for (const { task_id } of sent) {
      expect(await collect(second, task_id)).toMatchObject({
        status: "completed",
        trades: [{ quantity: "1" }],
      });
    }
    expect(new Set(model.turns.map(({ request }) => request.model))).toEqual(new Set(["first", "second"]));
    expect(model.turns).toHaveLength(sent.length * MODEL_CALLS);

    const order = { side: "buy", symbol: "AMZN", quantity: 1, rationale: "A test.", request_id: "both" };
    const [one, other] = await Promise.all([first, second].map((to) => insist(to, "PlaceOrder", order)));
    expect([other.trade, one.repeated !== other.repeated]).toEqual([one.trade, true]);
    expect(await insist(first, "GetAccount")).toMatchObject({ holdings: [{ quantity: "4" }] });
  });

  test.skipIf(missing)("SIGTERM hands a task to the other, long before its lease would end", async () => {
    const afterTheBuy = gate();
    const { env, model } = await startSurroundings(async (turn) => {
      if (model.turns.length === MODEL_CALLS) await afterTheBuy.pass();
      return deskScript(turn);
    });
    const { first, second } = await startBoth({
      ...env,
      ...(await settings()),
      BULLPEN_LEASE_SECONDS: "3600",
    });
    const { task_id } = await insist(first, "SendMessage", BUY);
    await afterTheBuy.reached;

    const [leaving, staying] =
      model.turns.at(-1)?.request.model === "first" ? [first, second] : [second, first];
    expect(await leaving.kill("SIGTERM")).toMatchObject({ code: 0 });
    expect(await collect(staying, task_id)).toMatchObject({
      status: "completed",
      trades: [{ quantity: "1" }],
    });
    expect((await insist(staying, "ListTransactions")).transactions).toHaveLength(1);
  });
});
