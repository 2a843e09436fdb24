import { BullpenError, publicError } from "../core/errors.ts";
import type { Reader, TransactionOptions } from "../store/store.ts";
import type { Changes, Outcome } from "./changes.ts";
import { withCheckedAnswer } from "./evidence.ts";
import { type CallResult, type Journal, loadJournal, saveJournal, withWork } from "./journal.ts";
import type { Lease } from "./lease.ts";
import { MemoryShare } from "./memory.ts";
import type { Task, Work } from "./records.ts";
import type { EngineSetup } from "./setup.ts";
import type { TaskSpan } from "./spans.ts";
import type { TaskContext } from "./task-context.ts";
import type { Toolbox, Toolboxes } from "./toolbox.ts";
import { runningTask } from "./work.ts";

const TIMEOUT_SECONDS = 120;

/** Committing it stores the work and leaves the steps as they are. */
const unloaded = (work: Work): Journal => ({ history: [], steps: [], savedSteps: 0, work });

type Change = (changes: Changes, task: Task) => Promise<Journal> | Journal;

/** One worker's time with one task: the lease, and the journal as far as the worker has got. */
export class Run {
  readonly setup: EngineSetup;
  readonly lease: Lease;
  /** May be ahead of the store by a model reply and results that are safe to get again. */
  journal: Journal;
  readonly memory: MemoryShare;
  readonly span: TaskSpan;
  /** How the task ended, once this worker has ended it. */
  outcome: Outcome | undefined;
  readonly #toolboxes: Toolboxes;
  #toolbox: Toolbox | undefined;

  constructor(setup: EngineSetup, toolboxes: Toolboxes, lease: Lease, span: TaskSpan) {
    this.span = span;
    this.setup = setup;
    this.#toolboxes = toolboxes;
    this.lease = lease;
    this.journal = unloaded(lease.task.work);
    // Only the first span is stored, so the spans of later workers go under it.
    if (lease.task.work.stepCount === 0 && span.ids)
      this.journal = withWork(this.journal, { parentSpan: span.ids });
    this.memory = new MemoryShare(lease.task.owner);
  }

  /** Reads the stored journal, once there is memory for it. */
  async load(reader: Reader): Promise<void> {
    const { work } = this.journal;
    await this.memory.waitFor(work, this.lease.signal);
    this.journal = await loadJournal(reader, { ...this.task, work });
  }

  async makeRoom(): Promise<void> {
    if (this.memory.grow(this.journal.work)) return;
    await this.commit();
    this.journal = unloaded(this.journal.work);
    await this.load(this.setup.platform.store);
  }

  get task(): Task {
    return this.lease.task;
  }

  /** What the agency's code is given. */
  get context(): TaskContext {
    const { task, setup, journal } = this;
    return { ...setup.platform, owner: task.owner, scope: task.scope, task: runningTask(task, journal.work) };
  }

  now(): number {
    return this.setup.platform.clock.now();
  }

  async toolbox(agentName: string): Promise<Toolbox> {
    if (this.#toolbox?.agent.name !== agentName)
      this.#toolbox = await this.withinTime(() => this.#toolboxes(agentName, this.context.task));
    return this.#toolbox;
  }

  /**
   * Waits for an agency's code, but not if it hangs or ignores an interruption. The code gets its
   * signal from a function, because one is costly to make and most tools never ask.
   */
  async withinTime<Result>(
    call: (signal: () => AbortSignal) => Promise<Result> | Result,
    seconds = TIMEOUT_SECONDS,
  ): Promise<Result> {
    const { signal } = this.lease;
    signal.throwIfAborted();
    const own = new AbortController();
    const result = call(() => own.signal);
    if (!(result instanceof Promise)) return result;

    const { promise, resolve, reject } = Promise.withResolvers<Result>();
    const stop = (reason: unknown) => {
      reject(reason);
      own.abort(reason);
    };
    const interrupt = () => stop(signal.reason);
    const cancelTimer = this.setup.platform.clock.after(seconds * 1000, () =>
      stop(new BullpenError("tool_timeout", this.setup.team.notices.timedOut(seconds))),
    );
    signal.addEventListener("abort", interrupt);
    result.then(resolve, reject);
    try {
      return await promise;
    } finally {
      cancelTimer();
      signal.removeEventListener("abort", interrupt);
    }
  }

  /** A call's failure, as the result that the model reads. */
  failure(error: unknown): CallResult {
    const { message } = publicError(error, this.setup.platform.log);
    return { text: this.setup.team.notices.toolFailed(message), failed: true, finishedAt: this.now() };
  }

  /** Stores the journal, in one transaction with whatever `change` does and adds to it. */
  async commit(change: Change = () => this.journal, options?: TransactionOptions): Promise<void> {
    this.journal = await this.lease.commit(
      async (changes, task) => saveJournal(changes.tx, task, await change(changes, task)),
      options,
    );
  }

  async end(outcome: Outcome): Promise<void> {
    const journal = withCheckedAnswer(this, outcome.response ?? "");
    await this.lease.commit(async (changes, task) => {
      saveJournal(changes.tx, task, journal);
      await changes.end(task, outcome);
    });
    this.outcome = outcome;
  }
}
