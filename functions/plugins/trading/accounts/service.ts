// Loads accounts, fetches the market facts that they need, runs the rules on them and saves the result.
import { setImmediate } from "node:timers/promises";
import {
  BullpenError,
  type Collection,
  clip,
  DAY_MS,
  defineService,
  derivedId,
  type Effect,
  type Identified,
  MINUTE_MS,
  type Page,
  type Platform,
  type Query,
  queryBatches,
  type Reader,
  sameName,
  type Transaction,
} from "../../../lib.ts";
import { type Market, marketService } from "../../market/index.ts";
import { outboxService } from "../../notify/index.ts";
import { treeOrderRecords } from "../agents/task-orders.ts";
import { accountId, DEFAULT_ACCOUNT, legsOf, newAccount, ordersWith } from "../ledger/balance.ts";
import { Books } from "../ledger/books.ts";
import { firstStaleAt } from "../ledger/last-prices.ts";
import type { CurrentAccount, Facts } from "../ledger/market-facts.ts";
import { renewPastEntries } from "../ledger/past-entries.ts";
import { ledgerPages, pagesFilledBy } from "../ledger/postings.ts";
import {
  type Account,
  accountRecords,
  type Entry,
  ledgerRecords,
  type Order,
  orderRecords,
  readPlan,
  strategyRecords,
} from "../ledger/records.ts";
import { cancelOrder, hasAllPrices } from "../orders/cancel.ts";
import { changeOrder, type OrderChange, waitingOrder } from "../orders/change.ts";
import { approveOrder, type OrderRequest, placeOrder, type TaskBounds } from "../orders/place.ts";
import { approvePlan, type PlanRequest, placePlan } from "../orders/plan.ts";
import { checkpointRecords } from "../performance/history.ts";
import { announcementsOf } from "../views/notices.ts";
import { type FactsNeeded, gatherFacts } from "./gather-facts.ts";
import { settle } from "./settlement.ts";

const MAX_ACCOUNTS = 50;
const RECHECK_MS = 5 * MINUTE_MS;
const TICK_BATCH = 20;
const MAX_TICK_BATCHES = 50;

export type Change = (books: Books, facts: Facts) => void;
type PageQuery = Omit<Query, "prefix">;

export interface AccountRef {
  readonly owner: string;
  /** The letter case does not matter. Without a name, the default account is meant. */
  readonly name?: string | null | undefined;
}

function planNeeds({ targets }: PlanRequest): FactsNeeded {
  return { valuation: true, symbols: targets.map(({ symbol }) => symbol) };
}

