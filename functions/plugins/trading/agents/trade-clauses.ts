// Cuts a text into clauses, one for each verb of trading, and keeps those that state something of the user's account.
import { VERBS } from "./trade-wordings.ts";

export interface Clause {
  /** The sentence up to the clause. */
  before: string;
  /** The clause up to its verb. */
  lead: string;
  /** The part of the lead from its doer on, or all of it if it is passive. */
  subject: string;
  verb: string;
  /** What follows the verb, as far as it may tell what was traded. */
  object: string;
  /**
   * How it shows whose trade it is. An `active` one names the user or the desk as the doer. A `headline` names none,
   * as in "Sold 3 AAPL". In a `passive` one, the lead is what was traded.
   */
  voice: "active" | "headline" | "passive";
  /** It shares its subject with the clause before. */
  goesOn: boolean;
}

const MAX_SENTENCE_LENGTH = 1000;

/** A filing's "we sold 3,850,000 shares" is not the desk's. */
const QUOTATION = /(?<=[a-z][,:]? )["“][^"“”\n]*["”]|["“][^"“”\n]*,["”]|^>.*/gm;
const LIST_ITEM = /^\s*(?:[-*•+]|\d+[.)])\s/;
/** An item such as "Unchanged: 8 MSFT" does not go on from its list's heading. */
const LABELLED = /^[A-Z][a-z ]+:/;
/** A question at the end leaves what was said before it standing. */
const QUESTION = /(?:^|[,;—])[^,;—]*\?\s*$/;
const CLAUSE_START =
  /[;:—]|, (?:but|so|and|which is why|then) | but | because | and (?=your )|^\W*(?:no problem|ok(?:ay)?|sure|yes|done)\b\W+/gi;
const JOINT = /,? (?:and(?: then)?|then) |,(?!\d)|[;:—]/g;
/** What follows one of these, as in ", and you now hold 13", is not what was traded. */
const OBJECT_END =
  /[;—]|, and (?=[a-z])|(?<=[A-Z]|shares) to (?:buy|sell)\b|\b(?:(?<!^ )(?:you|now)|your cash(?! in)|which|leaving|bringing|so|but|because|as|since|while|when|after|before|rather|instead|than|hold\w*(?<!holding)|keep\w*|kept|using|to (?:fund|pay|raise|make|free))\b/;

const ASIDES = String.raw`(?:['’]ve| ha(?:ve|s|d)| got| just| also| now| then| already| earlier| \w+ly| (?:went|gone) ahead and)*`;
/** Those on the desk, as against a company or a fund in the news. */
const DESK = String.raw`\b(?:I|we|(?:the |our |^)trader|the desk)\b`;
const DOER = new RegExp(String.raw`(?:${DESK}|\byou)${ASIDES} $`, "i");
/** As in "I checked the price and bought". What the desk only found out is someone else's doing. */
const DOER_GOES_ON = new RegExp(
  `${DESK}${ASIDES} (?:checked|reviewed|read|researched|looked|asked|consulted|followed)(?:(?! that | how | why )[^;])*(?: and|, then| and then) $`,
  "i",
);
const NO_DOER = /^\W*(?:\[[^\]]*\] )?(?:done\W+)?(?:(?:all|also|just|then|so|successfully) )*$/i;
/** With no doer, these may advise or suppose, as in "Set a stop at $120". */
const MAY_BE_ADVICE = /^(?:(?:put|set|cut|hit|complete|have|stopped out)\b|invested in\b)/i;
const ROW_OF_A_SYMBOL = /^\W*[A-Z]{1,5} (?:\|.*)?\| $/;
const ONLY_A_NAME = /^\W*(?:[A-Z][\w.&-]* ){1,3}was $/;
const ONLY_A_SIZE = /^\W*[\d.]+ (?:shares|[A-Z]{2,5}) $/;
const PASSIVE = /\b(?:was|were|is|are|been|got)(?: \w+ly| now| also| all)? $/i;
/** The present tense may give a state or a rule, as in "your shares are sold if the price falls". */
const PRESENT = /\b(?:is|are|gets?)(?: only)? $/i;
const STATE_OR_RULE = /\b(?:invested|triggered|if|when|once|only|next|plan)\b/i;
/** No paper account trades 10,000 shares as often as the news tells of them. */
const BY_ANOTHER =
  /\bby (?!the (?:trader|desk)|\$?\d)|\b(?:its|their|his|her|anyone|someone|who)\b|\d ?(?:[mb]illion|[MB]n?\b)|(?<![$\d,.])\d{2,3},\d{3} (?:\w+ )?shares/i;
