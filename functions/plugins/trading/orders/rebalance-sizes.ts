// Turns target weights into trades. Rebalances and backtests both use this, so the two cannot disagree.
import { type Decimal, divideDollars, least, sharesFor, sum, toCents, ZERO } from "../../market/index.ts";
import type { Order } from "../ledger/records.ts";
import { type Size, sizeAt, withSpread } from "./fills.ts";

export interface Target {
  symbol: string;
  /** A fraction of the whole value. What the weights leave stays in cash. */
  weight: number;
}

export interface Portfolio {
  cash: Decimal;
  /** Shares by symbol. A holding that is not among the targets is sold. */
  holdings: ReadonlyMap<string, Decimal>;
  /** The market's price, without the spread, of every holding and of every target above zero. */
  prices: ReadonlyMap<string, number | string>;
  targets: readonly Target[];
}

/** An order for its `quantity`, or for a buy's `amount`, fills at exactly this size at the same price. */
export interface PlannedTrade extends Size {
  side: Order["side"];
  symbol: string;
  /** The dollars that were set aside for a buy. */
  amount?: Decimal;
}

/** The dollars, with the spread, by which one holding should change. */
export interface Move {
  symbol: string;
  dollars: Decimal;
}

export interface SizeLimits {
  /** Cash that counts toward the value but may not be spent. */
  heldBack?: Decimal;
  /** May leave out or shrink the moves of one side. It is called for the sales and then for the buys. */
  trim?(side: Order["side"], moves: Move[]): Move[];
}

/** The sales and then the buys. A trade under $1 is left out, unless it closes a holding. */
export function rebalanceSizes(portfolio: Portfolio, limits: SizeLimits = {}): PlannedTrade[] {
  const { cash, holdings, prices, targets } = portfolio;
  const { heldBack = ZERO, trim = (_, moves) => moves } = limits;
  const priceOf = (symbol: string) => {
    const price = prices.get(symbol);
    if (price === undefined) throw new Error(`A rebalance cannot be sized without a price for ${symbol}.`);
    return price;
  };
  const held = [...holdings].filter(([, shares]) => shares.gt(0));
  const values = new Map(held.map(([symbol, shares]) => [symbol, toCents(shares.times(priceOf(symbol)))]));
  const value = sum([cash, ...values.values()]);
  const goals = new Map(targets.map(({ symbol, weight }) => [symbol, value.times(weight)]));

  const saleOf = (symbol: string, quantity: Decimal): PlannedTrade => ({
    side: "sell",
    symbol,
    ...sizeAt({ quantity: String(quantity) }, withSpread("sell", priceOf(symbol))),
  });
  const surplus = held.flatMap(([symbol, shares]) => {
    const goal = goals.get(symbol) ?? ZERO;
    if (goal.eq(0)) return saleOf(symbol, shares);
    const excess = values.get(symbol)?.minus(goal) ?? ZERO;
    return excess.gt(0) ? saleOf(symbol, least(shares, sharesFor(excess, priceOf(symbol)))) : [];
  });
  const sales = trim(
    "sell",
    surplus.map(({ symbol, total }) => ({ symbol, dollars: total })),
  )
    .flatMap(({ symbol, dollars }) => {
      const whole = surplus.find((sale) => sale.symbol === symbol);
      if (!whole) return [];
      return dollars.gte(whole.total) ? whole : saleOf(symbol, sharesFor(dollars, whole.price));
    })
    .filter(({ symbol, quantity, total }) => total.gte(1) || holdings.get(symbol)?.eq(quantity));

  const shortfalls = [...goals]
    .map(([symbol, goal]) => ({ symbol, dollars: goal.minus(values.get(symbol) ?? 0) }))
    .filter(({ dollars }) => dollars.gte(1));
  const spendable = sum([cash.minus(heldBack), ...sales.map(({ total }) => total)]);
  const buys = trim("buy", scaledTo(spendable, shortfalls))
    .filter(({ dollars }) => dollars.gte(1))
    .map(({ symbol, dollars }): PlannedTrade => {
      const amount = dollars.round(2);
      const size = sizeAt({ amount: String(amount) }, withSpread("buy", priceOf(symbol)));
      return { side: "buy", symbol, amount, ...size };
    });
  return [...sales, ...buys];
}

/** Shrinks all moves by the same factor, in whole cents, if together they come to more than `most`. */
export function scaledTo(most: Decimal, moves: Move[]): Move[] {
  const wanted = sum(moves.map(({ dollars }) => dollars));
  if (wanted.lte(most)) return moves;
  const share = (dollars: Decimal) => (most.gt(0) ? divideDollars(dollars.times(most), wanted) : ZERO);
  return moves.map(({ symbol, dollars }) => ({ symbol, dollars: share(dollars) }));
}
