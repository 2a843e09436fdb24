// What the live feeds give the ledger: prices as traded, actions once each, and the minutes of a day.
import { describe, expect, test } from "vitest";
import { marketService } from "../../functions/plugins/market/market.ts";
import { freeMassive } from "../support/market-massive.ts";
import {
  type Answer,
  liveAt,
  providerStandIn,
  seconds,
  yahooChart,
  yahooListing,
} from "../support/market-providers.ts";
import { tradingDesk } from "../support/trading.ts";

async function liveDesk(answer: Answer, when: string, env = {}) {
  const provider = await providerStandIn(answer);
  const desk = tradingDesk({ ...liveAt(provider.url), ...env }, when);
  return { ...desk, provider, market: desk.platform.use(marketService) };
}

type ByDate = Record<string, number>;
interface Listing {
  closes?: ByDate;
  splits?: ByDate;
  dividends?: ByDate;
  capitalGains?: ByDate;
}

function chartOf(closes: [seconds: number, close: number | null][], meta = {}, events = {}) {
  const prices = closes.map(([, close]) => close);
  return yahooChart(
    { ...yahooListing(prices.at(-1) ?? 1, "2025-02-19T16:00:00Z"), ...meta },
    {
      timestamp: closes.map(([time]) => time),
      indicators: { quote: [{ open: prices, high: prices, low: prices, close: prices, volume: prices }] },
      events,
    },
  );
}

/** Yahoo's daily chart, with only the days and the kinds of event that were asked for. */
const daily =
  (listing: Listing): Answer =>
  ({ searchParams }) => {
    const within = (values: ByDate = {}) =>
      Object.entries(values)
        .map(([date, value]): [number, number] => [seconds(`${date}T14:30:00Z`), value])
        .filter(([time]) => time >= Number(searchParams.get("period1")));
    const events = (values: ByDate | undefined, field: string) =>
      Object.fromEntries(
        within(values).map(([date, value]) => [date, { date, [field]: value, denominator: 1 }]),
      );
    return chartOf(within(listing.closes), undefined, {
      splits: events(listing.splits, "numerator"),
      dividends: events(listing.dividends, "amount"),
      capitalGains: events(
        searchParams.get("events")?.includes("capitalGains") ? listing.capitalGains : {},
        "amount",
      ),
    });
  };

describe("Yahoo's prices show one step for one split", () => {
  const DAYS = ["2025-02-10", "2025-02-11", "2025-02-12", "2025-02-13"] as const;
  const [, TUESDAY, , THURSDAY] = DAYS;

  test.each([
    ["adjusted", [TUESDAY], [50, 50, 50, 50], [500, 50, 50, 50]],
    ["not adjusted yet", [TUESDAY], [500, 50, 50, 50], [500, 50, 50, 50]],
    ["not adjusted, and listed two days early", [TUESDAY], [500, 500, 500, 50], [500, 500, 500, 50]],
    ["adjusted two days early", [TUESDAY], [50, 500, 500, 50], [500, 500, 500, 50]],
    ["listed twice and adjusted once", [TUESDAY, THURSDAY], [50, 50, 50, 50], [500, 50, 50, 50]],
    ["listed twice and adjusted twice", [TUESDAY, THURSDAY], [5, 50, 50, 50], [500, 500, 500, 50]],
    ["listed twice and adjusted on the wrong date", [TUESDAY, THURSDAY], [50, 5, 5, 50], [500, 50, 50, 50]],
    ["listed twice and not adjusted", [TUESDAY, THURSDAY], [500, 50, 50, 50], [500, 50, 50, 50]],
    ["adjusted for a split that never was", [TUESDAY], [5, 50, 50, 50], [50, 50, 50, 50]],
  ])("%s", async (_, dates, listed, traded) => {
    const closes = Object.fromEntries(DAYS.map((date, index) => [date, listed[index]!]));
    const splits = Object.fromEntries(dates.map((date) => [date, 10]));
    const { market } = await liveDesk(daily({ closes, splits }), "2025-02-19");
    expect((await market.bars("ACME", DAYS[0])).map(({ close }) => close)).toEqual(traded);
  });
});

test("on the morning of a split, Yahoo's bars wait for the price that shows whether they are adjusted", async () => {
  const listing: Listing = { closes: { "2025-02-18": 500 }, splits: { "2025-02-19": 10 } };
  const desk = await liveDesk(daily(listing), "2025-02-19T12:00:00Z");
  await expect(desk.market.bars("ACME", "2025-02-18")).rejects.toMatchObject({ retryable: true });
  listing.closes = { "2025-02-18": 50, "2025-02-19": 51 };
  desk.goTo("2025-02-19");
  expect(await desk.market.bars("ACME", "2025-02-18")).toMatchObject([{ close: 500 }, { close: 51 }]);
});

