// Walks a plan through past closes. Every change of cash or shares is worked out by the ledger's own functions.
import { pacer } from "../../../lib.ts";
import {
  type Decimal,
  decimal,
  isCoin,
  isTradingDay,
  priceText,
  sum,
  toCents,
  ZERO,
} from "../../market/index.ts";
import { dividendOn, priceAfter, sharesAfter } from "../corporate-actions/splits-and-dividends.ts";
import { withSpread } from "../orders/fills.ts";
import { type PlannedTrade, rebalanceSizes, type Target } from "../orders/rebalance-sizes.ts";
import type { DayValue } from "../performance/metrics.ts";
import type { PriceSeries } from "../performance/price-series.ts";
import type { Period } from "./inputs.ts";
import { applyRule, type Rule } from "./rules.ts";

const MONTHS_IN: Record<Period, number> = { monthly: 1, quarterly: 3, yearly: 12, never: Infinity };
/** For the pacer: one symbol's month, with its trade, takes as long as this many of its items. */
const ITEMS_A_MONTH = 20;

export interface Plan {
  targets: readonly (Target & { series: PriceSeries })[];
  from: string;
  rebalance: Period;
  cash: string;
  monthlyDeposit: string;
  rule: Rule | undefined;
  /** How many trades to keep for the report. */
  listedTrades: number;
}

export interface Day extends DayValue {
  date: string;
}

/** One target as the days go by. */
export class Holding {
  readonly symbol: string;
  readonly weight: number;
  readonly series: PriceSeries;
  /** The rebalancing days on which it had no price, and those on which the rule had too few of its closes. */
  readonly unpriced: string[] = [];
  readonly unjudged: string[] = [];
  /** The index of its latest close, and that close in today's shares. */
  index = -1;
  price = 0;
  #shares = ZERO;
  #shareCount = 0;
  #nextAction = 0;

  constructor({ symbol, weight, series }: Plan["targets"][number]) {
    this.symbol = symbol;
    this.weight = weight;
    this.series = series;
  }

  get shares(): Decimal {
    return this.#shares;
  }

  set shares(shares: Decimal) {
    this.#shares = shares;
    this.#shareCount = shares.toNumber();
  }

