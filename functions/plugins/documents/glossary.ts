/** What the ranking may know about a field. Phrases are matched without regard to case or endings. */
export interface Glossary {
  /** Parts that the field's documents have, by name, such as a standard table. */
  parts: Readonly<Record<string, Part>>;
  terms: readonly Term[];
  /** Words that the field's questions use for how to answer, and not for what to find. They count for little. */
  asides: readonly string[];
}

export interface Part {
  /** What questions call it. */
  asked: readonly string[];
  /** Its usual headings. */
  titles: readonly string[];
  /** What its lines usually start with. The more of them a section has, the surer it is this part. */
  lines: readonly string[];
}

export interface Term {
  /** What questions call it. */
  asked: readonly string[];
  /** What documents call it, or the things that it is worked out from. */
  written: readonly string[];
  /** The names of the parts where it is usually found. */
  parts?: readonly string[];
}
