import type { CheckedClaims, Evidence } from "../../lib.ts";
import { type Claim, isWorthChecking } from "./claims.ts";
import type { Fact } from "./facts.ts";
import { figuresIn } from "./figures.ts";
import { canonicalLink, linksIn, withoutLinks } from "./links.ts";
import { noteOf } from "./notes.ts";
import { fittedWeights, nearestPower, type Weights } from "./odds.ts";
import { judgeFigures } from "./verdicts.ts";

const MAX_LINKS = 200;

function hasFigures(text: string): boolean {
  const prose = withoutLinks(text).replaceAll("**", "");
  return figuresIn(prose).some((figure) => isWorthChecking(figure, prose));
}

export const hasClaims = (text: string) => hasFigures(text) || linksIn(text).length > 0;

export function checkClaims(text: string, evidence: readonly Evidence[], weights?: Weights): CheckedClaims {
  const checked = [checkLinks([...new Set(linksIn(text))].slice(0, MAX_LINKS), evidence)];
  if (hasFigures(text)) checked.push(checkFigures(text, evidence, weights ?? fittedWeights()));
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

function checkFigures(text: string, evidence: readonly Evidence[], weights: Weights): CheckedClaims {
  const { verdicts, subjects } = judgeFigures(text, evidence, weights);
  return {
    verified: verdicts.flatMap(({ claim, backed }) =>
      backed ? noteOf({ ...backed, ...backed.about(), value: asWritten(claim, backed) }, subjects) : [],
    ),
    unverified: verdicts.flatMap(({ claim, backed }) =>
      backed || claim.isOptional ? [] : claim.figure.text,
    ),
  };
}

/** Under a heading such as "in millions", a figure stands for more than its digits say. */
const asWritten = ({ figure: { value } }: Claim, { value: exact }: Fact) =>
  value * 1000 ** nearestPower(exact / value || 1, 1000, 4);
