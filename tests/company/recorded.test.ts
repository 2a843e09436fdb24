import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readStatements } from "../../functions/plugins/company/statements.ts";
import { describeRecorded, recordingPath } from "../support/recordings.ts";
import { companyDesk, secStandIn } from "./desk.ts";

const [APPLE, NVIDIA, IFRS_FILER] = ["0000320193", "0001045810", "0001997711"];
const recorded = (name: string) => gunzipSync(readFileSync(recordingPath(`sec/${name}.json.gz`)));

async function deskAt(time: string, env: Record<string, string> = {}) {
  const sec = await secStandIn();
  const replay = (path: string, name: string) =>
    sec.serve(path, (_, response) => response.end(recorded(name)));
  replay("/files/company_tickers.json", "company_tickers");
  for (const cik of [APPLE, NVIDIA]) replay(`/submissions/CIK${cik}.json`, `submissions-CIK${cik}`);
  for (const cik of [APPLE, NVIDIA, IFRS_FILER])
    replay(`/api/xbrl/companyfacts/CIK${cik}.json`, `companyfacts-CIK${cik}`);
  return { sec, ...companyDesk({ ...sec.env, ...env }, time) };
}

describeRecorded("the SEC's real replies", () => {
  test("give the figures that Apple, Nvidia and an IFRS filer reported", async () => {
    const { sec, get } = await deskAt("2026-06-01T20:00:00Z");
    const apple = await get("AAPL");
    expect([apple.annual.length, apple.quarterly.length]).toEqual([10, 12]);
    expect(apple.annual[0]).toMatchObject({
      period: "FY2025",
      period_end: "2025-09-27",
      revenue: 416_161e6,
      net_income: 112_010e6,
      eps_diluted: 7.46,
      capex: 12_715e6,
      filing: {
        form: "10-K",
        url: `${sec.url}/Archives/edgar/data/320193/000032019325000079/aapl-20250927.htm`,
      },
    });
    expect(apple.quarterly[1]).toMatchObject({
      period: "Q4 FY2025",
      revenue: 102_466e6,
      eps_diluted: 1.85,
      operating_cash_flow: 29_728e6,
    });

    const nvidia = await get("nvidia");
    expect(nvidia.annual[0]).toMatchObject({
      period: "FY2026",
      period_end: "2026-01-25",
      revenue: 215_938e6,
    });
    expect(nvidia.annual.slice(3, 5)).toMatchObject([
      { eps_diluted: 0.17 },
      { eps_diluted: 3.85, eps_before_split: true },
    ]);
    expect(nvidia.annual[3].eps_before_split).toBeUndefined();
    // This report is in the facts, but newer than the recorded list of filings.
    expect(nvidia.filings[0]).toMatchObject({
      form: "10-Q",
      url: expect.stringMatching(/0001045810-26-000052-index.htm$/),
    });

    expect(await get("LPA")).toMatchObject({
      annual: {
        0: { period_end: "2024-12-31", revenue: 43_862_372, net_income: -29_285_428, eps_diluted: -0.94 },
      },
      quarterly: [],
      valuation: null,
    });
    await expect(get("SPY")).rejects.toMatchObject({ code: "not_a_company" });
  });

  test("value Apple in the shares that it had after its split of 2020, before any filing showed them", async () => {
    const { get } = await deskAt("2026-06-01T20:00:00Z", {
      BULLPEN_MARKET: recordingPath("market"),
      BULLPEN_CLOCK: "2020-09-01T20:00:00Z",
    });
    const { valuation, quarterly } = await get("AAPL");
    expect(quarterly[0].period_end).toBe("2020-06-27");
    expect(valuation).toMatchObject({
      shares: 4 * 4_275_634_000,
      price_to_earnings: expect.closeTo(39.3, 0),
    });
  });

  test.each([APPLE, NVIDIA])("give quarters of %s that add up to their years, in every third year", (cik) => {
    const reply = JSON.parse(String(recorded(`companyfacts-CIK${cik}`)));
    for (const date of ["2014-04-01", "2017-04-01", "2020-04-01", "2023-04-01", "2026-04-01"]) {
      const { annual, quarterly } = readStatements(reply, { date })!;
      const { start, end, figures } = annual[0]!;
      const quarters = quarterly.filter((quarter) => quarter.end > start && quarter.end <= end);
      expect(quarters.map(({ name }) => name?.slice(0, 2))).toEqual(["Q4", "Q3", "Q2", "Q1"]);
      for (const line of ["revenue", "net_income", "operating_cash_flow"] as const) {
        const total = quarters.reduce((sum, quarter) => sum + quarter.figures[line]!, 0);
        expect(total / figures[line]!, `${line} at ${date}`).toBeCloseTo(1, 2);
      }
    }
  });
});
