import { Markdown, Notice, OutsideLink, Problem, Slot, sentence } from "bullpen-agency/dashboard";
import type { Task } from "./client.ts";

const SOURCES_SHOWN = 4;

/** A task's answer, and under it what its tools recorded: receipts and sources. */
export function Outcome({ task }: { task: Task }) {
  const { response, receipts, sources, unverified } = task;
  return (
    <>
      {response && <Markdown text={response} />}
      <Problem error={task.error} />
      {task.status === "cancelled" && <p class="muted">Stopped.</p>}
      {unverified.length > 0 && (
        <Notice tone="warn">Nothing backs these, so check them: {unverified.join(", ")}</Notice>
      )}
      <ul class="receipts" aria-label="Receipts">
        <Slot name="Receipts" task={task} />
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

function Sources({ sources }: Pick<Task, "sources">) {
  if (sources.length === 0) return null;
  return (
    <ul class="sources" aria-label="Sources">
      {sources.map(({ url, title }) => (
        <li key={url}>
          <OutsideLink class="source" href={url}>
            <span>{title || url}</span>
            <small class="muted">{URL.canParse(url) && new URL(url).hostname}</small>
          </OutsideLink>
        </li>
      ))}
    </ul>
  );
}
