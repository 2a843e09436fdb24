// A run is a task together with all that it delegated. It goes on until the last of them has ended.
import {
  type ActionContext,
  clip,
  defineAction,
  isFinished,
  isoTime,
  isUnsettled,
  paging,
  queryAll,
  type Reader,
  TASK_STATUSES,
  type Task,
  taskErrorSchema,
  taskRecords,
  z,
} from "../../lib.ts";
import { filesSentWith } from "../files/index.ts";
import { indexFor, LISTED_VIEW_LENGTH, PAGE_SIZE } from "./lists.ts";
import type { TaskViews } from "./view.ts";

const RUN_VIEW_LENGTH = 200_000;
const UNFINISHED_BATCH = 200;

const runFields = {
  agent: z.string().describe("Who has the task, which after a handoff is not its recipient."),
  files: z.array(z.string()).describe("The names of the files that came with the message."),
  run_status: z
    .enum(TASK_STATUSES)
    .describe("Like status, but it ends only when every delegated task has ended too."),
  run_finished_at: z.string().nullable(),
  late_answers: z
    .array(
      z.object({
        task_id: z.string(),
        agent: z.string(),
        response: z.string().nullable(),
        unverified: z.array(z.string()),
        error: taskErrorSchema.nullable(),
      }),
    )
    .describe("From delegated tasks that their senders answered without."),
  decisions: z.array(z.object({ tool: z.string(), status: z.string(), reason: z.string().optional() })),
};

export const runSchema = (views: TaskViews) => views.schema.extend(runFields).meta({ title: "Run" });

export type RunSchema = ReturnType<typeof runSchema>;

export async function showRun(views: TaskViews, task: Task, context: ActionContext, room = RUN_VIEW_LENGTH) {
  const [view, behind] = await Promise.all([
    views.show(task, context, room),
    leftBehind(context.store, task),
  ]);
  const goingOn = behind.filter((one) => !isFinished(one));
  const isHeld = goingOn.some(({ status }) => status === "awaiting_approval");
  const hasEnded = isFinished(task) && goingOn.length === 0;
  const late = behind.filter(({ response, error }) => response || error);
  return {
    ...view,
    agent: task.work.agent,
    files: task.parentId === null ? filesSentWith(task.input) : [],
    run_status: goingOn.length === 0 ? task.status : isHeld ? "awaiting_approval" : "running",
    run_finished_at: hasEnded
      ? isoTime(Math.max(...[task, ...behind].map((one) => one.finishedAt ?? 0)))
      : null,
    late_answers: late.map(({ id, response, error, work }) => ({
      task_id: id,
      agent: work.agent,
      response: response && clip(response, Math.ceil(room / late.length)),
      unverified: response ? work.unverified : [],
      error,
    })),
    decisions: (task.approvals ?? [])
      .filter(({ status }) => status !== "pending")
      .map(({ tool, status, reason }) => ({ tool, status, reason })),
  } satisfies z.input<RunSchema>;
}

/** The tasks under this one that their senders ended without collecting. */
async function leftBehind(reader: Reader, task: Task): Promise<Task[]> {
  const found = await Promise.all(
    task.work.children.filter(isUnsettled).map(async ({ id, collected }) => {
      const child = await reader.get(taskRecords, id);
      if (child?.parentId !== task.id) return [];
      return [...(isFinished(task) && !collected ? [child] : []), ...(await leftBehind(reader, child))];
    }),
  );
  return found.flat();
}

/** An owner's runs that have not ended, newest first, each with the topmost of its tasks that are unfinished. */
export async function unfinishedRuns(reader: Reader, owner: string) {
  const unfinished = new Map<string, Task>();
  const query = { prefix: [owner], limit: UNFINISHED_BATCH };
  for await (const task of queryAll(reader, taskRecords, "unfinished", query)) unfinished.set(task.id, task);
  const runs = new Map<string, { root: Task; tops: Task[] }>();
  for (const task of unfinished.values()) {
    if (task.parentId && unfinished.has(task.parentId)) continue;
    const root = await rootOf(reader, task);
    runs.set(root.id, { root, tops: [...(runs.get(root.id)?.tops ?? []), task] });
  }
  return [...runs.values()].sort((one, other) => other.root.createdAt - one.root.createdAt);
}

async function rootOf(reader: Reader, task: Task): Promise<Task> {
  const parent = task.parentId && (await reader.get(taskRecords, task.parentId));
  return parent ? rootOf(reader, parent) : task;
}

const getRun = (views: TaskViews, run: RunSchema) =>
  defineAction({
    name: "GetRun",
    description: "A task as it stands, with what has become of the tasks that it delegated.",
    audience: "owner",
    writes: false,
    input: z.object({ task_id: z.string().max(200) }),
    output: run,
    handler: async ({ task_id }, context) =>
      showRun(views, await context.engine.find(context.caller.owner, task_id), context),
  });

const listRuns = (views: TaskViews, run: RunSchema) =>
  defineAction({
    name: "ListRuns",
    description: "Like ListTasks, but a task counts as unfinished until all that it delegated has ended too.",
    audience: "owner",
    writes: false,
    input: z.strictObject({
      show: z
        .enum(["unfinished", "completed", "failed", "cancelled"])
        .optional()
        .describe("The unfinished ones come in one page."),
      cursor: paging.cursor,
    }),
    output: z.object({ runs: z.array(run), next_cursor: paging.next_cursor }),
    async handler({ show, cursor }, context) {
      const { store, caller } = context;
      const view = (task: Task) => showRun(views, task, context, LISTED_VIEW_LENGTH);
      if (show === "unfinished")
        return {
          runs: await Promise.all((await unfinishedRuns(store, caller.owner)).map(({ root }) => view(root))),
        };
      const [index, part] = indexFor(show, undefined);
      const query = { prefix: [caller.owner, part], descending: true, cursor, limit: PAGE_SIZE };
      const page = await store.query(taskRecords, index, query);
      const runs = await Promise.all(page.records.map(view));
      return {
        runs: runs.filter(({ run_status }) => !show || run_status === show),
        next_cursor: page.cursor,
      };
    },
  });

export const runActions = (views: TaskViews, run: RunSchema) => [getRun(views, run), listRuns(views, run)];
