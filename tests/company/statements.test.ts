import { describe, expect, test } from "vitest";
import { factsReply, type MadeUpFiling } from "../../functions/demo/sec-stand-in.ts";
import { readStatements } from "../../functions/plugins/company/statements.ts";

type Figures = MadeUpFiling["figures"];

const filing = (form: string, filed: string, ...figures: Figures): MadeUpFiling => ({ form, filed, figures });
const read = (filings: MadeUpFiling[], date = "2030-01-01", taxonomy?: string) =>
  readStatements(factsReply(filings, taxonomy), { date })!;
const year = (number: number) => `${number}-01-01/${number}-12-31`;
const nineMonths = (number: number) => `${number}-01-01/${number}-09-30`;
const fourthQuarter = (filings: MadeUpFiling[], date?: string) =>
  read(filings, date).quarterly.find(({ end }) => end === "2023-12-31");

describe("a year", () => {
  const restated = [
    filing("10-K", "2024-02-20", ["SalesRevenueNet", year(2023), 100], ["NetIncomeLoss", year(2023), 10]),
    filing(
      "10-K",
      "2025-02-20",
      ["RevenueFromContractWithCustomerExcludingAssessedTax", year(2023), 80],
      ["RevenueFromContractWithCustomerExcludingAssessedTax", year(2024), 88],
      ["NetIncomeLoss", year(2023), 10],
    ),
    filing("DEF 14A", "2025-04-01", ["NetIncomeLoss", year(2023), 0.01]),
  ];

  test("has its restated figure under a changed tag, and names the filing of each line", () => {
    const [latest, earlier] = read(restated).annual;
    expect(latest!.figures).toMatchObject({ revenue: 88, revenue_growth_percent: 10 });
    expect(earlier!.figures).toMatchObject({ revenue: 80, net_income: 10, net_margin_percent: 12.5 });
    expect(earlier!.sources).toMatchObject([
      { filed: "2025-02-20", lines: ["revenue"] },
      { filed: "2024-02-20", lines: ["net_income"] },
    ]);
  });

  test("is as it was known on the cutoff's date", () => {
    expect(read(restated, "2025-02-19").annual).toMatchObject([{ figures: { revenue: 100 } }]);
    expect(read(restated, "2024-02-19")).toBeNull();
  });

  test("grows by the figures of one filing, where only the later year was restated since", () => {
    const { annual } = read([
      filing("10-K", "2024-02-20", ["Revenues", year(2022), 100], ["Revenues", year(2023), 110]),
      filing("10-K", "2025-02-20", ["Revenues", year(2023), 55], ["Revenues", year(2024), 66]),
    ]);
    expect(annual.map(({ figures }) => figures.revenue_growth_percent)).toEqual([20, 10, undefined]);
  });

  test("has no growth from a loss", () => {
    const losses = filing(
      "10-K",
      "2025-02-20",
      ["NetIncomeLoss", year(2023), -5],
      ["NetIncomeLoss", year(2024), -10],
    );
    expect(read([losses]).annual[0]!.figures.net_income_growth_percent).toBeUndefined();
  });

  test("is never the last twelve months of a quarterly report", () => {
    const { annual } = read([
      filing("10-K", "2024-02-20", ["NetIncomeLoss", year(2023), 10]),
      filing("10-Q", "2024-05-01", ["NetIncomeLoss", "2023-04-01/2024-03-31", 12]),
    ]);
    expect(annual.map(({ end }) => end)).toEqual(["2023-12-31"]);
  });

  test.each<[string, Record<string, number>, number | undefined]>([
    [
      "a bank's net interest and fees",
      {
        InterestIncomeExpenseNet: 70,
        NoninterestIncome: 30,
        RevenueFromContractWithCustomerExcludingAssessedTax: 12,
      },
      100,
    ],
    [
      "the total, not its part from contracts",
      { RevenueFromContractWithCustomerExcludingAssessedTax: 90, Revenues: 100 },
      100,
    ],
    [
      "unknown, where a landlord tags only its fees",
      { RevenueFromContractWithCustomerExcludingAssessedTax: 3, OperatingLeaseLeaseIncome: 97 },
      undefined,
    ],
  ])("has as revenue %s", (_, tags, revenue) => {
    const figures = Object.entries({ ...tags, NetIncomeLoss: 1 }).map(([tag, value]): Figures[0] => [
      tag,
      year(2024),
      value,
    ]);
    expect(read([filing("10-K", "2025-02-20", ...figures)]).annual[0]!.figures.revenue).toBe(revenue);
  });

  test("is in a foreign filer's own currency, not in the dollars that it adds for convenience", () => {
    const report = filing(
      "20-F",
      "2025-04-01",
      ["Revenue", year(2024), 100, "USD"],
      ["Revenue", year(2023), 2800, "TWD"],
      ["Revenue", year(2024), 3200, "TWD"],
      ["ProfitLoss", year(2024), 900, "TWD"],
      ["ProfitLossAttributableToOwnersOfParent", year(2024), 880, "TWD"],
      ["DilutedEarningsLossPerShare", year(2024), 4.4, "TWD/shares"],
    );
    const { currency, annual } = read([report], undefined, "ifrs-full");
    expect(currency).toBe("TWD");
    expect(annual[0]!.figures).toMatchObject({ revenue: 3200, net_income: 880, eps_diluted: 4.4 });
  });
});

