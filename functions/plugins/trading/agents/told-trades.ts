// Finds the trades and orders that a text tells of.
import { COUNT, countOf, type Subjects } from "../../claims/index.ts";

const done = (verbs: string) =>
  new RegExp(
    [
      String.raw`\b(?:I|we)(?:'ve| have| just| also| now| then)*(?: successfully)? (?:${verbs})\b`,
      String.raw`^\W*(?:\[[^\]]*\] )?(?:done\W+)?(?:successfully )?(?:${verbs})\b`,
      String.raw`^\W*(?:the |your )?(?:buy |sell )?(?:orders?|trades?) (?:was |were |is )?(?:${verbs})\b`,
      String.raw`\bsuccessfully (?:${verbs})\b`,
      String.raw`\b(?:your|the) (?:[\w$.,-]+ ){0,8}(?:has|have) been (?:successfully )?(?:${verbs})\b`,
    ].join("|"),
    "i",
  );

/** "Rebalanced quarterly" describes a plan. */
export const TRADED = done(
  String.raw`bought|sold|purchased|executed|filled|rebalanced(?! (?:each|every|\w+ly))`,
);
export const ORDERED = done("placed|submitted|set (?:up )?(?:a|the|your) (?:stop|limit)");

/** These tell of a trade only with a size, as in "I added 3 AAPL". */
const LOOSE_VERBS =
  "acquired|added|picked up|reinvested|invested|opened|put|moved|trimmed|unloaded|took profits";
/** These tell of a sale only with what was held, as in "I closed your AAPL position". */
const CLOSING_VERBS =
  "closed(?: out)?(?= (?:your|the|our) (?:[\\w.-]+ ){0,2}(?:position|holding|stake))|exited|liquidated";
