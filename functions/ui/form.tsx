import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useSubmission } from "./data.ts";
import { Dialog } from "./dialog.tsx";
import { Problem } from "./states.tsx";

/** The trimmed text of a form's field, by its name. */
export type Fields = (name: string) => string;

export interface FormProps {
  submit: string;
  danger?: boolean;
  onSubmit(fields: Fields, requestId: string): Promise<unknown>;
  /** With this the form has a Cancel button, and it is called after a submission too. */
  onClose?(): void;
  children?: ComponentChildren;
}

export function Form({ submit, danger, onSubmit, onClose, children }: FormProps) {
  const [saved, setSaved] = useState(false);
  const { run, busy, error } = useSubmission((requestId, data: FormData) =>
    onSubmit((name) => String(data.get(name) ?? "").trim(), requestId),
  );
  return (
    <form
      class="form"
      onInput={() => setSaved(false)}
      onSubmit={async (event) => {
        event.preventDefault();
        const worked = await run(new FormData(event.currentTarget));
        setSaved(worked);
        if (worked) onClose?.();
      }}
    >
      {children}
      <Problem error={error} />
      <div class="row end">
        <span class="up" role="status">
          {saved && "Saved"}
        </span>
        {onClose && (
          <button type="button" onClick={onClose}>
            Cancel
          </button>
        )}
        <button type="submit" class={danger ? "danger" : "primary"} aria-busy={busy}>
          {submit}
        </button>
      </div>
    </form>
  );
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: ComponentChildren;
}) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small class="muted">{hint}</small>}
    </label>
  );
}

export function Check(props: { name: string; checked?: boolean; children: ComponentChildren }) {
  return (
    <label class="check">
      <input type="checkbox" name={props.name} defaultChecked={props.checked} />
      {props.children}
    </label>
  );
}

export const DollarsInput = (props: { name: string; value?: string | undefined; required?: boolean }) => (
  <input
    name={props.name}
    type="number"
    min="0"
    step="0.01"
    inputMode="decimal"
    defaultValue={props.value}
    required={props.required}
  />
);

/** A button that opens a form in a dialog. */
export function FormButton(
  props: Omit<FormProps, "onClose"> & { label: ComponentChildren; title: string; kind?: string },
) {
  const [open, setOpen] = useState(false);
  const close = () => setOpen(false);
  return (
    <>
      <button type="button" class={props.kind} onClick={() => setOpen(true)}>
        {props.label}
      </button>
      {open && (
        <Dialog title={props.title} onClose={close}>
          <Form {...props} onClose={close} />
        </Dialog>
      )}
    </>
  );
}
