// The tools that an agent gets from its links in the chart. They touch nothing but the store, so each
// runs inside the commit that records it.
import { z } from "zod";
import { BullpenError } from "../core/errors.ts";
import { clip, sameName } from "../core/text.ts";
import type { Agent } from "./agent.ts";
import { inOneForm } from "./arguments.ts";
import type { Changes } from "./changes.ts";
import { USER } from "./chart.ts";
import { markUntrusted, type Notices } from "./notices.ts";
import { type Task, taskRecords, threadIdOf, threadRecords, type Work } from "./records.ts";
import type { Team } from "./setup.ts";
import { allowField } from "./task-context.ts";
import type { Allowance } from "./usage.ts";
import { effectsText, receiptLists, runningTask, withChild } from "./work.ts";

export const MAX_MESSAGE_LENGTH = 50_000;
const SOURCES_SHOWN = 10;
/** Short enough that an answer usually keeps the end of its marker. */
const MAX_ANSWER_LENGTH = 23_000;

export interface LinkContext {
  changes: Changes;
  task: Task;
  work: Work;
  /** The id and the allowance for a child, should the call start one. */
  key: string;
  share: Allowance;
  /** This call is the only one of its step to start a child, and it waits for that. */
  waitsForNothingElse: boolean;
  /** Whether a result of this task's holds the text. */
  wasShown(text: string): boolean;
  /** The claims in a text that this task has evidence for. */
  verifiedClaimsIn(text: string): string[];
}

/** With `text`, the call is answered at once. Otherwise the task parks until `subject` has ended. */
interface LinkOutcome {
  work: Work;
  subject?: Task;
  text?: string;
}

export interface LinkTool<Input = unknown> {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  /** Whether it starts a child, and whether the caller may go on spending meanwhile. */
  starts?(input: Input): "awaited" | "background";
  /** Throws a `BullpenError`, if at all, before it has changed anything. */
  link(input: Input, context: LinkContext): Promise<LinkOutcome> | LinkOutcome;
  /** Its result is the awaited task's answer alone, unless there is more to tell. */
  readonly answersPlainly?: boolean;
  /** A task that has overtaken others may not use it until they have ended. */
  readonly needsTurn?: boolean;
}

const linkTool = <Input>(tool: LinkTool<Input>): LinkTool<Input> => tool;
const message = z
  .string()
  .min(1)
  .max(MAX_MESSAGE_LENGTH)
  .describe("The whole task. The agent sees nothing else");

/** A name from a list, in any letter case. */
export function agentName(agents: readonly Agent[]) {
  const names = agents.map(({ name }) => name);
  const canonical = (given: unknown) =>
    names.find((name) => typeof given === "string" && sameName(name, given)) ?? given;
  return z.preprocess(canonical, z.enum(names, { error: `choose one of ${names.join(", ")}` }));
}

export function linkToolsOf(agent: Agent, team: Team): LinkTool[] {
  const { chart, notices } = team;
  const recipients = chart.linked(agent, "message");
  return [
    ...chart.linked(agent, "tool").map((other) => agentTool(agent, other)),
    ...(recipients.length ? messageTools(agent, recipients, team) : []),
    ...chart.linked(agent, "handoff").map((other) => handoffTool(other, notices, false)),
    ...chart.linked(agent, "lasting handoff").map((other) => handoffTool(other, notices, true)),
  ];
}

/** What an agent is told of a task that it sent. An answer that rests on outside text is marked as such. */
export function resultOf(subject: Task, notices: Notices, plainly = false): string {
  const { id, recipient, status, error, work } = subject;
  const answer = subject.response && clip(subject.response, MAX_ANSWER_LENGTH);
  const response = answer && work.hasReadOutsideText ? markUntrusted(answer, notices) : answer;
  if (plainly && response && !error && !effectsText(work.receipts) && work.unverified.length === 0)
    return response;
  const { sources, ...effects } = receiptLists(work.receipts);
  const shown = sources?.slice(0, SOURCES_SHOWN);
  const unverified = work.unverified.length ? work.unverified : undefined;
  // The answer comes last, so that it and not a receipt is cut if the result is too long.
  return JSON.stringify({
    task_id: id,
    recipient,
    status,
    error,
    ...effects,
    sources: shown,
    unverified,
    response,
  });
}

function agentTool(caller: Agent, recipient: Agent): LinkTool {
  return linkTool({
    name: snakeCase(recipient.name),
    description: recipient.description,
    input: z.object({ message, ...firstCallFields([recipient]) }),
    starts: () => "awaited",
    link: (input, context) => send(caller, recipient, input, context),
    answersPlainly: true,
    needsTurn: true,
  });
}

