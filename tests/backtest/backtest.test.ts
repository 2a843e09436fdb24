import { describe, expect, test } from "vitest";
import { accountRecords } from "../../functions/plugins/trading/ledger/records.ts";
import { liveAt, providerStandIn } from "../support/market-providers.ts";
import { describeRecorded, recordingPath } from "../support/recordings.ts";
import { tradingDesk } from "../support/trading.ts";
import { backtest, deskOn, pricedBy, targetsOf, tradesOf } from "./desk.ts";
import { everyDay, tradingDays, walk, yahooHistory } from "./prices.ts";

const YEAR = tradingDays("2024-01-01", "2024-12-31");
const FLAT = pricedBy(YEAR, () => 100);

describe("the figures", () => {
  test("are those worked out by hand, with a split, a dividend and a rebalance", async () => {
    const desk = deskOn({
      ACME: [
        { date: "2023-12-27", close: 100 },
        { date: "2023-12-28", close: 40, split: 2 },
        { date: "2023-12-29", close: 60, dividend: 1 },
        { date: "2024-01-02", close: 75 },
      ],
      SPY: [
        { date: "2023-12-27", close: 400, dividend: 9 },
        { date: "2023-12-29", close: 400, dividend: 4 },
        { date: "2024-01-02", close: 440 },
      ],
    });
    const result = await backtest(
      desk,
      { ACME: 0.5 },
      { from: "2023-12-27", to: "2024-01-02", cash: 10_020 },
    );
    // $5,010 buys 50 shares, which become 100 and earn $100. Half of $12,610 is then $1,195 less than they are worth.
    expect(result.series.map(({ value }: any) => value)).toEqual([
      "10010.00",
      "9010.00",
      "11110.00",
      "12607.61",
    ]);
    expect(result).toMatchObject({
      final_value: "12607.61",
      cash: "6302.61",
      dividends: "100.00",
      costs: "12.39",
      holdings: [{ symbol: "ACME", quantity: "84.06666667", value: "6305.00" }],
      max_drawdown: expect.closeTo(9010 / 10_020 - 1),
      benchmark: { symbol: "SPY", final_value: "11132.22", total_return: 0.111, max_drawdown: 0 },
      years: [
        { year: 2023, return: expect.closeTo(11_110 / 10_020 - 1, 7), benchmark: 0.01 },
        { year: 2024, return: expect.closeTo(12_607.61 / 11_110 - 1, 7), benchmark: 0.1 },
      ],
      caution: expect.stringContaining("Past results flatter"),
    });
    const averageValue = (10_010 + 9010 + 11_110 + 12_607.61) / 4;
    expect(result.turnover).toBeCloseTo(1192.61 / averageValue / (6 / 365.25), 6);
    expect(Math.log1p(result.cagr)).toBeCloseTo((Math.log(12_607.61 / 10_020) * 365.25) / 6, 6);
  });

  test("count no deposit as a gain, and leave deposits in cash until a rebalance", async () => {
    const desk = deskOn({ ACME: FLAT, SPY: FLAT });
    const saving = { cash: 0, monthly_deposit: "$100", rebalance: "quarterly" };
    const result = await backtest(desk, { ACME: 1 }, saving);
    expect(tradesOf(result)).toEqual(["2024-04-01 buy ACME", "2024-07-01 buy ACME", "2024-10-01 buy ACME"]);
    expect(result).toMatchObject({ paid_in: "1100.00", cash: "200.00", final_value: "1098.20", turnover: 0 });
    expect(result.total_return).toBeCloseTo((1 - 0.6 / 300) * (1 - 0.6 / 599.4) * (1 - 0.6 / 898.8) - 1, 6);
    expect(result.benchmark).toMatchObject({ final_value: "1100.00", total_return: 0 });
    const idle = await backtest(desk, { ACME: 1 }, { monthly_deposit: 100, rebalance: "never" });
    expect(idle.warnings).toEqual([expect.stringContaining("Deposits stayed in cash")]);
  });

  test("come from the simulator too, and leave the account alone", async () => {
    const desk = tradingDesk({ BULLPEN_MARKET: "simulated" }, "2024-06-15");
    const result = await backtest(desk, { aapl: 0.5, bitcoin: 0.5 });
    expect(result).toMatchObject({ from: "2024-01-01", to: "2024-06-15", market: "simulated" });
    expect(result.warnings.join()).toMatch(/made up.*clock says 2024-06-15/);
    const stored = await desk.platform.store.query(accountRecords, "owner", { prefix: ["alice"], limit: 1 });
    expect(stored.records).toEqual([]);
  });

  test("fit a chat with 50 symbols that each have a warning", async () => {
    const dates = tradingDays("2023-01-01", "2024-12-31").filter((date) => !/-(03|06|08|10)-/.test(date));
    const symbols = Array.from({ length: 50 }, (_, index) => `A-LONG-NAME-${index}`);
    const rows = symbols.map((symbol, seed) => [symbol, walk(seed, dates.slice(seed, -seed - 1))]);
    const weights = Object.fromEntries(symbols.map((symbol) => [symbol, 0.02]));
    const result = await backtest(deskOn(Object.fromEntries(rows)), weights, { from: "2023", rule: "sma 5" });
    expect(symbols.filter((symbol) => !result.warnings.join().includes(`${symbol} has no prices`))).toEqual(
      [],
    );
    expect(result.trades.length).toBeLessThan(result.trade_count);
  });
});

