import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { events } from "./api.ts";
import { isCard } from "./card.ts";
import { Dialog } from "./dialog.tsx";
import { Icon } from "./icon.tsx";
import { Problem } from "./states.tsx";
import { useSubmission } from "./submission.ts";

/** The second half of a double click would repeat the job, or land on the next row's button as it moves up. */
export const onFirstClick = (act: () => unknown) => (event: MouseEvent) => void (event.detail <= 1 && act());

/** Says what came of something, at the foot of whichever page is open. */
export const tell = (outcome: string) =>
  events.dispatchEvent(new CustomEvent("job-done", { detail: outcome }));

/** A button that does one thing. Its failure or `outcome` shows elsewhere, since the button may be gone by then. */
export function JobButton<Result>(props: {
  kind?: string;
  job(requestId: string): Promise<Result>;
  outcome?(result: Result): string;
  /** Under this name, an unanswered request outlives the page. */
  draft?: string;
  children: ComponentChildren;
}) {
  const { run, busy } = useSubmission(
    (requestId) =>
      props.job(requestId).then(
        (result) => props.outcome && tell(props.outcome(result)),
        (error) => {
          events.dispatchEvent(new ErrorEvent("job-failed", { error }));
          throw error;
        },
      ),
    { draft: props.draft },
  );
  if (isCard()) return null;
  return (
    <button type="button" class={props.kind} aria-busy={busy} onClick={onFirstClick(run)}>
      {props.children}
    </button>
  );
}

const OUTCOME_SHOWN_MS = 12_000;

export function JobOutcome() {
  const [told, setTold] = useState<CustomEvent<string>>();
  useLayoutEffect(() => {
    const show = (event: Event) => setTold(event as CustomEvent);
    const timer = told && setTimeout(() => setTold(undefined), OUTCOME_SHOWN_MS);
    events.addEventListener("job-done", show);
    return () => {
      clearTimeout(timer);
      events.removeEventListener("job-done", show);
    };
  }, [told]);
  return (
    <div role="status">
      {told && (
        <div class="toast">
          {told.detail}
          <button type="button" class="quiet small" aria-label="Dismiss" onClick={() => setTold(undefined)}>
            <Icon name="close" />
          </button>
        </div>
      )}
    </div>
  );
}

export function JobFailure() {
  const [error, setError] = useState<Error>();
  useLayoutEffect(() => {
    const show = (event: Event) => setError((event as ErrorEvent).error);
    events.addEventListener("job-failed", show);
    return () => events.removeEventListener("job-failed", show);
  }, []);
  const close = () => setError(undefined);
  return (
    error && (
      <Dialog title="That did not work" onClose={close}>
        <Problem error={error} />
        <div class="row end">
          <button type="button" onClick={close}>
            Close
          </button>
        </div>
      </Dialog>
    )
  );
}

export function Choice<Value extends string>(props: {
  label: string;
  options: readonly Value[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
}) {
  return (
    <fieldset class="choice" aria-label={props.label}>
      {props.options.map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === props.value}
          onClick={() => props.onChange(option)}
        >
          {option}
        </button>
      ))}
    </fieldset>
  );
}

/** Text to paste somewhere else. */
export function Snippet({ label, text }: { label: string; text: string }) {
  const [outcome, setOutcome] = useState<string>();
  const block = useRef<HTMLPreElement>(null);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // There is no clipboard over plain HTTP, but the user can still copy a selection.
      if (block.current) getSelection()?.selectAllChildren(block.current);
      setOutcome("Selected");
    }
  }
  return (
    <figure class="snippet">
      <figcaption>
        {label}
        <button
          type="button"
          class="quiet small"
          aria-live="polite"
          onClick={copy}
          onBlur={() => setOutcome(undefined)}
        >
          <Icon name={outcome ? "check" : "copy"} />
          {outcome ?? "Copy"}
        </button>
      </figcaption>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre ref={block} tabIndex={0}>
        {text}
      </pre>
    </figure>
  );
}
