import { defineAgency, defineAgent } from "../../lib.ts";
import { market, marketTools } from "../../plugins/market/index.ts";
import { research, researchTools, usedATool } from "../../plugins/research/index.ts";

const prompt = (name: string) => new URL(`./${name}.md`, import.meta.url);

const ceo = defineAgent({
  name: "CEO",
  description: "Talks with the user, delegates, and weighs what comes back.",
  instructions: prompt("ceo"),
});

const analyzer = defineAgent({
  name: "MarketAnalyzer",
  description: "Gives crypto prices, their history and indicators, and judges the market.",
  instructions: prompt("market-analyzer"),
  tools: marketTools,
});

const harvester = defineAgent({
  name: "NewsHarvester",
  description: "Finds and sums up the latest crypto news, with sources.",
  instructions: prompt("news-harvester"),
  tools: researchTools,
  checks: [usedATool],
});

export default defineAgency({
  name: "BitInvest",
  description: "Crypto prices, news and analysis. It has no account and makes no trades.",
  agents: [ceo, analyzer, harvester],
  links: [
    [ceo, "message", analyzer],
    [ceo, "message", harvester],
    [analyzer, "message", harvester],
  ],
  sharedInstructions: prompt("shared"),
  plugins: [market, research],
});
