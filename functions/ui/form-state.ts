// What a form holds: the saved values, and over them only what the user has changed.
import { createContext } from "preact";
import { useRef, useState } from "preact/hooks";
import { announceChange } from "./data.ts";
import { useDraft } from "./drafts.ts";
import { useSubmission } from "./submission.ts";

export type Values = Readonly<Record<string, string | number | boolean | null | undefined>>;
type Texts = Record<string, string>;

/** Gives the trimmed text of a form's field, by its name. */
export interface Fields {
  (name: string): string;
  /** The same, or undefined if the user has left the field as it was. */
  changed(name: string): string | undefined;
  checked(name: string): boolean;
  /** Whether a box is ticked, or undefined if the user has left it as it was. */
  toggled(name: string): boolean | undefined;
}

export interface FormOptions<Result> {
  /** Under this name, edits and an unanswered request outlive the page. Name what it acts on: `rules ${account}`. */
  draft?: string | undefined;
  /** What is saved now. A field that the user has not changed follows it. */
  values?: Values | undefined;
  /** What the fields of something new start with. */
  initial?: Values | undefined;
  onSubmit(fields: Fields, requestId: string): Promise<Result>;
}

/** `over` is the saved value that the user set out to replace. */
type Edits = Record<string, { text: string; over: string }>;

const textOf = (value: Values[string]) =>
  value === true ? "on" : value === false ? "" : String(value ?? "");

/** An action may store "500" as "500.00". */
const isSame = (typed: string, saved: string) =>
  typed.trim() === saved || (typed !== "" && saved !== "" && Number(typed) === Number(saved));

function fieldsOf(texts: Texts, changed: string[]): Fields {
  const text = (name: string) => (texts[name] ?? "").trim();
  return Object.assign(text, {
    changed: (name: string) => (changed.includes(name) ? text(name) : undefined),
    checked: (name: string) => text(name) !== "",
    toggled: (name: string) => (changed.includes(name) ? text(name) !== "" : undefined),
  });
}

function useEdits({ draft, values, initial }: Omit<FormOptions<unknown>, "onSubmit">) {
  const [edits, setEdits, editsNow] = useDraft<Edits>(draft && `edits ${draft}`);
  const [secrets, setSecrets] = useState<Texts>({});
  const latest = useRef<Values>({});
  latest.current = { ...initial, ...values };
  const saved = (name: string) => textOf(latest.current[name]);
  const texts: Texts = {};
  for (const name in latest.current) texts[name] = saved(name);
  for (const [name, { text }] of Object.entries(edits ?? {})) texts[name] = text;

  return {
    texts: { ...texts, ...secrets },
    changed: [...Object.keys(edits ?? {}), ...Object.keys(secrets).filter((name) => secrets[name])],
    secrets,
    saved,
    set(name: string, text: string, isSecret = false) {
      if (isSecret) return setSecrets((last) => ({ ...last, [name]: text }));
      const { [name]: earlier, ...others } = editsNow() ?? {};
      setEdits(
        text === saved(name) ? others : { ...others, [name]: { text, over: earlier?.over ?? saved(name) } },
      );
    },
    /** The fields that someone else has saved since the user began on them. Each is reported once. */
    takeOvertaken(): Texts {
      const all = Object.entries(editsNow() ?? {});
      setEdits(Object.fromEntries(all.map(([name, { text }]) => [name, { text, over: saved(name) }])));
      const overtaken = all.filter(
        ([name, { text, over }]) => over !== saved(name) && !isSame(text, saved(name)),
      );
      return Object.fromEntries(overtaken.map(([name]) => [name, saved(name)]));
    },
    /** With `sent`, what was typed into a saved thing's form since then stays. */
    clear(sent?: Texts) {
      const later = Object.entries(editsNow() ?? {})
        .filter(([name, { text }]) => values && sent?.[name] !== undefined && sent[name] !== text)
        .map(([name, { text }]) => [name, { text, over: saved(name) }]);
      setEdits(later.length ? Object.fromEntries(later) : undefined);
      setSecrets({});
    },
  };
}

/** Stops a save that would replace a value which the user has not seen. */
export class Overtaken extends Error {
  readonly newer: Texts;

  constructor(newer: Texts) {
    super("This was changed elsewhere while you were editing it.");
    this.newer = newer;
  }
}

/** Waits until the page shows what is saved now. */
const refreshed = () => announceChange().then(() => new Promise((resolve) => setTimeout(resolve)));

export function useFormState<Result>(options: FormOptions<Result>) {
  const { draft, values, onSubmit } = options;
  const edits = useEdits(options);
  const submission = useSubmission(
    async (requestId, shown: Texts, changed: string[]) => {
      if (values) {
        await refreshed();
        const newer = edits.takeOvertaken();
        if (Object.keys(newer).length) throw new Overtaken(newer);
      }
      const untouched = Object.keys(shown).filter(
        (name) => values && name in values && !changed.includes(name),
      );
      const newest = Object.fromEntries(untouched.map((name) => [name, edits.saved(name)]));
      const result = await onSubmit(fieldsOf({ ...shown, ...newest, ...edits.secrets }, changed), requestId);
      if (values) await refreshed();
      edits.clear(shown);
      return result;
    },
    { draft, changes: !values },
  );
  return {
    ...submission,
    texts: edits.texts,
    fields: fieldsOf(edits.texts, edits.changed),
    set: edits.set,
    /** Sends the fields that are on show. Secrets stay out of the arguments, since those are stored. */
    submit(form: HTMLFormElement) {
      const controls = [...form.querySelectorAll<HTMLInputElement>("[name]")];
      const data = new FormData(form);
      const names = controls
        .filter(({ type }) => type !== "password" && type !== "file")
        .map(({ name }) => name);
      return submission.run(
        Object.fromEntries(names.map((name) => [name, String(data.get(name) ?? "")])),
        edits.changed.filter((name) => controls.some((control) => control.name === name)),
      );
    },
    discard() {
      edits.clear();
      submission.dismiss();
    },
  };
}

export interface FormView {
  texts: Texts;
  set(name: string, text: string, isSecret?: boolean): void;
  /** A sentence for each field that was refused. */
  problems: Texts;
}

export const FormContext = createContext<FormView>({ texts: {}, set() {}, problems: {} });
