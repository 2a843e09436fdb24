import { describe, expect, test } from "vitest";
import { startDesk } from "../notify/desk.ts";
import { startServerAt } from "../support/background.ts";
import { keyFor } from "../support/keys.ts";
import { STORES } from "../support/stores.ts";
import { alertDesk, closes } from "./desk.ts";

describe.for(STORES)("on $store", ({ missing, settings }) => {
  test.skipIf(missing)("an alert fires once with no model, though two instances see the price", async () => {
    const desk = await alertDesk([100, 91, 90, 80], { env: await settings() });
    const other = await startServerAt("2027-01-04T15:00:00Z", { env: desk.env });
    const alert = await desk.setAlert({ below: 90, message: "Time to look." });
    const gone = await desk.setAlert({ below: 95 });
    expect(alert).toMatchObject({ status: "waiting", fired_at: null, price: "100.00", below: "90.00" });
    expect(alert.warning).toBeUndefined();
    await desk.call("DeleteAlert", { alert_id: gone.alert_id });
    await desk.onDay(1);
    expect(desk.posts).toEqual([]);

    await Promise.all([desk.onDay(2), other.tick("2027-01-06T15:00:00Z")]);
    await desk.onDay(3);
    expect(desk.posts.map(({ json }) => json)).toMatchObject([
      {
        type: "alert.fired",
        title: "Alert: AAPL at or below $90.00",
        text: "AAPL was at $90.00 at 2027-01-06T15:00:00.000Z (price files).\nTime to look.",
        data: { alert_id: alert.alert_id, status: "fired" },
      },
    ]);
    expect(await desk.list()).toMatchObject([{ status: "fired", fired_at: "2027-01-06T15:00:00.000Z" }]);
    expect(desk.model.turns).toEqual([]);
  });
});

test("change_percent counts from the price when it was set, in the direction asked for", async () => {
  const { setAlert, onDay, titles } = await alertDesk([100, 103, 105, 97, 95]);
  await setAlert({ change_percent: "5%" });
  await setAlert({ change_percent: -5 });
  await setAlert({ change_percent: 3, direction: "down" });
  await setAlert({ change_percent: 5.5, direction: "up" });
  const fired = [];
  for (const day of [1, 2, 3, 4]) fired.push(await onDay(day).then(() => titles().length));
  expect(fired).toEqual([0, 1, 2, 3]);
  expect(titles()).toEqual(
    ["up or down 5%", "down 3%", "down 5%"].map((move) => `Alert: AAPL ${move} from $100.00`),
  );
});

describe("splits", () => {
  test("never set an alert off, and the alerts fire at their new levels", async () => {
    const { setAlert, onDay, titles, list, posts } = await alertDesk([
      400,
      [100, "4"],
      110,
      [1000, "0.1"],
      890,
    ]);
    for (const terms of [{ below: 360 }, { above: 440 }, { change_percent: 20 }]) await setAlert(terms);
    await onDay(1);
    expect(titles()).toEqual([]);
    expect((await list()).map(({ when }) => when).sort()).toEqual([
      "AAPL at or above $110.00",
      "AAPL at or below $90.00",
      "AAPL up or down 20% from $100.00",
    ]);
    // This one is in the new shares from the start.
    await setAlert({ below: 80 });
    for (const day of [2, 3, 4]) await onDay(day);
    expect(titles()).toEqual(["Alert: AAPL at or above $110.00", "Alert: AAPL at or below $900.00"]);
    expect(posts[0]!.json.text).toContain("splits have made each share 4.");
    expect((await list())[0]).toMatchObject({ status: "waiting", below: "800.00" });
  });

  test.each([
    ["a rise that a split hides", [400, 400, [120, "4"]], { above: 440 }, 1],
    ["a fall on the day of a split", [400, 400, [85, "4"]], { below: 360 }, 1],
    ["a split that is listed twice", [400, [100, "4"], [100, "4"]], { above: 440 }, 0],
    ["a split that is listed a day early", [400, [400, "4"], 100], { change_percent: 10 }, 0],
    ["a listed split that never came", [400, [400, "4"], 400], { above: 440 }, 0],
    ["a fall with no split", [400, 400, 100], { below: 360 }, 1],
  ])("%s, while the server was down", async (_, days, terms, fired) => {
    const { setAlert, onDay, titles } = await alertDesk(days as never);
    await setAlert(terms);
    await onDay(2);
    expect(titles()).toHaveLength(fired);
  });
});

