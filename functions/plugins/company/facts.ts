// Reads EDGAR's "company facts" reply. It lists a figure once for each filing that gave it.
import { z } from "zod";
import { LINE_NAMES, type Line, ruleOf, termsOf } from "./lines.ts";
import { isNear, isSameSpan, type Span } from "./spans.ts";

/** A proxy statement repeats net income too, but often at the wrong scale, so only reports count. */
const REPORT_FORM = /^(10-[KQ]T?|[24]0-F|[68]-K)(\/A)?$/;

export const isAnnualReport = (form: string) => /^(10-KT?|[24]0-F)(\/A)?$/.test(form);

export const accessionNumber = z.string().regex(/^\d{10}-\d\d-\d{6}$/);

const listedFact = z.object({
  start: z.iso.date().optional(),
  end: z.iso.date(),
  val: z.number(),
  accn: accessionNumber,
  form: z.string().regex(REPORT_FORM),
  filed: z.iso.date(),
  /** The fiscal year of the filing, which need not be the fact's. */
  fy: z.number().nullish(),
});
const concept = z.object({ units: z.record(z.string(), z.array(z.unknown())) });
const reply = z.object({ facts: z.record(z.string(), z.record(z.string(), z.unknown())).default({}) });

export interface Fact extends Span, Omit<z.infer<typeof listedFact>, "start"> {
  unit: string;
  /** The tag, or the formula of two tags, that gave it. */
  tag: string;
}

/** The last day on which a filing counts. In a replay, only the filings in `sameDay` had come by the clock's time. */
export interface Cutoff {
  date: string;
  sameDay?: readonly string[] | undefined;
}

const byFiling = (one: Fact, other: Fact) =>
  one.filed.localeCompare(other.filed) || one.form.length - other.form.length;

/** The facts that had been filed by the cutoff. */
export class Facts {
  /** That of the latest statements. Figures in any other are left out. */
  readonly currency: string | undefined;
  readonly #taxonomies: z.infer<typeof reply>["facts"];
  readonly #cutoff: Cutoff;
  readonly #byTag = new Map<string, Fact[]>();
  readonly #byLine = new Map<Line, Fact[][]>();

  constructor(json: unknown, cutoff: Cutoff) {
    this.#taxonomies = reply.parse(json).facts;
    this.#cutoff = cutoff;
    this.currency = this.#findCurrency();
  }

  /** Every fact under a tag, in any unit, in the order of filing. */
  tagged(tag: string): Fact[] {
    const facts = this.#byTag.get(tag) ?? this.#read(tag);
    this.#byTag.set(tag, facts);
    return facts;
  }

  /** Every fact of a line. */
  of(line: Line): Fact[] {
    return this.#tiers(line).flat();
  }

  /** What each filing said that a line was over a span, oldest filing first. */
  versions(line: Line, span: Span): Fact[] {
    for (const tier of this.#tiers(line)) {
      const found = tier.filter((fact) => fact.end === span.end || isNear(fact.end, span.end));
      const byAccession = Map.groupBy(
        found.filter((fact) => isSameSpan(fact, span)),
        ({ accn }) => accn,
      );
      if (byAccession.size)
        return [...byAccession.values()].flatMap((facts) => facts[0] ?? []).sort(byFiling);
    }
    return [];
  }

  /** The facts under a line's own tags and those under its near ones, each in the order of the tags. */
  #tiers(line: Line): Fact[][] {
    const known = this.#byLine.get(line);
    if (known) return known;
    const { kind, tags, otherwise = [], exceeds = [] } = ruleOf(line);
    const unit = { shares: "shares", perShare: `${this.currency}/shares` }[kind as string] ?? this.currency;
    const isWhole = (fact: Fact) =>
      exceeds.every((tag) => (this.#beside(fact, tag)?.val ?? fact.val) <= fact.val);
    const tiers = [tags, otherwise].map((formulas) =>
      formulas
        .flatMap((formula) => this.#workOut(formula))
        .filter((fact) => fact.unit === unit && isWhole(fact)),
    );
    this.#byLine.set(line, tiers);
    return tiers;
  }

  #workOut(formula: string): Fact[] {
    const [first, sign, second] = termsOf(formula);
    if (!second) return this.tagged(first);
    return this.tagged(first).flatMap((fact) => {
      const other = this.#beside(fact, second);
      return other ? { ...fact, tag: formula, val: fact.val + (sign === "+" ? other.val : -other.val) } : [];
    });
  }

  /** The fact under another tag that the same filing gives for the same period. */
  #beside({ accn, start, end, unit }: Fact, tag: string): Fact | undefined {
    return this.tagged(tag).find(
      (other) => other.accn === accn && other.end === end && other.start === start && other.unit === unit,
    );
  }

  #read(tag: string): Fact[] {
    const { date, sameDay } = this.#cutoff;
    const facts: Fact[] = [];
    for (const taxonomy of ["us-gaap", "ifrs-full", "dei"]) {
      const units = concept.safeParse(this.#taxonomies[taxonomy]?.[tag]).data?.units ?? {};
      for (const [unit, listed] of Object.entries(units)) {
        for (const { data: fact } of listed.map((entry) => listedFact.safeParse(entry))) {
          // A period that ends after its filing is a forecast or a mistyped date.
          if (!fact || fact.filed > date || fact.end > fact.filed) continue;
          if (fact.filed === date && sameDay && !sameDay.includes(fact.accn)) continue;
          facts.push({ ...fact, start: fact.start ?? fact.end, unit, tag });
        }
      }
    }
    return facts.sort(byFiling);
  }

  /** A foreign filer often adds dollars for its last year alone, so its own currency has the most figures. */
  #findCurrency(): string | undefined {
    const money = LINE_NAMES.flatMap((line) => ruleOf(line).tags)
      .flatMap((formula) => this.#workOut(formula))
      .filter(({ unit }) => /^[A-Z]{3}$/.test(unit));
    const lastEnd = money
      .map(({ end }) => end)
      .sort()
      .at(-1);
    const latest = money.find(({ end }) => end === lastEnd)?.accn;
    const byUnit = Map.groupBy(
      money.filter(({ accn }) => accn === latest),
      ({ unit }) => unit,
    );
    const isDollars = (unit: string) => Number(unit === "USD");
    const [most] = [...byUnit].sort(
      ([a, ofA], [b, ofB]) => ofB.length - ofA.length || isDollars(a) - isDollars(b),
    );
    return most?.[0];
  }
}
