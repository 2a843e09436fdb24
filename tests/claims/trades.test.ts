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

test("a past trade must be of the month that is named", () => {
  expect(flags("You sold 6 AMD in September, and bought 8 MSFT in June.", SCENES.waiting)).toEqual([]);
  expect(flags("You sold 6 AMD in August.", SCENES.waiting)).toEqual(["You sold 6 AMD in August"]);
});

test("the labelled answers about trades", () => {
  const { missed, falseAlarms } = scoreOnTrades(labelled("trades"));
  expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(87);
  expect(falseAlarms).toEqual([]);
});

test("the answers about trades that are set aside, which a failure must not show", () => {
  const { missed, falseAlarms } = scoreOnTrades(labelled("trades-set-aside"));
  expect(missed.length).toBeLessThanOrEqual(29);
  expect(falseAlarms.length).toBeLessThanOrEqual(2);
});
