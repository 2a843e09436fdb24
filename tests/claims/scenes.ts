// Evidence in the shapes that the tools give. The companies' pages and most figures are made up.
import type { Evidence } from "../../functions/lib.ts";

export const tool = (result: unknown): Evidence => ({
  from: "tool",
  text: typeof result === "string" ? result : JSON.stringify(result),
});
const user = (text: string): Evidence => ({ from: "user", text });
const brief = (text = ""): Evidence => ({
  from: "brief",
  text: `It is now Monday, 2025-11-17T18:00:00.000Z (UTC).\n\n${text}`,
});
const NOW = "2025-11-17T17:59:00.000Z";
const quote = (
  symbol: string,
  name: string,
  price: string,
  previous_close: string,
  change_percent: number,
) => ({
  ...{ symbol, name, price, previous_close, change_percent },
  ...{ as_of: NOW, source: "Yahoo Finance" },
});
const AAPL = quote("AAPL", "Apple Inc.", "244.60", "241.70", 1.2);
const rows = (keys: string, ...values: unknown[][]) =>
  values.map((row) => Object.fromEntries(keys.split(" ").map((key, index) => [key, row[index]])));
const periods = (...values: [string, number, number, number, number, number][]) =>
  values.map(([period_end, revenue, income, eps_diluted, cash, capex]) => ({
    ...{ period_end, revenue: revenue * 1e6, net_income: income * 1e6, eps_diluted },
    ...{ operating_cash_flow: cash * 1e6, capex: capex * 1e6, net_margin: +(income / revenue).toFixed(4) },
  }));
const fills = rows(
  "side symbol name quantity price total time",
  ["buy", "AAPL", "Apple Inc.", "3", "245.0892", "735.27", NOW],
  ["sell", "KO", "The Coca-Cola Company", "20", "69.7602", "1395.20", NOW],
);
const ACCOUNT = `Paper account "default". Prices are live. The stock market is open.
Cash $4210.50 ($4210.50 available), total value $10686.50, profit 686.50.
Holdings: 8 MSFT at 388.70 = $3109.60 (29.1%, profit 229.60); 30 KO at 69.90 = $2097.00 (19.6%, profit -63.00); 9 NVDA at 141.0444 = $1269.40 (11.9%, profit 519.90)
Prices now: AAPL (Apple Inc.) $244.60
The owner's rules: at most 35% in one position; the owner approves orders over $2000.00
Record since 2025-06-02: return 6.9%, SPY 9.4%, deepest fall 4.2%. Largest results in dollars: NVDA 519.90, MSFT 229.60, KO -63.00
Strategy: none set`;

