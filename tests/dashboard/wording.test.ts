import { expect, test } from "vitest";
import { z } from "zod";
import { describeIssues } from "../../functions/core/errors.ts";
import { dollars, moment, percent, plural, priceTime, signedPercent } from "../../functions/ui/format.ts";
import { plainly, refusalsIn } from "../../functions/ui/refusals.ts";

test("each of the validator's messages becomes a sentence for its field", () => {
  const cases: [z.ZodType, unknown, string][] = [
    [z.string().min(1), "", "Fill this in."],
    [z.string(), undefined, "Fill this in."],
    [z.string().min(12), "a", "Use at least 12 characters."],
    [z.string().max(1000), "a".repeat(1001), "Use at most 1,000 characters."],
    [z.number().positive(), 0, "Use more than 0."],
    [z.number().min(0.5), 0, "Use 0.5 or more."],
    [z.number().max(1), 2, "Use 1 or less."],
    [z.int(), 1.5, "Use a whole number."],
    [z.array(z.string()).max(1), ["a", "b"], "Give at most 1."],
    [z.array(z.number()), ["a"], "Use a number."],
    [z.enum(["a", "b"]), "c", "Choose one of the options."],
    [z.iso.date(), "2027-02-30", "Use a real date."],
    [z.url(), "x", "Use a whole address, starting with https://."],
    [z.string().regex(/a/), "b", "This is not in a form that can be used."],
  ];
  for (const [schema, value, text] of cases) {
    const { error } = z.object({ max_order: schema, note: z.string() }).safeParse({ max_order: value });
    expect(refusalsIn(describeIssues(error!))).toEqual([
      { field: "max_order", text },
      { field: "note", text: "Fill this in." },
    ]);
  }
});

test("fields' names and ISO times are reworded, and addresses, settings and quoted names are not", () => {
  expect(plainly("give limit_price by 2027-01-05T14:30:00.000Z")).toBe(
    `Give limit price by ${moment("2027-01-05T14:30Z")}.`,
  );
  const kept = 'See https://ntfy.sh/my_topic, BULLPEN_URL and "my_kids".';
  expect(plainly(kept)).toBe(kept);
});

test("no zero has a sign, one share is singular, a time has its zone, and a date stays that date", () => {
  expect([percent(-0.0001), signedPercent("-0.00001"), dollars("-0.001")]).toEqual([
    "0.0%",
    "0.00%",
    "$0.00",
  ]);
  expect([plural("1.000", "share"), plural("1.5", "share")]).toEqual(["1 share", "1.5 shares"]);
  expect(moment("2020-07-01T00:00:00Z", "America/New_York")).toMatch(/^Jun 30, 2020, 8:00\sPM EDT$/);
  expect([moment("2020-07-01", "America/New_York"), priceTime("2020-07-01T00:00:00.000Z")]).toEqual([
    "Jul 1, 2020",
    "Jul 1, 2020",
  ]);
});
