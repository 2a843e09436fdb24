import { isoTime, WEEKDAYS } from "../core/clock.ts";
import type { Message } from "../models/model.ts";
import type { Agent } from "./agent.ts";
import { exchangeMessages } from "./history.ts";
import type { Journal } from "./journal.ts";
import { markUntrusted, type Notices } from "./notices.ts";
import { unfinishedWork } from "./overtaking.ts";
import type { Call, Task } from "./records.ts";
import type { Run } from "./run.ts";

/** What an agent is told as it takes up a task. */
export async function writeBrief(run: Run, agent: Agent) {
  const { setup, task, context } = run;
  const { platform, team, hooks } = setup;
  const now = team.now?.(platform) ?? platform.clock.now();
  return [
    team.notices.now(WEEKDAYS[new Date(now).getUTCDay()] ?? "", isoTime(now)),
    ...(await Promise.all([
      agent.brief?.(context),
      ...hooks.map(({ brief }) => brief?.({ ...context, agent: agent.name })),
      task.overtakes && unfinishedWork(run),
    ])),
    task.additionalInstructions && team.notices.additionalInstructions(task.additionalInstructions),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** The thread's history, then the task and its steps. `brief` is that of the step about to be taken. */
export function contextOf(
  task: Task,
  journal: Journal,
  brief: string | undefined,
  notices: Notices,
): Message[] {
  const messages: Message[] = [];
  const addBrief = (index: number) => {
    const text = index < journal.steps.length ? journal.steps[index]?.brief : brief;
    if (text) messages.push({ role: "developer", text });
  };
  for (const exchange of journal.history) messages.push(...exchangeMessages(exchange, notices));
  addBrief(0);
  messages.push({ role: "user", text: task.message });
  journal.steps.forEach(({ text, calls, native, objection, writtenCall }, index) => {
    messages.push({ role: "assistant", text, calls, native, writtenCall });
    for (const call of calls)
      messages.push({ role: "tool", callId: call.id, text: resultText(call, notices) });
    if (objection) messages.push({ role: "developer", text: objection });
    addBrief(index + 1);
  });
  return messages;
}

function resultText({ result }: Call, notices: Notices): string {
  if (!result) throw new Error("A step was replayed before all its calls were answered.");
  return result.untrusted ? markUntrusted(result.text, notices) : result.text;
}
