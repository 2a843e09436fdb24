// Checks the links and figures in a model's text against its task's evidence. check.ts has the steps in order.
import { definePlugin } from "../../lib.ts";
import { checkClaims } from "./check.ts";

export { calculate } from "./calculate.ts";
export { COUNT, countOf } from "./figures.ts";
export { recordsIn } from "./records.ts";
export { Subjects } from "./subjects.ts";

const MAX_NAMED = 8;

export const claims = definePlugin({
  name: "claims",
  hooks: ({ chart }) => ({
    checkClaims,
    checkAnswer({ agent, text, evidence }) {
      // A typed answer has to fill its fields, so it cannot be asked to leave a figure out.
      if (chart.find(agent)?.output) return undefined;
      const named = checkClaims(text, evidence).unverified.slice(0, MAX_NAMED);
      if (named.length === 0) return undefined;
      // It asks for words only, because a weak model that is told to check or to try again repeats its last action.
      return `Your results do not support these parts of your answer: ${named.join("; ")}. Write the whole answer again. Copy each figure and link from the result that is about the same thing, or leave it out.`;
    },
  }),
});
