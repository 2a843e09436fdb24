import { lines } from "../core/text.ts";
import type { TaskView, TracedTask } from "../plugins/tasks/index.ts";
import type { ActionClient } from "./client.ts";
import { printable } from "./terminal.ts";

const MAX_ARGUMENTS_SHOWN = 90;

/** Reports each tool call in a task's tree as it appears, and returns the task with its receipts in words. */
export async function followTask(
  call: ActionClient,
  sent: TaskView,
  onCall: (line: string) => void,
  pollSeconds = 0.25,
): Promise<{ task: TaskView; summary: string[] }> {
  const { task_id } = sent;
  const shown = new Set<string>();
  let modelCalls = 0;
  for (;;) {
    const task = await call<TaskView>("GetResponse", { task_id, wait_seconds: pollSeconds });
    if (task.usage.model_calls === modelCalls && !task.finished_at) continue;
    modelCalls = task.usage.model_calls;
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
    if (task.finished_at) return { task, summary };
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
      ...summary.map((line) => `Receipt: ${line}`),
      sources.length > 0 && `Sources: ${sources.join(", ")}`,
      task.unverified.length > 0 && `Unverified: ${task.unverified.join(", ")}`,
    ),
  );
}
