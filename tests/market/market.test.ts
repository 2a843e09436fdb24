import { describe, expect, test } from "vitest";
import { distinctDividends } from "../../functions/plugins/market/corporate-actions.ts";
import { marketService } from "../../functions/plugins/market/market.ts";
import { testPlatform } from "../support/platform.ts";
import { deskWithPrices, flat, priceFiles, tradingDesk } from "../support/trading.ts";

const marketWith = (env: Record<string, string>) => testPlatform({ env }).use(marketService);

describe("settings", () => {
  test.each(["2020-08-28T20:00:00Z", "2020-08-28T16:00-04:00", "2020-08-28T20:00"])(
    "BULLPEN_CLOCK=%s fixes the market's time",
    (BULLPEN_CLOCK) => expect(marketWith({ BULLPEN_CLOCK }).now()).toBe(Date.UTC(2020, 7, 28, 20)),
  );

  test.each([
    [
      { BULLPEN_MARKET: "live", BULLPEN_CLOCK: "2020-08-28" },
      "BULLPEN_CLOCK cannot be used with live prices",
    ],
    [{ BULLPEN_CLOCK: "08/28/2020" }, "BULLPEN_CLOCK: use an ISO time"],
    [{ BULLPEN_MARKET: "simulator" }, 'there is no folder "simulator"'],
  ])("%j is refused at start", (env, cause) => expect(() => marketWith(env)).toThrow(cause));
});

describe("a price folder", () => {
  const ACME = [flat("2024-03-01", 10), flat("2024-03-04", 11)];

  test("quotes Friday's close on Sunday, and hides later rows", async () => {
    const desk = deskWithPrices({ ACME }, "2024-03-03");
    expect(await desk.call("GetQuote", { symbol: "acme" })).toEqual({
      symbol: "ACME",
      name: "ACME",
      price: "10.00",
      as_of: "2024-03-01T21:00:00.000Z",
      source: "price files",
      note: "This is Friday's close (2024-03-01), 43 hours old.",
    });
    desk.goTo("2024-02-29");
    await expect(desk.call("GetQuote", { symbol: "ACME" })).rejects.toThrow("no row up to 2024-02-29");
  });

  test("sees a file that changes while the server runs", async () => {
    const folder = priceFiles({ ACME });
    const desk = tradingDesk({ BULLPEN_MARKET: folder }, "2024-03-05");
    expect((await desk.call("GetQuote", { symbol: "ACME" })).price).toBe("11.00");
    priceFiles({ ACME: [...ACME, flat("2024-03-05", 12.345)] }, folder);
    expect((await desk.call("GetQuote", { symbol: "ACME" })).price).toBe("12.345");
  });

  test.each(["NONE", "../ACME", "constructor"])("has no price for %s", async (symbol) => {
    const desk = deskWithPrices({ ACME }, "2024-03-04");
    await expect(desk.call("GetQuote", { symbol })).rejects.toMatchObject({ code: "unknown_symbol" });
    expect((await desk.buy(symbol, 1)).status).toBe("rejected");
  });
});

describe("the simulator", () => {
  test("gives the same history whenever it is asked, ending at the quote", async () => {
    const [early, late] = ["2026-06-01", "2026-09-01"].map((BULLPEN_CLOCK) => marketWith({ BULLPEN_CLOCK }));
    const bars = await early!.bars("AMZN", "2026-01-01");
    expect(bars).toHaveLength(152);
    expect((await late!.bars("AMZN", "2026-01-01")).slice(0, 152)).toEqual(bars);
    expect((await early!.quotes(["AMZN"])).get("AMZN")).toMatchObject({ price: bars.at(-1)!.close });
    expect(new Set(bars.map(({ close }) => close)).size).toBeGreaterThan(100);
  });

  test("answers for a company's name, and only suggests for what may be a ticker", async () => {
    const desk = tradingDesk({}, "2026-06-01");
    expect(await desk.call("GetQuote", { symbol: "Microsoft" })).toMatchObject({ symbol: "MSFT" });
    expect(await desk.call("GetQuote", { symbol: "Apple" })).toMatchObject({ symbol: "AAPL" });
    await expect(desk.call("GetQuote", { symbol: "500" })).rejects.toThrow("Near matches: SPY");
    expect((await desk.buy("Microsoft", 1)).status).toBe("rejected");
  });
});

test("two dividends of one date add up exactly", () => {
  const listed = [0.1, 0.2].map((perShare) => ({ kind: "dividend" as const, date: "2024-03-01", perShare }));
  expect(distinctDividends(listed)).toMatchObject([{ perShare: 0.3 }]);
});
