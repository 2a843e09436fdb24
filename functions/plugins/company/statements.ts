// Turns a company's facts into its years and quarters. The result is all that is kept of the SEC's reply.
import { z } from "zod";
import { type Cutoff, type Fact, Facts, isAnnualReport } from "./facts.ts";
import { type Figure, figureOf, growthOf, percentOf } from "./figures.ts";
import { type Filing, filingSchema } from "./filings.ts";
import { LINE_NAMES, type Line } from "./lines.ts";
import { daysFrom, isNear, isQuarter, isYear, restOf, type Span, shifted } from "./spans.ts";

export const MAX_YEARS = 10;
export const MAX_QUARTERS = 12;
const QUARTER_DAYS = 365.25 / 4;

/** A period exists if one of these was filed for it. */
const MAIN_LINES: readonly Line[] = ["revenue", "net_income", "operating_cash_flow"];

export const WORKED_OUT = [
  "free_cash_flow",
  "gross_margin_percent",
  "operating_margin_percent",
  "net_margin_percent",
  "revenue_growth_percent",
  "net_income_growth_percent",
] as const;

const periodSchema = z.object({
  name: z.string().optional(),
  start: z.string(),
  end: z.string(),
  figures: z.partialRecord(z.enum([...LINE_NAMES, ...WORKED_OUT]), z.number().optional()),
  /** The lines that were not filed as such. */
  derived: z.array(z.string()),
  /** The filing of the first line comes first. */
  sources: z.array(filingSchema.extend({ lines: z.array(z.string()) })),
  beforeSplit: z.boolean(),
});
export type Period = z.infer<typeof periodSchema>;

const dated = z.object({ value: z.number(), date: z.string() });

export const statementsSchema = z.object({
  currency: z.string(),
  annual: z.array(periodSchema),
  quarterly: z.array(periodSchema),
  /** The shares on the cover of the latest report that gave one count for all of them. */
  coverShares: dated.optional(),
  /** The dollar value of the shares that outsiders hold, from the cover of the latest 10-K. */
  publicFloat: dated.optional(),
});
export type Statements = z.infer<typeof statementsSchema>;

/** Gives null if no statements had been filed by the cutoff. */
export function readStatements(json: unknown, cutoff: Cutoff): Statements | null {
  const facts = new Facts(json, cutoff);
  const main = MAIN_LINES.flatMap((line) => facts.of(line));
  // A quarterly report may give the last twelve months too, and they are no fiscal year.
  const years = distinct(main.filter((fact) => isYear(fact) && isAnnualReport(fact.form)));
  const quarters = distinct([...main.filter(isQuarter), ...quartersBetween(main)]);
  const [nameOf, splitFiled] = [fiscalNames(main, years), lastSplitFiled(facts)];
  const periods = (spans: Span[], count: number) =>
    spans
      .slice(0, count)
      .map((span) => ({ name: nameOf(span), ...periodOf(facts, span, spans, splitFiled) }))
      .filter(({ figures }) => MAIN_LINES.some((line) => line in figures));
  const [annual, quarterly] = [periods(years, MAX_YEARS), periods(quarters, MAX_QUARTERS)];
  if (!facts.currency || annual.length + quarterly.length === 0) return null;
  return {
    currency: facts.currency,
    annual,
    quarterly,
    coverShares: onCover(facts, "EntityCommonStockSharesOutstanding"),
    publicFloat: onCover(facts, "EntityPublicFloat"),
  };
}

/** Newest first. Of spans that end at nearly the same time, it keeps the one that was given most often. */
function distinct(spans: Span[]): Span[] {
  const kept: Span[] = [];
  const groups = [...Map.groupBy(spans, ({ start, end }) => start + end).values()];
  for (const [span] of groups.sort((a, b) => b.length - a.length)) {
    if (span && !kept.some(({ end }) => isNear(end, span.end)))
      kept.push({ start: span.start, end: span.end });
  }
  return kept.sort((a, b) => b.end.localeCompare(a.end));
}

/** The quarters that were filed only as a part of something longer, as fourth quarters and most cash flows are. */
function quartersBetween(facts: Span[]): Span[] {
  const spans = [...new Map(facts.map((span) => [span.start + span.end, span])).values()];
  return spans.flatMap((whole) =>
    spans
      .filter(
        (part) =>
          part.end < whole.end && (isNear(part.start, whole.start) || (isYear(whole) && isQuarter(part))),
      )
      .map((part) => restOf(whole, part))
      .filter(isQuarter),
  );
}

