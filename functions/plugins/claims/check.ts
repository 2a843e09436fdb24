import type { CheckedClaims, Evidence } from "../../lib.ts";
import { followsFrom } from "./arithmetic.ts";
import { calculate, calculatedFacts } from "./calculate.ts";
import { type Claim, claimOf, isWorthChecking, type Knowledge, valueStated } from "./claims.ts";
import { type About, type Fact, factsIn } from "./facts.ts";
import { figuresIn } from "./figures.ts";
import { canonicalLink, linksIn, withoutLinks } from "./links.ts";
import { factInNote, noteOf } from "./notes.ts";
import { type Known, poolsFor } from "./operands.ts";
import { outdatedAmong } from "./outdated.ts";
import { statementsIn } from "./statements.ts";
import { Subjects } from "./subjects.ts";

const MAX_CLAIMS = 200;
/** Past this many figures that no fact states, the rest are flagged without a search for their arithmetic. */
const MAX_WORKED_OUT = 60;
/** Of the facts that state one figure, this many are searched for one that says what it measures. */
const MAX_COMPARED = 3;

export function checkClaims(text: string, getEvidence: () => readonly Evidence[]): CheckedClaims {
  const links = [...new Set(linksIn(text))].slice(0, MAX_CLAIMS);
  const prose = withoutLinks(text).replaceAll("**", "");
  const hasFigures = figuresIn(prose).some((figure) => isWorthChecking(figure, prose));
  if (!hasFigures && links.length === 0) return { verified: [], unverified: [] };
  const evidence = getEvidence();
  const checked = [checkLinks(links, evidence), ...(hasFigures ? [checkFigures(text, evidence)] : [])];
  return {
    verified: checked.flatMap(({ verified }) => verified),
    unverified: [...new Set(checked.flatMap(({ unverified }) => unverified))],
  };
}

function checkLinks(links: readonly string[], evidence: readonly Evidence[]): CheckedClaims {
  const sound = links.length ? evidence.filter(({ from }) => from !== "unverified") : [];
  const known = new Set(sound.flatMap(({ text }) => linksIn(text)).map(canonicalLink));
  const { verified = [], unverified = [] } = Object.groupBy(links, (link) =>
    known.has(canonicalLink(link)) ? "verified" : "unverified",
  );
  return { verified, unverified };
}

function checkFigures(text: string, evidence: readonly Evidence[]): CheckedClaims {
  const knowledge = knowledgeOf(text, evidence);
  const claims = statementsIn(text, knowledge.subjects)
    .filter(({ figure, line }) => isWorthChecking(figure, line))
    .slice(0, MAX_CLAIMS)
    .map((statement) => claimOf(statement, text));
  const verified: string[] = [];
  const known: Known[] = [];
  const accept = (
    { figure: { unit }, sentence }: Claim,
    about: About,
    written: number,
    exact = written,
    line?: string,
  ) => {
    verified.push(noteOf({ ...about, value: written, unit }, knowledge.subjects));
    for (const value of new Set([exact, written]))
      known.push({ sentence, line, operand: { ...about, value, unit } });
  };

  const open = claims.filter((claim) => {
    const stated = factStating(claim, knowledge);
    if (stated) accept(claim, stated.about, stated.written, stated.exact, stated.line);
    else if (claim.isOptional && claim.figure.unit !== "number")
      known.push({ sentence: claim.sentence, operand: { ...aboutOf(claim), ...claim.figure } });
    return !stated && !claim.isOptional;
  });

  // A figure that was flagged in another agent's answer is not cleared by a sum that happens to give it.
  const flaggedBefore = new Set(evidence.filter(({ from }) => from === "unverified").map((one) => one.text));
  const workedOut = new Set<Claim>();
  // Amounts go first, since a percentage may be a share of a total that comes after it.
  const isPercentage = ({ figure }: Claim) => Number(figure.unit === "percent");
  for (const claim of open.slice(0, MAX_WORKED_OUT).sort((a, b) => isPercentage(a) - isPercentage(b))) {
    if (flaggedBefore.has(claim.figure.text)) continue;
    if (!poolsFor(claim, known, text, knowledge).some((pool) => followsFrom(claim, pool))) continue;
    workedOut.add(claim);
    accept(claim, aboutOf(claim), claim.figure.value);
  }
  return {
    verified,
    unverified: open.filter((claim) => !workedOut.has(claim)).map(({ figure }) => figure.text),
  };
}

const aboutOf = ({ subjects, measures, sign, figure }: Claim): About => ({
  subjects,
  measures,
  sign,
  currency: figure.currency,
});

/** The fact that states a claim, with whatever the claim adds to what is known of it. */
function factStating(claim: Claim, knowledge: Knowledge) {
  const stating = knowledge.facts
    .toReversed()
    .values()
    .filter((one) => valueStated(claim, one, knowledge) !== undefined)
    .take(MAX_COMPARED)
    .toArray();
  const fact = stating.find((one) => one.about().measures.length > 0) ?? stating[0];
  const exact = fact && valueStated(claim, fact, knowledge);
  if (!fact || exact === undefined) return undefined;
  // A period's note has its date, which tells as much.
  const about = { ...fact.about(), isOutdated: !fact.about().period && knowledge.isOutdated(fact) };
  if (fact.line !== undefined && fact.source.from === "tool") {
    about.subjects = [...claim.subjects, ...about.subjects];
    about.measures = about.measures.length ? about.measures : claim.measures;
  }
  // Under a heading such as "in millions", the figure stands for more than its digits say.
  const { value } = claim.figure;
  const scale = value && exact ? 1000 ** Math.round(Math.log10(exact / value) / 3) : 1;
  return { about, exact, written: value * scale, line: fact.line };
}

function knowledgeOf(text: string, evidence: readonly Evidence[]): Knowledge {
  const subjects = new Subjects(evidence);
  const facts: Fact[] = [];
  for (const one of evidence) {
    const noted = factInNote(one, subjects);
    const isCalculated = one.call?.name === calculate.name;
    const found = noted ? [noted] : isCalculated ? calculatedFacts(one, facts) : factsIn(one, subjects);
    for (const fact of found) facts.push(fact);
  }
  const all = evidence.map((one) => one.text).join("\n");
  const asked = evidence.map((one) => (one.from === "user" ? one.text : one.call?.arguments)).join(" ");
  subjects.guessFrom(text, all);
  subjects.guessFromPages(asked, evidence.flatMap((one) => (one.from === "tool" ? one.text : [])).join("\n"));
  const today = /\d{4}-\d\d-\d\d/.exec(evidence.find(({ from }) => from === "brief")?.text ?? "")?.[0];
  return { facts, subjects, isOutdated: outdatedAmong(facts, today) };
}
