import { describe, expect, test } from "vitest";
import { accountsService } from "../../functions/plugins/trading/accounts/service.ts";
import { accountBrief } from "../../functions/plugins/trading/index.ts";
import { deskWithPrices, flat } from "../support/trading.ts";

const [FRIDAY, SATURDAY, MONDAY, TUESDAY] = ["2024-03-01", "2024-03-02", "2024-03-04", "2024-03-05"];
const deskWith = (monday: string, when = FRIDAY) =>
  deskWithPrices({ ACME: [`${FRIDAY},100,130,70,100`, `${MONDAY},${monday}`, flat(TUESDAY, 100)] }, when);

describe("an order while the market is closed", () => {
  test("stays open, says when it can fill, shows in the brief, and fills at the next open", async () => {
    const desk = deskWith("104,120,90,110", SATURDAY);
    const order = await desk.buy("ACME", 10);
    expect(order).toMatchObject({ status: "open", fills_after: `${MONDAY}T00:00:00.000Z` });
    expect(order.reason).toMatch(/accepted and open.*closed.*Friday's close.*2024-03-04/);
    expect(await desk.account()).toMatchObject({
      cash: "10000.00",
      available_cash: "8998.00",
      open_orders: [order],
      holdings: [],
    });
    expect(await accountBrief(desk.bound)).toContain(
      `${order.order_id}: buy 10 ACME, open, can fill from ${MONDAY}`,
    );

    desk.goTo(TUESDAY);
    expect(await desk.transactions()).toMatchObject([
      { id: order.order_id, price: "104.208", time: `${MONDAY}T00:00:00.000Z` },
    ]);
    expect(await desk.account()).toMatchObject({
      cash: "8957.92",
      available_cash: "8957.92",
      open_orders: [],
    });
  });

  test("by amount takes its quantity from the opening price", async () => {
    const desk = deskWith("200,200,200,200", SATURDAY);
    await desk.buy("ACME", { amount: 1002 });
    desk.goTo(MONDAY);
    expect((await desk.account()).holdings).toMatchObject([{ quantity: "5", cost: "1002.00" }]);
  });

  test("is rejected if a gap leaves it uncovered, without touching what another order holds back", async () => {
    const desk = deskWith("120,120,120,120", SATURDAY);
    await desk.buy("ACME", 50);
    await desk.buy("ACME", { amount: 4900 });
    desk.goTo(MONDAY);
    expect((await desk.call("ListOrders")).orders).toEqual(
      expect.arrayContaining([
        expect.objectContaining({
          quantity: "50",
          status: "rejected",
          reason: expect.stringContaining("$6012.00, and only $5100.00"),
        }),
        expect.objectContaining({ amount: "4900.00", status: "filled" }),
      ]),
    );
  });

  test("is settled by the tick when nobody looks", async () => {
    const desk = deskWith("104,104,104,104", SATURDAY);
    await desk.buy("ACME", 10);
    const accounts = desk.platform.use(accountsService);
    desk.goTo(MONDAY);
    await accounts.tick();
    const stored = await accounts.load({ owner: "alice" });
    expect(stored).toMatchObject({ cash: "8957.92", waiting: [] });
    // The next look is the one for a holding that has gone a week without a price.
    expect(stored.dueAt).toBe(Date.parse("2024-03-11T16:00:00Z"));
  });

  test("is settled by one tick for every owner, when many are due at the same open", async () => {
    const desk = deskWith("104,104,104,104", SATURDAY);
    const owners = Array.from({ length: 45 }, (_, index) => `owner${index}`);
    const order = { side: "buy", symbol: "ACME", quantity: 10, rationale: "A test." };
    for (const owner of owners) await desk.call("PlaceOrder", order, owner);
    const accounts = desk.platform.use(accountsService);
    desk.goTo(MONDAY);
    await accounts.tick();
    for (const owner of owners) expect((await accounts.load({ owner })).cash).toBe("8957.92");
  });
});

describe("limit and stop orders", () => {
  test.each([
    ["a limit buy that is reached", "buy", { limit_price: 95 }, "99,101,94,100", "95.00"],
    ["a limit buy after a gap down", "buy", { limit_price: 95 }, "90,101,88,100", "90.18"],
    [
      "a limit buy that the spread keeps out of reach",
      "buy",
      { limit_price: 95 },
      "99,101,95,100",
      undefined,
    ],
    ["a limit sale that is reached", "sell", { limit_price: 105 }, "99,106,94,100", "105.00"],
    ["a limit sale after a gap up", "sell", { limit_price: 105 }, "110,111,94,100", "109.78"],
    ["a stop loss that is reached", "sell", { stop_price: 90 }, "99,101,90,100", "89.82"],
    ["a stop loss after a gap down", "sell", { stop_price: 90 }, "80,101,75,100", "79.84"],
    ["a stop loss that is not reached", "sell", { stop_price: 90 }, "99,101,90.01,100", undefined],
    ["a stop buy after a gap up", "buy", { stop_price: 105 }, "110,111,94,100", "110.22"],
  ] as const)("%s", async (_, side, terms, monday, price) => {
    const desk = deskWith(monday);
    await desk.buy("ACME", 10);
    const { order_id, status } = await desk[side]("ACME", 10, terms);
    // Friday's own range covers every one of these prices, but its bar began before the order.
    expect(status).toBe("open");
    expect((await desk.account()).open_orders).toHaveLength(1);
    desk.goTo(TUESDAY);
    expect((await desk.transactions()).find(({ id }: any) => id === order_id)?.price).toBe(price);
  });

  test("one that the market already meets fills at once, at the market", async () => {
    const order = await deskWith("1,1,1,1").buy("ACME", 1, { limit_price: 150 });
    expect(order.trade.price).toBe("100.20");
  });

  test("hold back cash and shares until they are cancelled", async () => {
    const desk = deskWith("100,100,100,100");
    await desk.buy("ACME", 10);
    const sale = await desk.sell("ACME", 8, { limit_price: 150 });
    const limit = await desk.buy("ACME", 100, { limit_price: 80 });
    expect((await desk.sell("ACME", 3)).reason).toContain(
      `order ${sale.order_id}. The most that would pass is 2.`,
    );
    expect((await desk.buy("ACME", 10)).reason).toContain("only $998.00 in cash is available");
    await expect(desk.call("MoveFunds", { amount: -999 })).rejects.toThrow("$998.00");

    for (const { order_id } of [sale, limit, limit]) {
      expect(await desk.call("CancelOrder", { order_id })).toMatchObject({ status: "cancelled" });
    }
    expect(await desk.account()).toMatchObject({ available_cash: "8998.00", open_orders: [] });
    expect((await desk.sell("ACME", 10)).status).toBe("filled");
  });

  test("cannot be cancelled after the bar that filled them, even if no tick has run", async () => {
    const desk = deskWith("80,80,80,80");
    const { order_id } = await desk.buy("ACME", 1, { limit_price: 90 });
    desk.goTo(TUESDAY);
    expect(await desk.call("CancelOrder", { order_id })).toMatchObject({
      status: "filled",
      trade: { price: "80.16" },
    });
  });

  test("are out of reach of another owner, and of a task bound to another account", async () => {
    const desk = deskWith("100,100,100,100");
    await desk.call("OpenAccount", { account: "Other" });
    const { order_id } = await desk.buy("ACME", 1, { limit_price: 90 });
    await expect(desk.call("CancelOrder", { order_id }, "bob")).rejects.toMatchObject({ code: "not_found" });
    await expect(desk.useTool("cancel_order", { order_id }, { scope: "Other" })).rejects.toThrow(
      "no such open order",
    );
    expect((await desk.useTool("cancel_order", { order_id })).receipts).toMatchObject([
      { kind: "order", data: { status: "cancelled" } },
    ]);
  });
});

describe("a stop loss", () => {
  async function protectedShares(monday = "80,80,80,80") {
    const desk = deskWith(monday);
    await desk.buy("ACME", 10);
    await desk.sell("ACME", 10, { stop_price: 90 });
    return desk;
  }

  test.each([
    ["sell", 115, "To sell if the price rises to $115.00, place a limit order, with limit_price 115.00."],
    ["buy", 85, "To buy if the price falls to $85.00, place a limit order, with limit_price 85.00."],
  ] as const)(
    "to %s on the wrong side of the price is rejected, open or closed",
    async (side, stop_price, advice) => {
      const desk = await protectedShares();
      for (const day of [FRIDAY, SATURDAY]) {
        desk.goTo(day);
        expect(await desk[side]("ACME", 1, { stop_price })).toMatchObject({
          status: "rejected",
          reason: expect.stringContaining(advice),
        });
      }
    },
  );

  test("blocks no sale, shrinks with the holding, and ends with it", async () => {
    const desk = await protectedShares();
    expect((await desk.sell("ACME", 3)).status).toBe("filled");
    expect((await desk.account()).open_orders).toMatchObject([{ quantity: "7" }]);
    expect((await desk.sell("ACME", 8, { stop_price: 80 })).reason).toContain(
      "The most that would pass is 7.",
    );
    expect((await desk.sell("ACME", "all")).trade.quantity).toBe("7");
    expect((await desk.account()).open_orders).toEqual([]);
  });

  test("that fills leaves the other sales what remains, and the highest goes first", async () => {
    const desk = deskWith("100,100,70,70");
    await desk.buy("ACME", 10);
    await desk.sell("ACME", 10, { limit_price: 150 });
    await desk.sell("ACME", 3, { stop_price: 80 });
    await desk.sell("ACME", 4, { stop_price: 90 });
    desk.goTo(MONDAY);
    expect((await desk.account()).open_orders).toMatchObject([{ quantity: "3", limit_price: "150.00" }]);
    expect(await desk.transactions()).toMatchObject([{ price: "79.84" }, { price: "89.82" }, {}]);
  });

  test.each([{ paused: true }, { max_order: 100 }, { max_orders_per_day: 0, approval_above: 0 }])(
    "that was accepted still fills under %j",
    async (rules) => {
      const desk = await protectedShares();
      await desk.call("SetRules", rules);
      desk.goTo(TUESDAY);
      expect((await desk.transactions())[0]).toMatchObject({ side: "sell", quantity: "10", price: "79.84" });
    },
  );
});

describe("selling to buy while the market is closed", () => {
  async function weekendWithoutCash(acmeOpensAt: number) {
    const desk = deskWithPrices(
      {
        ACME: [flat(FRIDAY, 100), flat(MONDAY, acmeOpensAt)],
        BETA: [flat(FRIDAY, 50), flat(MONDAY, 50)],
        "BTC-USD": [flat(SATURDAY, 1000)],
      },
      FRIDAY,
    );
    await desk.call("MoveFunds", { amount: -8998 });
    await desk.buy("ACME", 10);
    desk.goTo(SATURDAY);
    return { ...desk, sale: await desk.sell("ACME", "all") };
  }

  test("fills both at the open, the sale first, and spends no cash before it is there", async () => {
    const desk = await weekendWithoutCash(100);
    expect((await desk.buy("BETA", 20)).reason).toContain("only $998.00");
    expect((await desk.buy("BTC-USD", { amount: 500 })).status).toBe("rejected");
    expect((await desk.buy("BETA", 19)).status).toBe("open");
    expect((await desk.account()).available_cash).toBe("0.00");
    desk.goTo(MONDAY);
    expect(await desk.transactions()).toMatchObject([{ symbol: "BETA" }, { side: "sell" }, {}, {}]);
    expect((await desk.account()).cash).toBe("46.10");
  });

  test("a buy by amount spends what the sale brought, if that is less", async () => {
    const desk = await weekendWithoutCash(90);
    await desk.buy("BETA", { amount: 500 });
    await desk.buy("BETA", { amount: 498 });
    desk.goTo(MONDAY);
    expect(await desk.transactions()).toMatchObject([{ total: "398.20" }, { total: "500.00" }, {}, {}, {}]);
  });

  test("the buy ends if the sale is cancelled", async () => {
    const desk = await weekendWithoutCash(100);
    await desk.buy("BETA", 19);
    await desk.call("CancelOrder", { order_id: desk.sale.order_id });
    expect((await desk.account()).open_orders).toEqual([]);
  });
});
