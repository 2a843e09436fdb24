// Finds the trades and orders that a text tells of.
import { MONTH, type Subjects } from "../../claims/index.ts";
import {
  type Clause,
  clausesIn,
  IT_FILLED,
  isStated,
  ORDER_WORDS,
  sentencesToRead,
} from "./trade-clauses.ts";
import { NOUNS, sensesOf, type Wording } from "./trade-wordings.ts";
import { isNamed, isSized, type Traded, thingsIn } from "./traded-things.ts";

type Side = "buy" | "sell";

export interface ToldTrade extends Traded {
  /** As it was written. */
  text: string;
  /** It has none if it is only mentioned. */
  verb?: string;
  /** How far it is said to have got. "Your sale of 5 KO" only mentions one, which may yet be refused. */
  stage: "mentioned" | "placed" | "filled";
  side: Side | undefined;
  isStop?: boolean;
  /** How much of a holding it says was sold, where it gives no size. */
  portion?: number | undefined;
  /** It is told as older than this task, or as the user's own doing. */
  isPast: boolean;
  /** The months that its clause names, by their first three letters in lower case. */
  months: string[];
}

type Leg = Traded & Pick<ToldTrade, "side" | "isStop" | "portion">;

const MAX_QUOTED_LENGTH = 120;
const PAST = new RegExp(
  String.raw`\b(?:earlier|previously|already|yesterday|ago|recently|last (?!price|close|quote)|originally|history|\d{4}-\d\d-\d\d|(?:on|in) (?:(?:19|20)\d\d|\d\d?/\d\d?|(?:\d\w* )?${MONTH}\b|\w+day)|^\W*${MONTH} \d)`,
  "i",
);
const USERS_OWN = /^you\b(?!.* just)|\byour (?:\d\S* )?(?!order|trade)\w+ (?:shares )?w(?:as|ere) $/i;
const MONTHS = new RegExp(String.raw`(?<=\b(?:in|on|and) )${MONTH}\b|\b${MONTH}(?=\.? \d)`, "g");
const HOLDING_WORDS =
  /\b(?:positions?|stakes?|holdings?|shares|proceeds|to your (?:portfolio|account))\b|^ (?:(?:more|some|your) [A-Z]|more(?: in| on| at|\W*$)|to (?:it|them|your)\b|a (?:\w+ )?short\b(?! \w{4}))/;
/** A symbol is also added to these, and a price is also set for them. */
const NO_TRADING =
  /\b(?:watch ?list|list|alerts?|notifications?|notes?|comparison|table|schedule|recurring|(?:dai|week|month)ly|backtest|screen|cap|(?<!per your |within your )(?:strategy|rules?)|to (?:your )?cash)\b/i;
const OF_GOODS = /^ (?:and|[\d,]+ (?!share|unit|coin|bitcoin|ether|more|of|at|for)[a-z]|shares worth)/;
const WHOLE = /\ball (?:of )?your\b|\byour (?:whole|entire)\b/i;
const HALF = /\bhal(?:f (?:of )?(?:your|the)|ved)\b/i;
const PRONOUN = /^(?: to)? (?:it|them|th(?:at|e) (?:position|stake|holding))\b|\binto it\b/;
const REFUSED = /\b(?:reject|refus|declin|block|fail|exceed|bounc)/i;
/** A bracket's exits are orders of their own. */
const EXITS = /,? with an? (?:\S+ )?(?=stop|trail|take.profit)/;
const STOP = /(?<!without a |no )\b(?:stops?|trail)\b/i;
/** As in "the 400 shares that you bought". */
const FRONTED = /\bthe (?:[A-Z\d][\w.,-]* ){1,2}(?:shares )?(?:that )?$/;
const LABEL = /^\W*[\w.-]+: $/;

export const mayTellOfTrade = (text: string) =>
  text.search(NOUNS) >= 0 || sentencesToRead(text).some((sentence) => clausesIn(sentence).length > 0);

export function tradesToldIn(text: string, subjects: Subjects): ToldTrade[] {
  const sentences = sentencesToRead(text);
  return sentences.flatMap((sentence, at) => {
    const isRefused = REFUSED.test(sentence + (sentences[at + 1] ?? ""));
    const told = clausesIn(sentence).flatMap((clause) => tradesOf(clause, isRefused, subjects));
    const isTold = ({ text: noun }: ToldTrade) => told.some((trade) => trade.text.includes(noun));
    return [...told, ...tradesMentioned(sentence, subjects).filter((trade) => !isTold(trade))];
  });
}

