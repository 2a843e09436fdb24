import { describe, expect, test } from "vitest";
import { marketService } from "../../functions/plugins/market/market.ts";
import { freeMassive, type MassiveWorld } from "../support/market-massive.ts";
import { type Answer, liveAt, providerStandIn } from "../support/market-providers.ts";
import { describeRecorded, readRecording } from "../support/recordings.ts";
import { tradingDesk } from "../support/trading.ts";

async function massiveDesk(answer: Answer, when: string) {
  const massive = await providerStandIn(answer);
  const env = { ...liveAt(massive.url), MASSIVE_API_KEY: "secret" };
  const desk = tradingDesk(env, when);
  return { ...desk, env, massive, market: desk.platform.use(marketService) };
}

async function freeDesk(when: string, parts: Partial<MassiveWorld> = {}) {
  const desk = await massiveDesk(() => 500, when);
  const world = {
    now: desk.platform.clock.now,
    tickers: ["ACME", "BRK.B"],
    close: () => 100,
    splits: [],
    dividends: [],
    ...parts,
  };
  desk.massive.answer = freeMassive(world);
  return { ...desk, world };
}

describe("Massive's free plan", () => {
  test("counts as closed: an order at midday fills at the next open, once that day is published", async () => {
    const desk = await freeDesk("2025-02-19", { close: (_, date) => Number(date.slice(-2)) + 100 });
    expect(await desk.buy("brk/b", 1)).toMatchObject({
      status: "open",
      name: "BRK.B Inc.",
      fills_after: "2025-02-20T14:30:00.000Z",
      reason: expect.stringContaining("end-of-day: the latest price is Tuesday's close"),
    });
    desk.goTo("2025-02-20T23:00:00Z");
    expect(await desk.account()).toMatchObject({ holdings: [], warnings: [] });
    desk.goTo("2025-02-21");
    expect(await desk.transactions()).toMatchObject([
      { symbol: "BRK-B", price: "119.238", source: "Massive, end of day" },
    ]);
    expect([...desk.massive.keys]).toEqual(["Bearer secret"]);
  });

  test("a cold read of 30 holdings, a year on, is complete within the five calls of one minute", async () => {
    const tickers = Array.from({ length: 30 }, (_, index) => `T${index}`);
    const desk = await freeDesk("2024-02-21", {
      tickers,
      close: (_, date) => (date < "2024-06-10" ? 100 : 50),
      splits: tickers.map((ticker) => ({ ticker, execution_date: "2024-06-10", split_from: 1, split_to: 2 })),
      dividends: tickers.map((ticker) => ({ ticker, ex_dividend_date: "2024-09-10", cash_amount: 0.5 })),
    });
    await desk.call("ImportPositions", {
      account: "A",
      csv: tickers.map((ticker) => `${ticker} 1`).join("\n"),
    });

    // The dearest moment: the day has closed but is not published, which costs one more call to find out.
    const cold = tradingDesk(desk.env, "2025-02-19T22:00:00Z", { store: desk.platform.store });
    desk.massive.answer = freeMassive({ ...desk.world, now: cold.platform.clock.now });
    desk.massive.requests.length = 0;
    const account = await cold.account("A");
    expect(account).toMatchObject({ cash: "30.00", total_value: "3030.00", warnings: [] });
    expect(account.holdings).toMatchObject(
      tickers.map(() => ({ quantity: "2", as_of: "2025-02-18T21:00:00.000Z" })),
    );
    expect(desk.massive.requests).toHaveLength(5);

    await expect(cold.platform.use(marketService).bars("T0", "2024-02-21")).rejects.toThrow(
      "5 calls a minute",
    );
    expect(desk.massive.requests).toHaveLength(5);
  });

  test("on the day of a split, yesterday's close is not applied to today's shares", async () => {
    const desk = await freeDesk("2025-02-19", {
      splits: [{ ticker: "ACME", execution_date: "2025-02-20", split_from: 1, split_to: 4 }],
    });
    await desk.call("ImportPositions", { account: "A", csv: "ACME 10" });
    desk.goTo("2025-02-20");
    expect(await desk.account("A")).toMatchObject({ total_value: "1000.00" });
  });

  test("two dividends of a date are paid, but not a repeated one or one in another currency", async () => {
    const dividend = { ticker: "ACME", ex_dividend_date: "2025-02-20", cash_amount: 0.1 };
    const dividends = [
      dividend,
      dividend,
      { ...dividend, cash_amount: 0.2 },
      { ...dividend, ex_dividend_date: "2025-02-21", currency: "CAD" },
    ];
    const desk = await freeDesk("2025-02-19", { dividends });
    await desk.call("ImportPositions", { account: "A", csv: "ACME 10" });
    desk.goTo("2025-02-21");
    expect(await desk.transactions("A")).toMatchObject([
      { total: "0.00", note: expect.stringContaining("1 CAD") },
      { total: "3.00" },
      {},
    ]);
  });

  test("history is stored for other instances, and only new days are fetched", async () => {
    const desk = await freeDesk("2025-02-19");
    const bars = await desk.market.bars("ACME", "2025-01-02");
    const other = tradingDesk(desk.env, "2025-02-19", { store: desk.platform.store }).platform.use(
      marketService,
    );
    expect(await other.bars("ACME", "2025-01-02")).toEqual(bars);
    desk.goTo("2025-02-21");
    expect(await desk.market.bars("ACME", "2025-01-02")).toHaveLength(bars.length + 2);
    const paths = desk.massive.requests
      .map(({ pathname }) => pathname)
      .filter((path) => path.includes("/aggs/"));
    expect(paths.map((path) => path.split(/day.|stocks./)[1]).sort()).toEqual([
      "2025-01-02/2025-02-19",
      "2025-02-19",
      "2025-02-20",
    ]);
  });
});

