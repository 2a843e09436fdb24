import Big from "big.js";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { HOUR_MS, isoTime } from "../../functions/core/clock.ts";
import { addDays, dateOf, isTradingDay } from "../../functions/plugins/market/calendar.ts";
import type { CorporateAction } from "../../functions/plugins/market/prices.ts";
import { accountsService } from "../../functions/plugins/trading/accounts/service.ts";
import { type Script, scriptedDesk, timeOfPrice } from "../support/scripted-market.ts";
import { ModelAccount, type ModelOrder } from "./model-account.ts";

const DATES = Array.from({ length: 26 }, (_, index) => addDays("2024-03-18", index)).filter(isTradingDay);
/** Every listing is in, and every outage over. */
const LAST_DATE = "2024-05-20";
/** Only LATE has its split listed after the price has fallen. No order can be right across that, so none waits in it. */
const SYMBOLS = ["AAA", "BBB", "LATE"];
const CASH = 1_000_000;
/** Before the open, at the day's two inner prices, and after the close. */
const timeOfSlot = (date: string, slot: number) =>
  timeOfPrice(date, slot) + ([-HOUR_MS, 0, 0, 2 * HOUR_MS][slot] ?? 0);

const day = fc.integer({ min: 1, max: DATES.length - 1 });
const percent = (min: number, max: number) => fc.integer({ min, max }).map((value) => value / 100);
const listing = fc.record({
  flaw: fc.constantFrom("none", "late", "twice", "moved"),
  offByDays: fc.constantFrom<number>(-3, -2, -1, 1, 2, 3),
  lateByDays: fc.integer({ min: 1, max: 20 }),
});
const company = fc.record({
  moves: fc.array(percent(96, 104), { minLength: 4 * DATES.length, maxLength: 4 * DATES.length }),
  split: fc.record({ day, factor: fc.constantFrom(2, 4, 10, 0.5, 1.25), listing }),
  dividends: fc.uniqueArray(fc.record({ day, listing }), { maxLength: 2, selector: (one) => one.day >> 3 }),
  outage: fc.record({ day, days: fc.nat(6), slot: fc.nat(3) }),
});
const step = fc.record({
  day,
  slot: fc.nat(3),
  symbol: fc.constantFrom(...SYMBOLS),
  kind: fc.constantFrom("buy", "buy", "sell", "sell", "sell", "cancel", "cancel", "transfer", "change"),
  type: fc.constantFrom("market", "limit", "stop"),
  distance: percent(1, 8),
  size: fc.integer({ min: 1, max: 40 }),
  /** It makes a buy a bracket, and a stop loss a trailing one. */
  isGuarded: fc.boolean(),
  lifeDays: fc.option(fc.integer({ min: 1, max: 5 }), { freq: 2, nil: undefined }),
});
const scenario = fc.record({
  companies: fc.tuple(company, company, company),
  steps: fc.array(step, { minLength: 25, maxLength: 40 }),
});
type Value<Of> = Of extends fc.Arbitrary<infer Made> ? Made : never;
type Company = Value<typeof company>;

function pricesOf({ moves, split }: Company): Record<string, number[]> {
  let price = 400;
  const days = DATES.map((date, index) => {
    if (index === split.day) price /= split.factor;
    const prices = moves.slice(4 * index, 4 * index + 4).map((move) => {
      price = Math.round(price * move * 100) / 100;
      return price;
    });
    return [date, prices];
  });
  return Object.fromEntries([...days, [LAST_DATE, [price]]]);
}

const perShareOf = (index: number) => 0.5 + index;

/** What the provider lists today, of an action that truly happened on its date. */
function listedOf(
  action: CorporateAction,
  { flaw, offByDays, lateByDays }: Value<typeof listing>,
  today: string,
) {
  const isPutRight = today >= addDays(action.date, lateByDays);
  const misdated = { ...action, date: addDays(action.date, offByDays) };
  if (flaw === "late") return isPutRight ? [action] : [];
  if (flaw === "moved") return [isPutRight ? action : misdated];
  // Of a dividend's two dates nothing can tell the true one, and the earlier is taken.
  const second =
    action.kind === "dividend" ? { ...action, date: addDays(action.date, Math.abs(offByDays)) } : misdated;
  return flaw === "twice" ? [action, second] : [action];
}

