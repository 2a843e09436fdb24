// Brackets, trailing stops, expiry and changes. Each story is told twice: read every day, and read once.
import { describe, expect, test } from "vitest";
import { addDays } from "../../functions/plugins/market/calendar.ts";
import { type Script, scriptedDesk } from "../support/scripted-market.ts";
import { deskWithPrices, flat, type TradingDesk } from "../support/trading.ts";

const DAYS = ["2024-03-04", "2024-03-05", "2024-03-06", "2024-03-07", "2024-03-08"] as const;
const [MONDAY, TUESDAY, WEDNESDAY] = DAYS;

/** Monday is flat at 100. A later day is "open,high,low,close", with ",,,split" if it has one. */
const deskWith = (...days: string[]) =>
  deskWithPrices(
    { ACME: [flat(MONDAY, 100), ...days.map((day, index) => `${DAYS[index + 1]},${day}`)] },
    MONDAY,
  );

async function outcomeOf(open: () => TradingDesk, act: (desk: TradingDesk) => Promise<unknown>) {
  const play = async (readsOften: boolean) => {
    const desk = open();
    await act(desk);
    for (const day of readsOften ? DAYS.slice(1) : []) {
      for (const hour of ["15", "17", "19", "22"]) {
        desk.goTo(`${day}T${hour}:00:00Z`);
        await desk.account();
      }
    }
    desk.goTo(addDays(MONDAY, 5));
    const trades = (await desk.transactions()).filter(({ side }: any) => side).reverse();
    return {
      trades: trades.map((one: any) => `${one.side} ${one.quantity} at ${one.price}`),
      open: (await desk.account()).open_orders.map(
        (one: any) => `${one.quantity} at ${one.stop_price ?? one.limit_price}`,
      ),
    };
  };
  const seldom = await play(false);
  expect(await play(true)).toEqual(seldom);
  return seldom;
}

const EXITS = { take_profit: 120, stop_loss: 90 };

describe("a bracket", () => {
  test.for([
    ["takes its profit", ["100,125,95,100", "100,100,80,80"], "sell 10 at 120.00"],
    ["stops its loss", ["100,110,85,100", "100,130,100,130"], "sell 10 at 89.82"],
    ["stops on a bar that touches both", ["100,125,85,122"], "sell 10 at 89.82"],
    ["takes a gap up before the bar's fall", ["130,130,85,100"], "sell 10 at 129.74"],
    ["follows a split", ["50,55,46,50,,,2", "50,61,50,50"], "sell 20 at 60.00"],
  ] as const)("%s", async ([, days, exit]) => {
    const outcome = await outcomeOf(
      () => deskWith(...days),
      (desk) => desk.buy("ACME", 10, EXITS),
    );
    expect(outcome).toEqual({ trades: ["buy 10 at 100.20", exit], open: [] });
  });

  test.for([
    ["has no exits before its buy fills", ["100,130,96,100"], [], ["10 at 95.00"]],
    [
      "takes no profit that may have come before its buy",
      ["100,130,94,100"],
      ["buy 10 at 95.00"],
      ["10 at 90.00", "10 at 120.00"],
    ],
    ["takes a profit at that day's close", ["100,130,94,125"], ["buy 10 at 95.00", "sell 10 at 120.00"], []],
    ["stops in the bar of its buy", ["100,130,85,100"], ["buy 10 at 95.00", "sell 10 at 89.82"], []],
    ["stops at once after a gap", ["80,100,80,100"], ["buy 10 at 80.16", "sell 10 at 79.84"], []],
    ["is split before its buy", ["50,50,47,50,,,2"], ["buy 20 at 47.50"], ["20 at 45.00", "20 at 60.00"]],
  ] as const)("on a limit buy %s", async ([, days, trades, open]) => {
    const place = (desk: TradingDesk) => desk.buy("ACME", 10, { limit_price: 95, ...EXITS });
    expect(await outcomeOf(() => deskWith(...days), place)).toEqual({ trades, open });
  });

  test("with intraday prices, the side that was reached first fills", async () => {
    const prices = { ACME: { [MONDAY]: [100], [TUESDAY]: [100, 94, 125, 85], [DAYS[4]]: [85] } };
    const place = (desk: TradingDesk) => desk.buy("ACME", 10, { limit_price: 95, ...EXITS });
    const { trades } = await outcomeOf(() => scriptedDesk({ prices }, MONDAY), place);
    expect(trades).toEqual(["buy 10 at 95.00", "sell 10 at 120.00"]);
  });

  test("its exits hold no shares back, shrink together, and are cancelled one by one", async () => {
    const desk = deskWith();
    const { order_id, exit_order_ids } = await desk.buy("ACME", 10, EXITS);
    expect((await desk.sell("ACME", 4)).status).toBe("filled");
    const exits = exit_order_ids.map((id: string) => ({ order_id: id, exit_of: order_id, quantity: "6" }));
    expect((await desk.account()).open_orders).toMatchObject(exits);
    await expect(desk.call("ChangeOrder", { order_id, stop_loss: 95 })).rejects.toThrow(exit_order_ids[0]);
    await desk.call("ChangeOrder", { order_id: exit_order_ids[0], stop_loss: 95, quantity: 5 });
    expect((await desk.account()).open_orders).toMatchObject([{ quantity: "5" }, { quantity: "5" }]);
    await desk.call("CancelOrder", { order_id: exit_order_ids[1] });
    expect((await desk.account()).open_orders).toMatchObject([{ stop_price: "95.00" }]);
  });
});

