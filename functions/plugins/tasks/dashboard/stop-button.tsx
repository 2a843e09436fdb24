import { JobButton } from "bullpen-agency/dashboard";
import { call, type TracedTask } from "./client.ts";
import { isUnderWay } from "./trace.ts";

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
