// A trailing stop is a stop loss that follows the highest price. It is raised only at a day's open and close,
// because a daily bar does not say whether its high came before its low. So it does not matter when the
// server looks, and a day that is still under way can be checked again from its open.
import { type Decimal, decimal, priceText, type Tick } from "../../market/index.ts";
import type { Books } from "../ledger/books.ts";
import type { Order } from "../ledger/records.ts";
import { fillPriceAt, restingPrice } from "./fills.ts";

export const stopBelow = (price: number, trailPercent: string): string =>
  priceText(decimal(100).minus(trailPercent).times(price).div(100));

/**
 * Gives a function for each tick that left the order unfilled. It returns a price if the raised stop is hit.
 */
export function trailer(books: Books) {
  let dayHigh = 0;
  return (order: Order, tick: Tick, isOpening: boolean): Decimal | undefined => {
    if (!order.trailPercent) return undefined;
    dayHigh = Math.max(dayHigh, tick.kind === "range" ? tick.high : tick.price);
    if (tick.kind === "range" || (tick.kind === "price" && !isOpening)) return undefined;
    const stopPrice = stopBelow(isOpening ? tick.price : dayHigh, order.trailPercent);
    if (tick.kind === "close") dayHigh = 0;
    if (decimal(stopPrice).lte(order.stopPrice ?? 0)) return undefined;
    books.putOrder(Object.assign(order, { stopPrice }));
    // The close came after the high, so a close below the new stop has crossed it.
    return fillPriceAt(order, tick.price) && restingPrice(order);
  };
}
