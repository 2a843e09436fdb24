// A form's controls. Each takes its value from the form around it, and shows its own refusal.
import type { ComponentChildren, InputHTMLAttributes, TextareaHTMLAttributes } from "preact";
import { useContext, useId } from "preact/hooks";
import { FormContext } from "./form-state.ts";

/** A field's text and a way to replace it, for a control of your own, such as one that reads a file. */
export function useField(name: string): [string, (text: string) => void] {
  const { texts, set } = useContext(FormContext);
  return [texts[name] ?? "", (text) => set(name, text)];
}

interface Labelled {
  /** The name of the action's input, so that a refusal of it shows here. */
  name: string;
  label: string;
  hint?: ComponentChildren;
}

function useControl({ name, label, hint }: Labelled, isSecret = false) {
  const { texts, set, problems } = useContext(FormContext);
  const id = useId();
  const problem = problems[name];
  return {
    attributes: {
      id,
      name,
      value: texts[name] ?? "",
      "aria-invalid": problem !== undefined,
      "aria-describedby": `${id}-notes`,
      onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
        set(name, currentTarget.value, isSecret),
    },
    labelled: (control: ComponentChildren) => (
      <div class="field">
        <label for={id}>{label}</label>
        {control}
        <Notes id={`${id}-notes`} hint={hint} problem={problem} />
      </div>
    ),
  };
}

const Notes = ({
  id,
  hint,
  problem,
}: {
  id?: string;
  hint?: ComponentChildren;
  problem: string | undefined;
}) => (
  <div class="notes" id={id}>
    {problem && (
      <small class="down verbatim" role="alert">
        {problem}
      </small>
    )}
    {hint && <small class="muted">{hint}</small>}
  </div>
);

type InputProps = Labelled &
  Omit<InputHTMLAttributes<HTMLInputElement>, keyof Labelled | "role"> & { list?: string };

/** What is typed into one of `type="password"` is never stored, and leaves the form when it is saved. */
export function Input({ label, hint, ...rest }: InputProps) {
  const { attributes, labelled } = useControl({ name: rest.name, label, hint }, rest.type === "password");
  return labelled(<input autocomplete="off" {...(rest as object)} {...attributes} />);
}

export const Dollars = (props: InputProps) => (
  <Input type="number" min="0" step="0.01" inputMode="decimal" {...props} />
);

export function TextArea({ label, hint, ...rest }: Labelled & TextareaHTMLAttributes<HTMLTextAreaElement>) {
  const { attributes, labelled } = useControl({ name: rest.name, label, hint });
  return labelled(<textarea {...rest} {...attributes} />);
}

/** Each option is a value, or a value and its words. Give the form a value for it. */
export function Select({
  options,
  ...field
}: Labelled & { options: readonly (string | readonly [string, string])[] }) {
  const { attributes, labelled } = useControl(field);
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return labelled(
    <select {...attributes}>
      {pairs.map(([value, words]) => (
        <option key={value} value={value}>
          {words}
        </option>
      ))}
    </select>,
  );
}

export function Check({ name, children }: { name: string; children: ComponentChildren }) {
  const { texts, set, problems } = useContext(FormContext);
  return (
    <div class="field">
      <label class="check">
        <input
          type="checkbox"
          name={name}
          checked={Boolean(texts[name])}
          aria-invalid={name in problems}
          onInput={(event) => set(name, event.currentTarget.checked ? "on" : "")}
        />
        {children}
      </label>
      <Notes problem={problems[name]} />
    </div>
  );
}

/** Labels a control that keeps its own value, such as a filter or a file chooser. */
export function Field(props: { label: string; hint?: string; children: ComponentChildren }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{props.label}</span>
      {props.children}
      {props.hint && <small class="muted">{props.hint}</small>}
    </label>
  );
}
