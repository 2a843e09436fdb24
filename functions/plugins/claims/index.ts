// Checks the links and figures in a model's text against its task's evidence. verdicts.ts has the steps for a figure.
import { type CheckedClaims, definePlugin, type Evidence } from "../../lib.ts";
import { checkClaims, hasClaims } from "./check.ts";

export { calculate } from "./calculate.ts";
export { COUNT, countOf } from "./figures.ts";
export { NO_NAME } from "./names.ts";
export { recordsIn } from "./records.ts";
export { Subjects } from "./subjects.ts";
export { MONTH, monthOf } from "./times.ts";

const MAX_NAMED = 8;

/** An answer is checked to see whether it goes back, and then again as its task ends. */
const lastChecked = new WeakMap<readonly Evidence[], { text: string; checked: CheckedClaims }>();

function checkOnce(text: string, getEvidence: () => readonly Evidence[]): CheckedClaims {
  if (!hasClaims(text)) return { verified: [], unverified: [] };
  const evidence = getEvidence();
  const last = lastChecked.get(evidence);
  const checked = last?.text === text ? last.checked : checkClaims(text, evidence);
  lastChecked.set(evidence, { text, checked });
  return checked;
}

export const claims = definePlugin({
  name: "claims",
  hooks: ({ chart }) => ({
    checkClaims: checkOnce,
    checkAnswer({ agent, text, evidence }) {
      // A typed answer has to fill its fields, so it cannot be asked to leave a figure out.
      if (chart.find(agent)?.output) return undefined;
      const named = checkOnce(text, evidence).unverified.slice(0, MAX_NAMED);
      if (named.length === 0) return undefined;
      // It asks for words only, because a weak model that is told to check or to try again repeats its last action.
      return `Your results do not support these parts of your answer: ${named.join("; ")}. Write the whole answer again. Copy each figure and link from the result that is about the same thing, or leave it out.`;
    },
  }),
});
