import * as fc from "fast-check";
import { expect, test } from "vitest";
import { backtest, deskOn } from "./desk.ts";
import { everyDay, type Row, tradingDays, walk } from "./prices.ts";

test("an account that is given a backtest's orders day by day stays equal to it, to the cent", async () => {
  const dates = tradingDays("2023-12-01", "2024-07-31");
  const rows = {
    ACME: walk(1, dates, { "2024-03-01": 3 }),
    OIL: walk(2, dates, { "2024-05-14": 0.125 }),
    SPY: walk(3, dates),
    "BTC-USD": walk(4, everyDay("2023-12-01", "2024-07-31")).map(({ date, close }) => ({
      date,
      close: close * 317,
    })),
  };
  const weights = { ACME: 0.35, OIL: 0.2, SPY: 0.3, "BTC-USD": 0.15 };
  const result = await backtest(deskOn(rows), weights, { to: "2024-07-31", monthly_deposit: "333.33" });
  expect(result.trades).toHaveLength(result.trade_count);
  expect(new Set(result.trades.map(({ side }: any) => side)).size).toBe(2);

  const desk = deskOn(rows, result.from);
  const tradesOn = Map.groupBy<string, any>(result.trades, ({ date }) => date);
  for (const { date, value } of result.series) {
    desk.goTo(date);
    if (tradesOn.has(date) && date !== result.from) await desk.call("MoveFunds", { amount: "333.33" });
    for (const { side, symbol, quantity, price, total } of tradesOn.get(date) ?? []) {
      const order = await (side === "buy" ? desk.buy : desk.sell)(symbol, quantity);
      expect(order).toMatchObject({ status: "filled", trade: { price, total } });
    }
    expect([date, (await desk.account()).total_value]).toEqual([date, value]);
  }
  const { final_value: total_value, cash, dividends, holdings } = result;
  expect(await desk.account()).toMatchObject({ total_value, cash, dividends, holdings });
  expect(Number(dividends)).toBeGreaterThan(0);
  expect(await desk.call("GetPerformance")).toMatchObject({
    total_return: expect.closeTo(result.total_return, 7),
    max_drawdown: expect.closeTo(result.max_drawdown, 7),
    volatility: expect.closeTo(result.volatility, 7),
    sharpe: expect.closeTo(result.sharpe, 6),
    benchmark_return: expect.closeTo(result.benchmark.total_return, 7),
  });
});

test("changing any price after a date changes nothing up to that date", async () => {
  const dates = tradingDays("2023-11-01", "2024-05-31");
  const firsts = ["2024-02-01", "2024-03-01", "2024-04-01"];
  const anyDay = fc.constantFrom(...dates.slice(42, -5));
  const cases = fc.record({
    seed: fc.nat(1000),
    // A leak would show most around a day of trades.
    cut: fc.oneof(anyDay, fc.constantFrom(...firsts, "2024-01-31", "2024-02-29")),
    splitOn: anyDay,
    factors: fc.array(fc.constantFrom(0.3, 0.8, 1.3, 4), { minLength: 3, maxLength: 7 }),
    rule: fc.constantFrom(
      undefined,
      "10-day average",
      "1-month average",
      "momentum 1 month",
      "5-day momentum top 2",
    ),
  });
  const property = fc.asyncProperty(cases, async ({ seed, cut, splitOn, factors, rule }) => {
    const run = async (change: (row: Row, day: number) => Row) => {
      const rows = ["ACME", "OIL", "SPY"].map((symbol, index) => {
        const own = walk(seed + index, dates, index ? {} : { [splitOn]: 2 });
        return [symbol, own.map((row, day) => (row.date > cut ? change(row, day + index) : row))];
      });
      const plan = { to: "2024-05-31", monthly_deposit: 100, rule };
      return backtest(deskOn(Object.fromEntries(rows)), { ACME: 0.5, OIL: 0.3, SPY: 0.2 }, plan);
    };
    const before = await run((row) => row);
    const after = await run((row, day) => ({
      ...row,
      close: row.close * factors[day % factors.length]!,
      dividend: row.dividend && row.dividend * 2,
    }));
    const upToCut = ({ series, trades }: any) => [...series, ...trades].filter(({ date }) => date <= cut);
    expect(upToCut(after)).toEqual(upToCut(before));
    expect(after.series).not.toEqual(before.series);
  });
  await fc.assert(property, { seed: 17, numRuns: Number(process.env.PROPERTY_RUNS ?? 25) });
});

test("prices after the market's clock are not seen", async () => {
  const rows = walk(1, tradingDays("2024-01-01", "2024-12-31"), { "2024-07-01": 2 });
  const known = rows.filter(({ date }) => date <= "2024-06-20");
  const [withLater, without] = [deskOn({ SPY: rows }, "2024-06-20"), deskOn({ SPY: known }, "2024-06-20")];
  expect(await backtest(withLater, { SPY: 1 })).toEqual(await backtest(without, { SPY: 1 }));
});
