// Prices, from live feeds, a folder of files or a simulator.
import { definePlugin } from "../../lib.ts";
import { isInSession, newYork } from "./calendar.ts";
import { marketService } from "./market.ts";
import { screenStocks } from "./screen.ts";

export * from "./calendar.ts";
export * from "./corporate-actions.ts";
export * from "./decimal.ts";
export { type CallLimit, waitForTurn } from "./live/call-limit.ts";
export { ProviderClient, ProviderError } from "./live/client.ts";
export * from "./market.ts";
export * from "./prices.ts";
export * from "./quotes.ts";
export { screenTools } from "./screen.ts";
export * from "./symbols.ts";
export * from "./table.ts";
export * from "./ticks.ts";
export { marketTools, waitOutLimits } from "./tools.ts";

export const market = definePlugin({
  name: "market",
  services: [marketService],
  actions: [screenStocks],
  conditions: {
    only_while_market_open: {
      words: "only while the market is open",
      description:
        "Run only from 09:30 to before 16:00 in New York on trading days. Leave it out for crypto.",
      firstTimeFrom: (timeMs) => (isInSession(newYork, timeMs) ? timeMs : newYork.nextOpen(timeMs)),
      unmet: { code: "market_closed", words: "the market is closed" },
    },
  },
  dashboard: new URL("./dashboard/index.tsx", import.meta.url),
  privacy: { shares: "Price providers get the symbols that you or the agents ask about." },
});
