import { expect, test } from "vitest";
import { MAX_HOLDINGS } from "../../functions/plugins/trading/orders/place.ts";
import { ticker } from "../bench/wide/samples.ts";
import { tradingDesk } from "../support/trading.ts";

const account = "Index";

async function deskHolding(count: number) {
  const desk = tradingDesk({}, "2024-03-04");
  const lines = Array.from({ length: count }, (_, index) => `${ticker(index)} ${index + 1}.12345678`);
  const reply = await desk.call("ImportPositions", { account, csv: [...lines, "CASH 100000"].join("\n") });
  expect(reply.imported).toHaveLength(count);
  return desk;
}

const cents = (dollars: string) => Math.round(Number(dollars) * 100);
const centsIn = (holdings: { value: string }[]) =>
  holdings.reduce((total, { value }) => total + cents(value), 0);

test("200 holdings come in one chat reply", async () => {
  const view = await (await deskHolding(200)).account(account);
  expect(view.holdings).toHaveLength(200);
  expect([view.holdings_left_out, view.next_cursor]).toEqual([undefined, undefined]);
});

test("the fullest account lists its largest holdings, tallies the rest, and pages on to them", async () => {
  const desk = await deskHolding(MAX_HOLDINGS);
  expect((await desk.buy("AAPL", 1, { account })).reason).toContain("600 holdings");
  const rationale = "\u0001".repeat(2000);
  for (let count = 0; count < 50; count++) {
    expect((await desk.buy(ticker(count), 2, { account, limit_price: 1, rationale })).status).toBe("open");
  }
  const first = await desk.call("SetStrategy", { account, strategy: "\u0001".repeat(4000) });
  const { holdings: all } = await desk.call("GetWholeAccount", { account });
  expect(all).toHaveLength(MAX_HOLDINGS);
  expect(first.holdings_left_out.count).toBe(MAX_HOLDINGS - first.holdings.length);
  expect(centsIn(first.holdings) + cents(first.holdings_left_out.value) + cents(first.cash)).toBe(
    cents(first.total_value),
  );

  const listed = [...first.holdings];
  for (let page = first; page.next_cursor; listed.push(...page.holdings)) {
    page = await desk.call("GetAccount", { account, cursor: page.next_cursor });
  }
  expect(listed).toEqual(all.toSorted((a: any, b: any) => b.value - a.value));
  expect((await desk.call("GetPerformance", { account })).holdings_left_out).toBe(MAX_HOLDINGS - 100);
});

test("the Trader reads every holding in pages that the engine does not cut", async () => {
  const desk = await deskHolding(MAX_HOLDINGS);
  const symbols = new Set<string>();
  let cursor: string | undefined;
  do {
    const { text } = await desk.useTool("get_holdings", { cursor }, { scope: account });
    expect(text.length).toBeLessThan(24_000);
    const page = JSON.parse(text);
    for (const { symbol } of page.holdings) symbols.add(symbol);
    cursor = page.next_cursor;
  } while (cursor);
  expect(symbols.size).toBe(MAX_HOLDINGS);
});

test("adjustments cannot multiply a holding past a trillion shares", async () => {
  const desk = await deskHolding(1);
  const adjust = () =>
    desk.call("AdjustHolding", { account, symbol: ticker(0), new_symbol: ticker(0), ratio: 1e6 });
  await adjust();
  await expect(adjust()).rejects.toThrow("more than a trillion shares");
});
