import { expect, test } from "vitest";
import { analysisTools } from "../../functions/plugins/trading/index.ts";
import { scriptedDesk } from "../support/scripted-market.ts";
import { callTool } from "../support/tools.ts";
import { tradingDesk } from "../support/trading.ts";
import { deskOn, pricedBy } from "./desk.ts";
import { everyDay, type Row, tradingDays, walk } from "./prices.ts";

const TODAY = "2024-06-28";
const DATES = tradingDays("2024-01-02", TODAY);

// The textbook's formulas, which share no code with the product.
const returnsOf = (rows: Row[]) =>
  rows
    .slice(1)
    .map(({ close, dividend = 0, split = 1 }, day) => ((close + dividend) * split) / rows[day]!.close - 1);
const average = (values: number[]) => values.reduce((a, b) => a + b) / values.length;
const covariance = (x: number[], y: number[]) =>
  (average(x.map((value, day) => (value - average(x)) * (y[day]! - average(y)))) * x.length) / (x.length - 1);
const volatility = (x: number[]) => Math.sqrt(252 * covariance(x, x));
const near = (value: number) => expect.closeTo(value, 3);

test("the figures match an independent calculation, through a split, dividends and a coin's weekends", async () => {
  const SPY = walk(1, DATES);
  const ACME = walk(2, DATES, { "2024-03-05": 4 }).map((row, day) => ({
    ...row,
    close: row.close * SPY[day]!.close,
  }));
  const coin = walk(3, everyDay("2024-01-02", TODAY)).map(({ date, close }) => ({ date, close }));
  const desk = deskOn({ SPY, ACME, "BTC-USD": coin }, TODAY);
  await desk.buy("BTC", { amount: 2000 });
  await desk.buy("ACME", { amount: 6000 });
  const risk = await desk.call("GetRisk");

  const [market, stock] = [returnsOf(SPY), returnsOf(ACME)];
  const bitcoin = returnsOf(coin.filter(({ date }) => DATES.includes(date)));
  const total = 2000 + 8000 / 1.002;
  const [stockWeight, coinWeight] = [6000 / 1.002 / total, 2000 / 1.002 / total];
  const whole = stock.map((value, day) => value * stockWeight + bitcoin[day]! * coinWeight);
  const figures = (x: number[]) => ({
    volatility: near(volatility(x)),
    beta: near(covariance(x, market) / covariance(market, market)),
  });
  const correlation = near((252 * covariance(stock, bitcoin)) / volatility(stock) / volatility(bitcoin));
  expect(risk).toMatchObject({
    ...figures(whole),
    window: { from: "2024-01-02", to: TODAY, returns: DATES.length - 1 },
    cash_weight: near(2000 / total),
    concentration: { largest_weight: near(stockWeight), effective_holdings: near(1.6) },
    holdings: [
      { symbol: "ACME", weight: near(stockWeight), ...figures(stock) },
      { symbol: "BTC-USD", weight: near(coinWeight), ...figures(bitcoin) },
    ],
    most_correlated: [{ symbols: ["ACME", "BTC-USD"], correlation }],
    unmeasured_weight: 0,
    warnings: [],
  });
  expect(risk.correlations.matrix.flat()).toEqual([1, correlation, correlation, 1]);
  expect((await desk.call("GetRisk", { days: 60 })).window.from).toBe("2024-04-29");
});

test("holdings that lack history are named, and their days are not filled in", async () => {
  const SPY = walk(1, DATES);
  const GAP = SPY.filter(({ date }) => !date.startsWith("2024-03"));
  const desk = deskOn({ SPY, GAP, NEW: SPY.slice(-5), CASH: pricedBy(DATES, () => 1) }, TODAY);
  for (const [symbol, amount] of Object.entries({ GAP: 3000, NEW: 2000, CASH: 1000 }))
    await desk.buy(symbol, { amount });
  expect(await desk.call("GetRisk")).toMatchObject({
    holdings: [
      { symbol: "GAP", beta: 1, returns: 102 },
      { symbol: "NEW", beta: null, volatility: null, returns: 4 },
      { symbol: "CASH", beta: 0, volatility: 0 },
    ],
    unmeasured_weight: expect.closeTo(0.2, 2),
    most_correlated: [],
    warnings: [expect.stringContaining("leave out NEW"), expect.stringContaining("GAP (102)")],
  });
});

test("an empty account has no risk, and a failing provider gives no false one", async () => {
  const prices = Object.fromEntries(walk(1, DATES).map(({ date, close }) => [date, [close]]));
  const down = new Set<string>();
  const desk = scriptedDesk(
    { prices: { ACME: prices, SPY: prices }, isThrottled: (one) => down.has(one) },
    `${TODAY}T13:35:00Z`,
  );
  expect(await desk.call("GetRisk")).toMatchObject({ cash_weight: 1, volatility: 0, beta: 0, warnings: [] });
  await desk.buy("ACME", 1);
  down.add("SPY");
  const withoutSpy = await desk.call("GetRisk");
  expect(withoutSpy).toMatchObject({ beta: null, warnings: [expect.stringMatching(/SPY.*429/)] });
  expect(withoutSpy.volatility).toBeGreaterThan(0);
  down.add("ACME");
  const blind = await desk.call("GetRisk");
  expect(blind).toMatchObject({ beta: null, volatility: null, window: null });
  expect(blind.warnings[0]).toMatch(/leave out ACME.*429/);
});

test("with 210 holdings, every one is measured and the tool's result stays short", async () => {
  const desk = tradingDesk({}, TODAY);
  const symbols = Array.from(
    { length: 210 },
    (_, n) => `T${String.fromCharCode(65 + n / 26, 65 + (n % 26))}`,
  );
  await desk.call("ImportPositions", { account: "wide", csv: symbols.map((one) => `${one} 10`).join("\n") });
  const risk = await desk.call("GetRisk", { account: "wide", days: 60 });
  expect(risk.holdings.filter(({ beta }: any) => beta !== null)).toHaveLength(210);
  expect(risk.correlations.matrix.flat().filter(Number.isFinite)).toHaveLength(200 * 200);
  const tool = analysisTools.find(({ name }) => name === "get_risk")!;
  const { text } = await callTool(desk.platform, tool, {}, { scope: "wide" });
  expect(JSON.parse(text)).toMatchObject({ holding_count: 210, to: TODAY, source: "simulated prices" });
  expect(text.length).toBeLessThan(1500);
});
