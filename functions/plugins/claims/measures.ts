// What a figure measures. The same words are looked for in a sentence and in a field's name.
import { rememberingBriefly } from "./briefly.ts";

/** A vague word stands for several measures. Where two phrases begin at one place, the first in this list wins. */
const MEASURES: [words: string, measures: string][] = [
  [String.raw`eps|(?:earnings|income|profit|loss) per (?:\w+ ){0,2}share`, "eps"],
  [String.raw`(?:a|per)(?: \w+)? share`, "eps price dividend"],
  ["p/?e(?: ratio)?|price[- ]to[- ]earnings|(?:times|x) (?:trailing )?earnings", "price-to-earnings"],
  ["p/s|price[- ]to[- ]sales|(?:times|x) (?:sales|revenues?)", "price-to-sales"],
  ["p/b|price[- ]to[- ]book|(?:times|x) book", "price-to-book"],
  ["cost of (?:sales|revenues?|goods)", "expense"],
  ["(?:net )?(?:revenues?|sales)|turnover(?! of[^;]*; +shares)|top line", "revenue"],
  ["gross (?:profit|margin)s?", "gross"],
  ["operating (?:income|profit|margin|loss|earnings)s?|income from operations", "operating"],
  ["net (?:income|earnings|(?:profit )?margins?)|bottom line", "net"],
  ["margins?", "net operating gross free-cash"],
  ["take[- ]profit", "take-profit"],
  ["profits?|loss(?:es)?", "net operating gross eps gain year-gain"],
  ["earn(?:ed|s)", "net operating eps gain year-gain dividend revenue"],
  ["free cash flows?|fcf", "free-cash"],
  [String.raw`operating cash flows?|cash (?:\w+ ){1,2}operat\w+`, "operating-cash"],
  ["cash flows?", "free-cash operating-cash"],
  ["capex|capital (?:expenditure|spending)s?|purchases? of property", "capex"],
  [
    "(?:operating|free) cash|cash generation|(?:generat|produc|bring|burn|collect)[^.,]{0,30}cash",
    "free-cash operating-cash",
  ],
  ["cash(?! for)", "cash"],
  ["(?:total|final) value|net worth|paid in$", "worth"],
  ["debt", "debt"],
  ["assets", "assets"],
  ["liabilities", "liabilities"],
  ["dividends?", "dividend"],
  [String.raw`market cap\w*`, "capitalisation"],
  // A semicolon stands where the figure was.
  [
    "cagr|(?:annuali[sz]ed|yearly) returns?|(?:return|compound|earn)\\w*[a-z ]{0,20}; +(?:(?:a|per) year|annually)",
    "cagr",
  ],
  ["(?:total|cumulative) returns?", "gain"],
  ["returns? (?:percent )?by year", "year-gain"],
  ["drawdowns?|peak.to.trough|(?:deepest|worst) (?:fall|drop|decline)", "drawdown"],
  ["volatility", "volatility"],
  ["sharpe", "sharpe"],
  ["beta", "beta"],
  ["(?:sma|ma) 50|50[- ]day(?! rule)", "average-50"],
  ["(?:sma|ma) 200|200[- ]day(?! rule)", "average-200"],
  ["(?:52[- ]week|year(?:'s|ly)?) high", "high"],
  ["(?:52[- ]week|year(?:'s|ly)?) low", "low"],
  ["high(?:est|s)?|peak(?:ed)?", "high price"],
  ["low(?:est|s)?", "low price"],
  ["limit(?: price)?", "limit"],
  ["stops?(?:[- ](?:loss|price))?", "stop"],
  ["price targets?|targets? price", "target"],
  ["volume", "volume"],
  ["proceeds|^total$", "total"],
  ["backlog|order book", "backlog"],
  ["book value|equity(?! [A-Z]| ratio| value)", "equity"],
  ["r&d|research and development", "research"],
  ["ebitda", "ebitda"],
  ["buybacks?|repurchas\\w+", "buyback"],
  [
    "prices?|priced|clos(?:es?|ed|ing)(?! (?:to|the|your|it|out|behind)\\b)|quoted?|trad(?:es?|ing) (?:at|near|for)|chang\\w+ hands",
    "price",
  ],
];
const ANY_MEASURE = new RegExp(
  String.raw`\b(?:${MEASURES.map(([words]) => `(${words})`).join("|")})\b`,
  "gi",
);

/** The measures that some words name. In "revenue per share" or "sales hit a high", the figure may be either. */
export const measuresIn = rememberingBriefly((words): string[] => {
  const found = [...words.matchAll(ANY_MEASURE)].flatMap((match) => {
    const index = match.findIndex((group, position) => position > 0 && group !== undefined);
    return MEASURES[index - 1]?.[1].split(" ") ?? [];
  });
  return [...new Set(found)];
});
