import {
  type ActionContext,
  type Agency,
  agentName,
  BullpenError,
  defineAction,
  MAX_MESSAGE_LENGTH,
  USER,
  z,
} from "../../lib.ts";
import { messageFields, readMessageFields } from "./fields.ts";
import type { TaskViews } from "./view.ts";

/** ChatGPT gives up on a call after 45 seconds. */
const MAX_WAIT_SECONDS = 40;
/** On Firebase, a request ends after two minutes. */
const MAX_WATCH_SECONDS = 110;
const USUAL_WAIT_SECONDS = 35;

const card = new URL("./dashboard/task-card.tsx", import.meta.url);

const message = z.string().max(MAX_MESSAGE_LENGTH).regex(/\S/, "write a message");
const waitSeconds = (fallback: number) =>
  z
    .number()
    .min(0)
    .default(fallback)
    .describe(`How long to wait for the task to end; cut to ${MAX_WAIT_SECONDS}.`);

const requestId = z
  .string()
  .max(200)
  .optional()
  .describe("Any unique text. A repeat with it returns the same task.");

type Sending = {
  recipient: string;
  message: string;
  additional_instructions?: string | undefined;
  request_id?: string | undefined;
  overtake?: boolean | undefined;
};

/** Stores a task, hands it to a worker, and returns its id. */
async function send(agency: Agency, caller: string, input: Sending, context: ActionContext): Promise<string> {
  const { engine, conversation } = context;
  const { owner, keyId } = context.caller;
  const { recipient, message } = input;
  const id = await context.once(async (id) => {
    const address = { owner, conversation, caller, recipient };
    const content = { message, additionalInstructions: input.additional_instructions || null };
    const fields = { ...(await readMessageFields(agency, input, context)), overtakes: input.overtake };
    // Whoever overtakes a message with the very same one is asking after it, and does not want it done twice.
    const unlessDuplicate = !input.request_id || input.overtake === true;
    return engine.submission({ id, keyId, ...address, ...content, ...fields }, unlessDuplicate);
  });
  await engine.dispatch({ id, owner });
  return id;
}

async function waitAndShow(
  views: TaskViews,
  taskId: string,
  seconds: number,
  context: ActionContext,
  most = MAX_WAIT_SECONDS,
) {
  const { engine, caller, emit, signal } = context;
  const stopFollowing = emit && seconds > 0 ? await engine.follow(caller.owner, taskId, emit) : undefined;
  const task = await engine
    .wait(caller.owner, taskId, Math.min(seconds, most) * 1000, signal)
    .finally(stopFollowing);
  return views.show(task, context);
}

function sendMessage(agency: Agency, views: TaskViews) {
  const { caller, recipients } = agency.host;
  const roster = recipients.map(({ name, description }) => `${name}: ${description}`).join(" ");
  return defineAction({
    name: "SendMessage",
    description:
      "Give a task to an agent, who works on it in the background and remembers this conversation's earlier tasks. Collect its answer with GetResponse, and never send it twice." +
      (agency.authority ? " Always set allow from the user's words: {} for a question." : ""),
    audience: "chat",
    writes: true,
    hints: { openWorld: true },
    card,
    ignoresUnknownFields: true,
    input: z.object(
      messageFields(agency, {
        recipient: agentName(recipients).describe(roster.slice(0, 700)),
        message: message.describe("The whole task. The agent cannot see the chat."),
        additional_instructions: z
          .string()
          .max(MAX_MESSAGE_LENGTH)
          .optional()
          .describe("Limits or preferences for this task only."),
        request_id: requestId,
        wait_seconds: waitSeconds(0),
      }),
    ),
    output: views.schema,
    handler: async (input, context) =>
      waitAndShow(views, await send(agency, caller, input, context), input.wait_seconds, context),
  });
}

function getResponse({ host }: Agency, views: TaskViews) {
  return defineAction({
    name: "GetResponse",
    description:
      "Wait for a task to end, and get its answer with the receipts. Give task_id, or recipient for that agent's latest task in this conversation. While the status is queued or running, call it again. It changes nothing.",
    audience: "chat",
    writes: false,
    card,
    input: z.object({
      recipient: agentName(host.reachable).optional(),
      task_id: z.string().max(200).optional(),
      wait_seconds: waitSeconds(USUAL_WAIT_SECONDS),
    }),
    output: views.schema,
    async handler({ recipient, task_id, wait_seconds }, context) {
      if (task_id) return waitAndShow(views, task_id, wait_seconds, context);
      if (!recipient) throw new BullpenError("invalid_request", "Give task_id or recipient.");
      const { conversation } = context;
      const caller = host.callerOf(recipient);
      const latest = await context.engine.latestTaskId({
        owner: context.caller.owner,
        conversation,
        caller,
        recipient,
      });
      return latest ? waitAndShow(views, latest, wait_seconds, context) : views.idle(recipient, conversation);
    },
  });
}

const watchTask = (views: TaskViews) =>
  defineAction({
    name: "WatchTask",
    description:
      "Server-sent events: `progress`, the answer's `text` as it comes, and last the `task`. If that has not ended, or the connection drops, call again.",
    audience: "owner",
    writes: false,
    streamsAs: "task",
    input: z.object({ task_id: z.string().max(200) }),
    output: views.schema,
    handler: ({ task_id }, context) =>
      waitAndShow(views, task_id, MAX_WATCH_SECONDS, context, MAX_WATCH_SECONDS),
  });

const cancelTask = (views: TaskViews) =>
  defineAction({
    name: "CancelTask",
    description:
      "Stop a task and everything that it delegated, and withdraw what it left pending. What it has already done stays done, and the reply lists it.",
    audience: "chat",
    writes: true,
    hints: { idempotent: true },
    input: z.object({ task_id: z.string().max(200) }),
    output: views.schema,
    async handler({ task_id }, context) {
      // Showing the task brings its receipts up to date, so that only what is still pending is withdrawn.
      await waitAndShow(views, task_id, 0, context);
      return views.show(await context.engine.cancel(context.caller.owner, task_id), context);
    },
  });

function chat(agency: Agency, views: TaskViews) {
  const recipient = agency.chart.entry.name;
  return defineAction({
    name: "Chat",
    description: `Talk to the hosted ${recipient}. Returns its task; if that is still running, go on with GetResponse.`,
    audience: "owner",
    writes: true,
    input: z.object(
      messageFields(agency, {
        message,
        overtake: z
          .boolean()
          .optional()
          .describe(
            "Start even while earlier messages wait for another agent or for approval. It can then answer and cancel, but changes nothing until they have ended.",
          ),
        request_id: requestId,
        wait_seconds: waitSeconds(USUAL_WAIT_SECONDS),
      }),
    ),
    output: views.schema,
    async handler(input, context) {
      const taskId = await send(agency, USER, { ...input, recipient }, context);
      return waitAndShow(views, taskId, input.wait_seconds, context);
    },
  });
}

export function taskActions(agency: Agency, views: TaskViews) {
  return [
    sendMessage(agency, views),
    getResponse(agency, views),
    watchTask(views),
    cancelTask(views),
    chat(agency, views),
  ];
}
