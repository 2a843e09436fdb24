import { expect, test } from "vitest";
import type { Evidence, ToolContext } from "../../functions/lib.ts";
import { calculate } from "../../functions/plugins/claims/index.ts";
import { SCENES } from "./scenes.ts";
import { flagged } from "./scoring.ts";

const run = async (input: unknown) =>
  (await calculate.run(calculate.input.parse(input), {} as ToolContext)) as {
    value?: number;
    error?: string;
  }[];

test.each<[string, number | RegExp]>([
  ["0.1 + 0.2", 0.3],
  ["$10,000 - 3 × 244.60 =", 9266.2],
  ["200 * 5%", 10],
  ["(2 + 3) x 4 ÷ 8", 2.5],
  ["-2^2 + (-2)^2 + 2^3^2", 512],
  ["1.5 billion / 3 million", 500],
  ["416161000000.25 + 1", 416161000001.25],
  ["round(mean(1, 2, 4), 2) + max(1, sqrt(16))", 6.33],
  ["max(100,200)", /without commas/],
  ["200 + 5%", /as a factor/],
  ["7 % 2", /as a factor/],
  ["1,5 + 2", /only numbers/],
  ["1 / (2 - 2)", /divides by zero/],
  ["9^9^9", /too large/],
  ["price * 2", /only numbers/],
  ["constructor(1)", /only numbers/],
  ["'a'.length", /only numbers/],
  ["(1 + 2", /only numbers/],
  [`${"(".repeat(249)}1${")".repeat(249)}`, 1],
])("%.40s", async (expression, expected) => {
  const [result] = await run({ expression });
  if (typeof expected === "number") expect(result?.value).toBe(expected);
  else expect(result?.error).toMatch(expected);
});

test("one bad expression spoils no other, and too many or too long are refused", async () => {
  expect(await run({ expressions: ["1 +", "2 * 2"] })).toMatchObject([
    { error: expect.any(String) },
    { value: 4 },
  ]);
  await expect(run({ expressions: Array(21).fill("1") })).rejects.toThrow();
  await expect(run({ expressions: ["1+".repeat(251)] })).rejects.toThrow();
});

test.each<[string[], string, string[]]>([
  [["((416161 / 383285) ^ (1 / 2) - 1) * 100"], "Apple's sales compounded at 4.2005%.", []],
  [["(416.161 + 391.035 + 383.285) / 3"], "Apple averaged $396.827 billion.", []],
  [["244.6 * 7.46", "1824.716 / 12 + 5"], "That gives $157.06.", []],
  [["244.6 * 7.46 / 12 + 5"], "Microsoft is at $157.06.", ["157.06"]],
  [["181.37"], "It is $181.37.", ["181.37"]],
  [["244.6 - 63.23"], "It is $181.37.", ["181.37"]],
  [["181.37 * 1", "181.37 * 2"], "It is $362.74.", ["362.74"]],
  [["7 * 100 + 7 * 10 + 7"], "The target is $777.", ["777"]],
])("after %j, %s", async (expressions, answer, expected) => {
  const call = { name: "calculate", arguments: JSON.stringify({ expressions }) };
  const result: Evidence = { from: "tool", text: JSON.stringify(await run({ expressions })), call };
  expect(flagged(answer, [...SCENES.companies, result])).toEqual(expected);
});
