// Published as "bullpen-agency/toolkit": the optional plug-ins and their tools. To load only one of them,
// import it from "bullpen-agency/plugins/NAME".
export { market, marketService, marketTools } from "./plugins/market/index.ts";
export { research, researchBrief, researchTools, usedATool } from "./plugins/research/index.ts";
export { accountBrief, accountTools, tradeClaims, trading } from "./plugins/trading/index.ts";
