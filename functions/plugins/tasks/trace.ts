import {
  addUsage,
  type Call,
  defineAction,
  isoTime,
  loadSteps,
  NO_USAGE,
  type Reader,
  type Step,
  TASK_STATUSES,
  type Task,
  taskErrorSchema,
  taskRecords,
  totalUsage,
  z,
} from "../../lib.ts";
import { hasEffects, type TaskViews, toUsageView, usageView, withCurrentWork } from "./view.ts";

const time = z.string();

const callView = z.object({
  name: z.string(),
  arguments: z.string(),
  task_id: z.string().nullable().describe("The task that the call started or waited for."),
  started_at: time.nullable(),
  finished_at: time.nullable(),
  result: z.string().nullable(),
  failed: z.boolean(),
  erased: z.boolean().describe("Raw search results are erased when the task ends."),
});

const failedAttempts = z.array(
  z.object({ failed_at: time, code: z.string(), message: z.string().optional() }),
);

const stepView = z.object({
  agent: z.string(),
  model: z.string().describe("Empty for a first call that the sender gave, which is no model call."),
  brief: z.string().nullable(),
  started_at: time,
  replied_at: time,
  retries: failedAttempts,
  usage: usageView,
  text: z.string(),
  objection: z.string().nullable().describe("Why this answer went back to the model."),
  calls: z.array(callView),
});

const tracedTask = z.object({
  task_id: z.string(),
  parent_id: z.string().nullable(),
  caller: z.string(),
  recipient: z.string(),
  message: z.string(),
  status: z.enum(TASK_STATUSES),
  waits_for: z.array(z.string()).describe("The ids of the tasks that must end before it goes on."),
  created_at: time,
  finished_at: time.nullable(),
  response: z.string().nullable(),
  error: taskErrorSchema.nullable(),
  usage: usageView,
  own_usage: usageView.describe("Without the tasks that it delegated."),
  steps: z.array(stepView),
  retries: failedAttempts.describe("The failed attempts at a model call that has not been answered."),
  steps_expired: z
    .boolean()
    .describe("Steps are kept for 30 days, or for good where a receipt asks for that."),
});

export type TracedTask = z.infer<typeof tracedTask>;

export const getTrace = (views: TaskViews) =>
  defineAction({
    name: "GetTrace",
    description:
      "Every model call and tool call of a task and of the tasks that it delegated, parents first.",
    audience: "owner",
    writes: false,
    input: z.object({ task_id: z.string().max(200) }),
    output: z.object({
      task_id: z.string(),
      summary: z.array(z.string()).describe("What the task changed, in words."),
      tasks: z.array(tracedTask),
    }),
    async handler({ task_id }, context) {
      const task = await context.engine.find(context.caller.owner, task_id);
      const current = await withCurrentWork(task, context);
      const summary = hasEffects(current) ? views.summary(current).map(({ text }) => text) : [];
      return { task_id, summary, tasks: await traceTree(context.store, task) };
    },
  });

async function traceTree(reader: Reader, task: Task): Promise<TracedTask[]> {
  const steps = await loadSteps(reader, task);
  const below = await Promise.all(
    task.work.children.map(async ({ id }) => {
      const child = await reader.get(taskRecords, id);
      return child ? traceTree(reader, child) : [];
    }),
  );
  const traced: TracedTask = {
    task_id: task.id,
    parent_id: task.parentId,
    caller: task.caller,
    recipient: task.recipient,
    message: task.message,
    status: task.status,
    waits_for: task.waitingFor,
    created_at: isoTime(task.createdAt),
    finished_at: optionalTime(task.finishedAt),
    response: task.response,
    error: task.error,
    usage: toUsageView(totalUsage(task.work)),
    own_usage: toUsageView(task.work.usage),
    steps: steps.map(toStepView),
    retries: task.work.failedAttempts.map(toAttemptView),
    steps_expired: steps.length < task.work.stepCount,
  };
  return [traced, ...below.flat()];
}

function toStepView(step: Step): z.infer<typeof stepView> {
  return {
    agent: step.agent,
    model: step.model,
    brief: step.brief ?? null,
    started_at: isoTime(step.startedAt),
    replied_at: isoTime(step.repliedAt),
    retries: step.retries.map(toAttemptView),
    usage: toUsageView(addUsage(NO_USAGE, step.usage)),
    text: step.text,
    objection: step.objection ?? null,
    calls: step.calls.map(toCallView),
  };
}

function toAttemptView({ failedAt, ...cause }: Step["retries"][number]) {
  return { failed_at: isoTime(failedAt), ...cause };
}

function toCallView({ name, arguments: args, taskId, startedAt, result }: Call): z.infer<typeof callView> {
  const erased = result?.transient === true && result.text === "";
  return {
    name,
    arguments: args,
    task_id: taskId ?? null,
    started_at: optionalTime(startedAt),
    finished_at: optionalTime(result?.finishedAt),
    result: erased ? null : (result?.text ?? null),
    failed: result?.failed ?? false,
    erased,
  };
}

const optionalTime = (timeMs: number | null | undefined) =>
  typeof timeMs === "number" ? isoTime(timeMs) : null;
