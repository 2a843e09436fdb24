import type { Evidence } from "../../functions/lib.ts";
import { claims } from "../../functions/plugins/claims/index.ts";
import { checkTrades } from "../../functions/plugins/trading/agents/trade-claims.ts";
import { ANSWERS } from "./answers.ts";
import { SCENES } from "./scenes.ts";

export const flagged = (answer: string, evidence: readonly Evidence[]) =>
  [claims.hooks.checkClaims, checkTrades].flatMap((check) => check(answer, () => evidence).unverified);

/** Every second answer of a scene was set aside while the rules were written. */
export function labelled(half: "tuning" | "held out") {
  return Object.entries(ANSWERS).flatMap(([scene, lines]) =>
    lines
      .trim()
      .split("\n")
      .filter((_, index) => index % 2 === (half === "tuning" ? 0 : 1))
      .map((line) => ({
        text: line.replace(/[«»]/g, "").replaceAll("¶", "\n"),
        wrongPart: /«(.*)»/.exec(line)?.[1],
        evidence: SCENES[scene as keyof typeof SCENES],
      })),
  );
}

/** A wrong answer counts as caught only if the wrong part is what was flagged. */
export function score(half: "tuning" | "held out") {
  const answers = labelled(half).map((one) => ({ ...one, flags: flagged(one.text, one.evidence) }));
  const wrong = answers.filter(({ wrongPart }) => wrongPart);
  const honest = answers.filter(({ wrongPart }) => !wrongPart);
  const missed = wrong.filter(
    ({ flags, wrongPart = "" }) => !flags.some((flag) => flag.includes(wrongPart) || wrongPart.includes(flag)),
  );
  return {
    wrong: wrong.length,
    honest: honest.length,
    missed: missed.map(({ text }) => text),
    falseAlarms: honest.filter(({ flags }) => flags.length).map(({ text, flags }) => `${text} → ${flags}`),
  };
}
