import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isoTime } from "../../functions/core/clock.ts";
import { sourceReceipt } from "../../functions/engine/tool.ts";
import { accountBrief } from "../../functions/plugins/trading/index.ts";
import {
  growthOf,
  maxDrawdown,
  sharpe,
  volatility,
} from "../../functions/plugins/trading/performance/metrics.ts";
import { describeRecorded, readRecording, recordingPath } from "../support/recordings.ts";
import { scriptedDesk } from "../support/scripted-market.ts";
import { deskWithPrices, flat, priceFiles, tradingDesk } from "../support/trading.ts";

const march = (day: number) => `2024-03-${String(day).padStart(2, "0")}`;
const prices = (dividend = "1") => ({
  ACME: [
    flat(march(4), 100),
    flat(march(5), 120),
    flat(march(6), 45, { split: "2" }),
    flat(march(7), 55, { dividend }),
    flat(march(8), 55),
    flat(march(11), 55),
    flat(march(12), 55),
  ],
  SPY: [
    flat(march(4), 400),
    flat(march(5), 400),
    flat(march(6), 396, { dividend: "4" }),
    flat(march(7), 435.6),
  ],
});

describe("GetPerformance", () => {
  test("values days on which nothing ran, beside SPY with its dividends", async () => {
    const desk = deskWithPrices(prices(), march(4));
    const source = { url: "https://example.com/news", title: "News" };
    await desk.useTool(
      "buy_shares",
      { symbol: "ACME", quantity: 50, rationale: "Cheap." },
      { receipts: [sourceReceipt(source)] },
    );
    desk.goTo(march(7));
    await desk.sell("ACME", 40);
    const performance = await desk.call("GetPerformance");
    expect(performance.series.map(({ value }: any) => value)).toEqual([
      "9990.00",
      "10990.00",
      "9490.00",
      "10585.60",
    ]);
    expect(performance).toMatchObject({
      total_return: 0.05856,
      benchmark_return: 0.1,
      max_drawdown: expect.closeTo(9490 / 10990 - 1, 7),
      holdings: [
        {
          symbol: "ACME",
          realized: "191.60",
          unrealized: "294.00",
          dividends: "100.00",
          profit_loss: "585.60",
        },
      ],
      trades: [
        { side: "sell" },
        {
          rationale: "Cheap.",
          sources: [source],
          task_id: "task1",
          change_since: expect.closeTo(110 / 100.2 - 1, 7),
        },
      ],
    });
    expect(performance.sharpe).toBeCloseTo(
      sharpe([10990 / 9990 - 1, 9490 / 10990 - 1, 10585.6 / 9490 - 1])!,
      6,
    );
    expect((await desk.call("GetValueSeries")).series.at(-1)).toMatchObject({
      benchmark_value: "11000.00",
      buys: 0,
      sells: 1,
    });
    expect(await accountBrief(desk.bound)).toMatch(
      /return 5\.9%, SPY 10\.0%, deepest fall -13\.6%.*ACME 585\.60.*buy ACME, price 9\.8% since: "Cheap\."/s,
    );
  });

  test("values the past again when a dividend is reported late", async () => {
    const folder = priceFiles(prices(""));
    const desk = tradingDesk({ BULLPEN_MARKET: folder }, march(4));
    await desk.buy("ACME", 50);
    desk.goTo(march(11));
    expect((await desk.call("GetPerformance")).series[3].value).toBe("10490.00");
    priceFiles(prices("1"), folder);
    desk.goTo(march(12));
    expect((await desk.call("GetPerformance")).series[3].value).toBe("10590.00");
  });

  test("a deposit does not water down the loss that came before it on the same day", async () => {
    const desk = deskWithPrices(
      { ACME: [flat(march(4), 100), flat(march(5), 50), flat(march(6), 50)] },
      march(4),
    );
    await desk.call("ImportPositions", { account: "A", csv: "ACME 100" });
    desk.goTo(march(5));
    await desk.call("MoveFunds", { account: "A", amount: 90_000 });
    desk.goTo(march(6));
    expect(await desk.call("GetPerformance", { account: "A" })).toMatchObject({
      total_return: -0.5,
      max_drawdown: -0.5,
    });
  });

  test("answers for a new account, and says when there is no benchmark", async () => {
    expect(await deskWithPrices({}, march(2)).call("GetPerformance")).toMatchObject({
      total_return: 0,
      benchmark_return: null,
      sharpe: null,
      series: [{ date: march(2), value: "10000.00" }],
      warnings: [expect.stringContaining("no SPY.csv")],
    });
  });

  test("counts a coin's weekend toward Monday", async () => {
    const desk = deskWithPrices(
      { "BTC-USD": [100, 200, 50, 110, 99].map((price, index) => flat(march(1 + index), price)) },
      march(1),
    );
    await desk.call("ImportPositions", { account: "Coins", csv: "BTC 1" });
    desk.goTo(march(5));
    const performance = await desk.call("GetPerformance", { account: "Coins" });
    expect(performance).toMatchObject({
      max_drawdown: -0.75,
      volatility: expect.closeTo(volatility([0.1, -0.1])!, 6),
    });
  });
});

