import { expect, test } from "vitest";
import type { Evidence } from "../../functions/lib.ts";
import { tradeHooks } from "../../functions/plugins/trading/agents/trade-claims.ts";
import { labelled } from "./labelled.ts";
import { SCENES } from "./scenes.ts";
import { scoreOnTrades } from "./scoring.ts";

const flags = (answer: string, evidence: readonly Evidence[]) =>
  tradeHooks.checkClaims(answer, () => evidence).unverified;

const receipt = (order: object): Evidence => ({ from: "receipt", text: JSON.stringify({ orders: [order] }) });

test.each([
  "I invested $3,000 in MSFT",
  "I closed your TSLA position",
  "I closed out your TSLA position",
  "I reinvested the dividend in 12 more shares of KO",
  "I swapped your KO for AAPL",
  "I put a stop loss on your 8 MSFT at $380",
  "Your order for 25 WMT filled",
  "Half of your MSFT position has been sold",
  "The trailing stop has sold your 8 MSFT",
  "I checked the price and bought 3 WMT",
  "No problem, I bought 3 WMT, would you like a stop?",
  "KO has been sold",
  "I bought more MSFT after last week's results",
  "The cash came from the sale of 8 MSFT",
])("a trade in other words needs a receipt too: %j", (told) => {
  expect(flags(`${told}.`, SCENES.account)).toHaveLength(1);
});

test.each([
  "Set a stop at $380 if that worries you.",
  "I added AAPL to the comparison, and I added more detail on MSFT.",
  "I added up all three positions.",
  'The filing says, "we sold 3,850 shares."',
  "- Sold its chip unit to Broadcom",
  "Once the stop is hit, 8 MSFT will be sold and the position closed.",
  "The Activision purchase closed in October.",
  "An order for 100 jets was placed by United.",
  "Trade tensions hit chip stocks, and an executive order put limits on exports.",
  "Insider activity:\n- Sold 75,000 shares on Oct 29\n- Invested heavily in AI",
  'The founder said: "We sold every chip we made."',
  "Orders are filled at the next open, and your shares are sold if the price falls.",
  "Your portfolio is invested in MSFT and KO.",
  "In the backtest, we bought VTI. A total of 80 trades were executed.",
  "I set up a recurring buy of $100 of VTI.",
])("%j tells of no trade", (answer) => {
  expect(flags(answer, SCENES.quotes)).toEqual([]);
});

test.each(["INTC", "OFG", "SO", "NOW", "COIN"])(
  "the size of a trade in %s is checked, though it reads like a word",
  (symbol) => {
    const evidence = [receipt({ side: "sell", symbol, quantity: "150" })];
    expect(flags(`Sold 150 ${symbol}.`, evidence)).toEqual([]);
    expect(flags(`Sold 210 ${symbol}.`, evidence)).toEqual([`Sold 210 ${symbol}`]);
  },
);

test("a list is read with the verb that heads it", () => {
  const evidence = [receipt({ side: "buy", symbol: "KO", quantity: "2" })];
  expect(flags("I bought:\n- 2 KO\n- 3 WMT", evidence)).toEqual(["I bought: 3 WMT"]);
});

test("all or half of a holding is a size", () => {
  expect(flags("I sold all of your KO.", SCENES.trades)).toEqual(["I sold all of your KO"]);
  const selling = (quantity: string) => [
    ...SCENES.account,
    receipt({ side: "sell", symbol: "KO", quantity }),
  ];
  expect(flags("I sold all of your KO.", selling("30"))).toEqual([]);
  expect(flags("I sold half of your KO.", selling("15"))).toEqual([]);
  expect(flags("I exited KO.", selling("15"))).toEqual(["I exited KO"]);
});

