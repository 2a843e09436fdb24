import { announceChange, JobButton } from "bullpen-agency/dashboard";
import { useEffect, useRef } from "preact/hooks";
import { call, type TracedTask, useAction } from "./client.ts";

const WATCH_MS = 1000;
const PATIENT_WATCH_MS = 3000;
const PATIENT_AFTER_MS = 30_000;

export const isUnderWay = ({ status }: { status: string }) =>
  ["queued", "running", "awaiting_approval"].includes(status);

/** A task's tree, followed while any of it is at work. The rest of the page hears when a task in it ends or awaits approval. */
export function useTrace(taskId: string) {
  const since = useRef(Date.now()).current;
  const trace = useAction("GetTrace", { task_id: taskId }, ({ tasks }) => {
    if (!tasks.some(isUnderWay)) return Infinity;
    return Date.now() - since < PATIENT_AFTER_MS ? WATCH_MS : PATIENT_WATCH_MS;
  });
  const atRest = trace.data?.tasks
    .map(({ status }) => (status === "queued" || status === "running" ? "" : status))
    .join("");
  useEffect(() => void (atRest && announceChange()), [atRest]);
  return trace;
}

/** The values of a call's arguments, on one line. */
export function gistOf(args: string): string {
  try {
    const values = Object.values(JSON.parse(args)).filter((value) => value !== null);
    return values
      .map((value) => (typeof value === "string" ? value : JSON.stringify(value)))
      .join(", ")
      .slice(0, 200);
  } catch {
    return args.slice(0, 200);
  }
}

/** Stops whatever is still at work in a tree. A task may have answered while one that it delegated goes on. */
export function StopButton({ tasks }: { tasks: readonly TracedTask[] }) {
  const working = tasks.filter(isUnderWay);
  const tops = working.filter(({ parent_id }) => !working.some(({ task_id }) => task_id === parent_id));
  if (tops.length === 0) return null;
  return (
    <JobButton
      kind="small"
      job={() => Promise.all(tops.map(({ task_id }) => call("CancelTask", { task_id })))}
    >
      Stop
    </JobButton>
  );
}
