// A verified figure goes to other tasks as a note that keeps what it is about, so that they cannot misuse it either.
import { type Evidence, z } from "../../lib.ts";
import type { About, Fact } from "./facts.ts";
import { partsOf } from "./records.ts";
import type { Subjects } from "./subjects.ts";
import { labelOf, wordingOf } from "./terms.ts";
import { STANDINGS } from "./times.ts";

const MAX_SUBJECTS = 3;
const MAX_TERMS = 5;

/** The names are short because a thread keeps only so many characters of notes. */
const noteSchema = z.object({
  is: z.number(),
  unit: z.enum(["money", "percent", "count", "number"]),
  of: z.array(z.object({ symbol: z.string().optional(), name: z.string().optional() })).default([]),
  as: z.array(z.string()).default([]),
  by: z.string().optional(),
  was: z.enum(STANDINGS).optional(),
  date: z.string().optional(),
  period: z.enum(["quarter", "months", "year", "other"]).optional(),
  old: z.boolean().optional(),
  sign: z.number().optional(),
  in: z.string().optional(),
});

export function noteOf(fact: About & Pick<Fact, "value" | "unit" | "currency">, subjects: Subjects): string {
  const { measures, wording, standing, date, period, isOutdated, sign, currency, subjects: all } = fact;
  const named = (subject: string) =>
    subject === subject.toLowerCase()
      ? { name: subject }
      : { symbol: subject, name: subjects.nameOf(subject)?.split(" ", 2).join(" ") };
  const unique = [...new Set(all)];
  return JSON.stringify({
    is: Number(fact.value.toPrecision(12)),
    unit: fact.unit,
    of: unique.length && unique.length <= MAX_SUBJECTS ? unique.map(named) : undefined,
    as: measures.length ? measures : undefined,
    by: labelOf(wording).slice(-MAX_TERMS).join(" ") || undefined,
    was: standing,
    date,
    period,
    old: isOutdated || undefined,
    sign: sign || undefined,
    in: currency,
  } satisfies z.input<typeof noteSchema>);
}

/** Undefined for a link, or for the bare figures that older releases stored. Those are read as prose. */
export function factInNote(source: Evidence, subjects: Subjects): Fact | undefined {
  const note = source.from === "verified" && noteSchema.safeParse(partsOf(source)[0]).data;
  if (!note) return undefined;
  const { date, period, sign } = note;
  const about = {
    subjects: note.of.map(({ symbol, name = "" }) => symbol ?? subjects.addThing(name)),
    wording: wordingOf({ own: note.by?.split(" ") }),
    ...{ measures: note.as, standing: note.was, date, period, sign, isOutdated: note.old },
  };
  return { value: note.is, unit: note.unit, currency: note.in, scales: [1], source, about: () => about };
}