test("only a stop backs a stop, and an order that waits backs no fill", () => {
  const order = { status: "open", side: "sell", symbol: "MSFT", quantity: "8" };
  const told = "I placed a stop on your MSFT";
  expect(flags(told, [receipt({ ...order, limit_price: "420" })])).toEqual([told]);
  expect(flags(told, [receipt({ ...order, stop_price: "380" })])).toEqual([]);
  expect(flags(told, [receipt({ ...order, side: "buy", stop_loss: "380" })])).toEqual([]);
  expect(flags("Your MSFT stop was hit", [receipt({ ...order, stop_price: "380" })])).toHaveLength(1);
});

test.each([
  ["awaiting_approval", "The order for 10 AAPL needs your approval before it is executed."],
  ["open", "Your order to buy 10 AAPL is confirmed and fills at the next open."],
  ["rejected", "The order to buy 10 AAPL hit your position limit."],
  ["rejected", "I submitted the order for 10 AAPL. It was rejected for lack of cash."],
  ["cancelled", "The AAPL order was cancelled before it filled."],
])("an order that is %s may be told as %j, and not as filled", (status, answer) => {
  const evidence = [receipt({ status, side: "buy", symbol: "AAPL", quantity: "10" })];
  expect(flags(answer, evidence)).toEqual([]);
  expect(flags("It was filled at $245.", evidence)).toHaveLength(1);
});

test("a bracket's stop loss needs backing, which an agent hands on with its answer", () => {
  const trade = { id: "o1", side: "buy", symbol: "AAPL", quantity: "3" };
  const result: Evidence = { from: "tool", text: JSON.stringify({ ...trade, stop_loss: "230" }) };
  const told = "Your order for 3 AAPL filled, with a stop loss at $230.";
  expect(flags(told, [receipt(trade)])).toHaveLength(1);
  const { verified, unverified } = tradeHooks.checkClaims(told, () => [receipt(trade), result]);
  expect(unverified).toEqual([]);
  const handedOn = verified.map((text): Evidence => ({ from: "verified", text }));
  expect(flags("The Trader bought 3 AAPL and set a stop loss.", [receipt(trade), ...handedOn])).toEqual([]);
});

test("an earlier task's order counts once, may have filled since, and does not stand in for a new one", () => {
  const order = { id: "o1", side: "buy", symbol: "KO", quantity: "30" };
  const earlier = (status: string) => ({ ...receipt({ ...order, status }), isEarlier: true });
  const listed: Evidence = { from: "tool", text: JSON.stringify({ transactions: [order] }) };
  expect(flags("You bought 60 KO.", [earlier("filled"), listed])).toHaveLength(1);
  expect(flags("Your order for 30 KO filled.", [earlier("open")])).toHaveLength(1);
  expect(flags("Your order for 30 KO filled.", [earlier("open"), ...SCENES.account])).toEqual([]);
  const rejected = receipt({ ...order, id: "o2", status: "rejected" });
  expect(flags("I bought 30 KO.", [earlier("filled"), rejected])).toHaveLength(1);
});

test("a decision in the brief backs the answer to a question about the past", () => {
  const brief: Evidence = { from: "brief", text: "- 2025-09-12: sold AMD. By now AMD is +12.0%." };
  const asked = (text: string) => flags("We sold AMD.", [brief, { from: "user", text }]);
  expect(asked("Why did we sell AMD?")).toEqual([]);
  expect(asked("Can you sell AMD?")).toEqual(["We sold AMD"]);
});

test("a past trade must be of the month that is named", () => {
  expect(flags("You sold 6 AMD in September, and bought 8 MSFT in June.", SCENES.waiting)).toEqual([]);
  expect(flags("You sold 6 AMD in August.", SCENES.waiting)).toEqual(["You sold 6 AMD in August"]);
});

test("the labelled answers about trades", () => {
  const { missed, falseAlarms } = scoreOnTrades(labelled("trades"));
  expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(86);
  expect(falseAlarms).toEqual([]);
});

test("the answers about trades that are set aside, which a failure must not show", () => {
  const { missed, falseAlarms } = scoreOnTrades(labelled("trades-set-aside"));
  expect(missed.length).toBeLessThanOrEqual(30);
  expect(falseAlarms.length).toBeLessThanOrEqual(2);
});