function periodOf(facts: Facts, span: Span, all: Span[], splitFiled: string): Period {
  const isBeforeSplit = (figure: Figure | undefined) =>
    !!figure?.sources.some(({ filed }) => filed < splitFiled);
  const beforeSplit = isBeforeSplit(figureOf(facts, "eps_diluted", span));
  const found = LINE_NAMES.flatMap((line) => {
    const figure = figureOf(facts, line, span);
    // A filing may restate a quarter's earnings per share for a split and leave its share count as it was.
    const isMismatched = line === "diluted_shares" && isBeforeSplit(figure) !== beforeSplit;
    return figure && !isMismatched ? { line, ...figure } : [];
  });
  const filed: Period["figures"] = Object.fromEntries(found.map(({ line, value }) => [line, value]));
  const { revenue, operating_cash_flow: cashFlow, capex } = filed;
  const yearBefore = all.find(({ end }) => isNear(end, shifted(span.end, -366)));
  const sources = new Map<string, Period["sources"][number]>();
  for (const { line, sources: used } of found) {
    for (const fact of used) {
      const source = sources.get(fact.accn) ?? { ...filingOf(fact), lines: [] };
      sources.set(fact.accn, { ...source, lines: [...new Set([...source.lines, line])] });
    }
  }
  return {
    ...span,
    figures: {
      ...filed,
      free_cash_flow: cashFlow === undefined || capex === undefined ? undefined : cashFlow - capex,
      gross_margin_percent: percentOf(filed.gross_profit, revenue),
      operating_margin_percent: percentOf(filed.operating_income, revenue),
      net_margin_percent: percentOf(filed.net_income, revenue),
      revenue_growth_percent: yearBefore && growthOf(facts, "revenue", span, yearBefore),
      net_income_growth_percent: yearBefore && growthOf(facts, "net_income", span, yearBefore),
    },
    derived: found
      .filter(({ sources: used }) => used.length > 1 || used[0]?.tag.includes(" "))
      .map(({ line }) => line),
    sources: [...sources.values()],
    beforeSplit,
  };
}

const filingOf = ({ accn, form, filed }: Fact): Filing => ({ accession: accn, form, filed });

/**
 * Names periods as the company does, such as "Q4 FY2025". A year that ends in January is named after the year
 * before by some and not by others, and the latest annual report shows which.
 */
function fiscalNames(facts: Fact[], years: Span[]): (span: Span) => string | undefined {
  // A year of 52 or 53 weeks may end in the first days of January.
  const calendarYear = (end: string) => Number(shifted(end, -8).slice(0, 4));
  const latest = facts.find((fact) => fact.end === years[0]?.end && isAnnualReport(fact.form));
  const offset = latest && latest.fy === calendarYear(latest.end) - 1 ? -1 : 0;
  return (span) => {
    if (isYear(span)) return `FY${calendarYear(span.end) + offset}`;
    const within = years.find(({ start, end }) => start < span.end && span.start < end);
    const before = years.find(({ end }) => end < span.end && daysFrom(end, span.end) < 300);
    const year = within ?? (before && { start: before.end, end: shifted(before.end, 365) });
    if (!year) return undefined;
    return `Q${Math.round(daysFrom(year.start, span.end) / QUARTER_DAYS)} FY${calendarYear(year.end) + offset}`;
  };
}

/** The date of the first filing after the latest split, which shows as a leap in share counts filed before. */
function lastSplitFiled(facts: Facts): string {
  const bySpan = Map.groupBy(facts.of("diluted_shares"), ({ start, end }) => start + end);
  const leaps = [...bySpan.values()].flatMap((versions) =>
    versions.flatMap((after, index) => {
      const before = versions[index - 1];
      const factor = before ? Math.max(after.val / before.val, before.val / after.val) : 1;
      // A factor of a thousand mends a count that was filed in thousands.
      return before && factor >= 1.2 && factor < 900 ? { before: before.filed, after: after.filed } : [];
    }),
  );
  // Each filing for a year after a split restates another period, but only ones last filed before that split.
  return leaps
    .sort((a, b) => a.after.localeCompare(b.after))
    .reduce((last, { before, after }) => (before >= last ? after : last), "");
}

/** A cover with several values has one for each class of shares, and none of them is the whole. */
function onCover(facts: Facts, tag: string): Statements["coverShares"] {
  const all = facts.tagged(tag);
  const last = all.at(-1);
  const isOnly = all.every(({ accn, val }) => accn !== last?.accn || val === last.val);
  return last && last.val > 0 && isOnly ? { value: last.val, date: last.end } : undefined;
}
