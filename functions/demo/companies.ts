// Made-up filings for the companies that the demo talks about.
import { dateOf } from "../plugins/market/index.ts";
import { reportsOf, startSecStandIn } from "./sec-stand-in.ts";

const COMPANIES = [
  { ticker: "AMZN", name: "Amazon", billions: 600, growth: 0.11, netMargin: 0.1, shares: 10e9 },
  { ticker: "AAPL", name: "Apple", billions: 400, growth: 0.04, netMargin: 0.25, shares: 15e9 },
  { ticker: "MSFT", name: "Microsoft", billions: 280, growth: 0.14, netMargin: 0.3, shares: 7e9 },
  { ticker: "NVDA", name: "Nvidia", billions: 200, growth: 0.45, netMargin: 0.3, shares: 20e9 },
  { ticker: "GOOGL", name: "Alphabet", billions: 360, growth: 0.13, netMargin: 0.28, shares: 12e9 },
  { ticker: "META", name: "Meta", billions: 180, growth: 0.18, netMargin: 0.3, shares: 2.5e9 },
  { ticker: "TSLA", name: "Tesla", billions: 100, growth: -0.02, netMargin: 0.06, shares: 3e9 },
  { ticker: "BRK-B", name: "Berkshire Hathaway", billions: 370, growth: 0.03, netMargin: 0.15, shares: 2e9 },
];

const SYMBOLS: Record<string, string> = {
  amazon: "AMZN",
  apple: "AAPL",
  microsoft: "MSFT",
  nvidia: "NVDA",
  bitcoin: "BTC-USD",
  tesla: "TSLA",
  alphabet: "GOOGL",
  google: "GOOGL",
  berkshire: "BRK-B",
  "brk-b": "BRK-B",
};

/** The first company or ticker that a text names, or else SPY. */
export function companyIn(text: string): string {
  const company = Object.keys(SYMBOLS).find((name) => text.toLowerCase().includes(name));
  return SYMBOLS[company ?? ""] ?? /\b[A-Z]{2,5}(-USD)?\b/.exec(text)?.[0] ?? "SPY";
}

const report = (name: string) => `<!doctype html>
<html lang="en"><head><title>[Stand-in] ${name}'s report to the SEC</title></head><body>
<h2>Item 1. Business</h2>
<p>This filing is made up. It stands in for a real one in Bullpen's demo.</p>
<h2>Item 1A. Risk Factors</h2>
<p>We depend on one supplier for our most important parts, and replacing it would take about 18 months.</p>
</body></html>`;

/** The SEC's stand-in, with a page behind each link to one of these companies' filings. */
export async function startDemoSec() {
  const sec = await startSecStandIn();
  for (const { ticker, name, billions, ...business } of COMPANIES) {
    const filings = reportsOf({ ...business, revenue: billions * 1e9 }, sec.lastYear, dateOf(Date.now()));
    const { documents } = sec.addCompany({ tickers: [ticker], name: `[Stand-in] ${name}`, filings });
    for (const path of documents) sec.serve(path, report(name));
  }
  sec.addCompany({ tickers: ["SPY"], name: "[Stand-in] S&P 500 fund", filings: [] });
  return sec;
}
