import { day, OutsideLink, orDash, percent, ratio } from "bullpen-agency/dashboard";
import { inBrief } from "../../market/dashboard/index.tsx";
import type { Period } from "./client.ts";

type Line = {
  [Name in keyof Period]-?: NonNullable<Period[Name]> extends number ? Name : never;
}[keyof Period];

const PARTS: Record<string, Partial<Record<Line, string>>> = {
  Income: {
    revenue: "Revenue",
    revenue_growth_percent: "Growth over a year",
    gross_profit: "Gross profit",
    research_and_development: "Research and development",
    operating_income: "Operating income",
    net_income: "Net income",
    eps_diluted: "Earnings per share",
  },
  Margins: {
    gross_margin_percent: "Gross margin",
    operating_margin_percent: "Operating margin",
    net_margin_percent: "Net margin",
  },
  "Cash flow": {
    operating_cash_flow: "From operations",
    capex: "Capital spending",
    free_cash_flow: "Free cash flow",
    dividends_paid: "Dividends paid",
    buybacks: "Buybacks",
  },
  "Balance sheet": {
    cash: "Cash",
    total_assets: "Assets",
    long_term_debt: "Long-term debt",
    total_liabilities: "Liabilities",
    equity: "Equity",
  },
};

const MARKS = [
  {
    sign: "*",
    meaning: "Worked out from filed figures, as a fourth quarter is.",
    isOn: (period: Period, line: Line) => period.derived?.includes(line),
  },
  {
    sign: "†",
    meaning: "From before a split, so it does not compare with later periods.",
    isOn: (period: Period, line: Line) => line === "eps_diluted" && period.eps_before_split,
  },
];

/** A column for each period, with a link to its filing. A line that no period has is left out. */
export function Statements({ periods }: { periods: readonly Period[] }) {
  const parts = Object.entries(PARTS)
    .map(([title, lines]) => ({
      title,
      lines: (Object.entries(lines) as [Line, string][]).filter(([line]) =>
        periods.some((period) => typeof period[line] === "number"),
      ),
    }))
    .filter(({ lines }) => lines.length > 0);
  const shown = parts.flatMap(({ lines }) => lines);
  const marks = MARKS.filter(({ isOn }) => periods.some((one) => shown.some(([line]) => isOn(one, line))));
  return (
    <>
      <div class="scroller">
        <table class="statements">
          <thead>
            <tr>
              <td />
              {periods.map((period) => (
                <PeriodHeading key={period.period_end} period={period} />
              ))}
            </tr>
          </thead>
          {parts.map(({ title, lines }) => (
            <tbody key={title}>
              <tr>
                <th scope="rowgroup">{title}</th>
                <td colSpan={periods.length} />
              </tr>
              {lines.map(([line, label]) => (
                <tr key={line}>
                  <th scope="row">{label}</th>
                  {periods.map((period) => (
                    <Figure key={period.period_end} period={period} line={line} />
                  ))}
                </tr>
              ))}
            </tbody>
          ))}
        </table>
      </div>
      <p class="muted fine">{marks.map(({ sign, meaning }) => `${sign} ${meaning} `)}</p>
    </>
  );
}

function PeriodHeading({ period: { period, period_end, filing, other_filings = [] } }: { period: Period }) {
  return (
    <th scope="col" class="number">
      <strong>{period}</strong>
      <small>to {day(period_end)}</small>
      <small class="filed">
        {[filing, ...other_filings].map(({ form, url }) => (
          <OutsideLink key={url} href={url}>
            {form}
          </OutsideLink>
        ))}
      </small>
    </th>
  );
}

function Figure({ period, line }: { period: Period; line: Line }) {
  const format = (value: number) => {
    if (line.endsWith("_percent")) return percent(value / 100);
    return line === "eps_diluted" ? ratio(value) : inBrief(value, period.currency);
  };
  return (
    <td class="number">
      {orDash(period[line], format)}
      <span class="mark muted">{MARKS.map(({ sign, isOn }) => isOn(period, line) && sign)}</span>
    </td>
  );
}
