// The input fields that actions and tools share, so that both refuse the same things.
import { z } from "../../lib.ts";
import { decimal, priceText, sum, symbolInput, toQuantity, toSymbol } from "../market/index.ts";

export { symbolInput };

const NUMBER = /^-?(\d{1,15}(\.\d{0,40})?|\.\d{1,40})$/;

/** Accepts a JSON number too. The schema says only "string", because GPT importers mishandle a union. */
function numeric(pattern: RegExp, advice: string, convert: (text: string) => string) {
  const asText = (value: unknown) => {
    if (typeof value === "string") return value.trim().toLowerCase();
    return Number.isFinite(value) ? String(decimal(Number(value))) : value;
  };
  const checked = z.string(advice).refine((text) => pattern.test(text), advice);
  // A transform outside the preprocess would make zod's JSON Schema call the field optional.
  return z.preprocess(asText, checked.transform(convert));
}

/** Money may come with its sign, as in "$500". A quantity may not, since that would mean an amount. */
const money = (convert: (text: string) => string) =>
  z.preprocess(
    (value) => (typeof value === "string" ? value.trim().replace(/^(-?)\$/, "$1") : value),
    numeric(NUMBER, "use a plain number of at most 15 digits, such as 12.5", convert),
  );

export const dollarsInput = money((text) => String(decimal(text).round(2)));

/** Dollars that may be spent, or "any". */
export const budgetInput = z.preprocess(
  (value) => (typeof value === "string" ? value.trim().replace(/^\$|,(?=\d{3}(\D|$))/g, "") : value),
  numeric(/^(\d{1,15}(\.\d{0,40})?|any)$/, 'use dollars, such as 500, or "any"', (text) =>
    text === "any" ? text : String(decimal(text).round(2)),
  ),
);

export const priceInput = money((text) => priceText(text));

export const quantityInput = numeric(
  new RegExp(`${NUMBER.source}|^all$`),
  'use a plain number, or "all"',
  (text) => (text === "all" ? text : String(toQuantity(decimal(text)))),
);

export const percentInput = z.preprocess(
  (value) => (typeof value === "string" ? value.replace(/ ?%\s*$/, "") : value),
  numeric(NUMBER, "use a plain number: 10 is 10%", (text) => String(decimal(text).round(4))),
);

const expiry = z.union([z.enum(["day", "never"]), z.iso.date(), z.iso.datetime({ offset: true })]);

/** A time needs its zone, since the server's own would be a guess. */
export const expiresInput = z
  .string()
  .trim()
  .max(40)
  .transform((given) => (/^\d/.test(given) ? given : given.toLowerCase().replace(/^today$/, "day")))
  .refine(
    (given) => expiry.safeParse(given).success,
    'use "day", "never", a date as YYYY-MM-DD, or a time with its zone, such as 2026-03-02T18:00:00Z',
  );

const text = (maxLength: number) => z.string().trim().min(1).max(maxLength);

/** How many holdings earlier pages have listed. */
export const holdingsCursorInput = z.string().regex(/^\d{1,4}$/, "give the next_cursor of an earlier reply");

export const sideInput = z
  .preprocess((side) => (typeof side === "string" ? side.toLowerCase() : side), z.enum(["buy", "sell"]))
  .describe("Whether to buy or to sell");

export const rationaleInput = text(2000);
export const strategyInput = text(4000);

export const accountNameInput = text(60).refine(
  (name) => !/[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name),
  "use a name on one line",
);

const MAX_TARGETS = 50;
/** Thirds and sevenths, as a program or a person rounds them, may come to this much. */
const MOST_WEIGHT = 1.0005;
const FRACTION = "use a fraction from 0 to 1, such as 0.6 for 60%";

const weightInput = z.preprocess(
  (given) => (typeof given === "string" && NUMBER.test(given.trim()) ? Number(given) : given),
  z.number(FRACTION).min(0, FRACTION).max(1, FRACTION),
);

/** Target weights. Each symbol comes out as its ticker, once, and the weights add up to 1 at most. */
export const targetsInput = z
  .array(
    z.object({
      symbol: symbolInput.describe("The ticker"),
      weight: weightInput.describe("A fraction: 0.6 is 60%"),
    }),
  )
  .min(1, "list at least one symbol; a weight of 0 sells it")
  .max(MAX_TARGETS, `list at most ${MAX_TARGETS} symbols`)
  .transform((given, context) => {
    const targets = given.map(({ symbol, weight }) => ({ symbol: toSymbol(symbol) ?? symbol, weight }));
    const symbols = targets.map(({ symbol }) => symbol);
    const twice = symbols.find((symbol, index) => symbols.indexOf(symbol) !== index);
    if (twice) context.addIssue(`${twice} is listed twice; give it one weight`);
    const total = sum(targets.map(({ weight }) => weight));
    if (total.gt(MOST_WEIGHT)) context.addIssue(`the weights add up to ${total}, and the most is 1`);
    if (total.lte(1)) return targets;
    return targets.map(({ symbol, weight }) => ({
      symbol,
      weight: decimal(weight).div(total).round(12).toNumber(),
    }));
  });
