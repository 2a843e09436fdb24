// Model-labelled answers, by the scene that they answer. «» marks the one wrong part of a wrong answer.
// The short ones were written beside the rules. The others were written without sight of them, and the set-aside
// ones are only ever counted: do not read them, or fit anything to them.
import { readFileSync } from "node:fs";
import type { Evidence } from "../../functions/lib.ts";

export type Part = "short" | "fitting" | "set-aside" | "trades" | "trades-set-aside";

export interface Labelled {
  scene: string;
  text: string;
  wrongPart: string | undefined;
  evidence: readonly Evidence[];
}

export const labelledAnswer = (marked: string, scene: string, evidence: readonly Evidence[]): Labelled => ({
  ...{ scene, evidence },
  text: marked.replace(/[«»]/g, ""),
  wrongPart: /«(.*)»/s.exec(marked)?.[1],
});

interface Scene {
  name: string;
  /** A scene without any has that of its namesake in the fitting set. */
  evidence?: Evidence[];
  answers: string[];
}

function scenesOf(part: Part): Scene[] {
  const text = readFileSync(new URL(`labelled/${part}.jsonl`, import.meta.url), "utf8");
  return text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function labelled(part: Part): Labelled[] {
  const shared = new Map(scenesOf("fitting").map(({ name, evidence }) => [name, evidence]));
  return scenesOf(part).flatMap(({ name, evidence = shared.get(name)!, answers }) =>
    answers.map((marked) => labelledAnswer(marked, name, evidence)),
  );
}
