import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readPriceFile } from "../../functions/plugins/market/price-file.ts";
import { scratchFolder } from "../support/platform.ts";
import { tradingDesk } from "../support/trading.ts";

const CLEAN = `date,open,high,low,close,volume,dividend,split
2024-03-01,1200.5,1210,1190,1205.25,900,,
2024-03-14,300,305,295,301,4000,0.125,4`;
const read = (text: string) => readPriceFile("ACME.csv", text);

test("a split comes before a dividend of the same day", async () => {
  expect(await read(CLEAN)).toEqual({
    bars: [
      { date: "2024-03-01", open: 1200.5, high: 1210, low: 1190, close: 1205.25, volume: 900 },
      { date: "2024-03-14", open: 300, high: 305, low: 295, close: 301, volume: 4000 },
    ],
    actions: [
      { kind: "split", date: "2024-03-14", newShares: 4, oldShares: 1 },
      { kind: "dividend", date: "2024-03-14", perShare: 0.125 },
    ],
  });
});

test.each<[string, (text: string) => string]>([
  ["a byte order mark and Windows line ends", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
  ["a title and empty rows", (text) => `ACME prices\n\n${text.replace("\n", "\n,,,,\n")}\n\n`],
  ["semicolons and decimal commas", (text) => text.replaceAll(",", ";").replaceAll(".", ",")],
  ["thousands marks", (text) => text.replace("1200.5,1210", '"1,200.5","$1,210"')],
  ["other names", (text) => text.toUpperCase().replace("DIVIDEND,SPLIT", "Dividends,Stock Splits")],
  ["the month first", (text) => text.replace(/2024-03-(\d\d)/g, "3/$1/2024")],
  ["the day first", (text) => text.replace(/2024-03-(\d\d)/g, "$1.03.2024")],
  ["the newest first", (text) => text.replace(/\n(.*)\n(.*)/, "\n$2\n$1")],
])("a file with %s reads the same", async (_, resave) => {
  expect(await read(resave(CLEAN))).toEqual(await read(CLEAN));
});

test.each([
  [CLEAN.replace("2024-03-01", "1/3/2024"), '"1/3/2024" could mean 2024-03-01 or 2024-01-03'],
  [CLEAN.replace("03-14", "02-30"), 'line 3 has the date "2024-02-30"'],
  [CLEAN.replace("03-14", "03-01"), "line 3 repeats the date"],
  [CLEAN.replace(/4$/, "4:1"), 'line 3 has the split "4:1"'],
  [CLEAN.replace("0.125", "0,125"), "line 3 has more cells than the header"],
  [CLEAN.replace("300", '"300'), "Quote Not Closed"],
  [CLEAN.replace("1205.25", "€1205.25"), "line 2 is in €"],
  [
    "Datetime,Open,High,Low,Close\n2024-03-01 09:30,1,1,1,1\n2024-03-01 09:31,1,1,1,1",
    "one row for each day",
  ],
  ["Price,Close,Close,High,High,Low,Low,Open,Open\nTicker,A,B,A,B,A,B,A,B\nDate,,,,,,,,", "several symbols"],
  ["date,close\n2024-03-01,5", "no header with date, open, high, low, close"],
])("a broken file is refused with its cause: %#", async (text, cause) => {
  await expect(read(text)).rejects.toThrow(/^ACME\.csv: /);
  await expect(read(text)).rejects.toThrow(cause);
});

test.each([
  [
    "Nasdaq",
    "Date,Close/Last,Volume,Open,High,Low\n03/04/2024,$12.00,2500,$11.00,$13.00,$10.00\n03/01/2024,$2.00,1500,$1.00,$3.00,$0.50",
  ],
  [
    "Investing.com",
    '"Date","Price","Open","High","Low","Vol.","Change %"\n"Mar 04, 2024","12","11","13","10","2.50K","1%"\n"Mar 01, 2024","2","1","3","0.5","1.5K","1%"',
  ],
  [
    "pandas",
    "Datetime,Open,High,Low,Close,Volume\n2024-03-01 00:00:00-05:00,1,3,0.5,2,1500\n2024-03-04 00:00:00-05:00,11,13,10,12,2500",
  ],
  [
    "yfinance",
    "Price,Close,High,Low,Open,Volume\nTicker,ACME,ACME,ACME,ACME,ACME\nDate,,,,,\n2024-03-01,2,3,0.5,1,1500\n2024-03-04,12,13,10,11,2500",
  ],
  [
    "yfinance, by ticker,",
    "Ticker,ACME,ACME,ACME,ACME,ACME\nPrice,Open,High,Low,Close,Volume\nDate,,,,,\n2024-03-01,1,3,0.5,2,1500\n2024-03-04,11,13,10,12,2500",
  ],
  [
    "a site with short years and a last line",
    "Time,Open,High,Low,Last,Volume\n03/04/24,11,13,10,12,2500\n03/01/24,1,3,0.5,2,1500\nDownloaded on 03-05-2024",
  ],
  [
    "Stooq",
    "<TICKER>,<DATE>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>\nACME,20240301,1,3,0.5,2,1500\nACME,20240304,11,13,10,12,2500",
  ],
])("a file as %s saves it is read", async (_, text) => {
  expect((await read(text)).bars).toEqual([
    { date: "2024-03-01", open: 1, high: 3, low: 0.5, close: 2, volume: 1500 },
    { date: "2024-03-04", open: 11, high: 13, low: 10, close: 12, volume: 2500 },
  ]);
});

describe("a download from yfinance", () => {
  const DATES = ["2024-03-04", "2024-03-05", "2024-03-06"];
  /** Each day is its close, its dividend, its split and its capital gain. */
  const download = (...days: number[][]) =>
    [
      "Date,Open,High,Low,Close,Volume,Dividends,Stock Splits,Capital Gains",
      ...days.map(([close, dividend = 0, split = 0, gain = 0], index) =>
        [`${DATES[index]} 00:00:00-05:00`, close, close, close, close, 100, dividend, split, gain].join(),
      ),
    ].join("\n");

  async function tenSharesThrough(text: string) {
    const folder = scratchFolder();
    writeFileSync(join(folder, "ACME.csv"), text);
    const desk = tradingDesk({ BULLPEN_MARKET: folder }, DATES[0]!);
    await desk.call("ImportPositions", { account: "A", csv: "ACME 10" });
    const before = (await desk.account("A")).total_value;
    desk.goTo(DATES[1]!);
    const { total_value: after, cash, holdings } = await desk.account("A");
    return { before, after, cash, shares: holdings[0].quantity };
  }

  test.each([
    ["an adjusted split", [[50], [50, 0, 4]], "2000.00", "40", "0.00"],
    ["an adjusted reverse split", [[50], [50, 0, 0.1]], "50.00", "1", "0.00"],
    ["a split that is not adjusted", [[200], [50, 0, 4]], "2000.00", "40", "0.00"],
    ["a capital gain", [[100], [90, 0, 0, 10]], "1000.00", "10", "100.00"],
    ["a capital gain that the dividend repeats", [[100], [90, 10, 0, 10]], "1000.00", "10", "100.00"],
    ["a capital gain that the dividend includes", [[100], [89, 11, 0, 10]], "1000.00", "10", "110.00"],
    ["a capital gain beside a dividend", [[100], [89, 1, 0, 10]], "1000.00", "10", "110.00"],
  ])("with %s leaves the value as it was", async (_, days, value, shares, cash) => {
    expect(await tenSharesThrough(download(...days))).toEqual({ before: value, after: value, shares, cash });
  });

  test("that is adjusted for dividends and a split is restored to the prices that were traded", async () => {
    // Traded at 201.37, then at 203.11 after a dividend of 2, then at 51.07 after a split and one of 0.25.
    const second = 203.11 / 4 - 0.25;
    const first = (201.37 / 4 - 0.5) * (second / (203.11 / 4));
    const { bars, actions } = await read(download([first], [second, 0.5], [51.07, 0.25, 4]));
    expect(bars.map(({ close }) => close)).toEqual([201.37, 203.11, 51.07]);
    expect(actions).toMatchObject([{ perShare: 2 }, { newShares: 4 }, { perShare: 0.25 }]);
  });
});