function messageTools(caller: Agent, recipients: readonly Agent[], team: Team): LinkTool[] {
  const { notices } = team;
  const recipient = agentName(recipients).describe("The agent");
  const task_id = z.string().describe("From SendMessage");

  const isOnOwnThread = (subject: Task, task: Task) =>
    subject.threadId === threadIdOf({ ...task, caller: caller.name, recipient: subject.recipient });

  /** An agent reaches the tasks on its own threads, and those of its owner's that a tool has listed to it. */
  async function find(
    wanted: { task_id?: string; recipient?: string },
    { changes, task, wasShown }: LinkContext,
  ) {
    const threadId =
      wanted.recipient && threadIdOf({ ...task, caller: caller.name, recipient: wanted.recipient });
    const id = wanted.task_id || (threadId && (await changes.tx.get(threadRecords, threadId))?.latestTaskId);
    const subject = id ? await changes.tx.get(taskRecords, id) : undefined;
    const wasListed =
      subject?.owner === task.owner && subject.threadId !== task.threadId && task.caller === USER;
    if (subject && (isOnOwnThread(subject, task) || (wasListed && wasShown(subject.id)))) return subject;
    if (task.overtakes && subject?.threadId === task.threadId && subject.id !== task.id) return subject;
    throw new BullpenError("not_found", notices.unknownTask());
  }

  /** Another conversation's task is reported as it stands, since two that waited for each other would hang. */
  function collect(subject: Task, { task, work }: LinkContext): LinkOutcome {
    if (isOnOwnThread(subject, task)) return { subject, work: withChild(work, subject, null) };
    const hasReadOutsideText = work.hasReadOutsideText || subject.work.hasReadOutsideText;
    return { work: { ...work, hasReadOutsideText }, text: resultOf(subject, notices) };
  }

  return [
    linkTool({
      name: "SendMessage",
      description: notices.sendTool(
        recipients.map((agent) => `${agent.name}: ${agent.description}`).join("\n"),
      ),
      // Models are made to choose whether to wait, since one that forgets to collect a task reports nothing.
      input: inOneForm(
        (given) => ({ ...given, wait: given.wait ?? false }),
        z.object({
          recipient,
          message,
          wait: z
            .boolean()
            .describe("True gives you the answer. False only if the user wants background work"),
          ...firstCallFields(recipients),
          ...allowField(team),
          additional_instructions: message.optional().describe("Limits or preferences for this task only"),
        }),
      ),
      starts: ({ wait }) => (wait ? "awaited" : "background"),
      needsTurn: true,
      async link(input, context) {
        const sent = await send(caller, team.chart.find(input.recipient) as Agent, input, context);
        return input.wait ? sent : { ...sent, text: resultOf(sent.subject, notices) };
      },
    }),
    linkTool({
      name: "GetResponse",
      description: notices.collectTool(),
      input: z.object({
        recipient: recipient.optional().describe("For its latest task"),
        task_id: task_id.optional(),
      }),
      needsTurn: true,
      link: async (input, context) => collect(await find(input, context), context),
    }),
    linkTool({
      name: "CancelTask",
      description: notices.cancelTool(),
      input: z.object({ task_id }),
      async link(input, context) {
        const subject = await find(input, context);
        if (team.authority && !(await mayCancel(subject, context)))
          throw new BullpenError("not_allowed", notices.onlyForUser("Cancelling that task"));
        await context.changes.cancel(subject);
        return collect(subject, context);
      },
    }),
  ];
}

/** Cancelling withdraws what a task has left open, so it must not be a way round what this one may do. */
async function mayCancel(subject: Task, { changes, task, work }: LinkContext): Promise<boolean> {
  if (subject.parentId === task.id || runningTask(task, work).speaksForUser) return true;
  const hasActed = async (one: Task | undefined): Promise<boolean> => {
    if (!one) return false;
    const children = await Promise.all(
      one.work.children.map(async ({ id }) => hasActed(await changes.tx.get(taskRecords, id))),
    );
    return effectsText(one.work.receipts) !== undefined || children.includes(true);
  };
  return task.authority === null && !(await hasActed(subject));
}

function handoffTool(successor: Agent, notices: Notices, lasts: boolean): LinkTool {
  return linkTool({
    name: `transfer_to_${snakeCase(successor.name)}`,
    description: notices.handoffTool(successor.name, successor.description),
    input: z.object({}),
    link: (_, { work }) => ({
      work: { ...work, agent: successor.name, ...(lasts && { lastingAgent: successor.name }) },
      text: notices.handedOff(successor.name),
    }),
  });
}

async function send(
  caller: Agent,
  recipient: Agent,
  input: {
    message: string;
    additional_instructions?: string | undefined;
    allow?: unknown;
  },
  { changes, task, work, key, share, waitsForNothingElse, verifiedClaimsIn }: LinkContext,
): Promise<{ subject: Task; work: Work }> {
  const { owner, keyId, conversation, scope, origin } = task;
  const subject = await changes.enqueue(
    {
      id: key,
      parentId: task.id,
      owner,
      keyId,
      conversation,
      scope,
      origin,
      input: task.input,
      caller: caller.name,
      recipient: recipient.name,
      firstCall: firstCallOf(recipient, input),
      message: input.message,
      additionalInstructions: input.additional_instructions ?? null,
      allowance: share,
      allow: input.allow,
    },
    true,
    {
      task: runningTask(task, work),
      waitsForNothingElse,
      parentSpan: work.parentSpan,
      verified: verifiedClaimsIn(`${input.message} ${input.additional_instructions ?? ""}`),
      hasReadOutsideText: work.hasReadOutsideText,
    },
  );
  return { subject, work: withChild(work, subject, subject.id === key ? share : null) };
}

function firstCallFields(recipients: readonly Agent[]): object {
  return Object.fromEntries(
    recipients
      .flatMap(({ firstCall }) => firstCall ?? [])
      .map(({ argument, description }) => [argument, z.string().max(2000).optional().describe(description)]),
  );
}

function firstCallOf({ firstCall }: Agent, input: Record<string, unknown>): Task["firstCall"] {
  const text = firstCall && input[firstCall.argument];
  if (typeof text !== "string" || !text.trim()) return undefined;
  const [name = "", given] = firstCall?.call(text) ?? [];
  return { name, arguments: JSON.stringify(given) };
}

function snakeCase(name: string): string {
  return name.replace(/([a-z0-9])([A-Z])/g, "$1_$2").toLowerCase();
}
