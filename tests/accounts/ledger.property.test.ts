import * as fc from "fast-check";
import { expect, test } from "vitest";
import { BullpenError } from "../../functions/core/errors.ts";
import { addDays, isTradingDay } from "../../functions/plugins/market/calendar.ts";
import { type Decimal, decimal, sum } from "../../functions/plugins/market/decimal.ts";
import { accountsService } from "../../functions/plugins/trading/accounts/service.ts";
import { priceFiles, type TradingDesk, tradingDesk } from "../support/trading.ts";

const SYMBOLS = ["AAA", "BBB", "BTC-USD"];
const DATES = Array.from({ length: 24 }, (_, index) => addDays("2024-03-18", index));
const percent = (min: number, max: number) => fc.integer({ min, max }).map((value) => value / 100);
const sometimes = <Value>(value: fc.Arbitrary<Value>) =>
  fc.oneof({ weight: 6, arbitrary: fc.constant(undefined) }, value);

const dayOfPrices = fc.record({
  gap: percent(85, 115),
  move: percent(90, 110),
  reach: percent(0, 8),
  split: sometimes(fc.constantFrom(2, 3, 1.5, 0.1, 0.333333)),
  dividend: sometimes(percent(1, 300)),
});

function rowsOf(symbol: string, days: (typeof dayOfPrices extends fc.Arbitrary<infer Day> ? Day : never)[]) {
  let close = 100;
  return days.flatMap(({ gap, move, reach, split, dividend }, index) => {
    if (symbol !== "BTC-USD" && !isTradingDay(DATES[index]!)) return [];
    const open = (close * gap) / (split ?? 1);
    close = open * move;
    const prices = [open, Math.max(open, close) * (1 + reach), Math.min(open, close) * (1 - reach), close];
    return [DATES[index], ...prices.map((price) => price.toFixed(4)), 1, dividend, split].join();
  });
}

const step = fc.record({
  day: fc.nat(DATES.length - 2),
  kind: fc.constantFrom(
    "buy",
    "buy",
    "buy",
    "sell",
    "sell",
    "funds",
    "cancel",
    "rules",
    "rebalance",
    "change",
  ),
  symbol: fc.constantFrom(...SYMBOLS),
  size: fc.oneof(
    fc.record({ quantity: percent(1, 6000) }),
    fc.record({ amount: fc.nat(6000) }),
    fc.constant({ quantity: "all" }),
  ),
  trigger: fc.constantFrom(undefined, "limit_price", "stop_price"),
  distance: percent(85, 115),
  /** On a buy it makes a bracket, and on a sale a trailing stop. */
  guard: fc.option(percent(2, 15), { freq: 2, nil: undefined }),
  lifeDays: fc.option(fc.integer({ min: 1, max: 6 }), { freq: 2, nil: undefined }),
  weights: fc.tuple(percent(0, 33), percent(0, 33), percent(0, 34)),
  dollars: fc.integer({ min: -8000, max: 4000 }).filter(Boolean),
});
type Step = typeof step extends fc.Arbitrary<infer Value> ? Value : never;

const mayRefuse = (error: unknown) => expect(error).toBeInstanceOf(BullpenError);

async function take(desk: TradingDesk, given: Step, request_id: string) {
  const { day, kind, symbol, size, trigger, distance, dollars, guard, lifeDays, weights } = given;
  if (kind === "buy" || kind === "sell") {
    const { price } = await desk.call("GetQuote", { symbol });
    const level = price * (trigger ? distance : 1);
    const terms = {
      request_id,
      expires: lifeDays && DATES[day + lifeDays],
      ...(trigger && { [trigger]: level }),
    };
    const exits = guard && { take_profit: level * (1 + guard), stop_loss: level * (1 - guard) };
    const trail = guard && { trail_percent: guard * 100, limit_price: undefined, stop_price: undefined };
    await desk[kind](symbol, size, { ...terms, ...((kind === "buy" ? exits : trail) || {}) });
  } else if (kind === "rebalance") {
    const targets = SYMBOLS.map((one, index) => ({ symbol: one, weight: weights[index] }));
    await desk.call("Rebalance", { targets, rationale: "Chance.", request_id }).catch(mayRefuse);
  } else if (kind === "change") {
    const order = (await desk.account()).open_orders.at(-1);
    const at_price = (order?.limit_price ?? order?.stop_price ?? 100) * distance;
    if (order)
      await desk
        .call("ChangeOrder", { order_id: order.order_id, ...(trigger ? { at_price } : size) })
        .catch(mayRefuse);
  } else if (kind === "rules") {
    await desk.call("SetRules", { paused: distance < 0.92, max_position: distance / 2 });
  } else if (kind === "funds") {
    await desk.call("MoveFunds", { amount: dollars }).catch(mayRefuse);
  } else {
    const [order] = (await desk.account()).open_orders;
    if (order) await desk.call("CancelOrder", { order_id: order.order_id });
  }
}

