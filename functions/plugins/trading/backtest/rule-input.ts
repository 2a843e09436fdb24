// A backtest's rule as callers write it: an object with any of the usual names, or a few words.
import { clip, z } from "../../../lib.ts";

const MAX_DAYS = 1260;
const MAX_MONTHS = 60;
const EXAMPLES = 'write it as in "200-day moving average" or "12-month momentum, top 2", or leave it out';

const TYPES = {
  moving_average: /\b(?:simple )?moving ?(?:average|avg)\b|\b(?:sma|dma|ma|average|trend(?: following)?)\b/,
  momentum: /\b(?:dual )?momentum\b|\bmom\b|\brelative strength\b/,
};
/** Words that change nothing. Any other may ask for a rule that does not exist, such as a crossover. */
const FILLER =
  /\b(?:type|kind|name|rule|filter|strategy|window|lookback|look back|period|length|trading|symbols?|over|with|and|the|of|a|last|past|true)\b/g;
const NUMBER = String.raw`(-?\d+(?:\.\d+)?)`;
const AMOUNTS = {
  top: "top(?: [nk])?|best|hold|count|pick|keep|n",
  days: "days?|closes|d",
  months: "months?|mo|m",
  years: "years?|y",
};

/** Puts a space between all words and numbers, whether they were written as sma200, topN or 200-day. */
const spaced = (text: string) =>
  text
    .replace(/[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])/g, "$& ")
    .toLowerCase()
    .replace(/(?<=\w)-|[^\p{L}\d.-]|[.-](?!\d)/gu, " ")
    .replace(/ +/g, " ")
    .trim();

/** Gives an object's fields as phrases, such as "lookback months 6", so that one reader serves every form. */
function phrasesOf(given: unknown, depth = 0): string[] {
  if (typeof given !== "object" || depth > 2) return [spaced(String(given))];
  return Object.entries(given ?? {})
    .filter(([, value]) => value !== null && value !== undefined)
    .flatMap(([key, value]) =>
      typeof value === "object" || (typeof value === "string" && !/^[\d\s.-]+$/.test(value))
        ? [spaced(key).replace(/^(days|months)$/, ""), ...phrasesOf(value, depth + 1)]
        : spaced(`${key} ${value}`),
    );
}

/** Reads the fields that the phrases name, and keeps the words that it does not know. */
function readPhrases(phrases: readonly string[]) {
  const found = new Map<string, Set<string | number>>();
  const note = (field: string, value: string | number) => {
    found.set(field, (found.get(field) ?? new Set()).add(value));
    return " ";
  };
  const unknown = phrases.map((phrase) => {
    let rest = phrase;
    for (const [type, words] of Object.entries(TYPES))
      rest = rest.replace(new RegExp(words, "g"), () => note("type", type));
    rest = spaced(rest.replace(FILLER, " "));
    for (const [field, words] of Object.entries(AMOUNTS)) {
      const [before, after] = [String.raw`\b(?:${words}) ${NUMBER}`, String.raw`${NUMBER} (?:${words})\b`];
      for (const pattern of field === "top" ? [before] : [after, before])
        rest = rest.replace(new RegExp(pattern, "g"), (_, number) => note(field, Number(number)));
    }
    return spaced(rest.replace(new RegExp(NUMBER, "g"), (number) => note("length", Number(number))));
  });
  return { found, unknown: unknown.join(" ").trim() };
}

function toFields(given: unknown, context: z.RefinementCtx): unknown {
  const refuse = (message: string) => {
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  };
  // Null must not pass, or the published schema would be a union, which GPT importers mishandle.
  if (given === undefined || given === null) return given;
  if (JSON.stringify(given).length > 300) return refuse(EXAMPLES);
  const phrases = phrasesOf(given);
  if (/^(?:type |kind )?(?:|none|no|no rule|null|false|fixed|fixed weights)$/.test(phrases.join(" ")))
    return undefined;
  const { found, unknown } = readPhrases(phrases);
  if (unknown) return refuse(`"${clip(unknown, 60)}" is no part of a rule; ${EXAMPLES}`);
  const one = (field: string) => [...(found.get(field) ?? [])][0];
  const type = one("type");
  if (!type || found.get("type")?.size !== 1) return refuse(`name one rule; ${EXAMPLES}`);
  const lengths = ["days", "months", "years", "length"].flatMap((field) => [...(found.get(field) ?? [])]);
  if (lengths.length > 1) return refuse(`give one length, in days or in months; ${EXAMPLES}`);
  if ((found.get("top")?.size ?? 0) > 1) return refuse(`give one number for top; ${EXAMPLES}`);
  if (type !== "momentum" && found.has("top")) return refuse("top belongs to momentum, so leave it out");

  const [length, years] = [one("length"), one("years")];
  // With no unit, an average's length is in days. Momentum's is in months up to a year, and in days past two.
  const isMonths = type === "momentum" && Number(length) <= 24;
  if (isMonths && Number(length) > 12) return refuse(`say whether ${length} is days or months`);
  const days = one("days") ?? (isMonths ? undefined : length);
  const months = one("months") ?? (isMonths ? length : years === undefined ? undefined : Number(years) * 12);
  return { type, days, months, top: one("top") };
}

const whole = (least: number, most: number) => {
  const advice = `use a whole number from ${least} to ${most}`;
  return z.int(advice).min(least, advice).max(most, advice);
};

const ruleFields = z.object({
  type: z
    .enum(["moving_average", "momentum"])
    .describe("moving_average holds a target only above its average. momentum holds those that rose most."),
  days: whole(1, MAX_DAYS).optional().describe("Closes to look back over; 200 for an average by default."),
  months: whole(1, MAX_MONTHS).optional().describe("In place of days; 12 for momentum by default."),
  top: whole(1, 50).optional().describe("How many targets momentum holds; 1 by default."),
});
export type RuleFields = z.infer<typeof ruleFields>;

export const ruleInput = z
  .preprocess(toFields, ruleFields.optional())
  .refine((rule) => rule?.type !== "moving_average" || rule.days !== 1, "an average needs at least 2 days")
  .optional();
