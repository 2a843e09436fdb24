import { Agent, cost, duration, Markdown, Problem, pathTo, Time } from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import { type Task, useAction } from "./client.ts";
import { Outcome } from "./outcome.tsx";
import { Progress } from "./progress.tsx";
import { isUnderWay } from "./trace.tsx";

/** One message and what came of it. */
export function Exchange({ task, latest }: { task: Task; latest: boolean }) {
  // Looking for late answers takes a request for each delegated task, so older exchanges leave that to their runs.
  const [watched] = useState(latest);
  const { task_id, created_at, finished_at, delegated } = task;
  const helpers = [...new Set(delegated.map(({ recipient }) => recipient))];
  return (
    <article class="exchange">
      <p class="sent">{task.message}</p>
      <div class="answer">
        <div class="row">
          <Agent name={task.recipient} />
          <span class="muted fine">{created_at && <Time iso={finished_at ?? created_at} />}</span>
        </div>
        <Outcome task={task} />
        {task_id && [task, ...delegated].some(isUnderWay) && <Progress taskId={task_id} />}
        {watched &&
          finished_at &&
          delegated.map((child) => (
            <LateAnswer key={child.task_id} taskId={child.task_id} after={finished_at} />
          ))}
        <p class="muted fine facts">
          <a href={pathTo("runs", task_id)}>View run</a>
          {helpers.length > 0 && <span>with {helpers.join(" and ")}</span>}
          {created_at && finished_at && (
            <span>{duration(Date.parse(finished_at) - Date.parse(created_at))}</span>
          )}
          {finished_at && <span>Cost {cost(task.usage)}</span>}
        </p>
      </div>
    </article>
  );
}

/** The answer of a delegated task that outlived the one that sent it, which therefore could not pass it on. */
function LateAnswer({ taskId, after }: { taskId: string; after: string }) {
  const { data: task } = useAction("GetResponse", { task_id: taskId, wait_seconds: 0 }, () => Infinity);
  if (!task?.finished_at || task.finished_at <= after || task.status === "cancelled") return null;
  return (
    <>
      <Agent name={task.recipient} />
      {task.response && <Markdown text={task.response} />}
      <Problem error={task.error} />
    </>
  );
}
