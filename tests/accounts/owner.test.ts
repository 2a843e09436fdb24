import { describe, expect, test } from "vitest";
import { moveFunds } from "../../functions/plugins/trading/accounts/owner-changes.ts";
import { accountsService } from "../../functions/plugins/trading/accounts/service.ts";
import { accountBrief, trading } from "../../functions/plugins/trading/index.ts";
import { deskWithPrices, flat, tradingDesk } from "../support/trading.ts";

const [MONDAY, TUESDAY] = ["2024-03-04", "2024-03-05"];
const newDesk = () => deskWithPrices({ ACME: [flat(MONDAY, 100), flat(TUESDAY, 110)] }, MONDAY);

async function deskWithRules(rules: object) {
  const desk = newDesk();
  await desk.call("SetRules", rules);
  return desk;
}

describe("rules", () => {
  test("a 25% cap refuses an agent's first order for $4,000, and names the size that passes", async () => {
    const desk = await deskWithRules({ max_position: 0.25 });
    const buy = async (size: object) =>
      JSON.parse((await desk.useTool("buy_shares", { symbol: "ACME", rationale: "Go.", ...size })).text);
    expect(await buy({ amount: 4000 })).toMatchObject({
      status: "rejected",
      reason: expect.stringMatching(/25% of the account.*24\.9500998 ACME \(\$2500\.00\)/),
    });
    expect((await buy({ quantity: 24.9500998 })).status).toBe("filled");
    expect((await buy({ amount: 10 })).status).toBe("rejected");
    expect(await accountBrief(desk.bound)).toContain("at most 25% in one position");
  });

  test("the cap counts open buys, and never stops a sale", async () => {
    const desk = await deskWithRules({ max_position: 0.25 });
    await desk.buy("ACME", 5);
    await desk.buy("ACME", 20, { limit_price: 90 });
    expect((await desk.buy("ACME", 5)).reason).toContain("($199.75)");
    await desk.call("SetRules", { max_position: "0.01" });
    expect((await desk.sell("ACME", 1)).status).toBe("filled");
  });

  test("a waiting buy that a gap takes past a limit is rejected", async () => {
    const desk = await deskWithRules({ max_position: 0.25 });
    await desk.buy("ACME", 24, { stop_price: 101 });
    desk.goTo(TUESDAY);
    expect((await desk.call("ListOrders")).orders).toMatchObject([
      {
        status: "rejected",
        reason: expect.stringContaining("$2645.28, and the owner's rules allowed $2500.00"),
      },
    ]);
  });

  test("a pause holds open orders, and they never fill on a bar that began during it", async () => {
    const desk = deskWithPrices(
      { ACME: [flat("2024-03-01", 90), flat(MONDAY, 100), flat(TUESDAY, 110)] },
      "2024-03-02",
    );
    await desk.buy("ACME", 1);
    await desk.call("SetRules", { paused: true });
    desk.goTo(MONDAY);
    await desk.call("SetRules", { paused: false });
    expect(await desk.transactions()).toEqual([]);
    desk.goTo(TUESDAY);
    expect(await desk.transactions()).toMatchObject([{ price: "110.22" }]);
  });

  test("of several limits, the refusal names the tightest", async () => {
    const desk = await deskWithRules({ max_position: 0.5, max_order: 1002 });
    expect((await desk.buy("ACME", 500)).reason).toMatch(/\$1002\.00 an order.*10 ACME/);
    expect((await desk.buy("ACME", 10)).status).toBe("filled");
  });

  test("orders a day count accepted orders only, and start again the next day", async () => {
    const desk = await deskWithRules({ max_orders_per_day: 2 });
    await desk.buy("ACME", 1000);
    const orders = await Promise.all([1, 2, 3].map(() => desk.buy("ACME", 1)));
    expect(orders.map(({ status }) => status).sort()).toEqual(["filled", "filled", "rejected"]);
    desk.goTo(TUESDAY);
    expect((await desk.buy("ACME", 1)).status).toBe("filled");
  });

  test("a pause refuses orders and leaves the other rules as they are", async () => {
    const desk = await deskWithRules({ max_order: 500, max_position: 0.5 });
    await desk.call("SetRules", { paused: true });
    expect((await desk.buy("ACME", 1)).reason).toContain("paused");
    const { rules } = await desk.call("SetRules", { paused: false, remove: ["max_position"] });
    expect(rules).toEqual({ max_order: "500.00", task_limit: 0.1, paused: false });
    await expect(desk.call("SetRules", { max_position: 25 })).rejects.toThrow("0.25 for 25%");
  });
});

describe("approval", () => {
  test("holds a large order and its cash, then fills it once at the price of that moment", async () => {
    const desk = await deskWithRules({ approval_above: 500, max_orders_per_day: 2 });
    expect((await desk.buy("ACME", 1)).status).toBe("filled");
    const { order_id, ...order } = await desk.buy("ACME", 10);
    expect(order).toMatchObject({ status: "awaiting_approval", expires_at: `${TUESDAY}T16:00:00.000Z` });
    desk.goTo(`${TUESDAY}T15:00:00Z`);
    expect(await desk.account()).toMatchObject({ cash: "9899.80", available_cash: "8897.80" });
    await expect(desk.call("ApproveOrder", { order_id }, "bob")).rejects.toMatchObject({ code: "not_found" });
    const [first, second] = await Promise.all([1, 2].map(() => desk.call("ApproveOrder", { order_id })));
    expect(first).toMatchObject({ status: "filled", trade: { total: "1102.20" } });
    expect(second).toEqual(first);
    expect(await desk.account()).toMatchObject({ cash: "8797.60", available_cash: "8797.60" });
  });

  test("expires after a day", async () => {
    const desk = await deskWithRules({ approval_above: 0 });
    const { order_id } = await desk.buy("ACME", 1);
    desk.goTo(TUESDAY);
    expect(await desk.call("ApproveOrder", { order_id })).toMatchObject({
      status: "cancelled",
      reason: expect.stringContaining("did not approve"),
    });
    expect(await desk.account()).toMatchObject({ available_cash: "10000.00", holdings: [] });
  });

  test("cannot get round a pause, and the order goes on waiting", async () => {
    const desk = await deskWithRules({ approval_above: 0 });
    const { order_id } = await desk.buy("ACME", 1);
    await desk.call("SetRules", { paused: true });
    await expect(desk.call("ApproveOrder", { order_id })).rejects.toThrow("paused");
    expect((await desk.account()).open_orders).toMatchObject([{ order_id, status: "awaiting_approval" }]);
  });
});

