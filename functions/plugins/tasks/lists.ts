import { type Agency, defineAction, paging, TASK_STATUSES, taskRecords, z } from "../../lib.ts";
import { namedScope, scopeField } from "./fields.ts";
import type { TaskViews } from "./view.ts";

export const PAGE_SIZE = 20;
export const LISTED_VIEW_LENGTH = 4500;

const { cursor, next_cursor } = paging;

/** Halves a page until it fits, so that long rationales make it shorter and never too long for a chat. */
export async function pageWithin<Page>(
  maxLength: number,
  limit: number,
  read: (limit: number) => Promise<Page>,
): Promise<Page> {
  const page = await read(limit);
  const fits = limit === 1 || JSON.stringify(page).length <= maxLength;
  return fits ? page : pageWithin(maxLength, Math.ceil(limit / 2), read);
}

export function indexFor(
  status: string | undefined,
  scope: string | undefined,
): [keyof typeof taskRecords.indexes, string] {
  if (status) return scope ? ["scopeStatus", `${status} ${scope}`] : ["status", status];
  return scope ? ["scope", scope] : ["owner", "sent"];
}

export function listTasks(agency: Agency, views: TaskViews) {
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
    output: z.object({ tasks: z.array(views.schema), next_cursor }).meta({ title: "TaskPage" }),
    async handler({ status, since, cursor, ...given }, context) {
      const { store, caller } = context;
      const scope = await namedScope(agency, given, context);
      const from = since ? Math.max(0, Date.parse(since)) : undefined;
      const [index, part] = indexFor(status, scope);
      const limit = Math.min(PAGE_SIZE, Math.floor(context.room / LISTED_VIEW_LENGTH) || 1);
      const query = { prefix: [caller.owner, part], from, descending: true, cursor, limit };
      const page = await store.query(taskRecords, index, query);
      const tasks = await Promise.all(
        page.records.map((task) => views.show(task, context, LISTED_VIEW_LENGTH)),
      );
      return { tasks, next_cursor: page.cursor };
    },
  });
}
