import { Agent, Badge, duration, useAgentColour } from "bullpen-agency/dashboard";
import { useMemo, useState } from "preact/hooks";
import type { TracedTask } from "./client.ts";
import { type Span, spansOf } from "./spans.ts";

const TICKS = [0, 0.25, 0.5, 0.75, 1];

export function Timeline({ tasks }: { tasks: readonly TracedTask[] }) {
  const spans = useMemo(() => spansOf(tasks), [tasks]);
  const startMs = Math.min(...spans.map((span) => span.startMs));
  const endMs = Math.max(
    startMs + 1,
    ...spans.map((span) => span.endMs ?? Math.max(span.startMs, Date.now())),
  );
  return (
    <div class="timeline">
      <div class="span-row axis" aria-hidden="true">
        <span />
        <span class="ticks">
          {TICKS.map((tick) => (
            <span key={tick}>{tick ? duration((endMs - startMs) * tick) : "0"}</span>
          ))}
        </span>
        <span />
      </div>
      {spans.map((span) => (
        <Row key={span.key} span={span} startMs={startMs} endMs={endMs} />
      ))}
    </div>
  );
}

function Row({ span, startMs, endMs }: { span: Span; startMs: number; endMs: number }) {
  const [open, setOpen] = useState(false);
  const colour = useAgentColour()(span.agent);
  const share = (ms: number) => `${(ms / (endMs - startMs)) * 100}%`;
  const lengthMs = (span.endMs ?? endMs) - span.startMs;
  return (
    <details class={`span ${span.kind} ${colour}`} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="span-row">
        <span class="span-name" style={{ "--depth": span.depth }}>
          {span.kind === "task" ? <Agent name={span.name} /> : <code>{span.name}</code>}
          {span.failed && span.kind !== "retry" && <Badge value="failed" />}
          <span class="muted clipped">{span.gist}</span>
        </span>
        <span class="track">
          <span
            class={span.failed ? "bar failed" : "bar"}
            style={{ left: share(span.startMs - startMs), width: share(lengthMs) }}
          />
        </span>
        <span class="number muted">{span.endMs ? duration(lengthMs) : "running"}</span>
      </summary>
      {open && (
        <dl class="span-details">
          {Object.entries(span.details()).map(
            ([label, text]) =>
              text && (
                <div key={label}>
                  <dt>{label}</dt>
                  <dd>
                    <pre>{text}</pre>
                  </dd>
                </div>
              ),
          )}
        </dl>
      )}
    </details>
  );
}
