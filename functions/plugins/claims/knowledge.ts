// What a check knows of its task.
import type { Evidence } from "../../lib.ts";
import { calculate, calculatedFacts } from "./calculate.ts";
import { type Fact, factsIn } from "./facts.ts";
import { factInNote } from "./notes.ts";
import type { Weights } from "./odds.ts";
import { outdatedAmong } from "./outdated.ts";
import { Subjects } from "./subjects.ts";
import { termsIn } from "./terms.ts";

const MAX_MESSAGE_LENGTH = 2000;

export interface Knowledge {
  facts: Fact[];
  subjects: Subjects;
  /** The task has traded since its brief was written. */
  hasTraded: boolean;
  /** The user's message. */
  asked: string;
  weights: Weights;
  isOutdated(fact: Fact): boolean;
  /** The terms of a field's name or of a line, which are quicker to find than a fact's own. */
  termsAround(fact: Fact): readonly string[];
}

export const isOwnTrade = ({ source, field }: Fact) =>
  source.from === "receipt" && !source.isEarlier && field === "total";

export function knowledgeOf(text: string, evidence: readonly Evidence[], weights: Weights): Knowledge {
  const subjects = new Subjects(evidence);
  const facts: Fact[] = [];
  const isInCents = evidence.some(({ from, text }) => from === "instructions" && /\bin cents\b/.test(text));
  for (const one of evidence) {
    const noted = factInNote(one, subjects);
    const isCalculated = one.call?.name === calculate.name;
    const found = noted
      ? [noted]
      : isCalculated
        ? calculatedFacts(one, facts)
        : factsIn(one, subjects, isInCents);
    for (const fact of found) facts.push(fact);
  }
  const all = evidence
    .flatMap(({ from, text }) => (from === "instructions" || from === "receipt" ? [] : text))
    .join("\n");
  subjects.guessFrom(text, all);
  const today = /\d{4}-\d\d-\d\d/.exec(evidence.find(({ from }) => from === "brief")?.text ?? "")?.[0];
  const terms = new Map<string, string[]>();
  const termsAround = ({ field, line }: Fact) => {
    const place = field ?? line ?? "";
    if (!terms.has(place)) terms.set(place, termsIn(place));
    return terms.get(place) ?? [];
  };
  const message = evidence.find(({ from }) => from === "user")?.text.slice(0, MAX_MESSAGE_LENGTH) ?? "";
  const hasTraded = facts.some(isOwnTrade);
  return {
    facts,
    subjects,
    hasTraded,
    asked: message,
    weights,
    termsAround,
    isOutdated: outdatedAmong(facts, today),
  };
}
