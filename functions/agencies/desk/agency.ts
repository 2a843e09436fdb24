import { type AnswerCheck, defineAgency, defineAgent } from "../../lib.ts";
import { alerts, alertTools } from "../../plugins/alerts/index.ts";
import { calculate } from "../../plugins/claims/index.ts";
import { company, companyBrief, companyTools } from "../../plugins/company/index.ts";
import { market, marketTools, screenTools } from "../../plugins/market/index.ts";
import {
  firstSearch,
  readingTools,
  research,
  researchBrief,
  researchTools,
  usedATool,
} from "../../plugins/research/index.ts";
import {
  accountBrief,
  accountTools,
  analysisTools,
  conditionChecks,
  journalBrief,
  journalTools,
  namedSymbols,
  tradeClaims,
  trading,
  untoldTrades,
} from "../../plugins/trading/index.ts";

const prompt = (name: string) => new URL(`./${name}.md`, import.meta.url);

/** A small model reaches for GetCompany whenever a company is named, guesses its ticker, and passes the error on. */
const askedTheResearcher: AnswerCheck = {
  name: "error as the answer",
  objection({ toolsCalled, evidence }, { task }) {
    if (toolsCalled.at(-1) !== "GetCompany" || namedSymbols(task.message).length > 0) return undefined;
    const result = evidence().findLast(({ from }) => from === "tool");
    return result?.text.startsWith("Error:")
      ? "That is no answer. Call SendMessage with recipient Researcher."
      : undefined;
  },
};

const ceo = defineAgent({
  name: "CEO",
  description: "Talks with the user and delegates to the desk.",
  instructions: prompt("ceo"),
  brief: accountBrief,
  checks: [tradeClaims, untoldTrades, ...conditionChecks, askedTheResearcher],
});

const researcher = defineAgent({
  name: "Researcher",
  description: "Researches news, companies and prices on the web, and answers with sources.",
  instructions: prompt("researcher"),
  tools: [...researchTools, ...marketTools, ...companyTools, ...screenTools, calculate],
  firstCall: firstSearch,
  brief: (context) => researchBrief(context) || companyBrief(context),
  checks: [usedATool],
});

const skeptic = defineAgent({
  name: "Skeptic",
  description: "Makes the case against an investment idea, from its own reading.",
  instructions: prompt("skeptic"),
  tools: [...readingTools, ...companyTools, ...marketTools],
  brief: researchBrief,
  checks: [usedATool],
});

const trader = defineAgent({
  name: "Trader",
  description: "Manages the paper account: buys and sells, and consults the Researcher when needed.",
  instructions: prompt("trader"),
  tools: [...accountTools, ...marketTools, ...analysisTools, ...alertTools, ...journalTools, calculate],
  brief: journalBrief,
  checks: [tradeClaims, untoldTrades, ...conditionChecks],
});

export default defineAgency({
  name: "Bullpen",
  description: "An investment desk with a Researcher, a Trader and a paper account.",
  agents: [ceo, researcher, trader, skeptic],
  links: [
    [ceo, "message", researcher],
    [ceo, "message", trader],
    [ceo, "message", skeptic],
    [trader, "tool", researcher],
    [trader, "tool", skeptic],
  ],
  sharedInstructions: prompt("shared"),
  hostInstructions: prompt("host"),
  plugins: [trading, market, research, company, alerts],
});