describe("the benchmark", () => {
  const SPY = {
    "2020-04-03": [248.19],
    "2020-04-06": [258.05, 260, 262, 264.86],
    "2020-04-07": [264.86, 270, 270, 275],
  };

  test.each([
    ["at the bell", "2020-04-06T13:30:00Z", 258.05],
    ["in the morning", "2020-04-06T15:00:00Z", 260],
    ["before the open", "2020-04-06T12:00:00Z", 258.05],
    ["at the weekend", "2020-04-04T12:00:00Z", 258.05],
  ])("is ahead of all cash put into SPY %s by just the spread", async (_, when, price) => {
    const desk = scriptedDesk({ prices: { SPY } }, when);
    await desk.buy("SPY", { amount: 10_000 });
    desk.goTo("2020-04-06T22:00:00Z");
    expect(await desk.call("GetPerformance")).toMatchObject({
      benchmark_return: expect.closeTo(264.86 / price - 1, 6),
      total_return: expect.closeTo(264.86 / price / 1.002 - 1, 5),
    });
  });

  test.each([
    ["OpenAccount", { account: "A" }],
    ["ImportPositions", { account: "A", csv: "SPY 10" }],
    ["ResetAccount", {}],
    ["SetStrategy", { strategy: "Wait." }],
  ])("starts at SPY's price at the moment of %s", async (action, input) => {
    const desk = scriptedDesk({ prices: { SPY } }, "2020-04-06T15:00:00Z");
    const { account } = await desk.call(action, input);
    desk.goTo("2020-04-06T22:00:00Z");
    const { series } = await desk.call("GetValueSeries", { account });
    expect(series).toMatchObject([
      {
        benchmark: expect.closeTo(264.86 / 260 - 1, 6),
        benchmark_value: action === "ImportPositions" ? "2648.60" : "10186.92",
      },
    ]);
  });

  test("takes a deposit at SPY's price of that moment", async () => {
    const desk = scriptedDesk({ prices: { SPY } }, "2020-04-06T15:00:00Z");
    await desk.call("ResetAccount", { cash: 0 });
    desk.goTo("2020-04-07T15:00:00Z");
    await desk.call("MoveFunds", { amount: 2700 });
    desk.goTo("2020-04-07T22:00:00Z");
    expect((await desk.call("GetValueSeries")).series.at(-1).benchmark_value).toBe("2750.00");
  });

  test("is never below zero after a withdrawal", async () => {
    const desk = deskWithPrices(prices(), march(4));
    await desk.buy("ACME", 90);
    desk.goTo(march(5));
    await desk.sell("ACME", "all");
    await desk.call("MoveFunds", { amount: -(await desk.account()).cash });
    desk.goTo(march(6));
    await desk.call("MoveFunds", { amount: 100 });
    const { series } = await desk.call("GetValueSeries");
    expect(series.map(({ benchmark_value }: any) => benchmark_value)).toEqual(["10000.00", "0.00", "100.00"]);
  });
});

describeRecorded("a transfer while prices are away", () => {
  test.each(["is gone", "ends early"])("is valued once the file that %s is back", async (fault) => {
    const whole = readFileSync(recordingPath("market/AAPL.csv"), "utf8").trim().split("\n").slice(1);
    const folder = priceFiles({ AAPL: whole });
    const desk = tradingDesk({ BULLPEN_MARKET: folder }, "2020-09-04");
    await desk.buy("AAPL", { amount: 10_000 });
    if (fault === "is gone") rmSync(join(folder, "AAPL.csv"));
    else priceFiles({ AAPL: whole.filter((row) => row < "2020-09-05") }, folder);
    desk.goTo("2021-01-26");
    await desk.call("MoveFunds", { amount: 40_000 });
    desk.goTo("2021-02-01");
    await desk.call("GetPerformance");
    priceFiles({ AAPL: whole }, folder);
    const { series } = await desk.call("GetPerformance");
    expect(series.find(({ date }: any) => date === "2021-01-26").return).toBeCloseTo(0.1829, 4);
  });
});

