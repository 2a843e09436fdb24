// Reads what some words say was traded: which symbols, and how much of each.
import { COUNT, countOf, NO_NAME, type Subjects } from "../../claims/index.ts";

export interface Traded {
  /** The symbols that its words may mean. */
  symbols: string[];
  /** The company that it names, where no symbol is known by that name. */
  name?: string | undefined;
  quantity?: string | undefined;
  amount?: string | undefined;
}

/** A size stands before what it is a size of, and a price after "at" or "for". */
const SIZES = new RegExp(
  String.raw`(?<![\w.,$-]|\b(?:at|@|from|to|to about|to your|of the) )(?:\$(?<amount>\d[\d,]*(?:\.\d+)?)(?: worth)?(?= of | in | into )|(?<count>${COUNT})(?![\w%-]|[.,]\d))` +
    String.raw`(?<filler>(?: (?:of (?:your|the) [\d,.]+|more|additional|new|whole|shares?|units?|coins?|cash|of|in(?:to)?|your|the)(?![\p{L}\d]))*)` +
    String.raw`(?: (?<next>\p{L}[\p{L}\d.&-]*)(?<shares> shares?)?)?`,
  "giu",
);
/** As in "I sold 35 at $246". */
const BARE_COUNT =
  /^ ?(?: all| the other| the remaining| another)? (\d+(?:[,.]\d+)*)(?: more)?(?: @| (?:at|of them|were|are|in [A-Z][a-z]+)\b|, |\.?$)/;
const TICKER = /^(?!(?:[AP]M|BUY|SELL|STOP|LIMIT|GTC|ID)$)[A-Z]{2,5}(?:[.-][A-Z]+)?$/;
const NAME =
  /^(?: (?:you|out|of|on|in|into|for|to|all|both|some|[Hh]alf|[Yy]our|our|[Tt]he|whole|entire))* ([A-Z][a-z]+)(?!['’]s)/;
/** A list goes on as long as its items are names. */
const LIST_JOINT = /(?:,| and|, and)(?= [A-Z][\w.&-]*(?: [A-Z]\w*)?(?: \([^)]*\))?(?:,| and |\W*$))/;

const asName = (word = "") => (/^[A-Z][a-z]/.test(word) && !NO_NAME.test(word) ? word : undefined);

export const isNamed = ({ symbols, name }: Traded) => symbols.length > 0 || name !== undefined;

export const isSized = ({ quantity, amount }: Traded) => Boolean(quantity ?? amount);

/** One entry for each size in the words, or else for each item that they list. */
export function thingsIn(words: string, subjects: Subjects): Traded[] {
  const symbolsIn = (text: string) => [
    ...new Set([
      ...subjects.in(text),
      ...text
        .split(/[^\w.-]+|\.$/)
        .filter((word) => TICKER.test(word) && !NO_NAME.test(word) && subjects.in(word).length === 0)
        .map((ticker) => ticker.replace(".", "-")),
    ]),
  ];
  const all = symbolsIn(words);
  const sized = [...words.matchAll(SIZES)].flatMap(({ groups = {} }, at) => {
    const { amount, count, filler = "", next = "", shares } = groups;
    const symbols = symbolsIn(next.replace(/\.$/, ""));
    if (symbols.length === 0 && !shares && !(amount ? /into/i : /share|unit|coin/i).test(filler)) return [];
    // A later size that names nothing is seldom another trade, as in "I sold 20 KO, and 10 shares remain".
    if (at > 0 && symbols.length === 0 && !asName(next) && all.length > 0) return [];
    return {
      symbols: symbols.length ? symbols : all,
      name: all.length ? undefined : asName(next),
      quantity: count && String(countOf(count)),
      amount: amount?.replaceAll(",", ""),
    };
  });
  if (sized.length) return sized;
  const bare = BARE_COUNT.exec(words)?.[1];
  if (bare) return [{ symbols: all, quantity: String(countOf(bare)) }];
  return words.split(LIST_JOINT).map((item) => {
    const symbols = symbolsIn(item);
    return { symbols, name: symbols.length ? undefined : asName(NAME.exec(item)?.[1]) };
  });
}
