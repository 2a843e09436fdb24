import { describe, expect, test } from "vitest";
import { accountsService } from "../../functions/plugins/trading/accounts/service.ts";
import { type Script, scriptedDesk } from "../support/scripted-market.ts";
import { deskWithPrices, flat, type TradingDesk } from "../support/trading.ts";

const [FRIDAY, SATURDAY, MONDAY, TUESDAY] = ["2024-03-01", "2024-03-02", "2024-03-04", "2024-03-05"];
const stock = (friday: number, monday = friday, more = {}) => [
  flat(FRIDAY, friday),
  flat(MONDAY, monday, more),
  flat(TUESDAY, monday),
];
const openDesk = (prices = {}) =>
  deskWithPrices({ AAA: stock(100), BBB: stock(50), CCC: stock(10), ...prices }, FRIDAY);

function rebalance(desk: TradingDesk, weights: Record<string, number | string>, more = {}) {
  const targets = Object.entries(weights).map(([symbol, weight]) => ({ symbol, weight }));
  return desk.call("Rebalance", { targets, rationale: "A test.", ...more });
}
const linesOf = ({ orders }: any) => orders.map((one: any) => `${one.status} ${one.side} ${one.symbol}`);
const allOrders = async (desk: TradingDesk) => (await desk.call("ListOrders")).orders;
const planLines = async (desk: TradingDesk) =>
  linesOf({ orders: (await allOrders(desk)).filter((one: any) => one.rebalance_id) }).sort();

async function expectWeights(desk: TradingDesk, weights: Record<string, number>) {
  const { holdings, cash } = await desk.account();
  const close = Object.entries(weights).map(([symbol, weight]) => [symbol, expect.closeTo(weight, 2)]);
  expect(Object.fromEntries(holdings.map((one: any) => [one.symbol, one.weight]))).toEqual(
    Object.fromEntries(close),
  );
  expect(Number(cash)).toBeGreaterThanOrEqual(0);
}

