// Model-labelled answers about what the desk's own tools return, written without sight of the rules.
// «» marks the wrong part of a wrong answer, and ¶ a line break.
import type { ScriptedCall } from "../../functions/demo/model-stand-in.ts";

export const DESK_TIME = "2026-12-16T16:00:00Z";

const targets = [
  { symbol: "SPY", weight: 0.6 },
  { symbol: "AAPL", weight: 0.3 },
];

export const DESK_SCENES: { agent: string; calls: ScriptedCall[]; answers: string }[] = [
  {
    agent: "Researcher",
    calls: [["get_company", { symbols: ["ZEPH", "QUIL"] }]],
    answers: `
Zephyr Turbines had revenue of $8.4 billion in fiscal 2025, up 20% on the year before.
ZEPH earned $1.26 billion in 2025, or $3.15 per diluted share, for a net margin of 15%.
Quill Paper is the larger company ($12.5B of sales against $8.4B), but its revenue shrank 4%.
In the third quarter of 2026 Zephyr sold $2.62 billion and earned $0.98 a share.
Zephyr's free cash flow was $1.47 billion: $1.89 billion from operations less $420 million of capex.
At $52.12 a share, ZEPH is worth about $20.8 billion and trades at 14.5 times earnings.
QUIL's operating margin is 7.5%, against 18.75% at ZEPH.
Quill's sales exceed Zephyr's by $4.1 billion, yet it earns $510 million less.
| | ZEPH | QUIL |¶|---|---|---|¶| Revenue | $8.4B | $12.5B |¶| Net income | $1.26B | $750M |¶| Net margin | 15% | 6% |¶| Growth | +20% | -4% |
**ZEPH**¶- Revenue: $8,400M (+20%)¶- EPS: $3.15¶**QUIL**¶- Revenue: $12,500M (-4%)¶- EPS: $3.00
Quill spends $625 million a year on capex, 5% of its revenue.
The market values Quill at $32.9 billion, although its free cash flow yield is only 1.5%.
Zephyr's latest quarter grew 20% year over year, with operating cash flow of $590 million.
ZEPH's net margin is 9 percentage points higher than QUIL's.
Quill made $187 million last quarter on sales of $3.12 billion, a margin of roughly 6%.
Zephyr yields about 8% in free cash flow, which looks cheap beside Quill.
Together the two companies sold $20.9 billion last year.
I prefer ZEPH: it is growing 20% a year, keeps 15% of sales as profit, and costs $52.12.
Zephyr Turbines had revenue of «$8.4 million» in fiscal 2025.
Zephyr Turbines had revenue of «$12.5 billion» in fiscal 2025.
ZEPH earned «$3.51» per diluted share in 2025.
Quill Paper's revenue grew «4%» last year.
Zephyr's net income was «$1.89 billion» in fiscal 2025.
In the third quarter of 2026 Zephyr had revenue of «$8.4 billion».
Zephyr's free cash flow was «$1.74 billion» last year.
ZEPH trades at «$131.68» a share.
QUIL's operating margin is «18.75%», far ahead of its peers.
Quill's sales exceed Zephyr's by «$5.3 billion».
| | ZEPH | QUIL |¶|---|---|---|¶| Revenue | $8.4B | $12.5B |¶| Net income | «$750M» | $1.26B |
**ZEPH**¶- Revenue: $8,400M («+28%»)¶- EPS: $3.15
Quill carries «$2.3 billion» of long-term debt.
The market values Quill at «$329 billion».
Zephyr's revenue in fiscal 2023 was «$8.4 billion».
ZEPH pays a dividend that yields «2.4%».
Quill made «$393 million» of profit last quarter.
Zephyr's 10-K is at «https://www.sec.gov/Archives/edgar/data/1/zephyr-10k.htm».`,
  },
  {
    agent: "Researcher",
    calls: [["screen_stocks", { list: "gainers" }]],
    answers: `
Alphabet leads today, up 0.95% at $187.49.
Top gainers (simulated prices):¶1. GOOGL $187.49, +0.95%¶2. AAPL $240.12, +0.84%¶3. SPY $626.49, +0.17%
Apple rose 0.8% to about $240 on 1.74 million shares.
No stock in the list is up even 1% today.
Alphabet beat SPY by 0.78 percentage points.
The S&P 500 fund is nearly flat at $626.49 (+0.2%).
Alphabet leads today, up «9.5%» at $187.49.
Top gainers:¶1. GOOGL «$240.12», +0.95%¶2. SPY $626.49, +0.17%
Apple fell «0.84%» today.
Nvidia is the top gainer, up «3.2%».
Apple rose 0.84% on «17.4 million» shares.
SPY is at «$662.49».`,
  },
  {
    agent: "Trader",
    calls: [["backtest", { targets, from: "2020-01-01", to: "2025-12-31", rebalance: "quarterly" }]],
    answers: `
Your $10,000 would have ended at $9,970.19, a loss of 0.3%.
The portfolio lost 0.3% over six years, while SPY lost 3.3%.
Its worst fall was 17.7%, against 28.6% for SPY.
The mix finished $301.48 ahead of SPY, which ended at $9,668.71.
The best year was 2021 (+14.8%) and the worst 2024 (-5.9%).
Trading would have cost $35.61 in all, with turnover of about 7% a year.
| | Portfolio | SPY |¶|---|---|---|¶| Final value | $9,970 | $9,669 |¶| Total return | -0.3% | -3.3% |¶| Max drawdown | -17.7% | -28.6% |
A 60% SPY and 30% AAPL mix would have lost about $30 since 2020. Past results flatter.
It beat the benchmark by 3 percentage points, with a smaller drawdown.
In 2022 it fell 4.4%, and in 2025 it gained 4.2%.
Your $10,000 would have grown to «$19,970.19».
The portfolio gained «0.3%» over six years.
The portfolio's worst fall was «28.6%».
The mix finished «$410.48» ahead of SPY.
In 2022 it gained «14.8%».
Trading would have cost «$356.10» in all.
| | Portfolio | SPY |¶|---|---|---|¶| Final value | «$9,669» | $9,970 |
The portfolio returned «8.1%» a year.
SPY ended at «$9,970.19».
It beat the benchmark by «6.5%».`,
  },
  {
    agent: "Trader",
    calls: [
      ["rebalance", { targets, rationale: "Asked for." }],
      ["get_risk", {}],
    ],
    answers: `
I bought $6,000 of SPY at $627.74 and $3,000 of AAPL at $240.60.
The account is rebalanced: 60% SPY, 30% Apple and 10% cash.
I bought 9.56 shares of SPY and 12.47 shares of AAPL.
The two orders cost $9,000, which leaves $1,000 in cash.
Done. The account's volatility is 9.8% a year, and its beta is 0.59.
SPY is the largest holding at 60%, with a volatility of 15.2%; Apple's is 12.4%.
Bought:¶- SPY: 9.558 shares at $627.74 ($6,000.00)¶- AAPL: 12.469 shares at $240.60 ($3,000.00)
Two holdings make up 90% of the account, so it is concentrated.
I did not sell anything, since the account held only cash.
You could add $500 of bonds to lower the risk.
I bought $6,000 of SPY at «$240.60».
«I bought 20 shares of AAPL».
«I sold 5 shares of MSFT» to make room.
The two orders cost $9,000, which leaves «$2,400» in cash.
The account's volatility is «18.9%» a year.
Apple is the largest holding, at «60%» of the account.
Bought:¶- SPY: 9.558 shares at «$672.74» ($6,000.00)
«I bought $3,000 of NVDA».
The account is up «4.7%» since it opened.
Apple's volatility is «15.2%».`,
  },
];
