// Prices, from live feeds, a folder of files or a simulator.
import { definePlugin } from "../../lib.ts";
import { dateOf, newYork } from "./calendar.ts";
import { marketService } from "./market.ts";

export * from "./calendar.ts";
export * from "./corporate-actions.ts";
export * from "./decimal.ts";
export * from "./market.ts";
export * from "./prices.ts";
export * from "./quotes.ts";
export * from "./symbols.ts";
export * from "./table.ts";
export * from "./ticks.ts";
export { marketTools } from "./tools.ts";

/** Whether the New York Stock Exchange is in its regular session, whichever source the prices come from. */
const isOpen = (timeMs: number) => timeMs < newYork.closesAt(dateOf(newYork.lastOpen(timeMs)));

export const market = definePlugin({
  name: "market",
  services: [marketService],
  conditions: {
    only_while_market_open: {
      words: "only while the market is open",
      description:
        "Run only from 09:30 to before 16:00 in New York on trading days. Leave it out for crypto.",
      firstTimeFrom: (timeMs) => (isOpen(timeMs) ? timeMs : newYork.nextOpen(timeMs)),
      unmet: { code: "market_closed", words: "the market is closed" },
    },
  },
  privacy: { shares: "Price providers get the symbols that you or the agents ask about." },
});
