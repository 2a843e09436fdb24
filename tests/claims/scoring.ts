import desk from "../../functions/agencies/desk/agency.ts";
import { startSecStandIn } from "../../functions/demo/sec-stand-in.ts";
import type { Answer, Evidence } from "../../functions/lib.ts";
import { checkClaims } from "../../functions/plugins/claims/check.ts";
import type { Weights } from "../../functions/plugins/claims/odds.ts";
import { tradeHooks } from "../../functions/plugins/trading/agents/trade-claims.ts";
import { testAgency } from "../../functions/testing.ts";
import { DESK_SCENES, DESK_TIME } from "./desk-answers.ts";
import { type Labelled, labelledAnswer } from "./labelled.ts";

export const flagged = (answer: string, evidence: readonly Evidence[], weights?: Weights) => [
  ...checkClaims(answer, evidence, weights).unverified,
  ...tradeHooks.checkClaims(answer, () => evidence).unverified,
];

export type Score = ReturnType<typeof tally>;

/** A wrong answer counts as caught only if the wrong part is what was flagged. */
export const scoreOf = (labels: readonly Labelled[], weights?: Weights) =>
  tally(
    labels.map((one) => ({ ...one, flags: flagged(one.text, one.evidence, weights) })),
    (flag, wrongPart) => flag.includes(wrongPart) || wrongPart.includes(flag),
  );

/** Only trades are checked. A label and a flag seldom quote one from the same word, so they need only overlap. */
export const scoreOnTrades = (labels: readonly Labelled[]) =>
  tally(
    labels.map((one) => ({ ...one, flags: tradeHooks.checkClaims(one.text, () => one.evidence).unverified })),
    (flag, wrongPart) => {
      const words = new Set(wrongPart.match(/\w{3,}|\d+/g));
      return flag.match(/\w+/g)?.some((word) => words.has(word)) ?? false;
    },
  );

function tally(
  answers: (Labelled & { flags: string[] })[],
  isOf: (flag: string, wrongPart: string) => boolean,
) {
  const wrong = answers.filter(({ wrongPart }) => wrongPart);
  const honest = answers.filter(({ wrongPart }) => !wrongPart);
  const missed = wrong.filter(({ flags, wrongPart = "" }) => !flags.some((flag) => isOf(flag, wrongPart)));
  return {
    wrong: wrong.length,
    honest: honest.length,
    missed: missed.map(
      ({ scene, text, wrongPart }) => `${scene}: ${JSON.stringify(text)} passes with ${wrongPart}`,
    ),
    falseAlarms: honest
      .filter(({ flags }) => flags.length)
      .map(
        ({ scene, text, flags }) => `${scene}: ${JSON.stringify(text)} is flagged for ${flags.join("; ")}`,
      ),
  };
}

/** The evidence is what the desk's own tools return, so a change in their results shows here. */
export async function scoreOnDesk() {
  const sec = await startSecStandIn(DESK_TIME.slice(0, 10));
  const answers: Labelled[] = [];
  for (const { agent, calls, answers: lines } of DESK_SCENES) {
    const checkAnswer = ({ evidence }: Answer) =>
      void answers.push(
        ...lines
          .trim()
          .split("\n")
          .map((line) => labelledAnswer(line.replaceAll("¶", "\n"), agent, evidence())),
      );
    await using running = await testAgency(
      { ...desk, plugins: [{ name: "reader", hooks: { checkAnswer } }, ...desk.plugins] },
      ({ results }) => (results.length ? "Done." : calls),
      { ...sec.env, BULLPEN_CLOCK: DESK_TIME, BULLPEN_FETCH_PUBLIC: "off" },
    );
    await running.call("SendMessage", {
      recipient: agent,
      message: "Go on.",
      allow: { buy: "any" },
      wait_seconds: 40,
    });
  }
  await sec.close();
  return scoreOf(answers);
}

/** How often an honest answer still passes once one of its figures is moved by 12% to 47%. */
export function nudged(answers: readonly Labelled[]) {
  const counts = { amounts: { tried: 0, passed: 0 }, percentages: { tried: 0, passed: 0 } };
  for (const { text, evidence } of answers.filter(({ wrongPart }) => !wrongPart))
    for (const { 0: written, index } of text.matchAll(/(?<=\$)\d[\d,]*(?:\.\d+)?|\d[\d.]*(?=%)/g))
      for (const factor of [0.55, 0.7, 0.88, 1.13, 1.31, 1.47]) {
        const moved = (Number(written.replaceAll(",", "")) * factor).toFixed(
          written.split(".")[1]?.length ?? 0,
        );
        if (moved === written) continue;
        const rest = text.slice(index + written.length);
        const count = rest.startsWith("%") ? counts.percentages : counts.amounts;
        count.tried++;
        if (!flagged(text.slice(0, index) + moved + rest, evidence).some((flag) => flag.includes(moved)))
          count.passed++;
      }
  return counts;
}
