import { expect, test } from "vitest";
import { accountsService } from "../../functions/plugins/trading/accounts/service.ts";
import { accountId } from "../../functions/plugins/trading/ledger/balance.ts";
import { ledgerPages } from "../../functions/plugins/trading/ledger/postings.ts";
import { accountRecords } from "../../functions/plugins/trading/ledger/records.ts";
import { placeOrder } from "../../functions/plugins/trading/orders/place.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import { metered } from "../support/firestore-bill.ts";
import { flat, priceFiles, tradingDesk } from "../support/trading.ts";

const march = (day: number) => `2024-03-0${day}`;
const PRICES = {
  ACME: [
    flat(march(4), 100),
    flat(march(5), 120),
    flat(march(6), 45, { split: "2" }),
    flat(march(7), 55, { dividend: "1" }),
    flat(march(8), 56),
  ],
  SPY: [4, 5, 6, 7, 8].map((day) => flat(march(day), 400 + day)),
};

/** 1,230 trades on two days, in commits that end before, on and past the ends of pages. */
async function busyDesk() {
  const direct = new SqliteStore(":memory:");
  const { store, takeBill } = metered(direct);
  const desk = tradingDesk({ BULLPEN_MARKET: priceFiles(PRICES) }, march(4), { store });
  async function trade(count: number) {
    const { newId, use } = desk.platform;
    const needs = { valuation: false, symbols: ["ACME"] };
    const { commit } = await use(accountsService).change(
      { owner: "alice" },
      newId(),
      needs,
      (books, facts) => {
        for (let n = 0; n < count; n++) {
          const terms =
            n % 3 === 2
              ? { side: "sell" as const, quantity: "0.03" }
              : { side: "buy" as const, quantity: "0.05" };
          expect(
            placeOrder(books, newId(), { ...terms, symbol: "ACME", rationale: "A test." }, facts).status,
          ).toBe("filled");
        }
      },
    );
    await store.transact(commit);
  }
  for (const count of [99, 1, 1, 349]) await trade(count);
  desk.goTo(march(5));
  await trade(780);
  desk.goTo(march(8));
  const pages = async () => (await direct.scan(ledgerPages, { limit: 100 })).records;
  async function performance() {
    takeBill();
    const { total_return, series, holdings } = await desk.call("GetPerformance");
    return { result: { total_return, series, holdings }, reads: takeBill().reads.length };
  }
  return { ...desk, direct, pages, performance };
}

test("a long ledger is read by pages, also to apply a split and a dividend", async () => {
  const desk = await busyDesk();
  expect(await desk.pages()).toHaveLength(12);
  const { result, reads } = await desk.performance();
  expect(reads).toBeLessThan(250);
  // 821 buys of 0.05 and 409 sales of 0.03 leave 28.78 shares, which the split doubles.
  expect(result.holdings).toMatchObject([{ quantity: "57.56", dividends: "57.56" }]);
  expect(result.series.map(({ date }: any) => date)).toEqual([4, 5, 6, 7, 8].map(march));
});

test.each([
  ["none of its pages, as in format 1", () => true],
  ["only some of its pages", (number: number) => number % 4 === 1],
])("a ledger with %s gives the same result, is read once, and gets them back", async (_, isLost) => {
  const [whole, desk] = [await busyDesk(), await busyDesk()];
  const pages = await desk.pages();
  const lost = pages.filter(({ number }) => isLost(number));
  const account = (await desk.direct.get(accountRecords, accountId("alice", "default")))!;
  await desk.direct.transact((tx) => {
    for (const { id } of lost) tx.delete(ledgerPages, id);
    tx.put(accountRecords, { ...account, dividends: undefined });
  });
  const { result, reads } = await desk.performance();
  expect(result).toEqual((await whole.performance()).result);
  expect(reads).toBeLessThan(1230 + 250);
  expect(await desk.pages()).toEqual(pages);
});

test("a deleted account's pages are erased with its ledger", async () => {
  const desk = await busyDesk();
  const accounts = desk.platform.use(accountsService);
  const { commit } = await accounts.delete(await accounts.load({ owner: "alice" }));
  await desk.direct.transact(commit);
  await accounts.tick();
  expect(await desk.pages()).toEqual([]);
});

test("entries from before a reset stay out, although they share a page with later ones", async () => {
  const desk = await busyDesk();
  await desk.call("ResetAccount");
  for (let n = 0; n < 80; n++) await desk.buy("ACME", 1);
  expect(await desk.pages()).toHaveLength(13);
  expect((await desk.performance()).result.holdings).toMatchObject([{ quantity: "80", dividends: "0.00" }]);
});
