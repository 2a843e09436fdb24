// Finds the numbers in a line of text, and says which values each could have been rounded from.
import { DATES } from "./times.ts";

/** A `count` stands before the thing that it counts. A `number` has no unit, and may be any of the others. */
export type Unit = "money" | "percent" | "count" | "number";

export interface Figure {
  /** As it was written, without its sign and currency. */
  text: string;
  digits: string;
  start: number;
  end: number;
  /** Without its sign, and times its own scale word. */
  value: number;
  /** What a word such as "million" multiplied it by. */
  scale: number;
  unit: Unit;
  currency: string | undefined;
  /** 0 if none is written. */
  sign: number;
}

export interface Range {
  low: number;
  high: number;
}

const SCALES: Record<string, number> = { th: 1e3, k: 1e3, lakh: 1e5, m: 1e6, cr: 1e7, b: 1e9, t: 1e12 };
const CURRENCIES: [sign: string, names: RegExp][] = [
  ["R$", /R\$|BRL|reais/i],
  ["$", /\$|usd|dollar/i],
  ["€", /eur|€/i],
  ["£", /gbp|£|pound/i],
  ["¥", /jpy|cny|rmb|yen|yuan|¥/i],
  ["₩", /krw|₩|won/i],
  ["₹", /inr|₹|rs|rupee/i],
  ["CHF", /chf|franc/i],
  ["kr", /sek|dkk|nok|kron/i],
  ["R", /zar|rand|^R$/i],
];
export const CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|TWD|HKD|DKK|SEK|NOK|INR|KRW|BRL|ZAR";
const DIGITS = [
  String.raw`\d{1,3}(?:[,'’]\d{3}){1,6}(?:\.\d{1,12})?`,
  // Many European reports group with spaces and have a decimal comma. That shows in a cell, or beside a unit.
  String.raw`(?<=\| [-−(]?|(?:${CODES}) [-−]?)\d{1,3}(?: \d{3}){1,4}(?![.,]?\d)`,
  String.raw`(?<=\| [-−(]?)\d{1,3},\d\d?(?=\)? *(?:\||$))|\d{1,3},\d\d?(?= ?%| [mb]illion)`,
  String.raw`\d{1,20}(?:\.\d{1,12})?|(?<=\$)\.\d\d`,
].join("|");
const FIGURES = new RegExp(
  [
    // The digits in a date, a time or a page's number are no figures.
    String.raw`${DATES}|\b\d\d?:\d\d(?::\d\d)?|\b\d\d?\.\d\d ?[ap]\.?m\b|\b(?:[Pp]ages?|passage|Note|Item) \d+|\b\d{1,5} pages`,
    String.raw`|(?<![\w.#/]|\d,)((?<![%\d])[-+−–](?=\S))?((?:US|NT|HK|[ACRS])?[$€£¥₩₹] ?|(?:${CODES}|Rs\.?) ?|R(?=\d[\d.,]*\d))?`,
    String.raw`([-+−]|(?<=[$€£¥])\((?=[\d,.]+\)))?((${DIGITS})(?:(?<=[$€£¥]\([\d,.]+)\))?`,
    "([ -]?(?:[Tt]housand|(?:[MBmb]|[Tt]r)illion|crore|lakh)| ?(?:[MBTmbt]n|[mb]ln|MM|BN)|[KMBTkmbt]| [MB](?![&/-]))?",
    "( ?%| ?per ?cent(?:age points?)?| ?(?:pp|bps|basis points?))?)",
    String.raw`(?: ?(${CODES}|[Dd]ollars?|[Ee]uros?|yen|yuan|won|rupees|francs|kronor|kroner|reais|rand|cents))?(?![\w]|[.,/]\d)`,
  ].join(""),
  "g",
);
const YEAR = /^(?:19[5-9]\d|20(?!00)[0-4]\d)$/;
const COUNTED =
  /^ ?[×*]|^ (?!(?:a|and|as|at|but|by|each|for|from|i[fns]|o[fnr]|per|so|to|vs|was|with|now|today)\b)[a-z]/i;

const NUMBER_WORDS = "one two three four five six seven eight nine ten eleven twelve".split(" ");
/** The pattern of a number of things, in digits or as a word. */
export const COUNT = String.raw`\d[\d,]*(?:\.\d+)?|${NUMBER_WORDS.join("|")}`;

