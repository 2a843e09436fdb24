// What a later task may do, on pages that do not know what the agency's `allow` means.
import { Select } from "./fields.tsx";
import type { Fields, Values } from "./form-state.ts";
import { useParts } from "./parts.tsx";

const CHOICES = [
  ["", "What the usual limits allow"],
  ["limited", "Only what I allow below"],
] as const;

/** Its `allow` is null until its owner sets limits. */
const allowOf = (record: object | undefined): object | null =>
  (record && Reflect.get(record, "allow")) ?? null;

/** The `allow` of a record such as a schedule: in words, and as a part of its form. */
export function useAllow(record?: object) {
  const part = useParts().find(({ allow }) => allow)?.allow;
  const saved = allowOf(record);
  const values: Values = { ...part?.values(saved ?? {}), allow: saved ? "limited" : "" };
  return {
    words: saved && part?.words(saved),
    values,
    /** What to send. It is undefined if the user has changed none of it. */
    read: (fields: Fields) =>
      fields("allow") && Object.keys(values).some((name) => fields.changed(name) !== undefined)
        ? part?.read(fields)
        : undefined,
    controls: (fields: Fields) =>
      part && (
        <>
          <Select name="allow" label="What it may do" options={CHOICES} />
          {fields.checked("allow") && <part.Controls />}
        </>
      ),
  };
}