test("a bad key is named, and never shown", async () => {
  const { reason } = await (await massiveDesk(() => 401, "2025-02-19")).buy("ACME", 1);
  expect(reason).toBe("Massive answered 401. Check MASSIVE_API_KEY.");
});

describeRecorded("Massive's recorded replies", () => {
  const recorded = (name: string) => readRecording(`massive/${name}.json`);
  const paidPlan: Answer = ({ pathname }) => {
    if (pathname.includes("/snapshot/")) return { status: "OK", tickers: [recorded("snapshot-AAPL").ticker] };
    if (pathname.includes("/aggs/")) return recorded("aggs-AAPL");
    return recorded(pathname.includes("/reference/") ? "ticker-AAPL" : pathname.split("/").at(-1)!);
  };

  test("a snapshot fills an order at the last trade, under the company's name", async () => {
    const desk = await massiveDesk(paidPlan, "2022-04-29T17:10:00Z");
    expect((await desk.buy("AAPL", 1)).trade).toMatchObject({
      name: "Apple Inc.",
      price: "160.30998",
      source: "Massive",
    });
    expect((await desk.buy("OCDO.L", 1)).reason).toContain("foreign listing");
  });

  test.each([
    ["after the close", "2022-04-29T22:00:00Z", "160.315"],
    ["before the next open", "2022-05-02T12:00:00Z", "163.64"],
  ])("a trade %s gives way to the session's close", async (_, when, price) => {
    const { ticker } = recorded("snapshot-AAPL");
    ticker.lastTrade.t = Date.parse(when) * 1e6;
    const desk = await massiveDesk(
      (url) => (url.pathname.includes("/snapshot/") ? { status: "OK", tickers: [ticker] } : 404),
      when,
    );
    expect(await desk.call("GetQuote", { symbol: "AAPL" })).toMatchObject({
      price,
      as_of: "2022-04-29T20:00:00.000Z",
    });
  });

  test("no order fills while splits cannot be fetched", async () => {
    const desk = await massiveDesk(
      (url) => (url.pathname.endsWith("/splits") ? 500 : paidPlan(url)),
      "2022-04-29T17:10:00Z",
    );
    expect((await desk.buy("AAPL", 1)).reason).toMatch(
      /Splits and dividends of AAPL could not be checked.*500/,
    );
    expect(await desk.transactions()).toEqual([]);
  });

  test("bars carry their session's date", async () => {
    const { market } = await massiveDesk(paidPlan, "2005-04-05");
    expect(await market.bars("AAPL", "2005-04-01")).toMatchObject([
      { date: "2005-04-01", open: 1.5032, high: 1.5064, low: 1.4489, close: 1.4604 },
      { date: "2005-04-04" },
    ]);
  });

  test("splits and dividends are read from every page, at the base URL alone", async () => {
    const answer: Answer = (url) => {
      const { results = [] } = paidPlan(url) as any;
      if (url.searchParams.has("cursor")) return { status: "OK", results: results.slice(5) };
      return {
        status: "OK",
        results: results.slice(0, 5),
        next_url: `https://elsewhere.invalid${url.pathname}?cursor=2`,
      };
    };
    const { market } = await massiveDesk(answer, "2025-07-01");
    const actions = await market.actions(["BRW", "CIG-C", "CSSEN"], "2022-01-01");
    expect(actions.get("BRW")).toEqual([{ kind: "split", date: "2022-05-20", newShares: 1, oldShares: 2 }]);
    expect(actions.get("CIG-C")).toMatchObject([{ newShares: 4, oldShares: 3 }]);
    expect(actions.get("CSSEN")).toContainEqual({ kind: "dividend", date: "2023-12-14", perShare: 0.59375 });
  });
});
