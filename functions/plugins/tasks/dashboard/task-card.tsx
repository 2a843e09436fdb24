// A task inside a chat host. It follows the task, and all that the task delegated, to the end.
import { Agent, Badge, type CardProps, cost, Problem, pathTo, ScopeTag } from "bullpen-agency/dashboard";
import { useEffect, useState } from "preact/hooks";
import type { TaskView as Task } from "../view.ts";
import { useAction } from "./client.ts";
import { Answer, Outcome } from "./outcome.tsx";
import { isAtWork, isUnderWay } from "./trace.ts";

/** A wait ends with the task, so this bounds only how old the progress on show can be. */
const WAIT_SECONDS = 3;
const PAUSE_MS = { working: 1000, waiting: 5000 };

const hasEnded = (task: Task) => ![task, ...task.delegated].some(isUnderWay);

export default function TaskCard({ reply, repliedAt, tellModel }: CardProps<Task>) {
  const { task_id } = reply;
  const [isRepeated, showAnyway] = useLaterCard(task_id, repliedAt);
  // An ended task is read again too, since what it left pending may have been decided since.
  const { data, error, reload } = useAction(
    "GetResponse",
    task_id && !isRepeated ? { task_id, wait_seconds: WAIT_SECONDS } : null,
    (task) =>
      hasEnded(task)
        ? Infinity
        : [task, ...task.delegated].some(isAtWork)
          ? PAUSE_MS.working
          : PAUSE_MS.waiting,
  );
  const task = data ?? reply;
  const ended = hasEnded(task);
  useEffect(() => {
    if (ended && !hasEnded(reply))
      tellModel(
        `Task ${task_id} has ended as ${task.status}, and the user sees its result in a card. Do not send it again. GetResponse with that task_id gives you the result.`,
      );
  }, [ended]);

  if (!task_id) return <p class="muted">Nothing has been sent to {reply.recipient} in this chat.</p>;
  if (isRepeated)
    return (
      <p class="row muted">
        <Agent name={task.recipient} /> This task is shown further down.
        <button type="button" class="quiet small" onClick={showAnyway}>
          Show it here
        </button>
      </p>
    );
  return (
    <>
      <div class="row" role="status">
        <Agent name={task.recipient} />
        <Badge value={!ended && task.status === "completed" ? "running" : task.status} />
        <ScopeTag of={task} />
      </div>
      <p class="muted clipped">{task.message}</p>
      {!ended && <Problem error={error} retry={reload} />}
      {!ended && !error && <Progress task={task} />}
      <Outcome run={{ ...task, decisions: [], late_answers: [] }} />
      {task.delegated.map(
        (child) =>
          !isUnderWay(child) &&
          task.finished_at && (
            <LateAnswer key={child.task_id} taskId={child.task_id} after={task.finished_at} />
          ),
      )}
      {(task.approvals.length > 0 || task.status === "awaiting_approval") && (
        <p>
          <a href={pathTo("runs", task_id)}>Decide in the dashboard</a>. Nothing can be approved in a chat.
        </p>
      )}
      <footer class="muted fine facts">
        <a href={pathTo("runs", task_id)}>View run</a>
        {ended && <span>Cost {cost(task.usage)}</span>}
      </footer>
    </>
  );
}

function Progress({ task }: { task: Task }) {
  const [atWork] = [task, ...task.delegated].filter(isAtWork);
  if (!atWork) return null;
  return (
    <p class="row muted" role="status" aria-label="Progress">
      <span class="spinner" />
      {task.progress ??
        `${atWork.recipient} ${task.status === "queued" ? "has it in the queue" : "is working"}`}
    </p>
  );
}

/** The answer of a delegated task that outlived its sender. The dashboard has it from GetRun, which a chat lacks. */
function LateAnswer({ taskId, after }: { taskId: string; after: string }) {
  const { data: task } = useAction("GetResponse", { task_id: taskId, wait_seconds: 0 }, () => Infinity);
  if (!task?.finished_at || task.finished_at <= after || task.status === "cancelled") return null;
  return (
    <>
      <Agent name={task.recipient} />
      <Answer {...task} />
    </>
  );
}

/**
 * A host draws a card for each call, and its model asks about one task again and again. Cards that share an
 * origin tell each other their times, so that only the last shows the task. Others cannot, and each shows it.
 */
function useLaterCard(taskId: string | null, repliedAt = Number.NaN) {
  const [hasLater, setHasLater] = useState(false);
  const [isWanted, setWanted] = useState(false);
  useEffect(() => {
    const others = new BroadcastChannel(`task ${taskId}`);
    others.onmessage = ({ data: theirs }) => {
      if (theirs > repliedAt) setHasLater(true);
      else if (theirs < repliedAt) others.postMessage(repliedAt);
    };
    others.postMessage(repliedAt);
    return () => others.close();
  }, [taskId, repliedAt]);
  return [hasLater && !isWanted, () => setWanted(true)] as const;
}