describe("missing prices", () => {
  const doubling = pricedBy(YEAR, (_, date) => (date < "2024-06-01" ? 100 : 200));

  test("before a symbol starts are named, and its part waits in cash", async () => {
    const desk = deskOn({ SPY: FLAT, LATE: FLAT.filter(({ date }) => date >= "2024-10-15") });
    const result = await backtest(desk, { SPY: 0.5, LATE: 0.5 });
    expect(tradesOf(result).filter((trade) => trade.includes("LATE"))[0]).toBe("2024-11-01 buy LATE");
    expect(result.warnings).toEqual([
      expect.stringMatching(/^LATE has no prices before 2024-10-15.* 10 rebal/),
    ]);
    expect(await backtest(desk, { LATE: 1 })).toMatchObject({ from: "2024-10-15" });
  });

  test("in a gap are named, and nothing trades at an old price", async () => {
    const outside = ({ date }: { date: string }) => date < "2024-03-15" || date > "2024-08-15";
    const desk = deskOn({ SPY: doubling, GAP: doubling.filter(outside) });
    const result = await backtest(desk, { SPY: 0.5, GAP: 0.5 });
    expect(result.trades.filter((trade: any) => trade.symbol === "GAP" && !outside(trade))).toEqual([]);
    // SPY doubles while the other stands still, so a quarter of SPY is sold.
    expect(Number(result.trades.find(({ date }: any) => date === "2024-06-03").total)).toBeCloseTo(2490, -1);
    expect(result.warnings[0]).toContain("GAP has no prices between 2024-03-14 and 2024-08-16");
    const alone = await backtest(desk, { GAP: 1 }, { monthly_deposit: 10 });
    expect(alone.series.filter((point: any) => !outside(point))).toEqual([]);
    expect(alone.paid_in).toBe("10110.00");
  });

  test("of the targets do not hide a fall of SPY", async () => {
    const SPY = pricedBy(YEAR, (_, date) => (date.startsWith("2024-06") ? 60 : 100));
    const desk = deskOn({ SPY, GAP: FLAT.filter(({ date }) => !date.startsWith("2024-06")) });
    expect((await backtest(desk, { GAP: 1 })).benchmark.max_drawdown).toBe(-0.4);
  });

  test("on one rebalancing day, at the end, or throughout are named", async () => {
    const desk = deskOn({
      SPY: FLAT,
      DAY: FLAT.filter(({ date }) => date !== "2024-05-01"),
      GONE: FLAT.slice(0, 30),
      OLD: [{ date: "2020-01-02", close: 5 }],
    });
    const { warnings } = await backtest(desk, { SPY: 0.25, DAY: 0.25, GONE: 0.25, OLD: 0.25 });
    expect(warnings).toEqual([
      expect.stringContaining("DAY was not traded on 2024-05-01"),
      expect.stringContaining("GONE has no prices after 2024-02-13"),
      expect.stringContaining("OLD has no prices from 2024-01-01 to 2024-12-31"),
    ]);
  });

  test.each([
    [undefined, "no SPY.csv"],
    [FLAT.slice(3), "no prices before 2024-01-05"],
    [FLAT.slice(0, 30), "no prices after 2024-02-13"],
  ])("of SPY leave no benchmark (%#)", async (SPY, reason) => {
    const result = await backtest(deskOn({ ACME: FLAT, ...(SPY && { SPY }) }), { ACME: 1 });
    expect(result).toMatchObject({ benchmark: null, warnings: [expect.stringContaining(reason)] });
  });
});

