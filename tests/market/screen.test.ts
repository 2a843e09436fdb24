import { expect, test } from "vitest";
import { systemClock } from "../../functions/core/clock.ts";
import { screenTools } from "../../functions/plugins/market/index.ts";
import { freeMassive } from "../support/market-massive.ts";
import { type Answer, liveAt, providerStandIn, seconds } from "../support/market-providers.ts";
import { testPlatform } from "../support/platform.ts";
import { describeRecorded, readRecording } from "../support/recordings.ts";
import { callTool } from "../support/tools.ts";
import { flat, priceFiles } from "../support/trading.ts";

const NOW = "2024-03-06T16:00:00Z";

function screenOn(env: Record<string, string>) {
  const platform = testPlatform({ env, clock: { ...systemClock, now: () => Date.parse(NOW) } });
  const screen = async (list: string, filters: object = {}) =>
    JSON.parse((await callTool(platform, screenTools[0]!, { list, ...filters }, { taskId: null })).text);
  const moves = async (list: string, filters?: object) =>
    (await screen(list, filters)).stocks.map((stock: any) => `${stock.symbol} ${stock.change_percent}`);
  return { screen, moves };
}

async function liveScreen(answer: Answer, env: Record<string, string> = {}) {
  const provider = await providerStandIn(answer);
  return { provider, ...screenOn({ ...liveAt(provider.url), ...env }) };
}

test("price files are ranked on their latest day, and a split is no fall", async () => {
  const days = (before: number, after: number, more = {}) => [
    flat("2024-03-04", before),
    flat("2024-03-05", after, more),
  ];
  const BULLPEN_MARKET = priceFiles({
    UP: days(10, 11),
    DOWN: [flat("2024-03-04", 50), "2024-03-05,45,45,45,45,9000,,", flat("2024-03-07", 90)],
    SPLT: days(400, 102, { split: "4" }),
    GONE: [flat("2024-02-01", 1), flat("2024-02-02", 9)],
    BAD: ["not,a,price"],
    "BTC-USD": days(100, 200),
  });
  const { screen, moves } = screenOn({ BULLPEN_MARKET });
  expect(await moves("gainers")).toEqual(["UP 10", "SPLT 2"]);
  expect(await moves("losers")).toEqual(["DOWN -10"]);
  expect(await moves("most_active", { count: 1 })).toEqual(["DOWN -10"]);
  expect(await moves("gainers", { min_price: 20, max_price: 0, max_pe: 0 })).toEqual(["SPLT 2"]);
  expect(await screen("gainers", { max_price: 5 })).toMatchObject({
    covers: expect.stringContaining("3 of 5 stocks"),
    note: "None of the 2 on the list passes the filters.",
  });
  await expect(screen("gainers", { max_pe: 20 })).rejects.toThrow("Leave out min_market_cap and max_pe");
  await expect(screen("gainers", { min_price: 9, max_price: 5 })).rejects.toThrow("at least min_price");
});

test("the simulator ranks its named stocks, and says that they are simulated", async () => {
  const { stocks } = await screenOn({}).screen("most_active", { count: 50 });
  expect(stocks.map(({ source }: any) => source)).toEqual(Array(9).fill("simulated prices"));
  expect(stocks).toEqual(stocks.toSorted((a: any, b: any) => b.volume - a.volume));
});

test("Yahoo's list is fetched once, filtered here, and its failure is named", async () => {
  const row = (symbol: string, regularMarketPrice: number | null, more = {}) => ({
    symbol,
    currency: "USD",
    regularMarketPrice,
    regularMarketPreviousClose: 100,
    regularMarketTime: seconds(NOW),
    ...more,
  });
  const quotes = [
    row("BIG", 95, { marketCap: 50e9, trailingPE: 40 }),
    row("CHEAP", 90, { marketCap: 3e9, trailingPE: 8 }),
    row("LOSS", 80, { marketCap: 20e9 }),
    row("NONE", null),
    row("FAR.L", 10, { currency: "GBp" }),
  ];
  const { provider, moves } = await liveScreen((url) =>
    url.searchParams.get("scrIds") === "day_losers" ? { finance: { result: [{ quotes }] } } : 429,
  );
  expect(await moves("losers")).toEqual(["LOSS -20", "CHEAP -10", "BIG -5"]);
  expect(await moves("losers", { max_pe: 15 })).toEqual(["CHEAP -10"]);
  expect(await moves("losers", { min_market_cap: 10e9 })).toEqual(["LOSS -20", "BIG -5"]);
  expect(provider.requests).toHaveLength(1);
  await expect(moves("gainers")).rejects.toThrow("Yahoo Finance did not give the day's movers");
});

const reverseSplit = (execution_date: string) => ({
  ticker: "RVRS",
  execution_date,
  split_from: 10,
  split_to: 1,
});

test("Massive's free plan gives the last published day within its five calls, without splits or thin trading", async () => {
  const closes: Record<string, number[]> = {
    "BIG.A": [20_000, 21_000],
    RVRS: [2000, 20_000],
    THIN: [5, 10],
    DOWN: [40_000, 30_000],
  };
  const world = {
    now: () => Date.parse(NOW),
    tickers: Object.keys(closes),
    close: (ticker: string, date: string) => closes[ticker]![date === "2024-03-05" ? 1 : 0]!,
    splits: [reverseSplit("2024-03-05")],
    dividends: [],
  };
  const { screen, moves } = await liveScreen(freeMassive(world), { MASSIVE_API_KEY: "key" });
  expect((await screen("gainers")).stocks).toMatchObject([
    { symbol: "BIG-A", change_percent: 5, as_of: "2024-03-05T21:00:00.000Z", source: "Massive, end of day" },
  ]);
  expect(await moves("losers")).toEqual(["DOWN -25"]);
});

test("Massive's paid plans give the session in progress", async () => {
  const snapshot = (ticker: string, c: number) => ({
    ticker,
    updated: seconds(NOW) * 1e9,
    day: { c, v: 1e6 },
    prevDay: { c: 50 },
  });
  const tickers = [snapshot("UP", 55), snapshot("RVRS", 500), snapshot("HALT", 0)];
  const { screen } = await liveScreen(
    ({ pathname }) => ({
      status: "OK",
      ...(pathname.endsWith("/splits") ? { results: [reverseSplit("2024-03-06")] } : { tickers }),
    }),
    { MASSIVE_API_KEY: "key" },
  );
  expect((await screen("gainers")).stocks).toMatchObject([
    { symbol: "UP", change_percent: 10, as_of: "2024-03-06T16:00:00.000Z" },
  ]);
});

describeRecorded("Yahoo's recorded screen", () => {
  test("gives the changes that Yahoo itself worked out", async () => {
    const { body } = readRecording("yahoo/dailyGainers.json");
    const reply = typeof body === "string" ? JSON.parse(body) : body;
    const { stocks } = await (await liveScreen(() => reply)).screen("gainers");
    expect(stocks).toMatchObject(
      reply.finance.result[0].quotes.map((quote: any) => ({
        symbol: quote.symbol,
        change_percent: expect.closeTo(quote.regularMarketChangePercent, 1),
        market_cap: quote.marketCap,
      })),
    );
    expect(stocks[0]).toMatchObject({
      name: "Unity Software Inc.",
      price: "28.00",
      as_of: "2025-02-20T21:00:02.000Z",
    });
  });
});
