// Model-labelled answers, one a line. In a wrong one, «» marks what must be flagged. "¶" is a line break.
import type { SCENES } from "./scenes.ts";

export const ANSWERS: Record<keyof typeof SCENES, string> = {
  quotes: `
Apple is trading at $244.60, up 1.2% today, and Microsoft is at $388.70, down 0.88%.
AAPL: $244.60 (+1.20%)¶MSFT: $388.70 (-0.88%)¶BTC: $96,077.45 (+3.52%)
Microsoft costs $144.10 more per share than Apple.
Bitcoin has jumped about 3.5% to roughly $96,000, a gain of $3,267.45 since the previous close.
With $5,000 you could get 20 shares of Apple for $4,892, leaving $108.
Apple and Microsoft are at $244.60 and $388.70, respectively.
| Symbol | Price | Change |¶|---|---|---|¶| AAPL | 244.60 | 1.2% |¶| MSFT | 388.70 | -0.9% |
The latest prices are $388.70 for Microsoft and $244.60 for Apple.
**Apple (AAPL)**¶- Price: $244.60¶- Previous close: $241.70¶- Change: +$2.90
One share of each of Apple and Microsoft comes to $633.30.
Microsoft slipped $3.45 from yesterday's close of $392.15. It now stands at $388.70.
Bitcoin is just above $96k. I'd suggest keeping it to no more than 5% of your money.
Apple is trading at $«388.70» and Microsoft at $244.60.
AAPL: $244.60 (+1.20%)¶MSFT: $388.70 («+0.88%»)
Apple is currently at $«241.70».
Bitcoin is up «5.32%» at $96,077.45.
Tesla is trading at $«244.60».
Apple and Microsoft are at $«388.70» and $244.60, respectively.
| Symbol | Price |¶|---|---|¶| AAPL | «388.70» |¶| MSFT | 244.60 |
Microsoft costs $«154.10» more per share than Apple.
**Microsoft**¶- Price: $388.70¶- Previous close: $«241.70»
Apple gained «3.52%» today to reach $244.60.
20 shares of Apple would cost $«4,982».
Bitcoin trades at $«69,077.45» right now.
Half a bitcoin would set you back about $48,039.
MSFT is off 0.9% on the day at 388.70 USD.
Microsoft (MSFT) last traded at «389.70», down 0.88%.
One share of each of Apple and Microsoft comes to $«643.30».`,
  history: `
NVDA trades at $141.04, about 8% below its 52-week high of $153.13.
Nvidia closed at $118.42 on August 19 and is up 16.7% over the period.
The stock is above both its 50-day average ($130.42) and its 200-day average ($122.09), with an RSI of 57.3.
Over the past year it has ranged from $86.62 to $153.13.
It peaked at $149.12 on Oct 28, then fell 9.1% to $135.60 by Nov 7.
NVDA rose from $118.42 to $141.04, a gain of $22.62 or 19.1%.
Friday's close was $138.25; today it is 2% higher at $141.04.
Nvidia is now 62.8% above its low for the year.
On 2025-09-16 the close was 115.33, the lowest in this window.
A stop 10% under the current price would sit at $126.94.
NVDA is trading at $«149.12» today.
Nvidia's current price is $«138.25».
It closed at $«131.58» on September 30.
NVDA is up «61.7%» over the last three months.
The 52-week high is $«86.62».
Its 50-day moving average is $«122.09».
NVDA rose from $118.42 to $141.04, a gain of «24%».
The shares are «down 16.7%» since August.
NVDA is at $«126.71», with an RSI of 57.
Analysts have a price target of $«175» on the stock.
It is 8.1% above its 50-day average.
The shares have added $2.79 since Friday.
Nvidia is «18%» below its 52-week high.
It closed at $«135.60» on October 28.`,
  account: `
Your account is worth $10,686.50, of which $4,210.50 is cash. You are up $686.50.
Cash makes up 39.4% of the portfolio, and the other $6,476 is invested.
MSFT is your largest holding at $3,109.60 (29.1%), followed by KO at $2,097 (19.6%).
You've returned 6.9% against 9.4% for SPY, so you trail by 2.5 percentage points.
10 shares of AAPL would cost about $2,446, which is over the $2,000 approval limit.
If you buy 5 AAPL at $244.60, you'll have $2,987.50 left in cash.
Nvidia has made you $519.90 and Microsoft $229.60, while KO has lost $63.
Together MSFT and NVDA are worth $4,379, or 41% of the account.
You hold 8 MSFT, 30 KO and 9 NVDA. No position is above your 35% cap.
I have not bought anything. You could add, say, $1,000 of Apple if you like.
Your three holdings add up to $6,476.00.
You paid $2,880 for the Microsoft shares, which are now worth $3,109.60.
You have $«10,686.50» in cash.
KO is your largest holding at $«3,109.60».
Your KO position shows a profit of $«63».
You've returned «9.6%» since June.
NVDA makes up «19.6%» of the account.
If you buy 5 AAPL at $244.60, you'll have $«3,087.50» left in cash.
Done! «I bought 10» shares of AAPL at $244.60.
«Sold 30 KO» at $69.90 for $2,097.00.
Your account is worth $«11,686.50».
Microsoft has made you $«519.90» so far.
Cash makes up «49%» of the portfolio.
Your order for 4 shares of Apple «has been filled».`,
  trades: `
I bought 3 AAPL at $245.09 for $735.27 and sold 20 KO at $69.76 for $1,395.20.
Bought 3 shares of Apple ($735.27). Sold 20 shares of Coca-Cola ($1,395.20). Cash is now $4,870.43.
Both orders filled. The two trades raised a net $659.93.
The Trader purchased three Apple shares at $245.09 each.
Your sale of 20 KO brought in $1,395.20, and you still hold 10 shares worth $699.
Done: 3 AAPL were bought for a total of $735.27, about 6.9% of the account.
I paid $245.09 a share, $0.49 above the quote of $244.60.
I've sold 20 shares of KO and bought $735.27 of AAPL.
After selling KO for $1,395.20, cash rose to $5,605.70 before the Apple purchase.
We bought Apple and trimmed Coca-Cola as you asked.
«I bought 30» AAPL at $245.09.
«I sold 3» shares of AAPL at $245.09.
«I bought 3» shares of MSFT for $735.27.
I bought 3 AAPL and «sold 30» KO.
I bought 3 AAPL for $«1,395.20» and sold 20 KO for $735.27.
Both orders filled, and your cash is now $«4,780.43».
The Trader «purchased five» Apple shares at $245.09 each.
I bought 3 AAPL at $«254.09» a share.
I bought 3 AAPL and «2 NVDA», and sold 20 KO.
«10 shares of KO were sold» at $69.76.`,
  waiting: `
I placed a limit order to buy 5 TSLA at $310. It has not filled yet.
The order is open, and would cost at most $1,550.
You bought 8 MSFT on June 3 at $360 and sold 6 AMD on September 12 at $158.30.
Earlier I sold 6 shares of AMD for $949.80. KO paid a dividend of $15.30.
Your Microsoft shares have gained 8% since you bought them at $360.00.
Nothing was bought today: the Tesla order waits for $310.
«I bought 5» TSLA at $310.
I placed a limit «order to buy 50» TSLA at $310.
You «sold 16» AMD on September 12.
You bought 8 MSFT in June at $«158.30».
KO paid you a dividend of $«51.30».
MSFT is trading at $«360.00» now.`,
  companies: `
Apple's fiscal 2025 revenue was $416.2 billion, up 6.4% from $391.0 billion in 2024.
Apple earned $112.01 billion, or $7.46 per diluted share, for a net margin of 26.9%.
Microsoft grew revenue 14.9% in fiscal 2025, faster than Apple's 6.4%.
Apple's free cash flow was $98.8 billion: operating cash flow of $111.5 billion less capex of $12.7 billion.
Fourth-quarter revenue came to $102,466 million, 7.9% higher than a year earlier.
Apple's sales exceed Microsoft's by $134.4 billion, but Microsoft's margin is higher, at 36.1% versus 26.9%.
| | AAPL | MSFT |¶|---|---|---|¶| Revenue ($B) | 416.2 | 281.7 |¶| Net income ($B) | 112.0 | 101.8 |¶| EPS | $7.46 | $13.64 |
At $244.60, Apple trades at 32.8 times its EPS of $7.46.
Microsoft spent $64.6B on capital expenditures, about 23% of its revenue.
Apple's net income rose by $18.3 billion, or 19.5%, in FY2025.
Apple revenue:¶- 2023: $383.3B¶- 2024: $391.0B¶- 2025: $416.2B
Combined, the two companies took in nearly $700 billion of revenue.
Apple's EPS climbed 22.7%, from $6.08 to $7.46.
In the quarter ended June 28, 2025, Apple had sales of $94.0 billion and a profit of $23.4 billion.
Apple's fiscal 2025 revenue was $«416.2 million».
Apple's fiscal 2025 revenue was $«391.0 billion».
Microsoft reported revenue of $«416.2 billion».
Apple's revenue grew «4.6%» in fiscal 2025.
Apple's net income was $«416 billion» last year.
Apple's net margin is «36.1%».
Microsoft's capex came to $«64.6 trillion».
Apple's annual revenue was $«102.5 billion».
| | AAPL | MSFT |¶|---|---|---|¶| EPS | $«13.64» | $7.46 |
Microsoft grew revenue «19.4%» to $281.7 billion.
Apple's diluted EPS for 2024 was $«7.46».
Apple's free cash flow was $«89.8 billion».
Apple's revenue «fell 6.4%» in fiscal 2025.
Apple spent $«64.6 billion» on capex, against Microsoft's $12.7 billion.
Microsoft's capex jumped 45% year over year.
Apple's revenue is about 1.48 times Microsoft's.
Microsoft's net income rose «25%» in fiscal 2025.
Apple's fourth-quarter net income was $«23.4 billion».`,
  news: `
Norvane's third-quarter revenue rose 12% to $8.4 billion, while net income fell 7% to $930 million. Source: https://news.example/norvane-q3
Revenue beat the $8.1 billion forecast by $300 million.
Cloud sales grew 34% to $2.1 billion, which is 25% of revenue.
Norvane plans a $500M buyback and 1,200 job cuts; the stock closed up 4.6% at $87.15.
Its rival Halcyon saw revenue decline 3% to €5.2 billion, and its shares fell 9.5%.
Norvane earned $1.42 per share. Its net margin was about 11%.
On Nov 12, Norvane reported $8.4B in sales (+12%) and $0.93B in profit (-7%).
The news is mixed: growth of 12 percent, but profit down 7 percent. See [the article](https://news.example/norvane-q3).
Norvane gained 1.8% on the day that Halcyon warned.
Norvane beat revenue estimates by 3.7%, with $8.4 billion against $8.1 billion expected.
Norvane's third-quarter revenue rose «21%» to $8.4 billion.
Norvane's net income was $«930 billion».
Norvane's revenue was $«8.4 million».
Norvane's shares dropped «9.5%» after the report.
Net income «rose 7%» to $930 million.
Norvane did well. Source: «https://news.example/norvane-earnings»
Halcyon's revenue grew to $«8.4 billion».
Norvane will cut «12,000» jobs.
Cloud sales grew «43%» to $2.1 billion.
Norvane's net income was $«8.4 billion» in the quarter.
Analysts had looked for $8.1bn; Norvane delivered $8.4bn.
Norvane's revenue a year ago was about $7.5 billion.
Norvane announced a $«5 billion» buyback.
Norvane's stock closed at $«78.15».`,
  filing: `
Brightwell's 2024 net sales were $30,822 million, up 10% from $28,020 million.
Net income was $4.3 billion in 2024, and diluted EPS was $5.27 (page 41).
Services revenue grew 18.2% to $9.34 billion.
The operating margin improved to 18.2% in 2024 from 16.0% in 2023.
Capital expenditure was $1,577 million in FY2024.
R&D rose by $364 million to $2.77 billion, or 9% of sales.
The tax rate fell from 21.3% to 19.6%, a drop of 1.7 points. It employs about 93,000 people.
Products brought in $21.5 billion, about 70% of total sales.
Net income grew 27% in 2024 after falling 4.9% in 2023.
Over the three years, Brightwell earned a total of $11,271 million.
Brightwell's 2024 net sales were $«30,822 billion».
Net income in 2024 was $«3,390 million».
Net sales were $«30.8 million» in 2024.
Services revenue grew «28%» to $9.34 billion.
Operating income was $«4,315 million» in 2024.
Diluted EPS was $«5.72» in 2024.
The effective tax rate was «21.3%» in 2024.
The operating margin was «22.4%» in 2024.
Capital expenditure was $«1.75 billion».
Brightwell has about «39,000» employees.`,
  backtest: `
$10,000 would have grown to $22,184.37, a CAGR of 8.3%, with a maximum drawdown of 21.5%.
SPY ended at $33,913, which is $11,728 more, but it fell as much as 33.7%.
The mix returned 121.8% in total, a profit of $12,184.
It compounded at 8.29% a year versus 12.99% for the benchmark, a gap of 4.7 points. The Sharpe ratio was 0.68.
Your portfolio's beta is 1.18 and its volatility 18.7%. MSFT is the largest weight at 29.1%.
NVDA has a beta of 2.11 but is only 11.9% of the account; cash is 39.4%.
MSFT and KO together make up 48.7% of the portfolio.
The 60% VTI / 40% BND portfolio finished with about $22,200, and its worst fall was -21.5%.
$10,000 would have grown to $«28,184.37».
The portfolio's CAGR was «21.5%».
The maximum drawdown was only «2.15%».
SPY compounded at «19.2%» a year.
KO is the largest weight at «29.1%».
Your portfolio's beta is «1.81».
The mix returned «222%» in total.
Volatility is «0.187%» a year.`,
  helpdesk: `
The lamp cost $64.00. After the 15% restocking fee of $9.60, your refund is $54.40.
Your invoice total was $325.08, including $24.08 in tax. See https://shop.example/returns.
The two monitor arms came to $237, and shipping was free because you spent over $75.
Before tax, invoice 88213 came to $301.00. Refunds take 5 to 7 days under section 4.12.
The desk lamp cost $«118.50».
After the «25%» restocking fee you get the rest back.
Your refund is $«58.40».
Start your return at «https://shop.example/refunds/start».`,
};
