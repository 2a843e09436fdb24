import {
  type ActionContext,
  type Agency,
  defineAction,
  type Page,
  paging,
  TASK_STATUSES,
  type Task,
  taskRecords,
  threadIdOf,
  USER,
  z,
} from "../../lib.ts";
import { namedScope, scopeField } from "./fields.ts";
import type { TaskViews } from "./view.ts";

const PAGE_SIZE = 20;
const LISTED_VIEW_LENGTH = 4500;
const CHAT_VIEW_LENGTH = 200_000;

const { cursor, next_cursor } = paging;

const pageSchema = (views: TaskViews) =>
  z.object({ tasks: z.array(views.schema), next_cursor }).meta({ title: "TaskPage" });

async function viewPage(views: TaskViews, page: Page<Task>, context: ActionContext, viewLength: number) {
  const shown = await Promise.all(page.records.map((task) => views.show(task, context, viewLength)));
  return { tasks: shown, next_cursor: page.cursor };
}

function indexFor(
  status: string | undefined,
  scope: string | undefined,
): [keyof typeof taskRecords.indexes, string] {
  if (status) return scope ? ["scopeStatus", `${status} ${scope}`] : ["status", status];
  return scope ? ["scope", scope] : ["owner", "sent"];
}

function listTasks(agency: Agency, views: TaskViews) {
  return defineAction({
    name: "ListTasks",
    description:
      "List the user's tasks from all conversations, newest first, with long answers shortened. Use it to find earlier or scheduled work; GetResponse with a task_id gives one whole.",
    audience: "chat",
    writes: false,
    asTool: { description: "List the user's earlier and scheduled tasks, newest first.", untrusted: true },
    input: z.object({
      status: z.enum(TASK_STATUSES).optional().describe("Only tasks with this status."),
      ...scopeField(agency),
      since: z
        .string()
        .max(40)
        .refine(
          (text) => /^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(Date.parse(text)),
          "give an ISO date or time",
        )
        .optional()
        .describe("Only tasks created from this ISO date or time on."),
      cursor,
    }),
    output: pageSchema(views),
    async handler({ status, since, cursor, ...given }, context) {
      const { store, caller } = context;
      const scope = await namedScope(agency, given, context);
      const from = since ? Math.max(0, Date.parse(since)) : undefined;
      const [index, part] = indexFor(status, scope);
      const limit = Math.min(PAGE_SIZE, Math.floor(context.room / LISTED_VIEW_LENGTH) || 1);
      const query = { prefix: [caller.owner, part], from, descending: true, cursor, limit };
      return viewPage(views, await store.query(taskRecords, index, query), context, LISTED_VIEW_LENGTH);
    },
  });
}

function getChat({ chart }: Agency, views: TaskViews) {
  return defineAction({
    name: "GetChat",
    description: "The tasks that Chat made in this conversation, newest first.",
    audience: "owner",
    writes: false,
    input: z.object({ cursor }),
    output: pageSchema(views),
    async handler({ cursor }, context) {
      const { store, conversation } = context;
      const { owner } = context.caller;
      const prefix = [owner, threadIdOf({ owner, conversation, caller: USER, recipient: chart.entry.name })];
      const page = await store.query(taskRecords, "chat", {
        prefix,
        descending: true,
        cursor,
        limit: PAGE_SIZE,
      });
      return viewPage(views, page, context, CHAT_VIEW_LENGTH);
    },
  });
}

export function listActions(agency: Agency, views: TaskViews) {
  return [listTasks(agency, views), getChat(agency, views)];
}
