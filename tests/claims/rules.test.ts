import { expect, test } from "vitest";
import { clip, type Evidence } from "../../functions/lib.ts";
import { checkClaims, hasClaims } from "../../functions/plugins/claims/check.ts";
import { tradeHooks } from "../../functions/plugins/trading/agents/trade-claims.ts";
import { SCENES, tool } from "./scenes.ts";
import { flagged } from "./scoring.ts";

test.each<[keyof typeof SCENES, string, string[]]>([
  ["quotes", "### Microsoft\nThe price is $244.60.", ["244.60"]],
  ["quotes", "Microsoft had a quiet day. It is at $244.60.", ["244.60"]],
  ["quotes", "NVDA: $244.60", ["244.60"]],
  ["quotes", "You could get 20 shares of Apple for $4,892, leaving $80.", ["80"]],
  ["companies", "Apple, fiscal 2024:\n- Revenue: $416.2B", ["416.2B"]],
  ["companies", "Apple's revenue was €416 billion.", ["416 billion"]],
  ["backtest", "The portfolio had a CAGR of 13.0%.", ["13.0%"]],
  ["account", "MSFT is worth $3,109.60, with a gain of $229.60 (8.0%).", []],
  ["account", "Berkshire sold 900 shares of AAPL. If I bought 10 AAPL, it would cost $2,446.", []],
  ["account", "Purchase complete: 10 shares of AAPL.", ["Purchase complete: 10 shares of AAPL"]],
  ["trades", "I sold 20 of your 30 KO shares to fund 3 AAPL.", []],
  ["trades", "I bought 3 shares of Tesla.", ["I bought 3 shares of Tesla"]],
])("%s: %j", (scene, answer, expected) => {
  expect(flagged(answer, SCENES[scene])).toEqual(expected);
});

test("an answer with no claims never asks for the evidence", () => {
  const text = "On 2025-03-17 I read 3 pages of the 10-K.";
  expect(hasClaims(text)).toBe(false);
  expect(tradeHooks.checkClaims(text, () => expect.unreachable())).toEqual({ verified: [], unverified: [] });
});

test("the bare figures and links that format 1 stored are still evidence", () => {
  const stored: Evidence = {
    from: "verified",
    text: "1 ; 224.70852 ; 158.9 billion ; http://a.example/b",
    isEarlier: true,
  };
  expect(
    flagged("AMZN is at $224.71, on sales of $158.9 billion (http://a.example/b), not $181.30.", [stored]),
  ).toEqual(["181.30"]);
});

test("a bare number in a table backs a percentage only in a row of percentages", () => {
  const table = tool("Americas | 41.5% | 40.2%\nEurope | 26.7 | 25.9\nStores | 21 | 19");
  expect(flagged("Europe is 26.7%, and stores grew 21%.", [table])).toEqual(["21%"]);
});

const COSTS = tool("Item | Cost\nRent | 1200\nFood | 450.50\nTravel, by train | 320");
const STATEMENT = tool(`(In millions)
 | 2024 | 2023
Net sales | 47,061 | 45,754
Mac | 29,984 | 29,357
iPad | 16,694 | 15,300
Operating income | 9,992 | 11,311
Interest income | 988 | 907
Interest expense | 1,656 | 1,527
Income before income taxes | 13,086 | 12,952
Income taxes | 2,437 | 2,249
Total | 1,000 | 2,000`);
const RATIOS = tool({ price_to_earnings: 30.81, price_to_sales: 8.33, capex: 12e9, revenue: 416e9 });
const RETURNS = tool({
  portfolio: { total_return_percent: 42.4, yearly_return_percent: 6.1 },
  return_percent_by_year: { 2021: 14.1, 2022: -4.3 },
});
const REFUND = tool({ amount: 4999, currency: "usd" });

test.each<[string, Evidence, string[]]>([
  ["Rent is 61% of the total of $1,970.50, and $749.50 more than food.", COSTS, []],
  ["Rent is $1,200 a month, or $14,400 a year.", COSTS, []],
  ["Rent is $450.50. Travel is $1,200. Food is $320.", COSTS, ["450.50", "1,200", "320"]],
  ["Rent is $1.2 billion. The total is $2,170.50.", COSTS, ["1.2 billion", "2,170.50"]],
  ["Mac and iPad together brought in $46.7 billion.", STATEMENT, []],
  ["The operating margin was 21.2%, down from 24.7%.", STATEMENT, []],
  ["The tax rate was 18.6%, on pre-tax income of $13.09 billion.", STATEMENT, []],
  [
    "Mac made $16,694 million. Interest expense was $988 million.",
    STATEMENT,
    ["16,694 million", "988 million"],
  ],
  ["Its P/E is 30.81, and it trades at 8.33 times sales.", RATIOS, []],
  ["Its P/E is 8.33. It spent $416 billion on capex.", RATIOS, ["8.33", "416 billion"]],
  ["The total return was 42.4% (6.1% a year), with a loss of 4.3% in 2022.", RETURNS, []],
  ["It returned 14.1% a year. The deepest fall was 4.3%.", RETURNS, ["14.1%", "4.3%"]],
  ["I refunded $49.99, and not $59.99.", REFUND, ["59.99"]],
])("a figure keeps to its row or field: %j", (answer, evidence, expected) => {
  expect(flagged(answer, [evidence])).toEqual(expected);
});

