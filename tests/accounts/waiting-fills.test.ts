import { describe, expect, test } from "vitest";
import { HOUR_MS } from "../../functions/core/clock.ts";
import { aroundTheClock, newYork } from "../../functions/plugins/market/calendar.ts";
import { accountsService } from "../../functions/plugins/trading/accounts/service.ts";
import { settle } from "../../functions/plugins/trading/accounts/settlement.ts";
import { Books } from "../../functions/plugins/trading/ledger/books.ts";
import type { Facts } from "../../functions/plugins/trading/ledger/market-facts.ts";
import { deskWithPrices, flat, type TradingDesk } from "../support/trading.ts";

const [FRIDAY, SATURDAY, SUNDAY, MONDAY] = ["2024-03-01", "2024-03-02", "2024-03-03", "2024-03-04"];

describe("the owner's rules at a waiting order's fill", () => {
  const weekendBefore = (monday: number) =>
    deskWithPrices({ ACME: [flat(FRIDAY, 100), flat(MONDAY, monday)] }, SATURDAY);
  async function outcomes(desk: TradingDesk): Promise<string[]> {
    desk.goTo(MONDAY);
    const { orders } = await desk.call("ListOrders");
    return orders
      .map(({ status, reason }: any) => reason?.match(/allowed \$\d+\.\d\d/)?.[0] ?? status)
      .sort();
  }

  test.each([
    [{ max_order: 500 }, "allowed $500.00"],
    [{ max_position: 0.1 }, "allowed $1000.00"],
    [{ max_position: 0.3 }, "filled"],
    [{ approval_above: 500 }, "filled"],
  ])("%j, set while it waits: %s", async (rules, outcome) => {
    const desk = weekendBefore(100);
    await desk.buy("ACME", 20);
    await desk.call("SetRules", rules);
    expect(await outcomes(desk)).toEqual([outcome]);
  });

  test("a rule that was lifted binds it no more", async () => {
    const desk = weekendBefore(150);
    await desk.call("SetRules", { max_position: 0.25, max_order: 2500 });
    await desk.buy("ACME", 20);
    await desk.call("SetRules", { remove: ["max_position", "max_order"] });
    expect(await outcomes(desk)).toEqual(["filled"]);
  });

  test("a withdrawal lowers its cap", async () => {
    const desk = weekendBefore(100);
    await desk.call("SetRules", { max_position: 0.25 });
    await desk.buy("ACME", 20);
    await desk.call("MoveFunds", { amount: -6000 });
    expect(await outcomes(desk)).toEqual(["allowed $1000.00"]);
  });

  test("two buys cannot gap past the cap together", async () => {
    const desk = weekendBefore(140);
    await desk.call("SetRules", { max_position: 0.25 });
    await desk.buy("ACME", 10);
    await desk.buy("ACME", 10);
    expect(await outcomes(desk)).toEqual(["allowed $1097.20", "filled"]);
  });

  test("a gap cannot take a buy past the size that needs approval", async () => {
    const desk = weekendBefore(150);
    await desk.call("SetRules", { approval_above: 1200 });
    await desk.buy("ACME", 10);
    expect(await outcomes(desk)).toEqual(["allowed $1200.00"]);
  });

  test("the largest order binds a sale too", async () => {
    const desk = weekendBefore(100);
    desk.goTo(FRIDAY);
    await desk.buy("ACME", 20);
    desk.goTo(SATURDAY);
    await desk.sell("ACME", 20);
    await desk.call("SetRules", { max_order: 500 });
    expect(await outcomes(desk)).toEqual(["allowed $500.00", "filled"]);
  });
});

describe("a coin sale and a gapped stock buy on one day", () => {
  const bar = (open: number, high: number) => [
    { date: MONDAY, open, high, low: open, close: open, volume: 1 },
  ];

  /** Settles on the live calendars at each UTC hour given. The coin opens at `coinOpen` and peaks at `peakHour`. */
  async function ordersAfter(hours: number[], coinOpen: number, peakHour: number) {
    const desk = deskWithPrices({ ACME: [flat(FRIDAY, 100)], "BTC-USD": [flat(SUNDAY, 1000)] }, SUNDAY);
    await desk.buy("BTC-USD", 5);
    await desk.sell("BTC-USD", 5, { limit_price: 1100 });
    await desk.buy("ACME", 49);
    const books = new Books(await desk.platform.use(accountsService).load({ owner: "alice" }));
    for (const hour of hours) {
      const bars: Facts["bars"] = new Map([
        ["BTC-USD", bar(coinOpen, hour >= peakHour ? 1200 : coinOpen)],
        ["ACME", hour >= 15 ? bar(120, 120) : []],
      ]);
      settle(books, {
        now: Date.parse(MONDAY) + hour * HOUR_MS,
        kind: "files",
        calendar: (symbol) => (symbol === "ACME" ? newYork : aroundTheClock),
        quotes: new Map(),
        actions: new Map(),
        bars,
      });
    }
    return [...books.orders].map(({ symbol, status }) => `${symbol} ${status}`).sort();
  }

  test.each([
    ["the sale comes in the morning", 1000, 5, "rejected"],
    ["the sale comes in the evening", 1000, 20, "rejected"],
    ["the sale comes at the coin's open", 1200, 0, "filled"],
  ])("end alike whenever the server looks, if %s", async (_, coinOpen, peakHour, status) => {
    for (const hours of [[23], [6, 15, 23], [15, 47]]) {
      expect(await ordersAfter(hours, coinOpen, peakHour)).toEqual([`ACME ${status}`, "BTC-USD filled"]);
    }
  });
});