describe("with the market open", () => {
  test("it sells what is not listed, scales the buys to the cash, and does what its preview showed", async () => {
    const desk = openDesk();
    await desk.buy("CCC", 500);
    const before = await desk.account();
    const preview = await rebalance(desk, { aaa: 0.6, BBB: "0.4" }, { preview: true, request_id: "1" });
    expect([await desk.account(), (await allOrders(desk)).length]).toEqual([before, 1]);

    const plan = await rebalance(desk, { aaa: 0.6, BBB: "0.4" }, { request_id: "1" });
    expect(linesOf(plan)).toEqual(["filled sell CCC", "filled buy AAA", "filled buy BBB"]);
    expect(plan.orders.map(({ trade }: any) => trade.total)).toEqual(["4990.00", "5988.00", "3992.00"]);
    expect(plan.orders.map(({ trade }: any) => trade)).toMatchObject(
      preview.orders.map(({ estimate }: any) => estimate),
    );
    expect(await rebalance(desk, { aaa: 0.6, BBB: "0.4" }, { request_id: "1" })).toMatchObject(plan);
    expect(await rebalance(desk, { AAA: 0.6, BBB: 0.4 })).toMatchObject({ status: "unchanged", orders: [] });
    expect((await desk.account()).cash).toBe("0.00");
  });

  test.for([
    [{ AAA: 60, BBB: 40 }, "0.6 for 60%"],
    [{ AAA: 0.7, BBB: 0.4 }, "add up to 1.1"],
    [{ AAA: -0.1 }, "from 0 to 1"],
    [{ AAA: 0.2, aaa: 0.2 }, "AAA is listed twice"],
    [{ AAA: 0.2, NOPE: 0.2 }, "NOPE"],
    [{ "^GSPC": 1 }, "cannot be held"],
    [{}, "at least one"],
  ] as const)("%j is an error", async ([weights, cause]) => {
    const desk = openDesk();
    await expect(rebalance(desk, weights)).rejects.toThrow(cause);
    expect(await allOrders(desk)).toEqual([]);
  });

  test.for([
    [{ max_order: 5000 }, "$6000.00 of AAA"],
    [{ max_position: 0.5 }, "50%"],
    [{ max_orders_per_day: 1 }, "takes 2 orders"],
    [{ paused: true }, "paused"],
  ] as const)("under %j it is refused whole", async ([rules, cause]) => {
    const desk = openDesk();
    await desk.call("SetRules", rules);
    expect((await rebalance(desk, { BBB: 0.1, AAA: 0.6 }, { preview: true })).reason).toContain(cause);
    const plan = await rebalance(desk, { BBB: 0.1, AAA: 0.6 });
    expect(plan).toMatchObject({ status: "rejected", reason: expect.stringContaining(cause) });
    expect(linesOf(plan)).toEqual(["rejected buy BBB", "rejected buy AAA"]);
    expect(await desk.transactions()).toEqual([]);
  });

  test("a weight at the cap on a position passes, and rounded thirds add up", async () => {
    const desk = openDesk();
    await desk.buy("CCC", 900);
    await desk.call("SetRules", { max_position: 0.34 });
    expect((await rebalance(desk, { AAA: 0.34, BBB: 0.34 })).status).toBe("filled");
    await rebalance(desk, { AAA: 0.3334, BBB: 0.3334, CCC: 0.3334 });
    await expectWeights(desk, { AAA: 1 / 3, BBB: 1 / 3, CCC: 1 / 3 });
  });

  test("it leaves the cash and shares of open orders alone, and stop losses shrink", async () => {
    const desk = openDesk();
    await desk.buy("AAA", 50);
    await desk.sell("AAA", 50, { stop_price: 80 });
    await desk.buy("CCC", 200, { limit_price: 5 });
    const sale = await desk.sell("AAA", 40, { limit_price: 150 });
    expect((await rebalance(desk, { AAA: 0.2, BBB: 0.8 })).reason).toContain(`cancel order ${sale.order_id}`);
    await desk.call("CancelOrder", { order_id: sale.order_id });
    await rebalance(desk, { AAA: 0.2, BBB: 0.8 });
    expect(await desk.account()).toMatchObject({
      cash: "1000.00",
      open_orders: [{ quantity: "19.98", stop_price: "80.00" }, { symbol: "CCC" }],
    });
  });

  test.for(["ApproveOrder", "CancelOrder", "nothing"])(
    "%s on any of its orders decides the plan",
    async (action) => {
      const desk = openDesk();
      await desk.call("SetRules", { approval_above: 5000 });
      const { orders } = await rebalance(desk, { AAA: 0.6, BBB: 0.1 });
      expect(linesOf({ orders })).toEqual(["awaiting_approval buy AAA", "awaiting_approval buy BBB"]);
      await expect(rebalance(desk, { AAA: 0.1 })).rejects.toThrow("waiting already");
      if (action !== "nothing") await desk.call(action, { order_id: orders[1].order_id });
      desk.goTo(MONDAY);
      const status = action === "ApproveOrder" ? "filled" : "cancelled";
      expect(await planLines(desk)).toEqual([`${status} buy AAA`, `${status} buy BBB`]);
      await expectWeights(desk, status === "filled" ? { AAA: 0.6, BBB: 0.1 } : {});
    },
  );
});

