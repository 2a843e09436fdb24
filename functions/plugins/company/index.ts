// Companies' statements, valuations and filings, from the SEC.
import { definePlugin, defineService, type RunningTask } from "../../lib.ts";
import { market } from "../market/index.ts";
import { siteRules } from "../research/index.ts";
import { secSiteRule } from "./access.ts";
import { getCompany } from "./actions.ts";
import { edgarService } from "./edgar.ts";

export { companyTools } from "./tools.ts";

const STATEMENT_LINES = /\b(?:revenues?|net income|per share|EPS|margins?|cash flow|capex|balance sheet)\b/i;

/** A small model searches the news for a figure that the filings have, unless the brief points it to them. */
export function companyBrief({ task: { message } }: { task: RunningTask }): string {
  return STATEMENT_LINES.test(message) && !/\bnews\b/i.test(message)
    ? "The message asks about financial statements. Get the figures with get_company."
    : "";
}

/** An agent that opens a filing as a web page keeps to the SEC's rules too. */
const filingVisits = defineService({
  create: (platform) => platform.use(siteRules).add(secSiteRule(platform)),
});

export const company = definePlugin({
  name: "company",
  plugins: [market],
  services: [edgarService, filingVisits],
  actions: [getCompany],
  dashboard: new URL("./dashboard/index.tsx", import.meta.url),
  privacy: {
    shares:
      "The SEC sees which companies and filings are looked up, along with the operator's contact address.",
  },
});