test("coins trade on any day alone, and with the stock market beside stocks", async () => {
  const coin = pricedBy(everyDay("2024-05-25", "2024-09-30"), (_, date) =>
    date === "2024-07-06" ? 50 : 100,
  );
  const desk = deskOn({ "BTC-USD": coin, SPY: FLAT });
  const range = { from: "2024-06-01", to: "2024-09-30", monthly_deposit: 100 };
  const daysOf = ({ trades }: any) => [...new Set(trades.map(({ date }: any) => date.slice(5)))];
  expect(daysOf(await backtest(desk, { BTC: 1 }, range))).toEqual(["06-01", "07-01", "08-01", "09-01"]);
  const mixed = await backtest(desk, { BTC: 0.5, SPY: 0.5 }, range);
  expect(daysOf(mixed)).toEqual(["06-03", "07-01", "08-01", "09-03"]);
  // The coin's fall was on a Saturday.
  expect(mixed.max_drawdown).toBeCloseTo(-0.25, 2);
});

test.each([
  [{ from: "2024-03-02", to: "2024-03-03" }, /no trading day .* ACME from 2024-03-02 to 2024-03-03/],
  [{ from: "2024-05-01", to: "2024-04-01" }, /from: give a date no later than to/],
  [{ from: "2026-01-01", to: "2027-01-01" }, /clock says 2025-01-02/],
  [{ from: "1984-12-30" }, /at most 40 years, so start on 1984-12-31/],
  [{ from: "2024-02-30" }, /from: write a date as YYYY-MM-DD/],
  [
    { targets: Array.from({ length: 51 }, (_, n) => ({ symbol: `S${n}`, weight: 0.01 })) },
    /at most 50 symbols/,
  ],
  [{ targets: targetsOf({ ACME: 0 }) }, /a weight above 0/],
  [{ targets: targetsOf({ ACME: 60 }) }, /0.6 for 60%/],
  [{ targets: targetsOf({ ACME: 0.5, NOPE: 0.5 }) }, /no NOPE.csv/],
  [{ targets: targetsOf({ "^GSPC": 1 }) }, /cannot be held/],
  [{ targets: targetsOf({ "../ACME": 1 }) }, /Give a ticker/],
  [{ cash: 0 }, /at least \$1/],
  [{ monthly_deposit: -5 }, /monthly_deposit: use dollars of 0 or more/],
  [{ rebalance: "weekly" }, /rebalance: .*"monthly"/],
])("a wrong request is refused with its cause (%#)", async (more, cause) => {
  await expect(backtest(deskOn({ ACME: FLAT }), { ACME: 1 }, more)).rejects.toThrow(cause);
});

test("one day is a range, with no yearly rate", async () => {
  const result = await backtest(deskOn({ SPY: FLAT }), { SPY: 1 }, { from: "2024-03-01", to: "2024-03-01" });
  expect(result).toMatchObject({ final_value: "9980.04", cagr: null, sharpe: null, turnover: 0 });
});

