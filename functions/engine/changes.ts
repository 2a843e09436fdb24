import { DAY_MS } from "../core/clock.ts";
import { isUnavailable } from "../core/errors.ts";
import { derivedId } from "../core/ids.ts";
import { Draft, withDraft } from "../store/draft.ts";
import type { Reader, Transaction } from "../store/store.ts";
import { USER } from "./chart.ts";
import { lastingEvidence } from "./evidence.ts";
import { withExchange } from "./history.ts";
import {
  type Approval,
  isFinished,
  pendingApprovals,
  stepIdOf,
  stepRecords,
  type Task,
  type Thread,
  type ThreadAddress,
  taskRecords,
  threadIdOf,
  threadRecords,
  type Work,
} from "./records.ts";
import type { EngineSetup } from "./setup.ts";
import { activeSpan } from "./spans.ts";
import type { RunningTask } from "./task-context.ts";
import type { Receipt } from "./tool.ts";
import { addUsage, spendOf, type Usage, usageSince } from "./usage.ts";
import { type Inheritance, receiptKey, startingWork, withCollected, withReceipts } from "./work.ts";

const TRACE_LIFE_MS = 30 * DAY_MS;
const MAX_STRIKES = 5;

export type NewTask = ThreadAddress &
  Pick<Task, "id" | "keyId" | "parentId" | "scope" | "message" | "additionalInstructions"> &
  Pick<Task, "allowance" | "input" | "origin" | "firstCall" | "overtakes"> & {
    /** What the sender lets it do, as the agency's `Authority` has parsed it. */
    allow?: unknown;
  };

/** The task that delegates, and what it passes on. */
interface Sender extends Inheritance {
  task: RunningTask;
  waitsForNothingElse: boolean;
  parentSpan: Work["parentSpan"];
}

export interface Outcome {
  status: "completed" | "failed" | "cancelled";
  response?: string | null;
  output?: unknown;
  error?: Task["error"];
}

/** A task whose lease this worker has just taken. */
export interface LeasedTask {
  task: Task;
  /** For what the task starts from, much of which the commit that took the lease has just read or written. */
  reader: Reader;
}

/** Every change of a task's state, within one transaction. */
export class Changes {
  readonly tx: Draft;
  readonly now: number;
  /** For the caller to interrupt after the commit, if they run in this process. */
  readonly cancelled: string[] = [];
  readonly #setup: EngineSetup;
  readonly #woken = new Set<Task>();

  constructor(setup: EngineSetup, tx: Transaction) {
    this.#setup = setup;
    this.tx = new Draft(tx);
    this.now = setup.platform.clock.now();
  }

