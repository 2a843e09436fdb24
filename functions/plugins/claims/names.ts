// Guesses which capitalised words of an answer and its evidence are names.
import { termsIn } from "./terms.ts";
import { MONTH } from "./times.ts";

export const SYMBOL = /^[A-Z][A-Z\d]{0,5}(?:[.-][A-Z]{1,4})?$/;
export const NO_NAME = new RegExp(
  `^(?:${MONTH}|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day|Today|Yesterday|The|Th?[ai][st]|There|Here|What|Let|Its?|Your?|We|My|Our|Both|Each|All|Company|Shares|Stock|Day|New|A|I|OK|ADR|US|UK|EU|USA|USD|EUR|GBP|UTC|ES?T|AI|CEO|CFO|ETF|IPO|SEC|GDP|RSI|MACD|[SE]MA|GAAP|IFRS|EBIT(?:DA)?|TTM|YTD|YOY|YoY|RO[AEI]|NAV|P/?E|P[&/]L|R&D|FY\\d*|[QH]\\d|NYSE|URL|[BMK])$`,
);

/** A run of words with capitals. What stands on each side of it shows whether it is a name, and a company's. */
const RUNS = new RegExp(
  [
    String.raw`(?<title>"title":"|Title: )?(?<within>[a-z,:] )?(?<![\w&/-])(?:The )?`,
    String.raw`(?<name>(?<word>[A-Z][\w&]+)(?: [A-Z][a-z][\w&]*){0,5})(?:,? (?:Inc|Corp|Ltd|Co)\.)?`,
    String.raw`(?: \((?:\w+: ?)?(?<ticker>[A-Z]{2,5})\)`,
    String.raw`|(?=(?<owns>['’]s\b| (?:shares|stock|trades|closed|is (?:now |currently )?(?:trading|priced|at)\b))`,
    String.raw`|(?<acts>: [$€£]| (?:at [$€£]|[a-z]+ed\b|(?:is|was|has|had|rose|fell|grew|costs|lost)\b)))|)`,
  ].join(""),
  "g",
);
const ADDRESSES = /https?:\S+|\b\w{1,60}\.[a-z]{2}\S*/g;

type Use = Partial<Record<"title" | "within" | "ticker" | "owns" | "acts", string>> & {
  word: string;
  name: string;
  isInAnswer: boolean;
};

/** A word that is also written in lower case is no name, and nor is one that only begins a sentence and does nothing. */
export function namesIn(answer: string, evidence: string) {
  const usesIn = (text: string, isInAnswer: boolean) =>
    Array.from(text.matchAll(RUNS), ({ groups }) => ({ ...groups, isInAnswer }) as Use);
  const all = [...usesIn(answer, true), ...usesIn(evidence, false)];
  const lowerCase = new Set(`${answer} ${evidence}`.replace(ADDRESSES, "").match(/(?<![A-Za-z])[a-z]{3,}/g));
  const isName = (word: string, has: (sign: keyof Use) => boolean) => {
    if (SYMBOL.test(word))
      return has("isInAnswer") && (has("owns") || (has("acts") && !evidence.includes(word)));
    const isUsedAsOne = has("owns") || has("acts") || (has("isInAnswer") && (has("within") || has("title")));
    return isUsedAsOne && !lowerCase.has(word.toLowerCase()) && termsIn(word).length > 0;
  };
  return {
    tickers: all.flatMap(({ ticker, name }) =>
      ticker && !NO_NAME.test(ticker) ? { symbol: ticker, name } : [],
    ),
    names: Map.groupBy(all, ({ word }) => word)
      .entries()
      .flatMap(([word, uses]) => {
        const has = (sign: keyof Use) => uses.some((use) => use[sign]);
        return isName(word, has) ? [{ word, isCompany: has("owns") || has("title") }] : [];
      }),
  };
}
