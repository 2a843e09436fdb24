import { Agent, Icon, Problem, plural } from "bullpen-agency/dashboard";
import type { TracedTask } from "./client.ts";
import { gistOf, isUnderWay, StopButton, useTrace } from "./trace.tsx";

const CALLS_SHOWN = 3;

/** What each agent in a task's tree is doing right now. */
export function Progress({ taskId }: { taskId: string }) {
  const { data, error } = useTrace(taskId);
  const tasks = data?.tasks ?? [];
  return (
    <section class="progress" aria-label="Progress">
      <ul>
        {tasks.map((task) => (
          <li key={task.task_id}>
            {isUnderWay(task) ? (
              <span class="spinner" />
            ) : (
              <Icon name={task.status === "completed" ? "check" : "close"} />
            )}
            <div>
              <div class="row">
                <Agent name={task.steps.at(-1)?.agent ?? task.recipient} />
                <span class="muted">{activityOf(task, tasks)}</span>
              </div>
              {isUnderWay(task) && <RecentCalls task={task} />}
              {isUnderWay(task) && task.retries.length > 0 && (
                <p class="muted fine">{task.retries.at(-1)?.message}</p>
              )}
            </div>
          </li>
        ))}
        {!data && (
          <li class="muted">
            <span class="spinner" />
            Starting
          </li>
        )}
      </ul>
      <StopButton tasks={tasks} />
      <Problem error={error} />
    </section>
  );
}

function activityOf(task: TracedTask, tree: readonly TracedTask[]): string {
  if (task.status === "queued") return "waits its turn";
  if (task.status !== "running")
    return {
      awaiting_approval: "waits for your approval",
      completed: "is done",
      failed: "failed",
      cancelled: "was stopped",
    }[task.status];
  if (task.retries.length)
    return `tries its model again, after ${plural(task.retries.length, "failed attempt")}`;
  const pending = task.steps.at(-1)?.calls.find((call) => !call.finished_at);
  const awaited = tree.find((other) => other.task_id === pending?.task_id);
  return awaited ? `waits for the ${awaited.recipient}` : "is working";
}

function RecentCalls({ task }: { task: TracedTask }) {
  const calls = task.steps.flatMap((step) => step.calls).filter((call) => !call.task_id);
  return calls.slice(-CALLS_SHOWN).map((call) => (
    <p class="muted fine clipped">
      <code>{call.name}</code> {gistOf(call.arguments)}
    </p>
  ));
}
