import {
  Agent,
  Badge,
  Card,
  cost,
  count,
  duration,
  Icon,
  Loaded,
  Notice,
  Page,
  pathTo,
  plural,
  Stat,
  Time,
  useSession,
} from "bullpen-agency/dashboard";
import { type Task, type TracedTask, useAction } from "./client.ts";
import { Outcome } from "./outcome.tsx";
import { Timeline } from "./timeline.tsx";
import { StopButton, useTrace } from "./trace.tsx";

export function RunPage({ taskId }: { taskId: string }) {
  const { agency } = useSession();
  const trace = useTrace(taskId);
  const { data: task } = useAction("GetResponse", { task_id: taskId, wait_seconds: 0 });
  const root = trace.data?.tasks[0];
  const actions = (
    <>
      <StopButton tasks={trace.data?.tasks ?? []} />
      {root?.parent_id && (
        <a class="button" href={pathTo("runs", root.parent_id)}>
          The {root.caller}’s run
        </a>
      )}
      {task?.recipient === agency.entry && (
        <a class="button" href={pathTo("chat", task.conversation_id)}>
          <Icon name="chat" />
          Open the chat
        </a>
      )}
    </>
  );
  const about = root && (
    <span class="row">
      <Badge value={root.status} />
      <span>
        {root.caller} to {root.recipient}, <Time iso={root.created_at} />
      </span>
    </span>
  );
  return (
    <Page title="Run" about={about} actions={actions}>
      <Loaded from={trace}>{({ tasks }) => root && <Run root={root} tasks={tasks} task={task} />}</Loaded>
    </Page>
  );
}

function Run({ root, tasks, task }: { root: TracedTask; tasks: TracedTask[]; task: Task | undefined }) {
  const usage = task?.usage ?? root.usage;
  const endMs = root.finished_at ? Date.parse(root.finished_at) : Date.now();
  return (
    <>
      <dl class="stats">
        <Stat
          label="Duration"
          value={duration(endMs - Date.parse(root.created_at))}
          note={plural(tasks.length, "task")}
        />
        <Stat
          label="Model calls"
          value={count(usage.model_calls)}
          note={plural(usage.tool_calls, "tool call")}
        />
        <Stat
          label="Tokens"
          value={count(usage.input_tokens + usage.output_tokens)}
          note={`${count(usage.input_tokens)} in, ${count(usage.output_tokens)} out`}
        />
        <Stat
          label="Cost"
          value={cost(usage)}
          note={
            usage.unpriced_calls > 0
              ? "The model’s price is not known"
              : `Includes ${usage.searches} ${usage.searches === 1 ? "search" : "searches"}`
          }
        />
      </dl>
      {tasks.some((traced) => traced.steps_expired) && (
        <Notice tone="warn">
          Some steps have expired. They are kept for 30 days, or for good where a receipt asks for that.
        </Notice>
      )}
      <Card title="Timeline" about="Open a row for its input and output.">
        <Timeline tasks={tasks} />
      </Card>
      <Card title="Message and answer">
        <div class="exchange">
          <p class="sent">{root.message}</p>
          <div class="answer">
            <Agent name={root.recipient} />
            {task && <Outcome task={task} />}
          </div>
        </div>
      </Card>
    </>
  );
}
