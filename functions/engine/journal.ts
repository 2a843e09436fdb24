// A running task's steps and work, as its worker holds them. Changes return a new journal, so a
// transaction that fails or runs twice leaves the worker's copy as it was.
import { clip } from "../core/text.ts";
import type { Reader, Transaction } from "../store/store.ts";
import {
  allStepIdsOf,
  type Call,
  type Exchange,
  type Step,
  smallStep,
  stepIdOf,
  stepIdsOf,
  stepRecords,
  type Task,
  threadRecords,
  type Work,
} from "./records.ts";
import type { Receipt } from "./tool.ts";
import { addUsage, type Usage } from "./usage.ts";
import { withReceipts } from "./work.ts";

const MAX_RESULT_LENGTH = 24_000;
/** Keeps a step inside one document even if every character has to be escaped. */
const MAX_STEP_RESULTS_LENGTH = 120_000;
/** Every commit of a task writes its small steps again, and every list of tasks reads them. */
const MAX_SMALL_STEPS_LENGTH = 16_000;
/** What a field's name, its punctuation and any number take. */
const FIELD_LENGTH = 12;

export interface Journal {
  /** The thread's earlier exchanges in this task's scope. */
  readonly history: readonly Exchange[];
  readonly steps: readonly Step[];
  readonly work: Work;
  /** The steps before this index are stored as they stand here. */
  readonly savedSteps: number;
}

export type CallResult = NonNullable<Call["result"]> & {
  receipts?: readonly Receipt[];
  usage?: Partial<Usage>;
};

export async function loadSteps(reader: Reader, task: Task): Promise<Step[]> {
  const found = await Promise.all(
    allStepIdsOf(task).map((id) => smallStep(task, id) ?? reader.get(stepRecords, id)),
  );
  return found.filter((step) => step !== undefined);
}

export async function loadJournal(reader: Reader, task: Task): Promise<Journal> {
  const [thread, saved] = await Promise.all([
    reader.get(threadRecords, task.threadId),
    loadSteps(reader, task),
  ]);
  const history = thread?.exchanges.filter(({ scope }) => scope === task.scope) ?? [];
  return { history, steps: saved, work: task.work, savedSteps: saved.length };
}

export function saveJournal(tx: Transaction, task: Task, journal: Journal): Journal {
  for (const step of journal.steps.slice(journal.savedSteps)) saveStep(tx, task, step);
  task.work = journal.work;
  return { ...journal, savedSteps: journal.steps.length };
}

/** A step that has its own record keeps it, so no earlier copy of a step is ever left behind. */
function saveStep(tx: Transaction, task: Task, step: Step): void {
  const hasRecord = stepIdsOf(task).includes(step.id);
  const others = task.smallSteps?.filter(({ id }) => id !== step.id) ?? [];
  const all = [...others, step];
  const isSmall = !hasRecord && textLength(all) <= MAX_SMALL_STEPS_LENGTH;
  task.smallSteps = isSmall ? all : others;
  if (!isSmall) tx.put(stepRecords, step);
}

/** Roughly the length of a value's JSON, without the cost of writing it. */
function textLength(value: unknown): number {
  if (typeof value !== "object" || value === null) return typeof value === "string" ? value.length : 0;
  let length = 0;
  for (const part of Object.values(value)) length += textLength(part) + FIELD_LENGTH;
  return length;
}

export async function eraseTransientResults(tx: Transaction, task: Task): Promise<void> {
  for (const index of task.work.transientSteps) {
    const id = stepIdOf(task.id, index);
    const step = smallStep(task, id) ?? (await tx.get(stepRecords, id));
    if (!step) continue;
    const calls = step.calls.map((call) =>
      call.result?.transient ? { ...call, result: { ...call.result, text: "" } } : call,
    );
    saveStep(tx, task, { ...step, calls });
  }
}

export function withWork(journal: Journal, change: Partial<Work>): Journal {
  return { ...journal, work: { ...journal.work, ...change } };
}

export function withStep(journal: Journal, step: Step): Journal {
  const names = [...new Set(step.calls.map(({ name }) => name))].join(", ");
  return withWork(
    { ...journal, steps: [...journal.steps, step] },
    {
      stepCount: journal.steps.length + 1,
      usage: addUsage(journal.work.usage, step.usage),
      failedAttempts: [],
      progress: names ? `${step.agent} called ${clip(names, 200)}` : null,
    },
  );
}

/** Only the latest step ever changes. */
export function withLatestStep(journal: Journal, change: Partial<Step>): Journal {
  const index = journal.steps.length - 1;
  const step = journal.steps[index];
  if (!step) throw new Error("The task has no step yet.");
  return {
    ...journal,
    steps: journal.steps.with(index, { ...step, ...change }),
    savedSteps: Math.min(journal.savedSteps, index),
  };
}

export function withCall(journal: Journal, position: number, change: Partial<Call>): Journal {
  const calls = journal.steps.at(-1)?.calls ?? [];
  const call = calls[position];
  if (!call) throw new Error(`The latest step has no call ${position}.`);
  return withLatestStep(journal, { calls: calls.with(position, { ...call, ...change }) });
}

/** How many characters each result of the latest step may have. */
export function roomForResult({ steps }: Journal): number {
  return Math.min(MAX_RESULT_LENGTH, Math.floor(MAX_STEP_RESULTS_LENGTH / (steps.at(-1)?.calls.length || 1)));
}

export function withResult(journal: Journal, position: number, outcome: CallResult): Journal {
  const { receipts = [], usage, ...result } = outcome;
  const index = journal.steps.length - 1;
  result.text = clip(result.text, roomForResult(journal));
  const { transientSteps } = journal.work;
  return withWork(withCall(journal, position, { result }), {
    receipts: withReceipts(journal.work, receipts).receipts,
    usage: addUsage(journal.work.usage, { toolCalls: 1, ...usage }),
    resultsLength: journal.work.resultsLength + result.text.length,
    hasReadOutsideText: journal.work.hasReadOutsideText || result.untrusted === true,
    transientSteps:
      result.transient && !transientSteps.includes(index) ? [...transientSteps, index] : transientSteps,
  });
}
