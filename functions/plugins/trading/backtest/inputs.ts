import { inOneForm, z } from "../../../lib.ts";
import { dollarsInput, targetsInput } from "../inputs.ts";
import { ruleInput } from "./rule-input.ts";

const PERIODS = ["never", "monthly", "quarterly", "yearly"] as const;
export type Period = (typeof PERIODS)[number];

const PERIOD_NAMES: ReadonlyMap<string, Period> = new Map([
  ["none", "never"],
  ["month", "monthly"],
  ["quarter", "quarterly"],
  ["year", "yearly"],
  ["annual", "yearly"],
  ["annually", "yearly"],
]);

const rebalance = z.preprocess((given) => {
  const word = typeof given === "string" ? given.trim().toLowerCase() : undefined;
  return word === undefined ? given : (PERIOD_NAMES.get(word) ?? word);
}, z.enum(PERIODS));

/** A year alone means this day of it. */
const dateInput = (dayOfYear: string) =>
  z.preprocess(
    (given) => (/^\d{4}$/.test(String(given)) ? `${given}-${dayOfYear}` : given),
    z.iso.date("write a date as YYYY-MM-DD").refine((date) => date >= "1900", "use a date after 1900"),
  );

const dollars = dollarsInput.refine((amount) => Number(amount) >= 0, "use dollars of 0 or more");

/** It is strict, because a misspelt deposit or rule would give the result of another plan. */
export const backtestInput = z.strictObject({
  targets: targetsInput.describe("What to hold. What the weights leave stays in cash."),
  from: dateInput("01-01").describe("The first day, as YYYY-MM-DD."),
  to: dateInput("12-31").describe("The last day, at most 40 years later."),
  rebalance: rebalance.describe(
    "How often to trade back to the weights, invest new cash and check the rule.",
  ),
  cash: dollars.optional().describe("Dollars at the start; 10000 by default."),
  monthly_deposit: dollars.optional().describe("Dollars added in each later month."),
  rule: ruleInput.describe("Leave it out for fixed weights."),
});
export type BacktestInput = z.output<typeof backtestInput>;

const { shape } = backtestInput;

/** The same fields in fewer words. */
export const backtestForm = inOneForm(
  ({ rule, ...given }) => ({
    ...given,
    rule: rule && typeof rule === "object" ? JSON.stringify(rule) : rule,
  }),
  z.strictObject({
    targets: targetsInput.describe("What to hold"),
    from: shape.from.describe("YYYY-MM-DD"),
    to: shape.to.describe("YYYY-MM-DD"),
    rebalance: rebalance.describe("How often"),
    cash: dollars.optional().describe("Dollars at the start"),
    monthly_deposit: dollars.optional().describe("Dollars"),
    rule: z
      .string()
      .transform((words): unknown => words)
      .pipe(ruleInput)
      .optional()
      .describe('Only if asked: "200-day average" or "12-month momentum top 2"'),
  }),
);
