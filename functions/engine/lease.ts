import { setMaxListeners } from "node:events";
import { isUnavailable } from "../core/errors.ts";
import type { TransactionOptions } from "../store/store.ts";
import type { Changes, LeasedTask } from "./changes.ts";
import { type Task, taskRecords, threadRecords } from "./records.ts";
import type { EngineSetup } from "./setup.ts";

/** Runs changes as one transaction, then dispatches the tasks that they made runnable. */
export type Transact = <Result>(
  logic: (changes: Changes) => Promise<Result>,
  options: TransactionOptions,
) => Promise<Result>;

/** What a worker writes again and again. The epoch makes it harmless if one of its commits is tried twice. */
export const WORKERS_RECORDS = [taskRecords, threadRecords];

/** The task was cancelled, or another worker has it. */
export class LeaseLost extends Error {}

/** After such an error only the store can tell what has been committed. */
export function isUncertain(error: unknown): boolean {
  return error instanceof LeaseLost || isUnavailable(error);
}

/** One worker's right to write one task. */
export class Lease {
  /** As it was when the lease was taken. */
  readonly task: Task;
  /** The task that this worker took in the commit that parked or ended this one. */
  successor: LeasedTask | undefined;
  readonly #setup: EngineSetup;
  readonly #transact: Transact;
  readonly #calls = new AbortController();
  #epoch: number;
  #held = true;
  #cancelRenewal = () => {};
  #lastTurn: Promise<unknown> = Promise.resolve();

  constructor(setup: EngineSetup, transact: Transact, task: Task) {
    this.#setup = setup;
    this.#transact = transact;
    this.task = task;
    this.#epoch = task.epoch;
    // Each of a step's parallel calls listens, which is more than Node expects of one signal.
    setMaxListeners(0, this.signal);
    this.#scheduleRenewal();
  }

  get held(): boolean {
    return this.#held;
  }

  get epoch(): number {
    return this.#epoch;
  }

  /** Aborts the model and tool calls in flight when the worker should stop. */
  get signal(): AbortSignal {
    return this.#calls.signal;
  }

  interrupt(reason: Error): void {
    this.#calls.abort(reason);
  }

  /**
   * Commits only if nobody else has taken or ended the task. Raising the epoch each time also stops
   * a store from applying the same commit twice, should it retry one that had in fact gone through.
   */
  async commit<Result>(
    logic: (changes: Changes, task: Task) => Promise<Result>,
    { lock = this.task.threadId, durable = false }: TransactionOptions = {},
  ): Promise<Result> {
    const { result, task, successor } = await this.#inTurn(
      async (changes, task) => {
        task.epoch++;
        task.strikes = 0;
        changes.tx.put(taskRecords, task);
        const result = await logic(changes, task);
        return { result, task, successor: await this.#leaseSuccessor(changes, task) };
      },
      { lock, durable },
    );
    this.#held = task.holder !== null;
    this.successor = successor;
    return result;
  }

  /** Stops renewing. If the task is still held, its lease runs out and the sweep finds it. */
  drop(): void {
    this.#held = false;
    this.#cancelRenewal();
  }

  /** A renewal that overlapped a commit would see the new epoch and take the lease for lost, so they take turns. */
  #inTurn<Result>(
    logic: (changes: Changes, task: Task) => Promise<Result>,
    options: TransactionOptions,
  ): Promise<Result> {
    const turn = async () => {
      const { result, epoch } = await this.#transact(
        async (changes) => {
          const task = await changes.tx.get(taskRecords, this.task.id);
          if (task?.epoch !== this.#epoch) throw new LeaseLost();
          return { result: await logic(changes, task), epoch: task.epoch };
        },
        { ...options, rewrites: WORKERS_RECORDS },
      );
      this.#epoch = epoch;
      return result;
    };
    const taken = this.#lastTurn.then(turn, turn);
    this.#lastTurn = taken;
    return taken;
  }

  /** A worker goes straight on with the child that its task waits for, and back to the parent. */
  async #leaseSuccessor(changes: Changes, task: Task): Promise<LeasedTask | undefined> {
    if (task.holder !== null || this.signal.aborted) return undefined;
    const next = changes.runnable.find(({ id }) => id === task.parentId || task.waitingFor.includes(id));
    return next && changes.takeLease(next);
  }

  #scheduleRenewal(): void {
    if (!this.#held) return;
    this.#cancelRenewal = this.#setup.platform.clock.after(this.#setup.leaseMs / 3, () => {
      const renew = async (changes: Changes, task: Task) => {
        // The commit before this turn may have parked or released the task.
        if (task.holder !== null) changes.extendLease(task);
      };
      this.#inTurn(renew, { lock: this.task.threadId }).then(
        () => this.#scheduleRenewal(),
        () => this.interrupt(new LeaseLost()),
      );
    });
  }
}
