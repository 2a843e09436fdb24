import { lines } from "../core/text.ts";
import type { TaskEvent } from "../engine/live.ts";
import type { TaskView, TracedTask } from "../plugins/tasks/index.ts";
import { type ActionClient, patient } from "./client.ts";
import { printable } from "./terminal.ts";

const MAX_ARGUMENTS_SHOWN = 90;
const RECONNECT_FOR_MS = 30_000;

export interface Followers {
  onCall(line: string): void;
  onText?(text: string, offset: number): void;
}

/** Reports a task's tool calls and words as they come, until it ends or awaits approval. */
export async function followTask(call: ActionClient, task_id: string | null, { onCall, onText }: Followers) {
  const shown = new Set<string>();
  async function showCalls(): Promise<string[]> {
    const { tasks, summary } = await call<{ tasks: TracedTask[]; summary: string[] }>("GetTrace", {
      task_id,
    });
    const calls = tasks.flatMap(({ task_id, steps }) =>
      steps.flatMap((step, index) =>
        step.calls.map((made, position) => ({ key: `${task_id} ${index} ${position}`, step, made })),
      ),
    );
    calls.sort((left, right) => left.step.replied_at.localeCompare(right.step.replied_at));
    for (const { key, step, made } of calls.filter(({ key }) => !shown.has(key))) {
      shown.add(key);
      onCall(printable(`${step.agent} → ${made.name} ${made.arguments.slice(0, MAX_ARGUMENTS_SHOWN)}`));
    }
    return summary;
  }
  // Events are shown in turn, so that the calls come before the words that follow them.
  let showing: Promise<unknown> = Promise.resolve();
  const onEvent = (event: TaskEvent) => {
    showing = showing.then(() =>
      event.type === "text" ? onText?.(event.text, event.offset) : showCalls().catch(() => {}),
    );
  };
  for (;;) {
    const task = await patient(call, RECONNECT_FOR_MS, { isKnown: true })<TaskView>(
      "WatchTask",
      { task_id },
      onEvent,
    );
    await showing;
    if (task.status !== "queued" && task.status !== "running") return { task, summary: await showCalls() };
  }
}

/** The answer and its receipts. */
export function describeTask(task: TaskView, summary: readonly string[]): string {
  const sources = task.sources.slice(0, 3).map(({ url }) => url);
  return printable(
    lines(
      task.response,
      task.error && `Failed: ${task.error.message}`,
      task.status === "cancelled" && "Cancelled.",
      ...task.approvals.map(
        (one) => `Needs approval (${one.approval_id}): ${one.tool} ${JSON.stringify(one.arguments)}`,
      ),
      ...summary.map((line) => `Receipt: ${line}`),
      sources.length > 0 && `Sources: ${sources.join(", ")}`,
      task.unverified.length > 0 && `Unverified: ${task.unverified.join(", ")}`,
    ),
  );
}
