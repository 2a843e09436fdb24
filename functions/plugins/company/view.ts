// A company as callers and models see it.
import { BullpenError, isoTime, type Platform, type Receipt, sourceReceipt, z } from "../../lib.ts";
import { asFailure, dateOf, marketService } from "../market/index.ts";
import { edgarService } from "./edgar.ts";
import { type Filing, newestOfEachForm } from "./filings.ts";
import { LINE_NAMES } from "./lines.ts";
import { findListing, refuseNonCompany } from "./lookup.ts";
import { type Period, WORKED_OUT } from "./statements.ts";
import { valuationOf, valuationView } from "./valuation.ts";

/** How many of each form are listed. Of any other there is one. */
const LISTED_FILINGS: Record<string, number> = {
  "10-K": 2,
  "20-F": 2,
  "40-F": 2,
  "10-Q": 3,
  "8-K": 4,
  "6-K": 4,
};

const filingView = z.object({ form: z.string(), filed: z.string(), url: z.string() });
type FilingView = z.infer<typeof filingView>;

const FIGURES = [...LINE_NAMES, ...WORKED_OUT];
const ifFiled = z.number().optional();
const always = z.number().nullable().default(null);

const periodView = z.object({
  symbol: z.string(),
  period: z.string().optional().describe("The company's own name for it, such as Q4 FY2025."),
  period_start: z.string().optional(),
  period_end: z.string(),
  currency: z.string(),
  ...(Object.fromEntries(FIGURES.map((name) => [name, ifFiled])) as Record<
    (typeof FIGURES)[number],
    typeof ifFiled
  >),
  revenue: always,
  net_income: always,
  eps_diluted: always,
  operating_cash_flow: always,
  capex: always.describe("Positive."),
  eps_before_split: z
    .boolean()
    .optional()
    .describe("The shares have since split, so later EPS is not comparable."),
  derived: z
    .array(z.string())
    .optional()
    .describe("Lines worked out from filed figures, as for a fourth quarter."),
  filing: filingView,
  other_filings: z
    .array(filingView.extend({ lines: z.array(z.string()) }))
    .optional()
    .describe("The lines that came, wholly or in part, from another filing."),
});
export type PeriodView = z.input<typeof periodView>;

export const companyView = z.object({
  symbol: z.string(),
  name: z.string(),
  industry: z.string().optional(),
  currency: z
    .string()
    .describe("Amounts are in whole units of it. Growth is over the same period a year before."),
  annual: z.array(periodView).describe("Newest first."),
  quarterly: z.array(periodView).describe("Newest first."),
  valuation: valuationView.nullable(),
  filings: z.array(filingView).describe("The latest reports, newest first."),
  notes: z.array(z.string()).optional(),
});
export type CompanyView = z.input<typeof companyView>;

export async function viewCompany({ use }: Pick<Platform, "use">, text: string): Promise<CompanyView> {
  refuseNonCompany(text);
  const [edgar, market] = [use(edgarService), use(marketService)];
  const listing = findListing(await edgar.listings(), text);
  const { symbol, name, cik } = listing;
  const { value, isStale, fetchedAt } = await edgar.company(cik);
  const { profile, statements } = value;
  if (!statements) {
    const why = profile?.isFund
      ? "is a fund, so it has no revenue or earnings to report"
      : `had filed no financial statements with the SEC by ${dateOf(market.now())}. A fund files none, and a new or foreign listing may have none`;
    throw new BullpenError("not_a_company", `${symbol} (${name}) ${why}.`);
  }

  // The SEC's list reaches back only a year for some companies, so the statements' own filings join it.
  const cited = [...statements.annual, ...statements.quarterly].flatMap(({ sources }) => sources);
  const filings = new Map(
    [...cited, ...(profile?.filings ?? [])].map((filing) => [filing.accession, filing]),
  );
  const linked = ({ accession, form, filed }: Filing): FilingView => ({
    form,
    filed,
    url: edgar.urlOf(cik, { accession, form, filed, document: (filings.get(accession) as Filing).document }),
  });
  const shown = (period: Period) => viewPeriod(period, { symbol, currency: statements.currency }, linked);
  const valuation = await valuationOf(market, { ...listing, profile, statements }).catch(asFailure);
  const notes = [
    ...(isStale ? [`The SEC could not be reached. These filings are as of ${isoTime(fetchedAt)}.`] : []),
    ...(valuation instanceof BullpenError ? [`No valuation. ${valuation.message}`] : []),
  ];
  return {
    symbol,
    name,
    industry: profile?.industry,
    currency: statements.currency,
    annual: statements.annual.map(shown),
    quarterly: statements.quarterly.map(shown),
    valuation: valuation instanceof BullpenError ? null : valuation,
    filings: newestOfEachForm([...filings.values()], (form) => LISTED_FILINGS[form] ?? 1).map(linked),
    notes: orNothing(notes),
  };
}

const orNothing = <Item>(list: Item[]) => (list.length ? list : undefined);

function viewPeriod(
  { name, start, end, figures, derived, sources: [main, ...others], beforeSplit }: Period,
  { symbol, currency }: { symbol: string; currency: string },
  linked: (filing: Filing) => FilingView,
): PeriodView {
  if (!main) throw new Error("A period has at least one source.");
  return {
    symbol,
    period: name,
    period_start: start,
    period_end: end,
    currency,
    ...figures,
    eps_before_split: beforeSplit || undefined,
    derived: orNothing(derived),
    filing: linked(main),
    other_filings: orNothing(others.map((other) => ({ ...linked(other), lines: other.lines }))),
  };
}

/** The filings that the figures shown came from. */
export function sourcesOf({ symbol, annual, quarterly }: CompanyView): Receipt[] {
  const filings = [...annual, ...quarterly].flatMap(({ filing, other_filings = [] }) => [
    filing,
    ...other_filings,
  ]);
  return [...new Map(filings.map((filing) => [filing.url, filing])).values()].map(({ form, filed, url }) =>
    sourceReceipt({ url, title: `${symbol} ${form}, filed ${filed}` }),
  );
}