const OF_THE_ACCOUNT =
  /\b(?:[Yy]our|[Oo]ur)\b|(?<![\d,])\d{1,4}(?:\.\d+)? shares?\b|shares of [A-Z]{2,5}\b|\d [A-Z]{2,5}\b|\d of [A-Z]|\bthe other \d|\bposition\b|^\W*[A-Z]{2,5} has been $/;
export const ORDER_WORDS =
  /\b(?:orders?|trades?|stops?|stop-loss|trail|bids?|(?:buy|sell) limit|limit (?:buy|sell)|(?:your|the|a|both) (?:\S+ ){0,2}(?:buys?|sells?)|(?:your|our) (?:\S+ ){0,2}(?:purchase|sale)|^\W*(?:the )?(?:purchase|sale)(?= $| of \d| (?:is|was) ))\b|^\W*(?:buy|sell) \$?\d/i;
/**
 * An order is a verb's subject only if nothing but its own terms stands between the two. That leaves out "trade
 * tensions hit", "an executive order put" and "the order needs your approval before it is executed".
 */
const TERM =
  /^(?:[^a-z].*|an?|the|your|our|my|both|all|two|this|that|and|to|for|of|on|at|with|in|worth|it|more|stock|shares?|orders?|trades?|buys?|sells?|purchases?|sales?|bids?|stop\w*|loss|limit|market|trail\w*|take|profit|bracket|protective|open|new|earlier|remaining|other|first|second|dollars?|bitcoin|is|are|was|were|has|have|been|got|also|now|just|already|then|\w+ly)$/;
/** Orders in general, or a count of a backtest's, are nobody's own. */
const IN_GENERAL =
  /^\W*(?:all |.*\b\d+ )?(?:market |limit )?(?:orders|trades) (?:are|were) |^\W*[a-z]+(?:tion|ment) of /i;
export const IT_FILLED =
  /\b(?:it|which) (?:(?:was|has been) (?:filled|executed)(?! with)|filled(?: at\b|\W*$))/i;
const NOT_STATED =
  /\b(?:no|not|nothing|none|neither|never|cannot|if|once|when(?! (?:I|we|you) )|until|unless|before it|whether|would|could|should|might|can|will|shall|to (?:be|have)|had (?:I|you|we))\b|n['’]t|['’](?:ll|d)\b/i;
/** Trades in one of these are not made in the account, or not yet. */
const MAKE_BELIEVE = /\bin (?:the|this) (?:backtest|preview|simulation)\b/i;

export const sentencesOf = (text: string) => text.split(/(?<=[.!?])(?<!^ *\d+\.)\s+|\n/m);

