// Changes that only the owner can make. No agent has a tool for them.
import { BullpenError } from "../../../lib.ts";
import { cashText, dateOf, decimal, type Quote, toCents } from "../../market/index.ts";
import { allOf, availableCash, holdingsOf, isStopLoss, marketValue } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Facts, quoteIn, refuseWrongMarket } from "../ledger/market-facts.ts";
import type { Rules } from "../ledger/records.ts";
import { makeFinal } from "../orders/cancel.ts";
import { renewCeilings } from "../orders/rules.ts";
import { BENCHMARK } from "../performance/benchmark.ts";

/** More pauses than this within one outage are taken as one. */
const MAX_PAUSES = 20;

/** A positive amount is a deposit and a negative one a withdrawal. */
export function moveFunds(books: Books, amount: string, note: string | undefined, facts: Facts): void {
  refuseWrongMarket(books.account, facts);
  const available = availableCash(books.account);
  if (available.plus(amount).lt(0)) {
    throw new BullpenError("insufficient_cash", `The most that can be withdrawn is $${cashText(available)}.`);
  }
  const type = decimal(amount).gt(0) ? "deposit" : "withdrawal";
  books.post({
    type,
    time: facts.now,
    cash: amount,
    flow: amount,
    prices: currentPrices(books, facts),
    note,
  });
  renewCeilings(books.account);
}

/** The account is valued from these later, when its ledger up to the transfer is complete. */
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
    books.keep(order);
  }
}

/** Starts afresh, in any kind of market. The ledger keeps what went before; rules and strategy stay. */
export function resetAccount(books: Books, cash: string, facts: Facts): void {
  const { account } = books;
  const { now: time, benchmark } = facts;
  for (const order of account.withdrawn) makeFinal(books, order);
  for (const order of [...account.waiting]) books.end(order, "cancelled", "The account was reset.");
  for (const holding of holdingsOf(account)) {
    books.post({
      type: "reset",
      time,
      cash: "0",
      flow: String(marketValue(holding).neg()),
      shares: allOf(holding),
    });
  }
  const change = String(decimal(cash).minus(account.cash));
  books.post({
    type: "reset",
    time,
    cash: change,
    flow: change,
    note: `Started again with $${cashText(cash)}.`,
  });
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

/**
 * Takes in shares at today's price, so that the account's record starts from nothing gained or lost.
 * `costBasis` is what they cost in all, where that is known.
 */
export function importHolding(
  books: Books,
  quote: Quote,
  quantity: string,
  facts: Facts,
  costBasis?: string,
) {
  const { account } = books;
  const { symbol, name, price } = books.follow(quote.symbol, quote, facts.now);
  const value = toCents(decimal(quantity).times(price));
  const cost = costBasis === undefined ? value : toCents(decimal(costBasis));
  account.market = facts.kind;
  if (!cost.eq(value))
    account.gainBeforeImport = String(value.minus(cost).plus(account.gainBeforeImport ?? 0));
  // Shares are in the market from their last price on, where cash would have to wait for the open.
  const atLastPrice = {
    date: dateOf(Math.min(quote.asOf, facts.calendar(BENCHMARK).lastOpen(facts.now))),
    at: "close",
  } as const;
  account.start.benchmark ??= typeof facts.benchmark?.at === "number" ? facts.benchmark : atLastPrice;
  const shares = { symbol, name, quantity, cost: String(cost) };
  books.post({
    type: "import",
    time: facts.now,
    cash: "0",
    flow: String(value),
    shares,
    price,
    source: quote.source,
  });
}
