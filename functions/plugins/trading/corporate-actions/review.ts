// Compares the splits and dividends that a provider lists for a holding with its ledger. Only the difference
// is posted, so each is applied once and on its true date, even if it is listed late, twice or with changes.
import { derivedId, HOUR_MS } from "../../../lib.ts";
import {
  addDays,
  type Bar,
  type BookedSplit,
  type CorporateAction,
  type DayPrices,
  dateOf,
  distinctDividends,
  judgeSplits,
  MISDATED_DAYS,
  type Quote,
  repeatsOneOf,
  type Split,
  splitsIn,
  withoutFalseStep,
} from "../../market/index.ts";
import type { Facts } from "../ledger/market-facts.ts";
import { type HoldingEntries, sharesIn } from "../ledger/past-entries.ts";
import type { Position } from "../ledger/records.ts";

/** A split that is listed a few days early may take effect after a purchase. */
const EARLY_DAYS = 7;

/** The date from which a position's actions are asked for. */
export const firstActionDate = ({ since }: Pick<Position, "since">): string => addDays(since, -EARLY_DAYS);

/** A holding is reviewed hourly and after each open, and one that has been sold only after each open. */
export function isDueForReview({ symbol, quantity, checkedAt }: Position, { now, calendar }: Facts): boolean {
  return checkedAt < calendar(symbol).lastOpen(now) || (quantity !== "0" && checkedAt < now - HOUR_MS);
}

/** What a position's review has to look at. */
export interface ReviewScope {
  listed: CorporateAction[];
  /** Earlier actions are in the ledger already. */
  from: string;
  /** The ledger is needed from this date. */
  pastFrom: string;
  /** The listed splits since `from`, which have yet to be checked against prices. */
  splits: Split[];
}

const digestOf = (actions: readonly CorporateAction[]) => derivedId(actions).slice(0, 12);

/** Returns undefined if the actions were not fetched, or are the same as at the last review. */
export function reviewScopeOf(position: Position, facts: Facts): ReviewScope | undefined {
  const actions = facts.actions.get(position.symbol);
  if (!Array.isArray(actions)) return undefined;
  const first = firstActionDate(position);
  const listed = actions.filter(({ date }) => date >= first);
  if (!listed.length) return undefined;
  const { through = "", digest = digestOf([]) } = position.reviewed ?? {};
  const isRevised = digestOf(listed.filter(({ date }) => date <= through)) !== digest;
  const earliest = listed.find(({ date }) => isRevised || date > through);
  if (!earliest) return undefined;
  const from = addDays(earliest.date, -MISDATED_DAYS);
  const splits = splitsIn(listed).filter(({ date }) => date >= from);
  return { listed, from, pastFrom: addDays(from, -MISDATED_DAYS), splits };
}

const dayOf = (time: number, price: number): DayPrices => ({ date: dateOf(time), open: price, close: price });
const ownDay = ({ pricedAt, price }: Position) => dayOf(pricedAt, Number(price));

/** The bars, with the account's own last price before them and the quote after them where those add a day. */
export function daysAround(position: Position, bars: readonly Bar[], quote: Quote | undefined): DayPrices[] {
  const days: DayPrices[] = [...bars];
  const own = ownDay(position);
  if (position.pricedAt && !bars.some(({ date }) => date <= own.date)) days.unshift(own);
  if (!quote) return days;
  const latest = dayOf(quote.asOf, quote.price);
  return days.some(({ date }) => date >= latest.date) ? days : [...days, latest];
}

export function reviewActions(past: HoldingEntries, scope: ReviewScope, days: DayPrices[], now: number) {
  const { position } = past;
  const { listed, from, pastFrom } = scope;
  const inReach = listed.filter(({ date }) => date >= pastFrom);
  const nearby = splitsIn(inReach);
  // A price that the account saw itself can expose a false step in the provider's history.
  const witnesses = [position.deniedPrice ?? [], ownDay(position)].flat();
  const witness = witnesses.find((seen) => withoutFalseStep(days, nearby, seen));
  const trueDays = (witness && withoutFalseStep(days, nearby, witness)) ?? days;
  const { believed, doubted } = judgeSplits(nearby, trueDays, bookedSplits(past));
  const dividends = distinctDividends(inReach);
  // A recent split stays under review if prices do not show it yet, or if it is older than the first price.
  const isRecent = ({ date }: Split) => addDays(date, MISDATED_DAYS) >= dateOf(now);
  const beforeFirstPrice = believed.filter(
    ({ date }) => days[0] && date <= days[0].date && date <= position.since,
  );
  const awaited = [...doubted, ...beforeFirstPrice].filter(isRecent);
  const suspect = doubted
    .filter(isRecent)
    .find((split) => !repeatsOneOf(believed, split) && days.some(({ date }) => date >= split.date));
  return {
    /** The splits and dividends that really happened, on their true dates. */
    actions: [...believed, ...dividends].filter(({ date }) => date >= from),
    /** The dates on which the provider now lists a dividend. */
    listedDates: new Set(dividends.map(({ date }) => date)),
    /** Records the review on the position. It must be called only once all the actions are posted. */
    conclude() {
      position.deniedPrice = witness ?? position.deniedPrice;
      position.doubtedSplit = suspect && `${suspect.newShares} for ${suspect.oldShares} on ${suspect.date}`;
      if (awaited.length) return;
      position.reviewed = { through: listed.at(-1)?.date ?? "", digest: digestOf(listed) };
      position.checkedAt = now;
    },
  };
}

function bookedSplits(past: HoldingEntries): BookedSplit[] {
  const dates = past.entries.filter(({ type }) => type === "split").map(({ time }) => dateOf(time));
  return [...new Set(dates)].flatMap((date) => {
    const held = past.heldFor(date, "split");
    return held.gt(0) ? { date, factor: 1 + sharesIn(past.on(date, "split")).div(held).toNumber() } : [];
  });
}
