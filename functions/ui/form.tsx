import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { isCard } from "./card.ts";
import { onFirstClick } from "./controls.tsx";
import { Dialog } from "./dialog.tsx";
import { useDraft } from "./drafts.ts";
import { type Fields, FormContext, type FormOptions, Overtaken, useFormState } from "./form-state.ts";
import { inWords, type Refusal, refusalsIn } from "./refusals.ts";
import { Notice } from "./states.tsx";
import { useSubmission } from "./submission.ts";

export interface FormProps<Result> extends FormOptions<Result> {
  submit: string;
  danger?: boolean;
  /** Draws what came of it. In a dialog this takes the form's place. */
  result?(result: Result): ComponentChildren;
  /** The first press shows what this resolves to, and only the second submits. An edit starts again. */
  preview?(fields: Fields): Promise<ComponentChildren>;
  /** With this the form has a Cancel button, and it is called after a submission too. */
  onClose?(): void;
  /** A function can show fields that depend on others. */
  children?: ComponentChildren | ((fields: Fields) => ComponentChildren);
}

const UNANSWERED =
  "It is not known whether this arrived. You can send it again, and it will be done only once.";

/** A form under another draft's name is another form, so a submission under way never reads its values. */
export const Form = <Result,>(props: FormProps<Result>) => <OneForm key={props.draft} {...props} />;

function OneForm<Result>(props: FormProps<Result>) {
  const { submit, danger, result, preview, onClose, children } = props;
  const state = useFormState(props);
  const [element, setElement] = useState<HTMLFormElement | null>(null);
  const [invalid, setInvalid] = useState<Refusal[]>([]);
  const contents = JSON.stringify(state.texts);
  const look = useSubmission(async () => ({ contents, shown: await preview?.(state.fields) }), {
    changes: false,
  });
  const previewed = look.done?.result.contents === contents ? look.done.result : undefined;
  const mustPreview = preview && !previewed && !state.unanswered;
  const error = state.error ?? look.error;
  const { problems, others } = placed(invalid.length ? invalid : refusalsOf(error), element);

  useBringIntoView(element, [error, invalid, previewed]);
  useEffect(() => void (state.done && !result && onClose?.()), [state.done]);
  // An outcome that has been seen is not shown again on the next visit.
  useLayoutEffect(() => (state.done ? state.dismiss : undefined), [state.done]);

  function startAgain() {
    setInvalid([]);
    state.dismiss();
    look.dismiss();
  }
  async function send(event: Event & { currentTarget: HTMLFormElement }) {
    event.preventDefault();
    const refused = invalidIn(event.currentTarget);
    setInvalid(refused);
    state.dismiss();
    if (refused.length) return;
    if (mustPreview) await look.run();
    else if (await state.submit(event.currentTarget)) look.dismiss();
  }
  function cancel() {
    state.discard();
    onClose?.();
  }

  const outcome = state.done && result && <div role="status">{result(state.done.result)}</div>;
  if (outcome && onClose) return <Outcome onClose={onClose}>{outcome}</Outcome>;
  return (
    <form class="form" noValidate ref={setElement} onInput={startAgain} onSubmit={send}>
      <FormContext.Provider value={{ texts: state.texts, set: state.set, problems }}>
        {typeof children === "function" ? children(state.fields) : children}
      </FormContext.Provider>
      <div class="form reply">
        {previewed && <div role="status">{previewed.shown}</div>}
        {others && <Notice tone="bad">{others}</Notice>}
        {state.unanswered && props.draft && <Notice tone="warn">{UNANSWERED}</Notice>}
      </div>
      <div class="row end">
        <span class="up" role="status">
          {state.done && !result && "Saved"}
        </span>
        {onClose && (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        )}
        <button
          type="submit"
          class={danger ? "danger" : "primary"}
          aria-busy={state.busy || look.busy}
          onClick={(event) => event.detail > 1 && event.preventDefault()}
        >
          {mustPreview ? "Preview" : submit}
        </button>
      </div>
      {outcome}
    </form>
  );
}

/** After a press, goes to the first field that was refused, or else to what the form has to say. */
function useBringIntoView(form: HTMLFormElement | null, news: unknown[]): void {
  useLayoutEffect(() => {
    const refused = form?.querySelector<HTMLElement>("[aria-invalid=true]");
    if (refused) refused.focus();
    else if (form?.contains(document.activeElement))
      form.querySelector(".reply > *")?.scrollIntoView({ block: "nearest" });
  }, news);
}

function Outcome({ onClose, children }: { onClose(): void; children: ComponentChildren }) {
  const close = useRef<HTMLButtonElement>(null);
  useLayoutEffect(() => close.current?.focus(), []);
  return (
    <div class="form">
      {children}
      <div class="row end">
        <button type="button" ref={close} onClick={onFirstClick(onClose)}>
          Close
        </button>
      </div>
    </div>
  );
}

/** What can be found wrong before anything is sent, such as a required field that is blank. */
function invalidIn(form: HTMLFormElement): Refusal[] {
  return [...form.querySelectorAll<HTMLInputElement>("[name]")].flatMap((control) => {
    const { name: field, required, value, validity, title, validationMessage } = control;
    if (required && !value.trim() && !validity.badInput) return { field, text: "Fill this in." };
    return validationMessage ? { field, text: (validity.patternMismatch && title) || validationMessage } : [];
  });
}

function refusalsOf(error: Error | undefined): Refusal[] {
  if (!(error instanceof Overtaken)) return error ? refusalsIn(error.message) : [];
  return Object.entries(error.newer).map(([field, text]) => ({
    field,
    text: `${error.message} Save again to replace it. It is now ${text ? `“${text}”` : "empty"}.`,
  }));
}

/** Puts each refusal beside its field, if the form has that field. */
function placed(refusals: Refusal[], form: HTMLFormElement | null) {
  const hasField = ({ field = "" }: Refusal) =>
    form?.querySelector(`[name="${CSS.escape(field)}"][aria-invalid]`);
  return {
    problems: Object.fromEntries(refusals.filter(hasField).map(({ field, text }) => [field, text])),
    others: inWords(refusals.filter((refusal) => !hasField(refusal))),
  };
}

interface Opener {
  label: ComponentChildren;
  title: string;
  kind?: string;
  /** The scope, such as an account, that the dialog names as the one it acts on. */
  scope?: string | undefined;
}

/** A button that opens a form in a dialog. With a `draft` name, the dialog is still open after a reload. */
export function FormButton<Result>(props: Omit<FormProps<Result>, "onClose"> & Opener) {
  const [open, setOpen] = useDraft<true>(props.draft && `open ${props.draft}`);
  const close = () => setOpen(undefined);
  if (isCard()) return null;
  return (
    <>
      <button type="button" class={props.kind} onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {open && (
        <Dialog title={props.title} scope={props.scope} onClose={close}>
          <Form {...props} onClose={close} />
        </Dialog>
      )}
    </>
  );
}
