import { z } from "zod";
import { derivedId } from "../core/ids.ts";
import { firstWords } from "../core/text.ts";
import { defineCollection } from "../store/collection.ts";
import { USER } from "./chart.ts";
import { receiptSchema } from "./tool.ts";
import { allowanceSchema, spendSchema, usageSchema } from "./usage.ts";

export const TASK_STATUSES = [
  "queued",
  "running",
  "awaiting_approval",
  "completed",
  "failed",
  "cancelled",
] as const;
const status = z.enum(TASK_STATUSES);
const timeMs = z.number();

export const taskErrorSchema = z.object({ code: z.string(), message: z.string(), retryable: z.boolean() });

const failedAttemptSchema = z.object({ failedAt: timeMs, code: z.string(), message: z.string().optional() });

/** The part of a task that only the worker holding its lease changes. */
const workSchema = z.object({
  /** The recipient, until a handoff. */
  agent: z.string(),
  /** The agent that a lasting handoff has given the thread's later tasks to. */
  lastingAgent: z.string().optional(),
  /** The span that this task's spans go under. It is set only while OpenTelemetry is recording. */
  parentSpan: z.object({ traceId: z.string(), spanId: z.string(), traceFlags: z.number() }).optional(),
  /** It started before the earlier tasks on its thread had ended. It must wait once it has asked to change something. */
  outOfTurn: z.enum(["may read", "must wait"]).optional(),
  stepCount: z.number(),
  /** The characters of its steps' results, which is what holding it in memory takes. */
  resultsLength: z.number(),
  /** The steps that hold results to erase when the task ends. */
  transientSteps: z.array(z.number()),
  progress: z.string().nullable(),
  /** The setting behind a limit that refused a call, after which the task wraps up. */
  limitHit: z.string().nullable(),
  usage: usageSchema,
  /** Handed back by the children that have been collected. */
  delegatedUsage: usageSchema,
  receipts: z.array(receiptSchema),
  /** Links and figures with and without evidence: those handed over by other tasks, and at the end the answer's. */
  verified: z.array(z.string()),
  unverified: z.array(z.string()),
  /** An untrusted result has reached it: directly, in another task's answer, or through the task that sent it. */
  hasReadOutsideText: z.boolean(),
  /** The checks that have already sent an answer back. Each does so once. */
  sentBackBy: z.array(z.string()),
  /** The attempts at the model call under way that have failed. They move to its step once it is answered. */
  failedAttempts: z.array(failedAttemptSchema),
  /** How many characters of history and steps the model has turned out to take. */
  contextRoom: z.number().nullable(),
  children: z.array(
    z.object({
      id: z.string(),
      recipient: z.string(),
      /** What it holds of this task's allowance, until it is collected. */
      reserved: allowanceSchema.nullable(),
      /** How it ended, once it is collected. */
      collected: status.nullable(),
      /** It ended while tasks that it had delegated were still running, so more receipts may come. */
      hasRunningChildren: z.boolean(),
    }),
  ),
});

/** A tool call that waits for its owner, or that has been decided. */
const approvalSchema = z.object({
  id: z.string(),
  /** The owner who decides, if that is not the task's. */
  approver: z.string().optional(),
  tool: z.string(),
  /** The arguments as the tool will get them, in JSON. */
  arguments: z.string(),
  expiresAt: timeMs,
  status: z.enum(["pending", "approved", "refused", "lapsed"]),
  reason: z.string().optional(),
});

const callSchema = z.object({
  id: z.string(),
  name: z.string(),
  arguments: z.string(),
  startedAt: timeMs.optional(),
  /** The task that this call started or waits for. */
  taskId: z.string().optional(),
  result: z
    .object({
      text: z.string(),
      finishedAt: timeMs,
      failed: z.boolean().optional(),
      untrusted: z.boolean().optional(),
      transient: z.boolean().optional(),
      hearsay: z.boolean().optional(),
      /** The tool is one that changes something, in the store or outside. */
      hadEffect: z.boolean().optional(),
      /** The words with which the tool offers to end the task. */
      answer: z.string().optional(),
    })
    .optional(),
});