export const SCENES = {
  quotes: [
    brief(),
    user("How are Apple, Microsoft and bitcoin doing? I have $5,000 to spend."),
    tool([
      AAPL,
      quote("MSFT", "Microsoft Corporation", "388.70", "392.15", -0.88),
      quote("BTC-USD", "Bitcoin USD", "96077.45", "92810.00", 3.52),
    ]),
  ],
  history: [
    brief(),
    user("How has NVDA done lately?"),
    tool(quote("NVDA", "NVDA", "141.04", "138.25", 2.02)),
    tool({
      ...{ symbol: "NVDA", name: "NVDA", source: "files" },
      split_adjusted_closes: {
        ...{ "2025-08-19": 118.42, "2025-09-02": 121.9, "2025-09-16": 115.33, "2025-09-30": 126.71 },
        ...{ "2025-10-14": 131.58, "2025-10-28": 149.12, "2025-11-07": 135.6, "2025-11-14": 138.25 },
      },
      ...{ change_percent: 16.7455, year_low: 86.62, year_high: 153.13, sma_50: 130.417, sma_200: 122.086 },
      ...{ rsi_14: 57.3121, macd_histogram: -0.41872 },
    }),
  ],
  account: [brief(ACCOUNT), user("How is my account doing, and could I add some AAPL?")],
  trades: [
    brief(ACCOUNT),
    user("Buy 3 AAPL and sell 20 KO."),
    ...fills.map((fill) => tool({ status: "filled", ...fill })),
    ...fills.map((fill): Evidence => ({ from: "receipt", text: JSON.stringify({ trades: [fill] }) })),
  ],
  waiting: [
    brief(ACCOUNT),
    user("Buy 5 TSLA with a limit of $310, and tell me what I traded before."),
    {
      from: "receipt",
      text: '{"orders":[{"status":"open","side":"buy","symbol":"TSLA","name":"Tesla, Inc.","quantity":"5","limit_price":"310"}]}',
    },
    tool({
      entries: rows(
        "time type symbol quantity price total",
        ["2025-10-01T14:00:00.000Z", "dividend", "KO", "30", "0.51", "15.30"],
        ["2025-09-12T15:10:00.000Z", "sell", "AMD", "6", "158.30", "949.80"],
        ["2025-06-03T14:31:00.000Z", "buy", "MSFT", "8", "360.00", "2880.00"],
      ),
    }),
  ],
  companies: [
    brief(),
    user("Compare Apple and Microsoft."),
    tool(AAPL),
    tool([
      {
        ...{ symbol: "AAPL", name: "Apple Inc.", currency: "USD" },
        annual: periods(
          ["2025-09-27", 416161, 112010, 7.46, 111482, 12715],
          ["2024-09-28", 391035, 93736, 6.08, 118254, 9447],
          ["2023-09-30", 383285, 96995, 6.13, 110543, 10959],
        ),
        quarterly: periods(
          ["2025-09-27", 102466, 27466, 1.85, 29728, 3242],
          ["2025-06-28", 94036, 23434, 1.57, 27867, 3462],
          ["2024-09-28", 94930, 14736, 0.97, 26811, 2908],
        ),
      },
      {
        ...{ symbol: "MSFT", name: "MICROSOFT CORP", currency: "USD" },
        annual: periods(
          ["2025-06-30", 281724, 101832, 13.64, 136162, 64551],
          ["2024-06-30", 245122, 88136, 11.8, 118548, 44477],
        ),
      },
    ]),
  ],
  news: [
    brief(),
    user("What is the news on Norvane?"),
    tool({
      results: [
        {
          ...{ title: "Norvane beats forecasts as cloud unit grows", url: "https://news.example/norvane-q3" },
          date: "2025-11-12",
          passages: [
            "Norvane said on Wednesday that third-quarter revenue rose 12% to $8.4 billion, ahead of the $8.1 billion that analysts had expected. Net income fell 7% to $930 million, or $1.42 a share.",
            "Sales at its cloud unit jumped 34% to $2.1 billion. The company will buy back $500 million of stock and cut 1,200 jobs. Its shares closed at $87.15, up 4.6%.",
          ],
        },
        {
          ...{ title: "Halcyon warns on demand", url: "https://wire.example/halcyon", date: "2025-11-10" },
          snippet:
            "Halcyon cut its outlook after revenue slipped 3% to €5.2bn. Halcyon shares dropped 9.5%, while rival Norvane gained 1.8%.",
        },
      ],
    }),
  ],
  filing: [
    brief(),
    user("Read Brightwell's annual report."),
    tool(`Title: Brightwell Corp 10-K
URL: https://filings.example/brightwell-10k.pdf
Published: 2025-02-20

[page 41]
CONSOLIDATED STATEMENTS OF OPERATIONS (in millions, except per share amounts)
 | 2024 | 2023 | 2022
Products | $21,480 | $20,115 | $19,870
Services | 9,342 | 7,905 | 6,610
Total net sales | 30,822 | 28,020 | 26,480
Research and development | 2,774 | 2,410 | 2,190
Operating income | 5,610 | 4,483 | 4,502
Net income | $4,315 | $3,390 | $3,566
Diluted earnings per share | $5.27 | $4.08 | $4.21

[page 44]
Purchases of property, plant and equipment | (1,577) | (1,373) | (1,420)
The effective tax rate was 19.6% in 2024 and 21.3% in 2023. Brightwell had about 93,000 employees.`),
  ],
  backtest: [
    brief(),
    user("Backtest 60% VTI and 40% BND from 2015 with $10,000, and show my risk."),
    tool({
      ...{
        from: "2015-01-02",
        to: "2024-12-31",
        final_value: "22184.37",
        cagr: 0.0829,
        max_drawdown: 0.2153,
      },
      ...{
        sharpe: 0.68,
        benchmark: { symbol: "SPY", final_value: "33912.80", cagr: 0.1299, max_drawdown: 0.3372 },
      },
    }),
    tool({
      ...{ beta: 1.18, volatility: 0.187, cash_weight: 0.394 },
      holdings: rows("symbol weight beta", ["MSFT", 0.291, 1.05], ["KO", 0.196, 0.42], ["NVDA", 0.119, 2.11]),
    }),
  ],
  helpdesk: [
    { from: "instructions", text: "Returns carry a 15% restocking fee. Shipping is free above $75." },
    user("I want to return the lamp from invoice 88213."),
    tool({
      invoice: 88213,
      items: rows("name quantity unit_price", ["Desk lamp", 1, 64.0], ["Monitor arm", 2, 118.5]),
      ...{ shipping: 0, tax: 24.08, total: 325.08, help: "https://shop.example/returns" },
    }),
  ],
} satisfies Record<string, Evidence[]>;
