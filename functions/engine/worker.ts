import { isDeepStrictEqual } from "node:util";
import { publicError } from "../core/errors.ts";
import type { Changes, LeasedTask } from "./changes.ts";
import type { Journal } from "./journal.ts";
import { isUncertain, Lease, LeaseLost, type Transact, WORKERS_RECORDS } from "./lease.ts";
import { advance } from "./loop.ts";
import { isSmall } from "./memory.ts";
import { taskRecords } from "./records.ts";
import { Run } from "./run.ts";
import type { EngineSetup } from "./setup.ts";
import { TaskSpan } from "./spans.ts";
import { createToolboxes, type Toolboxes } from "./toolbox.ts";

/** The process is stopping or its deadline is near, so the task goes back to the queue. */
class Yielding extends Error {}

/** What one delivery keeps of the tasks that it has parked, in case it comes back to them. */
type Parked = Map<string, { journal: Journal | undefined; epoch: number; span: TaskSpan }>;

/** Turns deliveries into runs. */
export class Worker {
  readonly #setup: EngineSetup;
  readonly #transact: Transact;
  readonly #toolboxes: Toolboxes;
  readonly #leases = new Set<Lease>();

  constructor(setup: EngineSetup, transact: Transact) {
    this.#setup = setup;
    this.#transact = transact;
    this.#toolboxes = createToolboxes(setup.team, setup.platform);
  }

  /** Never rejects: whatever a delivery fails to do, the sweep delivers again. */
  async work(taskId: string, stop: AbortSignal): Promise<void> {
    const parked: Parked = new Map();
    try {
      let leased = stop.aborted ? undefined : await this.#takeLease(taskId);
      while (leased) leased = await this.#hold(leased, stop, parked);
    } catch (error) {
      if (!(error instanceof LeaseLost))
        this.#setup.platform.log.error({ err: error, taskId }, "delivery failed");
    } finally {
      for (const { span } of parked.values()) span.end();
    }
  }

  /** Only saves time: a cancelled task's next commit would fail in any process. */
  interrupt(taskIds: readonly string[]): void {
    for (const lease of this.#leases) if (taskIds.includes(lease.task.id)) lease.interrupt(new LeaseLost());
  }

  #takeLease(taskId: string): Promise<LeasedTask | undefined> {
    return this.#transact(
      async (changes) => {
        const task = await changes.tx.get(taskRecords, taskId);
        return task && changes.takeLease(task);
      },
      { lock: taskId, rewrites: WORKERS_RECORDS },
    );
  }

  /** Runs a leased task, and returns the one that this worker goes on with. */
  async #hold(
    { task, reader }: LeasedTask,
    stop: AbortSignal,
    parked: Parked,
  ): Promise<LeasedTask | undefined> {
    const lease = new Lease(this.#setup, this.#transact, task);
    const yieldNow = () => lease.interrupt(new Yielding());
    stop.addEventListener("abort", yieldNow);
    if (stop.aborted) yieldNow();
    this.#leases.add(lease);
    const kept = parked.get(task.id);
    const span = kept?.span ?? new TaskSpan(task, this.#setup.platform.env);
    const run = new Run(this.#setup, this.#toolboxes, lease, span);
    const resume = async () => {
      if (kept?.journal && kept.epoch === task.epoch - 1) run.journal = kept.journal;
      else await run.load(reader);
      await advance(run, reader);
    };
    try {
      await resume()
        .catch((error) => this.#recover(run, lease.signal.reason ?? error))
        .catch((error) => this.#chargeIfCancelled(run, error));
      return lease.successor;
    } finally {
      parked.delete(task.id);
      if (run.outcome) span.end(run.outcome);
      else
        parked.set(task.id, {
          journal: isSmall(run.journal.work) ? run.journal : undefined,
          epoch: lease.epoch,
          span,
        });
      lease.drop();
      run.memory.release();
      this.#leases.delete(lease);
      stop.removeEventListener("abort", yieldNow);
    }
  }

  /** A cancel does not wait for the calls in flight, and their provider bills them all the same. */
  async #chargeIfCancelled({ task: { id, threadId }, lease, journal }: Run, error: unknown): Promise<never> {
    const charge = async (changes: Changes) => {
      const task = await changes.tx.get(taskRecords, id);
      const wasOurs = task?.status === "cancelled" && task.epoch === lease.epoch + 1;
      if (wasOurs && !isDeepStrictEqual(task.work.usage, journal.work.usage))
        await changes.chargeCancelled(task, journal.work.usage);
    };
    if (error instanceof LeaseLost) await this.#transact(charge, { lock: threadId });
    throw error;
  }

  async #recover(run: Run, error: unknown): Promise<void> {
    if (isUncertain(error)) throw error;
    if (error instanceof Yielding) {
      return run.commit((changes, task) => {
        changes.wake(task);
        return run.journal;
      });
    }
    const failure = publicError(error, this.#setup.platform.log);
    // What could not be stored must not keep the failure from being stored.
    if (failure.code === "too_large") {
      await run.lease.commit((changes, task) => {
        task.work = { ...task.work, usage: run.journal.work.usage };
        return changes.end(task, { status: "failed", error: failure.toJSON() });
      });
    } else await run.end({ status: "failed", error: failure.toJSON() });
  }
}
