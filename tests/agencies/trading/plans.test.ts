// Rebalances, brackets and changes, as the Trader and the hosted CEO ask for them.
import { describe, expect, test } from "vitest";
import type { ScriptedCall } from "../../../functions/demo/model-stand-in.ts";
import { mandateFor } from "../../../functions/plugins/trading/agents/mandate.ts";
import { startServerAt } from "../../support/background.ts";
import { startReceiver } from "../../support/receiver.ts";
import { playing, toldTo } from "../../support/scripts.ts";
import { STORES } from "../../support/stores.ts";
import { deskWithPrices, flat, priceFiles } from "../../support/trading.ts";

const [FRIDAY, SATURDAY, MONDAY] = ["2026-06-05", "2026-06-06", "2026-06-08"];
const PRICES = {
  ACME: [flat(FRIDAY, 100), flat(MONDAY, 300)],
  SPY: [flat(FRIDAY, 500), flat(MONDAY, 500)],
  DIME: [flat(FRIDAY, 10), flat(MONDAY, 10)],
};
const plan = (weights: Record<string, number>, more = {}) => ({
  targets: Object.entries(weights).map(([symbol, weight]) => ({ symbol, weight })),
  rationale: "A test.",
  ...more,
});

/** Gives a desk, and the Trader's tools in one task with this `allow`. */
function deskWithTask(allow?: object, hasReadOutsideText = false) {
  const desk = deskWithPrices(PRICES, FRIDAY);
  const authority = mandateFor({ id: "task1", message: "Do your best.", allow });
  const task = { id: "task1", message: "Do your best.", authority, hasReadOutsideText } as any;
  const use = async (name: string, given: object) =>
    JSON.parse((await desk.useTool(name, given, { task })).text);
  return { ...desk, use };
}

describe("a task's rebalance", () => {
  test.for([
    [{}, "read and answer"],
    [{ buy: "9000" }, "only to buy"],
    [{ buy: "any", sell: "any", symbols: ["ACME", "SPY"] }, "ACME, SPY only"],
    [{ buy: "5000", sell: "any" }, "would buy $5999.40"],
  ] as const)("is refused whole under %j", async ([allow, cause]) => {
    const desk = deskWithTask(allow);
    await desk.buy("DIME", 50);
    const weights = { ACME: 0.3, SPY: 0.3 };
    expect((await desk.use("rebalance", plan(weights, { preview: true }))).orders).toHaveLength(3);
    expect(await desk.use("rebalance", plan(weights))).toMatchObject({
      status: "rejected",
      reason: expect.stringContaining(cause),
    });
    expect(await desk.transactions()).toHaveLength(1);
  });

  test("shares the running total with other orders, and is not placed twice", async () => {
    const desk = deskWithTask({ buy: "2500" });
    await desk.use("rebalance", plan({ ACME: 0.1, SPY: 0.1 }));
    expect((await desk.use("rebalance", plan({ spy: 0.1, ACME: 0.1 }))).note).toContain("not placed again");
    const buy = await desk.use("buy_shares", { symbol: "DIME", amount: 600, rationale: "More." });
    expect(buy.reason).toContain("$2000.00 is used");
  });

  test("stays within its dollars and its symbols when the open calls for more", async () => {
    const desk = deskWithTask({ buy: "1050", sell: "1500", symbols: ["ACME", "SPY"] });
    await desk.call("Rebalance", plan({ ACME: 0.5, SPY: 0.3, DIME: 0.2 }));
    desk.goTo(SATURDAY);
    expect((await desk.use("rebalance", plan({ ACME: 0.4, SPY: 0.4, DIME: 0.2 }))).status).toBe("open");
    desk.goTo(MONDAY);
    const monday = (await desk.transactions()).filter(({ time }: any) => time.startsWith(MONDAY));
    expect(monday.map((one: any) => `${one.side} ${one.symbol} ${one.total}`)).toEqual([
      "buy SPY 1050.00",
      "sell ACME 1500.00",
    ]);
  });
});

