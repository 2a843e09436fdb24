// The budgets that a task spends from: its conversation's on a shared key, its key's, and the deployment's.
import {
  BullpenError,
  DAY_MS,
  defineService,
  MINUTE_MS,
  mapSpend,
  NO_SPEND,
  type Platform,
  type Spend,
  type Task,
} from "../../lib.ts";
import { isGuest } from "./keys.ts";
import { limitsService, type SpendLimit } from "./limits.ts";
import { type Budget, budgetId, budgets, Purse, usedUp } from "./purse.ts";
import { type Counter, dayCounter, deploymentCounter, guestCounter, nextDayStart } from "./spending.ts";

const IDLE_MS = 5 * MINUTE_MS;
const RENEWS = "It renews at midnight UTC.";

type Payer = Pick<Task, "keyId" | "owner">;

export class Budgets {
  readonly #platform: Platform;
  readonly #purses = new Map<string, Purse>();
  #tidiedAt = 0;

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** Reads outside any transaction, so that accepting a task never contends with those that spend. */
  async usedUp(payer: Payer): Promise<BullpenError | undefined> {
    for (const budget of this.#budgetsOf(payer)) {
      if (this.#purses.get(budgetId(budget))?.hasMoney) continue;
      const stored = await this.#platform.store.get(budgets, budgetId(budget));
      const unit = stored && usedUp(stored, budget, this.#platform.clock.now());
      if (unit) return budget.refusal(unit);
    }
    return undefined;
  }

  /** Every task takes its budgets in the same order, so no two can wait for each other. */
  async setAside(task: Task, estimate: Spend, signal: AbortSignal): Promise<(spent: Spend) => Promise<void>> {
    // This is done here too, because a worker on Firebase runs no background work.
    await this.closeIdlePurses();
    const settlers: ((spent: Spend) => Promise<void>)[] = [];
    const settleAll = async (spent: Spend) =>
      void (await Promise.all(settlers.map((settle) => settle(spent))));
    try {
      for (const budget of this.#budgetsOf(task))
        settlers.push(await this.#purseFor(budget).hold(estimate, signal));
    } catch (error) {
      await settleAll(NO_SPEND);
      throw error;
    }
    return settleAll;
  }

  async closeIdlePurses(idleMs = IDLE_MS): Promise<void> {
    const { clock, log } = this.#platform;
    if (idleMs > 0 && Math.abs(clock.now() - this.#tidiedAt) < MINUTE_MS) return;
    this.#tidiedAt = clock.now();
    const idle = [...this.#purses].filter(
      ([, purse]) => purse.isIdle && purse.lastUsedAt <= clock.now() - idleMs,
    );
    for (const [id] of idle) this.#purses.delete(id);
    await Promise.all(
      idle.map(([, purse]) => purse.close().catch((err) => log.error({ err }, "a budget was not updated"))),
    );
  }

  #purseFor(budget: Budget): Purse {
    const purse = this.#purses.get(budgetId(budget)) ?? new Purse(this.#platform, budget);
    this.#purses.set(budgetId(budget), purse);
    return purse;
  }

  #budgetsOf({ keyId, owner }: Payer): Budget[] {
    const now = this.#platform.clock.now();
    const limits = this.#platform.use(limitsService);
    const expiresAt = nextDayStart(now) + DAY_MS;
    const daily = [
      { ...budgetOf(dayCounter(keyId, now), limits.key, "This key's daily budget", RENEWS), expiresAt },
      {
        ...budgetOf(deploymentCounter(now), limits.deployment, "This server's daily budget", RENEWS),
        expiresAt,
      },
    ];
    if (!isGuest(owner)) return daily;
    return [
      budgetOf(
        guestCounter(owner),
        limits.guest,
        "This chat's budget",
        "What it has stored can still be read.",
      ),
      ...daily,
    ];
  }
}

function budgetOf(counter: Counter, limits: SpendLimit, whose: string, advice: string): Budget {
  return {
    counter,
    limit: mapSpend((unit) => limits[unit].limit),
    refusal(unit) {
      const { limit, setting } = limits[unit];
      const size = unit === "dollars" ? `$${limit}` : `${limit} tokens`;
      return new BullpenError("limit_reached", `${whose} of ${size} (${setting}) is used up. ${advice}`);
    },
  };
}

export const budgetService = defineService({
  create: (platform) => new Budgets(platform),
  collections: [budgets],
  tick: (all) => all.closeIdlePurses(),
  close: (all) => all.closeIdlePurses(0),
});
