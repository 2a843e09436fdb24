// Companies' statements, valuations and filings, from the SEC.
import { definePlugin } from "../../lib.ts";
import { market } from "../market/index.ts";
import { getCompany } from "./actions.ts";
import { edgarService } from "./edgar.ts";

export { secSiteRule } from "./access.ts";
export { companyTools } from "./tools.ts";

export const company = definePlugin({
  name: "company",
  plugins: [market],
  services: [edgarService],
  actions: [getCompany],
  privacy: {
    shares:
      "The SEC sees which companies and filings are looked up, along with the operator's contact address.",
  },
});
