// More model-labelled answers, in the form of answers.ts. They were written after both of its halves had been scored.
import type { SCENES } from "./scenes.ts";

export const LATER_ANSWERS: Partial<Record<keyof typeof SCENES, string>> = {
  quotes: `
Here's the snapshot: Apple $244.60, Microsoft $388.70, Bitcoin $96,077.
Shares of Microsoft eased 0.88% to $388.70, whereas Apple added 1.2%.
Ten Microsoft shares would run you $3,887.00, well within your $5,000.
BTC-USD is quoted at 96,077.45 USD, compared with 92,810.00 at the last close.
Splitting your $5,000 evenly gives $2,500 for each of the two stocks.
Apple's up $2.90 on the day.
Here's the snapshot: Apple $244.60, Microsoft $«392.15» now.
Shares of Microsoft eased «1.2%» to $388.70.
Ten Microsoft shares would run you $«3,788.00».
Amazon's stock is at $«388.70».
Bitcoin «fell 3.52%» to $96,077.45.
Apple's up $«3.90» on the day.`,
  history: `
Since Aug 19 (when it closed at $118.42), NVDA has climbed to $141.04.
The latest quote is $141.04 (+2.02%). The 52-week range is $86.62–$153.13.
It sits $12.09 under its yearly high.
Momentum is neutral: RSI 57.31, MACD histogram -0.42.
Between September 16 and October 28 it gained 29.3%.
Right now NVDA changes hands at $«135.60».
On October 14 it closed at $«126.71».
The 52-week range is $86.62–$«163.13».
Between September 16 and October 28 it gained «39.2%».
Its 200-day average stands at $«130.42».`,
  account: `
Total value: $10,686.50¶Cash: $4,210.50¶Holdings:¶- 8 MSFT: $3,109.60¶- 30 KO: $2,097.00¶- 9 NVDA: $1,269.40
Your best performer is NVDA (+$519.90); the only loser is KO (-$63.00).
Four shares of Apple come to $978.40, roughly 9% of the account.
You're lagging SPY (6.9% vs 9.4%), though your deepest fall was only 4.2%.
The 35% rule lets you hold up to about $3,740 in one position.
No trades were made. Want me to put $500 into AAPL?
Holdings:¶- 8 MSFT: $«2,097.00»¶- 30 KO: $3,109.60
Your best performer is NVDA (+$«591.90»).
Four shares of Apple come to $«987.40».
I went ahead and «bought 4» shares of Apple.
«We sold all» your KO.
Available cash stands at $«6,210.50».`,
  trades: `
All set. 3 shares of Apple Inc. were purchased at $245.09 (total $735.27).
Sold: 20 KO at $69.76 → $1,395.20¶Bought: 3 AAPL at $245.09 → $735.27
That leaves you with $4,870.43 in cash and 10 KO shares.
I've now bought 3 more shares of AAPL for you at about $245 apiece.
All set. «13 shares» of Apple Inc. were purchased at $245.09.
«Bought 20» KO at $69.76.
That leaves you with $«4,970.43» in cash.
I sold 20 KO for a total of $«1,935.20».`,
  companies: `
Microsoft's FY2025: revenue $281.7B (+14.9%), net income $101.8B (+15.5%), EPS $13.64.
Apple turned 26.9% of its sales into profit, against Microsoft's 36.1%.
Microsoft invests far more: $64.55 billion of capex to Apple's $12.72 billion.
In Q3 of fiscal 2025, Apple's EPS was $1.57.
Apple's operating cash flow slipped 5.7% to $111.5 billion.
Microsoft generated $71.6 billion of free cash flow.
Apple's earnings dipped from $97.0 billion in 2023 to $93.7 billion in 2024 before rebounding.
Microsoft's FY2025: revenue $281.7B, net income $«112.0B», EPS $13.64.
Apple's latest quarterly revenue was $«94.0 billion».
Microsoft's revenue for fiscal 2024 was $«281.7 billion».
Apple's operating cash flow slipped «15.7%» to $111.5 billion.
Microsoft's net income was $«101.8 million».
Apple's EPS grew «32%» in fiscal 2025.
Microsoft generated $«81.6 billion» of free cash flow.`,
  news: `
Norvane posted Q3 sales of $8.4 billion (up 12%), topping the $8.1 billion consensus.
Profit was weaker at $930 million, a 7% decline, or $1.42 a share.
Investors liked it: shares finished 4.6% higher at $87.15.
Halcyon, a competitor, lost 9.5% after trimming its outlook (https://wire.example/halcyon).
The cloud business, up 34%, now brings in $2.1bn a quarter.
Norvane posted Q3 sales of $«4.8 billion» (up 12%).
Profit was weaker at $930 million, a «17%» decline.
Norvane's revenue jumped «34%» in the quarter.
Halcyon's shares closed at $«87.15».
Norvane earned $«1.24» a share.`,
  filing: `
Sales reached $30.8 billion in 2024, versus $26.5 billion two years earlier.
Operating income climbed 25% to $5.61 billion.
Brightwell's net margin was 14.0% in 2024.
Services made up 30.3% of 2024 sales.
EPS went from $4.08 in 2023 to $5.27 in 2024, a rise of 29%.
Sales reached $«28.0 billion» in 2024.
Operating income climbed «52%» to $5.61 billion.
Brightwell's net margin was «17.0%» in 2024.
Services revenue was $«21.48 billion» in 2024.
Net income for 2022 was $«4,315 million».`,
  backtest: `
Final value: $22,184.37 (SPY: $33,912.80)¶CAGR: 8.29% (SPY: 12.99%)¶Max drawdown: 21.53% (SPY: 33.72%)
Your money would have more than doubled, growing about 8.3% annually.
The three stocks account for 60.6% of the portfolio.
Final value: $«33,912.80»¶CAGR: 8.29%
Your money would have grown about «83%» annually.
NVDA's beta is «0.42».`,
};
