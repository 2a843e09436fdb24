// A chat is the thread from the user to the agency's first agent, in one conversation.
import {
  type ActionContext,
  type Agency,
  defineAction,
  firstWords,
  isoTime,
  isSourceReceipt,
  loadSteps,
  paging,
  type Reader,
  type Task,
  taskRecords,
  threadIdOf,
  threadRecords,
  USER,
  z,
} from "../../lib.ts";
import { scopeView } from "./fields.ts";
import { PAGE_SIZE } from "./lists.ts";
import { type RunSchema, showRun, unfinishedRuns } from "./runs.ts";
import { type TaskViews, withCurrentWork } from "./view.ts";

const TITLE_LENGTH = 100;

const { cursor, next_cursor } = paging;

const chatThreadId = ({ chart }: Agency, { caller: { owner }, conversation }: ActionContext) =>
  threadIdOf({ owner, conversation, caller: USER, recipient: chart.entry.name });

function getChat(agency: Agency, views: TaskViews, run: RunSchema) {
  return defineAction({
    name: "GetChat",
    description: "The tasks that Chat made in this conversation, newest first.",
    audience: "owner",
    writes: false,
    input: z.object({ cursor }),
    output: z.object({
      tasks: z.array(
        run.extend({
          can_try_again: z
            .boolean()
            .describe(
              "It is the latest, it failed or was stopped, and sending it again would repeat no change.",
            ),
        }),
      ),
      next_cursor,
    }),
    async handler({ cursor }, context) {
      const { store, caller } = context;
      const prefix = [caller.owner, chatThreadId(agency, context)];
      const page = await store.query(taskRecords, "chat", {
        prefix,
        descending: true,
        cursor,
        limit: PAGE_SIZE,
      });
      const tasks = page.records.map(async (task, place) => ({
        ...(await showRun(views, task, context)),
        can_try_again: !cursor && place === 0 && (await canTryAgain(store, task)),
      }));
      return { tasks: await Promise.all(tasks), next_cursor: page.cursor };
    },
  });
}

/** A message that came with limits or from a schedule would go again without them, so it does not count. */
async function canTryAgain(reader: Reader, task: Task): Promise<boolean> {
  const { status, error, authority, origin, additionalInstructions } = task;
  if (status !== "cancelled" && (status !== "failed" || error?.code === "message_refused")) return false;
  return authority === null && !origin && !additionalInstructions && !(await mayHaveActed(reader, task));
}

/** A tool need not leave a receipt, and one that failed or was cut short may have acted all the same. */
async function mayHaveActed(reader: Reader, task: Task | undefined): Promise<boolean> {
  if (!task?.finishedAt || !task.work.receipts.every(isSourceReceipt)) return true;
  const steps = await loadSteps(reader, task);
  const acted = steps
    .flatMap(({ calls }) => calls)
    .filter(({ startedAt, taskId }) => startedAt !== undefined && !taskId)
    .some(({ result }) => !result || result.failed || result.hadEffect);
  if (acted || steps.length < task.work.stepCount) return true;
  const children = task.work.children.map(async ({ id }) =>
    mayHaveActed(reader, await reader.get(taskRecords, id)),
  );
  return (await Promise.all(children)).includes(true);
}

function listChats(agency: Agency) {
  const scope = scopeView(agency);
  const chat = z.object({
    conversation_id: z.string(),
    title: z.string().describe("The start of its first message."),
    last_sent_at: z.string(),
    started_by: z.string().nullable().describe("Such as schedule, if no person sent its first message."),
    ...scope.shape,
  });
  return defineAction({
    name: "ListChats",
    description: "The conversations that GetChat has tasks in, with the one last written to first.",
    audience: "owner",
    writes: false,
    input: z.object({ cursor }),
    output: z.object({ chats: z.array(chat), next_cursor }),
    async handler({ cursor }, { store, caller: { owner } }) {
      const query = { prefix: [owner], descending: true, cursor, limit: PAGE_SIZE };
      const page = await store.query(threadRecords, "chats", query);
      const chats = page.records.map(async ({ id, latestTaskId }) => {
        const [first] = (await store.query(taskRecords, "chat", { prefix: [owner, id], limit: 1 })).records;
        const latest = first?.id === latestTaskId ? first : await store.get(taskRecords, latestTaskId);
        // The same data may have been used with an agency whose first agent has another name.
        if (!latest || first?.recipient !== agency.chart.entry.name) return [];
        return {
          conversation_id: first.conversation,
          title: firstWords(first.message, TITLE_LENGTH),
          last_sent_at: isoTime(latest.createdAt),
          started_by: first.origin?.kind ?? null,
          ...(await scope.of(latest, store)),
        };
      });
      return { chats: (await Promise.all(chats)).flat(), next_cursor: page.cursor };
    },
  });
}

function stopChat(agency: Agency) {
  return defineAction({
    name: "StopChat",
    description:
      "Cancel whatever Chat has running or queued in this conversation, with what it left at work in the background.",
    audience: "owner",
    writes: true,
    hints: { idempotent: true },
    input: z.object({
      request_id: z
        .string()
        .max(200)
        .optional()
        .describe("Not needed: it stops whatever is unfinished when it arrives."),
    }),
    output: z.object({ task_ids: z.array(z.string()).describe("The messages whose work was stopped.") }),
    async handler(_, context) {
      const { engine, store, caller } = context;
      const threadId = chatThreadId(agency, context);
      const runs = (await unfinishedRuns(store, caller.owner)).filter(
        ({ root }) => root.threadId === threadId,
      );
      // The newest goes first, so that ending a task never starts the one behind it.
      for (const task of runs.flatMap(({ tops }) => tops.toReversed())) {
        // This brings its receipts up to date, so that only what is still pending is withdrawn.
        await withCurrentWork(task, context);
        await engine.cancel(caller.owner, task.id);
      }
      return { task_ids: runs.map(({ root }) => root.id) };
    },
  });
}

export const chatActions = (agency: Agency, views: TaskViews, run: RunSchema) => [
  getChat(agency, views, run),
  listChats(agency),
  stopChat(agency),
];
