// Checks what an answer says was traded against the receipts and the account's history.
import {
  type Answer,
  type AnswerCheck,
  type CheckedClaims,
  type Evidence,
  firstFew,
  type Hooks,
  isSourceReceipt,
  type Receipt,
} from "../../../lib.ts";
import { recordsIn, Subjects } from "../../claims/index.ts";
import { isOrderReceipt } from "./receipts.ts";
import { mayTellOfTrade, ORDERED, sentencesOf, type ToldTrade, TRADED, tradesToldIn } from "./told-trades.ts";

/** A sentence that denies a trade, or tells of one in an earlier task. */
const NO_CLAIM =
  /\b(no|not|nothing|none|never|cannot|if|earlier|previously|already|yesterday|ago|last)\b|n't/i;
const PROMISED =
  /\b(?:I|we)(?:'ll| will| shall)(?: now| then)?(?: proceed to| go ahead and)? (?:buy|sell|purchase|place)\b/i;
/** An answer that only repeats the message's instruction to trade has not carried it out. */
export const COMMAND = { inMessage: /\b(?:buy|sell) \$?\d[^?]*$/i, inAnswer: /^\W*(?:buy|sell) \$?\d/i };
const READS_HISTORY = /^(list_trades|get_?journal|backtest|ListTransactions|ListTasks|GetPerformance)$/i;

const isAccepted = ({ kind, data }: Receipt) =>
  kind === "trade" || (kind === "order" && data.status !== "rejected");

/** Sends back an answer that tells of a trade or an order, or promises one, for which its task has no receipt. */
export const tradeClaims: AnswerCheck = {
  name: "trade without a receipt",
  objection: (answer, { task }) => missingReceipt(answer, task.message),
};

const tradesMade = (receipts: readonly Receipt[]) =>
  receipts.filter(({ kind }) => kind === "trade").map(({ data }) => data);

const inWords = (trades: readonly Receipt["data"][]) =>
  firstFew(
    trades.map(({ side, quantity, symbol }) => `${side === "buy" ? "bought" : "sold"} ${quantity} ${symbol}`),
    10,
  );

/** After a long read, a model may tell what it found and forget that it also traded. */
export const untoldTrades: AnswerCheck = {
  name: "trade left out",
  objection({ text, receipts }) {
    const made = tradesMade(receipts);
    if (made.length === 0 || !receipts.some(isSourceReceipt)) return undefined;
    // An answer in another language shows a trade by its symbol and size.
    const words = text.split(/[^\w.-]+|\.(?!\d)/);
    const isShown = made.every(({ symbol, quantity }) =>
      [symbol, quantity].every((part) => words.includes(String(part))),
    );
    const isTold = isShown || tradesToldIn(text, new Subjects([])).length > 0;
    return isTold
      ? undefined
      : `Your answer leaves out that this task ${inWords(made)}. That is done, so place no order. Write the whole answer again, and begin with it.`;
  },
};

function missingReceipt({ text, receipts, toolsCalled }: Answer, message: string): string | undefined {
  if (toolsCalled.some((name) => READS_HISTORY.test(name))) return undefined;
  const sentences = sentencesOf(text).filter((sentence) => !NO_CLAIM.test(sentence));
  const says = (claim: RegExp) => sentences.some((sentence) => claim.test(sentence));
  if (says(TRADED) && receipts.some(isAccepted) && !receipts.some(({ kind }) => kind === "trade"))
    return "Your answer tells of a trade, but no order has filled. Say what the order's result says.";
  if ((says(TRADED) || says(ORDERED)) && !receipts.some(isAccepted))
    return "Your answer tells of a trade, but this task has made none. If the last message asks for one, make the function call now. If not, answer again.";
  const isWrittenOut = says(COMMAND.inAnswer) && COMMAND.inMessage.test(message);
  if (receipts.some(isOrderReceipt)) return undefined;
  if (PROMISED.test(text) || isWrittenOut)
    return "You have not placed that order. Make the function call now, or say that you place none.";
  return undefined;
}

/** They flag a trade in words only: one with no receipt, or with another size, side or symbol. */
export const tradeHooks = {
  checkClaims: checkTrades,
  checkAnswer(answer, { task }) {
    const [first] = checkTrades(answer.text, answer.evidence).unverified;
    const wasTold = answer.sentBackBy.includes(tradeClaims.name) && missingReceipt(answer, task.message);
    if (!first || wasTold) return undefined;
    // It must not read as a request to make up the difference.
    return `No receipt shows "${first}". This task ${inWords(tradesMade(answer.receipts)) || "has traded nothing"}. Place no order. Write your answer again, and tell only what happened.`;
  },
} satisfies Hooks;

/** A trade or an order that there is evidence of. A size that it lacks is unknown. */
interface KnownTrade {
  side: unknown;
  symbol: string;
  quantity?: number | undefined;
  total?: number | undefined;
  isFilled: boolean;
  /** `hearsay` is a holding or the user's word, which backs only a trade that is told as past. */
  from: "this task" | "history" | "hearsay";
}

/** How the brief lists a holding, an order that waits, and a recent trade. */
const IN_BRIEF =
  /([\d.]+) ([A-Z][\w.-]*) at \d|: (buy|sell) (?:([\d.]+)|\$([\d.]+) of) ([A-Z][\w.-]*)|\d (buy|sell) ([A-Z][\w.-]*)/g;

function checkTrades(text: string, getEvidence: () => readonly Evidence[]): CheckedClaims {
  const checked: CheckedClaims = { verified: [], unverified: [] };
  if (!mayTellOfTrade(text)) return checked;
  const evidence = getEvidence();
  const subjects = new Subjects(evidence);
  const told = tradesToldIn(text, subjects);
  const known = told.length ? evidence.flatMap((one) => tradesIn(one, subjects)) : [];
  for (const trade of told) {
    const backing = backingOf(trade, known, subjects);
    if (!backing) checked.unverified.push(trade.text);
    // Receipts reach other tasks by themselves.
    else if (backing.from !== "this task") checked.verified.push(JSON.stringify({ told: backing }));
  }
  return { ...checked, unverified: [...new Set(checked.unverified)] };
}

function tradesIn(evidence: Evidence, subjects: Subjects): KnownTrade[] {
  const { from, text, isEarlier } = evidence;
  const size = (value: unknown) => Number(value) || undefined;
  if (from === "user")
    return tradesToldIn(text, subjects).flatMap(({ side, symbols, quantity, amount, isFilled }) =>
      (symbols.length ? symbols : [""]).map((symbol) => ({
        side,
        symbol,
        quantity: size(quantity),
        total: size(amount),
        isFilled,
        from: "hearsay" as const,
      })),
    );
  if (from === "brief")
    return [...text.matchAll(IN_BRIEF)].map(
      ([, held, heldSymbol, orderSide, quantity, amount, orderSymbol, side, symbol]) => ({
        side: orderSide ?? side ?? "buy",
        symbol: heldSymbol ?? orderSymbol ?? symbol ?? "",
        quantity: size(held ?? quantity),
        total: size(amount),
        isFilled: !orderSide,
        from: orderSide ? "history" : "hearsay",
      }),
    );
  const records = recordsIn(evidence);
  // A plan may give its status once, for all of its orders.
  const planOf = (order: unknown) =>
    records.find(({ orders }) => Array.isArray(orders) && orders.includes(order));
  return records.flatMap((record): KnownTrade | KnownTrade[] => {
    if (from === "verified") return (record.told as KnownTrade | undefined) ?? [];
    const { type, side = type, symbol, quantity, amount, total = amount } = record;
    if ((side !== "buy" && side !== "sell") || typeof symbol !== "string") return [];
    const status = record.status ?? planOf(record)?.status;
    if (status === "rejected" || status === "preview") return [];
    const isFilled = status === undefined || status === "filled";
    const isOwn = from === "receipt" && !isEarlier;
    return {
      side,
      symbol,
      quantity: size(quantity),
      total: size(total),
      isFilled,
      from: isOwn ? "this task" : "history",
    };
  });
}

function backingOf(
  told: ToldTrade,
  known: readonly KnownTrade[],
  subjects: Subjects,
): KnownTrade | undefined {
  const alike = known.filter(
    ({ side, symbol, isFilled }) =>
      (!told.side || side === told.side) &&
      (told.symbols.length === 0 || !symbol || told.symbols.includes(symbol)) &&
      !(told.name && subjects.nameOf(symbol)) &&
      (isFilled || !told.isFilled),
  );
  const { "this task": own = [], history = [], hearsay = [] } = Object.groupBy(alike, ({ from }) => from);
  // Unless it is told as past, a trade like one that this task made is that one.
  const groups = told.isPast
    ? [own, history, history.length || own.length ? hearsay.filter(isSized) : hearsay]
    : [own.length ? own : history];
  return groups.flatMap((trades) => [...trades, ...inAll(trades)]).find((trade) => hasSize(told, trade));
}

const isSized = ({ quantity, total }: KnownTrade) => Boolean(quantity ?? total);

/** Several fills may be told as one trade. */
function inAll([first, ...others]: readonly KnownTrade[]): KnownTrade[] {
  if (!first || others.length === 0) return [];
  const sum = (key: "quantity" | "total") =>
    others.reduce((all, one) => all + (one[key] ?? 0), first[key] ?? 0);
  return [{ ...first, quantity: sum("quantity"), total: sum("total") }];
}

function hasSize({ quantity, amount }: ToldTrade, trade: KnownTrade): boolean {
  // An order for an amount buys what that pays for, which may be a little less.
  if (amount) return trade.total === undefined || Math.abs(trade.total / Number(amount) - 1) <= 0.02;
  if (!quantity || trade.quantity === undefined) return true;
  const lastDigit = 10 ** -(quantity.split(".")[1]?.length ?? 0);
  return Math.abs(trade.quantity - Number(quantity)) < lastDigit * (quantity.includes(".") ? 1 : 0.5);
}
