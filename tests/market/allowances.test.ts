import { describe, expect, test, vi } from "vitest";
import { marketService } from "../../functions/plugins/market/market.ts";
import { priceHistory } from "../../functions/plugins/market/price-history.ts";
import { waitOutLimits } from "../../functions/plugins/market/tools.ts";
import type { Store } from "../../functions/store/store.ts";
import { SHARED_STORES, steppedClock } from "../support/market-instances.ts";
import { freeMassive, type MassiveWorld } from "../support/market-massive.ts";
import { type Answer, liveAt, providerStandIn } from "../support/market-providers.ts";
import { tradingDesk } from "../support/trading.ts";

const NOON = "2025-02-19T17:00:00Z";
const until = (check: () => void) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** One provider, one clock and one store, and as many cold instances as a test asks for. */
async function deployment(answerAt: (now: () => number) => Answer, store?: Store, env = {}) {
  const clock = steppedClock(NOON);
  const answer = answerAt(clock.now);
  const refused: URL[] = [];
  const provider = await providerStandIn((url) => {
    const reply = answer(url);
    if (reply === 429) refused.push(url);
    return reply;
  });
  const instance = () => {
    const desk = tradingDesk({ ...liveAt(provider.url), ...env }, NOON, { clock, ...(store && { store }) });
    return { ...desk, market: desk.platform.use(marketService) };
  };
  return { clock, provider, refused, instance };
}

const onFreePlan = (store?: Store, parts: Partial<MassiveWorld> = {}) =>
  deployment(
    (now) =>
      freeMassive({ now, tickers: ["ACME", "BETA"], close: () => 100, splits: [], dividends: [], ...parts }),
    store,
    { MASSIVE_API_KEY: "secret" },
  );

const FIVE_PAGES = {
  rowsAPage: 2,
  dividends: Array.from({ length: 10 }, (_, index) => ({
    ticker: "ACME",
    ex_dividend_date: `2025-02-${10 + index}`,
    cash_amount: 1,
  })),
};

describe.for(SHARED_STORES)("limits on $kind", ({ missing, open }) => {
  test.skipIf(missing)("a quote on one instance leaves a cold one the calls for a buy", async () => {
    // As many stocks as Massive lists, which is more than one record holds.
    const tickers = ["ACME", ...Array.from({ length: 15_000 }, (_, index) => `T${index}`)];
    const { instance, provider, refused, clock } = await onFreePlan(await open(), { tickers });
    await instance().call("GetQuote", { symbol: "ACME" });
    expect(await instance().buy("ACME", 1)).toMatchObject({ status: "open", name: "ACME Inc." });
    expect(provider.requests).toHaveLength(5);

    clock.step(20_000);
    expect((await instance().call("GetQuote", { symbol: "T14999" })).price).toBe("100.00");
    await expect(instance().market.bars("ACME", "2024-01-02")).rejects.toMatchObject({
      message: "Massive's free plan allows 5 calls a minute; try again in 41 s.",
      retryable: true,
      retryAfterSeconds: 41,
    });
    expect(refused).toEqual([]);
  });

  test.skipIf(missing)("instances that call at once share the five calls", async () => {
    const { instance, refused } = await onFreePlan(await open());
    await instance().market.search("acme");
    const calls = ["A", "B", "C", "D", "E"].map((symbol) => instance().market.bars(symbol, "2025-01-02"));
    const outcomes = await Promise.allSettled(calls);
    expect(outcomes.filter(({ status }) => status === "fulfilled")).toHaveLength(3);
    expect(refused).toEqual([]);
  });

  test.skipIf(missing)("five pages of dividends go on from their cursor, in another instance", async () => {
    const { instance, provider, refused, clock } = await onFreePlan(await open(), FIVE_PAGES);
    const actions = async () => (await instance().market.actions(["ACME"], "2025-02-10")).get("ACME");
    expect(await actions()).toMatchObject({ retryable: true, retryAfterSeconds: 61 });
    clock.step(20 * 60_000);
    expect(await actions()).toHaveLength(10);
    const pages = provider.requests.filter(({ pathname }) => pathname.endsWith("/dividends"));
    expect(pages.map(({ searchParams }) => searchParams.get("cursor"))).toEqual([null, "2", "4", "6", "8"]);
    expect(refused).toEqual([]);
  });

  test.skipIf(missing)("25 coins on two instances are all priced, at ten calls a second", async () => {
    const { instance, provider, refused, clock } = await deployment(tenCallsASecond, await open());
    const coins = Array.from({ length: 25 }, (_, index) => `C${index}-USD`);
    const asked = [coins.slice(0, 12), coins.slice(12)].map((some) => instance().market.quotes(some));
    for (const made of [10, 20]) {
      await until(() => expect([provider.requests.length, clock.sleepers.size]).toEqual([made, 25 - made]));
      clock.step(1250);
    }
    const quotes = (await Promise.all(asked)).flatMap((answers) => [...answers.values()]);
    expect(quotes).toMatchObject(coins.map((symbol) => ({ symbol, price: 2 })));
    expect(refused).toEqual([]);
  });
});

