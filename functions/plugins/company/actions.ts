import { defineAction, z } from "../../lib.ts";
import { shortened } from "./short-view.ts";
import { type CompanyView, companyView, sourcesOf, viewCompany } from "./view.ts";

/** The whole reply would fill a small model's context. */
const FOR_AN_AGENT = { years: 5, quarters: 4 };

export const getCompany = defineAction({
  name: "GetCompany",
  description:
    "A company's income, balance sheet and cash flow by year and quarter from its SEC filings, with margins, growth, " +
    "valuation at today's price and the latest filings. Not for funds or coins. Cite each period's filing.",
  audience: "chat",
  writes: false,
  hints: { openWorld: true },
  asTool: {
    description: "Only for figures from financial statements, such as revenue, earnings or valuation.",
    receipts: (reply) => sourcesOf(reply as CompanyView),
  },
  input: z.object({ symbol: z.string().trim().min(1).max(80).describe("A ticker, such as AAPL.") }),
  output: companyView,
  async handler({ symbol }, context) {
    const company = await viewCompany(context, symbol);
    return context.task ? shortened(company, FOR_AN_AGENT) : company;
  },
});
