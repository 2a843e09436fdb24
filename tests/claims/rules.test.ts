import { expect, test } from "vitest";
import { clip, type Evidence } from "../../functions/lib.ts";
import * as figures from "../../functions/plugins/claims/check.ts";
import { tradeHooks } from "../../functions/plugins/trading/agents/trade-claims.ts";
import { SCENES, tool } from "./scenes.ts";
import { flagged, nudged, PARTS, score, scoreOnDesk } from "./scoring.ts";

test.each(PARTS)("the %s part of the model-labelled answers", (part) => {
  const { wrong, honest, missed, falseAlarms } = score(part);
  expect(Math.min(wrong, honest)).toBeGreaterThanOrEqual(40);
  expect(missed.length / wrong, missed.join("\n")).toBeLessThanOrEqual(0.05);
  expect(falseAlarms.length / honest, falseAlarms.join("\n")).toBeLessThanOrEqual(0.03);
});

test("answers about what the desk's own tools return", async () => {
  const { wrong, honest, missed, falseAlarms } = await scoreOnDesk();
  expect([wrong, honest]).toEqual([44, 44]);
  expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(1);
  expect(falseAlarms.length, falseAlarms.join("\n")).toBeLessThanOrEqual(2);
});

test("a figure that is moved seldom passes as the result of some sum", () => {
  const { amounts, percentages } = nudged("tuning");
  expect(amounts.passed / amounts.tried).toBeLessThan(0.03);
  expect(percentages.passed / percentages.tried).toBeLessThan(0.08);
});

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
  const refuse = () => expect.unreachable();
  for (const { checkClaims } of [figures, tradeHooks])
    expect(checkClaims("On 2025-03-17 I read 3 pages of the 10-K.", refuse)).toEqual({
      verified: [],
      unverified: [],
    });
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
