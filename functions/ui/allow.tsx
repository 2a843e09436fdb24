// What a later task may do, on pages that do not know what the agency's `allow` means.
import type { ComponentType } from "preact";
import { Select } from "./fields.tsx";
import type { Fields, Values } from "./form-state.ts";
import { useParts } from "./parts.tsx";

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
        <Controls isLimited={fields.checked("allow")} isSaved={saved !== null} Limits={part.Controls} />
      ),
  };
}

function Controls({
  isLimited,
  isSaved,
  Limits,
}: {
  isLimited: boolean;
  isSaved: boolean;
  Limits: ComponentType;
}) {
  const limited = ["limited", "Only what I allow below"] as const;
  // An action takes a missing `allow` as no change, so saved limits can be widened but not removed.
  const options = isSaved ? [limited] : [["", "What the usual limits allow"] as const, limited];
  return (
    <>
      <Select name="allow" label="What it may do" options={options} />
      {isLimited && <Limits />}
    </>
  );
}
