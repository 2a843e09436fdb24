// What a panel shows while it is loading, empty or broken.
import type { ComponentChildren } from "preact";
import type { Loading, Paged } from "./data.ts";
import { Icon, type IconName, Logo } from "./icon.tsx";
import { inWords, refusalsIn } from "./refusals.ts";
import { useSubmission } from "./submission.ts";

export function Notice(props: {
  tone: "bad" | "warn";
  children: ComponentChildren;
  action?: ComponentChildren;
}) {
  return (
    <div class={`notice ${props.tone}`} role={props.tone === "bad" ? "alert" : "note"}>
      <Icon name="alert" />
      <div>{props.children}</div>
      {props.action}
    </div>
  );
}

export function Problem({
  error,
  retry,
}: {
  error: { message: string } | null | undefined;
  retry?: () => void;
}) {
  if (!error) return null;
  const action = retry && (
    <button type="button" class="small" onClick={retry}>
      Try again
    </button>
  );
  return (
    <Notice tone="bad" action={action}>
      {inWords(refusalsIn(error.message))}
    </Notice>
  );
}

export function Empty(props: { icon: IconName; title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <Icon name={props.icon} />
      <strong>{props.title}</strong>
      <p class="muted">{props.children}</p>
    </div>
  );
}

const Skeleton = () => (
  <div class="skeleton" role="status" aria-label="Loading">
    <span />
    <span />
    <span />
  </div>
);

export function Loaded<Data>(props: { from: Loading<Data>; children(data: Data): ComponentChildren }) {
  const { data, error, reload } = props.from;
  return (
    <>
      <Problem error={error} retry={reload} />
      {data === undefined ? !error && <Skeleton /> : props.children(data)}
    </>
  );
}

export function More({ of, label = "Show more" }: { of: Paged<unknown>; label?: string }) {
  const { run, busy } = useSubmission(async () => of.more?.(), { changes: false });
  if (!of.more) return null;
  return (
    <div class="more">
      <button type="button" class="quiet" aria-busy={busy} onClick={() => run()}>
        {label}
      </button>
    </div>
  );
}

/** The whole window, before there is anything to draw. */
export function Waiting({ error, retry }: { error: Error | undefined; retry(): void }) {
  return (
    <main class="waiting">
      <Logo />
      {error ? (
        <Problem error={error} retry={retry} />
      ) : (
        <span class="spinner" role="status" aria-label="Loading" />
      )}
    </main>
  );
}
