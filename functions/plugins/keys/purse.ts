// One process's part of one budget. The process draws money from the stored budget before it spends any, and
// then pays for many calls from memory. What it has drawn counts as spent until it gives the rest back, so a
// crash can strand a part of a budget, and can never lead past it.
import { EventEmitter, once } from "node:events";
import { isDeepStrictEqual } from "node:util";
import PQueue from "p-queue";
import {
  type BullpenError,
  defineCollection,
  MINUTE_MS,
  mapSpend,
  NO_SPEND,
  type Platform,
  SPEND_UNITS,
  type Spend,
  sleep,
  spendSchema,
  z,
} from "../../lib.ts";
import { type Counter, readCounter } from "./spending.ts";

/** The largest shares of a budget that a purse draws in advance, and that it keeps unused. */
const LARGEST_DRAW = 0.02;
const LARGEST_SURPLUS = 0.05;
const FIRST_DRAW_IN_CALLS = 4;
/** Calls in flight hold at most this part of what is left, so they can cost twice their estimates and stay within it. */
const MOST_IN_FLIGHT = 0.5;
/** A task waits for other processes' calls to settle only if they hold more than this part of the budget. */
const WORTH_WAITING_FOR = 0.1;
const LOOK_AGAIN_MS = 1000;
/** If a purse has not reported for this long, its process is assumed to have died. */
const SILENCE_MS = 3 * MINUTE_MS;

const budgetSchema = z.object({
  id: z.string(),
  /** Spent through purses that have closed. */
  spent: spendSchema,
  /** Each purse states its own totals, so a commit that runs twice changes nothing. */
  purses: z.record(z.string(), z.object({ drawn: spendSchema, spent: spendSchema, at: z.number() })),
  expiresAt: z.number().optional(),
});
type StoredBudget = z.infer<typeof budgetSchema>;

/** These records stay when an owner's data is erased, since erasing would otherwise reset a budget. */
export const budgets = defineCollection({
  name: "budgets",
  version: 1,
  schema: budgetSchema,
  expiresAt: (budget) => budget.expiresAt,
});

export interface Budget {
  counter: Counter;
  limit: Spend;
  expiresAt?: number;
  refusal(unit: keyof Spend): BullpenError;
}

export const budgetId = ({ counter }: Budget) => `${counter.id}-${counter.suffix}`;

const add = (left: Spend, right: Spend, times = 1) => mapSpend((unit) => left[unit] + times * right[unit]);

function drawnOf({ spent, purses }: StoredBudget): Spend {
  return Object.values(purses).reduce((sum, { drawn }) => add(sum, drawn), spent);
}

/** What a dead process had drawn counts as spent, since nobody can tell how much of it was. */
function lostOf({ spent, purses }: StoredBudget, now: number): Spend {
  return Object.values(purses).reduce(
    (sum, one) => add(sum, one.at > now - SILENCE_MS ? one.spent : one.drawn),
    spent,
  );
}

export function usedUp(stored: StoredBudget, { limit }: Budget, now: number): keyof Spend | undefined {
  const lost = lostOf(stored, now);
  return SPEND_UNITS.find((unit) => lost[unit] >= limit[unit]);
}

export class Purse {
  lastUsedAt = 0;
  readonly #platform: Platform;
  readonly #budget: Budget;
  readonly #id: string;
  #drawn = NO_SPEND;
  #spent = NO_SPEND;
  #calls = new Set<Spend>();
  #held = NO_SPEND;
  /** What the calls that wait for money need. */
  #wanted = NO_SPEND;
  /** The budget without this purse, as it was last seen. */
  #others: StoredBudget | undefined;
  #syncing: Promise<void> | undefined;
  readonly #events = new EventEmitter();
  /** Calls that lack money wait in line, and only the first of them asks the store for more. */
  readonly #line = new PQueue({ concurrency: 1 });
  #waiting = 0;

  constructor(platform: Platform, budget: Budget) {
    this.#platform = platform;
    this.#budget = budget;
    this.#id = platform.newId();
  }

  get isIdle(): boolean {
    return this.#calls.size + this.#waiting === 0 && !this.#syncing;
  }

