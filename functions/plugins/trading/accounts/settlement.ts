// Brings an account up to date. Events are replayed in the order in which they happened, so the
// result is the same whether this runs every minute or once a year.
import { addDays, dateOf } from "../../market/index.ts";
import { daysAround, isDueForReview, reviewActions, reviewScopeOf } from "../corporate-actions/review.ts";
import { applySplit, payDividend } from "../corporate-actions/splits-and-dividends.ts";
import { fillableOrders, needsBenchmarkStart, orderedSymbols } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { updateLastPrice } from "../ledger/last-prices.ts";
import { barsIn, type Facts, quoteIn, whyOutOfDate, whyWrongMarket } from "../ledger/market-facts.ts";
import { cashIn, EARLIEST_DATE, HoldingEntries } from "../ledger/past-entries.ts";
import type { Posting } from "../ledger/postings.ts";
import type { Order, Position } from "../ledger/records.ts";
import { finalizeCancels } from "../orders/cancel.ts";
import { type Event, orderEvents, PRIORITY } from "./order-events.ts";

/** How long a holding that has been sold is still followed, in case an action of its time is listed late. */
const FOLLOWED_DAYS = 366;

export function settle(books: Books, facts: Facts): void {
  const { account } = books;
  if (account.dividends === undefined && facts.past?.from === EARLIEST_DATE) {
    account.dividends = String(cashIn(facts.past.postings.filter(({ type }) => type === "dividend")));
    books.changed = true;
  }
  if (whyWrongMarket(account, facts)) return;
  if (facts.benchmark && needsBenchmarkStart(account, facts.now)) {
    account.start.benchmark = facts.benchmark;
    books.changed = true;
  }

  const postings = Map.groupBy(facts.past?.postings ?? [], ({ shares }) => shares?.symbol);
  const blocked = replay([
    ...account.positions.flatMap((one) => actionEvents(books, one, postings.get(one.symbol) ?? [], facts)),
    ...orderEvents(books, facts),
  ]);

  for (const position of account.positions) {
    const isUnsettled = blocked.has(position.symbol) || whyOutOfDate(facts, position.symbol);
    // While a split is still unapplied, the newest price would not match the number of shares.
    if (!isUnsettled || !reviewScopeOf(position, facts)?.splits.length)
      updateLastPrice(books, position, facts);
  }
  finalizeCancels(books, facts);
  pruneAccount(books, facts.now);
}

/** Returns the symbols whose events had to wait. */
function replay(events: Event[]): Set<string> {
  const blocked = new Set<string>();
  events.sort((a, b) => a.time - b.time || a.priority - b.priority);
  for (const together of Map.groupBy(events, ({ time, priority }) => `${time} ${priority}`).values()) {
    const ranked = together.map((event) => ({ event, rank: event.rank?.() ?? 0 }));
    for (const { event } of ranked.sort((a, b) => a.rank - b.rank)) {
      const waits = event.symbols.some((symbol) => blocked.has(symbol)) || event.happen() === "wait";
      if (waits) for (const symbol of event.symbols) blocked.add(symbol);
    }
  }
  return blocked;
}

function actionEvents(books: Books, position: Position, stored: readonly Posting[], facts: Facts): Event[] {
  const { symbol } = position;
  const { now } = facts;
  const listed = facts.actions.get(symbol);
  // Another commit may have had newer facts than these.
  if (!Array.isArray(listed) || whyOutOfDate(facts, symbol) || position.checkedAt > now) return [];
  const scope = reviewScopeOf(position, facts);
  if (!scope) {
    if (isDueForReview(position, facts) || position.doubtedSplit) books.changed = true;
    Object.assign(position, { checkedAt: now, doubtedSplit: undefined });
    return [];
  }
  if (!facts.past || facts.past.from > scope.pastFrom) return [];

  const [calendar, bars] = [facts.calendar(symbol), barsIn(facts, symbol)];
  const past = new HoldingEntries(books, position, stored);
  const days = facts.bars.has(symbol) ? daysAround(position, bars, quoteIn(facts, symbol)) : [];
  const { actions, listedDates, conclude } = reviewActions(past, scope, days, now);
  const events = actions.map((action): Event => {
    const time = calendar.opensAt(action.date);
    const happen = () => {
      // A missing bar may have filled an order before this action and changed the holding, so it must wait.
      const isSeen = (order: Order) =>
        order.symbol !== symbol || calendar.nextOpen((order.barsFrom ?? time) - 1) >= time;
      const hasBars =
        bars.some(({ date }) => date >= action.date) || fillableOrders(books.account).every(isSeen);
      if (time > now || !hasBars) return "wait";
      if (action.kind === "split") applySplit(books, past, action, time);
      else payDividend(books, past, action, { time, listedDates });
      return undefined;
    };
    return { time, priority: PRIORITY[action.kind], symbols: [symbol], happen };
  });
  const finish = (): undefined => {
    const before = JSON.stringify(position);
    conclude();
    books.changed ||= JSON.stringify(position) !== before;
  };
  return [...events, { time: Number.MAX_SAFE_INTEGER, priority: 0, symbols: [symbol], happen: finish }];
}

/** Drops the positions and the pauses that can no longer affect anything. */
function pruneAccount({ account }: Books, now: number): void {
  const orders = fillableOrders(account);
  const oldest = addDays(dateOf(now), -FOLLOWED_DAYS);
  const ordered = orderedSymbols(account);
  account.positions = account.positions.filter(
    ({ symbol, quantity, tradedOn = "" }) => quantity !== "0" || tradedOn >= oldest || ordered.has(symbol),
  );
  account.pauses = account.pauses.filter(
    ({ to }) => to === undefined || orders.some(({ barsFrom = 0 }) => dateOf(barsFrom) <= dateOf(to)),
  );
}