describe("a quarter that was not filed", () => {
  test("comes from the year to date, in a 53-week year with a 17-week quarter", () => {
    const cashFlow = "NetCashProvidedByUsedInOperatingActivities";
    const { annual, quarterly } = read([
      filing("10-Q", "2022-12-20", [cashFlow, "2022-08-29/2022-11-20", 10]),
      filing("10-Q", "2023-03-10", [cashFlow, "2022-08-29/2023-02-12", 25]),
      filing("10-Q", "2023-06-01", [cashFlow, "2022-08-29/2023-05-07", 22]),
      filing("10-K", "2023-10-10", [cashFlow, "2022-08-29/2023-09-03", 50]),
    ]);
    expect(annual).toMatchObject([{ name: "FY2023" }]);
    expect(quarterly.map(({ name, start, figures }) => [name, start, figures.operating_cash_flow])).toEqual([
      ["Q4 FY2023", "2023-05-08", 28],
      ["Q3 FY2023", "2023-02-13", -3],
      ["Q2 FY2023", "2022-11-21", 15],
      ["Q1 FY2023", "2022-08-29", 10],
    ]);
    expect(quarterly.map(({ derived }) => derived.length)).toEqual([1, 1, 1, 0]);
  });

  test("is the year less three quarters, where nine months were not filed", () => {
    const quarter = fourthQuarter([
      filing("10-Q", "2023-05-01", ["Revenues", "2023-01-01/2023-03-31", 10]),
      filing("10-Q", "2023-08-01", ["Revenues", "2023-04-01/2023-06-30", 20]),
      filing("10-Q", "2023-11-01", ["Revenues", "2023-07-01/2023-09-30", 30]),
      filing("10-K", "2024-02-20", ["Revenues", year(2023), 100]),
    ]);
    expect(quarter!.figures.revenue).toBe(40);
  });

  const first = [
    filing("10-Q", "2023-11-01", ["Revenues", nineMonths(2023), 75]),
    filing("10-K", "2024-02-20", ["Revenues", year(2023), 100]),
  ];
  const restatedMonths = filing("10-Q", "2024-11-01", ["Revenues", nineMonths(2023), 60]);
  const restatedYear = filing("10-K", "2025-02-20", ["Revenues", year(2023), 80]);

  test.each([
    ["only the year", [restatedYear], 25],
    ["only the nine months", [restatedMonths], 25],
    ["both", [restatedMonths, restatedYear], 20],
  ])("never mixes restated figures with others, when a later filing restates %s", (_, later, revenue) => {
    expect(fourthQuarter([...first, ...later])!.figures.revenue).toBe(revenue);
  });

  test("is unknown after a business was sold in it, until the nine months are restated too", () => {
    const filings = [
      filing("10-K", "2023-02-20", ["Revenues", year(2022), 100]),
      filing(
        "10-Q",
        "2023-11-01",
        ["Revenues", nineMonths(2023), 75],
        ["NetIncomeLoss", nineMonths(2023), 6],
      ),
      filing(
        "10-K",
        "2024-02-20",
        ["Revenues", year(2022), 80],
        ["Revenues", year(2023), 82],
        ["NetIncomeLoss", year(2023), 9],
      ),
    ];
    expect(fourthQuarter(filings)!.figures).toEqual({ net_income: 3 });
    const later = filing("10-Q", "2024-11-01", ["Revenues", nineMonths(2023), 60]);
    expect(fourthQuarter([...filings, later])!.figures.revenue).toBe(22);
  });

  test("has its own earnings per share, though the share count changed during the year", () => {
    const report = (span: string, income: number, shares: number): Figures => [
      ["NetIncomeLoss", span, income],
      ["WeightedAverageNumberOfDilutedSharesOutstanding", span, shares],
      ["EarningsPerShareDiluted", span, Number((income / shares).toFixed(2))],
    ];
    const withYear = (shares: number) =>
      fourthQuarter([
        filing("10-Q", "2023-11-01", ...report(nineMonths(2023), 2730, 365)),
        filing("10-K", "2024-02-20", ...report(year(2023), 3120, shares)),
      ])!.figures;
    // Subtracting the earnings per share would give 0.63.
    expect(withYear(384.5)).toMatchObject({ diluted_shares: 442, eps_diluted: 0.88 });
    // After a split the two counts are not of the same share.
    expect(withYear(1460)).toEqual({ net_income: 390 });
  });
});

test("a malformed fact is left out, and the others are kept", () => {
  const reply: any = factsReply([filing("10-K", "2025-02-20", ["Revenues", year(2024), 5])]);
  const [good] = reply.facts["us-gaap"].Revenues.units.USD;
  reply.facts["us-gaap"].Revenues.units.USD.push(
    null,
    { ...good, val: "9" },
    { ...good, start: "2204-01-01", end: "2204-12-31" },
  );
  reply.facts["us-gaap"].Assets = { units: null };
  expect(readStatements(reply, { date: "2030-01-01" })!.annual).toMatchObject([{ figures: { revenue: 5 } }]);
});