  get value(): Decimal {
    return toCents(this.#shares.times(priceText(this.price)));
  }

  /** The value in floating point, which is enough for the daily statistics and far quicker. */
  get cents(): number {
    return Math.round(this.#shareCount * this.price * 100);
  }

  hasPriceOn(date: string): boolean {
    return this.series.dates[this.index] === date;
  }

  /** Applies the splits, dividends and closes up to the date. */
  moveTo(date: string, receive: (dividend: Decimal) => void): void {
    const { actions, dates, closes } = this.series;
    for (let action = actions[this.#nextAction]; action && action.date <= date; ) {
      if (action.kind === "split") {
        this.shares = sharesAfter(action, this.#shares);
        this.price = Number(priceAfter(action, this.price));
      } else if (!action.foreignCurrency) receive(dividendOn(action, this.#shares));
      action = actions[++this.#nextAction];
    }
    while (this.index + 1 < dates.length && (dates[this.index + 1] ?? date) <= date) {
      this.price = closes[++this.index] ?? this.price;
    }
  }
}

export class Simulation {
  readonly holdings: Holding[];
  /** From the first trading day on. It is empty if there is none. */
  readonly days: Day[] = [];
  /** The earliest trades, how many there were in all, and their dollars. */
  readonly trades: (PlannedTrade & { date: string })[] = [];
  tradeCount = 0;
  readonly traded = { buy: ZERO, sell: ZERO };
  cash: Decimal;
  paidIn: Decimal;
  dividends = ZERO;
  readonly #plan: Plan;
  readonly #stocks: Holding[];
  /** The cash in floating point, or undefined after a change. */
  #cashCents: number | undefined;
  /** The month of the latest trading day, counted from the year 0. */
  #month: number | undefined;

  constructor(plan: Plan) {
    this.#plan = plan;
    this.holdings = plan.targets.map((target) => new Holding(target));
    this.#stocks = this.holdings.filter(({ symbol }) => !isCoin(symbol));
    this.cash = this.paidIn = decimal(plan.cash);
  }

  /** The value as an account would show it. */
  get value(): Decimal {
    return sum([this.cash, ...this.holdings.map(({ value }) => value)]);
  }

  /** What the spread has cost: the dollars traded, against the same shares at the market's price. */
  get costs(): Decimal {
    const atMarket = (side: PlannedTrade["side"]) => this.traded[side].div(withSpread(side, 1));
    return this.traded.buy.minus(atMarket("buy")).plus(atMarket("sell").minus(this.traded.sell));
  }

  async run(signal: AbortSignal): Promise<this> {
    const pace = pacer();
    const dates = new Set<string>();
    for (const { series } of this.holdings) {
      for (const date of series.dates) if (date >= this.#plan.from) dates.add(date);
      await pace(series.dates.length);
    }
    for (const date of [...dates].sort()) {
      const beganMonth = this.#step(date);
      if (!beganMonth) continue;
      await pace(this.holdings.length * ITEMS_A_MONTH);
      signal.throwIfAborted();
    }
    const last = this.days.at(-1);
    if (last) last.value = this.value.toNumber();
    return this;
  }

  /** Goes through one day, and tells whether it began a month. */
  #step(date: string): boolean {
    for (const holding of this.holdings) holding.moveTo(date, this.#receive);
    const month = Number(date.slice(0, 4)) * 12 + Number(date.slice(5, 7)) - 1;
    const earlier = this.#month;
    const beginsMonth = month !== earlier && this.#isTradingDay(date);
    const transfers = [];
    if (beginsMonth) {
      // If whole months had no prices, their deposits arrive together.
      const deposit = decimal(this.#plan.monthlyDeposit).times(month - (earlier ?? month));
      if (deposit.gt(0)) transfers.push({ amount: deposit.toNumber(), valueBefore: this.#roughValue() });
      this.paidIn = this.paidIn.plus(deposit);
      this.#addCash(deposit);
      const periodOf = (some: number) => Math.floor(some / MONTHS_IN[this.#plan.rebalance]);
      if (earlier === undefined || periodOf(month) !== periodOf(earlier)) this.#rebalance(date);
      this.#month = month;
    }
    if (this.#month !== undefined) this.days.push({ date, value: this.#roughValue(), transfers });
    return beginsMonth;
  }

  /** Beside stocks, coins wait for the stock market, so that all trades of a rebalance fall on one day. */
  #isTradingDay(date: string): boolean {
    const stocks = this.#stocks;
    return !stocks.length || stocks.some((stock) => stock.hasPriceOn(date)) || isTradingDay(date);
  }

  /** A target with no price today is not traded. What is held of it still counts toward the whole value. */
  #rebalance(date: string): void {
    const priced = this.holdings.filter((holding) => holding.hasPriceOn(date));
    const unpriced = this.holdings.filter((holding) => !holding.hasPriceOn(date));
    for (const holding of unpriced) holding.unpriced.push(date);
    const frozen = sum(unpriced.map(({ value }) => value));
    const portfolio = {
      cash: this.cash.plus(frozen),
      holdings: new Map(priced.map(({ symbol, shares }) => [symbol, shares])),
      prices: new Map(priced.map(({ symbol, price }) => [symbol, price])),
      targets: this.#targetsAmong(priced, date),
    };
    for (const trade of rebalanceSizes(portfolio, { heldBack: frozen })) {
      const holding = priced.find(({ symbol }) => symbol === trade.symbol);
      if (holding) this.#book(holding, trade, date);
    }
  }

  #targetsAmong(priced: readonly Holding[], date: string): readonly Target[] {
    const { rule } = this.#plan;
    if (!rule) return priced;
    const wholeWeight = sum(this.holdings.map(({ weight }) => weight)).toNumber();
    const { targets, unjudged } = applyRule(rule, priced, wholeWeight);
    for (const holding of priced) if (unjudged.includes(holding.symbol)) holding.unjudged.push(date);
    return targets;
  }

  #book(holding: Holding, trade: PlannedTrade, date: string): void {
    const { side, quantity, total } = trade;
    holding.shares = side === "buy" ? holding.shares.plus(quantity) : holding.shares.minus(quantity);
    this.#addCash(side === "buy" ? total.neg() : total);
    this.traded[side] = this.traded[side].plus(total);
    if (this.tradeCount++ < this.#plan.listedTrades) this.trades.push({ ...trade, date });
  }

  readonly #receive = (dividend: Decimal): void => {
    this.dividends = this.dividends.plus(dividend);
    this.#addCash(dividend);
  };

  #addCash(dollars: Decimal): void {
    this.cash = this.cash.plus(dollars);
    this.#cashCents = undefined;
  }

  #roughValue(): number {
    this.#cashCents ??= Math.round(this.cash.toNumber() * 100);
    return this.holdings.reduce((cents, holding) => cents + holding.cents, this.#cashCents) / 100;
  }
}