/** One reply of a model, and the results of its calls as they come in. */
const stepSchema = z.object({
  id: z.string(),
  agent: z.string(),
  /** What the agent was told as it took up the task; on its first step only. */
  brief: z.string().optional(),
  /** Empty for a first call that the sender gave, and for an answer that a tool gave. */
  model: z.string(),
  startedAt: timeMs,
  repliedAt: timeMs,
  retries: z.array(failedAttemptSchema),
  usage: usageSchema.partial(),
  text: z.string(),
  native: z.object({ model: z.string(), items: z.array(z.unknown()) }).optional(),
  calls: z.array(callSchema),
  /** Why its answer went back to the model. */
  objection: z.string().optional(),
  /** The call that such an answer spelled out as text. */
  writtenCall: callSchema.pick({ name: true, arguments: true }).optional(),
});

const taskSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** The key that pays for it. */
  keyId: z.string(),
  conversation: z.string(),
  threadId: z.string(),
  parentId: z.string().nullable(),
  /** Its parent waits for it and for nothing else, so it adds nothing to the work under way. */
  inPlaceOfParent: z.boolean(),
  caller: z.string(),
  recipient: z.string(),
  scope: z.string().nullable(),
  message: z.string(),
  additionalInstructions: z.string().nullable(),
  allowance: allowanceSchema,
  /** What it may do, in the agency's own terms. It is null if it came from outside without an `allow`. */
  authority: z.unknown(),
  /** What the caller sent in the plug-ins' `input` fields. */
  input: z.record(z.string(), z.unknown()).optional(),
  /** The call that its sender gave, which is made before its model is asked. */
  firstCall: z.object({ name: z.string(), arguments: z.string() }).optional(),
  /** It may start while the earlier tasks on its thread only wait; see overtaking.ts. */
  overtakes: z.boolean().optional(),
  /** What started its tree of tasks, such as a schedule, if no person did. */
  origin: z.object({ kind: z.string(), id: z.string(), name: z.string() }).optional(),

  status,
  createdAt: timeMs,
  finishedAt: timeMs.nullable(),
  response: z.string().nullable(),
  /** The response as the `output` schema of its agent has parsed it. */
  output: z.unknown().optional(),
  error: taskErrorSchema.nullable(),
  approvals: z.array(approvalSchema).optional(),
  traceExpiresAt: timeMs.nullable(),

  /** When a worker should next take it: now if runnable, the lease's end if held, when an approval lapses, or else never. */
  dueAt: timeMs.nullable(),
  /** The worker that holds the lease. */
  holder: z.string().nullable(),
  /** Raised by each new lease, each worker's commit and the end. A worker whose number is old may not write. */
  epoch: z.number(),
  /** Leases that expired since the last progress. */
  strikes: z.number(),
  /** The tasks that this one is parked on, and the tasks that are parked on this one. */
  waitingFor: z.array(z.string()),
  waiters: z.array(z.string()),

  /** What the tasks that ran in its place have spent. They are charged with it, which saves a write for each. */
  carriedSpend: spendSchema.optional(),

  work: workSchema,
  /** The steps that are small enough to be written with the task. Each of the others has a record of its own. */
  smallSteps: z.array(stepSchema).optional(),
});

/** What later tasks on a thread see of a finished one. */
const exchangeSchema = z.object({
  scope: z.string().nullable(),
  finishedAt: timeMs,
  message: z.string(),
  response: z.string().nullable(),
  outcome: z.string(),
  receipts: z.string().optional(),
  evidence: z.string(),
  hadReadOutsideText: z.boolean().optional(),
});

const threadSchema = z.object({
  id: z.string(),
  owner: z.string(),
  latestTaskId: z.string(),
  latestSentAt: timeMs.optional(),
  /** Who takes its tasks in place of the recipient, after a lasting handoff. */
  agent: z.string().optional(),
  /** The `input` of its latest task from outside, of which plug-ins may keep some for the next. */
  input: taskSchema.shape.input,
  /** The unfinished tasks in order. Only the first may run, and those that overtake it. */
  queue: z.array(
    z.object({ taskId: z.string(), fingerprint: z.string(), overtakes: z.boolean().optional() }),
  ),
  exchanges: z.array(exchangeSchema),
});