export class Accounts {
  readonly market: Market;
  readonly #platform: Platform;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.market = platform.use(marketService);
  }

  /** The account as it was last saved. The default one exists without ever having been written. */
  async load({ owner, name }: AccountRef, reader: Reader = this.#platform.store): Promise<Account> {
    const wanted = name?.trim() || DEFAULT_ACCOUNT;
    const stored = await reader.get(accountRecords, accountId(owner, wanted));
    if (stored) return stored;
    if (sameName(wanted, DEFAULT_ACCOUNT)) return newAccount(owner, DEFAULT_ACCOUNT, this.market.now());
    const names = (await this.list(owner, reader)).map((account) => account.name);
    throw new BullpenError(
      "not_found",
      `There is no account "${clip(wanted, 60)}". Use one of: ${names.join(", ")}.`,
    );
  }

  /** The default account first, then the others by name. */
  async list(owner: string, reader: Reader = this.#platform.store): Promise<Account[]> {
    const { records } = await reader.query(accountRecords, "owner", { prefix: [owner], limit: MAX_ACCOUNTS });
    const main = records.find(({ name }) => name === DEFAULT_ACCOUNT);
    const others = records.filter((account) => account !== main);
    return [main ?? newAccount(owner, DEFAULT_ACCOUNT, this.market.now()), ...others];
  }

  /** A page of the account's entries, orders or strategies, newest first. */
  page<Item extends Identified>(of: Collection<Item, "owner">, { owner, id }: Account, query: PageQuery) {
    return this.#platform.store.query(of, "owner", { prefix: [owner, id], descending: true, ...query });
  }

  /** A page of the ledger, newest first. With `until`, it starts at the end of that date. */
  entries(account: Account, query: PageQuery, until?: string): Promise<Page<Entry>> {
    if (!until) return this.page(ledgerRecords, account, query);
    const to = Math.max(0, Date.parse(until) + DAY_MS - 1);
    const byTime = { prefix: [account.id], to, descending: true };
    return this.#platform.store.query(ledgerRecords, "time", { ...byTime, ...query });
  }

  /** Prepares to open an account under a new name. A second commit with the same key changes nothing. */
  open(owner: string, name: string, key: string, cash: string, setUp?: (books: Books) => void) {
    const lock = accountId(owner, name);
    const commit = async (tx: Transaction): Promise<Account> => {
      const existing = await this.list(owner, tx);
      const taken = existing.find(({ id }) => id === lock);
      if (taken?.recentKeys.includes(key)) return taken;
      if (taken) {
        const message = `There is already an account "${taken.name}". Choose a new name.`;
        throw new BullpenError("account_exists", message);
      }
      if (existing.length >= MAX_ACCOUNTS) {
        const message = `An owner can have ${MAX_ACCOUNTS} accounts. Reset one to reuse it.`;
        throw new BullpenError("account_limit", message);
      }
      const books = new Books(newAccount(owner, name, this.market.now(), cash));
      books.once(key, () => setUp?.(books));
      await this.save(tx, books);
      return books.account;
    };
    return { lock, commit };
  }

  /** The account, settled up to now. It is written only if settling changed something. */
  async current(ref: AccountRef, needs: FactsNeeded = { valuation: true }): Promise<CurrentAccount> {
    const trial = new Books(await this.load(ref));
    const facts = await this.#gather(trial.account, needs);
    settle(trial, facts);
    if (!trial.changed) return { account: trial.account, facts };
    const { lock, commit } = this.#effect(trial.account, facts, ({ account }) => ({ account, facts }));
    return this.#platform.store.transact(commit, { lock });
  }

  /** Prepares a change to the settled account. A second commit with the same key changes nothing. */
  async change(ref: AccountRef, key: string, needs: FactsNeeded, apply: Change) {
    const account = await this.load(ref);
    const facts = await this.#gather(account, { symbols: [], ...needs });
    return this.#effect(account, facts, (books): CurrentAccount => {
      books.once(key, () => apply(books, facts));
      return { account: books.account, facts };
    });
  }

  /** Prepares an order. A second commit with the same key returns the first outcome, even a refusal. */
  async order(ref: AccountRef, key: string, request: OrderRequest, { valuation = false } = {}) {
    const account = await this.load(ref);
    const facts = await this.#gather(account, {
      valuation: valuation || account.rules.maxPosition !== undefined,
      symbols: [request.symbol],
    });
    const id = derivedId("order", ref.owner, key);
    return {
      lock: account.id,
      commit: async (tx: Transaction, bounds?: TaskBounds): Promise<Order> =>
        (await tx.get(orderRecords, id)) ??
        this.#effect(account, facts, (books) => placeOrder(books, id, request, facts, bounds)).commit(tx),
    };
  }

  /** Prepares a rebalance. A second commit with the same key returns the first one's orders. */
  async rebalance(ref: AccountRef, key: string, request: PlanRequest) {
    const account = await this.load(ref);
    const facts = await this.#gather(account, planNeeds(request));
    const id = derivedId("order", ref.owner, key);
    return {
      lock: account.id,
      commit: async (tx: Transaction, bounds?: TaskBounds): Promise<Order[]> =>
        (await readPlan(tx, id)) ??
        this.#effect(account, facts, (books) => placePlan(books, id, request, facts, bounds).orders).commit(
          tx,
        ),
    };
  }

  /** What a rebalance would do. It is placed in books that are never saved. */
  async preview(ref: AccountRef, request: PlanRequest, bounds?: TaskBounds) {
    const { account, facts } = await this.current(ref, planNeeds(request));
    return { ...placePlan(new Books(structuredClone(account)), "preview", request, facts, bounds), facts };
  }

  /** Prepares a change to an open order. A second commit with the same key changes nothing. */
  async amend(key: string, known: Order, change: OrderChange) {
    const account = await this.load({ owner: known.owner, name: known.accountName });
    const facts = await this.#gather(account, { valuation: true, symbols: [known.symbol] });
    const apply = (books: Books, bounds?: TaskBounds) =>
      books.once(key, () => changeOrder(books, waitingOrder(books.account, known.id), change, facts, bounds));
    return {
      lock: account.id,
      commit: async (tx: Transaction, bounds?: TaskBounds): Promise<Order> =>
        this.#effectOnOrder(account, facts, known, (books) => apply(books, bounds)).commit(tx),
    };
  }

  /** One of the owner's orders, as it was last saved. */
  async findOrder(owner: string, orderId: string): Promise<Order> {
    const known = await this.#platform.store.get(orderRecords, orderId);
    if (known?.owner !== owner) throw new BullpenError("not_found", "There is no such order.");
    return known;
  }

  /**
   * Prepares a decision on a waiting order or its plan. One that has filled or ended by now is given back as
   * it is.
   */
  async decide(owner: string, orderId: string, decision: "approve" | "cancel"): Promise<Effect<Order>> {
    const known = await this.findOrder(owner, orderId);
    const account = await this.load({ owner, name: known.accountName });
    const trades = decision === "approve" && known.status === "awaiting_approval";
    const symbols = ordersWith(account, known)
      .flatMap(legsOf)
      .map(({ symbol }) => symbol);
    const facts = await this.#gather(account, { valuation: trades, symbols: trades ? symbols : [] });
    return this.#effectOnOrder(account, facts, known, (books) => {
      const order = books.account.waiting.find(({ id }) => id === orderId);
      if (!order) return;
      if (decision === "cancel") {
        const isSettled = symbols.every((symbol) => hasAllPrices(facts, symbol));
        cancelOrder(books, order, "It was cancelled on request.", facts, isSettled);
      } else if (order.status !== "open") (order.planId ? approvePlan : approveOrder)(books, order, facts);
    });
  }

  /** This reads before it writes, so call it before any other write in the transaction. */
  async save(tx: Transaction, books: Books): Promise<void> {
    if (!books.changed) return;
    const { account } = books;
    const pages = await pagesFilledBy(tx, account, books.entries);
    await this.#platform.use(outboxService).announce(tx, account.owner, announcementsOf(books));
    account.dueAt = this.#nextDueAt(account);
    tx.put(accountRecords, account);
    for (const entry of books.entries) tx.put(ledgerRecords, entry);
    for (const page of pages) tx.put(ledgerPages, page);
    for (const order of books.orders) tx.put(orderRecords, order);
    for (const strategy of books.strategies) tx.put(strategyRecords, strategy);
  }

  /** Settles accounts in the background, so that owners hear of fills and of holdings that stop trading. */
  async tick(): Promise<void> {
    const { store, log } = this.#platform;
    const settleOne = async (account: Account) => {
      const facts = await this.#gather(account, { valuation: firstStaleAt(account) <= this.market.now() });
      // The account is saved even if nothing happened, because saving moves its `dueAt` forward.
      const { lock, commit } = this.#effect(account, facts, (books) =>
        Object.assign(books, { changed: true }),
      );
      await store.transact(commit, { lock });
    };
    const report = (err: unknown) => log.error({ err }, "an account could not be settled");
    // At the market's open, every account with a waiting order is due at once.
    const query = { to: this.market.now(), limit: TICK_BATCH };
    let batches = 0;
    for await (const due of queryBatches(store, accountRecords, "due", query)) {
      await Promise.all(due.map((account) => settleOne(account).catch(report)));
      if (++batches === MAX_TICK_BATCHES) return;
      if (due.length === TICK_BATCH) await setImmediate();
    }
  }

  #gather(account: Account, needs: FactsNeeded): Promise<Facts> {
    return gatherFacts(this.market, account, needs, this.#platform.store);
  }

  #nextDueAt(account: Account): number | undefined {
    const now = this.market.now();
    const forOrders = [...account.waiting, ...account.withdrawn].map((order) =>
      Math.max(order.fillsAfter ?? order.expiresAt ?? 0, now + RECHECK_MS),
    );
    // Simulated prices never stop. If a price is stale because of an outage, the next check is a day later.
    const staleAt = account.market === "simulated" ? Number.POSITIVE_INFINITY : firstStaleAt(account);
    const soonest = Math.min(...forOrders, staleAt > now ? staleAt : now + DAY_MS);
    return Number.isFinite(soonest) ? soonest : undefined;
  }

  /** An effect whose result is the order as it stands afterwards. */
  #effectOnOrder(seen: Account, facts: Facts, known: Order, act: (books: Books) => void): Effect<Order> {
    const { lock, commit } = this.#effect(seen, facts, (books) => {
      act(books);
      return [...books.account.waiting, ...books.orders].find(({ id }) => id === known.id);
    });
    return {
      lock,
      async commit(tx) {
        const stored = await tx.get(orderRecords, known.id);
        return (await commit(tx)) ?? stored ?? known;
      },
    };
  }

  /** The commit loads and settles the account again, as it may have changed since the facts came. */
  #effect<Result>(seen: Account, facts: Facts, logic: (books: Books) => Result): Effect<Result> {
    return {
      lock: seen.id,
      commit: async (tx) => {
        const books = new Books(await this.load(seen, tx));
        const past = facts.past && (await renewPastEntries(tx, facts.past, books.account));
        settle(books, { ...facts, past });
        const result = logic(books);
        await this.save(tx, books);
        return result;
      },
    };
  }
}

export const accountsService = defineService({
  create: (platform) => new Accounts(platform),
  collections: [
    accountRecords,
    orderRecords,
    ledgerRecords,
    ledgerPages,
    strategyRecords,
    checkpointRecords,
    treeOrderRecords,
  ],
  tick: (accounts) => accounts.tick(),
});