describe("with the market closed", () => {
  async function onSaturday(prices: object, weights: Record<string, number>, rules = {}) {
    const desk = openDesk(prices);
    await rebalance(desk, { AAA: 0.4, BBB: 0.4, CCC: 0.2 });
    await desk.call("SetRules", rules);
    desk.goTo(SATURDAY);
    expect((await rebalance(desk, weights)).status).toBe("open");
    return desk;
  }

  test("it is sized at the open, where an order may change sides and a symbol may get one", async () => {
    const weights = { AAA: 0.45, BBB: 0.35, CCC: 0.2 };
    const desk = await onSaturday({ AAA: stock(100, 200) }, weights);
    expect(linesOf({ orders: (await desk.account()).open_orders })).toEqual([
      "open sell BBB",
      "open buy AAA",
    ]);
    desk.goTo(TUESDAY);
    await expectWeights(desk, weights);
    const monday = (await desk.transactions()).filter(({ time }: any) => time.startsWith(MONDAY));
    expect(monday.map((one: any) => `${one.side} ${one.symbol}`).reverse()).toEqual([
      "sell AAA",
      "buy BBB",
      "buy CCC",
    ]);
  });

  test("a split at the open changes nothing", async () => {
    const desk = await onSaturday({ AAA: stock(100, 25, { split: "4" }) }, { AAA: 0.1, BBB: 0.9 });
    desk.goTo(TUESDAY);
    await expectWeights(desk, { AAA: 0.1, BBB: 0.9 });
  });

  test("a jump at the open takes no order past the owner's rules", async () => {
    const desk = await onSaturday(
      { AAA: stock(100, 300) },
      { AAA: 0.3, BBB: 0.5, CCC: 0.2 },
      { max_order: 1500 },
    );
    desk.goTo(TUESDAY);
    const monday = (await desk.transactions()).filter(({ time }: any) => time.startsWith(MONDAY));
    expect(Math.max(...monday.map(({ total }: any) => Number(total)))).toBe(1500);
  });

  test("it ends whole if a symbol has no price for a week", async () => {
    const desk = await onSaturday({ CCC: [flat(FRIDAY, 10)] }, { AAA: 0.1, BBB: 0.9 });
    desk.goTo(TUESDAY);
    expect((await desk.account()).open_orders).toHaveLength(3);
    desk.goTo("2024-03-12");
    expect((await allOrders(desk))[0]).toMatchObject({
      status: "rejected",
      reason: expect.stringContaining("CCC had no price"),
    });
    expect([(await desk.account()).open_orders, (await desk.transactions()).length]).toEqual([[], 3]);
    await expect(rebalance(desk, { AAA: 1 })).rejects.toThrow("AdjustHolding");
  });

  test("coins wait for the stock market, so that their sale and the buy are one event", async () => {
    const coin = [FRIDAY, SATURDAY, "2024-03-03", MONDAY].map((date, day) => flat(date, 1000 + 100 * day));
    const desk = openDesk({ "BTC-USD": coin });
    await rebalance(desk, { bitcoin: 1 });
    desk.goTo(SATURDAY);
    await rebalance(desk, { bitcoin: 0.5, AAA: 0.5 });
    desk.goTo("2024-03-03");
    expect(await desk.transactions()).toHaveLength(1);
    desk.goTo(MONDAY);
    await expectWeights(desk, { "BTC-USD": 0.5, AAA: 0.5 });
    expect((await desk.transactions())[1]).toMatchObject({ side: "sell", price: "1297.40" });
  });

  test("money that comes in during an outage is no part of a plan that had filled by then", async () => {
    const script: Script = { prices: { AAA: { [FRIDAY]: [100], [MONDAY]: [100] } } };
    const desk = scriptedDesk(script, SATURDAY);
    await rebalance(desk, { AAA: 0.5 });
    script.isThrottled = () => true;
    desk.goTo(MONDAY);
    await desk.call("MoveFunds", { amount: 5000 });
    script.isThrottled = () => false;
    expect((await desk.account()).cash).toBe("10000.00");
  });

  test.for([false, true])(
    "an outage of one symbol delays all of it, also if it is cancelled then: %s",
    async (cancels) => {
      const script: Script = {
        prices: {
          AAA: { [FRIDAY]: [100], [MONDAY]: [110, 90, 70] },
          BBB: { [FRIDAY]: [50], [MONDAY]: [40, 60] },
        },
      };
      const desk = scriptedDesk(script, FRIDAY);
      await desk.buy("AAA", 50, { stop_loss: 80 });
      desk.goTo(SATURDAY);
      const { rebalance_id } = await rebalance(desk, { AAA: 0.25, BBB: 0.75 });
      script.isThrottled = (symbol) => symbol === "BBB";
      desk.goTo(`${MONDAY}T22:00:00Z`);
      await desk.platform.use(accountsService).tick();
      if (cancels) await desk.call("CancelOrder", { order_id: rebalance_id });
      expect(await desk.transactions()).toHaveLength(1);
      script.isThrottled = () => false;
      expect((await desk.transactions()).slice(0, 3).reverse()).toMatchObject([
        { side: "sell", symbol: "AAA", price: "109.78" },
        { side: "buy", symbol: "BBB", price: "40.08" },
        { side: "sell", symbol: "AAA", price: "79.84", quantity: "23.8409091" },
      ]);
    },
  );
});