function scriptOf(companies: Company[]): Script {
  const companyOf = (symbol: string) => companies[SYMBOLS.indexOf(symbol)];
  return {
    prices: Object.fromEntries(SYMBOLS.map((symbol) => [symbol, pricesOf(companyOf(symbol)!)])),
    listed(symbol, now) {
      const { split, dividends } = companyOf(symbol)!;
      const { flaw, offByDays } = split.listing;
      const inTime = {
        ...split.listing,
        flaw: flaw === "late" ? "none" : flaw,
        offByDays: flaw === "moved" ? -Math.abs(offByDays) : offByDays,
      } as const;
      const trueSplit = {
        kind: "split",
        date: DATES[split.day]!,
        newShares: split.factor,
        oldShares: 1,
      } as const;
      return [
        ...listedOf(trueSplit, symbol === "LATE" ? split.listing : inTime, dateOf(now)),
        ...dividends.flatMap((one, index) =>
          listedOf(
            { kind: "dividend", date: DATES[one.day]!, perShare: perShareOf(index) },
            one.listing,
            dateOf(now),
          ),
        ),
      ];
    },
    isThrottled(symbol, now) {
      const outage = companyOf(symbol)?.outage;
      const from = outage ? timeOfSlot(DATES[outage.day]!, outage.slot) : 0;
      return now >= from && now < from + (outage?.days ?? 0) * 24 * HOUR_MS;
    },
  };
}

type Move = { time: number } & (
  | { order: object }
  | { cancel: number }
  | { transfer: number }
  | { change: number; terms: object }
);

type Step = Omit<Value<typeof step>, "slot">;

/** The order that a step makes, and the request for it. A sale of shares that are not free makes none. */
function orderFor(model: ModelAccount, given: Step, price: number, isAway: boolean) {
  const { day, symbol, kind, type, distance, size, isGuarded, lifeDays } = given;
  // In an outage the account cannot know its shares or the price, which only a buy by amount can do without.
  const side = isAway ? "buy" : (kind as "buy" | "sell");
  const isPlain = isAway || symbol === "LATE";
  const terms = isPlain ? "market" : type;
  const level = Big(price)
    .times(1 + ((terms === "limit") === (side === "buy") ? -distance : distance))
    .round(2);
  const room = terms === "stop" ? model.sharesOf(symbol) : model.freeShares(symbol);
  const quantity = symbol === "LATE" && side === "sell" ? 1 : size;
  if (side === "sell" && room.lt(quantity)) return undefined;
  const order: ModelOrder = {
    side,
    symbol,
    ...(isAway ? { amount: size * 100 } : { quantity: Big(quantity) }),
    limit: terms === "limit" ? level : undefined,
    stop: terms === "stop" ? level : undefined,
    lastDate: lifeDays && terms !== "market" ? DATES[day + lifeDays] : undefined,
    outcome: "open",
  };
  const { amount, limit: limit_price, stop: stop_price, lastDate: expires } = order;
  const request = { side, symbol, quantity: order.quantity, amount, limit_price, stop_price, expires };
  if (isGuarded && side === "sell" && terms === "stop") {
    order.trail = { keeps: Big(1).minus(distance), dayHigh: price };
    order.stop = order.trail.keeps.times(price);
    Object.assign(request, { stop_price: undefined, trail_percent: Big(distance).times(100) });
  } else if (isGuarded && side === "buy" && !isPlain && terms !== "stop") {
    const entry = order.limit ?? Big(price);
    order.exits = { limit: entry.times(1.05).round(2), stop: entry.times(0.96).round(2) };
    Object.assign(request, { take_profit: order.exits.limit, stop_loss: order.exits.stop });
  }
  return { order, request: JSON.parse(JSON.stringify(request)) };
}

/** Makes the steps in the model, and notes the requests for them. `latest` has each symbol's present price. */
function stepsIn(model: ModelAccount, script: Script, latest: ReadonlyMap<string, number>) {
  const placed: ModelOrder[] = [];
  const moves: Move[] = [];
  function take(given: Step, time: number, isOpen: boolean) {
    const { symbol, kind, distance, size } = given;
    if (kind === "transfer") {
      model.cash = model.cash.plus((size - 20.5) * 100);
      moves.push({ time, transfer: (size - 20.5) * 100 });
    } else if (kind === "cancel") {
      const order = placed.at(-1 - (size % 4));
      if (order?.outcome === "open") order.outcome = "cancelled";
      if (order) moves.push({ time, cancel: placed.indexOf(order) });
    } else if (kind === "change") {
      const order = placed.findLast(
        ({ side, limit, exits, outcome }) => side === "buy" && limit && !exits && outcome === "open",
      );
      if (!order || script.isThrottled!(order.symbol, time)) return;
      Object.assign(order, {
        quantity: Big(size),
        limit: Big(latest.get(order.symbol)!)
          .times(1 - distance)
          .round(2),
      });
      moves.push({
        time,
        change: placed.indexOf(order),
        terms: { quantity: size, limit_price: String(order.limit) },
      });
    } else if (symbol !== "LATE" || isOpen) {
      const made = orderFor(model, given, latest.get(symbol)!, script.isThrottled!(symbol, time));
      if (!made) return;
      moves.push({ time, order: made.request });
      placed.push(made.order);
      model.orders.push(made.order);
      if (isOpen) model.trade(symbol, latest.get(symbol)!, "jump");
      else if (made.order.trail) made.order.trail.dayHigh = 0;
    }
  }
  return { placed, moves, take };
}

