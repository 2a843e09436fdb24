// The trades and orders that a task has evidence of, and which of them backs one that an answer tells of.
import type { Evidence } from "../../../lib.ts";
import { monthOf, recordsIn, type Subjects } from "../../claims/index.ts";
import { type ToldTrade, tradesToldIn } from "./told-trades.ts";
import { thingsIn } from "./traded-things.ts";

/** What it lacks is unknown. */
interface KnownTrade {
  id?: string;
  side: unknown;
  symbol: string;
  quantity?: number | undefined;
  total?: number | undefined;
  month?: string | undefined;
  stage: ToldTrade["stage"];
  hasStop?: boolean;
  /** `hearsay` is the user's word, or a past trade in the brief. It and a `holding` back only a trade that is told as past. */
  from: "this task" | "history" | "hearsay" | "holding";
}

/** How the brief lists a holding, an order that waits, and a recent trade. */
const HELD = /([\d.]+) ([A-Z][\w.-]*) at \d/g;
const WAITING = /: (buy|sell) (?:([\d.]+)|\$([\d.]+) of) ([A-Z][\w.-]*)([^;\n]*)/g;
const RECENT = /(\d{4}-\d\d-\d\d):? (buy|sell|bought|sold) ([A-Z](?:[.-]?\w)*)/g;

const ASKED = /\b(buy|sell)( (?:(?! buy | sell ).){1,80})/gi;

const STAGES = ["mentioned", "placed", "filled"];

const textOf = (value: unknown) => (typeof value === "object" ? "" : String(value ?? ""));

const sizeOf = (value: unknown) => Number(textOf(value)) || undefined;

export function tradesKnownFrom(evidence: readonly Evidence[], subjects: Subjects): KnownTrade[] {
  const brief = evidence.findLast(({ from }) => from === "brief")?.text ?? "";
  const all = evidence.flatMap((one) => {
    const trades = tradesIn(one, subjects);
    return one.from === "receipt" && one.isEarlier ? trades.map((trade) => byNow(trade, brief)) : trades;
  });
  // A tool's result may repeat a receipt.
  const copies = Map.groupBy(all, ({ id, side, stage, quantity }, at) =>
    id ? `${id} ${side} ${stage} ${quantity}` : at,
  );
  return [...copies.values()].flatMap((alike) => {
    const kept = alike.find(({ from }) => from === "this task") ?? alike[0];
    return kept ? { ...kept, hasStop: alike.some(({ hasStop }) => hasStop) } : [];
  });
}

/** An earlier task's receipt is as it was then. An order that waits no longer may have filled since. */
function byNow(trade: KnownTrade, brief: string): KnownTrade {
  const hasEnded = trade.stage === "placed" && brief.includes("Holdings:") && !brief.includes(`${trade.id}:`);
  const mayHaveFilled = trade.side === "sell" || brief.includes(` ${trade.symbol} at `);
  return hasEnded && mayHaveFilled ? { ...trade, stage: "filled" } : trade;
}

function tradesIn(evidence: Evidence, subjects: Subjects): KnownTrade[] {
  const { from, text } = evidence;
  if (from === "brief") return tradesInBrief(text);
  if (from === "verified")
    return recordsIn(evidence).flatMap(({ told }) => (told as KnownTrade | undefined) ?? []);
  return from === "user" ? tradesOfUser(text, subjects) : tradesInRecords(evidence);
}

/** What the user asks for may be mentioned, even if no order came of it. */
function tradesOfUser(text: string, subjects: Subjects): KnownTrade[] {
  const asked = [...text.matchAll(ASKED)].flatMap(([, side = "", what = ""]) =>
    thingsIn(what, subjects).map((thing) => ({
      ...thing,
      side: side.toLowerCase(),
      stage: "mentioned" as const,
    })),
  );
  return [...tradesToldIn(text, subjects), ...asked].flatMap(({ side, symbols, quantity, amount, stage }) =>
    (symbols.length ? symbols : [""]).map((symbol) => ({
      ...{ side, symbol, stage, from: "hearsay" as const },
      ...{ quantity: sizeOf(quantity), total: sizeOf(amount) },
    })),
  );
}

function tradesInBrief(text: string): KnownTrade[] {
  return [
    ...text.matchAll(HELD).map(([, quantity, symbol = ""]): KnownTrade => {
      return { side: "buy", symbol, quantity: sizeOf(quantity), stage: "filled", from: "holding" };
    }),
    ...text.matchAll(WAITING).flatMap(([, side, quantity, amount, symbol = "", terms = ""]) => {
      const order = { side, symbol, quantity: sizeOf(quantity), total: sizeOf(amount) };
      return withExits(
        { ...order, stage: "placed", hasStop: terms.includes("stop"), from: "history" },
        terms.includes(", then "),
      );
    }),
    ...text.matchAll(RECENT).map(([, date = "", verb = "", symbol = ""]): KnownTrade => {
      return {
        side: verb.startsWith("b") ? "buy" : "sell",
        symbol,
        month: monthOf(date),
        stage: "filled",
        from: "hearsay",
      };
    }),
  ];
}

