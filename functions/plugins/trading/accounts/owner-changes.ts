// Changes that only the owner can make. No agent has a tool for them.
import { BullpenError } from "../../../lib.ts";
import { cashText, type Decimal, dateOf, decimal, type Quote, toCents } from "../../market/index.ts";
import {
  availableCash,
  holdingsOf,
  isStopLoss,
  marketValue,
  plus,
  removalOf,
  shareChange,
} from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Facts, quoteIn, refuseWrongMarket } from "../ledger/market-facts.ts";
import type { Rules } from "../ledger/records.ts";
import { endOrders } from "../orders/cancel.ts";
import { renewCeilings } from "../orders/rules.ts";
import { BENCHMARK } from "../performance/benchmark.ts";

/** Past this many stored pauses, a new one extends the last, so that the record stays small. */
const MAX_PAUSES = 20;

/** A positive amount is a deposit and a negative one a withdrawal. */
export function moveFunds(books: Books, amount: string, note: string | undefined, facts: Facts): void {
  refuseWrongMarket(books.account, facts);
  const available = availableCash(books.account);
  if (available.plus(amount).lt(0)) {
    throw new BullpenError("insufficient_cash", `The most that can be withdrawn is $${cashText(available)}.`);
  }
  const type = decimal(amount).gt(0) ? "deposit" : "withdrawal";
  books.post(type, facts.now, { cash: amount, flow: amount, prices: currentPrices(books, facts), note });
  renewCeilings(books.account);
}

/** A transfer stores prices and not the account's value, since earlier fills may still be posted after it. */
function currentPrices({ account }: Books, facts: Facts): Record<string, number> {
  const prices = account.positions.flatMap(({ symbol }) => {
    const quote = quoteIn(facts, symbol);
    return quote?.state === "current" ? [[symbol, quote.price]] : [];
  });
  const benchmark = facts.benchmark?.at;
  return Object.fromEntries(typeof benchmark === "number" ? [...prices, [BENCHMARK, benchmark]] : prices);
}

export function setRules(books: Books, rules: Rules, { now, calendar }: Facts): void {
  const { account } = books;
  const [wasPaused, latest] = [Boolean(account.rules.paused), account.pauses.at(-1)];
  account.rules = rules;
  renewCeilings(account);
  if (wasPaused === Boolean(rules.paused)) return;
  if (rules.paused) {
    if (latest && account.pauses.length >= MAX_PAUSES) latest.to = undefined;
    else account.pauses.push({ from: now });
    return;
  }
  if (latest) latest.to = now;
  for (const order of account.waiting.filter((one) => one.status === "open" && !isStopLoss(one))) {
    order.fillsAfter = calendar(order.symbol).nextOpen(now);
    order.reason = "The order is open again after a pause. Do not place it again.";
    books.putOrder(order);
  }
}

/** Starts afresh, in any kind of market. The ledger keeps what went before; rules and strategy stay. */
export function resetAccount(books: Books, cash: string, facts: Facts): void {
  const { account } = books;
  const { now: time, benchmark } = facts;
  endOrders(books, "The account was reset.");
  for (const holding of holdingsOf(account)) {
    books.post("reset", time, { flow: marketValue(holding).neg(), shares: removalOf(holding) });
  }
  const change = decimal(cash).minus(account.cash);
  books.post("reset", time, { cash: change, flow: change, note: `Started again with $${cashText(cash)}.` });
  account.start = { time, cash, sequence: account.sequence, benchmark };
  account.dividends = "0";
  account.gainBeforeImport = undefined;
  account.contributed = cash;
  account.latestEntryAt = 0;
  account.positions = [];
  account.freedInBars = undefined;
  account.market = undefined;
  account.trackRecord = undefined;
}

export interface ImportedHolding {
  quote: Quote;
  quantity: Decimal;
  /** What the shares cost in all, in whole cents, if that is known. */
  cost: Decimal | undefined;
}

/** Takes in shares at today's price, so that the account's record starts with no gain or loss. */
export function importHolding(
  books: Books,
  { quote, quantity, cost: costBasis }: ImportedHolding,
  facts: Facts,
) {
  const { account } = books;
  const position = books.follow(quote.symbol, quote, facts.now);
  const value = toCents(quantity.times(position.price));
  const cost = costBasis ?? value;
  account.market = facts.kind;
  if (!cost.eq(value)) account.gainBeforeImport = plus(account.gainBeforeImport ?? "0", value.minus(cost));
  // Imported shares are invested from their last price on, so the benchmark starts there too.
  const date = dateOf(Math.min(quote.asOf, facts.calendar(BENCHMARK).lastOpen(facts.now)));
  account.start.benchmark ??=
    typeof facts.benchmark?.at === "number" ? facts.benchmark : { date, at: "close" };
  const shares = shareChange(position, quantity, cost);
  books.post("import", facts.now, { flow: value, shares, price: position.price, source: quote.source });
}
