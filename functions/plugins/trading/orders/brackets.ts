// A bracket is a buy with a take-profit, a stop loss or both. These exits become orders of their own when the
// buy fills. They reserve no shares and shrink with the holding, and the fill of one ends the other.
import { type Decimal, decimal, priceText } from "../../market/index.ts";
import { otherExitOf } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import type { Order } from "../ledger/records.ts";
import { finalizeCancel } from "./cancel.ts";
import { exitsOf, fill, type Size, withSpread } from "./fills.ts";

/**
 * Books a fill with what follows from it. Returns the exits that it opened, which have yet to begin waiting.
 */
export function fillWithExits(books: Books, order: Order, size: Size, time: number, source: string): Order[] {
  const other = otherExitOf(books.account, order);
  if (other?.status === "cancelled") finalizeCancel(books, other);
  else if (other) books.end(other, "cancelled", "The other side of its bracket filled.");
  fill(books, order, size, time, source);
  const quoted = { price: size.price.div(withSpread("buy", 1)).toNumber(), at: time };
  const exits = exitsOf(order).map((exit) =>
    books.putOrder({ ...exit, quantity: String(size.quantity), placedAt: time, quoted }),
  );
  if (exits.length) order.ledTo = exits.map(({ id }) => id);
  return exits;
}

/** An exit on the wrong side of the buy's price, which is with the spread, would sell at once. */
export function whyWrongExits({ takeProfit, stopLoss }: Order, price: Decimal | undefined) {
  if (takeProfit && stopLoss && decimal(takeProfit).lte(stopLoss))
    return `The take_profit of $${takeProfit} must be above the stop_loss of $${stopLoss}.`;
  if (!price) return undefined;
  if (takeProfit && price.gte(takeProfit))
    return `The take_profit is a price, and must be above the buy's $${priceText(price)}.`;
  if (stopLoss && price.lte(withSpread("buy", stopLoss)))
    return `The stop_loss is a price, and must be below $${priceText(price.div(withSpread("buy", 1)))}, where the buy would fill.`;
  return undefined;
}
