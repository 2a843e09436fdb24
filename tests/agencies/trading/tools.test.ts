import { expect, test, vi } from "vitest";
import type { RunningTask } from "../../../functions/lib.ts";
import { addDays } from "../../../functions/plugins/market/calendar.ts";
import { accountBrief, trading } from "../../../functions/plugins/trading/index.ts";
import { BufferedTransaction } from "../../../functions/store/buffered-transaction.ts";
import { startServer } from "../../support/server.ts";
import { deskWithPrices, flat, type TradingDesk, tradingDesk } from "../../support/trading.ts";

const order = { symbol: "AMZN", quantity: 0.01, rationale: "Why not." };

/** How many records the work reads and writes, and how many queries it makes. */
async function storeCost({ platform }: TradingDesk, work: () => Promise<unknown>) {
  const spies = [
    vi.spyOn(platform.store, "get"),
    vi.spyOn(platform.store, "query"),
    vi.spyOn(BufferedTransaction.prototype, "put"),
  ];
  await work();
  const [reads, queries, writes] = spies.map((spy) => spy.mock.calls.length);
  vi.restoreAllMocks();
  return { reads, queries, writes };
}

test("a brief, a quote and a buy touch a handful of records and never the ledger's past", async () => {
  const desk = tradingDesk({}, "2026-06-01");
  await Promise.all(Array.from({ length: 200 }, () => desk.buy("AMZN", { amount: 5 })));
  const { reads, ...rest } = await storeCost(desk, async () => {
    await accountBrief(desk.bound);
    await desk.useTool("get_quote", { symbol: "AMZN" });
    await desk.useTool("buy_shares", order);
  });
  // One more when the owner's notification settings are due to be read again.
  expect(reads).toBeLessThanOrEqual(5);
  expect(rest).toEqual({ queries: 0, writes: 4 });
  expect(await storeCost(desk, desk.account)).toEqual({ reads: 1, queries: 0, writes: 0 });

  desk.goTo("2026-06-09");
  expect(await accountBrief(desk.bound)).toContain("Record since 2026-06-01");
  expect(await storeCost(desk, () => accountBrief(desk.bound))).toEqual({ reads: 1, queries: 0, writes: 0 });
  expect((await storeCost(desk, () => desk.call("GetValueSeries"))).queries).toBe(0);
});

test("showing or cancelling a task with no open order touches no record", async () => {
  const desk = tradingDesk({}, "2026-06-01");
  const reports = [
    await desk.useTool("buy_shares", order),
    await desk.useTool("buy_shares", { ...order, quantity: -1 }),
  ];
  const receipts = reports.flatMap((report) => report.receipts);
  expect(receipts).toMatchObject([
    { kind: "trade", keepsTrace: true },
    { kind: "order", keepsTrace: true },
  ]);
  const cost = await storeCost(desk, async () => {
    await trading.hooks.refreshReceipts(receipts, desk.bound);
    await desk.platform.store.transact((tx) =>
      trading.hooks.withdrawReceipts(receipts, { ...desk.bound, tx }),
    );
  });
  expect(cost).toEqual({ reads: 0, queries: 0, writes: 0 });
});

test("cancelling a task cannot undo an order that a bar has filled, though no tick has run", async () => {
  const desk = deskWithPrices({ AMZN: [flat("2024-03-01", 200), flat("2024-03-04", 210)] }, "2024-03-02");
  const { receipts } = await desk.useTool("buy_shares", order);
  desk.goTo("2024-03-05");
  await desk.platform.store.transact((tx) => trading.hooks.withdrawReceipts(receipts, { ...desk.bound, tx }));
  expect(await trading.hooks.refreshReceipts(receipts, desk.bound)).toMatchObject([
    { kind: "order", data: { status: "filled" } },
    { kind: "trade", data: { price: "210.42" } },
  ]);
});

test("a misspelt limit or two sizes are bad arguments, and become no order", async () => {
  await expect(tradingDesk({}, "2026-06-01").useTool("buy_shares", { ...order, amount: 5 })).rejects.toThrow(
    "not both",
  );
  await expect(tradingDesk({}, "2026-06-01").useTool("buy_shares", { ...order, limit: 5 })).rejects.toThrow(
    '"limit"',
  );
});

test("price history and its indicators see no crash in a split", async () => {
  // The price in today's shares climbs by 1 a day from 1 to 60; the last ten days follow a 2-for-1 split.
  const ACME = Array.from({ length: 60 }, (_, day) =>
    flat(addDays("2024-01-01", day), (day + 1) * (day < 50 ? 2 : 1), { split: day === 50 ? "2" : "" }),
  );
  const { text } = await deskWithPrices({ ACME }, "2024-02-29").useTool("get_price_history", {
    symbol: "acme",
    days: 20,
  });
  expect(JSON.parse(text)).toMatchObject({
    source: "price files",
    split_adjusted_closes: { "2024-02-09": 40, "2024-02-29": 60 },
    change_percent: 50,
    year_low: 1,
    year_high: 60,
    sma_50: 35.5,
    sma_200: null,
    rsi_14: 100,
  });
});

test("quotes come several at once with the day's change, a history takes dates, and the brief prices what is named", async () => {
  const ACME = [flat("2024-03-01", 380), flat("2024-03-04", 400), flat("2024-03-05", 102, { split: "4" })];
  const desk = deskWithPrices(
    { ACME, DIME: [flat("2024-03-04", 10), flat("2024-03-05", 9.5)] },
    "2024-03-05",
  );
  const used = async (name: string, given = {}) => JSON.parse((await desk.useTool(name, given)).text);
  expect(await used("get_quote", { symbols: ["ACME", "DIME", "GONE"] })).toMatchObject([
    { previous_close: "100.00", change_percent: 2 },
    { change_percent: -5 },
    { symbol: "GONE", error: expect.any(String) },
  ]);
  const history = await used("get_price_history", { symbol: "ACME", from: "2024-03-01", to: "2024-03-04" });
  expect(history.split_adjusted_closes).toEqual({ "2024-03-01": 95, "2024-03-04": 100 });

  await desk.buy("ACME", 10);
  expect((await used("list_trades")).entries).toMatchObject([
    { type: "buy", symbol: "ACME", quantity: "10" },
  ]);
  const task = { id: "1", message: "Is DIME or GONE OK?", authority: null } as RunningTask;
  expect(await accountBrief({ ...desk.bound, task })).toMatch(
    /market is open.*\(10\.2%.*Prices now: DIME \$9\.50\n/s,
  );
});

test("agents are told the market's date", async () => {
  const { ask, model } = await startServer({
    env: { BULLPEN_CLOCK: "2020-08-28T20:00:00Z" },
    script: () => "Done.",
  });
  await ask("Researcher", "Hi");
  expect(model.turns[0]?.request.input[0]?.content).toContain("Friday, 2020-08-28");
});