describe("accounts", () => {
  test("are separate, match in any letter case, and are listed for a wrong name", async () => {
    const desk = newDesk();
    await desk.call("OpenAccount", { account: "Growth", cash: 500 });
    await desk.buy("ACME", 1, { account: "GROWTH" });
    expect(await trading.scope.resolve(" growth ", desk.bound)).toBe("Growth");
    expect((await desk.call("ListAccounts")).accounts).toMatchObject([
      { account: "default", total_value: "10000.00" },
      { account: "Growth", total_value: "499.80" },
    ]);
    await expect(desk.account("Value")).rejects.toThrow("Use one of: default, Growth.");
    for (const account of ["growth", "Default"])
      await expect(desk.call("OpenAccount", { account })).rejects.toThrow("already");
  });

  test("a deposit is no gain, and a withdrawal no loss", async () => {
    const desk = newDesk();
    expect(await desk.call("MoveFunds", { amount: 5000 })).toMatchObject({
      cash: "15000.00",
      profit_loss: "0.00",
    });
    desk.goTo(TUESDAY);
    await desk.call("MoveFunds", { amount: "-15000" });
    expect(await desk.call("GetPerformance")).toMatchObject({ total_return: 0, max_drawdown: 0 });
  });

  test("a deposit whose commit runs again is made once", async () => {
    const desk = newDesk();
    const { commit } = await desk.platform
      .use(accountsService)
      .change({ owner: "alice" }, "key", { valuation: false }, (books, facts) =>
        moveFunds(books, "5", undefined, facts),
      );
    await desk.platform.store.transact(commit);
    await desk.platform.store.transact(commit);
    expect((await desk.account()).cash).toBe("10005.00");
  });

  test("a reset starts the record again and keeps the history", async () => {
    const desk = newDesk();
    await desk.buy("ACME", 10);
    await desk.buy("ACME", 1, { limit_price: 5 });
    desk.goTo(TUESDAY);
    expect(await desk.call("ResetAccount", { cash: 2000 })).toMatchObject({
      total_value: "2000.00",
      profit_loss: "0.00",
      holdings: [],
      open_orders: [],
    });
    expect((await desk.transactions()).map(({ type }: any) => type)).toEqual(["reset", "reset", "buy"]);
    expect(await desk.call("GetPerformance")).toMatchObject({
      total_return: 0,
      series: [{ date: TUESDAY, value: "2000.00" }],
      trades: [],
    });
  });

  test("refuse to trade in another kind of market, or before their own past, until reset", async () => {
    const desk = newDesk();
    desk.goTo(TUESDAY);
    await desk.buy("ACME", 10);
    desk.goTo(MONDAY);
    expect((await desk.buy("ACME", 1)).reason).toContain("has history up to 2024-03-05");
    const simulated = tradingDesk({}, TUESDAY, { store: desk.platform.store });
    expect((await simulated.sell("ACME", 1)).reason).toContain(
      'market is "files" and the server\'s is "simulated"',
    );
    expect(await simulated.account()).toMatchObject({
      market: "files",
      holdings: [{ price: "110.00" }],
      warnings: [expect.any(String)],
    });
    await simulated.call("ResetAccount");
    expect((await simulated.buy("ACME", 1)).status).toBe("filled");
  });

  test("a strategy keeps its history, and an agent's change is a receipt", async () => {
    const desk = newDesk();
    await desk.call("SetStrategy", { strategy: "Value." });
    const { receipts } = await desk.useTool("change_strategy", { strategy: "Momentum." });
    expect(receipts).toMatchObject([
      { kind: "strategy", data: { account: "default", strategy: "Momentum." } },
    ]);
    expect((await desk.call("ListStrategies")).strategies).toMatchObject([
      { version: 2, strategy: "Momentum.", task_id: "task1" },
      { version: 1, strategy: "Value." },
    ]);
    expect(await accountBrief(desk.bound)).toContain("Strategy: Momentum.");
  });

  test("transactions page through the whole history within a chat's limit, or from a date", async () => {
    const desk = newDesk();
    await Promise.all(
      Array.from({ length: 120 }, () => desk.buy("ACME", 0.1, { rationale: '"'.repeat(2000) })),
    );
    desk.goTo(TUESDAY);
    await desk.sell("ACME", 1);
    const ids = new Set<string>();
    let cursor: string | undefined;
    do {
      const page = await desk.call("ListTransactions", { limit: 1000, cursor });
      for (const { id } of page.transactions) ids.add(id);
      cursor = page.next_cursor;
    } while (cursor);
    expect(ids.size).toBe(121);
    expect((await desk.call("ListTransactions", { until: MONDAY, limit: 1 })).transactions).toMatchObject([
      { side: "buy" },
    ]);
  });
});