  /** The tasks that now need a worker, for the caller to dispatch after the commit. */
  get runnable(): Task[] {
    return [...this.#woken].filter((task) => task.dueAt !== null && task.holder === null);
  }

  /** Queues a task on its thread. With `unlessDuplicate`, an identical unfinished task is returned in its place. */
  async enqueue({ allow, ...fields }: NewTask, unlessDuplicate: boolean, sender?: Sender): Promise<Task> {
    const threadId = threadIdOf(fields);
    const fingerprint = derivedId(
      fields.message,
      fields.additionalInstructions,
      fields.scope,
      allow,
      fields.input,
    );
    const stored = await this.tx.get(threadRecords, threadId);
    const thread: Thread = stored ?? {
      id: threadId,
      owner: fields.owner,
      latestTaskId: "",
      queue: [],
      exchanges: [],
    };
    const duplicateId =
      unlessDuplicate && thread.queue.find((entry) => entry.fingerprint === fingerprint)?.taskId;
    const duplicate = duplicateId && (await this.tx.get(taskRecords, duplicateId));
    if (duplicate) return duplicate;

    const { id, message } = fields;
    const granted =
      allow || sender ? this.#setup.team.authority?.grant({ id, message, allow }, sender?.task) : null;
    const inPlaceOfParent = sender?.waitsForNothingElse ?? false;
    const task = queuedTask(
      { ...fields, threadId, authority: granted ?? null, inPlaceOfParent },
      this.now,
      sender,
    );
    if (!sender) thread.input = task.input = this.#withKeptInput(fields.input, thread.input);
    task.work.parentSpan = sender ? sender.parentSpan : activeSpan();
    // No person has read the thread's earlier answers and then sent this, so it inherits what they had read.
    if (task.origin && !sender)
      task.work.hasReadOutsideText = thread.exchanges.some((one) => one.hadReadOutsideText);
    // If any hook refuses the task, what the others wrote for it is dropped.
    await withDraft(this.tx, async (tx) => {
      for (const hooks of this.#setup.hooks) await hooks.taskBegins?.(task, { ...this.#setup.platform, tx });
    });
    thread.latestTaskId = task.id;
    thread.latestSentAt = this.now;
    thread.queue.push({ taskId: task.id, fingerprint, overtakes: task.overtakes });
    this.tx.put(threadRecords, thread);
    this.tx.put(taskRecords, task);
    if (thread.queue.length === 1 || task.overtakes) await this.#startNext(thread);
    return task;
  }

  #withKeptInput(sent: Task["input"], earlier: Task["input"]): Task["input"] {
    const kept = earlier
      ? this.#setup.hooks.flatMap((one) => one.keepInput?.(sent ?? {}, earlier) ?? [])
      : [];
    return kept.length ? Object.assign({}, sent, ...kept) : sent;
  }

  async #startNext(thread: Thread | undefined): Promise<void> {
    const task = thread && (await nextToStart(this.tx, thread));
    if (!task) return;
    const { agent, queue } = thread;
    if (queue[0]?.taskId !== task.id) task.work = { ...task.work, outOfTurn: "may read" };
    if (agent && this.#setup.team.chart.find(agent)) task.work = { ...task.work, agent };
    this.wake(task);
  }

  wake(task: Task): void {
    task.dueAt = this.now;
    task.holder = null;
    this.#woken.add(task);
    this.tx.put(taskRecords, task);
  }

  /** Takes a task that is runnable or whose lease has expired, unless it keeps killing its workers. */
  async takeLease(task: Task): Promise<LeasedTask | undefined> {
    const isSpokenFor = task.holder !== null || task.status === "awaiting_approval";
    if (task.dueAt === null || (isSpokenFor && task.dueAt > this.now)) return undefined;
    if (task.holder !== null && ++task.strikes >= MAX_STRIKES) {
      const message = `${MAX_STRIKES} workers in a row stopped on this task without making progress. The server's log may say why.`;
      await this.end(task, { status: "failed", error: { code: "worker_lost", message, retryable: true } });
      return undefined;
    }
    if (task.status === "queued") task.work = { ...task.work, progress: null };
    await this.#setStatus(task, "running");
    task.holder = this.#setup.workerId;
    task.epoch++;
    this.extendLease(task);
    return { task, reader: this.tx.over(this.#setup.platform.store) };
  }

  extendLease(task: Task): void {
    task.dueAt = this.now + this.#setup.leaseMs;
    this.tx.put(taskRecords, task);
  }

  /** The task holds no worker until all of the awaited ones, which must be unfinished, have ended. */
  async park(task: Task, awaited: readonly Task[]): Promise<void> {
    task.dueAt = null;
    task.holder = null;
    task.waitingFor = awaited.map(({ id }) => id);
    this.tx.put(taskRecords, task);
    for (const other of awaited) {
      other.waiters.push(task.id);
      this.tx.put(taskRecords, other);
    }
    await this.#mirrorAwaited(task);
    await this.#letOvertake(task);
  }

  /** Only a user's messages overtake, which saves other tasks a read. */
  async #letOvertake({ caller, threadId }: Task): Promise<void> {
    if (caller === USER) await this.#startNext(await this.tx.get(threadRecords, threadId));
  }

  /** The task holds no worker until its owner decides one of its pending approvals, or the first of them lapses. */
  async parkForApproval(task: Task, asked: readonly Approval[]): Promise<void> {
    const { platform, hooks } = this.#setup;
    task.approvals = [...(task.approvals ?? []), ...asked];
    task.dueAt = Math.min(...pendingApprovals(task).map(({ expiresAt }) => expiresAt));
    task.holder = null;
    await this.#setStatus(task, "awaiting_approval");
    await this.#letOvertake(task);
    for (const approval of asked)
      for (const { approvalAsked } of hooks)
        await approvalAsked?.(task, approval, { ...platform, tx: this.tx });
  }

  /** Records the owner's decision, and lets the task go on if it was parked for one. */
  async decide(task: Task, approval: Approval, decision: Pick<Approval, "status" | "reason">): Promise<void> {
    Object.assign(approval, decision);
    this.tx.put(taskRecords, task);
    if (task.status !== "awaiting_approval" || task.waitingFor.length > 0) return;
    await this.#setStatus(task, "running");
    this.wake(task);
  }

  /** Callers wait on the task at the top of a tree, so each task above one that awaits approval says so too. */
  async #setStatus(task: Task, status: Task["status"]): Promise<void> {
    const concernsWaiters = task.status !== status && [task.status, status].includes("awaiting_approval");
    task.status = status;
    this.tx.put(taskRecords, task);
    for (const id of concernsWaiters ? task.waiters : []) {
      const waiter = await this.tx.get(taskRecords, id);
      if (waiter?.waitingFor.includes(task.id)) await this.#mirrorAwaited(waiter);
    }
  }

  async #mirrorAwaited(parked: Task): Promise<void> {
    const awaited = await Promise.all(parked.waitingFor.map((id) => this.tx.get(taskRecords, id)));
    const isHeld = awaited.some((task) => task?.status === "awaiting_approval");
    await this.#setStatus(parked, isHeld ? "awaiting_approval" : "running");
  }

