import { BullpenError, defineTool, type Evidence, inOneForm, jsonOrText, z } from "../../lib.ts";
import { evaluate, numbersIn } from "./expression.ts";
import type { Fact } from "./facts.ts";
import { lastDigitOf } from "./figures.ts";
import { recordsIn } from "./records.ts";

const MAX_EXPRESSIONS = 20;
const MAX_LENGTH = 500;
/** Beside whole numbers up to 12 and powers of ten: a quarter, a half, and the lengths of days, months and years. */
const CONSTANTS = new Set([0.25, 0.5, 24, 30, 52, 60, 252, 360, 365, 365.25]);
/** A model may write 416,161 million as 416161 or as 416.161. */
const SCALES = [1, 1e3, 1e6, 1e9, 1e12];

export const calculate = defineTool({
  name: "calculate",
  description: "Works out arithmetic on figures from your results.",
  input: inOneForm(
    ({ expression, expressions = expression }) => ({
      expressions: typeof expressions === "string" ? [expressions] : expressions,
    }),
    z.object({
      expressions: z
        .array(z.string().trim().min(1).max(MAX_LENGTH))
        .min(1)
        .max(MAX_EXPRESSIONS)
        .describe("Numbers with + - * / ^ ( ), such as (12.5 - 10) / 10"),
    }),
  ),
  run: ({ expressions }) =>
    Promise.all(
      expressions.map(async (expression) => {
        try {
          return { expression, value: await evaluate(expression) };
        } catch (error) {
          if (!(error instanceof BullpenError)) throw error;
          return { expression, error: error.message };
        }
      }),
    ),
});

/**
 * The results of a call that count as evidence. Each input must be a known fact or a plain constant, and at least
 * one a fact, or a model could turn any invention into evidence by multiplying it by one.
 */
export function calculatedFacts(source: Evidence, known: readonly Fact[]): Fact[] {
  const expressions = calculate.input.safeParse(jsonOrText(source.call?.arguments)).data?.expressions ?? [];
  const facts: Fact[] = [];
  for (const [index, { value }] of recordsIn(source).entries()) {
    const written = numbersIn(expressions[index] ?? "");
    const variables = written.filter((text) => !isConstant(Number(text)));
    const candidates = [...known, ...facts];
    // With constants alone, as in 3 * 100, the user or a tool must have given every one.
    const inputs = (variables.length ? variables : written).map((text) => factBehind(text, candidates));
    if (typeof value !== "number" || inputs.length === 0 || !inputs.every((input) => input !== undefined))
      continue;
    const subjects = [...new Set(inputs.flatMap(({ fact }) => fact.about().subjects))];
    const about = () => ({ subjects, measures: [], wording: new Map(), slot: "calculated" });
    const scales = [...new Set([1, ...inputs.map(({ scale }) => scale)])];
    const size = Math.abs(value);
    facts.push(
      { value: size, unit: "number", scales, source, about },
      { value: size, unit: "percent", scales: [1, 100], source, about },
    );
  }
  return facts;
}

const isConstant = (value: number) =>
  (Number.isInteger(value) && value > 0 && value <= 12) ||
  Number.isInteger(Math.log10(value)) ||
  CONSTANTS.has(value);

/** The fact that an input is, or is rounded from, and the scale that the input leaves out. */
function factBehind(text: string, facts: readonly Fact[]): { fact: Fact; scale: number } | undefined {
  const [digits = "", exponent = "0"] = text.toLowerCase().split("e");
  const input = Number(text);
  // Rounding to one or two digits would let a long page back almost any number.
  const slack =
    Math.min(lastDigitOf({ digits, scale: 10 ** Number(exponent) }) / 2, input * 0.005) * 1.000001;
  const is = (value: number) => Math.abs(value - input) <= slack;
  const isRate = ({ value }: Fact) =>
    [value, value / 100].some(is) ||
    [100 + value, 100 - value].some((whole) => Math.abs(whole / 100 - input) < 1e-4);
  for (const scale of SCALES) {
    const fact = facts.findLast((one) =>
      one.unit === "percent" ? isRate(one) : one.scales.some((own) => is((one.value * own) / scale)),
    );
    if (fact) return { fact, scale: scale > 1 ? scale : fact.unit === "percent" ? 1 : (fact.scales[0] ?? 1) };
  }
  return undefined;
}
