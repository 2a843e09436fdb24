import { describe, expect, test } from "vitest";
import { marketService } from "../../functions/plugins/market/market.ts";
import {
  type Answer,
  liveAt,
  providerStandIn,
  seconds,
  yahooChart,
  yahooListing,
} from "../support/market-providers.ts";
import { describeRecorded, readRecording } from "../support/recordings.ts";
import { tradingDesk } from "../support/trading.ts";

async function liveDesk(answer: Answer, when: string) {
  const yahoo = await providerStandIn(answer);
  const desk = tradingDesk(liveAt(yahoo.url), when);
  return { ...desk, yahoo, market: desk.platform.use(marketService) };
}

describe("live prices from Yahoo", () => {
  test.each([
    ["19 minutes old", "2025-02-19T15:41:00Z", "2025-02-19T16:00:00Z", "filled", undefined],
    ["21 minutes old", "2025-02-19T15:39:00Z", "2025-02-19T16:00:00Z", "open", "the last trade, 21 min old"],
    ["from before the bell", "2025-02-19T14:25:00Z", "2025-02-19T14:31:00Z", "open", "not current"],
    [
      "from a minute ago, after the close",
      "2025-02-19T21:00:00Z",
      "2025-02-19T21:01:00Z",
      "open",
      "Wednesday's close",
    ],
    ["from an early close", "2024-11-29T18:00:00Z", "2024-11-29T18:05:00Z", "open", "2024-12-02T14:30"],
    ["a year old", "2024-02-19T16:00:00Z", "2025-02-19T16:00:00Z", "rejected", "366 days old"],
  ])("an order on a quote %s", async (_, quotedAt, now, status, reason) => {
    const desk = await liveDesk(() => yahooChart(yahooListing(100, quotedAt)), now);
    const order = await desk.buy("ACME", 1);
    expect(order).toMatchObject({ status, symbol: "ACME" });
    expect(order.reason).toEqual(reason && expect.stringContaining(reason));
  });

  test("the provider's name for a ticker reaches the agents and the fill", async () => {
    const listing = { ...yahooListing(26, "2025-02-19T16:00:00Z"), longName: "Toto Ltd." };
    const desk = await liveDesk(() => yahooChart(listing), "2025-02-19");
    expect((await desk.useTool("get_quote", { symbol: "TOTDY" })).text).toContain("Toto Ltd.");
    expect((await desk.buy("TOTDY", 1)).trade).toMatchObject({ name: "Toto Ltd.", source: "Yahoo Finance" });
  });

  test("when a batch is refused, each symbol is asked for by itself", async () => {
    const answer: Answer = ({ pathname }) =>
      pathname.includes("/chart/") ? yahooChart(yahooListing(100, "2025-02-19T16:00:00Z")) : 401;
    const { market } = await liveDesk(answer, "2025-02-19");
    expect([...(await market.quotes(["A", "B"])).values()]).toMatchObject([{ price: 100 }, { price: 100 }]);
  });

  test("callers share a call that is under way, and a quote serves the order after it", async () => {
    const desk = await liveDesk(() => yahooChart(yahooListing(100, "2025-02-19T16:00:00Z")), "2025-02-19");
    await Promise.all([
      desk.buy("ACME", 1),
      ...["bob", "eve"].map((owner) => desk.call("GetQuote", { symbol: "acme" }, owner)),
    ]);
    await desk.sell("ACME", 1);
    expect(desk.yahoo.requests.filter(({ pathname }) => pathname.endsWith("/ACME"))).toHaveLength(1);
  });

  test("a provider that throttles is not asked again for a few seconds", async () => {
    const desk = await liveDesk(() => 429, "2025-02-19");
    for (const symbol of ["A", "B", "C"])
      await expect(desk.call("GetQuote", { symbol })).rejects.toThrow("429");
    expect(desk.yahoo.requests).toHaveLength(1);
    desk.yahoo.answer = () => yahooChart(yahooListing(100, "2025-02-19T16:00:00Z"));
    desk.goTo("2025-02-19T16:00:05Z");
    expect((await desk.buy("A", 1)).status).toBe("filled");
  });

  test("the fullest account fits in a chat reply, and takes no more", async () => {
    const longName = "Vanguard Total International Stock Market Index Fund Admiral Shares";
    const desk = await liveDesk(
      () => yahooChart({ ...yahooListing(123.456, "2025-02-21T21:00:00Z"), longName }),
      "2025-02-22",
    );
    const symbols = Array.from({ length: 600 }, (_, index) => `FUND${index}`);
    const csv = [...symbols.map((symbol) => `${symbol} 1234.56789012`), "CASH 100000"].join("\n");
    await desk.call("ImportPositions", { account: "A", csv });
    await desk.call("SetStrategy", { account: "A", strategy: "x".repeat(4000) });
    const more = { account: "A", rationale: "y".repeat(2000) };
    expect((await desk.buy("MORE", 1, more)).reason).toContain("600 holdings");
    await Promise.all(symbols.slice(0, 50).map((symbol) => desk.sell(symbol, "all", more)));
    expect((await desk.buy("FUND0", 1, more)).reason).toContain("50 waiting orders");
    expect((await desk.account("A")).open_orders).toHaveLength(50);
  });

  test("a Saturday's order fills at Monday's opening price, and not before the bell", async () => {
    let chart = yahooChart(yahooListing(100, "2025-02-21T21:00:00Z"));
    const desk = await liveDesk(() => chart, "2025-02-22");
    expect(await desk.buy("ACME", 10)).toMatchObject({
      status: "open",
      fills_after: "2025-02-24T14:30:00.000Z",
    });
    const quote = [{ open: [105], high: [109], low: [104], close: [108], volume: [5] }];
    chart = yahooChart(yahooListing(108, "2025-02-24T14:40:00Z"), {
      timestamp: [seconds("2025-02-24T14:30:00Z")],
      indicators: { quote },
    });
    desk.goTo("2025-02-24T14:29:00Z");
    expect(await desk.transactions()).toEqual([]);
    desk.goTo("2025-02-24T14:41:00Z");
    expect(await desk.transactions()).toMatchObject([
      { price: "105.21", time: "2025-02-24T14:30:00.000Z", source: "Yahoo Finance" },
    ]);
  });

  test("when every call answers 429, nothing fills and holdings keep their last price", async () => {
    const desk = await liveDesk(() => yahooChart(yahooListing(100, "2025-02-19T16:00:00Z")), "2025-02-19");
    await desk.buy("ACME", 10);
    desk.yahoo.answer = () => 429;
    desk.goTo("2025-02-21");
    expect(await desk.sell("ACME", 1)).toMatchObject({
      status: expect.not.stringMatching("filled"),
      reason: expect.stringMatching(/answered 429.*cloud addresses.*MASSIVE_API_KEY/),
    });
    expect(await desk.account()).toMatchObject({
      total_value: "9998.00",
      holdings: [
        { price: "100.00", as_of: "2025-02-19T16:00:00.000Z", note: "last known price, 2 days old" },
      ],
      warnings: [expect.stringContaining("429")],
    });
  });
});

