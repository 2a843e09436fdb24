// The telling words of a text, in the form in which an answer's are compared with the evidence's.

import { stemmer } from "stemmer";
import { rememberingBriefly } from "./briefly.ts";

/** Grammar, hedges and units, and the words for a time or a direction, which are read elsewhere. */
const UNTELLING = new Set(
  `a an the and or but so as at by for from in into of on onto to with within without while whereas than then that this these
  those there here it its they their them we our you your i my me he she is are was were be been being has have had having do
  does did will would could can may might should shall not no nor also just only still yet even both each per which who what
  when where if because about around roughly nearly almost approximately approx some over under above below more less s t ve re
  ll d m b k bn mn x million billion thousand trillion percent percentage pct cent cents dollar dollars usd eur euro euros gbp
  up down rose rise rises risen rising fell fall falls fallen falling grew grown grow grows increase increased increases decrease
  decreased decline declined dropped drop jumped climbed slipped surged higher lower versus vs against compared now today
  currently current latest last earlier ago prior year years quarter quarters fiscal fy q came come comes reached reach stood
  stands stand sits hit made make makes said says say reported posted company inc corp ltd co very well much all any`.split(
    /\s+/,
  ),
);

/** Each line's words count as its first. */
const SYNONYMS = `revenue sales turnover
employee staff workforce worker headcount people job employ
buyback repurchase
capex capital
earnings earn profit income
expense spend spent spending expenditure
cost costly pay paid
debt borrowing borrow
guidance outlook forecast guide expect project
customer client buyer
stock share
value worth valuation valued
holding position stake hold held
buy bought purchase
sell sold sale
loss lost lose
largest biggest top
benchmark index
drawdown deepest worst
annual yearly annually annualized annualised
acquisition acquire takeover deal
analyst consensus estimate
china chinese
europe european
america american
asia asian
1 one
2 two
3 three
5 five
10 ten
technology tech
research r&d
inflation cpi`;

/** "Sales" and "sale" have one stem and two meanings, so a word is looked up before its stem is. */
const FIRST_OF_LINE = new Map(
  SYNONYMS.split("\n").flatMap((line) => {
    const words = line.split(" ");
    return words.map((word) => [word, words[0] ?? word] as const);
  }),
);

const termOf = rememberingBriefly(
  (word) => FIRST_OF_LINE.get(word) ?? FIRST_OF_LINE.get(word.replace(/(?:s|ed|ing)$/, "")) ?? stemmer(word),
);

export function termsIn(text: string): string[] {
  const words =
    text
      .toLowerCase()
      .match(
        /r&d|s&p|p\/[elsb]\b|\p{L}{2,30}|(?<![\d.,$])\d{1,3}(?=-\p{L}| (?:day|week|month|year|yr)|$)/gu,
      ) ?? [];
  return [...new Set(words.filter((word) => !UNTELLING.has(word)).map(termOf))];
}

/** How near to a figure a word stands, the nearest first. */
const DISTANCES = ["own", "implied", "earlier", "sentence", "context"] as const;
export type Distance = (typeof DISTANCES)[number];

/** The terms that say what a figure is, each with its least distance from it. */
export type Wording = ReadonlyMap<string, Distance>;

export function wordingOf(terms: { [At in Distance]?: readonly string[] | undefined }): Wording {
  return new Map(DISTANCES.toReversed().flatMap((at) => terms[at]?.map((term) => [term, at] as const) ?? []));
}

/** The terms that name a figure: its own, or else those that it takes over from an earlier one. */
export const labelOf = (wording: Wording) =>
  [...wording].flatMap(([term, at]) => (at === "own" || at === "implied" ? term : []));

export const overlap = (some: readonly string[], others: readonly string[]) =>
  some.some((one) => others.includes(one));