describe("on live prices", () => {
  const rows = walk(1, tradingDays("2023-11-01", "2024-04-01"));

  test("a session that has not ended is left out", async () => {
    const provider = await providerStandIn(() => yahooHistory(rows));
    const result = await backtest(tradingDesk(liveAt(provider.url), "2024-04-01"), { ACME: 1 });
    const fromFiles = await backtest(deskOn({ ACME: rows }), { ACME: 1 }, { to: "2024-03-28" });
    expect(result).toMatchObject({ market: "live", to: "2024-03-28", final_value: fromFiles.final_value });
    expect(Number(result.dividends)).toBeGreaterThan(0);
  });

  test.each([429, 503])("a provider that answers %i gives no partial result", async (status) => {
    const failing = (symbol: string) => (url: URL) =>
      url.pathname.endsWith(symbol) ? status : yahooHistory(rows);
    const provider = await providerStandIn(failing("DOWN"));
    const desk = tradingDesk(liveAt(provider.url), "2024-04-02");
    await expect(backtest(desk, { ACME: 0.5, DOWN: 0.5 })).rejects.toMatchObject({
      code: "market_unavailable",
      retryable: true,
    });
    provider.answer = failing("SPY");
    desk.goTo("2024-04-03");
    const result = await backtest(desk, { ACME: 0.5, DOWN: 0.5 });
    expect(result.warnings).toContainEqual(expect.stringMatching(`no SPY to compare with.*${status}`));
  });

  test("a history too long for one stored record is still tested", async () => {
    const long = pricedBy(tradingDays("1975-01-01", "2024-04-01"), () => 123.4567);
    const provider = await providerStandIn(() => yahooHistory(long));
    const desk = tradingDesk(liveAt(provider.url), "2024-04-02");
    const result = await backtest(desk, { SPY: 1 }, { from: 1976, to: 1977 });
    expect(result).toMatchObject({ from: "1976-01-02", to: "1977-12-30", final_value: "9980.04" });
  });
});

test("a misspelt field is refused, and SPY's line gets the same deposits", async () => {
  const flat = ["2024-01-02", "2024-02-01", "2024-03-01"].map((date) => ({ date, close: 100 }));
  const desk = deskOn({ SPY: flat });
  await expect(backtest(desk, { SPY: 1 }, { deposit: 500 })).rejects.toThrow("deposit");
  const { series } = await backtest(desk, { SPY: 1 }, { monthly_deposit: 500, to: "2024-03-01" });
  expect(series.map((day: any) => day.benchmark_value)).toEqual(["10000.00", "10500.00", "11000.00"]);
});

describeRecorded("on twenty years of real prices", () => {
  const RANGE = { from: "2001-01-02", to: "2021-03-31" };
  const realDesk = () => tradingDesk({ BULLPEN_MARKET: recordingPath("market-long") }, "2021-04-01");

  test("two portfolios end within 0.5% of bt 1.4.1, and fall within 0.3 points of it", async () => {
    const desk = realDesk();
    for (const [weights, value, drawdown] of [
      [{ SPY: 1 }, 45_410, -0.552],
      [{ SPY: 0.4, IWM: 0.2, AAPL: 0.2, BAC: 0.2 }, 163_581, -0.643],
    ] as const) {
      const result = await backtest(desk, weights, RANGE);
      expect(Math.abs(result.final_value / value - 1)).toBeLessThan(0.005);
      expect(Math.abs(result.max_drawdown - drawdown)).toBeLessThan(0.003);
      expect(result.warnings).toEqual([]);
    }
  });

  test("QQQ's missing years and USO's late start are named, and USO's reverse split is no gain", async () => {
    const desk = realDesk();
    const { warnings } = await backtest(desk, { QQQ: 0.5, USO: 0.5 }, RANGE);
    expect(warnings.join()).toMatch(
      /QQQ has no prices between 2004-\S+ and 2011-.*USO has no prices before 2006-04-10/,
    );
    const { years } = await backtest(desk, { USO: 1 }, { ...RANGE, from: "2019" });
    // Without the split of 1 for 8, the year would show a rise.
    expect(years[1]).toMatchObject({ year: 2020, return: expect.closeTo(-0.68, 2) });
  });
});