async function expectSoundBooks(desk: TradingDesk) {
  const [account, transactions] = [await desk.account(), await desk.transactions()];
  let cash = decimal(10_000);
  const held = new Map<string, Decimal>();
  for (const { cash_change, symbol, side, quantity } of transactions.toReversed()) {
    cash = cash.plus(cash_change);
    if (quantity)
      held.set(
        symbol,
        decimal(quantity)
          .times(side === "sell" ? -1 : 1)
          .plus(held.get(symbol) ?? 0),
      );
    expect([cash, ...held.values()].filter((amount) => amount.lt(0))).toEqual([]);
  }
  expect(account.cash).toBe(cash.toFixed(2));
  expect(Number(account.available_cash)).toBeGreaterThanOrEqual(0);
  const replayed = [...held]
    .filter(([, quantity]) => quantity.gt(0))
    .map(([symbol, quantity]) => `${quantity} ${symbol}`);
  expect(account.holdings.map(({ symbol, quantity }: any) => `${quantity} ${symbol}`).sort()).toEqual(
    replayed.sort(),
  );
  const performance = await desk.call("GetValueSeries");
  expect(sum(performance.holdings.map(({ profit_loss }: any) => profit_loss)).toFixed(2)).toBe(
    account.profit_loss,
  );

  // Events of one instant in different symbols have no order of their own.
  const sorted = (items: object[]) => items.map((item) => JSON.stringify({ ...item, id: 0 })).sort();
  const orders = sorted((await desk.call("ListOrders")).orders);
  const plans = Map.groupBy((await desk.call("ListOrders")).orders as any[], (order) => order.rebalance_id);
  for (const [id, ofPlan] of plans) {
    const needed = ofPlan.filter(({ reason }) => !reason?.includes("did not need"));
    if (id) expect(new Set(needed.map(({ status, trade }) => `${status} ${trade?.time}`)).size).toBe(1);
  }
  return {
    ...account,
    holdings: sorted(account.holdings),
    transactions: sorted(transactions),
    orders,
    series: performance.series,
  };
}

test("the books balance and never go negative, and ticking daily equals catching up", async () => {
  const seen = new Set<string>();
  const reached: string[] = [];
  const markets = fc.array(fc.array(dayOfPrices, { minLength: DATES.length, maxLength: DATES.length }), {
    minLength: 3,
    maxLength: 3,
  });
  const property = fc.asyncProperty(
    markets,
    fc.array(step, { minLength: 6, maxLength: 20 }),
    async (days, steps) => {
      const BULLPEN_MARKET = priceFiles(
        Object.fromEntries(SYMBOLS.map((symbol, index) => [symbol, rowsOf(symbol, days[index]!)])),
      );
      const play = async (ticksDaily: boolean) => {
        const desk = tradingDesk({ BULLPEN_MARKET }, DATES[0]!);
        await desk.call("SetStrategy", { strategy: "Chance." });
        for (const [day, date] of DATES.entries()) {
          desk.goTo(date);
          if (ticksDaily) await desk.platform.use(accountsService).tick();
          if (ticksDaily && day % 3 === 0) await desk.call("GetPerformance");
          for (const [index, one] of steps.entries())
            if (one.day === day) await take(desk, one, String(index));
        }
        return expectSoundBooks(desk);
      };
      const caughtUp = await play(false);
      expect(await play(true)).toEqual(caughtUp);
      for (const [kind] of [...caughtUp.transactions, ...caughtUp.orders]
        .join()
        .matchAll(/"(type|status)":"\w+"/g))
        seen.add(kind);
      reached.push(...caughtUp.orders);
    },
  );
  await fc.assert(property, {
    seed: 6,
    endOnFailure: true,
    numRuns: Number(process.env.PROPERTY_RUNS ?? 30),
  });
  // Six types of entry and four states of an order: the sequences did reach what they are meant to test.
  expect(seen.size).toBe(10);
  for (const sign of [/"filled".*rebalance_id/, /"filled".*exit_of/, /"filled".*trail_percent/, /It expired/])
    expect(reached).toContainEqual(expect.stringMatching(sign));
});
