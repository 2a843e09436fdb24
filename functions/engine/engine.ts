import { MINUTE_MS } from "../core/clock.ts";
import { BullpenError } from "../core/errors.ts";
import { modelService } from "../models/service.ts";
import { type Effect, queryAll, type Transaction } from "../store/store.ts";
import { taskIdIn } from "./approvals.ts";
import { Changes, type NewTask } from "./changes.ts";
import type { Transact } from "./lease.ts";
import { followProgress, type LiveWords, liveWords, type TaskEvent } from "./live.ts";
import {
  type Approval,
  isAtRest,
  isFinished,
  type Task,
  type ThreadAddress,
  taskRecords,
  threadIdOf,
  threadRecords,
} from "./records.ts";
import type { EngineSetup } from "./setup.ts";
import type { Receipt } from "./tool.ts";
import { withReceipts } from "./work.ts";
import { Worker } from "./worker.ts";

const SWEEP_BATCH = 500;
const STUCK_MS = 3 * MINUTE_MS;
const NO_WORKER =
  "No worker has taken this task for minutes. Either all are busy, or the queue does not reach them; deploying again checks that.";

export type Submission = Omit<NewTask, "parentId" | "allowance">;

/** Accepts, runs, cancels and finds tasks. All its state is in the store, so any number may share one. */
export class Engine {
  readonly #setup: EngineSetup;
  readonly #worker: Worker;
  readonly #words: LiveWords;

  constructor(setup: EngineSetup) {
    this.#setup = setup;
    this.#words = setup.platform.use(liveWords);
    this.#worker = new Worker(setup, this.#transact);
  }

  /**
   * The effect that stores a task and gives its id, for the caller to commit and then `dispatch`.
   * With `unlessDuplicate`, an identical unfinished task on the thread stands in for it. `onNew` gets the task
   * whenever the effect writes one.
   */
  submission(fields: Submission, unlessDuplicate: boolean, onNew?: (task: Task) => void): Effect<string> {
    const { limits } = this.#setup;
    return {
      lock: threadIdOf(fields),
      commit: async (tx) => {
        if (await tx.get(taskRecords, fields.id)) return fields.id;
        const changes = new Changes(this.#setup, tx);
        const task = await changes.enqueue(
          { ...fields, parentId: null, allowance: limits.allowance },
          unlessDuplicate,
        );
        if (task.id !== fields.id) return task.id;
        const error = this.#missingModel(task.recipient);
        if (error) await changes.end(task, { status: "failed", error });
        changes.tx.flush();
        onNew?.(task);
        return task.id;
      },
    };
  }

  /** A failure only delays the task until the next sweep. Meanwhile its progress says why it waits. */
  async dispatch({ id: taskId, owner }: Pick<Task, "id" | "owner">): Promise<boolean> {
    try {
      await this.#setup.dispatch(taskId, owner);
      return true;
    } catch (error) {
      this.#setup.platform.log.error({ err: error, taskId }, "dispatch failed");
      const cause = error instanceof BullpenError ? error.message : "The server's log has the cause.";
      await this.#explainWait(
        taskId,
        `No worker could be started, and this is tried again each minute. ${cause}`,
      );
      return false;
    }
  }