const SELLING = /^(?:sold|sell|sale|trimmed|unloaded|took|closed|exited|liquidated)/i;
const OF_AN_ORDER = /\b(?:stop|limit|order|alert)\b/i;
const ENDED = "completed?|confirmed|went through|successful";
const VERBS = new RegExp(
  String.raw`\b(?:bought|purchased|sold|executed|filled|placed|submitted|${LOOSE_VERBS}|${CLOSING_VERBS}|${ENDED})\b`,
  "gi",
);
const TRADE_ENDED = new RegExp(
  String.raw`^\W*(?:the |your )?(?:purchase|sale|trade)\b.{0,40}\b(?:${ENDED})$`,
  "i",
);
/** Those on the desk, as against a company or a fund in the news. */
const OUR_SIDE =
  /\b(?:I|we|(you)|the (?:trader|desk))(?:['’]ve| ha(?:ve|s|d)| just| also| now| then| already| earlier| \w+ly| went ahead and)* $/i;
const PASSIVE = /\b(?:was|were|is|been|got)(?: \w+ly| now)? $/i;
const DENIED =
  /\b(?:no|not|nothing|none|never|cannot|if|once|when|until|unless|whether|would|could|will|had you)\b|n['’]t/i;
const PAST =
  /\b(?:earlier|previously|already|yesterday|ago|last|since|originally|history|(?:on|in) (?:\d|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?!ket)|\w+day))/i;

/** A size stands before what it is a size of, and a price after "at" or "for". */
const SIZES = new RegExp(
  String.raw`(?<![\w.,$-]|\b(?:at|@|from|to|to about) )(?:\$(\d[\d,]*(?:\.\d+)?)(?: worth)?(?= of | in | into )|(${COUNT})(?![\w%-]|[.,]\d))` +
    String.raw`((?: (?:of (?:your|the) [\d,.]+|more|additional|new|whole|shares?|units?|coins?|of|in(?:to)?|your|the))*)(?: ([\p{L}][\p{L}\d.&-]*)( shares?)?)?`,
  "giu",
);
const TICKER = /^(?!USD|UTC|[AP]M|ES?T)[A-Z]{2,5}(?:[.-][A-Z]+)?$/;

export interface ToldTrade {
  /** As it was written. */
  text: string;
  /** False for an order that is only said to be placed. */
  isFilled: boolean;
  side: "buy" | "sell" | undefined;
  /** The symbols that its words may mean. */
  symbols: string[];
  /** The company that it names, where no symbol is known by that name. */
  name?: string | undefined;
  quantity?: string | undefined;
  amount?: string | undefined;
  /** It is told as older than this task, or as the user's own doing. */
  isPast: boolean;
}

export const sentencesOf = (text: string) => text.split(/(?<=[.!?])\s+|\n/);

export const mayTellOfTrade = (text: string) => text.search(VERBS) >= 0;

export function tradesToldIn(text: string, subjects: Subjects): ToldTrade[] {
  const sentences = sentencesOf(text.replace(/\*\*|`/g, "").replace(/\b(Inc|Corp|Co)\./g, "$1"));
  return sentences.flatMap((sentence) => tradesInSentence(sentence.slice(0, 1000), subjects));
}

function tradesInSentence(sentence: string, subjects: Subjects): ToldTrade[] {
  if (sentence.trim().endsWith("?")) return [];
  const verbs = [...sentence.matchAll(VERBS)];
  const told: ToldTrade[] = [];
  for (const [position, { 0: verb, index }] of verbs.entries()) {
    const lead =
      sentence
        .slice(0, index)
        .split(/[;:—]|, (?:but|so|and) | but /)
        .at(-1) ?? "";
    const rest = sentence.slice(index, verbs[position + 1]?.index);
    const doer = OUR_SIDE.exec(lead);
    const isPassive = PASSIVE.test(lead) && !/ by (?!the (?:trader|desk))/i.test(rest);
    const isOurs =
      doer ??
      ((told.length > 0 && /(?:and|then|,) $/.test(lead)) ||
        [TRADED, ORDERED, TRADE_ENDED].some((claim) => claim.test(lead + verb) && !claim.test(lead)) ||
        (verb === "filled" && /\b(?:your (?:\S+ ){0,2}order\b[^,]*|it) $/i.test(lead)) ||
        (isPassive &&
          /\border\b|(?<![\d,])\d{1,4}(?:\.\d+)? (?:shares?|[A-Z]{2,5})\b|\d of [A-Z]/.test(lead)));
    if (!isOurs || DENIED.test(lead) || /^\w+ (?:no|nothing|none|off|out)\b/i.test(rest)) continue;
    // "Since you bought them" names no trade of its own.
    if (/^\w+ (?:it|them)\b/.test(rest) && /\b(?:since|when|after) \w+ $/.test(lead)) continue;
    // What follows a comma and a new clause, as in ", and you now hold 13", is not what was traded.
    const [object = ""] = rest.split(
      /[;—]|\b(?:you|your cash|which|leaving|bringing|so|but|because|as|since|while|after|now|hold\w*|keep\w*|kept|using|to (?:fund|pay|raise|make|free))\b/i,
    );
    const words =
      isPassive || (verb === "filled" && !doer) || TRADE_ENDED.test(lead + verb) ? lead + object : object;
    const isLoose = LOOSE_VERBS.includes(verb.toLowerCase());
    if (isLoose && OF_AN_ORDER.test(object)) continue;
    const isTrade = isLoose || /bought|purchased|sold|closed|exited|liquidated/i.test(verb);
    if (!isTrade && !/\b(?:orders?|trades?|buy|sell|purchase|sale|stop)\b/i.test(lead + object)) continue;
    const sideWord = isTrade && verb !== "moved" ? verb : /\b(?:buy|purchase|sell|sale)\b/i.exec(words)?.[0];
    const common = {
      isFilled: !/placed|submitted/i.test(verb),
      side: sideWord ? (SELLING.test(sideWord) ? ("sell" as const) : ("buy" as const)) : undefined,
      isPast: Boolean(doer?.[1]) || PAST.test(sentence),
    };
    const text = quoted(words === object ? (doer?.[0] ?? "") + words : words);
    const sizes = sizesIn(words, subjects).filter(
      ({ quantity, amount, symbols, name }) =>
        !isLoose || ((quantity ?? amount) && (symbols.length > 0 || name)),
    );
    told.push(...sizes.map((size) => ({ ...common, ...size, text })));
  }
  return told;
}

const quoted = (words: string) =>
  words.replace(/^\W+|(?:[\s.,!]|\b(?:and|with|for|to)\b)+$/g, "").slice(0, 120);

/** One entry for each size in the words, or else for each symbol that they name. */
function sizesIn(
  words: string,
  subjects: Subjects,
): Pick<ToldTrade, "symbols" | "name" | "quantity" | "amount">[] {
  const named = (text: string) => [
    ...new Set([
      ...subjects.in(text),
      ...text.split(/[^\w.-]+|\.$/).filter((word) => TICKER.test(word) && subjects.in(word).length === 0),
    ]),
  ];
  const sizes = [...words.matchAll(SIZES)].flatMap(([, amount, count, filler = "", next = "", shares]) => {
    const symbols = named(next.replace(/\.$/, ""));
    if (symbols.length === 0 && !shares && !/share|unit|coin/.test(filler)) return [];
    const quantity = count && String(countOf(count));
    const name = named(words).length === 0 && /^[A-Z][a-z]/.test(next) ? next : undefined;
    return {
      symbols: symbols.length ? symbols : named(words),
      name,
      quantity,
      amount: amount?.replaceAll(",", ""),
    };
  });
  return sizes.length ? sizes : [{ symbols: named(words) }];
}
