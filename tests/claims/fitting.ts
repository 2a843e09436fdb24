// Turns labelled answers into the claim check's weights.
import type { Evidence } from "../../functions/lib.ts";
import { checkClaims } from "../../functions/plugins/claims/check.ts";
import type { Weights } from "../../functions/plugins/claims/odds.ts";
import { judgeFigures } from "../../functions/plugins/claims/verdicts.ts";
import { descend, exampleOf } from "./descent.ts";
import type { Labelled } from "./labelled.ts";

/** Which trials a figure has, and with which operands, depends on the weights. So each round starts from the last's. */
const ROUNDS = 3;

export function fitWeights(answers: readonly Labelled[]): Weights {
  let weights: Weights = new Map();
  for (let round = 0; round < ROUNDS; round++) {
    const ids = new Map<string, number>();
    const examples = [...answers, ...retold(answers, weights)].flatMap((answer) =>
      trialsOf(answer, weights).map(({ trial, isHonest }) => exampleOf(trial, isHonest, answer.scene, ids)),
    );
    weights = descend(examples, ids);
  }
  return weights;
}

function trialsOf({ text, evidence, wrongPart = "" }: Labelled, weights: Weights) {
  const verdicts = judgeFigures(text, evidence, weights).verdicts.filter(({ claim }) => !claim.isOptional);
  const { wrong = [], honest = [] } = Object.groupBy(verdicts, ({ claim }) =>
    wrongPart.includes(claim.figure.text) ? "wrong" : "honest",
  );
  // The label does not say which of two like figures is wrong, and a trade that was not made may have a true price.
  const isSure = wrong.length === 1 && !/\p{L}{2} \S+ \S/u.test(wrongPart);
  const isRetold = evidence.some(({ from }) => from === "verified");
  return [...honest, ...(isSure ? wrong : [])].flatMap((verdict) =>
    [verdict.stated, isRetold ? undefined : verdict.workedOut].flatMap((trial) =>
      trial?.readings.some(({ match }) => match) ? { trial, isHonest: honest.includes(verdict) } : [],
    ),
  );
}

/** Half of each scene's answers as another agent would give them, who has only the verified figures of the other half. */
function retold(answers: readonly Labelled[], weights: Weights): Labelled[] {
  return [...Map.groupBy(answers, ({ scene }) => scene).values()].flatMap((ofScene) => {
    const { told = [], retelling = [] } = Object.groupBy(ofScene, (_, index) =>
      index % 2 ? "retelling" : "told",
    );
    const notes = told.flatMap(({ text, evidence, wrongPart }) =>
      wrongPart ? [] : checkClaims(text, evidence, weights).verified,
    );
    const evidence: Evidence[] = [
      ...(ofScene[0]?.evidence.filter(({ from }) => from === "brief" || from === "user") ?? []),
      ...[...new Set(notes)].map((text) => ({ from: "verified" as const, text })),
    ];
    return retelling.map((answer) => ({ ...answer, evidence }));
  });
}
