import { defineAction, defineTool, z } from "../../../lib.ts";
import { marketService } from "../../market/index.ts";
import { accountsService } from "../accounts/service.ts";
import { account, currentAccount } from "../actions/shared.ts";
import { inPercent } from "../performance/metrics.ts";
import { riskOf, USUAL_DAYS } from "./risk.ts";
import { riskView } from "./view.ts";

const TOOL_HOLDINGS = 10;
const TOOL_PAIRS = 3;

export const riskAction = defineAction({
  name: "GetRisk",
  description:
    "An account's weights and concentration, and its volatility, beta against SPY and correlations from daily prices.",
  audience: "owner",
  writes: false,
  input: z.strictObject({
    account,
    days: z
      .int()
      .min(45)
      .max(1830)
      .optional()
      .describe(`Calendar days to look back; ${USUAL_DAYS} by default.`),
  }),
  output: riskView,
  handler: async (input, context) =>
    riskOf(context.use(marketService), await currentAccount(input, context), input.days ?? USUAL_DAYS),
});

const short = (value: number | null) => value && Number(value.toFixed(2));

export const riskTool = defineTool({
  name: "get_risk",
  description: "The account's concentration, volatility, beta and correlations.",
  input: z.object({}),
  async run(_, { use, owner, scope }) {
    const current = await use(accountsService).current({ owner, scope });
    const risk = await riskOf(use(marketService), current, USUAL_DAYS);
    const { warnings, source, window, holdings, concentration } = risk;
    return {
      warnings,
      account: risk.account,
      source,
      from: window?.from,
      to: window?.to,
      yearly_volatility_percent: inPercent(risk.volatility),
      beta_against_spy: short(risk.beta),
      cash_percent: inPercent(risk.cash_weight),
      top_five_percent: inPercent(concentration.top_five_weight),
      holding_count: holdings.length,
      largest: holdings.slice(0, TOOL_HOLDINGS).map(({ symbol, weight, volatility, beta }) => ({
        symbol,
        weight_percent: inPercent(weight),
        volatility_percent: inPercent(volatility),
        beta: short(beta),
      })),
      most_correlated: risk.most_correlated
        .slice(0, TOOL_PAIRS)
        .map(({ symbols, correlation }) => ({ symbols, correlation: short(correlation) })),
    };
  },
});
