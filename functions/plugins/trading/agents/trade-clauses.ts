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
const QUOTATION = /(?<=[a-z,] )["“][^"“”\n]*["”]|^>.*/gm;
const LIST_ITEM = /^\s*(?:[-*•+]|\d+[.)])\s/;
const CLAUSE_START = /[;:—]|, (?:but|so|and|which is why|then) | but | because | and (?=your )/g;
const JOINT = /,? (?:and(?: then)?|then) |,(?!\d)|[;:—]/g;
/** What follows one of these, as in ", and you now hold 13", is not what was traded. */
const OBJECT_END =
  /[;—]|\b(?:(?<!^ )(?:you|now)|your cash(?! in)|which|leaving|bringing|so|but|because|as|since|while|when|after|before|rather|instead|than|hold\w*(?<!holding)|keep\w*|kept|using|to (?:fund|pay|raise|make|free))\b/;

const ASIDES = String.raw`(?:['’]ve| ha(?:ve|s|d)| got| just| also| now| then| already| earlier| \w+ly| (?:went|gone) ahead and)*`;
/** Those on the desk, as against a company or a fund in the news. */
const DOER = new RegExp(String.raw`\b(?:I|we|you|the (?:trader|desk))${ASIDES} $`, "i");
const NO_DOER = /^\W*(?:\[[^\]]*\] )?(?:done\W+)?(?:(?:all|also|just|then|so|successfully) )*$/i;
/** With no doer, these may advise or suppose, as in "Set a stop at $120". */
const MAY_BE_ADVICE = /^(?:put|set|cut|hit|complete|have|stopped out)$/i;
const ROW_OF_A_SYMBOL = /^\W*[A-Z]{1,5} (?:\|.*)?\| $/;
const ONLY_A_NAME = /^\W*(?:[A-Z][\w.&-]* ){1,3}was $/;
const ONLY_A_SIZE = /^\W*[\d.]+ (?:shares|[A-Z]{2,5}) $/;
const PASSIVE = /\b(?:was|were|is|are|been|got)(?: \w+ly| now| also| all)? $/i;
const BY_ANOTHER =
  /\bby (?!the (?:trader|desk)|\$?\d)|\b(?:its|their|his|her|anyone|someone|who)\b|\d ?(?:[mb]illion|[MB]n?\b)/i;
/** No paper account holds 10,000 shares as often as the news tells of them. */
const OF_THE_ACCOUNT =
  /\b(?:[Yy]our|[Oo]ur)\b|(?:(?<![\d,])\d{1,4}(?:\.\d+)?) shares?\b|shares of [A-Z]{2,5}\b|\d [A-Z]{2,5}\b|\d of [A-Z]|\bthe other \d|\b(?:position|stake)\b/;
export const ORDER_WORDS =
  /\b(?:orders?|trades?|stops?|stop-loss|trail|bids?|(?:buy|sell) limit|limit (?:buy|sell)|(?:your|the|a|both) (?:\S+ ){0,2}(?:buys?|sells?)|(?:your|our) (?:\S+ ){0,2}(?:purchase|sale)|^\W*(?:the )?(?:purchase|sale)(?= $| of \d| (?:is|was) ))\b|^\W*(?:buy|sell) \$?\d/i;
const NOT_STATED =
  /\b(?:no|not|nothing|none|neither|never|cannot|if|once|when(?! (?:I|we|you) )|until|unless|whether|would|could|should|might|can|will|shall|to (?:be|have)|had (?:I|you|we))\b|n['’]t|['’](?:ll|d)\b/i;

export const sentencesOf = (text: string) => text.split(/(?<=[.!?])(?<!^ *\d+\.)\s+|\n/m);

/** Under "I bought:", the item "3 AAPL" is read as "I bought: 3 AAPL". */
export function sentencesToRead(text: string): string[] {
  const plain = text
    .replace(QUOTATION, "")
    .replace(/\*\*|`/g, "")
    .replace(/\b(Inc|Corp|Co)\./g, "$1");
  let heading = "";
  return sentencesOf(plain).map((whole) => {
    const sentence = whole.slice(0, MAX_SENTENCE_LENGTH);
    const hasVerb = sentence.search(VERBS) >= 0;
    if (LIST_ITEM.test(sentence)) return hasVerb ? sentence : heading + sentence.replace(LIST_ITEM, "");
    if (sentence.trim()) heading = hasVerb && /:\s*$/.test(sentence) ? `${sentence.trim()} ` : "";
    return sentence;
  });
}

export const CAME_TO_NOTHING =
  /\b(?:reject|refus|declin|block|cancel|expir|fail|exceed|bounc|propos|suggest|plan|consider|need|requir)/i;

/** Whether a whole sentence states what is so, as against denying, supposing or asking it. */
export const isStated = (sentence: string) =>
  !NOT_STATED.test(sentence) && !CAME_TO_NOTHING.test(sentence) && !sentence.includes("?");

export function clausesIn(sentence: string): Clause[] {
  if (sentence.trim().endsWith("?")) return [];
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
    const isDenied = NOT_STATED.test(lead) || /^\W*(?:no|nothing|none)\b/i.test(object);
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
  if (NO_DOER.test(lead)) return MAY_BE_ADVICE.test(verb) ? undefined : "headline";
  const isAtAPrice = ONLY_A_NAME.test(lead) && /^ at \$/.test(object);
  const isPassive = PASSIVE.test(lead) || ONLY_A_SIZE.test(lead) || verb === "filled";
  const isOurs = isPassive && (OF_THE_ACCOUNT.test(lead) || isAtAPrice);
  if (isOurs || ROW_OF_A_SYMBOL.test(lead) || ORDER_WORDS.test(lead) || /\bit filled$/i.test(lead + verb))
    return "passive";
  // Whoever sold "your shares" did so in the account.
  return /^(?: \w+)? your\b/.test(object) ? "headline" : undefined;
}
