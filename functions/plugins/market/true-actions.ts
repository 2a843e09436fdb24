// From the actions that a provider lists to those that happened.
import { daysBetween } from "./calendar.ts";
import { type CorporateAction, inDateOrder } from "./prices.ts";
import { type DayPrices, judgeSplits, type Split } from "./splits.ts";

export type Dividend = Extract<CorporateAction, { kind: "dividend" }>;

/** Less than a week with a holiday in it, since some funds pay the same amount every week. */
const REPEAT_DAYS = 5;

export const splitsIn = (actions: readonly CorporateAction[]): Split[] =>
  actions.filter((action) => action.kind === "split");

/**
 * One dividend for each date. The same amount listed twice within days is one dividend, on the
 * earlier date; three or more in a row come from a fund that pays daily.
 */
export function distinctDividends(actions: readonly CorporateAction[]): Dividend[] {
  const listed = inDateOrder(actions).filter((action) => action.kind === "dividend");
  const alike = (one: Dividend) =>
    listed.filter(
      (other) =>
        other.perShare === one.perShare &&
        other.foreignCurrency === one.foreignCurrency &&
        daysBetween(other.date, one.date) <= REPEAT_DAYS,
    );
  const byDate = new Map<string, Dividend>();
  for (const dividend of listed) {
    const [first = dividend, second] = alike(dividend);
    if (second === dividend && alike(first).length === 2 && alike(second).length === 2) continue;
    const sameDay = byDate.get(dividend.date);
    if (!sameDay || sameDay.foreignCurrency) byDate.set(dividend.date, { ...dividend });
    else if (!dividend.foreignCurrency) sameDay.perShare += dividend.perShare;
  }
  return [...byDate.values()];
}

/** The listed actions that the prices bear out, once each and on their true dates. */
export function trueActions(
  listed: readonly CorporateAction[],
  days: readonly DayPrices[],
): CorporateAction[] {
  return inDateOrder([...judgeSplits(splitsIn(listed), days).believed, ...distinctDividends(listed)]);
}
