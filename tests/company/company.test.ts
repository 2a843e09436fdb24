import { describe, expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "../../functions/core/clock.ts";
import { type MadeUpCompany, type MadeUpFiling, reportsOf } from "../../functions/demo/sec-stand-in.ts";
import { secSiteRule } from "../../functions/plugins/company/access.ts";
import { edgarService } from "../../functions/plugins/company/edgar.ts";
import { companyTools } from "../../functions/plugins/company/index.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import { steppedClock } from "../support/market-instances.ts";
import { testPlatform } from "../support/platform.ts";
import { playing, toldTo } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";
import { callTool } from "../support/tools.ts";
import { flat, priceFiles } from "../support/trading.ts";
import { companyDesk, secStandIn } from "./desk.ts";

const TODAY = "2025-06-02";
const NOW = `${TODAY}T20:00:00Z`;

async function deskWith(env: Record<string, string> = {}) {
  const sec = await secStandIn(TODAY);
  return { sec, ...companyDesk({ ...sec.env, ...env }, NOW) };
}

test("GetCompany gives statements, a valuation and filings, and plain answers for what is no company", async () => {
  const { sec, get } = await deskWith({ BULLPEN_MARKET: priceFiles({ ZEPH: [flat(TODAY, 66)] }) });
  const profile = { sic: "6221" };
  sec.addCompany({ tickers: ["BARS"], name: "Bars Gold Trust", profile, filings: [] });
  sec.addCompany({ tickers: ["QUILL"], name: "Another Corp", filings: [] });
  const company = await get("$zeph");
  expect([company.annual.length, company.quarterly.length]).toEqual([6, 12]);
  expect(company.annual[0]).toMatchObject({
    period: "FY2024",
    period_end: "2024-12-31",
    currency: "USD",
    revenue: 8400e6,
    eps_diluted: 3.15,
    capex: 420e6,
    free_cash_flow: 1470e6,
    revenue_growth_percent: 20,
    net_margin_percent: 15,
    filing: { form: "10-K", filed: "2025-02-20", url: sec.reportUrl },
  });
  expect(company.quarterly[1]).toMatchObject({ period: "Q4 FY2024", revenue: 2352e6, eps_diluted: 0.88 });
  // The last twelve months' net income is 1,260 - 277 + 333 million.
  expect(company.valuation).toMatchObject({
    market_cap: 26_400e6,
    price_to_earnings: 20.06,
    twelve_months_to: "2025-03-31",
  });
  expect(company.filings[0]).toMatchObject({ form: "10-Q", filed: "2025-05-05" });
  expect((await get("Zephyr Turbines")).symbol).toBe("ZEPH");
  expect(await get("QUIL")).toMatchObject({
    valuation: null,
    notes: [expect.stringContaining("no QUIL.csv")],
  });

  for (const [symbol, answer] of Object.entries({
    bitcoin: "BTC-USD is a coin",
    "^GSPC": "is an index",
    WIDE: "A fund files none",
    BARS: "is a fund",
    ZEPX: 'lists no company as "ZEPX"',
    Zephyr: "Near matches: ZEPH (Zephyr Turbines Inc.)",
    Quill: "Near matches: QUIL (Quill Paper Co)",
    "../x": "lists no company",
    "Inc.": "lists no company",
  }))
    await expect(get(symbol)).rejects.toMatchObject({
      message: expect.stringContaining(answer),
      httpStatus: 200,
    });
  expect(new Set(sec.requests.map(({ userAgent }) => userAgent))).toEqual(
    new Set(["Bullpen Test Desk desk@example.com"]),
  );
});

test("a valuation allows for splits, and is withheld where the price may be of another share", async () => {
  const reports = reportsOf({ revenue: 1000e6, growth: 0, netMargin: 0.1, shares: 100e6 }, 2024, TODAY);
  const edited = (edit: (figures: MadeUpFiling["figures"]) => MadeUpFiling["figures"]) =>
    reports.map((report) => ({ ...report, figures: edit(report.figures) }));
  const float: MadeUpFiling["figures"][0] = ["EntityPublicFloat", "2024-06-28", 1800e6];
  const withFloat = edited((figures) => [...figures, float]);
  const noCover = edited((figures) => [...figures.filter(([tag]) => !tag.startsWith("Entity")), float]);
  const covering = (shares: number) =>
    edited((figures) =>
      figures.map(([tag, span, value]) => [tag, span, tag.startsWith("Entity") ? shares : value]),
    );
  const abroad = { stateOfIncorporation: "E9" };
  const steady = (price: number) => [flat("2024-06-28", price), flat(TODAY, price)];
  const split = (ratio: string, after: number) => [
    flat("2025-05-19", 20),
    flat("2025-05-20", after, { split: ratio }),
    flat(TODAY, after),
  ];
  const cases: Record<string, [Partial<MadeUpCompany>, string[], number | string]> = {
    SPLT: [{}, split("4", 5), 2000e6],
    RVRS: [{}, split("0.1", 200), 2000e6],
    EARLY: [{}, [flat("2025-04-09", 80), flat("2025-04-10", 20, { split: "4" }), flat(TODAY, 20)], 2000e6],
    SPUN: [{}, split("1.25", 16), "split or spin-off on 2025-05-20"],
    OLD: [{}, [flat("2025-05-01", 20)], "last price is from 2025-05-01"],
    LATE: [{ filings: reports.slice(0, 20) }, steady(20), "too long ago"],
    "MAIN-PA": [{ tickers: ["MAIN", "MAIN-PA"] }, steady(25), "Ask for MAIN"],
    CLSA: [{ filings: noCover }, steady(20), 2000e6],
    CLSB: [{ filings: noCover }, steady(0.5), "several classes"],
    PART: [{ filings: covering(60e6) }, steady(20), "several classes"],
    GREW: [{ filings: covering(100e6 * 1.6) }, steady(12.5), 2000e6],
    ORDS: [{ filings: withFloat, profile: abroad }, steady(20), 2000e6],
    ADRS: [{ filings: withFloat, profile: abroad }, steady(40), "depositary receipt"],
    FRGN: [{ filings: reports.map((report) => ({ ...report, form: "6-K" })) }, steady(20), "foreign company"],
  };
  const prices = Object.fromEntries(Object.entries(cases).map(([symbol, [, rows]]) => [symbol, rows]));
  const { sec, get } = await deskWith({ BULLPEN_MARKET: priceFiles({ ...prices, FJRD: steady(9) }) });
  for (const [symbol, [company]] of Object.entries(cases))
    sec.addCompany({ tickers: [symbol], name: symbol, filings: reports, ...company });
  for (const [symbol, [, , expected]] of Object.entries(cases)) {
    expect(await get(symbol)).toMatchObject(
      typeof expected === "number"
        ? { symbol, valuation: { market_cap: expected, price_to_earnings: 20 } }
        : { symbol, valuation: null, notes: [expect.stringContaining(expected)] },
    );
  }
  expect(await get("FJRD")).toMatchObject({
    currency: "NOK",
    valuation: null,
    notes: [expect.stringContaining("in NOK")],
  });
});

test("a replay sees nothing that was filed later, even on the same day or by way of the store", async () => {
  const [sec, store] = [await secStandIn(TODAY), new SqliteStore(":memory:")];
  const at = (BULLPEN_CLOCK: string) =>
    companyDesk({ ...sec.env, BULLPEN_CLOCK }, NOW, { store }).get("ZEPH");
  expect((await at("2025-02-20T22:00:00Z")).annual[0].period_end).toBe("2024-12-31");
  const beforeTheClose = await at("2025-02-20T20:00:00Z");
  expect(beforeTheClose.annual[0].period_end).toBe("2023-12-31");
  expect(JSON.stringify(beforeTheClose)).not.toMatch(/2024-12-31|"filed":"2025/);
});

test("instances share what was fetched, renew it after an hour, and keep it through an outage", async () => {
  const [sec, store] = [await secStandIn(TODAY), new SqliteStore(":memory:")];
  const filings = reportsOf({ revenue: 1000e6, growth: 0, netMargin: 0.1, shares: 100e6 }, 2024, TODAY);
  const { facts } = sec.addCompany({ tickers: ["ACME"], name: "Acme", filings });
  const [one, other] = [companyDesk(sec.env, NOW, { store }), companyDesk(sec.env, NOW, { store })];
  await Promise.all([one.get("ACME"), one.get("ACME")]);
  await other.get("ACME");
  expect(sec.requests).toHaveLength(3);

  sec.serve(facts, "<html>Down for maintenance</html>");
  one.clock.skip(2 * HOUR_MS);
  expect(await one.get("ACME")).toMatchObject({
    annual: { length: 6 },
    notes: [expect.stringContaining("as of 2025-06-02T20:00")],
  });
  sec.serve(facts, { facts: {} });
  one.clock.skip(DAY_MS);
  await expect(one.get("ACME")).rejects.toThrow("no financial statements");

  sec.serve("/submissions/CIK0009000001.json", (_, response) => response.writeHead(429).end());
  await expect(one.get("ZEPH")).rejects.toMatchObject({ retryAfterSeconds: 600 });
  const asked = sec.requests.length;
  await expect(one.get("QUIL")).rejects.toThrow("The SEC answered 429");
  expect(sec.requests).toHaveLength(asked);
});

test("get_company compares companies, with sources, and drops old periods before it would be cut", async () => {
  const { sec, platform } = await deskWith();
  const ask = (args: object, room?: number) =>
    callTool(platform, companyTools[0]!, args, room ? { room } : {});
  const { text, receipts } = await ask({ symbols: "ZEPH, QUIL, BTC" });
  expect(JSON.parse(text)).toMatchObject([
    {
      symbol: "ZEPH",
      annual: [{ symbol: "ZEPH", revenue: 8400e6 }],
      valuation: { source: "simulated prices" },
    },
    { symbol: "QUIL", annual: [{ symbol: "QUIL", revenue: 12_500e6, revenue_growth_percent: -4 }] },
    { symbol: "BTC", error: expect.stringContaining("coin") },
  ]);
  expect(text.length).toBeLessThan(3500);
  expect(receipts).toHaveLength(4);
  expect(receipts[0]).toEqual({
    kind: "source",
    id: sec.reportUrl,
    data: { url: sec.reportUrl, title: "ZEPH 10-K, filed 2025-02-20" },
  });

  const long = await ask({ symbols: ["ZEPH", "QUIL"], years: 10, quarters: 12, all_lines: true }, 8000);
  expect(long.text.length).toBeLessThanOrEqual(8000);
  expect(JSON.parse(long.text)[1]).toMatchObject({
    annual: { 0: { total_assets: 18_750e6 } },
    notes: [expect.stringContaining("did not fit")],
  });
  await expect(ask({ symbol: "WIDE" })).rejects.toThrow("A fund files none");
  expect(await edgarService.checks!(platform.use(edgarService)).Companies!()).toBe("the SEC lists 4 tickers");
});

test("on the desk, the CEO gets a short form, and both it and the Researcher give their filings as sources", async () => {
  const sec = await secStandIn();
  const script = playing({
    CEO: [[["GetCompany", { symbol: "ZEPH" }]]],
    Researcher: [[["get_company", { symbols: ["ZEPH"] }]]],
  });
  const { call, ask, model } = await startServer({ script, env: sec.env });
  const sources = expect.arrayContaining([expect.objectContaining({ url: sec.reportUrl })]);
  expect(await call("Chat", { message: "Zephyr's revenue?" })).toMatchObject({ sources });
  expect(await ask("Researcher", "Zephyr's revenue?")).toMatchObject({ sources });
  const [short = ""] = toldTo("CEO", model);
  expect(short).toContain('"revenue":8400000000');
  expect(short.length).toBeLessThan(JSON.stringify(await call("GetCompany", { symbol: "ZEPH" })).length / 2);
  expect(await call("GetCompany", { symbol: "ETH" })).toMatchObject({ error: { code: "not_a_company" } });
  expect((await call("ScreenStocks", { list: "most_active", count: 2 })).stocks).toHaveLength(2);
});

test.each(["", "https://example.com/contact"])(
  "with %j as the contact, the SEC is not asked and the setting is named",
  async (BULLPEN_CONTACT) => {
    const { sec, get, platform } = await deskWith({ BULLPEN_CONTACT });
    await expect(get("ZEPH")).rejects.toThrow("set BULLPEN_CONTACT to your name and email address");
    await expect(
      secSiteRule(platform)(new URL(sec.reportUrl))!(new AbortController().signal),
    ).rejects.toThrow("BULLPEN_CONTACT");
    expect(edgarService.describe!(platform.use(edgarService)).Companies).toMatch(/^off; set BULLPEN_CONTACT/);
    expect(sec.requests).toEqual([]);
  },
);

describe("the rule for reading the SEC's pages", () => {
  const env = { BULLPEN_CONTACT: "Désk 机\r\n<desk@example.com>", SEC_BASE_URL: "http://127.0.0.1:81/sec/" };

  test.each([
    ["https://www.sec.gov/Archives/a.htm", true],
    ["https://SEC.gov./a", true],
    ["http://127.0.0.1:81/sec/a.htm", true],
    ["http://127.0.0.1:81/second", false],
    ["http://127.0.0.1:8123/sec/a.htm", false],
    ["https://notsec.gov/", false],
    ["https://www.sec.gov.example.com/", false],
    ["https://www.sec.gov@example.com/", false],
  ])("gives the contact to %s: %s", (address, applies) => {
    expect(secSiteRule(testPlatform({ env }))(new URL(address)) !== undefined).toBe(applies);
  });

  test("shares five turns a second between instances and with the facts, and stops waiting when told", async () => {
    const [clock, store, sec] = [steppedClock(NOW), new SqliteStore(":memory:"), await secStandIn(TODAY)];
    const [one, other] = [0, 1].map(() =>
      testPlatform({ env: { ...env, ...sec.env, BULLPEN_CONTACT: env.BULLPEN_CONTACT }, clock, store }),
    );
    const turn = (platform = one!, signal = new AbortController().signal) =>
      secSiteRule(platform)(new URL(sec.reportUrl))!(signal);
    const first = await Promise.all([one, other, one, other, one].map((platform) => turn(platform)));
    expect(first[0]!.headers["user-agent"]).toMatch(/^Bullpen Desk +<desk@example.com>$/);

    const stop = new AbortController();
    const [abandoned, waiting, listed] = [
      turn(other, stop.signal),
      turn(other),
      other!.use(edgarService).listings(),
    ];
    await expect.poll(() => clock.sleepers.size).toBe(3);
    stop.abort(new Error("cancelled"));
    await expect(abandoned).rejects.toThrow("cancelled");
    expect(sec.requests).toEqual([]);
    clock.step(1000);
    expect((await fetch(sec.reportUrl, await waiting)).status).toBe(200);
    expect(await listed).toHaveLength(4);
  });
});

test.each([
  ["Which grew its revenue faster, ZEPH or QUIL?", true],
  ["Is there news about ZEPH's revenue?", false],
  ["What is the revenue in https://reports.example/zeph.pdf?", false],
])("the Researcher's brief for %j points to the filings: %s", async (message, points) => {
  const { ask, model } = await startServer({ script: () => "Done." });
  await ask("Researcher", message);
  expect(JSON.stringify(model.turns[0]?.request.input).includes("with get_company")).toBe(points);
});
