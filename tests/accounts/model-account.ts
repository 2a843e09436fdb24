// A small account that is told every price and action as it truly happens, and shares no code with the product.
import Big from "big.js";

const cents = (dollars: Big) => dollars.round(2, Big.roundHalfUp);
const shares = (count: Big) => count.round(8, Big.roundDown);
const spread = (side: string, price: Big.BigSource) => Big(price).times(side === "buy" ? "1.002" : "0.998");

export interface ModelOrder {
  side: "buy" | "sell";
  symbol: string;
  quantity?: Big | undefined;
  amount?: number | undefined;
  limit?: Big | undefined;
  stop?: Big | undefined;
  /** The fraction of the highest price that a trailing stop stays at, and the highest price of the day. */
  trail?: { keeps: Big; dayHigh: number } | undefined;
  /** A bracket's prices. Its exits name the buy as their `entry`. */
  exits?: { limit: Big; stop: Big } | undefined;
  entry?: ModelOrder;
  lastDate?: string | undefined;
  /** Its status, or what it traded. */
  outcome: string;
}

/** It has cash enough for every order, so it holds none back. */
export class ModelAccount {
  cash: Big;
  dividends = Big(0);
  readonly held = new Map<string, Big>();
  readonly orders: ModelOrder[] = [];

  constructor(cash: number) {
    this.cash = Big(cash);
  }

  sharesOf(symbol: string): Big {
    return this.held.get(symbol) ?? Big(0);
  }

  /** The shares that no sale but a stop loss or an exit is waiting for. */
  freeShares(symbol: string): Big {
    const sales = this.#open(symbol).filter(({ side, stop, entry }) => side === "sell" && !stop && !entry);
    return sales.reduce((free, { quantity }) => free.minus(quantity!), this.sharesOf(symbol));
  }

  split(symbol: string, factor: number): void {
    this.held.set(symbol, shares(this.sharesOf(symbol).times(factor)));
    for (const order of this.#open(symbol)) {
      order.quantity &&= shares(order.quantity.times(factor));
      order.limit &&= order.limit.div(factor);
      order.stop &&= order.stop.div(factor);
      order.exits &&= { limit: order.exits.limit.div(factor), stop: order.exits.stop.div(factor) };
    }
  }

  dividend(symbol: string, perShare: number): void {
    const paid = cents(this.sharesOf(symbol).times(perShare));
    this.cash = this.cash.plus(paid);
    this.dividends = this.dividends.plus(paid);
  }

  /** The market is at this price: after a jump, or after it has passed every price since the last. */
  trade(symbol: string, price: number, how: "jump" | "slide", among = this.#open(symbol)): void {
    const first = (order: ModelOrder) => (order.side === "buy" ? 0 : -1 - Number(order.stop ?? 0));
    for (const order of among.sort((a, b) => first(a) - first(b))) {
      const { side, limit, stop } = order;
      const direction = side === "buy" ? 1 : -1;
      const isMet = limit
        ? spread(side, price).cmp(limit) !== direction
        : !stop || stop.cmp(price) !== direction;
      if (order.trail) order.trail.dayHigh = Math.max(order.trail.dayHigh, price);
      if (order.outcome !== "open" || !isMet) continue;
      this.#fill(order, how === "jump" ? spread(side, price) : (limit ?? spread(side, stop ?? price)));
      if (!order.exits) continue;
      const exit = { side: "sell", symbol, quantity: order.quantity, entry: order, outcome: "open" } as const;
      const exits = [
        { ...exit, stop: order.exits.stop },
        { ...exit, limit: order.exits.limit },
      ];
      this.orders.push(...exits);
      this.trade(symbol, price, how, exits);
    }
  }

  /** Trailing stops rise at the open and at the close, and the close may be below the new stop. */
  raiseStops(symbol: string, price: number): void {
    for (const order of this.#open(symbol)) {
      const raised = order.trail?.keeps.times(order.trail.dayHigh);
      if (raised?.gt(order.stop!)) order.stop = raised;
    }
    this.trade(symbol, price, "slide");
  }

  endDay(date: string): void {
    for (const order of this.orders) {
      if (order.trail) order.trail.dayHigh = 0;
      if (order.outcome === "open" && order.lastDate === date) order.outcome = "cancelled";
    }
  }

  #fill(order: ModelOrder, price: Big): void {
    const { side, symbol } = order;
    const quantity = order.quantity ?? shares(Big(order.amount!).div(price));
    const total = cents(quantity.times(price));
    const sign = side === "buy" ? 1 : -1;
    this.cash = this.cash.minus(total.times(sign));
    this.held.set(symbol, this.sharesOf(symbol).plus(quantity.times(sign)));
    order.outcome = `${quantity.toFixed()} for ${total.toFixed(2)}`;
    for (const other of this.#open(symbol))
      if (order.entry && other.entry === order.entry) other.outcome = "cancelled";
    for (const sale of this.#open(symbol)
      .filter((other) => other.side === "sell")
      .reverse()) {
      const room =
        sale.stop || sale.entry ? this.sharesOf(symbol) : this.freeShares(symbol).plus(sale.quantity!);
      if (room.lte(0)) sale.outcome = "cancelled";
      else if (room.lt(sale.quantity!)) sale.quantity = room;
    }
  }

  #open(symbol: string): ModelOrder[] {
    return this.orders.filter((order) => order.symbol === symbol && order.outcome === "open");
  }
}