  async #explainWait(taskId: string, progress: string): Promise<void> {
    const { log, store } = this.#setup.platform;
    const explain = async (tx: Transaction) => {
      const task = await tx.get(taskRecords, taskId);
      if (task?.holder !== null || task.dueAt === null || task.work.progress === progress) return;
      tx.put(taskRecords, { ...task, work: { ...task.work, progress } });
    };
    await store
      .transact(explain, { lock: taskId })
      .catch((err) => log.error({ err, taskId }, "progress not stored"));
  }

  /** Handles a delivery. When `stop` aborts, the task is handed back at once for another worker. */
  work(taskId: string, stop: AbortSignal): Promise<void> {
    return this.#worker.work(taskId, stop);
  }

  /** Another owner's task is not found, just as one that does not exist. */
  async find(owner: string, taskId: string): Promise<Task> {
    return ownedBy(owner, await this.#setup.platform.store.get(taskRecords, taskId));
  }

  /** The task's receipts as they stand now, where a plug-in has settled something since they were made. */
  async currentReceipts({ owner, scope, work }: Task): Promise<Receipt[]> {
    const { platform, hooks } = this.#setup;
    const refreshed = hooks.map(
      (one) => one.refreshReceipts?.(work.receipts, { ...platform, owner, scope }) ?? [],
    );
    return withReceipts(work, (await Promise.all(refreshed)).flat()).receipts;
  }

  async latestTaskId(address: ThreadAddress): Promise<string | undefined> {
    return (await this.#setup.platform.store.get(threadRecords, threadIdOf(address)))?.latestTaskId;
  }

  /** Gives the task the moment that it ends or awaits approval, or as it stands after the wait or when the signal aborts. */
  async wait(owner: string, taskId: string, waitMs: number, signal: AbortSignal): Promise<Task> {
    const found = await this.find(owner, taskId);
    if (waitMs <= 0 || signal.aborted || isAtRest(found)) return found;
    const { store, clock } = this.#setup.platform;
    const { promise, resolve, reject } = Promise.withResolvers<Task | undefined>();
    const giveUp = () => resolve(store.get(taskRecords, taskId));
    const stopWatching = store.watch(taskRecords, taskId, resolve, reject, "atRest");
    const cancelTimer = clock.after(waitMs, giveUp);
    signal.addEventListener("abort", giveUp);
    try {
      return ownedBy(owner, await promise);
    } finally {
      stopWatching();
      cancelTimer();
      signal.removeEventListener("abort", giveUp);
    }
  }

  /** Reports a task's progress and the words of its answer, from whichever process runs it, until told to stop. */
  async follow(owner: string, taskId: string, onEvent: (event: TaskEvent) => void): Promise<() => void> {
    await this.find(owner, taskId);
    const stops = [
      followProgress(this.#setup.platform.store, taskId, onEvent),
      this.#words.follow(taskId, onEvent),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** Decides a pending approval. One that is no longer pending is returned as it stands, with its task. */
  decide(owner: string, approvalId: string, decision: Pick<Approval, "status" | "reason">) {
    const taskId = taskIdIn(approvalId);
    return this.#transact(
      async (changes) => {
        const task = await changes.tx.get(taskRecords, taskId);
        const approval = task?.approvals?.find(({ id }) => id === approvalId);
        if (!task || !approval || (approval.approver ?? task.owner) !== owner)
          throw new BullpenError("not_found", "approval_id: there is no such approval.");
        if (approval.status === "pending" && !isFinished(task))
          await changes.decide(
            task,
            approval,
            approval.expiresAt > changes.now ? decision : { status: "lapsed" },
          );
        return { task, approval };
      },
      { lock: taskId, durable: true },
    );
  }

  /** Once this has answered, nothing in the task's tree has any further effect. */
  cancel(owner: string, taskId: string): Promise<Task> {
    return this.#transact(
      async (changes) => {
        const task = ownedBy(owner, await changes.tx.get(taskRecords, taskId));
        await changes.cancel(task);
        return task;
      },
      { lock: taskId, durable: true },
    );
  }

  /** Delivers again what is overdue: tasks whose delivery was lost, and those whose worker went silent. */
  async sweep(): Promise<void> {
    const { store, clock } = this.#setup.platform;
    const { records } = await store.query(taskRecords, "due", { to: clock.now(), limit: SWEEP_BATCH });
    const redeliver = async (task: Task) => {
      const isStuck = task.holder === null && (task.dueAt ?? 0) < clock.now() - STUCK_MS;
      if ((await this.dispatch(task)) && isStuck && task.work.progress !== NO_WORKER)
        await this.#explainWait(task.id, NO_WORKER);
    };
    await Promise.all(records.map(redeliver));
  }

  /** Ends the leases of workers known to be dead, so that a restart need not wait them out. */
  async expireLeases(isDead: (workerId: string) => boolean): Promise<void> {
    for await (const { id, holder } of queryAll(this.#setup.platform.store, taskRecords, "due", {
      limit: SWEEP_BATCH,
    })) {
      if (holder === null || !isDead(holder)) continue;
      await this.#transact(async ({ tx, now }) => {
        const task = await tx.get(taskRecords, id);
        if (task?.holder === holder) tx.put(taskRecords, { ...task, dueAt: now });
      }, {});
    }
  }

  readonly #transact: Transact = async (logic, options) => {
    const { result, changes } = await this.#setup.platform.store.transact(async (tx) => {
      const changes = new Changes(this.#setup, tx);
      const result = await logic(changes);
      changes.tx.flush();
      return { result, changes };
    }, options);
    if (changes.cancelled.length) this.#worker.interrupt(changes.cancelled);
    await Promise.all(changes.runnable.map((task) => this.dispatch(task)));
    return result;
  };

  /** A task that no model could run fails as it is accepted, so that the sender hears why at once. */
  #missingModel(recipient: string): Task["error"] {
    const agent = this.#setup.team.chart.find(recipient);
    try {
      if (agent) this.#setup.platform.use(modelService).forAgent(agent);
      return null;
    } catch (error) {
      if (error instanceof BullpenError) return error.toJSON();
      throw error;
    }
  }
}

function ownedBy(owner: string, task: Task | undefined): Task {
  if (task?.owner !== owner) throw new BullpenError("not_found", "task_id: there is no such task.");
  return task;
}
