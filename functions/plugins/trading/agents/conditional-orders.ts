// An order that hangs on a condition, as in "buy if the news is good", must be neither hurried nor forgotten.
import {
  type Answer,
  type AnswerCheck,
  BullpenError,
  type TaskContext,
  type ToolCall,
} from "../../../lib.ts";
import { COMMAND } from "./trade-claims.ts";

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

const DECLINES = /\b(?:no|not|none|nothing|never|cannot|bad|negative|mixed|unmet|but|however)\b|n't/i;
const AFFIRMS =
  /(?<!\b(?:if|whether|unless)\b[^.]{0,80})\b(?:news (?:is|was) (?:good|positive)|condition (?:is|was|has been) met|meets the \S* ?condition)\b/i;

const isLeftOpen = ({ text, receipts }: Answer, { task: { message } }: TaskContext) =>
  COMMAND.inMessage.test(message) &&
  SETS_A_CONDITION.test(message) &&
  !receipts.some(({ kind }) => kind === "trade" || kind === "order") &&
  !DECLINES.test(text);

/**
 * A small model tells the news and stops. Urged to order, it does so after bad news too. So it is first asked
 * for its verdict in neutral words, and is told to order only after its own yes.
 */
export const conditionChecks: AnswerCheck[] = [
  {
    name: "condition without a verdict",
    objection(answer, context) {
      if (!isLeftOpen(answer, context) || AFFIRMS.test(answer.text)) return undefined;
      return answer.receipts.some(({ kind }) => kind === "source")
        ? "Say whether the news meets the message's condition, and why."
        : "Say whether the message's condition is met. If it is about news, first ask the Researcher, with a function call.";
    },
  },
  {
    name: "condition met without an order",
    objection: (answer, context) =>
      isLeftOpen(answer, context) &&
      AFFIRMS.test(answer.text) &&
      answer.receipts.some(({ kind }) => kind === "source")
        ? "Then place the order. Reply with only the function call."
        : undefined,
  },
];