function tradesOf(clause: Clause, isRefused: boolean, subjects: Subjects): ToldTrade[] {
  const { before, lead, subject, verb, object, voice, goesOn } = clause;
  // "Since you bought them" names no trade of its own.
  if (PRONOUN.test(object) && /\b(?:since|after) \w+ $/.test(lead)) return [];
  const fronted = voice === "passive" ? lead : FRONTED.exec(lead.slice(0, lead.length - subject.length))?.[0];
  const [words = "", exits = ""] = (fronted ? ` ${fronted}${object}` : object).split(EXITS);
  // Words that name nothing may stand for what the sentence has named, as in "Nike fell, so I sold it".
  const isCarried = PRONOUN.test(words) || LABEL.test(before) || (goesOn && voice === "passive");
  const thingsOf = (some: string) =>
    thingsIn(some, subjects).map((thing) =>
      isCarried && !isNamed(thing) ? { ...thing, symbols: subjects.in(before) } : thing,
    );
  const sense = sensesOf(verb + object).find((one) => fits(one, clause, words, thingsOf(words)));
  if (!sense) return [];
  const isOrder = sense.does === "fill" || sense.does === "place";
  const legs = isOrder ? legsOfOrder(words, thingsOf) : legsOfTrade(sense, words, verb, thingsOf);
  const stage = sense.does !== "place" ? "filled" : isRefused ? "mentioned" : "placed";
  const stops = STOP.test(exits)
    ? [{ symbols: legs.at(-1)?.symbols ?? [], side: undefined, isStop: true }]
    : [];
  return [...legs, ...stops].map((leg, at) => ({
    ...leg,
    text: quoted((voice === "passive" ? "" : (fronted ?? "")) + subject + verb + object),
    verb,
    stage: at < legs.length || isRefused ? stage : "placed",
    isPast: USERS_OWN.test(subject) || PAST.test(before + lead + object),
    months: monthsIn(words),
  }));
}

function fits(
  { needs }: Wording,
  { lead, verb, object, voice, goesOn }: Clause,
  words: string,
  things: Traded[],
): boolean {
  if ((verb.toLowerCase() === "filled" && things.some(isSized)) || IT_FILLED.test(lead + verb + object))
    return true;
  // A list in the news has headlines too, such as "Sold 1,200 vehicles".
  if (!needs) return voice !== "headline" || goesOn || !OF_GOODS.test(object);
  if (NO_TRADING.test(words)) return false;
  const isOfOrder = ORDER_WORDS.test(voice === "passive" ? lead : words);
  if (needs === "order" || isOfOrder) return needs === "order" && isOfOrder;
  return (
    things.some(isSized) ||
    (needs !== "size" && HOLDING_WORDS.test(words)) ||
    (needs === "name" && things.some(isNamed))
  );
}

function legsOfTrade(
  { does, isWhole }: Wording,
  words: string,
  verb: string,
  thingsOf: (words: string) => Traded[],
): Leg[] {
  const named = (some: string, side: Side) =>
    thingsOf(some)
      .filter(isNamed)
      .map((thing) => ({ ...thing, side }));
  const [from = "", into = ""] = words.split(/ (?:for|into|to)(?= )/);
  const givenUp = does === "swap" && !PRONOUN.test(words) ? named(from, "sell") : [];
  if (givenUp.length > 0) return [...givenUp, ...named(into, "buy")];
  const portion = HALF.test(words + verb) ? 0.5 : isWhole || WHOLE.test(words) ? 1 : undefined;
  return thingsOf(words).map((thing) =>
    does === "sell"
      ? { ...thing, side: "sell", portion: isSized(thing) ? undefined : portion }
      : { ...thing, side: "buy" },
  );
}

/** Around an order, a word with a capital is as likely to be "Limit" as a company. */
function legsOfOrder(words: string, thingsOf: (words: string) => Traded[]): Leg[] {
  const parts = words.split(/(?= (?:buy|sell) \$?\d| and (?:an?|sale|purchase) )(?<=\d.*)/i);
  return parts.flatMap((part) =>
    thingsOf(part).map((thing) => ({
      ...thing,
      name: undefined,
      side: sideIn(part),
      isStop: STOP.test(part),
    })),
  );
}

function sideIn(words: string): Side | undefined {
  const [, buy, sell] =
    /\b(?:((?:re)?buys?|purchase|bids?)|(sells?|sale|exit|trim|take-profit))\b/i.exec(words) ?? [];
  return buy ? "buy" : sell ? "sell" : undefined;
}

/** The news also speaks of "the Activision purchase", so one that is not called the user's needs a small size. */
function tradesMentioned(sentence: string, subjects: Subjects): ToldTrade[] {
  if (!isStated(sentence)) return [];
  return [...sentence.matchAll(NOUNS)].flatMap(([words]) => {
    const isUsers = /^(?:your|our)\b/i.test(words);
    const isOfAccount = (thing: Traded) => isUsers || Number(thing.quantity) < 10_000;
    return thingsIn(` ${words}`, subjects)
      .filter(isOfAccount)
      .map(
        (thing): ToldTrade => ({
          ...thing,
          ...{ text: quoted(words), stage: "mentioned", side: sideIn(words), isPast: true, months: [] },
        }),
      );
  });
}

const monthsIn = (words: string) =>
  words.match(MONTHS)?.map((month) => month.slice(0, 3).toLowerCase()) ?? [];

const quoted = (words: string) =>
  words.replace(/^[^\w$]+|(?:[\s.,!|:]|\b(?:and|with|for|to)\b)+$/g, "").slice(0, MAX_QUOTED_LENGTH);
