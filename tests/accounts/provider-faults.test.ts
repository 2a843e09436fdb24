// Actions that a provider lists twice, late, on the wrong date or as something else.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { addDays, isTradingDay } from "../../functions/plugins/market/calendar.ts";
import { flat, priceFiles, type TradingDesk, tradingDesk } from "../support/trading.ts";

const march = (day: number) => addDays("2024-02-29", day);
type Listed = Record<number, { split?: string; dividend?: string }>;

/** ACME's rows for 200 days. `prices` has the days on which the price changes. */
function rows(prices: Record<number, number>, listed: Listed = {}): string[] {
  let price = 0;
  return Array.from({ length: 200 }, (_, index) => index + 1).flatMap((day) => {
    price = prices[day] ?? price;
    return isTradingDay(march(day)) ? flat(march(day), price, listed[day]) : [];
  });
}

/** Ten shares, bought on March 1. */
async function holding(prices: Record<number, number>, listed: Listed = {}) {
  const folder = priceFiles({ ACME: rows(prices, listed), NEWCO: rows({ 1: 40 }) });
  const desk = tradingDesk({ BULLPEN_MARKET: folder }, march(1));
  await desk.buy("ACME", 10);
  return {
    ...desk,
    folder,
    relist: (anew: Listed) => priceFiles({ ACME: rows(prices, anew) }, folder),
    on(day: number) {
      desk.goTo(march(day));
      return desk.account();
    },
  };
}

const entriesOf = async (desk: TradingDesk, type: string) =>
  (await desk.transactions()).filter((entry: any) => entry.type === type);

describe("a split that is reported twice", () => {
  const ten = { split: "10" };
  const falls = { 1: 500, 6: 50 };
  const right = { total_value: "9990.00", holdings: [{ quantity: "100" }], warnings: [] };

  test.for<[string, Listed]>([
    ["again two days after the fall", { 6: ten, 8: ten }],
    ["also two days before it", { 4: ten, 6: ten }],
    ["on two wrong dates", { 5: ten, 7: ten }],
    ["again three weeks later", { 6: ten, 27: ten }],
    ["only before the fall", { 4: ten }],
    ["only after it", { 11: ten }],
  ])("%s is applied once, on the day of the fall", async ([, listed]) => {
    for (const looks of [[40], [4, 5, 6, 7, 8, 11, 27, 40]]) {
      const desk = await holding(falls, listed);
      for (const day of looks) await desk.on(day);
      expect(await desk.account()).toMatchObject(right);
      expect(await entriesOf(desk, "split")).toMatchObject([{ time: `${march(6)}T00:00:00.000Z` }]);
      expect(await desk.call("GetPerformance")).toMatchObject({
        max_drawdown: -0.001,
        trades: [{ change_since: expect.closeTo(500 / 501 - 1, 6) }],
      });
    }
  });

  test.for([4, 8, 20])("or whose date moves to day %i, is not applied again", async (day) => {
    const desk = await holding(falls, { 6: ten });
    await desk.on(6);
    desk.relist({ [day]: ten });
    expect(await desk.on(21)).toMatchObject(right);
  });

  test("leaves the holding and its stop loss alone until the price falls, and says so", async () => {
    const desk = await holding(falls, { 4: ten });
    await desk.sell("ACME", 10, { stop_price: 450 });
    expect(await desk.on(5)).toMatchObject({
      total_value: "9990.00",
      warnings: [expect.stringContaining("10 for 1 on 2024-03-04. The price shows no such step")],
    });
    expect(await desk.on(7)).toMatchObject({
      ...right,
      open_orders: [{ quantity: "100", stop_price: "45.00" }],
    });
  });

  test("is not believed for a step that the provider made by rewriting prices that the account has seen", async () => {
    const desk = await holding(falls);
    priceFiles({ ACME: rows({ 1: 5000, 4: 500, 6: 50 }, { 4: ten }) }, desk.folder);
    for (const day of [4, 5]) expect((await desk.on(day)).total_value).toBe("9990.00");
    expect(await desk.on(7)).toMatchObject(right);
  });

  test("is not mistaken for two splits that each have their step", async () => {
    const desk = await holding({ 1: 400, 6: 200, 8: 100 }, { 6: { split: "2" }, 8: { split: "2" } });
    expect((await desk.on(11)).holdings).toMatchObject([{ quantity: "40", value: "4000.00" }]);
  });

  test("counts once also where it is too small to show in the price", async () => {
    const desk = await holding({ 1: 100 }, { 6: { split: "1.03" }, 8: { split: "1.03" } });
    expect((await desk.on(11)).holdings).toMatchObject([{ quantity: "10.3" }]);
  });
});

