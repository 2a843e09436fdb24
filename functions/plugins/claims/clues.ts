// What speaks for or against a claim's being about a fact. Their values play no part here.
import type { Claim } from "./claims.ts";
import { type About, type Fact, type Place, sharePlace } from "./facts.ts";
import type { Knowledge } from "./knowledge.ts";
import { SYMBOL } from "./names.ts";
import type { Subjects } from "./subjects.ts";
import { labelOf, overlap } from "./terms.ts";
import { timeFits } from "./times.ts";

const MAX_COUNTED = 3;
const MAX_UNMET = 6;
const MAX_MEASURES = 4;

/** Where a fact was found, which says how far its words and its sign can be trusted. */
export function kindOf({ source: { from }, field, column, line }: Fact): string {
  if (from !== "tool" && from !== "receipt") return from;
  return field !== undefined ? "field" : column ? "cell" : line ? "prose" : "result";
}

/** Gives the function that finds a fact's clues. A word tells more, the fewer of the `competing` facts have it. */
export function cluesAmong(competing: readonly Fact[], claim: Claim, knowledge: Knowledge) {
  const uses = Map.groupBy(
    competing.flatMap((fact) => labelOf(fact.about().wording)),
    (term) => term,
  );
  const rarityOf = (term: string) => {
    const count = uses.get(term)?.length ?? 0;
    return count === 0 ? "unknown" : count <= 2 ? "rare" : count <= 6 ? "frequent" : "common";
  };
  return (fact: Fact): string[] => {
    const [about, kind] = [fact.about(), kindOf(fact)];
    const clues = [
      ...subjectClues(claim, about, knowledge.subjects),
      ...measureClues(claim, about),
      ...wordClues(claim, about, kind, rarityOf),
      ...timeClues(claim, fact, kind, knowledge),
      ...neighbourClues(claim, fact, kind),
    ];
    // What a user or a builder wrote is often a wish or a rule, which an answer may put in any words.
    const isWish = kind === "user" || kind === "instructions";
    return [kind, ...(isWish ? clues.map((clue) => `wished: ${clue}`) : clues)];
  };
}

const hasSymbol = (subjects: readonly string[]) => subjects.some((one) => SYMBOL.test(one));

function subjectClues(claim: Claim, { subjects: its, ofPage = [] }: About, subjects: Subjects): string[] {
  const { subjects: own, mentioned } = claim;
  const how = claim.namesSubject ? "named" : "carried";
  if (overlap(own, its)) {
    const isNearest = its[0] === own.at(-1);
    const ofSeveral =
      own.length + its.length > 2 ? [`subject ${isNearest ? "nearest" : "not nearest"} of several`] : [];
    return [`same subject, ${how}`, ...ofSeveral];
  }
  if (overlap(own, ofPage)) {
    const ofClaim = own.every((one) => ofPage.includes(one)) ? "none" : "another";
    return [`page's subject, fact of ${its.length ? "another" : "none"}, claim of ${ofClaim}`];
  }
  if (its.length === 0) {
    const page = ofPage.length ? ", not the page's" : "";
    return own.length ? [`only the claim has a ${hasSymbol(own) ? "symbol" : "name"}, ${how}${page}`] : [];
  }
  const where = overlap(claim.inSentence, its)
    ? "in the sentence"
    : overlap(mentioned, its)
      ? "mentioned"
      : "unmentioned";
  if (own.length === 0)
    return [
      `only the fact has a subject, ${where}`,
      ...(overlap(mentioned.slice(-1), its) ? ["subject mentioned last"] : []),
    ];
  if (subjects.mayBeSame(own, its)) return ["subject may be the same"];
  return [
    "other subject",
    `other subject, ${how}, ${where}`,
    `other ${hasSymbol(own) && hasSymbol(its) ? "symbol" : "name"}`,
  ];
}

function measureClues({ measures: own, sentenceMeasures }: Claim, { measures: its }: About): string[] {
  const pairs = own.slice(0, MAX_MEASURES).flatMap((named) => its.map((measure) => `${named} as ${measure}`));
  if (overlap(own, its))
    return ["same measure", ...(own.length + its.length === 2 ? ["one and the same measure"] : []), ...pairs];
  return [
    `claim ${own.length ? "with" : "without"} a measure, fact ${its.length ? "with another" : "without"}`,
    ...(overlap(sentenceMeasures, its) ? ["measure elsewhere in the sentence"] : []),
    ...pairs,
  ];
}

/** A word of the fact's label that the claim lacks is unsaid. One of the claim's label that the fact lacks is unmet. */
function wordClues(
  claim: Claim,
  { wording }: About,
  kind: string,
  rarityOf: (term: string) => string,
): string[] {
  const clues: string[] = [];
  let [shared, unsaid] = [0, 0];
  for (const [term, at] of wording) {
    const saidAt = claim.wording.get(term) ?? (claim.elsewhere.has(term) ? "elsewhere" : undefined);
    const isLabel = at === "own" || at === "implied";
    if (saidAt)
      clues.push(
        `word ${saidAt} and ${at}`,
        `${rarityOf(term)} word ${saidAt} and ${isLabel ? "label" : "near"}`,
      );
    if (saidAt && kind === "field") clues.push(`word ${saidAt} and field's ${at}`);
    if (isLabel && claim.label.includes(term)) shared++;
    else if (isLabel && saidAt !== "earlier" && saidAt !== "sentence") unsaid++;
  }
  const unmet = claim.label.filter((term) => !wording.has(term));
  const counted = (count: number) => Math.min(count, MAX_COUNTED);
  return [
    ...clues,
    `${counted(shared)} shared, ${counted(unsaid)} unsaid, ${kind}`,
    `${counted(shared)} shared, ${counted(unmet.length)} unmet`,
    ...unmet.slice(0, MAX_UNMET).map((term) => `${rarityOf(term)} word unmet`),
  ];
}

function timeClues(claim: Claim, fact: Fact, kind: string, { isOutdated, hasTraded }: Knowledge): string[] {
  const { time, standing } = claim;
  const about = fact.about();
  const isDated = Boolean(time.year ?? time.day ?? time.quarter);
  const said = standing ?? (time.isNow ? "now" : isDated ? "dated" : "plain");
  const age = isOutdated(fact) ? (about.period ? "old period" : "old") : "latest";
  const clues = [`${said} for ${about.standing ?? "plain"}`, `${isDated ? "dated" : said} for ${age}`];
  for (const [part, fits] of timeFits(time, about)) {
    clues.push(`${fits === undefined ? "unknown" : fits ? "same" : "other"} ${part}`);
    if (fits === false) clues.push(`other time, ${kind}, ${claim.namesTime ? "named" : "carried"}`);
  }
  if (about.period && !time.span) clues.push(`${about.period} after ${claim.spanSoFar}`);
  if (hasTraded && kind === "brief") clues.push(`${about.slot} before the trade, ${said}`);
  return clues;
}

/** Figures that stand together in an answer mostly stood together in the evidence. */
function neighbourClues({ neighbours }: Claim, fact: Fact, kind: string): string[] {
  return neighbours.flatMap(({ where, matches }) => {
    if (matches.includes(fact)) return `is the figure ${where}`;
    const shares = (place: Place) => matches.some((other) => sharePlace(place, fact, other));
    return [
      ...(shares("record") ? [`record of the figure ${where}`, `${kind} of the figure ${where}`] : []),
      ...(shares("field") ? [`field of the figure ${where}, elsewhere`] : []),
      ...(shares("column") ? [`column of the figure ${where}`] : []),
    ];
  });
}