describeRecorded("published figures", () => {
  test("the statistics match empyrical's", () => {
    const published = readRecording("metrics/empyrical.json");
    const cumulativeReturn = (returns: number[]) => growthOf(returns).at(-1)! - 1;
    const ours = { sharpe, annualVolatility: volatility, maxDrawdown, cumulativeReturn };
    for (const [metric, compute] of Object.entries(ours)) {
      for (const [series, expected] of Object.entries<number>(published[metric])) {
        const returns = published.series[series].flatMap((percent: number | null) =>
          percent === null ? [] : percent / 100,
        );
        // Drawdowns and cumulative returns are published to four places.
        expect(compute(returns), `${metric} of ${series}`).toBeCloseTo(
          expected,
          /^(max|cum)/.test(metric) ? 3.8 : 10,
        );
      }
    }
  });

  test("the time-weighted return matches Portfolio Performance's, through the ledger", async () => {
    const { days } = readRecording("metrics/twr-portfolio-performance.json");
    let price = 5000;
    const rows = days.map(({ date, gain }: any) => {
      price += gain;
      return flat(date, price.toFixed(2));
    });
    const desk = deskWithPrices({ ACME: rows }, days[0].date);
    await desk.call("ImportPositions", { account: "A", csv: "ACME 1\nCASH 5000" });
    for (const { date, externalFlow } of days.slice(1)) {
      // Its deposits come before the day's move, and its withdrawals after.
      desk.goTo(externalFlow > 0 ? isoTime(Date.parse(date) - 1) : date);
      if (externalFlow) await desk.call("MoveFunds", { account: "A", amount: externalFlow });
    }
    const { series } = await desk.call("GetPerformance", { account: "A" });
    expect(series).toMatchObject(
      days.map(({ date, cumulativeTwr }: any) => ({ date, return: expect.closeTo(cumulativeTwr, 5) })),
    );
  });

  test("the ChatGPT micro-cap experiment's drawdown is its published -50.33%", async () => {
    const lines = readFileSync(recordingPath("track-record/chatgpt-daily-updates.csv"), "utf8")
      .trim()
      .split(/\r?\n/);
    const totals = lines.map((line) => line.split(",")).filter(([, ticker]) => ticker === "TOTAL");
    const desk = deskWithPrices({ FUND: totals.map((cells) => flat(cells[0]!, cells[11]!)) }, totals[0]![0]!);
    await desk.call("ImportPositions", { account: "A", csv: "FUND 1" });
    desk.goTo(totals.at(-1)![0]!);
    expect((await desk.call("GetPerformance", { account: "A" })).max_drawdown).toBeCloseTo(-0.5033, 4);
  });

  test("eight years of holding SPY fit in a chat reply, and trail the benchmark only by unspent dividends", async () => {
    const desk = tradingDesk({ BULLPEN_MARKET: recordingPath("market") }, "2013-01-02");
    await desk.call("ImportPositions", { account: "A", csv: "SPY 100" });
    desk.goTo("2021-03-31");
    const rows = readFileSync(recordingPath("market/SPY.csv"), "utf8")
      .trim()
      .split("\n")
      .slice(2)
      .map((line) => line.split(",").map(Number));
    const paid = rows.reduce((total, row) => total + row[6]!, 0);
    const reinvested = rows.reduce((shares, row) => shares * (1 + row[6]! / row[4]!), 1);
    const performance = await desk.call("GetPerformance", { account: "A" });
    expect(performance.total_return).toBeCloseTo((396.33 + paid) / 146.15 - 1, 4);
    expect(performance.benchmark_return).toBeCloseTo((396.33 * reinvested) / 146.15 - 1, 6);
    expect(performance.series.length).toBeLessThanOrEqual(501);
    expect((await desk.call("GetValueSeries", { account: "A" })).series).toHaveLength(rows.length + 1);
  });
});