function tenCallsASecond(now: () => number): Answer {
  const calls: number[] = [];
  return () => {
    if (calls.filter((time) => time > now() - 1000).length >= 10) return 429;
    calls.push(now());
    return { price: "2", time: NOON };
  };
}

describe("an agent's tool", () => {
  const signal = new AbortController().signal;

  test("waits its turn for a price history, and the buy after it needs no call", async () => {
    const { instance, provider, refused, clock } = await onFreePlan();
    const { useTool, buy } = instance();
    const history = useTool("get_price_history", { symbol: "ACME" });
    await until(() => expect([provider.requests.length, clock.sleepers.size]).toEqual([5, 1]));
    clock.step(61_000);
    expect(JSON.parse((await history).text)).toMatchObject({ name: "ACME Inc.", sma_200: 100 });
    expect((await buy("ACME", 1)).status).toBe("open");
    expect(provider.requests).toHaveLength(6);
    expect(refused).toEqual([]);
  });

  test("stops waiting when its task is cancelled, and never waits outside a task", async () => {
    const { instance, clock } = await onFreePlan(undefined, FIVE_PAGES);
    const { market } = instance();
    const read = () => priceHistory(market, "ACME", { from: "2026-05-01", to: "2026-06-01" });
    await expect(waitOutLimits({ clock, signal, taskId: null }, read)).rejects.toThrow("try again in 61 s");
    const task = new AbortController();
    const waiting = waitOutLimits({ clock, signal: task.signal, taskId: "task" }, read);
    await until(() => expect(clock.sleepers.size).toBe(1));
    task.abort(new Error("cancelled"));
    await expect(waiting).rejects.toThrow("cancelled");
  });

  test("does not wait for a provider that blocks it with no end in sight", async () => {
    const { instance, clock } = await deployment(() => () => 429);
    const read = () => priceHistory(instance().market, "ACME", { from: "2026-05-01", to: "2026-06-01" });
    await expect(waitOutLimits({ clock, signal, taskId: "task" }, read)).rejects.toThrow("answered 429");
  });
});

test("a cursor that Massive no longer takes is dropped, and the list starts again", async () => {
  const { instance, provider, clock } = await onFreePlan(undefined, FIVE_PAGES);
  const { market } = instance();
  const actions = async () => {
    clock.step(61_000);
    return (await market.actions(["ACME"], "2025-02-10")).get("ACME");
  };
  await actions();
  const { answer } = provider;
  provider.answer = () => 400;
  expect(await actions()).toMatchObject({ retryable: false });
  provider.answer = answer;
  expect(await actions()).toHaveLength(10);
});

test("Coinbase is asked again after a second, when another program has used up the address's calls", async () => {
  const replies = [429, { price: "2", time: NOON }];
  const { instance, clock } = await deployment(() => () => replies.shift());
  const quotes = instance().market.quotes(["BTC-USD"]);
  await until(() => expect(clock.sleepers.size).toBe(1));
  clock.step(1000);
  expect((await quotes).get("BTC-USD")).toMatchObject({ name: "Bitcoin", price: 2 });
});

test.each([
  ["Yahoo", {}, 429, { retryable: true, retryAfterSeconds: undefined }],
  ["Yahoo", {}, 503, { retryable: true }],
  ["Massive", { MASSIVE_API_KEY: "secret" }, 429, { retryable: true, retryAfterSeconds: 60 }],
  ["Massive", { MASSIVE_API_KEY: "secret" }, 502, { retryable: true }],
  ["Massive", { MASSIVE_API_KEY: "secret" }, 401, { retryable: false }],
])("%s %j answers %i: every kind of call says whether to try again", async (_, env, status, expected) => {
  const { market } = (await deployment(() => () => status, undefined, env)).instance();
  expect((await market.quotes(["ACME"])).get("ACME")).toMatchObject(expected);
  expect((await market.actions(["ACME"], "2025-02-01")).get("ACME")).toMatchObject(expected);
  await expect(market.bars("ACME", "2025-02-01")).rejects.toMatchObject(expected);
  await expect(market.intraday!("ACME", "2025-02-18")).rejects.toMatchObject(expected);
});