describe("a capital gain from Yahoo is paid once, as a dividend", () => {
  test.each([
    ["alone", undefined, 90, 10],
    ["that is listed as a dividend too", 10, 90, 10],
    ["that a larger dividend includes", 11, 89, 11],
    ["beside a smaller dividend", 1, 89, 11],
    ["beside a dividend, where the price fell by both", 12, 78, 22],
  ])("%s", async (_, dividend, close, perShare) => {
    const date = "2025-02-18";
    const listing: Listing = {
      closes: { "2025-02-14": 100, [date]: close },
      dividends: dividend ? { [date]: dividend } : {},
      capitalGains: { [date]: 10 },
    };
    const { market } = await liveDesk(daily(listing), "2025-02-19");
    expect((await market.actions(["FUND"], date)).get("FUND")).toEqual([
      { kind: "dividend", date, perShare },
    ]);
  });

  test("and not before the price that tells its amount", async () => {
    const paid = { "2025-02-19": 10 };
    const listing = { closes: { "2025-02-18": 100 }, dividends: paid, capitalGains: paid };
    const { market } = await liveDesk(daily(listing), "2025-02-19");
    expect((await market.actions(["FUND"], "2025-02-18")).get("FUND")).toEqual([]);
  });
});

describe("the stored actions follow the provider's", () => {
  const datesIn = async ({ market }: Awaited<ReturnType<typeof liveDesk>>) =>
    ((await market.actions(["ACME"], "2015-01-02")).get("ACME") as { date: string }[]).map(
      ({ date }) => date,
    );

  test("Yahoo lists one late and moves others, and ten years are not fetched for every look", async () => {
    const listing: Listing = { dividends: { "2016-05-05": 1, "2024-10-01": 1 } };
    const desk = await liveDesk(daily(listing), "2025-02-19T15:00:00Z");
    const longCharts = () =>
      desk.provider.requests.filter(
        ({ searchParams }) => Number(searchParams.get("period1")) < seconds("2024-01-01"),
      );
    await datesIn(desk);
    desk.goTo("2025-02-19T16:00:00Z");
    expect(await datesIn(desk)).toEqual(["2016-05-05", "2024-10-01"]);
    expect([desk.provider.requests.length, longCharts().length]).toEqual([2, 1]);

    listing.dividends = { "2016-05-05": 1, "2024-12-02": 1 };
    listing.splits = { "2025-02-03": 2 };
    desk.goTo("2025-02-19T17:00:00Z");
    expect(await datesIn(desk)).toEqual(["2016-05-05", "2024-12-02", "2025-02-03"]);

    listing.dividends = { "2016-05-09": 1, "2020-01-06": 1, "2024-12-02": 1 };
    desk.goTo("2025-02-20T15:00:00Z");
    expect(await datesIn(desk)).toEqual(["2016-05-09", "2020-01-06", "2024-12-02", "2025-02-03"]);
  });

  test("Massive lists one late and moves another, at two calls a look", async () => {
    const desk = await liveDesk(() => 500, "2025-02-19T15:00:00Z", { MASSIVE_API_KEY: "secret" });
    const split = { ticker: "ACME", execution_date: "2024-06-10", split_from: 1, split_to: 2 };
    const dividends: { ticker: string; ex_dividend_date: string; cash_amount: number }[] = [];
    const now = desk.platform.clock.now;
    desk.provider.answer = freeMassive({ now, tickers: [], close: () => 1, splits: [split], dividends });
    expect(await datesIn(desk)).toEqual(["2024-06-10"]);
    split.execution_date = "2024-06-12";
    dividends.push({ ticker: "ACME", ex_dividend_date: "2025-02-03", cash_amount: 1 });
    desk.goTo("2025-02-19T15:31:00Z");
    desk.provider.requests.length = 0;
    expect(await datesIn(desk)).toEqual(["2024-06-12", "2025-02-03"]);
    expect(desk.provider.requests).toHaveLength(2);
  });
});

