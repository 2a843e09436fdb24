// Works out one arithmetic expression. The library only parses it, so nothing in it can run as code.
import type jsep from "jsep";
import { BullpenError, onFirstUse } from "../../lib.ts";

const GROUPED = /(?<![\d.])\d{1,3}(?:,\d{3})+(?!\d)/g;
const SCALED = /(\d+(?:\.\d+)?) ?(%|thousand\b|[mb]illion\b|trillion\b)/gi;
const EXPONENTS: Record<string, number> = { "%": -2, thousand: 3, million: 6, billion: 9, trillion: 12 };

const OPERATORS = new Map<string, (a: number, b: number) => number>([
  ["+", (a, b) => a + b],
  ["-", (a, b) => a - b],
  ["*", (a, b) => a * b],
  ["/", (a, b) => a / b],
  ["**", (a, b) => a ** b],
]);
const sum = (...values: number[]) => values.reduce((total, value) => total + value, 0);
const FUNCTIONS = new Map<string, [most: number, (...values: number[]) => number]>([
  ["abs", [1, Math.abs]],
  ["sqrt", [1, Math.sqrt]],
  ["ln", [1, Math.log]],
  ["exp", [1, Math.exp]],
  ["floor", [1, Math.floor]],
  ["ceil", [1, Math.ceil]],
  ["round", [2, (value, digits = 0) => Math.round(value * 10 ** digits) / 10 ** digits]],
  ["min", [Number.POSITIVE_INFINITY, Math.min]],
  ["max", [Number.POSITIVE_INFINITY, Math.max]],
  ["sum", [Number.POSITIVE_INFINITY, sum]],
  ["mean", [Number.POSITIVE_INFINITY, (...values) => sum(...values) / values.length]],
]);
/** The parser drops brackets, and binds a minus before a power. As calls they stay, so -2^2 differs from (-2)^2. */
const BRACKETS = "_";

const parser = onFirstUse(async () => (await import("jsep")).default);
const refusal = (message: string) => new BullpenError("bad_arguments", message);
const notArithmetic = () =>
  refusal(`Use only numbers, + - * / ^ ( ) and ${[...FUNCTIONS.keys()].join(", ")}, as in (12.5 - 10) / 10.`);

/** An expression as people write it, with "$", "1,200", "5%" or "×", in the parser's terms. */
function plain(expression: string): string {
  return expression
    .replace(/[$€£]|=\s*$/g, "")
    .replace(GROUPED, (digits) => digits.replaceAll(",", ""))
    .replace(SCALED, (_, digits, word) => `${digits}e${EXPONENTS[word.toLowerCase()]}`)
    .replace(/×|(?<![a-z])x(?![a-z])/g, "*")
    .replaceAll("÷", "/")
    .replaceAll("−", "-")
    .replaceAll("^", "**")
    .replace(/(?<![a-z] ?)\(/gi, `${BRACKETS}(`);
}

/** The numbers that an expression is made from, as it writes them. */
export const numbersIn = (expression: string): string[] =>
  plain(expression).match(/(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?/gi) ?? [];

export async function evaluate(expression: string): Promise<number> {
  if (/(?:min|max|sum|mean|round) ?\(/i.test(expression) && expression.search(GROUPED) >= 0)
    throw refusal("Write numbers without commas, and put a space after each comma between them.");
  if (/%\s*[\d(]|[\d)]\s*[-+]\s*[\d.]+ ?%\s*(?:$|[-+])/.test(expression))
    throw refusal("Write a percentage as a factor, as in 200 * 1.05 or 200 * 5%.");
  const parse = await parser();
  let tree: jsep.Expression;
  try {
    tree = parse(plain(expression));
  } catch {
    throw notArithmetic();
  }
  // Twelve digits hide the noise of binary fractions, so 0.1 + 0.2 is 0.3. Large amounts keep their cents.
  const value = worthOf(tree);
  return Number(value.toPrecision(Math.abs(value) < 1e9 ? 12 : 15));
}

function worthOf(tree: jsep.Expression): number {
  const value = stepOf(tree as jsep.CoreExpression);
  if (Number.isFinite(value)) return value;
  throw refusal("It has no value: it divides by zero, takes the root of a negative number, or is too large.");
}

function stepOf(node: jsep.CoreExpression): number {
  if (node.type === "Literal" && typeof node.value === "number") return node.value;
  if (node.type === "UnaryExpression" && /^[-+]$/.test(node.operator))
    return (node.operator === "-" ? -1 : 1) * worthOf(node.argument);
  if (node.type === "BinaryExpression") {
    const left = node.left as jsep.CoreExpression;
    if (node.operator === "**" && left.type === "UnaryExpression")
      return stepOf({ ...left, argument: { ...node, left: left.argument } });
    const operate = OPERATORS.get(node.operator);
    if (operate) return operate(worthOf(left), worthOf(node.right));
  }
  if (node.type === "CallExpression" && node.arguments.length > 0) {
    const name = String(node.callee.name).toLowerCase();
    const [most = 0, apply] = (name === BRACKETS ? [1, sum] : FUNCTIONS.get(name)) ?? [];
    if (apply && node.arguments.length <= most) return apply(...node.arguments.map(worthOf));
  }
  throw notArithmetic();
}