/** Under "I bought:", the item "3 AAPL" is read as "I bought: 3 AAPL". */
export function sentencesToRead(text: string): string[] {
  const plain = text
    .replace(QUOTATION, "")
    .replace(/\*\*|`/g, "")
    .replace(/\b(Inc|Corp|Co)\./g, "$1");
  let heading = "";
  return sentencesOf(plain).map((whole) => {
    const sentence = MAKE_BELIEVE.test(whole)
      ? ""
      : whole.slice(0, MAX_SENTENCE_LENGTH).replace(QUESTION, "");
    const hasVerb = sentence.search(VERBS) >= 0;
    const item = sentence.replace(LIST_ITEM, "");
    if (item !== sentence) return hasVerb || LABELLED.test(item) ? sentence : heading + item;
    if (sentence.trim()) heading = hasVerb && /:\s*$/.test(sentence) ? `${sentence.trim()} ` : "";
    return sentence;
  });
}

const CAME_TO_NOTHING =
  /\b(?:reject|refus|declin|block|cancel|expir|fail|exceed|bounc|propos|suggest|plan|consider|need|requir)/i;

/** Whether a whole sentence states what is so, as against denying or supposing it. */
export const isStated = (sentence: string) => !NOT_STATED.test(sentence) && !CAME_TO_NOTHING.test(sentence);

export function clausesIn(sentence: string): Clause[] {
  const verbs = [...sentence.matchAll(VERBS)];
  // Between two verbs, the last joint is where one clause ends and the next begins.
  const starts = verbs.map(({ index }, at) => {
    const from = at ? (verbs[at - 1]?.index ?? 0) : 0;
    const joint = [...sentence.slice(from, index).matchAll(at ? JOINT : CLAUSE_START)].at(-1);
    return joint && { end: from + joint.index, start: from + joint.index + joint[0].length };
  });
  const clauses: Clause[] = [];
  let [start, previous]: [number, Clause["voice"] | undefined] = [0, undefined];
  for (const [at, { 0: verb, index }] of verbs.entries()) {
    start = starts[at]?.start ?? start;
    const [before, lead] = [sentence.slice(0, start), sentence.slice(start, index)];
    const [object = ""] = sentence.slice(index + verb.length, starts[at + 1]?.end).split(OBJECT_END);
    const goesOn = at > 0 && NO_DOER.test(lead) && !/[;:—]$/.test(before);
    const isDenied =
      NOT_STATED.test(lead) ||
      /^\W*(?:no|nothing|none|0)\b(?!\.\d)/i.test(object) ||
      (PRESENT.test(lead) && STATE_OR_RULE.test(sentence));
    const voice: Clause["voice"] | undefined = goesOn ? previous : voiceOf(lead, verb, object);
    previous = NOT_STATED.test(lead) ? undefined : voice;
    const subject = voice === "passive" && !goesOn ? lead : (DOER.exec(lead)?.[0] ?? "");
    if (voice && !isDenied) clauses.push({ before, lead, subject, verb, object, voice, goesOn });
  }
  return clauses;
}

function voiceOf(lead: string, verb: string, object: string): Clause["voice"] | undefined {
  if (DOER.test(lead)) return "active";
  if (BY_ANOTHER.test(lead + object)) return undefined;
  if (DOER_GOES_ON.test(lead)) return "active";
  if (NO_DOER.test(lead)) return MAY_BE_ADVICE.test(verb + object) ? undefined : "headline";
  const isAtAPrice = ONLY_A_NAME.test(lead) && /^ at \$/.test(object);
  const isPassive = PASSIVE.test(lead) || ONLY_A_SIZE.test(lead) || verb === "filled";
  const isOurs = ORDER_WORDS.test(lead)
    ? isOnlyAnOrder(lead)
    : isPassive && (OF_THE_ACCOUNT.test(lead) || isAtAPrice);
  if (isOurs || ROW_OF_A_SYMBOL.test(lead) || IT_FILLED.test(lead + verb + object)) return "passive";
  // Whoever sold "your shares" did so in the account.
  return /^(?: \w+)? your\b/.test(object) ? "headline" : undefined;
}

function isOnlyAnOrder(lead: string): boolean {
  const subject =
    lead.split(/(?:,| and) (?=(?:the|your|an?) )/).findLast((part) => ORDER_WORDS.test(part)) ?? lead;
  return !IN_GENERAL.test(subject) && (subject.match(/[^\s,-]+/g) ?? []).every((word) => TERM.test(word));
}
