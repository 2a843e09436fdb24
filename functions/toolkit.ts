// Published as "bullpen-agency/toolkit": the optional plug-ins and their tools. To load only one of them,
// import it from "bullpen-agency/plugins/NAME".
export { alerts, alertTools } from "./plugins/alerts/index.ts";
export { calculate } from "./plugins/claims/index.ts";
export { company, companyTools } from "./plugins/company/index.ts";
export { market, marketService, marketTools, screenTools } from "./plugins/market/index.ts";
export {
  firstSearch,
  readingTools,
  research,
  researchBrief,
  researchTools,
  usedATool,
} from "./plugins/research/index.ts";
export {
  accountBrief,
  accountTools,
  analysisTools,
  journalBrief,
  journalTools,
  tradeClaims,
  trading,
} from "./plugins/trading/index.ts";
