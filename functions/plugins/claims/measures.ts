// What a figure measures, and which way it points. The same words are looked for in a sentence and in a field's name.
import { LRUCache } from "lru-cache";

/** A vague word stands for several measures. Where two phrases begin at one place, the first in this list wins. */
const MEASURES: [words: string, measures: string][] = [
  [String.raw`eps|(?:earnings|income|profit|loss) per (?:\w+ ){0,2}share`, "eps"],
  [String.raw`(?:a|per)(?: \w+)? share`, "eps price dividend"],
  ["p/?e(?: ratio)?|price[- ]to[- ]earnings|(?:times|x) (?:trailing )?earnings", "price-to-earnings"],
  ["p/s|price[- ]to[- ]sales|(?:times|x) (?:sales|revenues?)", "price-to-sales"],
  ["p/b|price[- ]to[- ]book|(?:times|x) book", "price-to-book"],
  ["cost of (?:sales|revenues?|goods)", "expense"],
  ["(?:net )?(?:revenues?|sales)|turnover|top line", "revenue"],
  ["gross (?:profit|margin)s?", "gross"],
  ["operating (?:income|profit|margin|loss|earnings)s?|income from operations", "operating"],
  ["net (?:income|earnings|(?:profit )?margins?)|bottom line", "net"],
  ["margins?", "net operating gross free-cash"],
  ["profits?|loss(?:es)?", "net operating gross eps gain year-gain"],
  ["earn(?:ed|s)", "net operating eps gain year-gain dividend revenue"],
  ["free cash flows?|fcf", "free-cash"],
  [String.raw`operating cash flows?|cash (?:\w+ ){1,2}operat\w+`, "operating-cash"],
  ["cash flows?", "free-cash operating-cash"],
  ["capex|capital (?:expenditure|spending)s?|purchases? of property", "capex"],
  ["cash", "cash"],
  ["(?:total|final) value|net worth|paid in$", "worth"],
  ["debt", "debt"],
  ["assets", "assets"],
  ["liabilities", "liabilities"],
  ["dividends?", "dividend"],
  [String.raw`market cap\w*`, "capitalisation"],
  // A semicolon stands where the figure was.
  ["cagr|(?:annuali[sz]ed|yearly) returns?|(?:return|compound)\\w*[a-z ]{0,20}; +(?:a|per) year", "cagr"],
  ["(?:total|cumulative) returns?", "gain"],
  ["returns? (?:percent )?by year", "year-gain"],
  ["drawdowns?|(?:deepest|worst) (?:fall|drop|decline)", "drawdown"],
  ["volatility", "volatility"],
  ["sharpe", "sharpe"],
  ["beta", "beta"],
  ["(?:sma|ma) 50|50[- ]day", "average-50"],
  ["(?:sma|ma) 200|200[- ]day", "average-200"],
  ["(?:52[- ]week|year(?:'s|ly)?) high", "high"],
  ["(?:52[- ]week|year(?:'s|ly)?) low", "low"],
  ["high(?:est|s)?|peak(?:ed)?", "high price"],
  ["low(?:est|s)?", "low price"],
  ["prices?|priced|clos(?:es?|ed|ing)(?! to)|quoted?|trad(?:es|ing) at", "price"],
];
const ANY_MEASURE = new RegExp(
  String.raw`\b(?:${MEASURES.map(([words]) => `(${words})`).join("|")})\b`,
  "gi",
);
/** A result repeats a few field names thousands of times. */
const remembered = new LRUCache<string, string[]>({ max: 500, memoMethod: findMeasures });
const MAX_REMEMBERED_LENGTH = 40;
const PRICES = new Set(["price", "high", "low", "average-50", "average-200"]);

/** The measures that some words name. In "revenue per share" or "sales hit a high", the figure may be either. */
export function measuresIn(words: string): string[] {
  return words.length > MAX_REMEMBERED_LENGTH ? findMeasures(words) : remembered.memo(words);
}

function findMeasures(words: string): string[] {
  const found = [...words.matchAll(ANY_MEASURE)].flatMap((match) => {
    const index = match.findIndex((group, position) => position > 0 && group !== undefined);
    return MEASURES[index - 1]?.[1].split(" ") ?? [];
  });
  return [...new Set(found)];
}

/** Words that name no known measure may mean any. */
export const mayBeSame = (one: readonly string[], other: readonly string[]) =>
  one.length === 0 || other.length === 0 || shareMeasure(one, other);

export const shareMeasure = (one: readonly string[], other: readonly string[]) =>
  one.some((measure) => other.includes(measure));

/** A price can be compared with its high or its average, though it is neither. */
export const areComparable = (one: readonly string[], other: readonly string[]) =>
  mayBeSame(one, other) || [one, other].every((measures) => measures.some((measure) => PRICES.has(measure)));

const UP =
  "(?<!(?:ma[kd]es?|making|add(?:s|ed|ing)?|takes?|took|ended|set) )up|r[io]se[ns]?|rising|gr[eo]w(?:s|n|th|ing)?|gain(?:s|ed|ing)?|increas\\w+|jump\\w*|climb\\w*|surg\\w+|soar\\w*|rall\\w+|advanc\\w+|higher|profit";
const DOWN =
  "down|f[ae]ll(?:s|en|ing)?|drop\\w*|declin\\w+|decreas\\w+|los[ts]|losing|slip\\w*|slid|s[ah]r?[au]nk|plung\\w+|tumbl\\w+|dip(?:ped)?|lower";
const FILLER = "by|of|about|around|roughly|nearly|almost|over|just|some|only|another|a|is|was|approximately";
const POINTS_BEFORE = new RegExp(String.raw`\b(?:(${UP})|${DOWN})(?: (?:${FILLER}))*[ ~(]*$`, "i");
const POINTS_AFTER =
  /^ (?:(gain|increase|rise|jump|growth|higher|above|profit)|loss|decrease|decline|drop|fall|lower|below)\b/i;

/** 1 for a rise or a profit, -1 for a fall or a loss, and 0 if the words beside a figure do not say. */
export function signIn(before: string, after: string): number {
  const match = POINTS_BEFORE.exec(before.slice(-60)) ?? POINTS_AFTER.exec(after);
  return match ? (match[1] ? 1 : -1) : 0;
}

const CHANGE = new RegExp(
  String.raw`\b(?:${UP}|${DOWN}|chang\w+|above|below|under|off|more|less|return\w*|beat|miss\w*|exceed\w*|ahead|behind|yoy)\b`,
  "i",
);

export const tellsOfChange = (words: string) => CHANGE.test(words);
