// Stands in for both of the SEC's hosts. Its companies and all of their figures are made up.
import type { RequestListener } from "node:http";
import { addDays, dateOf } from "../plugins/market/calendar.ts";
import { standInServer } from "./stand-in-server.ts";

/** A filing, with its figures as `[tag, span, value, unit]`. A span is "start/end", or a balance's one date. */
export interface MadeUpFiling {
  form: string;
  filed: string;
  figures: [tag: string, span: string, value: number, unit?: string][];
}

export interface MadeUpCompany {
  tickers: string[];
  name: string;
  filings: MadeUpFiling[];
  taxonomy?: string;
  /** More fields of its submissions reply. */
  profile?: object;
}

const accessionOf = (index: number) => `0009000000-00-${String(index).padStart(6, "0")}`;
const documentOf = ({ form, filed }: MadeUpFiling) => `${form.replace(/\W/g, "").toLowerCase()}-${filed}.htm`;

/** A "company facts" reply. */
export function factsReply(filings: MadeUpFiling[], taxonomy = "us-gaap") {
  type Concepts = Record<string, { units: Record<string, object[]> }>;
  const [cover, statements]: [Concepts, Concepts] = [{}, {}];
  for (const [index, { form, filed, figures }] of filings.entries()) {
    for (const [tag, span, val, given] of figures) {
      const usual = /PerShare/.test(tag) ? "USD/shares" : /Shares/.test(tag) ? "shares" : "USD";
      const [end, start] = span.split("/").reverse();
      const concepts = tag.startsWith("Entity") ? cover : statements;
      concepts[tag] ??= { units: {} };
      const { units } = concepts[tag];
      units[given ?? usual] = [
        ...(units[given ?? usual] ?? []),
        { start, end, val, accn: accessionOf(index), form, filed },
      ];
    }
  }
  return { facts: { dei: cover, [taxonomy]: statements } };
}

function submissionsReply({ name, filings, profile }: MadeUpCompany) {
  const recent = {
    accessionNumber: filings.map((_, index) => accessionOf(index)),
    form: filings.map(({ form }) => form),
    filingDate: filings.map(({ filed }) => filed),
    acceptanceDateTime: filings.map(({ filed }) => `${filed}T16:30:00.000Z`),
    primaryDocument: filings.map(documentOf),
  };
  return { name, stateOfIncorporation: "DE", ...profile, filings: { recent } };
}

interface Business {
  /** In the last full year. Each year before it is smaller by the growth. */
  revenue: number;
  growth: number;
  netMargin: number;
  shares: number;
}

/** The share of a year's figures that has come in by the end of each quarter. */
const QUARTERS = [
  { from: "01-01", to: "03-31", soFar: 0.22 },
  { from: "04-01", to: "06-30", soFar: 0.46 },
  { from: "07-01", to: "09-30", soFar: 0.72 },
  { from: "10-01", to: "12-31", soFar: 1 },
];

/** Six calendar years of 10-Ks and 10-Qs, and the quarters since. As in life, no fourth quarter is filed. */
export function reportsOf(business: Business, lastYear: number, today: string): MadeUpFiling[] {
  const { netMargin, shares } = business;
  const years = Array.from({ length: 7 }, (_, index) => lastYear - 5 + index);
  const reports = years.flatMap((year) =>
    QUARTERS.map(({ from, to, soFar }, index): MadeUpFiling => {
      const revenue = business.revenue * (1 + business.growth) ** (year - lastYear);
      const part = (share: number) => Math.round((revenue * share) / 1e6) * 1e6;
      const [end, toDate] = [`${year}-${to}`, `${year}-01-01/${year}-${to}`];
      const income = (span: string, share: number): MadeUpFiling["figures"] => [
        ["Revenues", span, part(share)],
        ["GrossProfit", span, part(share * 0.4)],
        ["OperatingIncomeLoss", span, part(share * netMargin * 1.25)],
        ["NetIncomeLoss", span, part(share * netMargin)],
        ["EarningsPerShareDiluted", span, Number((part(share * netMargin) / shares).toFixed(2))],
        ["WeightedAverageNumberOfDilutedSharesOutstanding", span, shares],
      ];
      const isMidYear = index === 1 || index === 2;
      return {
        form: soFar === 1 ? "10-K" : "10-Q",
        filed: addDays(end, soFar === 1 ? 51 : 35),
        figures: [
          ...income(toDate, soFar),
          ...(isMidYear ? income(`${year}-${from}/${end}`, soFar - (QUARTERS[index - 1]?.soFar ?? 0)) : []),
          ["NetCashProvidedByUsedInOperatingActivities", toDate, part(soFar * netMargin * 1.5)],
          ["PaymentsToAcquirePropertyPlantAndEquipment", toDate, part(soFar * 0.05)],
          ["Assets", end, part(1.5)],
          ["StockholdersEquity", end, part(0.5)],
          ["EntityCommonStockSharesOutstanding", addDays(end, 25), shares],
        ],
      };
    }),
  );
  return reports.filter(({ filed }) => filed <= today);
}

