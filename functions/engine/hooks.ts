import type { Platform } from "../platform.ts";
import type { Transaction } from "../store/store.ts";
import type { Answer } from "./agent.ts";
import type { ClaimCheck } from "./claim-check.ts";
import type { Approval, Task } from "./records.ts";
import type { OwnerContext, RunningTask, TaskContext } from "./task-context.ts";
import type { Receipt } from "./tool.ts";
import type { Spend } from "./usage.ts";

type Later<Value> = Promise<Value> | Value;
type Input = RunningTask["input"];

/** A hook with this context runs inside a transaction: it may run again, and awaits nothing but `tx`. */
export interface CommitContext extends Platform {
  /** Its reads may follow its writes. */
  readonly tx: Transaction;
}

/** A call that a model has made, with valid arguments. */
export interface ToolCall {
  readonly agent: string;
  readonly name: string;
  readonly input: unknown;
  /** The same reply also asks another agent, so the model wrote this call before it saw that answer. */
  readonly isBesideQuestion: boolean;
}

/** The points at which a plug-in joins every task, delegated ones too. */
export interface Hooks {
  /** Returns fields for a new task's `input`, given what was sent with it and with the one before on its thread. */
  keepInput?(sent: Input, earlier: Input): Input | undefined;
  /** Runs in the commit that accepts a task. Throw a `BullpenError` to refuse the task. */
  taskBegins?(task: Task, context: CommitContext): Later<void>;
  /** Return a reason to refuse a task's message, before any model sees it. The task then fails with that reason. */
  guardMessage?(message: string, context: TaskContext): Later<string | undefined>;
  /** Returns text for the brief that an agent gets as it takes up a task. */
  brief?(context: TaskContext & { readonly agent: string }): Later<string | undefined>;
  /** Throw a `BullpenError` to refuse the call, and the model reads its message. It runs again after a crash. */
  beforeTool?(call: ToolCall, context: TaskContext): Later<void>;
  /** Return a reason to send the answer back to the model. Each plug-in can do that once in a task. */
  checkAnswer?(answer: Answer, context: TaskContext): Later<string | undefined>;
  /**
   * Return a reason to withhold the answer. The model gets one chance to mend it, and otherwise the task fails.
   * No word of an answer is streamed or returned before it has passed.
   */
  guardAnswer?(answer: Answer, context: TaskContext): Later<string | undefined>;
  /** Runs in the commit that ends a task. If it throws, its writes are dropped and the task still ends. */
  taskEnds?(task: Task, context: CommitContext): Later<void>;

  /** Returns the owner who decides on a task's calls in place of its own. The last plug-in to name one wins. */
  approver?(task: Task): string | undefined;
  /** Runs in the commit that parks a task until its owner has decided on a call. */
  approvalAsked?(task: Task, approval: Approval, context: CommitContext): Later<void>;
  /** Runs before each paid call, and may wait or throw `limit_reached`. The function it returns gets the real cost. */
  beforeSpending?(
    task: Task,
    estimate: Spend,
    context: Platform & { readonly signal: AbortSignal },
  ): Promise<(spent: Spend) => Promise<void>>;
  /**
   * Gets what a task has used: as it ends, and later for a call that a cancel cut short. A task that ran in
   * place of its parent is charged as part of that parent.
   */
  taskCharged?(task: Task, spent: Spend, context: CommitContext): void;
  /** Withdraws what a cancelled task's receipts show as still pending. Returns the receipts that changed. */
  withdrawReceipts?(receipts: readonly Receipt[], context: CommitContext & OwnerContext): Later<Receipt[]>;
  /** Brings a task's receipts up to date when it is shown. Returns the receipts that changed. */
  refreshReceipts?(receipts: readonly Receipt[], context: OwnerContext): Later<Receipt[]>;
  /** Runs on each answer and on each message to another agent. What it does not verify is listed in `unverified`. */
  checkClaims?: ClaimCheck;
}
