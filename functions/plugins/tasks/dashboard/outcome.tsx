import {
  Agent,
  Badge,
  Markdown,
  Notice,
  OutsideLink,
  Problem,
  ScopeTag,
  Slot,
  Snippet,
  sentence,
} from "bullpen-agency/dashboard";
import { Fragment } from "preact";
import type { Run } from "./client.ts";

const SOURCES_SHOWN = 4;

/** A run's answers, and under them what its tools recorded: receipts and sources. */
export function Outcome({ run }: { run: Omit<Run, "agent" | "files" | "run_status" | "run_finished_at"> }) {
  const { receipts, sources } = run;
  const stopped = run.delegated.filter(({ status }) => status === "cancelled");
  return (
    <>
      {run.decisions.map(({ tool, status, reason }) => (
        <p class="muted fine">
          {status === "lapsed" ? "Nobody decided in time on" : `You ${status}`} <code>{tool}</code>
          {reason && `: ${reason}`}
        </p>
      ))}
      <Answer {...run} />
      {run.late_answers.map((late) => (
        <Fragment key={late.task_id}>
          <Agent name={late.agent} />
          <Answer {...late} />
        </Fragment>
      ))}
      {run.status === "cancelled" && <p class="muted">Stopped.</p>}
      {run.status !== "cancelled" &&
        stopped.map(({ task_id, recipient }) => (
          <p key={task_id} class="muted">
            The {recipient} was stopped.
          </p>
        ))}
      <ul class="receipts" aria-label="Receipts">
        <Slot name="Receipts" task={run} />
        {receipts.map(({ kind, data }) => (
          <li class="receipt">
            <div>
              <strong>{sentence(kind)}</strong>
              {Object.entries(data).map(([name, value]) => (
                <p key={name} class="muted">
                  {sentence(name)}: {typeof value === "string" ? value : JSON.stringify(value)}
                </p>
              ))}
            </div>
            <ScopeTag of={run} />
          </li>
        ))}
      </ul>
      <Sources sources={sources.slice(0, SOURCES_SHOWN)} />
      {sources.length > SOURCES_SHOWN && (
        <details>
          <summary class="muted fine">More sources ({sources.length - SOURCES_SHOWN})</summary>
          <Sources sources={sources.slice(SOURCES_SHOWN)} />
        </details>
      )}
    </>
  );
}

export function Answer({
  response,
  output,
  unverified,
  error,
}: Pick<Run, "response" | "output" | "unverified" | "error">) {
  return (
    <>
      {output === undefined || typeof output === "string" ? (
        response && <Markdown text={output ?? response} />
      ) : (
        <Snippet label="Answer" text={JSON.stringify(output, null, 2)} />
      )}
      <Problem error={error} />
      {unverified.length > 0 && (
        <Notice tone="warn">Nothing backs these, so check them: {unverified.join(", ")}</Notice>
      )}
    </>
  );
}

const OTHER_PLACES: Record<string, string> = { "attachment:": "Attached file", "knowledge:": "Knowledge" };

function placeOf(address: string): string | undefined {
  const url = URL.parse(address) ?? undefined;
  return url && (OTHER_PLACES[url.protocol] ?? url.hostname);
}

function Sources({ sources }: Pick<Run, "sources">) {
  if (sources.length === 0) return null;
  return (
    <ul class="sources" aria-label="Sources">
      {sources.map(({ url, title, read }) => (
        <li key={url}>
          <OutsideLink class="source" href={url}>
            <span>{title || url}</span>
            <small class="muted">
              {read && <Badge value="read" tone="good" />}
              {placeOf(url)}
            </small>
          </OutsideLink>
        </li>
      ))}
    </ul>
  );
}
