import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { Script } from "../../../functions/demo/model-stand-in.ts";
import { taskRecords } from "../../../functions/engine/records.ts";
import { defineAgency, defineAgent } from "../../../functions/lib.ts";
import { marketService } from "../../../functions/plugins/market/market.ts";
import { accountTools, research, trading } from "../../../functions/toolkit.ts";
import { startServerAt } from "../../support/background.ts";
import { playing, toldTo } from "../../support/scripts.ts";
import { gate, startServer } from "../../support/server.ts";
import { STORES } from "../../support/stores.ts";
import { flat, priceFiles } from "../../support/trading.ts";

const ACME = [flat("2024-03-01", 100), flat("2024-03-04", 104)];
const buy = (terms: object): [string, object] => [
  "buy_shares",
  { symbol: "ACME", quantity: 1, rationale: "Asked.", ...terms },
];

test("a weekend order shows in the task and in the next brief, and as a trade once it has filled", async () => {
  const script: Script = ({ message, results }) =>
    message === "Buy." && !results.length ? [buy({})] : "Done.";
  const env = { BULLPEN_MARKET: priceFiles({ ACME }), BULLPEN_CLOCK: "2024-03-02T16:00:00Z" };
  const saturday = await startServer({ script, env });
  const task = await saturday.ask("Trader", "Buy.");
  expect(task).toMatchObject({
    trades: [],
    orders: [{ status: "open", fills_after: expect.stringContaining("2024-03-04") }],
  });
  await saturday.ask("Trader", "Anything pending?", { conversation: "another" });
  expect(JSON.stringify(saturday.model.turns.at(-1)!.request.input)).toContain(task.orders[0].order_id);
  await saturday.close();

  const monday = await startServer({ env: { ...saturday.env, BULLPEN_CLOCK: "2024-03-04T16:00:00Z" } });
  expect(await monday.call("GetResponse", { task_id: task.task_id })).toMatchObject({
    orders: [],
    trades: [{ id: task.orders[0].order_id, price: "104.208", task_id: task.task_id }],
  });
});

test("cancelling a task withdraws its open orders, keeps its fills, and leaves other orders alone", async () => {
  const thinking = gate();
  const script: Script = async ({ results }) => {
    if (!results.length) return [buy({ limit_price: null }), buy({ limit_price: 50 })];
    await thinking.pass();
    return "Done.";
  };
  const server = await startServer({
    script,
    env: { BULLPEN_MARKET: priceFiles({ ACME }), BULLPEN_CLOCK: "2024-03-01" },
  });
  await server.call("OpenAccount", { account: "Growth" });
  const own = await server.call("PlaceOrder", {
    ...buy({ limit_price: 40 })[1],
    side: "BUY",
    account: "growth",
  });
  const { task_id } = await server.call("SendMessage", {
    recipient: "Trader",
    message: "Buy.",
    account: "growth",
  });
  await thinking.reached;
  expect(await server.call("CancelTask", { task_id })).toMatchObject({
    trades: [{ total: "100.20" }],
    orders: [{ status: "cancelled", reason: "Its task was cancelled." }],
  });
  thinking.open();
  expect(await server.call("GetAccount", { account: "Growth" })).toMatchObject({
    available_cash: "9859.80",
    open_orders: [own],
  });
});

