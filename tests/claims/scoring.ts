import desk from "../../functions/agencies/desk/agency.ts";
import { startSecStandIn } from "../../functions/demo/sec-stand-in.ts";
import type { Answer, Evidence } from "../../functions/lib.ts";
import * as figures from "../../functions/plugins/claims/check.ts";
import { tradeHooks } from "../../functions/plugins/trading/agents/trade-claims.ts";
import { testAgency } from "../../functions/testing.ts";
import { ANSWERS } from "./answers.ts";
import { DESK_SCENES, DESK_TIME } from "./desk-answers.ts";
import { LATER_ANSWERS } from "./later-answers.ts";
import { SCENES } from "./scenes.ts";

export const PARTS = ["tuning", "held out", "later"] as const;
type Part = (typeof PARTS)[number];

export const flagged = (answer: string, evidence: readonly Evidence[]) =>
  [figures, tradeHooks].flatMap((hooks) => hooks.checkClaims(answer, () => evidence).unverified);

const answersIn = (lines: string, evidence: readonly Evidence[]) =>
  lines
    .trim()
    .split("\n")
    .map((line) => ({
      text: line.replace(/[«»]/g, "").replaceAll("¶", "\n"),
      wrongPart: /«(.*)»/.exec(line)?.[1],
      evidence,
    }));

/** Every second answer of a scene was set aside while the rules were written. */
function labelled(part: Part) {
  return Object.entries(part === "later" ? LATER_ANSWERS : ANSWERS).flatMap(([scene, lines]) =>
    answersIn(lines, SCENES[scene as keyof typeof SCENES]).filter(
      (_, index) => part === "later" || index % 2 === (part === "tuning" ? 0 : 1),
    ),
  );
}

export const score = (part: Part) => scoreOf(labelled(part));

/** The evidence is what the desk's own tools return, so a change in their results shows here. */
export async function scoreOnDesk() {
  const sec = await startSecStandIn(DESK_TIME.slice(0, 10));
  const answers: ReturnType<typeof answersIn> = [];
  for (const { agent, calls, answers: lines } of DESK_SCENES) {
    const checkAnswer = ({ evidence }: Answer) => void answers.push(...answersIn(lines, evidence()));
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

/** A wrong answer counts as caught only if the wrong part is what was flagged. */
function scoreOf(labels: ReturnType<typeof answersIn>) {
  const answers = labels.map((one) => ({ ...one, flags: flagged(one.text, one.evidence) }));
  const wrong = answers.filter(({ wrongPart }) => wrongPart);
  const honest = answers.filter(({ wrongPart }) => !wrongPart);
  const missed = wrong.filter(
    ({ flags, wrongPart = "" }) =>
      !flags.some((flag) => flag.includes(wrongPart) || wrongPart.includes(flag)),
  );
  return {
    wrong: wrong.length,
    honest: honest.length,
    missed: missed.map(({ text }) => text),
    falseAlarms: honest.filter(({ flags }) => flags.length).map(({ text, flags }) => `${text} → ${flags}`),
  };
}

/** How often an honest answer still passes once one of its figures is moved by 12% to 47%. */
export function nudged(part: Part) {
  const counts = { amounts: { tried: 0, passed: 0 }, percentages: { tried: 0, passed: 0 } };
  for (const { text, evidence } of labelled(part).filter(({ wrongPart }) => !wrongPart))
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
