// What becomes of a waiting order when the market reaches its price.
import { DAY_MS } from "../../../lib.ts";
import { cashText, type Decimal, dateOf, decimal, greatest, least, sum, ZERO } from "../../market/index.ts";
import { ordersIn, plus, reservedCash, sharesHeld, unreservedCash } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import type { Account, Order } from "../ledger/records.ts";
import { fillWithExits } from "./brackets.ts";
import { lapseOrder } from "./cancel.ts";
import { type Size, sizeAt } from "./fills.ts";
import { allowedAtFill, renewLeeway } from "./rules.ts";

/** How long `freedInBars` is kept. It only has to be longer than any bar. */
const FREED_MEMORY_MS = 7 * DAY_MS;

const EXIT_REASON = "The buy of its bracket has filled, so it is open. Do not place it again.";

interface FillTime {
  /** The order filled at some moment from `time` to `by`. They are equal if the moment is known. */
  time: number;
  by: number;
  source: string;
}

/** Returns the exits that the fill opened, if the order is a bracket's buy. */
export function fillWaiting(books: Books, order: Order, price: Decimal, when: FillTime): Order[] {
  const { time, by, source } = when;
  const { account } = books;
  const size = sizeAt(termsThatFit(account, order, time), price);
  const cashBefore = unreservedCash(account);
  const refusal = whyNoFill(account, order, size, time);
  const exits = refusal ? [] : fillWithExits(books, order, size, time, source);
  for (const exit of exits)
    Object.assign(exit, { barsFrom: time, fillsAfter: time, enteredBy: by, reason: EXIT_REASON });
  if (refusal) lapseOrder(books, order, "rejected", refusal);
  else {
    const overrun = size.total.minus(order.reserved ?? 0);
    const reduced = (left: string) => plus(left, overrun.neg());
    const totals = Object.entries(order.leeway ?? {}).map(([total, left]) => [total, reduced(left)]);
    renewLeeway(account, Object.fromEntries(totals));
    // The ceilings of the symbol's other buys assumed that this one would cost what it had reserved.
    for (const other of order.reserved ? ordersIn(account, order.symbol) : []) {
      other.ceiling &&= reduced(other.ceiling);
    }
  }
  const freed = unreservedCash(account).minus(cashBefore);
  if (by <= time || freed.lte(0)) return exits;
  const recent = account.freedInBars?.filter((earlier) => earlier.by > time - FREED_MEMORY_MS);
  account.freedInBars = [...(recent ?? []), { cash: String(freed), by }];
  return exits;
}

/** A sale is for no more than is held. A buy by amount spends less if the sales that fund it brought less. */
function termsThatFit(account: Account, order: Order, time: number): Pick<Order, "quantity" | "amount"> {
  const { side, symbol, quantity = "0", amount } = order;
  if (side === "sell") return { quantity: String(least(decimal(quantity), sharesHeld(account, symbol))) };
  const cash = cashFor(account, order, time);
  return amount && order.status === "open" && cash.gte(1)
    ? { amount: String(least(decimal(amount), cash)) }
    : order;
}

export function lacksCash(account: Account, order: Order, price: Decimal, time: number): boolean {
  return order.side === "buy" && sizeAt(order, price).total.gt(cashFor(account, order, time));
}

function whyNoFill(account: Account, order: Order, { quantity, total }: Size, time: number) {
  if (quantity.eq(0)) return "The order had shrunk to no shares.";
  const buys = order.side === "buy";
  const cost = `On ${dateOf(time)} it would have ${buys ? "cost" : "come to"} $${cashText(total)}`;
  const cash = cashFor(account, order, time);
  if (buys && total.gt(cash)) return `${cost}, and only $${cashText(cash)} was available.`;
  const allowed = allowedAtFill(account, order);
  const bounds = order.leeway ? "the owner's rules and its task" : "the owner's rules";
  return allowed?.lt(total) ? `${cost}, and ${bounds} allowed $${cashText(allowed)}.` : undefined;
}

/**
 * The cash that is not reserved. Cash that was freed within a bar counts only from the bar's end. A coin's bar
 * spans the stock market's open and does not say whether a sale came before it, so the outcome would
 * otherwise depend on when the server looked.
 */
export function freeCash(account: Account, time: number): Decimal {
  const unsure = account.freedInBars?.filter(({ by }) => by > time) ?? [];
  return unreservedCash(account).minus(sum(unsure.map(({ cash }) => cash)));
}

/** A buy may spend what it has reserved, as far as older buys leave that, and any cash that is free. */
function cashFor(account: Account, buy: Order, time: number): Decimal {
  const { cash, waiting } = account;
  const place = waiting.indexOf(buy);
  const reserved = place < 0 ? ZERO : decimal(buy.reserved ?? 0);
  const own = least(reserved, decimal(cash).minus(reservedCash(waiting.slice(0, place))));
  return greatest(greatest(own, freeCash(account, time).plus(reserved)), ZERO);
}