describe.for(STORES)("on $store", ({ missing, settings }) => {
  test.skipIf(missing).for([
    [
      "after",
      "2024-03-06",
      { trades: [], orders: [{ status: "cancelled", reason: "Its task was cancelled." }] },
    ],
    ["before", "2024-03-04", { trades: [{ total: "80.16" }], orders: [] }],
  ] as const)(
    "a task is cancelled while prices are away, and its limit is reached %s that",
    async ([, low, outcome]) => {
      const days = ["2024-03-01", "2024-03-04", "2024-03-05", "2024-03-06"];
      const prices = { ACME: days.map((date) => flat(date, date === low ? 80 : 100)) };
      const folder = priceFiles(prices);
      const script: Script = ({ results }) => (results.length ? "Done." : [buy({ limit_price: 90 })]);
      const env = { ...(await settings()), BULLPEN_MARKET: folder };
      const { call, ask, goTo } = await startServerAt("2024-03-01T16:00:00Z", { script, env });
      const { task_id } = await ask("Trader", "Buy 1.");
      rmSync(join(folder, "ACME.csv"));
      goTo("2024-03-05T16:00:00Z");
      expect(await call("CancelTask", { task_id })).toMatchObject({ orders: [{ status: "cancelled" }] });
      expect(await call("GetAccount")).toMatchObject({ available_cash: "10000.00", open_orders: [] });
      priceFiles(prices, folder);
      goTo("2024-03-07T16:00:00Z");
      expect(await call("GetResponse", { task_id })).toMatchObject(outcome);
    },
  );

  test.skipIf(missing)(
    "a reset cancels the account's tasks, also one that arrives as it runs, and no others",
    async () => {
      const thinking = gate();
      const script: Script = async ({ results }) => {
        await thinking.pass();
        return results.length ? "Done." : [buy({})];
      };
      const env = {
        ...(await settings()),
        BULLPEN_MARKET: priceFiles({ ACME }),
        BULLPEN_CLOCK: "2024-03-01",
      };
      const server = await startServer({ script, env });
      await server.call("OpenAccount", { account: "Other" });
      const send = (message: string, account?: string) =>
        server.call(
          "SendMessage",
          { recipient: "Trader", message, account },
          { conversation: account ?? "one" },
        );
      const [running, queued, elsewhere] = [
        await send("Buy 1."),
        await send("Buy 1 more."),
        await send("Buy 1.", "Other"),
      ];
      await thinking.reached;

      // The reset asks for prices after it has cancelled the tasks that it found, and before it commits.
      const market = server.runtime.platform.use(marketService);
      const { actions } = market;
      let racing: { task_id: string } | undefined;
      market.actions = async (...request) => {
        if (
          request[0].length === 0 &&
          (await server.call("GetResponse", { task_id: running.task_id, wait_seconds: 0 })).status ===
            "cancelled"
        ) {
          market.actions = actions;
          racing = await send("Buy 1 at once.");
        }
        return actions(...request);
      };
      const reset = { cash: 5000, request_id: "reset" };
      await server.call("ResetAccount", reset);
      const afterwards = await send("Buy 1 afresh.");
      await server.call("ResetAccount", reset);
      thinking.open();

      const ended = [running, queued, racing, elsewhere, afterwards].map((task) =>
        server.call("GetResponse", { task_id: task.task_id, wait_seconds: 40 }),
      );
      expect((await Promise.all(ended)).map(({ status, trades }) => `${status} ${trades.length}`)).toEqual([
        "cancelled 0",
        "cancelled 0",
        "cancelled 0",
        "completed 1",
        "completed 1",
      ]);
      expect((await server.call("GetAccount")).cash).toBe("4899.80");
    },
  );
});

test("a reset cancels a delegated task that has outlived the one that sent it", async () => {
  const thinking = gate();
  const script: Script = async ({ message, results }) => {
    if (message === "Have it bought.")
      return results.length ? "Sent." : [["SendMessage", { recipient: "Trader", message: "Buy 1." }]];
    await thinking.pass();
    return [buy({})];
  };
  const server = await startServer({
    script,
    env: { BULLPEN_MARKET: priceFiles({ ACME }), BULLPEN_CLOCK: "2024-03-01" },
  });
  expect((await server.call("Chat", { message: "Have it bought.", wait_seconds: 40 })).status).toBe(
    "completed",
  );
  await thinking.reached;
  await server.call("ResetAccount");
  thinking.open();
  const { records } = await server.runtime.platform.store.scan(taskRecords, { limit: 10 });
  expect(records.map(({ status }) => status).sort()).toEqual(["cancelled", "completed"]);
});

describe("an order in the same reply as a question to the Researcher", () => {
  const question: [string, object] = ["researcher", { message: "Any news?" }];
  const env = () => ({ BULLPEN_MARKET: priceFiles({ ACME }), BULLPEN_CLOCK: "2024-03-01" });

  test.each([0, 1])(
    "is not placed if the message sets a condition that it cannot have checked (call %i)",
    async (place) => {
      const script = playing({ Trader: [[question].toSpliced(place, 0, buy({}))] });
      const { ask, model } = await startServer({ script, env: env() });
      expect((await ask("Trader", "Buy 1 ACME unless the news is bad.")).trades).toEqual([]);
      expect(toldTo("Trader", model)[place]).toContain("you had not yet read");
    },
  );

  test("is placed if it sets none", async () => {
    const { ask } = await startServer({ script: playing({ Trader: [[question, buy({})]] }), env: env() });
    expect((await ask("Trader", "Get the news, and buy 1 ACME.")).trades).toHaveLength(1);
  });
});

test("an agency may take the trading plug-in's fields as its own", async () => {
  const broker = defineAgent({
    name: "Broker",
    description: "Trades.",
    instructions: "You are the Broker.",
    tools: accountTools,
  });
  const agency = defineAgency({
    ...trading,
    name: "Brokerage",
    agents: [broker],
    actions: [...trading.actions, ...research.actions],
    services: [...trading.services, ...research.services],
  });
  const env = { BULLPEN_MARKET: priceFiles({ ACME }), BULLPEN_CLOCK: "2024-03-01" };
  const { ask, call } = await startServer({ agency, env, script: playing({ Broker: [[buy({})]] }) });
  expect(await ask("Broker", "Buy 1 ACME.")).toMatchObject({
    account: "default",
    trades: [{ symbol: "ACME" }],
  });
  expect(await call("ListNotes")).toEqual({ notes: [] });
});
