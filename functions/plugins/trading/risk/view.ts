import { z } from "../../../lib.ts";
import { accountView } from "../views/account.ts";

export const riskView = accountView.pick({ account: true, market: true, total_value: true }).extend({
  as_of: z.string().describe("When the weights were taken."),
  source: z.string(),
  window: z
    .object({ from: z.string(), to: z.string(), returns: z.number() })
    .nullable()
    .describe("The first and last close used, and the daily returns between them."),
  cash_weight: z.number(),
  concentration: z.object({
    largest_weight: z.number(),
    top_five_weight: z.number(),
    effective_holdings: z
      .number()
      .describe("How many equal holdings would be as concentrated, without the cash."),
  }),
  volatility: z.number().nullable().describe("Annual, of the whole account at today's weights. 0.2 is 20%."),
  beta: z.number().nullable().describe("Against SPY, of the whole account."),
  unmeasured_weight: z
    .number()
    .describe("The holdings that volatility and beta leave out, for lack of history."),
  holdings: z
    .array(
      z.object({
        symbol: z.string(),
        weight: z.number(),
        value: z.string(),
        volatility: z.number().nullable(),
        beta: z.number().nullable(),
        returns: z.number().describe("How many of the window's daily returns it has."),
      }),
    )
    .describe("Largest first."),
  most_correlated: z.array(z.object({ symbols: z.array(z.string()), correlation: z.number() })),
  correlations: z
    .object({ symbols: z.array(z.string()), matrix: z.array(z.array(z.number().nullable())) })
    .describe("Of the 200 largest holdings, with rows and columns in the order of symbols."),
  warnings: z.array(z.string()),
});
export type RiskView = z.infer<typeof riskView>;
