// A company in few tokens, for an agent whose model may have little room.
import { isAnnualReport } from "./facts.ts";
import type { CompanyView, PeriodView } from "./view.ts";

/** What most questions need. */
const MAIN_FIELDS = new Set<string>([
  "symbol",
  "period",
  "period_end",
  "currency",
  "revenue",
  "net_income",
  "eps_diluted",
  "operating_cash_flow",
  "capex",
  "operating_margin_percent",
  "net_margin_percent",
  "revenue_growth_percent",
  "eps_before_split",
  "filing",
] satisfies (keyof PeriodView)[]);

export interface Extent {
  years: number;
  quarters: number;
  allLines?: boolean | undefined;
}

export function shortened(company: CompanyView, { years, quarters, allLines }: Extent): CompanyView {
  const short = (period: PeriodView) =>
    allLines
      ? period
      : (Object.fromEntries(Object.entries(period).filter(([name]) => MAIN_FIELDS.has(name))) as PeriodView);
  // An amendment is often only a few pages, so the report itself is the one to read.
  const kinds = [
    (form: string) => isAnnualReport(form) && !form.endsWith("/A"),
    (form: string) => form === "10-Q",
    (form: string) => /^[68]-K$/.test(form),
  ];
  return {
    ...company,
    annual: company.annual.slice(0, years).map(short),
    quarterly: company.quarterly.slice(0, quarters).map(short),
    filings: kinds.flatMap((isKind) => company.filings.find(({ form }) => isKind(form)) ?? []),
  };
}