export type Task = z.infer<typeof taskSchema>;
export type Approval = z.infer<typeof approvalSchema>;
export type Work = z.infer<typeof workSchema>;
export type Thread = z.infer<typeof threadSchema>;
export type Exchange = z.infer<typeof exchangeSchema>;
export type Step = z.infer<typeof stepSchema>;
export type Call = z.infer<typeof callSchema>;

/** Lists show only the tasks that came from outside; each of those names the ones it delegated. */
const listedBy = (part: (task: Task) => string | null) => (task: Task) => {
  const value = task.parentId === null ? part(task) : null;
  return value === null ? undefined : [task.owner, value, task.createdAt];
};

/** In format 1, only the name of its conversation showed that a schedule had started a task. */
function fromFormat1(record: unknown): Task {
  const { work, ...task } = record as Task;
  const scheduleId = /^schedule-(.+)/.exec(task.conversation)?.[1];
  const children = (work.children as (Work["children"][number] & { outlived: boolean })[]).map(
    ({ outlived, ...child }) => ({ ...child, hasRunningChildren: outlived }),
  );
  const hasReadOutsideText = children.length + work.usage.searches + work.usage.pageReads > 0;
  return {
    ...task,
    authority: null,
    origin: scheduleId ? { kind: "schedule", id: scheduleId, name: firstWords(task.message) } : undefined,
    inPlaceOfParent: task.parentId !== null,
    work: { ...work, children, hasReadOutsideText, resultsLength: 0, sentBackBy: [], failedAttempts: [] },
  };
}

export const taskRecords = defineCollection({
  name: "tasks",
  version: 2,
  schema: taskSchema,
  upgrade: fromFormat1,
  indexes: {
    due: (task) => (task.dueAt === null ? undefined : [task.dueAt]),
    atRest: (task) => (isAtRest(task) ? [] : undefined),
    traceExpiry: (task) => (task.traceExpiresAt === null ? undefined : [task.traceExpiresAt]),
    owner: (task) => [task.owner, task.parentId === null ? "sent" : "delegated", task.createdAt],
    approvals: (task) =>
      pendingApprovals(task).map(({ approver }) => [approver ?? task.owner, task.createdAt])[0],
    status: listedBy((task) => task.status),
    scope: listedBy((task) => task.scope),
    scopeStatus: listedBy((task) => task.scope && `${task.status} ${task.scope}`),
    chat: listedBy((task) => (task.caller === USER ? task.threadId : null)),
    unfinished: (task) => (isFinished(task) ? undefined : [task.owner, task.createdAt]),
  },
});

export const threadRecords = defineCollection({
  name: "threads",
  under: "conversations",
  version: 1,
  schema: threadSchema,
  indexes: {
    owner: (thread) => [thread.owner],
    chats: ({ id, owner, latestSentAt, exchanges }) =>
      id.includes(`/${USER.toLowerCase()}-`)
        ? [owner, latestSentAt ?? exchanges.at(-1)?.finishedAt ?? 0]
        : undefined,
  },
});

export const stepRecords = defineCollection({ name: "steps", version: 1, schema: stepSchema });

export interface ThreadAddress {
  owner: string;
  conversation: string;
  caller: string;
  recipient: string;
}

export function threadIdOf({ owner, conversation, caller, recipient }: ThreadAddress): string {
  return `${derivedId(owner, conversation)}/${caller}-${recipient}`.toLowerCase();
}

export const stepIdOf = (taskId: string, index: number) => `${taskId}-${index}`;

export const smallStep = ({ smallSteps }: Task, stepId: string) =>
  smallSteps?.find(({ id }) => id === stepId);

export const allStepIdsOf = (task: Task) =>
  Array.from({ length: task.work.stepCount }, (_, index) => stepIdOf(task.id, index));

/** The ids of the task's records in `stepRecords`. */
export const stepIdsOf = (task: Task) => allStepIdsOf(task).filter((id) => !smallStep(task, id));

export const isFinished = (task: Task) => task.finishedAt !== null;

/** A wait on a task ends here, because nothing more happens without its owner. */
export const isAtRest = (task: Task) => isFinished(task) || task.status === "awaiting_approval";

export function pendingApprovals(task: Task): Approval[] {
  return isFinished(task) ? [] : (task.approvals?.filter(({ status }) => status === "pending") ?? []);
}