test("one that is already true fires at once and says so, and a repeated call doubles nothing", async () => {
  const { setAlert, onDay, titles, list } = await alertDesk([100]);
  const first = await setAlert({ above: "$95" });
  expect(first).toMatchObject({ status: "fired", next: expect.stringContaining("already reached") });
  expect((await setAlert({ above: 95 })).alert_id).toBe(first.alert_id);
  const waiting = await setAlert({ below: 50, request_id: "1" });
  expect(await setAlert({ below: 50, request_id: "1" })).toMatchObject({ repeated: true });
  expect((await setAlert({ symbol: "$aapl", below: "50.00" })).alert_id).toBe(waiting.alert_id);
  await onDay(0);
  expect([titles().length, (await list()).length]).toEqual([1, 2]);
});

test("with nowhere to send it, the reply and the list say so", async () => {
  const { call, set, receiver } = await startDesk();
  const terms = { symbol: "AAPL", below: 90 };
  expect((await call("SetAlert", terms)).next).toContain("No notification address is set");
  await set({ webhook_url: receiver.url, events: ["task.ended"] });
  expect((await call("ListAlerts")).warning).toContain("alert.fired are turned off");
});

test("bad input is refused with its cause, and guests and other owners get nothing", async () => {
  const desk = await alertDesk([100]);
  const { alert_id } = await desk.setAlert({ below: 90 });
  const errorOf = async (action: string, body: object, as = {}) =>
    ((await (await desk.post(action, body, as)).json()) as any).error?.message;
  for (const [terms, cause] of [
    [{}, "exactly one"],
    [{ above: 110, below: 90 }, "exactly one"],
    [{ below: 0 }, "above zero"],
    [{ above: "1,5" }, "a price in dollars"],
    [{ change_percent: 0 }, "at least 0.01"],
    [{ change_percent: -100 }, "cannot fall"],
    [{ change_percent: -5, direction: "up" }, "positive"],
    [{ below: 90, recipient: "Trader" }, "what Trader is to do"],
    [{ below: 90, allow: { buy: 5 } }, "give a recipient"],
    [{ below: 90, recipient: "Trader", message: "Go.", account: "nope" }, "no account"],
    [{ below: 90, symbol: "NOPE" }, "No price"],
  ] as const)
    expect(await errorOf("SetAlert", { symbol: "AAPL", ...terms })).toContain(cause);
  const [bob, guest] = [
    await keyFor(desk, "bob"),
    { ...(await keyFor(desk, "all", true)), conversation: "c" },
  ];
  expect(await errorOf("SetAlert", { symbol: "AAPL", below: 90 }, guest)).toContain("personal key");
  expect(await errorOf("DeleteAlert", { alert_id }, bob)).toContain("no such alert");
  expect((await desk.call("ListAlerts", {}, bob)).alerts).toEqual([]);
  expect(await desk.list()).toHaveLength(1);
});

test("another market's prices fire nothing, and the list says why", async () => {
  const desk = await alertDesk([1]);
  await desk.setAlert({ above: 2 });
  const simulated = await startServerAt("2027-01-05T15:00:00Z", {
    env: { ...desk.env, BULLPEN_MARKET: "simulated" },
  });
  expect((await simulated.call("ListAlerts")).alerts).toMatchObject([
    { status: "waiting", problem: expect.stringContaining('not checked on "simulated"') },
  ]);
});

test("a backup brings alerts back at work, and erasure leaves no record of them", async () => {
  const desk = await alertDesk([100, 80]);
  await desk.setAlert({ below: 90 });
  const stored = async ({ runtime }: Pick<typeof desk, "runtime">) => {
    const ofAlerts = runtime.collections.filter(({ name }) => name.startsWith("alert"));
    const lines = ofAlerts.map(async (collection) => {
      const { records } = await runtime.platform.store.scan(collection, { limit: 10 });
      return records.map((record) => ({ collection: collection.name, version: collection.version, record }));
    });
    return (await Promise.all(lines)).flat();
  };
  const restored = await startServerAt("2027-01-05T15:00:00Z", {
    env: { BULLPEN_MARKET: closes({ AAPL: [100, 80] }) },
  });
  const sha256 = "0".repeat(64);
  await restored.call("BeginImport", { sha256 });
  await restored.call("ImportRecords", { sha256, offset: 0, records: await stored(desk) });
  await restored.tick();
  expect((await restored.call("ListAlerts")).alerts).toMatchObject([{ status: "fired" }]);

  await desk.call("DeleteMyData", { confirm: "operator" });
  await desk.onDay(0);
  expect(await stored(desk)).toEqual([]);
});
