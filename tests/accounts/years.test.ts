// An account stays right: across releases, over decades, and in the sum of its parts.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { decimal } from "../../functions/plugins/market/index.ts";
import { importHolding } from "../../functions/plugins/trading/accounts/owner-changes.ts";
import { accountsService } from "../../functions/plugins/trading/accounts/service.ts";
import { ledgerRecords } from "../../functions/plugins/trading/ledger/records.ts";
import { usableQuote } from "../../functions/plugins/trading/orders/pricing.ts";
import { connectFirestore, firestoreEnv } from "../support/firestore.ts";
import { describeRecorded, recordingPath } from "../support/recordings.ts";
import { STORES } from "../support/stores.ts";
import { deskWithPrices, flat, priceFiles, tradingDesk } from "../support/trading.ts";
import { firstFormatPrices } from "./first-format.ts";

describe.for(STORES)("an account of the first format, on $store", ({ store: kind, missing }) => {
  const { records, replies } = JSON.parse(
    readFileSync(new URL("first-format.json", import.meta.url), "utf8"),
  );

  test.skipIf(missing)(
    "opens whole, gains what was missed once, and keeps its entries as they were",
    async () => {
      const folder = priceFiles(firstFormatPrices());
      const parts = kind === "Firestore" ? { store: connectFirestore(await firestoreEnv()) } : {};
      const desk = tradingDesk({ BULLPEN_MARKET: folder }, "2024-04-10", parts);
      const { store } = desk.platform;
      await store.transact((tx) => {
        for (const collection of accountsService.collections ?? []) {
          for (const record of records[collection.name] ?? []) tx.put({ ...collection, version: 1 }, record);
        }
      });
      const { rules, ...account } = replies.account;
      expect(await desk.account()).toMatchObject({
        ...account,
        realized: "98.20",
        unrealized: "344.80",
        dividends: "40.00",
      });
      expect(await desk.call("GetValueSeries")).toMatchObject(replies.performance);

      priceFiles(firstFormatPrices("2"), folder);
      desk.goTo("2024-05-02");
      // The pause holds the limit buy and not the stop loss. Neither is split a second time.
      for (const later of await Promise.all([desk.account(), desk.account(), desk.account()])) {
        expect(later).toMatchObject({
          dividends: "140.00",
          holdings: [{ quantity: "20" }, { quantity: "30" }],
          open_orders: [{ quantity: "4", limit_price: "10.00" }],
        });
      }
      const { records: entries } = await store.scan(ledgerRecords, { limit: 100 });
      expect(entries).toEqual(expect.arrayContaining(records.ledger));
      expect(entries).toHaveLength(records.ledger.length + 2);
    },
  );
});

test("an import keeps its cost basis, its return starts at zero, and the parts add up", async () => {
  const ACME = [flat("2024-03-04", 100), flat("2024-03-05", 110, { dividend: "1" })];
  const desk = deskWithPrices({ ACME }, "2024-03-04");
  const { commit } = await desk.platform
    .use(accountsService)
    .change({ owner: "alice" }, "key", { valuation: false, symbols: ["ACME"] }, (books, facts) =>
      importHolding(
        books,
        { quote: usableQuote("ACME", facts), quantity: decimal(100), cost: decimal(6000) },
        facts,
      ),
    );
  await desk.platform.store.transact(commit);
  expect(await desk.account()).toMatchObject({
    profit_loss: "0.00",
    holdings: [{ cost_basis: "6000.00", profit_loss: "4000.00", weight: 0.5 }],
  });
  expect((await desk.call("GetPerformance")).total_return).toBe(0);

  desk.goTo("2024-03-05");
  await desk.sell("ACME", 50);
  const parts = {
    realized: "2489.00",
    unrealized: "2500.00",
    dividends: "100.00",
    gain_before_import: "4000.00",
    profit_loss: "1089.00",
  };
  expect(await desk.account()).toMatchObject(parts);
  expect(await desk.call("GetPerformance")).toMatchObject({ total_return: 0.05445, holdings: [parts] });
  expect(await desk.call("ResetAccount")).toMatchObject({
    realized: "0.00",
    dividends: "0.00",
    profit_loss: "0.00",
  });
});

describeRecorded("twenty years of real prices", () => {
  async function accountIn2021(readsMonthly: boolean) {
    const desk = tradingDesk({ BULLPEN_MARKET: recordingPath("market-long") }, "2001-01-02");
    for (const symbol of ["AAPL", "BAC", "IWM", "QQQ", "SPY"]) await desk.buy(symbol, 10);
    await desk.sell("BAC", 4, { stop_price: 20 });
    await desk.sell("AAPL", 5, { limit_price: 1500 });
    for (let month = 1; month <= 242; month++) {
      desk.goTo(new Date(Date.UTC(2001, month, 15, 16)).toISOString());
      if (month === 70) await desk.buy("USO", 16);
      else if (readsMonthly) await desk.account();
    }
    desk.goTo("2021-03-31");
    const { csv } = await desk.call("ExportTransactions");
    // An entry's id is its place in the ledger, and entries of one instant have no order of their own.
    const entries = csv.split("\n").map((line: string) => line.split(",").slice(0, 8).join());
    const { open_orders, ...account } = await desk.account();
    return { account, open_orders, entries: entries.sort(), performance: await desk.call("GetValueSeries") };
  }

  test("give the same account to the cent, read once at the end or every month", async () => {
    const once = await accountIn2021(false);
    expect(await accountIn2021(true)).toEqual(once);
    expect(once.account.holdings.map(({ symbol, quantity }: any) => `${quantity} ${symbol}`)).toEqual([
      "280 AAPL",
      "12 BAC",
      "20 IWM",
      "10 QQQ",
      "10 SPY",
      "2 USO",
    ]);
    expect(once.account.warnings).toEqual([]);
  });
});
