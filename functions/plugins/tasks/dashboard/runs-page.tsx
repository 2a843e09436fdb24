import {
  Agent,
  Badge,
  Choice,
  cost,
  duration,
  Empty,
  Loaded,
  More,
  Page,
  pathTo,
  type Route,
  Slot,
  Time,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import { type Task, usePages } from "./client.ts";
import { RunPage } from "./run-page.tsx";
import { isUnderWay } from "./trace.tsx";

const FILTERS = { All: undefined, Running: "running", Completed: "completed", Failed: "failed" } as const;
type Filter = keyof typeof FILTERS;

export function RunsPage({ subject }: Route) {
  return subject ? <RunPage taskId={subject} /> : <RunList />;
}

function RunList() {
  const [filter, setFilter] = useState<Filter>("All");
  const runs = usePages(
    "ListTasks",
    { status: FILTERS[filter] },
    {
      items: ({ tasks }) => tasks,
      id: (task) => task.task_id,
      refreshMs: (tasks) => (tasks.some(isUnderWay) ? 2000 : 20_000),
    },
  );
  const filters = (
    <Choice label="Status" options={Object.keys(FILTERS) as Filter[]} value={filter} onChange={setFilter} />
  );
  return (
    <Page title="Runs" about="Every task, whichever chat, script or schedule sent it." actions={filters}>
      <div class="card runs">
        <Loaded from={runs}>
          {(tasks) =>
            tasks.length ? (
              <ul class="rows">
                {tasks.map((task) => (
                  <RunRow key={task.task_id} task={task} />
                ))}
              </ul>
            ) : (
              <Empty icon="runs" title={filter === "All" ? "No runs yet" : `No ${FILTERS[filter]} runs`}>
                <a href={pathTo("chat")}>Send a message</a>, and each step that the agents take shows here.
              </Empty>
            )
          }
        </Loaded>
        <More of={runs} />
      </div>
    </Page>
  );
}

function RunRow({ task }: { task: Task }) {
  const { created_at, finished_at } = task;
  return (
    <li>
      <a class="run" href={pathTo("runs", task.task_id)}>
        <Agent name={task.recipient} />
        <span class="run-text">
          <span class="clipped">{task.message}</span>
          <span class="muted fine facts">
            {created_at && <Time iso={created_at} />}
            {created_at && finished_at && (
              <span>{duration(Date.parse(finished_at) - Date.parse(created_at))}</span>
            )}
            <span>Cost {cost(task.usage)}</span>
            <Slot name="TaskFacts" task={task} />
          </span>
        </span>
        <Badge value={task.status} />
      </a>
    </li>
  );
}
