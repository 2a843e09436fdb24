// Prices, from live feeds, a folder of files or a simulator.
import { definePlugin } from "../../lib.ts";
import { dateOf, newYork } from "./calendar.ts";
import { marketService } from "./market.ts";

export {
  addDays,
  ageText,
  aroundTheClock,
  type Calendar,
  dateOf,
  daysBetween,
  isTradingDay,
  wasOpenBetween,
} from "./calendar.ts";
export { dateReader, isDate } from "./dates.ts";
export {
  cashText,
  type Decimal,
  decimal,
  greatest,
  least,
  priceText,
  sum,
  toCents,
  toQuantity,
  ZERO,
} from "./decimal.ts";
export { type Market, marketService } from "./market.ts";
export {
  answerFor,
  asFailure,
  type Bar,
  type BySymbol,
  type CorporateAction,
  eachSymbol,
  type IntradayBar,
  type MarketKind,
  marketKind,
  type Quote,
  splitFactorAfter,
} from "./prices.ts";
export { describeAge, findQuote, quoteView, viewQuote } from "./quotes.ts";
export {
  type BookedSplit,
  type DayPrices,
  factorOf,
  isLikelySpinOff,
  isPlainly,
  judgeSplits,
  MISDATED_DAYS,
  repeatsOneOf,
  type Split,
  withoutFalseStep,
} from "./splits.ts";
export { COIN_NAMES, isCoin, isTradable, SHARED_WITH_COINS, toSymbol, unknownSymbol } from "./symbols.ts";
export {
  columnIndex,
  columnName,
  foreignCurrencyIn,
  isNumber,
  numberReader,
  type Row,
  readTable,
  type Table,
} from "./table.ts";
export { type Tick, ticksOfBar, ticksOfDay } from "./ticks.ts";
export { marketTools } from "./tools.ts";
export { type Dividend, distinctDividends, splitsIn, trueActions } from "./true-actions.ts";

/** The New York Stock Exchange's regular session, whichever source prices come from. */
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
