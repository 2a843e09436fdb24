// AdjustHolding: the owner states what a holding has become after a merger, a delisting or a spin-off.
import { BullpenError, clip } from "../../../lib.ts";
import {
  addDays,
  type Decimal,
  dateOf,
  decimal,
  least,
  priceText,
  type Quote,
  toCents,
  toQuantity,
  ZERO,
} from "../../market/index.ts";
import { holdingsOf, ordersIn, removalOf, shareChange } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Facts, refuseWrongMarket } from "../ledger/market-facts.ts";
import type { Position } from "../ledger/records.ts";
import { cancelOrder } from "../orders/cancel.ts";
import { fitSalesToHolding } from "../orders/fills.ts";
import { usableQuote } from "../orders/pricing.ts";

/** Without a limit, repeated adjustments could multiply a value past what a number can hold. */
const MAX_SHARES = 1e12;
/** For this long, a split with an odd ratio is shown as a likely spin-off and can be taken back. */
const ODD_SPLIT_DAYS = 90;

export interface Adjustment {
  symbol: string;
  newSymbol?: string | undefined;
  /** New shares for each old one. */
  ratio: string;
  cashPerShare: string;
  /** The holding stays, beside the new shares. */
  isSpinOff?: boolean | undefined;
}

export function adjustHolding(books: Books, adjustment: Adjustment, facts: Facts): void {
  const { symbol, newSymbol, isSpinOff } = adjustment;
  refuseWrongMarket(books.account, facts);
  const holding = holdingsOf(books.account).find((position) => position.symbol === symbol);
  if (!holding) throw new BullpenError("not_found", `The account holds no "${clip(symbol, 40)}".`);
  const quote = newSymbol === undefined ? undefined : usableQuote(newSymbol, facts);
  if (isSpinOff && quote) spinOff(books, holding, quote, adjustment, facts.now);
  else replace(books, holding, quote, adjustment, facts);
  holding.oddSplit = undefined;
}

function replace(books: Books, holding: Position, quote: Quote | undefined, terms: Adjustment, facts: Facts) {
  const { symbol } = holding;
  const { ratio, cashPerShare } = terms;
  const [held, cost] = [decimal(holding.quantity), decimal(holding.cost)];
  const quantity = quote && newShares(held, ratio);
  for (const order of ordersIn(books.account, symbol)) {
    // Cancelling a sale may already have ended a buy that counted on it.
    if (books.account.waiting.includes(order))
      cancelOrder(books, order, "The holding was adjusted.", facts, true);
  }
  books.post("adjustment", facts.now, {
    cash: toCents(held.times(cashPerShare)),
    // The cost moves to the new shares as a flow out and a flow in, so that it counts as no gain or loss.
    flow: quote && cost.neg(),
    shares: removalOf(holding),
    note: `Each share became $${priceText(cashPerShare)}${quote ? ` and ${ratio} ${quote.symbol}` : ""}.`,
  });
  if (quote && quantity) receive(books, quote, quantity, cost, `In place of ${symbol}.`, facts.now);
}

/** Takes back any split that stood for the spin-off, and divides the cost between the two by their value. */
function spinOff(books: Books, parent: Position, quote: Quote, terms: Adjustment, now: number): void {
  const { ratio, cashPerShare } = terms;
  const held = decimal(parent.quantity);
  const odd = likelySpinOffOf(parent, now);
  // Shares sold since the split took their part of the added shares along. Those bought since have no part.
  const added = odd ? least(decimal(odd.gained), held.minus(toQuantity(held.div(odd.factor)))) : ZERO;
  const entitled = odd ? toQuantity(added.div(decimal(odd.factor).minus(1))) : held;
  const quantity = newShares(entitled, ratio);
  const [kept, received] = [held.minus(added).times(parent.price), quantity.times(quote.price)];
  const cost = toCents(received.times(parent.cost).div(kept.plus(received)));
  const undone = odd ? ` The split of ${odd.date} stood for this, and is taken back.` : "";
  books.post("adjustment", now, {
    cash: toCents(entitled.times(cashPerShare)),
    flow: cost.neg(),
    shares: shareChange(parent, added.neg(), cost.neg()),
    note: `It spun off ${ratio} ${quote.symbol} for each share.${undone}`,
  });
  fitSalesToHolding(books, parent.symbol);
  receive(books, quote, quantity, cost, `Spun off from ${parent.symbol}.`, now);
}

function newShares(old: Decimal, ratio: string): Decimal {
  const quantity = toQuantity(old.times(ratio));
  if (quantity.eq(0)) throw new BullpenError("invalid_request", "ratio: it would leave no shares.");
  if (quantity.gt(MAX_SHARES)) {
    throw new BullpenError("invalid_request", "ratio: it would leave more than a trillion shares.");
  }
  return quantity;
}

function receive(books: Books, quote: Quote, quantity: Decimal, cost: Decimal, note: string, time: number) {
  const shares = shareChange(books.follow(quote.symbol, quote, time), quantity, cost);
  books.post("adjustment", time, { flow: cost, shares, price: priceText(quote.price), note });
}

export function likelySpinOffOf({ oddSplit }: Position, now: number): Position["oddSplit"] {
  return oddSplit && addDays(oddSplit.date, ODD_SPLIT_DAYS) >= dateOf(now) ? oddSplit : undefined;
}