describe("a task's change", () => {
  test("counts what it adds to another's order, and all of an order that it makes trade", async () => {
    const desk = deskWithTask({ buy: "200" });
    const { order_id } = await desk.buy("ACME", 10, { limit_price: 80 });
    expect(await desk.use("change_order", { order_id, price: "limit 90" })).toMatchObject({
      limit_price: "90.00",
    });
    await expect(desk.use("change_order", { order_id, size: "12 shares" })).rejects.toThrow("to buy $200.00");
    await expect(desk.use("change_order", { order_id, price: "limit 101", size: "5" })).rejects.toThrow(
      "to buy $200.00",
    );
    const buy = await desk.use("buy_shares", { symbol: "DIME", amount: 150, rationale: "More." });
    expect(buy.reason).toContain("$100.00 is used");
  });

  test("counts its own order once", async () => {
    const desk = deskWithTask({ buy: "1000" });
    const { order_id } = await desk.use("buy_shares", {
      symbol: "ACME",
      size: "10",
      price: "limit 80",
      rationale: "Low.",
    });
    await desk.use("change_order", { order_id, quantity: 12 });
    await expect(desk.use("change_order", { order_id, quantity: 13 })).rejects.toThrow("would pass is 12.5");
  });

  test.for([
    [{ buy: "1" }, false, undefined],
    [{ sell: "any", symbols: ["SPY"] }, false, "SPY only"],
    [undefined, false, undefined],
    [undefined, true, "outside text"],
  ] as const)("of a stop loss under %j, with outside text %s", async ([allow, hasRead, cause]) => {
    const desk = deskWithTask(allow, hasRead);
    const [order_id] = (await desk.buy("ACME", 50, { stop_loss: 80 })).exit_order_ids;
    const changing = desk.use("change_order", { order_id, price: "stop 90" });
    if (cause) await expect(changing).rejects.toThrow(cause);
    else expect(await changing).toMatchObject({ stop_price: "90.00" });
  });
});

test("no way of writing a stop sells at market", async () => {
  const desk = deskWithTask({ buy: "any", sell: "any" });
  await desk.buy("ACME", 10);
  const sell = (terms: object) =>
    desk.use("sell_shares", { symbol: "ACME", size: "all", rationale: "Guard.", ...terms });
  const { order_id } = await sell({ price: "market", trail_percent: 10 });
  expect(await sell({ price: "trailing stop 5%" })).toMatchObject({ stop_price: "95.00" });
  await expect(sell({ price: "market", stop_loss: 90 })).rejects.toThrow("stop_loss");
  await expect(desk.use("change_order", { order_id, size: "5", price: "market" })).rejects.toThrow(
    "leave this out",
  );
  expect(await desk.use("change_order", { order_id, quantity: 5 })).toMatchObject({ stop_price: "90.00" });
  expect(await desk.transactions()).toHaveLength(1);
});

describe.for(STORES)("on $store", { timeout: 60_000 }, ({ missing, settings }) => {
  test.skipIf(missing)("the CEO's plan waits for one approval, and the owner hears of it once", async () => {
    const calls = [{ preview: true }, {}].map((more): ScriptedCall[] => [
      ["Rebalance", plan({ ACME: 0.06, SPY: 0.06 }, more)],
    ]);
    const receiver = await startReceiver();
    const env = {
      ...(await settings()),
      BULLPEN_FETCH_ALLOW: receiver.host,
      BULLPEN_MARKET: priceFiles(PRICES),
    };
    const server = await startServerAt(`${FRIDAY}T15:00:00Z`, { script: playing({ CEO: calls }), env });
    const events = ["order.awaiting_approval", "order.filled"];
    await server.callAndWake("SetNotifications", { webhook_url: receiver.url, events });
    const { task_id, orders } = await server.call("Chat", { message: "Spread a little.", wait_seconds: 40 });
    expect(toldTo("CEO", server.model)[0]).toContain("would wait for the owner");
    expect(orders).toMatchObject([{ status: "awaiting_approval" }, { status: "awaiting_approval" }]);
    await server.call("ApproveOrder", { order_id: orders[1].order_id });
    expect((await server.call("GetResponse", { task_id })).trades).toHaveLength(2);
    await server.tick();
    await expect
      .poll(() => receiver.posts.map(({ json }) => `${json.type} ${json.data.orders.length}`).sort())
      .toEqual(events.map((event) => `${event} 2`));
  });
});

test("a conditional plan is held, and cancelling a task keeps a stop loss that it only moved", async () => {
  let order_id = "";
  const script = playing(() => ({
    Trader: [
      [
        ["researcher", { message: "Any news?" }],
        ["rebalance", plan({ ACME: 1 })],
      ],
      [["change_order", { order_id, price: "stop 90" }]],
    ],
  }));
  const server = await startServerAt(`${FRIDAY}T15:00:00Z`, {
    script,
    env: { BULLPEN_MARKET: priceFiles(PRICES) },
  });
  const buy = { side: "buy", symbol: "ACME", quantity: 1, stop_loss: 80, rationale: "By hand." };
  [order_id] = (await server.call("PlaceOrder", buy)).exit_order_ids;
  const message = { recipient: "Trader", message: "Go all in if the news is good.", allow: { buy: "any" } };
  const { task_id, trades } = await server.call("SendMessage", { ...message, wait_seconds: 40 });
  expect([trades, toldTo("Trader", server.model)[1]]).toEqual([[], expect.stringContaining("Not placed")]);
  await server.call("CancelTask", { task_id });
  expect((await server.call("GetAccount")).open_orders).toMatchObject([{ stop_price: "90.00" }]);
});
