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
import { mayTellOfTrade, type ToldTrade, tradesToldIn } from "./told-trades.ts";
import { sentencesOf } from "./trade-clauses.ts";

/** Only these count for `tradeClaims`, because its objection asks for an order. */
const PLAIN_VERBS = /^(?:bought|sold|purchased|executed|filled|rebalanced|placed|submitted|set)$/i;
/** The answer to "why did we sell it?" need not say again that the sale is past. */
const ASKS_OF_THE_PAST =
  /^\W*(?:(?:why|what|when|how)(?: \w+)? )?(?:did|ha(?:ve|s)|w(?:as|ere)) [^.!?]*\?\W*$/i;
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

const isToldAsNew = ({ verb = "", stage, isPast }: ToldTrade) =>
  PLAIN_VERBS.test(verb) && stage !== "mentioned" && !isPast;

function missingReceipt(
  { text, receipts, toolsCalled, evidence }: Answer,
  message: string,
): string | undefined {
  if (toolsCalled.some((name) => READS_HISTORY.test(name)) || tradesMade(receipts).length > 0)
    return undefined;
  const told = judgeTrades(text, evidence)
    .map(({ told }) => told)
    .filter(isToldAsNew);
  if (!receipts.some(isAccepted) && told.length > 0)
    return "Your answer tells of a trade, but this task has made none. If the last message asks for one, make the function call now. If not, answer again.";
  if (told.some(({ stage }) => stage === "filled"))
    return "Your answer tells of a trade, but no order has filled. Say what the order's result says.";
  const isWrittenOut =
    sentencesOf(text).some((sentence) => COMMAND.inAnswer.test(sentence)) && COMMAND.inMessage.test(message);
  if (receipts.some(isOrderReceipt)) return undefined;
  if (PROMISED.test(text) || isWrittenOut)
    return "You have not placed that order. Make the function call now, or say that you place none.";
  return undefined;
}

/** These flag a trade in words only: one with no receipt, or with another size, side or symbol. */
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

function judgeTrades(text: string, getEvidence: () => readonly Evidence[]) {
  if (!mayTellOfTrade(text)) return [];
  const evidence = getEvidence();
  const subjects = new Subjects(evidence);
  const asksOfPast = evidence.some(({ from, text }) => from === "user" && ASKS_OF_THE_PAST.test(text));
  const all = tradesToldIn(text, subjects).map((told) => ({ ...told, isPast: told.isPast || asksOfPast }));
  const known = all.length ? tradesKnownFrom(evidence, subjects) : [];
  return all.map((told) => ({ told, backing: backingOf(told, known, subjects) }));
}

function checkTrades(text: string, getEvidence: () => readonly Evidence[]): CheckedClaims {
  const judged = judgeTrades(text, getEvidence);
  return {
    // Receipts reach other tasks by themselves, but that of a trade does not show its stop loss.
    verified: judged.flatMap(({ backing }) =>
      backing && (backing.from !== "this task" || backing.hasStop) ? JSON.stringify({ told: backing }) : [],
    ),
    unverified: [...new Set(judged.flatMap(({ told, backing }) => (backing ? [] : told.text)))],
  };
}