describe("a trailing stop", () => {
  test("is not set from an old price in an outage", async () => {
    const script: Script = { prices: { ACME: { [MONDAY]: [100], [TUESDAY]: [70] } } };
    const desk = scriptedDesk(script, MONDAY);
    await desk.buy("ACME", 10);
    desk.goTo(TUESDAY);
    script.isThrottled = () => true;
    expect((await desk.sell("ACME", 10, { trail_percent: 10 })).reason).toContain("needs the price");
  });

  test.for([
    ["follows the high and never falls", ["100,150,95,140", "140,140,136,137"], [], ["10 at 135.00"]],
    ["fills at its stop", ["100,150,95,140", "140,140,100,100"], ["sell 10 at 134.73"], []],
    ["fills if the close is below the day's new stop", ["100,150,95,120"], ["sell 10 at 134.73"], []],
    ["is raised by the open before the day's low", ["120,120,100,120"], ["sell 10 at 107.784"], []],
    ["takes a split for no fall", ["60,60,60,60,,,2"], [], ["20 at 54.00"]],
  ] as const)("%s", async ([, days, sales, open]) => {
    const outcome = await outcomeOf(
      () => deskWith(...days),
      async (desk) => {
        await desk.buy("ACME", 10);
        expect(await desk.sell("ACME", "all", { trail_percent: "10%" })).toMatchObject({
          stop_price: "90.00",
        });
      },
    );
    expect(outcome).toEqual({ trades: ["buy 10 at 100.20", ...sales], open });
  });
});

test.for([
  ["buy", { take_profit: 20 }, "above the buy's $100.20"],
  ["buy", { stop_loss: 100 }, "below $100.00"],
  ["buy", { stop_loss: 0 }, "above zero"],
  ["buy", { trail_percent: 10 }, "for a sale"],
  ["sell", { stop_loss: 90 }, "goes on a buy"],
  ["sell", { trail_percent: 0 }, "above zero"],
  ["sell", { trail_percent: 100 }, "below 100"],
  ["sell", { trail_percent: 10, stop_price: 90 }, "not both"],
  ["buy", { expires: "2024-03-01" }, "would expire"],
] as const)("a %s with %j is rejected", async ([side, terms, cause]) => {
  const desk = deskWith();
  await desk.buy("ACME", 1);
  expect(await desk[side]("ACME", 1, terms)).toMatchObject({
    status: "rejected",
    reason: expect.stringContaining(cause),
  });
});