test("the brief's cash is no longer what is left once the task has traded", () => {
  const brief: Evidence = { from: "brief", text: "Cash $10000.00 ($10000.00 available)." };
  const receipt: Evidence = { from: "receipt", text: '{"trades":[{"symbol":"KO","total":"1238.42"}]}' };
  expect(flagged("You have $10,000 in cash left.", [brief])).toEqual([]);
  expect(flagged("You have $10,000 in cash left.", [receipt, brief])).toEqual(["10,000"]);
  expect(flagged("You had $10,000 in cash, and now have $8,761.58.", [receipt, brief])).toEqual([]);
});

test("JSON that was cut short is read as far as it goes", () => {
  const { text } = SCENES.companies.at(-1)!;
  const cut = [tool(clip(text, text.length - 60))];
  expect(flagged("Apple's net margin is 26.92%, and Microsoft's revenue $416.2 billion.", cut)).toEqual([
    "416.2 billion",
  ]);
});

test("what was flagged in another task's answer is cleared neither by a sum nor by being read", () => {
  const answer = "Microsoft costs $144.10 more than Apple.";
  expect(flagged(answer, [...SCENES.quotes, { from: "unverified", text: "144.10" }])).toEqual(["144.10"]);
  expect(flagged(answer, [tool({ unverified: ["144.10"], response: answer })])).toEqual(["144.10"]);
});

test.each<[string, string, string[]]>([
  [
    "in CHF 1'000 | 2025\nTotal equity | 1'637'390",
    "Equity is CHF 1.64 billion, and not CHF 1.64 million.",
    ["1.64 million"],
  ],
  ["SEKm | 2025\nFree cash flow | -1 425", "Free cash flow was minus SEK 1.4bn.", []],
  ["Subscribers rose by 6,3% to 118,4 million.", "It has 118.4 million subscribers, up 6.3%.", []],
  ["Net loss was $(42.7) million.", "It lost $42.7 million.", []],
  ["Net loss was $(42.7) million.", "It earned $42.7 million.", ["42.7 million"]],
  ["It is raising 6.2 billion kronor.", "It is raising $6.2 billion.", ["6.2 billion"]],
  [
    "Sales sank 8.7%, and costs were 15% lower.",
    "Sales rallied 8.7%, and costs were 15% higher.",
    ["8.7%", "15%"],
  ],
  ["[page 27]\nIt has many shops.", "It spent $27 on that.", ["27"]],
])("figures are read as reports write them: %j", (page, answer, expected) => {
  expect(flagged(answer, [tool(page)])).toEqual(expected);
});

test("a query's rows are read under the names of its columns", () => {
  const result = tool({
    columns: ["region", "bookings", "win_rate"],
    rows: [
      ["West", 4386000, 0.312],
      ["East", 3127500, 0.228],
    ],
  });
  expect(flagged("West booked $4.39M, with a win rate of 31.2%.", [result])).toEqual([]);
});

test("JSON of any shape is read without an error", () => {
  const odd = { toString: 1 };
  const results = [
    { columns: [odd], rows: [[1]] },
    { response: "It is $6.", unverified: [odd, ""] },
    { side: "buy", symbol: "KO", id: odd, quantity: odd, time: odd },
    { annual: [{ period_end: odd }], symbol: "AB".repeat(20) },
  ];
  expect(flagged(`I bought KO. A${"ba".repeat(32)} is at $5.55.`, results.map(tool))).toEqual(["5.55"]);
});

test("a price that has not moved since an earlier answer or the last close is still the price", () => {
  const answer = "SPY is trading at $598.40.";
  const quote = tool({
    symbol: "SPY",
    price: "598.40",
    previous_close: "598.40",
    as_of: "2026-03-11T15:00:00.000Z",
  });
  const earlier = checkClaims(answer, [quote]).verified.map(
    (text): Evidence => ({ from: "verified", text, isEarlier: true }),
  );
  expect(flagged(answer, [...earlier, quote])).toEqual([]);
});

test("a figure is no slip for one of a far different size", () => {
  const refusal = tool({
    ...{ status: "rejected", symbol: "MSFT", quantity: "500" },
    reason: "Only $10000.00 in cash is available. The most that would pass is 24.19403617 MSFT ($10000.00).",
  });
  expect(flagged("The most shares that the available cash would buy is 24.19403617.", [refusal])).toEqual([]);
});
