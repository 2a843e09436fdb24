// What the tick asks of the store and of a live feed. `npm run bench -- alerts` measures the same at full size.
import { expect, test } from "vitest";
import { MINUTE_MS } from "../../functions/core/clock.ts";
import { countAlert, countId, countRecords } from "../../functions/plugins/alerts/counts.ts";
import { alerts } from "../../functions/plugins/alerts/index.ts";
import type { Alert } from "../../functions/plugins/alerts/records.ts";
import { operatorClient } from "../../functions/runtime/runtime.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import { startServerAt } from "../support/background.ts";
import { metered } from "../support/firestore-bill.ts";
import { liveAt, providerStandIn, seconds, yahooChart, yahooListing } from "../support/market-providers.ts";
import { testPlatform } from "../support/platform.ts";

async function liveDesk(time: string) {
  const feed = {
    price: 100,
    tradedAt: undefined as string | undefined,
    status: 0,
    chartStatus: 0,
    history: {},
  };
  const yahoo = await providerStandIn(({ searchParams }) => {
    const listing = yahooListing(feed.price, feed.tradedAt ?? new Date(server.now()).toISOString());
    const result = searchParams
      .get("symbols")
      ?.split(",")
      .map((symbol) => ({ ...listing, symbol }));
    return (
      feed.status ||
      (result
        ? { quoteResponse: { result, error: null } }
        : feed.chartStatus || yahooChart(listing, feed.history))
    );
  });
  const { store, takeBill } = metered(new SqliteStore(":memory:"));
  const server = await startServerAt(time, { store, env: liveAt(yahoo.url) });
  const call = operatorClient(server.runtime);
  /** Ticks every 3 seconds, and gives the calls that the feed got. */
  async function run(forMs: number) {
    yahoo.requests.length = 0;
    for (const end = server.now() + forMs; server.now() < end; server.goTo(server.now() + 3000))
      await alerts.tick(server.runtime);
    return [...yahoo.requests];
  }
  const statuses = async () => (await call<any>("ListAlerts")).alerts.map(({ status }: any) => status);
  return { ...server, call, feed, run, takeBill, statuses };
}

test("a tick in which none fires writes nothing, asks for each symbol once, and reads a fixed few records", async () => {
  const { call, run, takeBill, goTo, now } = await liveDesk("2027-01-04T15:00:00Z");
  const symbols = Array.from({ length: 40 }, (_, n) => `Z${n}`);
  for (const symbol of symbols)
    for (const step of [10, 20, 30, 40, 50]) await call("SetAlert", { symbol, change_percent: step });
  goTo(now() + MINUTE_MS);
  takeBill();
  const asked = (await run(1)).flatMap(({ searchParams }) => searchParams.get("symbols")!.split(","));
  expect(asked.sort()).toEqual(symbols.sort());
  const { reads, writes } = takeBill();
  expect(writes).toEqual([]);
  expect(reads.length).toBeLessThanOrEqual(23);
  expect(await run(45_000)).toEqual([]);
  goTo("2027-01-05T15:00:00Z");
  expect(await run(1)).toHaveLength(1);
  expect(takeBill().writes).toEqual([]);
});

test("a feed that is down is asked less and less, and the alert fires when it is back", async () => {
  const { call, run, feed, statuses } = await liveDesk("2027-01-04T15:00:00Z");
  await call("SetAlert", { symbol: "ACME", below: 90 });
  expect((await run(MINUTE_MS)).length).toBeLessThanOrEqual(4);
  Object.assign(feed, { status: 429, price: 80 });
  expect((await run(14 * MINUTE_MS)).length).toBeLessThanOrEqual(4);
  expect(await statuses()).toEqual(["waiting"]);
  feed.status = 0;
  await run(3 * MINUTE_MS);
  expect(await statuses()).toEqual(["fired"]);
});

test("a closed market is left alone until it opens, and an older price fires nothing", async () => {
  const { call, run, feed, statuses, goTo } = await liveDesk("2027-01-05T14:10:00Z");
  feed.tradedAt = "2027-01-04T21:00:00Z";
  await call("SetAlert", { symbol: "ACME", below: 90 });
  Object.assign(feed, { price: 80, tradedAt: "2027-01-04T18:00:00Z" });
  goTo("2027-01-05T14:25:00Z");
  expect(await run(5 * MINUTE_MS)).toHaveLength(1);
  expect(await statuses()).toEqual(["waiting"]);
  feed.tradedAt = undefined;
  await run(1);
  expect(await statuses()).toEqual(["fired"]);
});

test("while splits cannot be looked up, a fall since an earlier session fires nothing", async () => {
  const { call, run, feed, statuses, goTo } = await liveDesk("2027-01-04T15:00:00Z");
  for (const symbol of ["ACME", "BOLT"]) await call("SetAlert", { symbol, below: 90 });
  goTo("2027-01-05T15:00:00Z");
  Object.assign(feed, { price: 50, chartStatus: 500 });
  await run(1);
  expect(await statuses()).toEqual(["waiting", "waiting"]);
  feed.chartStatus = 0;
  await run(MINUTE_MS + 3000);
  expect(await statuses()).toEqual(["fired", "fired"]);
});

test.each([
  ["a large one", 4, 26, 104],
  ["a small one", 1.03, 99.5, 102],
])("on a live feed, a rise that a split hides is found: %s", async (_, numerator, price, above) => {
  const { call, run, feed, statuses, goTo } = await liveDesk("2027-01-04T15:00:00Z");
  await call("SetAlert", { symbol: "ACME", above });
  await run(1);
  goTo("2027-01-05T15:00:00Z");
  const timestamp = ["2027-01-04T14:30:00Z", "2027-01-05T14:30:00Z"].map(seconds);
  const adjusted = [100 / numerator, price];
  feed.price = price;
  feed.history = {
    timestamp,
    indicators: { quote: [{ open: adjusted, high: adjusted, low: adjusted, close: adjusted }] },
    events: { splits: { one: { date: timestamp[1], numerator, denominator: 1 } } },
  };
  await run(MINUTE_MS);
  expect(await statuses()).toEqual(["fired"]);
});

test.each([
  ["alerts", { KO: 25_000 }],
  ["symbols", Object.fromEntries(Array.from({ length: 1000 }, (_, n) => [`Z${n}`, 1]))],
])("an owner's %s are limited", async (_, bySymbol) => {
  const { store } = testPlatform();
  await store.transact((tx) => tx.put(countRecords, { id: countId("al"), owner: "al", bySymbol }));
  const add = (owner: string) => store.transact((tx) => countAlert(tx, { owner, symbol: "PEP" } as Alert, 1));
  await expect(add("al")).rejects.toThrow("25000 alerts waiting, on 1000 symbols");
  await add("bo");
});