describe("an expiry", () => {
  const prices = {
    ACME: { [MONDAY]: [100], [TUESDAY]: [100, 100, 100, 94], [WEDNESDAY]: [80], [DAYS[4]]: [80] },
  };

  test.for([
    ["day", []],
    [`${TUESDAY}T13:00:00-05:00`, []],
    [TUESDAY, ["buy 10 at 95.00"]],
  ] as const)("of %s lets only earlier prices fill", async ([expires, trades]) => {
    const place = (desk: TradingDesk) => desk.buy("ACME", 10, { limit_price: 95, expires });
    expect(await outcomeOf(() => scriptedDesk({ prices }, MONDAY), place)).toEqual({ trades, open: [] });
  });

  test("frees the cash, says why, and keeps the next day's open out", async () => {
    const desk = deskWith("100,100,100,100", "80,80,80,80");
    await expect(desk.buy("ACME", 1, { expires: "2024-02-30" })).rejects.toThrow("YYYY-MM-DD");
    const { expires_at } = await desk.buy("ACME", 10, { limit_price: 95, expires: TUESDAY });
    desk.goTo(WEDNESDAY);
    expect((await desk.call("ListOrders")).orders).toMatchObject([
      { status: "cancelled", reason: `It expired at ${expires_at}.` },
    ]);
    expect((await desk.account()).available_cash).toBe("10000.00");
  });

  test("that passes in an outage loses no fill, however long that lasts", async () => {
    const script: Script = { prices };
    const desk = scriptedDesk(script, MONDAY);
    await desk.buy("ACME", 10, { limit_price: 95, expires: TUESDAY });
    script.isThrottled = () => true;
    desk.goTo("2024-06-03");
    await desk.account();
    script.isThrottled = () => false;
    expect(await desk.transactions()).toMatchObject([{ price: "95.00" }]);
  });
});

describe("a change", () => {
  test("is not filled by a price from before it, and cannot undo a fill", async () => {
    const script: Script = {
      prices: { ACME: { [MONDAY]: [100], [TUESDAY]: [100, 92, 100], [WEDNESDAY]: [93] } },
    };
    const desk = scriptedDesk(script, MONDAY);
    const { order_id } = await desk.buy("ACME", 10, { limit_price: 90 });
    desk.goTo(`${TUESDAY}T19:00:00Z`);
    script.isThrottled = () => true;
    await expect(desk.call("ChangeOrder", { order_id, limit_price: 95 })).rejects.toThrow("429");
    script.isThrottled = () => false;
    await desk.call("ChangeOrder", { order_id, limit_price: 95, quantity: 20 });
    desk.goTo(`${TUESDAY}T23:00:00Z`);
    expect(await desk.account()).toMatchObject({ holdings: [], available_cash: "8100.00" });
    desk.goTo(WEDNESDAY);
    await expect(desk.call("ChangeOrder", { order_id, limit_price: 50 })).rejects.toThrow("may have filled");
    expect(await desk.transactions()).toMatchObject([{ quantity: "20", price: "93.186" }]);
  });

  test.for([
    [{ quantity: 200 }, {}, "in cash"],
    [{ quantity: 20 }, { max_order: 1000 }, "$1000.00 an order"],
    [{ quantity: 20 }, { approval_above: 1000 }, "cannot wait for approval"],
    [{ quantity: 5 }, { paused: true }, "paused"],
    [{ stop_price: 120 }, {}, "not both"],
    [{ quantity: 1, amount: 100 }, {}, "either"],
    [{ stop_loss: 95 }, {}, "must be below"],
    [{}, {}, "Give a new"],
  ] as const)("to %j under %j is refused, and the order stays", async ([change, rules, cause]) => {
    const desk = deskWith();
    const order = await desk.buy("ACME", 10, { limit_price: 90 });
    await desk.call("SetRules", rules);
    await expect(desk.call("ChangeOrder", { order_id: order.order_id, ...change })).rejects.toThrow(cause);
    expect((await desk.account()).open_orders).toEqual([order]);
  });

  test("keeps a trailing stop's level unless the trail changes, and needs no approval to move a stop", async () => {
    const desk = deskWith("150,150,150,150", "140,140,140,140");
    await desk.buy("ACME", 10);
    const { order_id } = await desk.sell("ACME", 10, { trail_percent: 10, expires: "2024-12-31" });
    await desk.call("SetRules", { approval_above: 0 });
    desk.goTo(WEDNESDAY);
    const change = (terms: object) => desk.call("ChangeOrder", { order_id, ...terms });
    expect(await change({ quantity: 5 })).toMatchObject({
      stop_price: "135.00",
      expires_at: expect.any(String),
    });
    expect(await change({ trail_percent: 20 })).toMatchObject({ stop_price: "112.00", quantity: "5" });
    await expect(change({ stop_price: 141 })).rejects.toThrow("at once");
    const fixed = await change({ at_price: 130, expires: "never" });
    expect([fixed.stop_price, fixed.trail_percent, fixed.expires_at]).toEqual([
      "130.00",
      undefined,
      undefined,
    ]);
  });
});
