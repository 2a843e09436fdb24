import {
  type ApiError,
  Card,
  Choice,
  day,
  defineDashboard,
  Empty,
  Loaded,
  Notice,
  OutsideLink,
  orDash,
  Page,
  percent,
  plainly,
  price,
  priceTime,
  type Route,
  ratio,
  Stat,
  useParam,
} from "bullpen-agency/dashboard";
import { inBrief, SymbolSearch } from "../../market/dashboard/index.tsx";
import { type Company, useAction } from "./client.ts";
import { Statements } from "./statements.tsx";
import "./company.css";

const REFRESH_MS = 300_000;

/** These are answers, and trying again would not change them. */
const ANSWERS: Record<string, string> = {
  not_a_company: "It has no company figures",
  unknown_symbol: "No such company",
  not_configured: "Company figures are not set up yet",
};

export default defineDashboard({
  pages: [
    {
      path: "companies",
      title: "Companies",
      icon: "building",
      position: 34,
      group: "Investing",
      View: CompanyPage,
    },
  ],
});

function CompanyPage({ params: { symbol } }: Route) {
  const company = useAction("GetCompany", symbol ? { symbol } : null, () => REFRESH_MS);
  const error = company.error as ApiError | undefined;
  const answer = error && ANSWERS[error.code];
  return (
    <Page
      title="Companies"
      about="Figures from each company’s filings with the SEC."
      actions={<SymbolSearch label="Ticker or name" />}
    >
      {symbol && !answer ? (
        <Loaded from={company}>{(found) => <Figures company={found} />}</Loaded>
      ) : (
        <div class="card" role="status">
          <Empty icon="building" title={answer ?? "Look up a company"}>
            {error
              ? plainly(error.message)
              : "Type a ticker, such as AAPL, to see its sales, profit and valuation."}
          </Empty>
        </div>
      )}
    </Page>
  );
}

function Figures({ company }: { company: Company }) {
  const { symbol, name, industry, currency, annual, quarterly, valuation, filings, notes = [] } = company;
  const [asked, setSpan] = useParam("span");
  const spans = [...(annual.length ? ["Years"] : []), ...(quarterly.length ? ["Quarters"] : [])];
  const span = spans.find((one) => one.toLowerCase() === asked) ?? spans[0] ?? "";
  const choice = spans.length > 1 && (
    <Choice label="Periods" options={spans} value={span} onChange={(one) => setSpan(one.toLowerCase())} />
  );
  return (
    <>
      <div>
        <h2 class="company-name">{name}</h2>
        <p class="muted">{[symbol, industry].filter(Boolean).join(" · ")}</p>
      </div>
      {notes.map((note) => (
        <Notice key={note} tone="warn">
          {plainly(note)}
        </Notice>
      ))}
      {valuation && <Valuation valuation={valuation} />}
      <Card title="Statements" about={`In ${currency}, newest first.`} actions={choice}>
        <Statements periods={span === "Years" ? annual : quarterly} />
      </Card>
      <Card title="Latest filings">
        <ul class="sources">
          {filings.map(({ form, filed, url }) => (
            <li key={url}>
              <OutsideLink class="source" href={url}>
                <span>{form}</span>
                <small class="muted">Filed {day(filed)}</small>
              </OutsideLink>
            </li>
          ))}
        </ul>
      </Card>
    </>
  );
}

function Valuation({ valuation }: { valuation: NonNullable<Company["valuation"]> }) {
  const { market_cap, price_to_earnings, price_to_sales, price_to_book, twelve_months_to } = valuation;
  return (
    <>
      <dl class="stats">
        <Stat label="Market cap" value={inBrief(market_cap)} note={`At ${price(valuation.price)} a share`} />
        <Stat
          label="Price to earnings"
          value={orDash(price_to_earnings, ratio)}
          note={price_to_earnings === undefined && "A loss, or no earnings filed"}
        />
        <Stat
          label="Price to sales"
          value={orDash(price_to_sales, ratio)}
          note={`Price to book ${orDash(price_to_book, ratio)}`}
        />
        <Stat
          label="Free cash flow yield"
          value={orDash(valuation.free_cash_flow_yield_percent, (value) => percent(value / 100))}
        />
      </dl>
      <p class="muted fine">
        The price is of {priceTime(valuation.as_of)}, from {valuation.source}.
        {twelve_months_to && ` The ratios use the twelve months to ${day(twelve_months_to)}.`}
      </p>
    </>
  );
}
