// Companies' statements, valuations and filings, from the SEC.
import { definePlugin, defineService } from "../../lib.ts";
import { market } from "../market/index.ts";
import { siteRules } from "../research/index.ts";
import { secSiteRule } from "./access.ts";
import { getCompany } from "./actions.ts";
import { edgarService } from "./edgar.ts";

export { companyTools } from "./tools.ts";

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
