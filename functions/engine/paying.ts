// Money is set aside before a call and settled after it, so that calls in flight cannot pass a budget together.
import { type Clock, sleep } from "../core/clock.ts";
import { BullpenError } from "../core/errors.ts";
import { defineService } from "../platform.ts";
import type { Run } from "./run.ts";
import type { Tool } from "./tool.ts";
import { mapSpend, NO_SPEND, SPEND_UNITS, type Spend, settingOf, spendOf, type Usage } from "./usage.ts";
import { remaining } from "./work.ts";

/** More than a search costs at Brave or at OpenAI. */
const SEARCH_DOLLARS = 0.03;
/** How much of a dear call is still expected of the next one. */
const MEMORY = 0.9;

/** Until a first call has shown what calls cost, this many start at once, and twice as many each second. */
const FIRST_CALLS = 8;

/** What this process knows of the cost of one model or tool. */
class Experience {
  /** What recent calls have cost beyond what was known beforehand. */
  extra = NO_SPEND;
  readonly #learned = new AbortController();
  #calls = 0;
  #firstAt: number | undefined;

  async awaitTurn(clock: Clock, signal: AbortSignal): Promise<void> {
    if (this.#learned.signal.aborted) return;
    this.#firstAt ??= clock.now();
    const delayMs = this.#firstAt + 1000 * Math.log2(++this.#calls / FIRST_CALLS) - clock.now();
    if (delayMs <= 0) return;
    await sleep(clock, delayMs, AbortSignal.any([signal, this.#learned.signal])).catch(() =>
      signal.throwIfAborted(),
    );
  }

  learn(spent: Spend, known: Spend): void {
    this.extra = mapSpend((unit) => Math.max(spent[unit] - known[unit], this.extra[unit] * MEMORY));
    // Each call of `abort` builds an error, even if the signal has aborted already.
    if (!this.#learned.signal.aborted) this.#learned.abort();
  }
}

const experiences = defineService({ create: () => new Map<string, Experience>() });

const isNothing = ({ dollars, tokens }: Spend) => dollars + tokens === 0;

export type Settle = (usage: Partial<Usage>) => Promise<void>;

interface Estimate {
  name: string;
  /** What the call costs at least. */
  known: Spend;
  /** What it is unlikely to cost more than on top, unless recent calls have. */
  usualExtra: Spend;
}

/** Throws `limit_reached` if the call cannot be paid for. */
export async function setAside(run: Run, { name, known, usualExtra }: Estimate): Promise<Settle> {
  const { setup, task, lease } = run;
  const byName = setup.platform.use(experiences);
  const experience = byName.get(name) ?? new Experience();
  byName.set(name, experience);
  if (!isNothing(known)) await experience.awaitTurn(setup.platform.clock, lease.signal);
  const { extra } = experience;
  refuseOverShare(
    run,
    mapSpend((unit) => known[unit] + extra[unit]),
  );
  const estimate = mapSpend((unit) => known[unit] + Math.max(extra[unit], usualExtra[unit]));
  const context = { ...setup.platform, signal: lease.signal };
  const hold = () => Promise.all(setup.hooks.map((hooks) => hooks.beforeSpending?.(task, estimate, context)));
  const held = isNothing(estimate) ? undefined : await hold();
  return async (usage) => {
    const spent = spendOf(usage);
    if (!isNothing(spent)) experience.learn(spent, known);
    // A tool's first cost was not foreseen, and is charged all the same.
    for (const settle of held ?? (isNothing(spent) ? [] : await hold())) await settle?.(spent);
  };
}

export function setAsideForTool(run: Run, { name, meter }: Tool): Promise<Settle> {
  const usualExtra = meter === "searches" ? { dollars: SEARCH_DOLLARS, tokens: 0 } : NO_SPEND;
  return setAside(run, { name: `tool ${name}`, known: NO_SPEND, usualExtra });
}

/** A task from outside may pass its limit by its last call. If each of its children could too, they would add up. */
function refuseOverShare({ task, journal }: Run, expected: Spend): void {
  if (task.parentId === null) return;
  const left = remaining(task.allowance, journal.work);
  const short = SPEND_UNITS.find((unit) => expected[unit] > left[unit]);
  if (short) throw limitReached(settingOf(short));
}

export function limitReached(setting: string, what = "limit"): BullpenError {
  return new BullpenError(
    "limit_reached",
    `The task reached its ${what} (${setting}) and stopped with what it had.`,
  );
}