describe("the bars within a day", () => {
  const DATE = "2025-02-18";
  const at = (time: string) => seconds(`${DATE}T${time}Z`);
  const flatBar = (from: string, to: string, close: number) => {
    return { startsAt: at(from) * 1000, endsAt: at(to) * 1000, open: close, high: close, low: close, close };
  };
  const MINUTES: [number, number | null][] = [
    [at("14:29"), 9],
    [at("14:30"), 10],
    [at("14:31"), null],
    [at("14:32"), 12],
    [at("14:33:41"), 13],
    [at("21:00"), 14],
  ];
  const yahoo =
    (listing: Listing = {}): Answer =>
    (url) =>
      url.searchParams.get("interval") === "1d"
        ? daily(listing)(url)
        : chartOf(MINUTES, { dataGranularity: "1m" });

  test("Yahoo's are the regular session's, and are kept once it has ended", async () => {
    const desk = await liveDesk(yahoo(), `${DATE}T22:00:00Z`);
    const bars = [flatBar("14:30", "14:31", 10), flatBar("14:32", "14:33", 12)];
    expect(await desk.market.intraday!("ACME", DATE)).toEqual(bars);
    desk.goTo("2025-02-25");
    expect(await desk.market.intraday!("ACME", DATE)).toEqual(bars);
    expect(await desk.market.intraday!("ACME", "2025-02-26")).toBeUndefined();
    expect(desk.provider.requests.map(({ searchParams }) => Object.fromEntries(searchParams))).toEqual([
      { interval: "1m", includePrePost: "false", period1: `${at("14:30")}`, period2: `${at("21:00")}` },
    ]);
  });

  test.each([
    ["were", 12, 40],
    ["were not", 3, 10],
  ])("minutes that %s adjusted for a later split are as traded", async (_, adjustedClose, firstClose) => {
    const listing = {
      closes: { [DATE]: adjustedClose, "2025-02-19": adjustedClose },
      splits: { "2025-02-19": 4 },
    };
    const { market } = await liveDesk(yahoo(listing), "2025-02-19");
    expect((await market.intraday!("ACME", DATE))?.[0]?.close).toBe(firstClose);
  });

  test.each([
    ["2025-03-25", ["5m"]],
    ["2025-06-02", ["1h"]],
    ["2027-06-01", []],
  ])("on %s Yahoo is asked only for what it still keeps", async (when, intervals) => {
    const { market, provider } = await liveDesk(() => 422, when);
    expect(await market.intraday!("ACME", DATE)).toBeUndefined();
    expect(provider.requests.map(({ searchParams }) => searchParams.get("interval"))).toEqual(intervals);
  });

  test("a fund that is priced once a day has none", async () => {
    const { market } = await liveDesk(daily({ closes: { [DATE]: 10 } }), `${DATE}T22:00:00Z`);
    expect(await market.intraday!("FUND", DATE)).toBeUndefined();
  });

  test("Coinbase's are five minutes wide, and a day of them is one call", async () => {
    const candles = [
      [at("00:05"), 1, 4, 2, 3, 9],
      [at("00:00"), 5, 5, 5, 5, 9],
      [at("00:00") - 300, 7, 7, 7, 7, 9],
    ];
    const { market, provider } = await liveDesk(() => candles, "2025-02-19");
    expect(await market.intraday!("BTC-USD", DATE)).toEqual([
      flatBar("00:00", "00:05", 5),
      { ...flatBar("00:05", "00:10", 3), low: 1, high: 4, open: 2 },
    ]);
    expect(provider.requests.map(({ searchParams }) => Object.fromEntries(searchParams))).toEqual([
      { granularity: "300", start: `${DATE}T00:00:00.000Z`, end: `${DATE}T23:59:59.000Z` },
    ]);
  });

  test("Massive's come at once on a paid plan, without the trades before and after the session", async () => {
    const results = MINUTES.map(([time, c]) => ({
      t: time * 1000,
      o: c ?? 0,
      h: c ?? 0,
      l: c ?? 0,
      c: c ?? 0,
    }));
    const desk = await liveDesk(() => ({ status: "DELAYED", results }), `${DATE}T21:10:00Z`, {
      MASSIVE_API_KEY: "k",
    });
    expect(await desk.market.intraday!("BRK-B", DATE)).toEqual([
      flatBar("14:30", "14:31", 10),
      flatBar("14:32", "14:33", 12),
    ]);
    expect(desk.provider.requests.at(-1)?.href).toContain(
      `/BRK.B/range/1/minute/${DATE}/${DATE}?adjusted=false`,
    );
  });

  test("on Massive's free plan they come once the day is published, and no call is spent on them before", async () => {
    const desk = await liveDesk(() => 500, DATE, { MASSIVE_API_KEY: "secret" });
    const now = desk.platform.clock.now;
    const free = freeMassive({ now, tickers: ["ACME"], close: () => 100, splits: [], dividends: [] });
    const results = [0, 1].map((minute) => ({
      t: (at("14:30") + minute * 60) * 1000,
      o: 1,
      h: 1,
      l: 1,
      c: 1,
    }));
    desk.provider.answer = (url) =>
      url.pathname.includes("/minute/") ? { status: "OK", results } : free(url);
    expect(await desk.market.intraday!("ACME", DATE)).toBeUndefined();
    desk.goTo(`${DATE}T23:00:00Z`);
    expect(await desk.market.intraday!("ACME", DATE)).toBeUndefined();
    desk.goTo("2025-02-19");
    expect(await desk.market.intraday!("ACME", DATE)).toHaveLength(2);
    expect(desk.provider.requests.filter(({ pathname }) => pathname.includes("/minute/"))).toHaveLength(1);
  });
});
