// An order that hangs on a condition, as in "buy if the news is good", must be neither hurried nor forgotten.
import {
  type Answer,
  type AnswerCheck,
  BullpenError,
  isSourceReceipt,
  type TaskContext,
  type ToolCall,
} from "../../../lib.ts";
import { isOrderReceipt } from "./receipts.ts";
import { COMMAND } from "./trade-claims.ts";
import { sentencesOf } from "./trade-clauses.ts";

const TRADES = /^(buy_shares|sell_shares|rebalance|change_order|PlaceOrder|Rebalance|ChangeOrder)$/;
const SETS_A_CONDITION = /\b(?:if|unless|provided|depending|as long as|only when)\b/i;

/** A model may ask for research and order in one breath, and so order whatever the research finds. */
export function holdConditionalOrder({ name, isBesideQuestion }: ToolCall, { task }: TaskContext): void {
  if (!isBesideQuestion || !TRADES.test(name) || !SETS_A_CONDITION.test(task.message)) return;
  throw new BullpenError(
    "call_refused",
    "Not placed, because you had not yet read the other agent's answer. If that meets the message's condition, order again. If not, say why you place no order.",
  );
}

const NO_VERDICT = "news without a verdict";
const ASKS_AN_AGENT = /^(researcher|SendMessage)$/;
const GOOD = "(?:good|positive|favou?rable|encouraging|promising|strong|bullish)";
const IS_GOOD = String.raw`\b(?:is|are|was|looks?|seems?|sounds?) ${GOOD}\b`;
const WANTS_GOOD_NEWS = new RegExp(String.raw`\b(?:if|provided|as long as)\b[^.,]{0,40}${IS_GOOD}`, "i");
const GOOD_NEWS = new RegExp(String.raw`(?<!\b(?:if|whether|unless)\b[^.]{0,80})\bnews ${IS_GOOD}`, "i");
const WHOSE_NEWS = /(?<=\bnews) (?:on|about|for|from)(?: [A-Z(][\w&()'-]*){1,5}/g;
const ONLY_BAD_NEWS = /^\W*(?:the|this) news is (?:bad|negative|not good)\W*$/i;
const HAS_DOUBT = /\b(?:no|not|never|mixed|but|however)\b|n't/i;
const DECLINES =
  /(?:\b(?:no|not|none|nothing|cannot)\b|n't)[^.]{0,40}\b(?:order|buy|bought|purchas|sell|sold|trade|place|condition|me?et|good|positive)|\b(?:bad|negative|unmet)\b/i;

const declines = (text: string) =>
  sentencesOf(text).some((sentence) => !/^\W*if\b/i.test(sentence) && DECLINES.test(sentence));

/** A small model takes an order that was held back for one whose condition failed, so that is not yet its verdict. */
function isLeftOpen(
  { text, receipts, toolsCalled, sentBackBy }: Answer,
  { task: { message } }: TaskContext,
): boolean {
  if (!COMMAND.inMessage.test(message) || !WANTS_GOOD_NEWS.test(message) || receipts.some(isOrderReceipt))
    return false;
  const wasHeld = toolsCalled.some((name) => TRADES.test(name)) && !sentBackBy.includes(NO_VERDICT);
  return wasHeld || !declines(text);
}

const findsItGood = (text: string) => GOOD_NEWS.test(text.replace(WHOSE_NEWS, ""));

const hasRead = ({ receipts }: Answer) => receipts.some(isSourceReceipt);

/**
 * Told to trade on good news, a small model tells the news and stops. Urged to order, it does so after bad news
 * too. So it is first asked for its verdict in neutral words, and is told to order only after its own yes.
 * A bare no would leave the user without the news, so that goes back too.
 */
export const conditionChecks: AnswerCheck[] = [
  {
    name: "news not read",
    objection: (answer, context) =>
      isLeftOpen(answer, context) &&
      !answer.toolsCalled.some((name) => ASKS_AN_AGENT.test(name)) &&
      !hasRead(answer)
        ? "You have not checked the message's condition. Ask the Researcher now. Reply with only the function call."
        : undefined,
  },
  {
    name: NO_VERDICT,
    objection: (answer, context) =>
      isLeftOpen(answer, context) && hasRead(answer) && !findsItGood(answer.text)
        ? "Say in one sentence whether this news is good or bad."
        : undefined,
  },
  {
    name: "good news without an order",
    objection: (answer, context) =>
      isLeftOpen(answer, context) &&
      hasRead(answer) &&
      findsItGood(answer.text) &&
      !HAS_DOUBT.test(answer.text) &&
      !declines(answer.text)
        ? "Then place the order. Reply with only the function call."
        : undefined,
  },
  {
    name: "verdict without its reasons",
    objection: ({ text, receipts, sentBackBy }) =>
      sentBackBy.includes(NO_VERDICT) && !receipts.some(isOrderReceipt) && ONLY_BAD_NEWS.test(text)
        ? "Then you place no order. Say so, with the main facts of the news."
        : undefined,
  },
];