export const countOf = (written: string) =>
  NUMBER_WORDS.indexOf(written.toLowerCase()) + 1 || Number(written.replaceAll(",", ""));

export const scaleOf = (word = "") => SCALES[/th|lakh|cr|[kmbt]/.exec(word.toLowerCase())?.[0] ?? ""] ?? 1;

/** One sign for all the ways to name a currency. Other currencies keep their code. */
export const currencyOf = (name: string) =>
  /^(?:(?:NT|HK|[ACS])\$|[CA][AU]D)/i.test(name)
    ? undefined
    : (CURRENCIES.find(([, names]) => names.test(name.trim()))?.[0] ?? name.trim().toUpperCase());

export function figuresIn(line: string): Figure[] {
  const figures: Figure[] = [];
  if (!/\d/.test(line)) return figures;
  for (const match of line.matchAll(FIGURES)) {
    const [whole, outerSign, before, innerSign, text, written, scaleWord, percent, after] = match;
    if (!text || !written) continue;
    const digits = written.replace(/,(?=\d\d?$)/, ".").replace(/['’ ]/g, ",");
    const [start, end] = [match.index, match.index + whole.length];
    const money = before ?? after;
    const isBare = !money && !percent && !scaleWord;
    // A year, or part of a name such as "10-K" or "52-week".
    if (isBare && (YEAR.test(digits) || /^-[a-z]/i.test(line.slice(end, end + 2)))) continue;
    const isHundredths = /^cents/i.test(after ?? "") || /b/i.test(percent ?? "");
    const scale = isHundredths ? 0.01 : scaleOf(scaleWord);
    const isCount = !/\.\d\d$/.test(digits) && !scaleWord && COUNTED.test(line.slice(end, end + 8));
    // The dash in "17%-19%" is no sign.
    const sign = /[%\d]/.test(line[start - 1] ?? "") ? undefined : (outerSign ?? innerSign);
    figures.push({
      text,
      digits,
      start,
      end,
      value: Number(digits.replaceAll(",", "")) * scale,
      scale,
      unit: percent ? "percent" : money ? "money" : isCount ? "count" : "number",
      currency: money && !isHundredths ? currencyOf(money) : undefined,
      sign: sign ? (sign === "+" ? 1 : -1) : 0,
    });
  }
  return figures;
}

const ABOUT = /(?:about|around|roughly|near(?:ly)?|almost|approx\w*\.?|close to|some|[~≈])\W*$/i;
const AT_LEAST = /(?:over|above|more than|at least|exceed\w*|top(?:s|ped)|north of|>)\W*$/i;
const AT_MOST = /(?:under|below|less than|shy of|<)\W*$/i;

/** What one in a figure's last digit is worth. */
export const lastDigitOf = ({ digits, scale }: Pick<Figure, "digits" | "scale">) =>
  10 ** -(digits.split(".")[1]?.length ?? 0) * scale;

/**
 * A figure may be rounded at its last digit, and an amount may also be cut there. A round one such as 96,000
 * may be a little further off, and further still after a word such as "about" or "over".
 */
export function rangeOf(figure: Figure, wordsBefore: string): Range {
  const { value, digits, unit } = figure;
  const lastDigit = lastDigitOf(figure);
  const zeros = digits.includes(".") ? 0 : (/0*$/.exec(digits.replaceAll(",", ""))?.[0].length ?? 0);
  const roundStep = lastDigit * 10 ** zeros;
  const [atLeast, atMost] = [AT_LEAST.test(wordsBefore), AT_MOST.test(wordsBefore)];
  const isHedged = atLeast || atMost || ABOUT.test(wordsBefore);
  const roundness = Math.min(roundStep / 2, value * (isHedged ? 0.05 : 0.005));
  const margin = Math.max(lastDigit / 2, roundness, isHedged ? value * 0.002 : 0) * 1.000001;
  const bound = Math.min(roundStep, value * 0.25);
  const cut = unit === "percent" ? 0 : lastDigit * 0.999999;
  return {
    low: value - Math.max(margin, atMost ? bound : 0),
    high: value + Math.max(margin, cut, atLeast ? bound : 0),
  };
}

export const covers = ({ low, high }: Range, value: number) => value >= low && value <= high;
