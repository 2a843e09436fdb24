import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { moment, priceTime, sentence } from "./format.ts";
import { useScope, useSession } from "./session.ts";

interface Titled {
  title: string;
  about?: ComponentChildren;
  actions?: ComponentChildren;
  children?: ComponentChildren;
}

function Heading({ about, actions, children }: Omit<Titled, "title">) {
  return (
    <header class="heading">
      <div>
        {children}
        {about && <p class="muted">{about}</p>}
      </div>
      {actions && <div class="row">{actions}</div>}
    </header>
  );
}

export function Page({ title, about, actions, children, kind = "" }: Titled & { kind?: string }) {
  const { name } = useSession().agency;
  useEffect(() => {
    document.title = `${title} · ${name}`;
  }, [title, name]);
  return (
    <div class={`page ${kind}`}>
      <Heading about={about} actions={actions}>
        <h1>{title}</h1>
      </Heading>
      {children}
    </div>
  );
}

export function Card({ title, about, actions, children }: Titled) {
  return (
    <section class="card" aria-label={title}>
      <Heading about={about} actions={actions}>
        <h2>{title}</h2>
      </Heading>
      {children}
    </section>
  );
}

export function Stat(props: { label: string; value: string; tone?: string; note?: ComponentChildren }) {
  return (
    <div class="stat">
      <dt>{props.label}</dt>
      <dd class={`figure ${props.tone ?? ""}`}>{props.value}</dd>
      {props.note && <dd class="muted">{props.note}</dd>}
    </div>
  );
}

const TONES: Record<string, string> = {
  completed: "good",
  active: "good",
  delivered: "good",
  pending: "busy",
  stopped: "bad",
  failed: "bad",
  rejected: "bad",
  running: "busy",
  queued: "busy",
  open: "busy",
  awaiting_approval: "warn",
};

/** A status, in the colour that goes with it. */
export function Badge({ value, tone = TONES[value] }: { value: string; tone?: string }) {
  return <span class={`badge ${tone ?? ""}`}>{sentence(value)}</span>;
}

/** A time in the reader's zone, or in `zone`. The time of a price, which may be just a date, takes `ofPrice`. */
export const Time = ({
  iso,
  zone,
  ofPrice,
}: {
  iso: string;
  zone?: string | undefined;
  ofPrice?: boolean;
}) => <time dateTime={iso}>{ofPrice ? priceTime(iso) : moment(iso, zone)}</time>;

/** Says which scope, such as which account, something belongs to. It draws nothing in an agency without one. */
export function ScopeTag(props: { of?: object; name?: string | undefined }) {
  const scope = useScope();
  const name = props.of ? scope.of(props.of) : props.name;
  return name ? <span class="badge scope">{`${sentence(scope.noun ?? "for")}: ${name}`}</span> : null;
}

const AGENT_COLOURS = 5;

/** The class that gives an agent its colour, the same on every page. */
export function useAgentColour(): (name: string) => string {
  const { agents } = useSession().agency;
  return (name) =>
    `agent-${
      Math.max(
        0,
        agents.findIndex((agent) => agent.name === name),
      ) % AGENT_COLOURS
    }`;
}

export function Agent({ name }: { name: string }) {
  return (
    <span class={`agent ${useAgentColour()(name)}`}>
      <span class="avatar" aria-hidden="true">
        {name.charAt(0)}
      </span>
      {name}
    </span>
  );
}

/** A picture of a figure that stands beside it in words. */
export const ShareBar = ({ share, tone = "" }: { share: number; tone?: string }) => (
  <span class={`meter ${tone}`} aria-hidden="true">
    <span style={{ width: `${Math.min(1, share) * 100}%` }} />
  </span>
);