describeRecorded("Yahoo's recorded replies", () => {
  const body = (name: string) => readRecording(`yahoo/${name}.json`).body;
  /** A row of a batch has the same fields as the head of a chart. */
  const chartOfQuote = (symbol: string) => {
    const [row] = body(`quote-${symbol}`).quoteResponse.result;
    return row && yahooChart(row);
  };

  test("holdings are priced in one batch, where a dead symbol spoils only itself", async () => {
    const result = ["AAPL-BABA", "BRKS", "ADH", "OCDO.L"].flatMap(
      (name) => body(`quote-${name}`).quoteResponse.result,
    );
    const { market, yahoo } = await liveDesk(
      () => ({ quoteResponse: { result, error: null } }),
      "2025-02-17",
    );
    const quotes = await market.quotes(["AAPL", "BABA", "SIX", "BRKS", "ADH", "OCDO.L"]);
    expect(Object.fromEntries(quotes)).toMatchObject({
      AAPL: { name: "Apple Inc.", price: 244.6, asOf: Date.parse("2025-02-14T21:00:00Z"), state: "close" },
      BABA: { name: "Alibaba Group Holding Limited" },
      SIX: { code: "unknown_symbol" },
      BRKS: { code: "unknown_symbol" },
      ADH: { code: "no_price" },
      "OCDO.L": { code: "foreign_listing" },
    });
    expect(yahoo.requests).toHaveLength(1);
  });

  test("a quote has the price, time and name", async () => {
    const desk = await liveDesk(
      () => body("chart-AAPL-2025-02-01-to-2025-02-02-includePrePost-false-interval-1m"),
      "2025-02-20T11:00:00Z",
    );
    expect(await desk.call("GetQuote", { symbol: "aapl" })).toMatchObject({
      name: "Apple Inc.",
      price: "244.87",
      as_of: "2025-02-19T21:00:01.000Z",
    });
  });

  test.each([
    ["SIX", "does not list it"],
    ["BRKS", "no price for BRKS"],
    ["ADH", "no price for ADH"],
    ["OCDO.L", "quoted in GBp"],
  ])("%s does not fill", async (symbol, cause) => {
    const desk = await liveDesk(() => chartOfQuote(symbol), "2025-02-17T11:00:00Z");
    expect(await desk.buy(symbol, 1)).toMatchObject({
      status: "rejected",
      reason: expect.stringContaining(cause),
    });
  });

  test("history is restored to traded prices, for splits after the days asked about too", async () => {
    // The recording ends in 2022. Asked up to its own date, Yahoo also lists the split of 2024.
    const answer: Answer = (url) => {
      const reply = body("chart-NVDA-split-2021-02-01-to-2022-01-31");
      const date = seconds("2024-06-10T13:30:00Z");
      if (Number(url.searchParams.get("period2")) > date) {
        reply.chart.result[0].events.splits[date] = { date, numerator: 10, denominator: 1 };
      }
      return reply;
    };
    const { market } = await liveDesk(answer, "2025-02-22");
    const closes = new Map((await market.bars("NVDA", "2021-02-01")).map(({ date, close }) => [date, close]));
    expect(["2021-02-01", "2021-07-19", "2021-07-20"].map((date) => closes.get(date))).toEqual([
      529.48, 751.19, 186.12,
    ]);
  });

  test("splits and dividends come with their dates", async () => {
    const { market } = await liveDesk(() => body("chart-AAPL-2020-08-31-to-2020-11-07"), "2020-11-07");
    expect((await market.actions(["AAPL"], "2020-08-31")).get("AAPL")).toEqual([
      { kind: "split", date: "2020-08-31", newShares: 4, oldShares: 1 },
      { kind: "dividend", date: "2020-11-06", perShare: 0.205 },
    ]);
  });

  test("a day of nulls is no bar", async () => {
    const reply = readRecording("yahoo/raw-chart-inrx-with-null.json");
    reply.chart.result[0].meta.currency = "USD";
    const { market } = await liveDesk(() => reply, "2017-07-14");
    expect((await market.bars("ACME", "2017-07-01")).map(({ close }) => close)).toEqual([
      64.6117, 64.5256, 64.365,
    ]);
  });

  test("a company's name finds its US listing", async () => {
    const answer: Answer = ({ pathname }) => {
      if (pathname.endsWith("/search")) return body("search-AMZN");
      return pathname.endsWith("/AMZN") ? yahooChart(yahooListing(220, "2025-02-19T16:00:00Z")) : 404;
    };
    const desk = await liveDesk(answer, "2025-02-19");
    expect(await desk.call("GetQuote", { symbol: "Amazon" })).toMatchObject({
      symbol: "AMZN",
      price: "220.00",
    });
    expect((await desk.market.search("Amazon")).map(({ symbol }) => symbol)).not.toContain("AMZN.MX");
  });
});