function tradesInRecords(evidence: Evidence): KnownTrade[] {
  const records = recordsIn(evidence);
  // A plan may give its status once, for all of its orders.
  const planOf = (order: unknown) =>
    records.find(({ orders }) => Array.isArray(orders) && orders.includes(order));
  return records.flatMap((record) => {
    const { action, type = action, side = type, symbol, quantity, amount, total = amount, time } = record;
    if ((side !== "buy" && side !== "sell") || typeof symbol !== "string") return [];
    const status = record.status ?? planOf(record)?.status;
    const trade: KnownTrade = {
      ...{
        id: textOf(record.order_id ?? record.id),
        side,
        symbol,
        quantity: sizeOf(quantity),
        total: sizeOf(total),
      },
      month: monthOf(textOf(time)),
      stage: stageOf(status),
      hasStop: Boolean(record.stop_price ?? record.trail_percent ?? record.stop_loss),
      from: evidence.from === "receipt" && !evidence.isEarlier ? "this task" : "history",
    };
    return withExits(trade, Boolean(record.stop_loss ?? record.take_profit));
  });
}

function stageOf(status: unknown): KnownTrade["stage"] {
  if (status === undefined || status === "filled") return "filled";
  return status === "rejected" || status === "preview" ? "mentioned" : "placed";
}

/** A bracket is a buy that brings its own orders to sell. */
const withExits = (order: KnownTrade, isBracket: boolean): KnownTrade[] =>
  isBracket ? [order, { ...order, side: "sell", stage: "placed" }] : [order];

export function backingOf(
  told: ToldTrade,
  known: readonly KnownTrade[],
  subjects: Subjects,
): KnownTrade | undefined {
  // The history does not say what kind of order a trade came from, so there any sale may be a stop.
  const mustBeStop = told.isStop && told.stage === "placed" && !told.isPast;
  const toldSide = told.side ?? (told.isStop && !mustBeStop ? "sell" : undefined);
  const alike = known.filter(
    ({ side, symbol, hasStop }) =>
      (!toldSide || side === toldSide) &&
      (told.symbols.length === 0 || !symbol || told.symbols.includes(symbol)) &&
      !(told.name && subjects.nameOf(symbol)) &&
      (hasStop || !mustBeStop),
  );
  const {
    "this task": own = [],
    history = [],
    hearsay = [],
    holding = [],
  } = Object.groupBy(
    alike.filter(({ stage }) => STAGES.indexOf(stage) >= STAGES.indexOf(told.stage)),
    ({ from }) => from,
  );
  const hasRecords = own.length + history.length > 0;
  // Where there are records, what is vaguer backs only a size that it gives, as a holding does for several buys.
  const vague = [...hearsay, ...(hasRecords && told.months.length ? [] : holding)];
  // Unless it is told as past, a trade like one that this task ordered is that one.
  const groups = told.isPast
    ? [own, history, hasRecords ? vague.filter(givesSize) : vague]
    : [alike.some(({ from }) => from === "this task") ? own : history];
  return groups
    .map((trades) => trades.filter((trade) => isInMonth(told, trade)))
    .flatMap((trades) => [...trades, ...inAll(trades)])
    .find((trade) => hasSize(told, trade) && hasPortion(told, trade, known));
}

const givesSize = ({ quantity, total }: KnownTrade) => Boolean(quantity ?? total);

const isInMonth = ({ months }: ToldTrade, { month }: KnownTrade) =>
  !month || months.length === 0 || months.includes(month.slice(0, 3));

/** Several fills may be told as one trade. */
function inAll([first, ...others]: readonly KnownTrade[]): KnownTrade[] {
  if (!first || others.length === 0) return [];
  const sum = (key: "quantity" | "total") =>
    others.reduce((all, one) => all + (one[key] ?? 0), first[key] ?? 0);
  return [{ ...first, quantity: sum("quantity"), total: sum("total") }];
}

function hasSize({ quantity, amount }: ToldTrade, trade: KnownTrade): boolean {
  if (!givesSize(trade)) return !quantity && !amount;
  // An order for an amount buys what that pays for, which may be a little less.
  if (amount) return trade.total === undefined || Math.abs(trade.total / Number(amount) - 1) <= 0.02;
  if (!quantity || trade.quantity === undefined) return true;
  const lastDigit = 10 ** -(quantity.split(".")[1]?.length ?? 0);
  return Math.abs(trade.quantity - Number(quantity)) < lastDigit * (quantity.includes(".") ? 1 : 0.5);
}

/** The brief gives what was held before the task's own trades. Half of an odd number may go either way. */
function hasPortion({ portion }: ToldTrade, trade: KnownTrade, known: readonly KnownTrade[]): boolean {
  if (!portion || trade.from !== "this task" || !trade.quantity) return true;
  const held = known.findLast(({ from, symbol }) => from === "holding" && symbol === trade.symbol)?.quantity;
  return !held || Math.abs(trade.quantity - held * portion) <= Math.max(held * 0.02, portion < 1 ? 0.5 : 0);
}
