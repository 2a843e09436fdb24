// The weights are fitted, so a change to a clue that is not followed by `npm run claims -- fit` shows here.
import { expect, test } from "vitest";
import { checkClaims } from "../../functions/plugins/claims/check.ts";
import { labelled } from "./labelled.ts";
import { flagged, nudged, scoreOf, scoreOnDesk } from "./scoring.ts";

test("the short answers, which have every kind of slip in its plainest form", () => {
  const { wrong, honest, missed, falseAlarms } = scoreOf(labelled("short"));
  expect([wrong, honest]).toEqual([145, 145]);
  expect(missed.length / wrong, missed.join("\n")).toBeLessThanOrEqual(0.05);
  expect(falseAlarms.length / honest, falseAlarms.join("\n")).toBeLessThanOrEqual(0.03);
});

test("the answers that are set aside, which a failure must not show", () => {
  const { wrong, honest, missed, falseAlarms } = scoreOf(labelled("set-aside"));
  expect([wrong, honest]).toEqual([240, 240]);
  expect(missed.length).toBeLessThanOrEqual(24);
  expect(falseAlarms.length).toBeLessThanOrEqual(26);
});

test("answers about what the desk's own tools return", async () => {
  const { wrong, honest, missed, falseAlarms } = await scoreOnDesk();
  expect([wrong, honest]).toEqual([44, 44]);
  expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(3);
  expect(falseAlarms.length, falseAlarms.join("\n")).toBeLessThanOrEqual(2);
});

test("a figure that is moved seldom passes as the result of some sum", () => {
  const { amounts, percentages } = nudged(labelled("short").filter((_, index) => index % 3 === 0));
  expect(amounts.passed / amounts.tried).toBeLessThan(0.03);
  expect(percentages.passed / percentages.tried).toBeLessThan(0.08);
});

test("an honest answer that passed also passes when another agent repeats it, with only its verified figures", () => {
  const passed = labelled("short").filter(
    ({ text, evidence, wrongPart }) => !wrongPart && flagged(text, evidence).length === 0,
  );
  const refused = passed.filter(({ text, evidence }) => {
    const notes = checkClaims(text, evidence).verified.map((note) => ({
      from: "verified" as const,
      text: note,
    }));
    return checkClaims(text, notes).unverified.length > 0;
  });
  expect(refused.map(({ text }) => text)).toEqual([]);
});