  get hasMoney(): boolean {
    return (
      SPEND_UNITS.some((unit) => this.#free(unit) > 0) && SPEND_UNITS.every((unit) => this.#free(unit) >= 0)
    );
  }

  /** Holds money for a call, and gives the function that settles it. */
  async hold(estimate: Spend, signal: AbortSignal): Promise<(spent: Spend) => Promise<void>> {
    const call = { ...estimate };
    if (this.#waiting === 0 && this.#covers(call)) return this.#begin(call);
    this.#waiting++;
    this.#wanted = add(this.#wanted, call);
    try {
      // The queue gets no signal, since it would then drop a hold that had just been made.
      return await this.#line.add(() => this.#getMoney(call, signal));
    } finally {
      this.#wanted = --this.#waiting ? add(this.#wanted, call, -1) : NO_SPEND;
    }
  }

  async #getMoney(call: Spend, signal: AbortSignal): Promise<(spent: Spend) => Promise<void>> {
    while (!this.#covers(call)) {
      signal.throwIfAborted();
      if (this.#syncing) await this.#syncing;
      else if (this.#others && this.#isAtMostInFlight(this.#others, call)) await this.#nextSettling(signal);
      else {
        await this.#sync(call);
        if (!this.#covers(call) && this.#calls.size === 0) await this.#waitForOthers(call, signal);
      }
    }
    return this.#begin(call);
  }

  #begin(call: Spend): (spent: Spend) => Promise<void> {
    this.#calls.add(call);
    this.#held = add(this.#held, call);
    return (spent) => this.#settle(call, spent);
  }

  /** Gives back what is left. The purse must be idle, and is not used again. */
  async close(): Promise<void> {
    const id = budgetId(this.#budget);
    await this.#platform.store.transact(
      async (tx) => {
        const stored = await tx.get(budgets, id);
        const { [this.#id]: own, ...purses } = stored?.purses ?? {};
        if (stored && own) tx.put(budgets, { ...stored, purses, spent: add(stored.spent, this.#spent) });
      },
      { lock: id },
    );
  }

  #free(unit: keyof Spend): number {
    return this.#drawn[unit] - this.#spent[unit] - this.#held[unit];
  }

  #covers(call: Spend): boolean {
    return SPEND_UNITS.every((unit) => call[unit] === 0 || this.#free(unit) >= call[unit] * (1 - 1e-9));
  }

  async #settle(call: Spend, spent: Spend): Promise<void> {
    const { limit } = this.#budget;
    this.#calls.delete(call);
    this.#held = this.#calls.size ? add(this.#held, call, -1) : NO_SPEND;
    this.#spent = add(this.#spent, spent);
    this.lastUsedAt = this.#platform.clock.now();
    this.#events.emit("settled");
    const othersSpent = this.#others ? lostOf(this.#others, this.lastUsedAt) : NO_SPEND;
    const othersMustKnow = SPEND_UNITS.some((unit) => {
      const surplus = this.#free(unit) - this.#wanted[unit];
      const hoards = surplus > Math.max(LARGEST_SURPLUS * limit[unit], 2 * call[unit]);
      return hoards || this.#free(unit) < 0 || othersSpent[unit] + this.#spent[unit] >= limit[unit];
    });
    if (!othersMustKnow) return;
    while (this.#syncing) await this.#syncing.catch(() => {});
    await this.#sync(NO_SPEND).catch((err) => this.#platform.log.error({ err }, "a budget was not updated"));
  }

  async #nextSettling(signal: AbortSignal): Promise<void> {
    await once(this.#events, "settled", { signal }).catch(() => {});
  }

  /** Throws unless calls in flight in other processes may yet leave something over. */
  async #waitForOthers(call: Spend, signal: AbortSignal): Promise<void> {
    const { limit, refusal } = this.#budget;
    const { clock } = this.#platform;
    const others = this.#others as StoredBudget;
    const unit = SPEND_UNITS.find((one) => call[one] > 0 && this.#left(others, one) <= 0);
    if (!unit) return;
    const unsettled = limit[unit] - lostOf(others, clock.now())[unit] - this.#spent[unit];
    if (unsettled <= WORTH_WAITING_FOR * limit[unit]) throw refusal(unit);
    await sleep(clock, LOOK_AGAIN_MS, signal);
  }

  /** What this purse could spend at most. */
  #left(others: StoredBudget, unit: keyof Spend): number {
    return this.#budget.limit[unit] - drawnOf(others)[unit] - this.#spent[unit];
  }

  #roomInFlight(others: StoredBudget, unit: keyof Spend): number {
    return Math.max(0, MOST_IN_FLIGHT * this.#left(others, unit) - this.#held[unit]);
  }

  #isAtMostInFlight(others: StoredBudget, call: Spend): boolean {
    return this.#calls.size > 0 && SPEND_UNITS.some((unit) => call[unit] > this.#roomInFlight(others, unit));
  }

  /** Reports what has been spent, and draws for `call` and the next ones. While anything is left, one call may go. */
  #sync(call: Spend): Promise<void> {
    this.#syncing = this.#draw(call).finally(() => {
      this.#syncing = undefined;
    });
    return this.#syncing;
  }

  async #draw(call: Spend): Promise<void> {
    const { store, clock } = this.#platform;
    const { limit, counter, expiresAt } = this.#budget;
    const id = budgetId(this.#budget);
    // The surplus is given up first, so that no call takes what the commit below may give back.
    const surplus = mapSpend((unit) => Math.max(0, this.#free(unit)));
    this.#drawn = add(this.#drawn, surplus, -1);
    const { others, drawn } = await store.transact(
      async (tx) => {
        const fresh = async () => ({
          id,
          spent: (await readCounter(store, counter)).own,
          purses: {},
          expiresAt,
        });
        const stored: StoredBudget = (await tx.get(budgets, id)) ?? (await fresh());
        const { [this.#id]: before, ...purses } = stored.purses;
        const others = { ...stored, purses };
        const isBlocked =
          this.#isAtMostInFlight(others, call) ||
          SPEND_UNITS.some((unit) => call[unit] > 0 && this.#left(others, unit) <= 0);
        const drawn = mapSpend((unit) => {
          // Draws grow with use, so a short-lived process that dies has drawn very little.
          const usual = Math.max(FIRST_DRAW_IN_CALLS * call[unit], this.#spent[unit], surplus[unit]);
          const wanted = this.#wanted[unit] + Math.min(usual, LARGEST_DRAW * limit[unit]);
          const more = isBlocked
            ? 0
            : Math.max(call[unit], Math.min(wanted, this.#roomInFlight(others, unit)));
          return this.#spent[unit] + this.#held[unit] + more;
        });
        const own = { drawn, spent: this.#spent, at: clock.now() };
        if (!isDeepStrictEqual({ ...before, at: own.at }, own))
          tx.put(budgets, { ...stored, purses: { ...purses, [this.#id]: own } });
        return { others, drawn };
      },
      { lock: id },
    );
    this.#others = others;
    this.#drawn = drawn;
  }
}
