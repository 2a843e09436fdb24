import {
  Agent,
  Badge,
  Card,
  cost,
  count,
  Icon,
  JobButton,
  Loaded,
  Notice,
  Page,
  pathTo,
  plural,
  ScopeTag,
  Stat,
  Time,
} from "bullpen-agency/dashboard";
import { AgentCosts } from "./agent-costs.tsx";
import { useChatPath } from "./chat-list.tsx";
import { call, type Run, type TracedTask, useAction } from "./client.ts";
import { useDuration } from "./duration.tsx";
import { Sent } from "./exchange.tsx";
import { Outcome } from "./outcome.tsx";
import { Timeline } from "./timeline.tsx";
import { isUnderWay, useTrace } from "./trace.ts";

export function RunPage({ taskId }: { taskId: string }) {
  const trace = useTrace(taskId);
  const loading = useAction("GetRun", { task_id: taskId }, (run) => (run.run_finished_at ? 20_000 : 3000));
  const run = loading.data;
  const tasks = trace.data?.tasks;
  const root = tasks?.[0];
  const about = run && root && (
    <span class="row">
      <Badge value={run.run_status} />
      <ScopeTag of={run} />
      <span>
        {root.caller} to {root.recipient}, <Time iso={root.created_at} />
      </span>
    </span>
  );
  return (
    <Page title="Run" about={about} actions={run && tasks && <Actions run={run} tasks={tasks} />}>
      <Loaded from={{ ...trace, data: run && tasks, error: trace.error ?? loading.error }}>
        {(tasks) => run && <Details run={run} tasks={tasks} />}
      </Loaded>
    </Page>
  );
}

function Actions({ run, tasks }: { run: Run; tasks: TracedTask[] }) {
  const chatPathOf = useChatPath();
  const [root] = tasks;
  const { conversation_id } = run;
  const isInChat = root?.caller === "User";
  // A task may have answered while one that it delegated goes on.
  const working = tasks.filter(isUnderWay);
  const tops = working.filter(({ parent_id }) => !working.some(({ task_id }) => task_id === parent_id));
  const chat = useAction("GetChat", isInChat && tops.length > 0 ? { conversation_id } : null).data;
  const others = chat?.tasks.filter((other) => !other.run_finished_at && other.task_id !== run.task_id) ?? [];
  return (
    <>
      {others.length > 0 && (
        <JobButton job={() => call("StopChat", { conversation_id })}>
          Stop this and {plural(others.length, "other message")}
        </JobButton>
      )}
      {tops.length > 0 && (
        <JobButton job={() => Promise.all(tops.map(({ task_id }) => call("CancelTask", { task_id })))}>
          {others.length > 0 ? "Stop only this" : "Stop"}
        </JobButton>
      )}
      {root?.parent_id && (
        <a class="button" href={pathTo("runs", root.parent_id)}>
          The {root.caller}’s run
        </a>
      )}
      {isInChat && (
        <a class="button" href={chatPathOf(run)}>
          <Icon name="chat" />
          Open the chat
        </a>
      )}
    </>
  );
}

function Details({ run, tasks }: { run: Run; tasks: TracedTask[] }) {
  const { usage } = run;
  return (
    <>
      <dl class="stats">
        <Stat label="Duration" value={useDuration(run)} note={plural(tasks.length, "task")} />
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
              : `Includes ${plural(usage.searches, "search", "searches")}`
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
      <AgentCosts tasks={tasks} />
      <Card title="Message and answer">
        <div class="exchange">
          <Sent run={run} />
          <div class="answer">
            <Agent name={run.agent} />
            <Outcome run={run} />
          </div>
        </div>
      </Card>
    </>
  );
}