function usualCompanies(lastYear: number, today: string): MadeUpCompany[] {
  const year = `${lastYear}-01-01/${lastYear}-12-31`;
  const reports = (business: Business) => reportsOf(business, lastYear, today);
  return [
    {
      tickers: ["ZEPH"],
      name: "Zephyr Turbines Inc.",
      filings: reports({ revenue: 8_400e6, growth: 0.2, netMargin: 0.15, shares: 400e6 }),
    },
    {
      tickers: ["QUIL"],
      name: "Quill Paper Co",
      filings: reports({ revenue: 12_500e6, growth: -0.04, netMargin: 0.06, shares: 250e6 }),
    },
    {
      tickers: ["FJRD"],
      name: "Fjord Ferries ASA",
      taxonomy: "ifrs-full",
      filings: [
        {
          form: "20-F",
          filed: `${lastYear + 1}-02-20`,
          figures: [
            ["Revenue", year, 31_700e6, "NOK"],
            ["ProfitLoss", year, 2_900e6, "NOK"],
          ],
        },
      ],
    },
    { tickers: ["WIDE"], name: "Wide Market ETF Trust", filings: [] },
  ];
}

const annualReport = (year: number) => `<!doctype html>
<html lang="en"><head><title>[Stand-in] Zephyr Turbines Inc. 10-K for ${year}</title></head><body>
<h2>Item 1. Business</h2>
<p>Zephyr Turbines builds and services wind turbines. It had 14,200 employees at the end of ${year}.</p>
<h2>Item 1A. Risk Factors</h2>
<p>Our largest customer accounted for 23% of our revenue, and its contract may be ended at six months' notice.</p>
<p>We buy all of our main bearings from one supplier, and replacing it would take about 18 months.</p>
<h2>Item 7. Management's Discussion and Analysis</h2>
<p>Our order backlog was $19.3 billion at the end of the year. Revenue by segment was as follows, in millions.</p>
<table>
<tr><th>Segment</th><th colspan="2">${year}</th><th colspan="2">${year - 1}</th></tr>
<tr><td>Turbines</td><td>$</td><td>6,150</td><td>$</td><td>5,200</td></tr>
<tr><td>Services</td><td></td><td>2,250</td><td></td><td>1,800</td></tr>
<tr><td>Total revenue</td><td>$</td><td>8,400</td><td>$</td><td>7,000</td></tr>
</table>
<p>This filing is made up. It stands in for a real one in Bullpen's demo and tests.</p>
</body></html>`;

/** The usual companies have filed all that was due by `today`. Like the SEC, it refuses a caller with no email address. */
export async function startSecStandIn(today = dateOf(Date.now())) {
  const files = new Map<string, RequestListener>();
  const requests: { path: string; userAgent: string }[] = [];
  const { host, url, close } = await standInServer((request, response) => {
    const [path, userAgent] = [request.url ?? "", request.headers["user-agent"] ?? ""];
    requests.push({ path, userAgent });
    const file = files.get(path);
    if (file && userAgent.includes("@")) file(request, response);
    else response.writeHead(userAgent.includes("@") ? 404 : 403).end();
  });
  const listings: object[] = [];
  let lastCik = 9_000_000;

  /** Answers a path with JSON, with HTML, or as the listener does. */
  function serve(path: string, body: object | string | RequestListener): void {
    const type = typeof body === "string" ? "text/html; charset=utf-8" : "application/json";
    const send: RequestListener = (_, response) =>
      response
        .writeHead(200, { "content-type": type })
        .end(typeof body === "string" ? body : JSON.stringify(body));
    files.set(path, typeof body === "function" ? (body as RequestListener) : send);
  }

  /** Returns the paths of its replies, and of each filing's document. */
  function addCompany(company: MadeUpCompany) {
    const cik = ++lastCik;
    const [submissions, facts] = [
      `/submissions/CIK000${cik}.json`,
      `/api/xbrl/companyfacts/CIK000${cik}.json`,
    ];
    listings.push(...company.tickers.map((ticker) => ({ cik_str: cik, ticker, title: company.name })));
    serve("/files/company_tickers.json", { ...listings });
    serve(submissions, submissionsReply(company));
    if (company.filings.length) serve(facts, factsReply(company.filings, company.taxonomy));
    const documents = company.filings.map(
      (filing, index) =>
        `/Archives/edgar/data/${cik}/${accessionOf(index).replaceAll("-", "")}/${documentOf(filing)}`,
    );
    return { submissions, facts, documents };
  }

  const lastYear = Number(addDays(today, -52).slice(0, 4)) - 1;
  const [zephyr] = usualCompanies(lastYear, today).map(addCompany);
  const reportPath = zephyr?.documents.findLast((path) => path.includes("/10k-")) ?? "";
  serve(reportPath, annualReport(lastYear));
  return {
    url,
    /** To read the document as a page, also add `host` to BULLPEN_FETCH_ALLOW. */
    env: { SEC_BASE_URL: url, BULLPEN_CONTACT: "Test Desk desk@example.com" },
    host,
    /** The last fiscal year that the usual companies have reported. */
    lastYear,
    /** Zephyr's latest 10-K. */
    reportUrl: url + reportPath,
    requests,
    serve,
    addCompany,
    close,
  };
}
