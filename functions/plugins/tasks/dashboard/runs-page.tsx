import {
  Agent,
  Badge,
  Choice,
  cost,
  Empty,
  Loaded,
  More,
  Page,
  pathTo,
  type Route,
  ScopeTag,
  Slot,
  Time,
  useParam,
} from "bullpen-agency/dashboard";
import { type Run, usePages } from "./client.ts";
import { Duration } from "./duration.tsx";
import { RunPage } from "./run-page.tsx";

const FILTERS = { All: undefined, Running: "unfinished", Completed: "completed", Failed: "failed" } as const;
const FILTER_NAMES = Object.keys(FILTERS) as (keyof typeof FILTERS)[];

export function RunsPage({ subject }: Route) {
  return subject ? <RunPage taskId={subject} /> : <RunList />;
}

function RunList() {
  const [status, setStatus] = useParam("status");
  const filter = FILTER_NAMES.find((name) => name.toLowerCase() === status) ?? "All";
  const runs = usePages(
    "ListRuns",
    { show: FILTERS[filter] },
    {
      items: ({ runs }) => runs,
      id: (task) => task.task_id,
      refreshMs: (runs) => (runs.some((run) => !run.run_finished_at) ? 2000 : 20_000),
    },
  );
  const filters = (
    <Choice
      label="Status"
      options={FILTER_NAMES}
      value={filter}
      onChange={(name) => setStatus(name === "All" ? undefined : name.toLowerCase())}
    />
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
              <Empty icon="runs" title={filter === "All" ? "No runs yet" : `No ${status} runs`}>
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

function RunRow({ task }: { task: Run }) {
  const { created_at } = task;
  return (
    <li>
      <a class="run" href={pathTo("runs", task.task_id)}>
        <Agent name={task.agent} />
        <span class="run-text">
          <span class="clipped">{task.message}</span>
          <span class="muted fine facts">
            {created_at && <Time iso={created_at} />}
            <Duration run={task} />
            <span>Cost {cost(task.usage)}</span>
            <Slot name="TaskFacts" task={task} />
            <ScopeTag of={task} />
          </span>
        </span>
        <Badge value={task.run_status} />
      </a>
    </li>
  );
}
