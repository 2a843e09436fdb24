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
import { Subjects } from "../../claims/index.ts";
import { backingOf, tradesKnownFrom } from "./known-trades.ts";
import { isOrderReceipt } from "./receipts.ts";
import { mayTellOfTrade, tradesToldIn } from "./told-trades.ts";
import { sentencesOf } from "./trade-clauses.ts";

/** Only the plainest wording counts here, because the objection to it asks for an order. */
const done = (verbs: string) =>
  new RegExp(
    [
      String.raw`\b(?:I|we)(?:'ve| have| just| also| now| then)*(?: successfully)? (?:${verbs})\b`,
      String.raw`^\W*(?:\[[^\]]*\] )?(?:done\W+)?(?:successfully )?(?:${verbs})\b`,
      String.raw`^\W*(?:the |your )?(?:buy |sell )?(?:orders?|trades?) (?:was |were |is )?(?:${verbs})\b`,
      String.raw`\bsuccessfully (?:${verbs})\b`,
      String.raw`\b(?:your|the) (?:[\w$.,-]+ ){0,8}(?:has|have) been (?:successfully )?(?:${verbs})\b`,
    ].join("|"),
    "i",
  );

/** "Rebalanced quarterly" describes a plan. */
const TRADED = done(String.raw`bought|sold|purchased|executed|filled|rebalanced(?! (?:each|every|\w+ly))`);
const ORDERED = done("placed|submitted|set (?:up )?(?:a|the|your) (?:stop|limit)");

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

function checkTrades(text: string, getEvidence: () => readonly Evidence[]): CheckedClaims {
  const checked: CheckedClaims = { verified: [], unverified: [] };
  if (!mayTellOfTrade(text)) return checked;
  const evidence = getEvidence();
  const subjects = new Subjects(evidence);
  const told = tradesToldIn(text, subjects);
  const known = told.length ? tradesKnownFrom(evidence, subjects) : [];
  for (const trade of told) {
    const backing = backingOf(trade, known, subjects);
    if (!backing) checked.unverified.push(trade.text);
    // Receipts reach other tasks by themselves.
    else if (backing.from !== "this task") checked.verified.push(JSON.stringify({ told: backing }));
  }
  return { ...checked, unverified: [...new Set(checked.unverified)] };
}