  /** However a task ends, the same commit wakes those who wait for it and the next on its thread. */
  async end(task: Task, { status, response = null, output, error = null }: Outcome): Promise<void> {
    Object.assign(task, { status, response, output, error, finishedAt: this.now, dueAt: null, holder: null });
    task.traceExpiresAt = this.now + TRACE_LIFE_MS;
    task.waitingFor = [];
    task.epoch++;
    this.tx.put(taskRecords, task);
    await this.#eraseTransientResults(task);
    await this.#wakeWaiters(task);
    await this.#leaveThread(task);
    this.#charge(task, task.work.usage);
    await this.#runEndHooks(task);
  }

  /** A faulty hook must not keep a task from ending, or its thread would wait for ever. */
  async #runEndHooks(task: Task): Promise<void> {
    const { platform, hooks } = this.#setup;
    for (const { name, taskEnds } of hooks) {
      if (!taskEnds) continue;
      await withDraft(this.tx, (tx) => taskEnds(task, { ...platform, tx })).catch((err) => {
        if (isUnavailable(err)) throw err;
        platform.log.error({ err, taskId: task.id, plugin: name }, "a taskEnds hook failed");
      });
    }
  }

  #charge(task: Task, usage: Usage): void {
    const { platform, hooks } = this.#setup;
    for (const { taskCharged } of hooks) taskCharged?.(task, spendOf(usage), { ...platform, tx: this.tx });
  }

  /** Charges a cancelled task for what its worker had used and not yet stored, and shows that up its tree. */
  async chargeCancelled(task: Task, usage: Usage): Promise<void> {
    const late = usageSince(task.work.usage, usage);
    task.work = { ...task.work, usage };
    task.epoch++;
    this.tx.put(taskRecords, task);
    this.#charge(task, late);
    for (let child = task; child.parentId; ) {
      const parent = await this.tx.get(taskRecords, child.parentId);
      const isCollected = parent?.work.children.some(({ id, collected }) => id === child.id && collected);
      if (!parent || !isFinished(parent) || !isCollected) return;
      parent.work = { ...parent.work, delegatedUsage: addUsage(parent.work.delegatedUsage, late) };
      this.tx.put(taskRecords, parent);
      child = parent;
    }
  }

  /**
   * Ends a task and those that it started, children first, and withdraws what they leave open. A task that
   * it only read is left alone. Gives the receipts that have changed.
   */
  async cancel(task: Task): Promise<Receipt[]> {
    const { platform, hooks } = this.#setup;
    let { work } = task;
    const withdrawn: Receipt[] = [];
    const fromChildren = new Set<string>();
    for (const { id } of work.children) {
      const child = await this.tx.get(taskRecords, id);
      if (!child) continue;
      for (const receipt of child.work.receipts) fromChildren.add(receiptKey(receipt));
      if (child.parentId !== task.id) continue;
      withdrawn.push(...(await this.cancel(child)));
      work = withCollected(work, child);
    }
    const own = task.work.receipts.filter((receipt) => !fromChildren.has(receiptKey(receipt)));
    const context = { ...platform, owner: task.owner, scope: task.scope, tx: this.tx };
    for (const { withdrawReceipts } of hooks)
      withdrawn.push(...((await withdrawReceipts?.(own, context)) ?? []));
    if (isFinished(task)) return withdrawn;
    task.work = withReceipts(work, withdrawn);
    this.cancelled.push(task.id);
    await this.end(task, { status: "cancelled" });
    return withdrawn;
  }

  async #eraseTransientResults(task: Task): Promise<void> {
    for (const index of task.work.transientSteps) {
      const step = await this.tx.get(stepRecords, stepIdOf(task.id, index));
      if (!step) continue;
      const calls = step.calls.map((call) =>
        call.result?.transient ? { ...call, result: { ...call.result, text: "" } } : call,
      );
      this.tx.put(stepRecords, { ...step, calls });
    }
  }

  async #wakeWaiters(task: Task): Promise<void> {
    for (const id of task.waiters.splice(0)) {
      const waiter = await this.tx.get(taskRecords, id);
      if (!waiter?.waitingFor.includes(task.id)) continue;
      waiter.waitingFor = waiter.waitingFor.filter((other) => other !== task.id);
      if (waiter.status === "awaiting_approval") await this.#mirrorAwaited(waiter);
      if (waiter.waitingFor.length === 0) this.wake(waiter);
      else this.tx.put(taskRecords, waiter);
    }
  }

  async #leaveThread(task: Task): Promise<void> {
    const thread = await this.tx.get(threadRecords, task.threadId);
    if (!thread) return;
    thread.queue = thread.queue.filter(({ taskId }) => taskId !== task.id);
    thread.agent = task.work.lastingAgent ?? thread.agent;
    // A message that never passed the guardrails must not reach a model later, as history.
    const isUnchecked =
      task.work.stepCount === 0 && this.#setup.hooks.some(({ guardMessage }) => guardMessage);
    if (!isUnchecked)
      thread.exchanges = withExchange(
        thread.exchanges,
        task,
        this.now,
        lastingEvidence(this.#setup.hooks, task),
      );
    this.tx.put(threadRecords, thread);
    await this.#startNext(thread);
  }
}

/** The task on a thread that may start now, if there is one. See overtaking.ts for those behind the first. */
async function nextToStart(reader: Reader, { queue }: Thread): Promise<Task | undefined> {
  for (const [place, { taskId, overtakes }] of queue.entries()) {
    if (place > 0 && !overtakes) break;
    const task = await reader.get(taskRecords, taskId);
    if (task?.status === "queued" && task.dueAt === null) return task;
    if (task?.status !== "awaiting_approval" && !task?.waitingFor.length) break;
  }
  return undefined;
}

function queuedTask(
  fields: Omit<NewTask, "allow"> & Pick<Task, "threadId" | "authority" | "inPlaceOfParent">,
  createdAt: number,
  inherited: Inheritance | undefined,
): Task {
  return {
    ...fields,
    status: "queued",
    createdAt,
    finishedAt: null,
    response: null,
    error: null,
    traceExpiresAt: null,
    dueAt: null,
    holder: null,
    epoch: 0,
    strikes: 0,
    waitingFor: [],
    waiters: [],
    work: startingWork(fields.recipient, inherited),
  };
}
