// Gives each figure of a text its trials: first whether a fact states it, and then whether it was worked out.
import type { Evidence } from "../../lib.ts";
import { isMisplaced, trialOfSteps } from "./arithmetic.ts";
import { type Claim, claimsIn, scaleStated } from "./claims.ts";
import type { Fact } from "./facts.ts";
import { type Knowledge, knowledgeOf } from "./knowledge.ts";
import { type Trial, verdictOf, type Weights } from "./odds.ts";
import { operandsFor } from "./operands.ts";
import { trialOfFacts } from "./stated.ts";
import { labelOf, wordingOf } from "./terms.ts";

/** Past this many figures that no fact states, the rest are flagged without a search for their arithmetic. */
const MAX_WORKED_OUT = 60;

export interface Verdict {
  claim: Claim;
  /** The trials that it had: whether a fact states it, and whether it was worked out. */
  stated?: Trial | undefined;
  workedOut?: Trial | undefined;
  /** The claim as a fact for others, if it passed. */
  backed?: Fact | undefined;
}

export function judgeFigures(text: string, evidence: readonly Evidence[], weights: Weights) {
  const knowledge = knowledgeOf(text, evidence, weights);
  const verdicts = claimsIn(text, knowledge).map((claim): Verdict => {
    const stated = claim.matches.length ? trialOfFacts(claim, knowledge) : undefined;
    const fact = stated && verdictOf(stated)?.fact;
    return { claim, stated, backed: fact && asFact(claim, knowledge, fact) };
  });

  // A figure that was flagged in another agent's answer is not cleared by a sum that happens to give it.
  const flaggedBefore = new Set(evidence.filter(({ from }) => from === "unverified").map((one) => one.text));
  const open = verdicts
    .filter(
      ({ claim, backed }) =>
        !backed &&
        !claim.isOptional &&
        !isMisplaced(claim, knowledge) &&
        !flaggedBefore.has(claim.figure.text),
    )
    .slice(0, MAX_WORKED_OUT);
  // Amounts go first, since a percentage may be a share of a total that comes after it.
  const isPercentage = ({ claim }: Verdict) => Number(claim.figure.unit === "percent");
  for (const verdict of open.sort((a, b) => isPercentage(a) - isPercentage(b))) {
    const { claim } = verdict;
    const given = verdicts.flatMap(({ claim: other, backed }) => {
      const fact = backed ?? (other.isOptional && other.figure.unit !== "number" && asFact(other, knowledge));
      return fact ? { fact, isBeside: other.sentence === claim.sentence } : [];
    });
    verdict.workedOut = trialOfSteps(claim, operandsFor(claim, given, text, knowledge), knowledge);
    if (verdict.workedOut && verdictOf(verdict.workedOut)) verdict.backed = asFact(claim, knowledge);
  }
  return { verdicts, subjects: knowledge.subjects };
}

const OWN_TEXT: Evidence = { from: "verified", text: "" };

/** A claim with what is known of it: from the fact that states it, if any, and from its own words. */
function asFact(claim: Claim, { isOutdated }: Knowledge, stating?: Fact): Fact {
  const { figure, subjects, measures, wording, standing, sign } = claim;
  const own = { subjects, measures, wording, standing, sign };
  if (!stating) return { ...figure, scales: [1], source: OWN_TEXT, about: () => own };
  const its = stating.about();
  const isFromPage = stating.line !== undefined && stating.source.from === "tool";
  const about = {
    ...its,
    subjects: isFromPage
      ? [...subjects, ...its.subjects, ...(its.subjects.length ? [] : (its.ofPage ?? []))]
      : its.subjects,
    measures: isFromPage && its.measures.length === 0 ? measures : its.measures,
    wording: wordingOf({ own: [...claim.label, ...labelOf(its.wording)] }),
    // A period's note has its date, which tells as much.
    isOutdated: !its.period && isOutdated(stating),
  };
  const value = stating.value * (scaleStated(claim, stating) ?? 1);
  return { ...stating, value, unit: figure.unit, scales: [1], about: () => about };
}
