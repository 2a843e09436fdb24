// The answer to a plain order, written from its receipt so that no model has to reword it.
import { tradeLine } from "../views/notices.ts";
import type { OrderView } from "../views/orders.ts";
import { namedSymbols } from "./brief.ts";
import { sizesIn } from "./mandate.ts";

/**
 * A weak model calls any order the whole request, so a question, a second sentence or a second clause overrules it.
 * A first word such as "Yes," is no clause.
 */
const ASKS_FOR_MORE =
  /\?|[.!;\n][^\S\n]*\p{L}{2}|(?:(?<!^\p{L}{2,6}),|\b(?:[Aa]nd|[Tt]hen|[Aa]lso)) (?!with |please)\p{Ll}{2}/u;

type Placed = Pick<OrderView, "trade" | "exit_order_ids"> & { note?: string | undefined };

/** Gives nothing unless every order has simply filled, since anything else takes a model's explanation. */
export function fillAnswer(orders: readonly Placed[], message: string): string | undefined {
  const trades = orders.flatMap(({ trade, exit_order_ids, note }) =>
    trade && !exit_order_ids?.length && !note ? trade : [],
  );
  if (trades.length === 0 || trades.length < orders.length || ASKS_FOR_MORE.test(message)) return undefined;
  const sources = [...new Set(trades.map(({ source }) => source))].join(", ");
  const told = trades.map((trade) => `${tradeLine(trade)}, for $${trade.total} in all.`);
  return [...told, `Source: ${sources}.`].join(" ");
}

const MAY_BE_SEVERAL = /\b(?:and|each|plus|stop|profit|to (?:buy|sell))\b|&/i;

/** One order is all that a message asks for only if that gives its size, and no other size, symbol or exit. */
export function orderAnswer(
  order: Placed & Pick<OrderView, "quantity" | "amount">,
  message: string,
): string | undefined {
  const [size, another] = sizesIn(message);
  const ordered = order.amount ? `$${Number(order.amount)}` : `${Number(order.quantity)}`;
  const isAll =
    size === ordered && !another && namedSymbols(message).length <= 1 && !MAY_BE_SEVERAL.test(message);
  return isAll ? fillAnswer([order], message) : undefined;
}