describe("a spin-off that is reported as a split", () => {
  const spinOff = { symbol: "ACME", new_symbol: "NEWCO", ratio: 0.5, spin_off: true };

  test.for([
    ["1.25", 80],
    ["1.253", 79.8085],
  ] as const)("of %s keeps the total, is flagged, and can be put right", async ([split, price]) => {
    const desk = await holding({ 1: 100, 6: price }, { 6: { split } });
    await desk.sell("ACME", 10, { stop_price: 50 });
    expect(await desk.on(7)).toMatchObject({
      total_value: "9998.00",
      warnings: [expect.stringMatching(/likely a spin-off.*AdjustHolding with spin_off/)],
    });
    expect((await desk.transactions())[0].note).toContain("likely a spin-off");
    await desk.call("AdjustHolding", spinOff);
    const account = await desk.on(40);
    expect(account).toMatchObject({
      holdings: [{ quantity: "10" }, { symbol: "NEWCO", quantity: "5" }],
      open_orders: [{ quantity: "10" }],
      realized: "0.00",
      warnings: [],
    });
    if (price === 80) {
      expect(account).toMatchObject({
        total_value: "9998.00",
        holdings: [{ cost_basis: "801.60" }, { cost_basis: "200.40" }],
      });
      expect((await desk.call("GetPerformance")).max_drawdown).toBe(-0.0002);
    }
  });

  test("gives nothing for the shares that were bought after it", async () => {
    const desk = await holding({ 1: 100, 6: 80 }, { 6: { split: "1.25" } });
    await desk.on(7);
    await desk.buy("ACME", 4);
    expect((await desk.call("AdjustHolding", spinOff)).holdings).toMatchObject([
      { quantity: "14" },
      { quantity: "5" },
    ]);
  });

  test("that the provider has not listed yet needs the new symbol, and is not counted again when it does", async () => {
    const desk = await holding({ 1: 100, 6: 80 });
    await desk.on(7);
    await expect(desk.call("AdjustHolding", { ...spinOff, new_symbol: "acme" })).rejects.toThrow("spun off");
    expect(await desk.call("AdjustHolding", spinOff)).toMatchObject({
      total_value: "9998.00",
      holdings: [{ quantity: "10" }, { quantity: "5" }],
    });
    desk.relist({ 6: { split: "1.25" } });
    expect((await desk.on(11)).total_value).toBe("9998.00");
  });
});

describe("an action that is reported late", () => {
  test.for([22, 190])("on day %i is applied once, to the shares held on its date", async (day) => {
    const desk = await holding({ 1: 500, 6: 125 });
    await desk.on(7);
    await desk.buy("ACME", 4);
    await desk.on(day - 1);
    desk.relist({ 6: { split: "4" }, 7: { dividend: "1" } });
    await Promise.all([desk.on(day), desk.account()]);
    expect(await desk.on(day + 1)).toMatchObject({
      total_value: "10029.00",
      dividends: "40.00",
      holdings: [{ quantity: "44" }],
    });
    expect((await desk.call("GetPerformance")).max_drawdown).toBe(-0.001);
  });

  test("pays on shares that were sold months ago", async () => {
    const desk = await holding({ 1: 100 });
    await desk.on(7);
    await desk.sell("ACME", "all");
    await desk.on(150);
    desk.relist({ 6: { dividend: "2" } });
    expect(await desk.on(151)).toMatchObject({ dividends: "20.00", holdings: [] });
  });

  test("a split tops up the dividends since, and takes less cost for the sales since", async () => {
    const desk = await holding({ 1: 500, 6: 125 }, { 8: { dividend: "1" } });
    await desk.on(11);
    await desk.sell("ACME", 10);
    desk.relist({ 6: { split: "4" }, 8: { dividend: "1" } });
    expect(await desk.on(22)).toMatchObject({
      dividends: "40.00",
      realized: "-5.00",
      holdings: [{ quantity: "30", cost_basis: "3757.50" }],
    });
  });

  test("a reverse split takes back what was paid for shares that were not there", async () => {
    const desk = await holding({ 1: 10, 6: 100 });
    await desk.on(7);
    await desk.sell("ACME", 10);
    desk.relist({ 6: { split: "0.1" } });
    expect(await desk.on(22)).toMatchObject({ total_value: "9999.60", holdings: [] });
  });

  test("a split that the owner has put right already is left alone", async () => {
    const desk = await holding({ 1: 500, 6: 125 });
    await desk.on(7);
    await desk.call("AdjustHolding", { symbol: "ACME", new_symbol: "ACME", ratio: 4 });
    desk.relist({ 6: { split: "4" } });
    expect((await desk.on(22)).holdings).toMatchObject([{ quantity: "40" }]);
  });

  test("is not lost when the price file is away for a while", async () => {
    const desk = await holding({ 1: 100 });
    rmSync(join(desk.folder, "ACME.csv"));
    await desk.on(30);
    desk.relist({ 6: { dividend: "2" } });
    expect((await desk.on(60)).dividends).toBe("20.00");
  });
});

describe("a dividend", () => {
  const one = { dividend: "1" };

  test.for<[string, Listed, string]>([
    ["listed twice within days is paid once", { 6: one, 8: one }, "10.00"],
    ["of the same amount each week is paid each week", { 6: one, 13: one, 20: one }, "30.00"],
    ["of the same amount each day is paid each day", { 5: one, 6: one, 7: one, 8: one }, "40.00"],
    ["and a special one days later are both paid", { 6: one, 8: { dividend: "3" } }, "40.00"],
  ])("%s", async ([, listed, dividends]) => {
    const desk = await holding({ 1: 100 }, listed);
    for (const day of [5, 6, 7, 8, 13]) await desk.on(day);
    expect((await desk.on(21)).dividends).toBe(dividends);
  });

  test.for<[string, Listed, string, number]>([
    ["moves", { 8: one }, "10.00", 1],
    ["moves past a purchase", { 12: one }, "15.00", 3],
    ["is raised", { 6: { dividend: "1.5" } }, "15.00", 2],
    ["is rounded anew", { 6: { dividend: "1.001" } }, "10.00", 1],
    ["drops out of the list", {}, "10.00", 1],
  ])("that %s after it was paid comes to the right sum", async ([, anew, dividends, entries]) => {
    const desk = await holding({ 1: 100 }, { 6: one });
    await desk.on(11);
    await desk.buy("ACME", 5);
    desk.relist(anew);
    await desk.on(13);
    expect((await desk.on(14)).dividends).toBe(dividends);
    expect(await entriesOf(desk, "dividend")).toHaveLength(entries);
  });
});
