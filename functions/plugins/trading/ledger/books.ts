import { type Decimal, dateOf, priceText, type Quote } from "../../market/index.ts";
import { plus, positionIn } from "./balance.ts";
import type { Account, Entry, Order, Position, StrategyVersion } from "./records.ts";

const RECENT_KEYS = 10;
/** Past this many, a move of cash is added to the last, so that the record stays small. */
const MAX_CASH_MOVES = 20;

export type Unfilled = "rejected" | "cancelled";

/** What the caller of `post` gives. An entry with no `cash` moves none. */
type EntryDetails = Omit<
  Entry,
  "id" | "owner" | "accountId" | "sequence" | "type" | "time" | "cash" | "flow"
> &
  Partial<Record<"cash" | "flow", Decimal | string>>;

/**
 * An account being changed, and the records that must be saved with it. Cash and holdings change
 * only through `post`, which is why the ledger always replays to the balance.
 */
export class Books {
  readonly account: Account;
  readonly entries: Entry[] = [];
  readonly orders = new Set<Order>();
  readonly strategies: StrategyVersion[] = [];
  /** The owner is notified of orders that ended by themselves and of holdings that stopped trading. */
  readonly lapsed = new Set<Order>();
  readonly stopped: Position[] = [];
  /** Whether anything needs saving. */
  changed = false;

  constructor(account: Account) {
    this.account = account;
  }

  post(type: Entry["type"], time: number, { cash = "0", flow, ...details }: EntryDetails): void {
    const { account } = this;
    const { shares } = details;
    account.cash = plus(account.cash, cash);
    this.#tellPlans(time, String(cash));
    if (flow) account.contributed = plus(account.contributed, flow);
    if (type === "dividend") account.dividends &&= plus(account.dividends, cash);
    if (shares) {
      const position = this.position(shares.symbol);
      if (shares.quantity !== "0" && dateOf(time) > (position.tradedOn ?? ""))
        position.tradedOn = dateOf(time);
      position.quantity = plus(position.quantity, shares.quantity);
      position.cost = plus(position.cost, shares.cost);
    }
    account.latestEntryAt = Math.max(account.latestEntryAt, time);
    const sequence = ++account.sequence;
    const amounts = { cash: String(cash), flow: flow && String(flow) };
    this.entries.push({ ...this.#identity(sequence), sequence, type, time, ...amounts, ...details });
    this.changed = true;
  }

  /** Records an order's new state, and keeps it in `account.waiting` for as long as it waits. */
  putOrder(order: Order): Order {
    const waits = order.status === "open" || order.status === "awaiting_approval";
    const { account } = this;
    if (waits && !account.waiting.includes(order)) account.waiting.push(order);
    if (!waits) account.waiting = account.waiting.filter((other) => other !== order);
    if (order.status === "filled") account.withdrawn = account.withdrawn.filter((other) => other !== order);
    this.orders.add(order);
    this.changed = true;
    return order;
  }

  end(order: Order, status: Unfilled, reason: string): Order {
    return this.putOrder(Object.assign(order, { status, reason }));
  }

  /** Ends a waiting order that nobody asked to end, so that the owner is notified. */
  lapse(order: Order, status: Unfilled, reason: string): void {
    this.lapsed.add(this.end(order, status, reason));
  }

  /** Makes the change only once for a key, because a commit that succeeded may still be retried. */
  once(key: string, change: () => void): void {
    if (this.account.recentKeys.includes(key)) return;
    this.account.recentKeys = [...this.account.recentKeys, key].slice(-RECENT_KEYS);
    this.changed = true;
    change();
  }

  setStrategy(strategy: string, time: number, taskId?: string): void {
    const version = ++this.account.strategyVersion;
    this.account.strategy = strategy;
    this.strategies.push({ ...this.#identity(version), version, strategy, time, taskId });
    this.changed = true;
  }

  /** Starts to follow a symbol's price and corporate actions, unless the account already does. */
  follow(symbol: string, quote: Quote | undefined, now: number): Position {
    const known = positionIn(this.account, symbol);
    if (known) return known;
    const position = {
      symbol,
      name: quote?.name ?? symbol,
      quantity: "0",
      cost: "0",
      price: priceText(quote?.price ?? 0),
      pricedAt: quote?.asOf ?? 0,
      since: dateOf(quote?.asOf ?? now),
      checkedAt: now,
    };
    this.account.positions.push(position);
    return position;
  }

  position(symbol: string): Position {
    const position = positionIn(this.account, symbol);
    if (!position) throw new Error("An entry or order names a symbol that its account does not follow.");
    return position;
  }

  #tellPlans(time: number, cash: string): void {
    for (const { plan, barsFrom } of [...this.account.waiting, ...this.account.withdrawn]) {
      if (!plan || barsFrom === undefined || time <= barsFrom || cash === "0") continue;
      const moves = plan.cashMoves ?? [];
      const last = moves.length >= MAX_CASH_MOVES ? moves.pop() : undefined;
      plan.cashMoves = [...moves, { time, cash: plus(last?.cash ?? "0", cash) }];
    }
  }

  #identity(number: number) {
    return { id: `${this.account.id}-${number}`, owner: this.account.owner, accountId: this.account.id };
  }
}
