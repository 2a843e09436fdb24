import type { AnswerCheck, Receipt } from "../../../lib.ts";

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

const TRADED = done("bought|sold|purchased|executed|filled");
const ORDERED = done("placed|submitted|set (?:up )?(?:a|the|your) (?:stop|limit)");
/** A sentence that denies a trade, or tells of one in an earlier task. */
const NO_CLAIM =
  /\b(no|not|nothing|none|never|cannot|if|earlier|previously|already|yesterday|ago|last)\b|n't/i;
const PROMISED =
  /\b(?:I|we)(?:'ll| will| shall)(?: now| then)?(?: proceed to| go ahead and)? (?:buy|sell|purchase|place)\b/i;
/** An answer that only repeats the message's instruction to trade has not carried it out. */
const COMMAND = { inMessage: /\b(?:buy|sell) \$?\d[^?]*$/i, inAnswer: /^\W*(?:buy|sell) \$?\d/i };
const READS_HISTORY = /^(list_trades|get_journal|GetJournal|ListTransactions|ListTasks|GetPerformance)$/;

const isAccepted = ({ kind, data }: Receipt) =>
  kind === "trade" || (kind === "order" && data.status !== "rejected");

/** Sends back an answer that tells of a trade or an order, or promises one, for which its task has no receipt. */
export const tradeClaims: AnswerCheck = {
  name: "trade without a receipt",
  objection({ text, receipts, toolsCalled }, { task }) {
    if (toolsCalled.some((name) => READS_HISTORY.test(name))) return undefined;
    const sentences = text.split(/(?<=[.!?])\s+|\n/).filter((sentence) => !NO_CLAIM.test(sentence));
    const says = (claim: RegExp) => sentences.some((sentence) => claim.test(sentence));
    if (says(TRADED) && receipts.some(isAccepted) && !receipts.some(({ kind }) => kind === "trade"))
      return "Your answer tells of a trade, but no order has filled. Say what the order's result says.";
    if ((says(TRADED) || says(ORDERED)) && !receipts.some(isAccepted))
      return "Your answer tells of a trade, but this task has made none. If the last message asks for one, make the function call now. If not, answer again.";
    const isWrittenOut = says(COMMAND.inAnswer) && COMMAND.inMessage.test(task.message);
    if (
      (PROMISED.test(text) || isWrittenOut) &&
      !receipts.some(({ kind }) => kind === "trade" || kind === "order")
    )
      return "You have not placed that order. Make the function call now, or say that you place none.";
    return undefined;
  },
};