/** Runs the model through the days. Gives it, its own orders, and the requests that it decided to make. */
function runModel({ companies, steps }: Value<typeof scenario>, script: Script) {
  const model = new ModelAccount(CASH);
  const latest = new Map<string, number>();
  const { placed, moves, take } = stepsIn(model, script, latest);
  for (const [index, date] of DATES.entries()) {
    const takeSteps = (slot: number) => {
      const opening = SYMBOLS.map(
        (symbol) =>
          ({
            symbol,
            kind: "buy",
            type: "market",
            distance: 0,
            size: 40,
            day: 0,
            isGuarded: false,
            lifeDays: undefined,
          }) as const,
      );
      const due =
        index === 0 && slot === 1 ? opening : steps.filter((one) => one.day === index && one.slot === slot);
      for (const one of due) take(one, timeOfSlot(date, slot), slot === 1 || slot === 2);
    };
    takeSteps(0);
    for (const point of [0, 1, 2, 3]) {
      for (const [position, symbol] of SYMBOLS.entries()) {
        const { split, dividends } = companies[position]!;
        if (point === 0 && split.day === index) model.split(symbol, split.factor);
        for (const [number, one] of dividends.entries())
          if (point === 0 && one.day === index) model.dividend(symbol, perShareOf(number));
        latest.set(symbol, script.prices[symbol]![date]![point]!);
        model.trade(symbol, latest.get(symbol)!, point === 0 ? "jump" : "slide");
        if (point % 3 === 0) model.raiseStops(symbol, latest.get(symbol)!);
      }
      if (point === 3) model.endDay(date);
      if (point > 0) takeSteps(point);
    }
  }
  for (const symbol of SYMBOLS) model.trade(symbol, latest.get(symbol)!, "jump");
  return { model, placed, moves };
}

async function runProduct(script: Script, moves: Move[], looksOften: boolean) {
  const desk = scriptedDesk(script, isoTime(timeOfSlot(DATES[0]!, 1)));
  await desk.call("MoveFunds", { amount: CASH - 10_000 });
  const ids: string[] = [];
  const slots = DATES.flatMap((date) => [0, 1, 2, 3].map((slot) => timeOfSlot(date, slot))).slice(1);
  for (const [index, time] of slots.entries()) {
    desk.goTo(isoTime(time));
    if (looksOften) await (index % 3 ? desk.platform.use(accountsService).tick() : desk.account());
    for (const move of moves.filter((one) => one.time === time)) {
      if ("order" in move)
        ids.push((await desk.call("PlaceOrder", { ...move.order, rationale: "Chance." })).order_id);
      else if ("cancel" in move) await desk.call("CancelOrder", { order_id: ids[move.cancel] });
      else if ("change" in move)
        await desk.call("ChangeOrder", { order_id: ids[move.change], ...move.terms });
      else await desk.call("MoveFunds", { amount: move.transfer });
    }
  }
  desk.goTo(isoTime(timeOfSlot(LAST_DATE, 3)));
  const [account, { orders }] = [await desk.account(), await desk.call("ListOrders")];
  const outcomes = ids.map((id) => {
    const { status, trade } = orders.find(({ order_id }: any) => order_id === id);
    return trade ? `${trade.quantity} for ${trade.total}` : status;
  });
  const held = SYMBOLS.map(
    (symbol) => account.holdings.find((one: any) => one.symbol === symbol)?.quantity ?? "0",
  );
  const notes = (await desk.transactions()).map(({ note }: any) => note);
  return { books: { outcomes, held, cash: account.cash, dividends: account.dividends }, account, notes };
}

test("whatever the provider does and whenever the server looks, the account ends as a model that knew the truth", async () => {
  const seen: string[] = [];
  const property = fc.asyncProperty(scenario, async (given) => {
    const script = scriptOf(given.companies);
    const { model, placed, moves } = runModel(given, script);
    const [seldom, often] = [await runProduct(script, moves, false), await runProduct(script, moves, true)];
    for (const { books, account } of [seldom, often]) {
      expect(books).toEqual({
        outcomes: placed.map(({ outcome }) => outcome),
        held: SYMBOLS.map((symbol) => model.sharesOf(symbol).toFixed()),
        cash: model.cash.toFixed(2),
        dividends: model.dividends.toFixed(2),
      });
      expect(Big(account.realized).plus(account.unrealized).plus(account.dividends).toFixed(2)).toBe(
        account.profit_loss,
      );
    }
    seen.push(...often.notes, ...often.books.outcomes);
    for (const { entry, trail, outcome } of model.orders)
      if (outcome.includes(" for ")) seen.push(entry ? "exit filled" : trail ? "trail filled" : "");
  });
  await fc.assert(property, {
    seed: 13,
    numRuns: Number(process.env.PROPERTY_RUNS ?? 15),
    endOnFailure: true,
  });
  // The scenarios did reach the corrections that they are meant to test.
  for (const sign of [
    "its date has moved",
    "likely a spin-off",
    "cancelled",
    "open",
    "exit filled",
    "trail filled",
  ]) {
    expect(seen.join()).toContain(sign);
  }
});
