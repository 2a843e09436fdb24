import { expect, test } from "vitest";
import { ruleInput } from "../../functions/plugins/trading/backtest/rule-input.ts";
import { backtest, deskOn, pricedBy, tradesOf } from "./desk.ts";
import { tradingDays } from "./prices.ts";

const DATES = tradingDays("2023-06-01", "2024-06-28");
const RANGE = { to: "2024-06-28" };

test("a moving average goes by the close before the trade, and by closes before the range", async () => {
  // It crashes on a day of trades, which the rule learns of only a month later, and rises again from May.
  const price = (day: number, date: string) =>
    date < "2024-03-01" ? day + 100 : date < "2024-05-02" ? 300 - day : day;
  const result = await backtest(
    deskOn({ SPY: pricedBy(DATES, price) }),
    { SPY: 1 },
    { ...RANGE, rule: "sma100" },
  );
  expect(tradesOf(result)).toEqual(["2024-01-02 buy SPY", "2024-04-01 sell SPY", "2024-06-03 buy SPY"]);
  expect(result.rule).toMatch(/^100-day moving average/);
});

test("a split is no fall to a rule", async () => {
  const rows = pricedBy(DATES, (day, date) => (day + 100) / (date < "2024-02-20" ? 1 : 4));
  const desk = deskOn({ SPY: rows.map((row) => (row.date === "2024-02-20" ? { ...row, split: 4 } : row)) });
  for (const rule of ["3-month average", "3-month momentum"])
    expect(tradesOf(await backtest(desk, { SPY: 1 }, { ...RANGE, rule }))).toEqual(["2024-01-02 buy SPY"]);
});

test("momentum holds what rose most, in proportion to its weights, and nothing that fell", async () => {
  const turn = DATES.indexOf("2024-02-29");
  const desk = deskOn({
    FAST: pricedBy(DATES, (day) => 500 - 2 * Math.abs(day - turn)),
    SLOW: pricedBy(DATES, (day) => 1000 + day),
    DOWN: pricedBy(DATES, (day) => 1000 - day),
  });
  const weights = { FAST: 0.2, SLOW: 0.6, DOWN: 0.2 };
  const best = await backtest(desk, weights, { ...RANGE, rule: "1-month momentum" });
  expect(tradesOf(best)).toEqual(["2024-01-02 buy FAST", "2024-04-01 sell FAST", "2024-04-01 buy SLOW"]);
  const two = await backtest(desk, weights, { ...RANGE, rule: { type: "momentum", months: 1, top: 2 } });
  expect(two.trades.slice(0, 2).map(({ total }: any) => total)).toEqual(["2500.00", "7500.00"]);
  expect(two.holdings.map(({ symbol }: any) => symbol)).toEqual(["SLOW"]);
  expect(two.cash / two.final_value).toBeCloseTo(0.25, 2);
});

test("a rule does not judge on too few closes, or across a long gap, and says so", async () => {
  const rising = pricedBy(DATES, (day) => 100 + day);
  const desk = deskOn({
    NEW: rising.filter(({ date }) => date >= "2023-12-15"),
    GAP: rising.filter(({ date }) => date < "2023-10-01" || date >= "2023-12-15"),
  });
  for (const symbol of ["NEW", "GAP"]) {
    const result = await backtest(desk, { [symbol]: 1 }, { ...RANGE, rule: "40-day average" });
    expect(tradesOf(result)).toEqual([`2024-03-01 buy ${symbol}`]);
    expect(result.warnings[0]).toContain(`too few earlier closes of ${symbol} on 2 rebalancing days`);
  }
});

const average = (fields: object = {}) => ({ type: "moving_average", ...fields });
const momentum = (fields: object = {}) => ({ type: "momentum", ...fields });

test.each([
  [{ type: "moving_average", days: 50 }, average({ days: 50 })],
  [{ kind: "SMA", window: "50" }, average({ days: 50 })],
  [{ name: "movingAverage", period: 50, top: null }, average({ days: 50 })],
  [{ moving_average: 50 }, average({ days: 50 })],
  [{ moving_average: { days: 50 } }, average({ days: 50 })],
  [{ sma_days: 50 }, average({ days: 50 })],
  ["moving-average filter", average()],
  ["SMA200", average({ days: 200 })],
  ["ma_200", average({ days: 200 })],
  ["10-month moving average", average({ months: 10 })],
  ["momentum", momentum()],
  ["12-month momentum, top 2", momentum({ months: 12, top: 2 })],
  ["top 2 momentum 6m", momentum({ months: 6, top: 2 })],
  ["momentum top 2 months 6", momentum({ months: 6, top: 2 })],
  ["1 year momentum", momentum({ months: 12 })],
  ['{"type": "momentum", "months": 6, "top": 2}', momentum({ months: 6, top: 2 })],
  ['{"top": 2, "days": 60, "type": "momentum"}', momentum({ days: 60, top: 2 })],
  [{ type: "momentum", lookback_months: 6, topN: 3 }, momentum({ months: 6, top: 3 })],
  [{ type: "momentum", lookback: 126, hold: 2 }, momentum({ days: 126, top: 2 })],
  [{ type: "momentum", lookback: "6 months" }, momentum({ months: 6 })],
  [{ momentum: { lookback: 6 } }, momentum({ months: 6 })],
  ["none", undefined],
  [{}, undefined],
])("the rule %j is understood", (given, rule) => {
  expect(ruleInput.parse(given)).toEqual(rule);
});

test.each([
  ["rsi 14", /"rsi" is no part of a rule; write it as in "200-day moving average"/],
  ["exponential moving average", /"exponential" is no part/],
  [{ type: "momentum", skip: 1 }, /"skip" is no part/],
  ["均线", /"均线" is no part/],
  [{ days: 200 }, /name one rule/],
  ["momentum and moving average", /name one rule/],
  ["50 and 200 day average", /give one length/],
  [{ type: "sma", days: 20, months: 2 }, /give one length/],
  [{ type: "momentum", lookback: 20 }, /whether 20 is days or months/],
  [{ type: "sma", top: 2 }, /top belongs to momentum/],
  [{ type: "sma", days: -5 }, /whole number from 1 to 1260/],
  [{ type: "sma", days: 1 }, /at least 2 days/],
  [{ type: "momentum", months: 2.5 }, /whole number from 1 to 60/],
  ["a".repeat(5000), /write it as in/],
])("a rule that is unclear is refused (%#)", (given, cause) => {
  expect(ruleInput.safeParse(given).error?.issues[0]?.message).toMatch(cause);
});
