import { Agent, cost, Icon, onFirstClick, pathTo, ScopeTag, Time } from "bullpen-agency/dashboard";
import type { Run } from "./client.ts";
import { Duration } from "./duration.tsx";
import { LiveWords } from "./live-words.tsx";
import { Outcome } from "./outcome.tsx";
import { Progress } from "./progress.tsx";

interface ExchangeProps {
  run: Run;
  isWatched: boolean;
  /** A script may have sent one conversation's messages to several scopes. */
  namesScope: boolean;
  onTryAgain: (() => unknown) | undefined;
}

/** One message and what came of it. */
export function Exchange({ run, isWatched, namesScope, onTryAgain }: ExchangeProps) {
  const { task_id, created_at, finished_at, run_finished_at, delegated } = run;
  const helpers = [...new Set(delegated.map(({ recipient }) => recipient))];
  return (
    <article class="exchange">
      <Sent run={run} />
      <div class="answer">
        <div class="row">
          <Agent name={run.agent} />
          <span class="muted fine">{created_at && <Time iso={finished_at ?? created_at} />}</span>
          {namesScope && <ScopeTag of={run} />}
        </div>
        {task_id && isWatched && <LiveWords taskId={task_id} />}
        <Outcome run={run} />
        {task_id && !run_finished_at && <Progress taskId={task_id} />}
        <p class="muted fine facts">
          {onTryAgain && (
            <button type="button" class="small" onClick={onFirstClick(onTryAgain)}>
              <Icon name="retry" />
              Try again
            </button>
          )}
          <a href={pathTo("runs", task_id)}>View run</a>
          {helpers.length > 0 && <span>with {helpers.join(" and ")}</span>}
          <Duration run={run} />
          {run_finished_at && <span>Cost {cost(run.usage)}</span>}
        </p>
      </div>
    </article>
  );
}

export function Sent({ run: { message, files } }: { run: Run }) {
  return (
    <>
      <p class="sent">{message}</p>
      {files.length > 0 && (
        <ul class="files" aria-label="Attached files">
          {files.map((name) => (
            <li key={name}>
              <Icon name="clip" />
              <span class="clipped">{name}</span>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}
