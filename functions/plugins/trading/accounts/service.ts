// Loads accounts, fetches the market facts that they need, runs the rules on them and saves the result.
import {
  BullpenError,
  type Collection,
  DAY_MS,
  defineService,
  derivedId,
  type Effect,
  type Identified,
  MINUTE_MS,
  type Page,
  type Platform,
  pacer,
  type Query,
  queryBatches,
  type Reader,
  type Transaction,
  withDraft,
} from "../../../lib.ts";
import { type Market, marketService } from "../../market/index.ts";
import { outboxService } from "../../notify/index.ts";
import { treeOrderRecords } from "../agents/task-orders.ts";
import { accountId, legsOf, newAccount, ordersWith, scopeOf } from "../ledger/balance.ts";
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
import { cancelOrder, endOrders, hasAllPrices } from "../orders/cancel.ts";
import { changeOrder, type OrderChange, waitingOrder } from "../orders/change.ts";
import { approveOrder, type OrderRequest, placeOrder, type TaskBounds } from "../orders/place.ts";
import { approvePlan, type PlanRequest, placePlan } from "../orders/plan.ts";
import { checkpointRecords } from "../performance/history.ts";
import { announcementsOf } from "../views/notices.ts";
import { eraseHistory, remnantOf } from "./deletion.ts";
import { type FactsNeeded, gatherFacts } from "./gather-facts.ts";
import {
  type AccountRef,
  deletedAccount,
  findAccount,
  hasName,
  listAccounts,
  MAX_ACCOUNTS,
  nameTaken,
} from "./names.ts";
import { settle } from "./settlement.ts";

const RECHECK_MS = 5 * MINUTE_MS;
const TICK_BATCH = 20;
const MAX_TICK_BATCHES = 50;

export type Change = (books: Books, facts: Facts) => void;
type PageQuery = Omit<Query, "prefix">;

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

  /** The account as it was last saved. */
  async load(ref: AccountRef, reader: Reader = this.#platform.store): Promise<Account> {
    const account = await findAccount(reader, ref, this.market.now());
    if (account.isDeleted) throw deletedAccount(account);
    return account;
  }

  list(owner: string, reader: Reader = this.#platform.store): Promise<Account[]> {
    return listAccounts(reader, owner, this.market.now());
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
    const draft = async (reader: Reader): Promise<Books> => {
      const existing = await this.list(owner, reader);
      const taken = existing.find((account) => hasName(account, name));
      if (taken?.recentKeys.includes(key)) return new Books(taken);
      if (taken) throw nameTaken("account", taken);
      if (existing.length >= MAX_ACCOUNTS)
        throw new BullpenError(
          "account_limit",
          `An owner can have ${MAX_ACCOUNTS} accounts. Delete one first.`,
        );
      const account = newAccount(owner, name, this.market.now(), cash);
      // An account that once had this name keeps the id and the scope that came from it.
      if (await reader.get(accountRecords, account.id)) {
        account.scope = `${name} ${this.#platform.newId()}`;
        account.id = accountId(owner, account.scope);
      }
      const books = new Books(account);
      books.once(key, () => setUp?.(books));
      return books;
    };
    const commit = async (tx: Transaction): Promise<Account> => {
      const books = await draft(tx);
      await this.save(tx, books);
      return books.account;
    };
    return { lock, commit, preview: async () => (await draft(this.#platform.store)).account };
  }

  async rename(tx: Transaction, seen: Account, name: string): Promise<Account> {
    const account = await this.load(seen, tx);
    const taken = (await this.list(seen.owner, tx)).find((other) => hasName(other, name));
    if (taken && taken.id !== account.id) throw nameTaken("new_name", taken);
    Object.assign(account, { scope: scopeOf(account), name });
    for (const order of [...account.waiting, ...account.withdrawn]) order.accountName = name;
    tx.put(accountRecords, account);
    return account;
  }

  /** Prepares to delete the account. It is settled first, so that an order which had filled says so. */
  async delete(seen: Account): Promise<Effect<void>> {
    const facts = await this.#gather(seen, { valuation: false });
    const ending = this.#effect(seen, facts, (books) => {
      endOrders(books, "Its account was deleted.");
      return books.account;
    });
    return {
      lock: ending.lock,
      commit: (tx) =>
        withDraft(tx, async (draft) =>
          draft.put(accountRecords, remnantOf(await ending.commit(draft), facts.now)),
        ),
    };
  }

  /** The account, settled up to now. It is written only if settling changed something. */
  async current(ref: AccountRef, needs: FactsNeeded = { valuation: true }): Promise<CurrentAccount> {
    return this.settled(await this.load(ref), needs);
  }

  /** The same for an account that has just been loaded. */
  async settled(stored: Account, needs: FactsNeeded): Promise<CurrentAccount> {
    const trial = new Books(stored);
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

  /** The settled account in books that are never saved, to see what a change would do. */
  async trial(ref: AccountRef, needs: FactsNeeded) {
    const { account, facts } = await this.current(ref, needs);
    return { books: new Books(structuredClone(account)), facts };
  }

  /** What a rebalance would do. */
  async preview(ref: AccountRef, request: PlanRequest, bounds?: TaskBounds) {
    const { books, facts } = await this.trial(ref, planNeeds(request));
    return { ...placePlan(books, "preview", request, facts, bounds), facts };
  }

  /** Prepares a change to an open order. A second commit with the same key changes nothing. */
  async amend(key: string, known: Order, change: OrderChange) {
    const account = await this.load({ owner: known.owner, id: known.accountId });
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
    const account = await this.load({ owner, id: known.accountId });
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
      if (account.isDeleted) return eraseHistory(store, account);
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
    const pace = pacer(TICK_BATCH);
    let batches = 0;
    for await (const due of queryBatches(store, accountRecords, "due", query)) {
      await Promise.all(due.map((account) => settleOne(account).catch(report)));
      if (++batches === MAX_TICK_BATCHES) return;
      await pace(due.length);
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
        return (await commit(tx)) ?? { ...(stored ?? known), accountName: seen.name };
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
