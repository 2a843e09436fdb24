// Symbols' past closes, in the form that statistics and backtests work on.
import { BullpenError, pacer } from "../../../lib.ts";
import {
  answerFor,
  type BySymbol,
  type CorporateAction,
  confirmedActions,
  type DayPrices,
  dateOf,
  daysBetween,
  eachSymbol,
  factorOf,
  type Market,
  type MarketKind,
} from "../../market/index.ts";

/** One symbol's days, oldest first. A day on which it has no price is not among them. */
export interface PriceSeries {
  symbol: string;
  dates: string[];
  /** As they were traded. */
  closes: number[];
  adjusted: number[];
  /** The splits and dividends that the prices confirm, as an account would apply them. */
  actions: CorporateAction[];
  holes: Hole[];
}

/** Two closes in a row that lie further apart than the market has been closed for. */
export interface Hole {
  before: string;
  after: string;
}

/** The stock market was closed for this long in September 2001. */
export const LONGEST_CLOSURE_DAYS = 7;

export const PRICE_SOURCES: Record<MarketKind, string> = {
  live: "live daily prices",
  simulated: "simulated prices",
  files: "price files",
};

/**
 * Symbols are fetched in groups, since a provider may serve a group's splits and dividends in one call. A
 * group has about this many days in all, so that its replies neither time out nor hold up other requests.
 */
const DAYS_A_GROUP = 14_000;
const MAX_GROUP_SIZE = 40;

/** Gives each symbol's closes within the dates, or its failure, as soon as its group has been fetched. */
export async function* readPriceSeries(
  market: Market,
  symbols: readonly string[],
  { from, to }: { from: string; to: string },
): AsyncGenerator<[string, PriceSeries | BullpenError]> {
  const now = market.now();
  const size = Math.min(Math.ceil(DAYS_A_GROUP / (daysBetween(from, dateOf(now)) + 1)), MAX_GROUP_SIZE);
  const pace = pacer(1);
  for (let start = 0; start < symbols.length; start += size) {
    const group = symbols.slice(start, start + size);
    const [barsOf, actionsOf] = await Promise.all([
      eachSymbol(group, (symbol) => market.bars(symbol, from)),
      market.actions(group, from),
    ]);
    for (const symbol of group) {
      await pace();
      const failure = failureIn(barsOf, symbol) ?? failureIn(actionsOf, symbol);
      if (failure) {
        yield [symbol, failure];
        continue;
      }
      const all = answerFor(barsOf, symbol);
      const actions = confirmedActions(answerFor(actionsOf, symbol), all);
      const bars = all.filter(({ date }) => date <= to);
      // A live market's last bar has no close until its session has ended.
      const last = bars.at(-1);
      if (last && market.kind === "live" && market.calendar(symbol).closesAt(last.date) > now) bars.pop();
      const [dates, closes] = [bars.map(({ date }) => date), bars.map(({ close }) => close)];
      yield [
        symbol,
        { symbol, dates, closes, adjusted: adjustedCloses(bars, actions), actions, holes: holesIn(dates) },
      ];
    }
  }
}

/** Halves only the stretches that lack enough days to hold a hole, which spares parsing most dates. */
function holesIn(dates: readonly string[], first = 0, last = dates.length - 1): Hole[] {
  const [before, after] = [dates[first], dates[last]];
  if (!before || !after || daysBetween(before, after) - (last - first) < LONGEST_CLOSURE_DAYS) return [];
  const middle = (first + last) >> 1;
  if (middle === first) return [{ before, after }];
  return [...holesIn(dates, first, middle), ...holesIn(dates, middle, last)];
}

function failureIn(answers: BySymbol<unknown>, symbol: string): BullpenError | undefined {
  const answer = answers.get(symbol);
  return answer instanceof BullpenError ? answer : undefined;
}

/**
 * What one share at the first close is worth at each close, with its dividends reinvested. It adjusts forward
 * in time, so that no figure depends on a later split or dividend.
 */
export function adjustedCloses(bars: readonly DayPrices[], actions: readonly CorporateAction[]): number[] {
  // Shares that are bought on an ex-date do not get its dividend.
  const pending = actions.filter(({ date }) => date > (bars[0]?.date ?? ""));
  let [shares, next] = [1, 0];
  return bars.map(({ date, close }) => {
    let paid = 0;
    for (let action = pending[next]; action && action.date <= date; action = pending[++next]) {
      if (action.kind === "split") shares *= factorOf(action);
      else if (!action.foreignCurrency) paid += shares * action.perShare;
    }
    shares += paid / close;
    return shares * close;
  });
}

/** For each of `dates`, the index of the last of `own` that is no later, or -1. Both lists are in order. */
export function latestIndexes(own: readonly string[], dates: readonly string[]): number[] {
  let index = -1;
  return dates.map((date) => {
    while (index + 1 < own.length && (own[index + 1] ?? date) <= date) index++;
    return index;
  });
}
