import { Agent, Icon, type IconName, Problem, plural } from "bullpen-agency/dashboard";
import type { TracedTask } from "./client.ts";
import { gistOf, isAtWork, isUnderWay, useTrace } from "./trace.ts";

const CALLS_SHOWN = 3;
const ICONS: Record<string, IconName> = { completed: "check", awaiting_approval: "clock" };

/** What each agent in a task's tree is doing right now. */
export function Progress({ taskId }: { taskId: string }) {
  const { data, error } = useTrace(taskId);
  const tasks = data?.tasks ?? [];
  return (
    <section class="progress" aria-label="Progress">
      <ul>
        {tasks.map((task) => (
          <li key={task.task_id}>
            {isAtWork(task) ? <span class="spinner" /> : <Icon name={ICONS[task.status] ?? "close"} />}
            <div>
              <div class="row">
                <Agent name={task.steps.at(-1)?.agent ?? task.recipient} />
                <span class="muted">{activityOf(task, tasks)}</span>
              </div>
              {isAtWork(task) && task.waits_for.length === 0 && <RecentCalls task={task} />}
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
      <Problem error={error} />
    </section>
  );
}

function activityOf(task: TracedTask, tree: readonly TracedTask[]): string {
  if (task.status === "queued") return "waits its turn";
  if (task.waits_for.some((id) => !tree.some(({ task_id }) => task_id === id)))
    return "goes on when your earlier message has ended";
  if (task.status !== "running")
    return {
      awaiting_approval: "waits for your approval",
      completed: "is done",
      failed: "failed",
      cancelled: "was stopped",
    }[task.status];
  if (task.retries.length)
    return `tries its model again, after ${plural(task.retries.length, "failed attempt")}`;
  const awaited = tree.filter(({ task_id }) => task.waits_for.includes(task_id));
  return awaited.length
    ? `waits for the ${awaited.map(({ recipient }) => recipient).join(" and the ")}`
    : "is working";
}

function RecentCalls({ task }: { task: TracedTask }) {
  const calls = task.steps.flatMap((step) => step.calls).filter((call) => !call.task_id);
  return calls.slice(-CALLS_SHOWN).map((call) => (
    <p class="muted fine clipped">
      <code>{call.name}</code> {gistOf(call.arguments)}
    </p>
  ));
}
