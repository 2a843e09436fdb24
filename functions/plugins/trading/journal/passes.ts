// A pass is a decision not to trade: a task was asked to weigh an order, was free to place it, and did not. Code
// sees that as the task ends, so it costs no model call. The reason is the task's answer, which stays with the task.
import { type CommitContext, derivedId, isUnsettled, type Task } from "../../../lib.ts";
import { saysNothing } from "../../notify/index.ts";
import { accountsService } from "../accounts/service.ts";
import { namedSymbols } from "../agents/brief.ts";
import { type Mandate, whyNoOrder } from "../agents/mandate.ts";
import { isOrderReceipt } from "../agents/receipts.ts";
import { accountRecords, type Order } from "../ledger/records.ts";
import { passRecords } from "./records.ts";

const LEAVES_A_CHOICE = /\b(?:if|unless|whether|provided|depending|as long as|only when|consider|decide)\b/i;
/** After these words, it is forbidden, a noun as in "a strong buy", or what others do as in "insiders are selling". */
const NOT_AN_ORDER = String.raw`(?:n['’]t|\b(?:not|never|an?|the|strong|best|is|are|was|were|been|keeps?|insiders?)) `;
const SIDES = new RegExp(
  String.raw`(?<!${NOT_AN_ORDER})\b(buy|sell)(?:ing)?\b(?!-| ratings?\b| signals?\b)`,
  "gi",
);
/** "Buy or sell KO" does not say which order was left out. */
const EITHER_SIDE = /\b(?:buy|sell)(?:ing)?(?:,| or| and|, or)(?: hold,? or)? (?:buy|sell)/i;
const CLAUSE_END = /[;!\n]|\.\s|\b(?:if|unless|when|provided|depending|as long as|because|with|instead)\b/i;

type Weighed = Pick<Order, "side" | "symbol">;

/**
 * The orders that a message leaves to an agent's judgement. Each is for the symbols that follow its verb, or else
 * for the only one before it, as in "Look into KO, and buy some if the news is good". A question leaves none.
 */
export function ordersWeighedIn(message: string): Weighed[] {
  if (message.includes("?") || EITHER_SIDE.test(message) || !LEAVES_A_CHOICE.test(message)) return [];
  const verbs = [...message.matchAll(SIDES)];
  const found = verbs.flatMap(({ 1: verb = "", index }, position) => {
    const [clause = ""] = message.slice(index, verbs[position + 1]?.index).split(CLAUSE_END, 1);
    const [after, before] = [namedSymbols(clause), namedSymbols(message.slice(0, index))];
    const symbols = after.length || before.length > 1 ? after : before;
    return symbols.map((symbol) => ({ side: verb.toLowerCase() as Order["side"], symbol }));
  });
  return found.filter((one) => found.every(({ side, symbol }) => symbol !== one.symbol || side === one.side));
}

/** `canTrade` says whether an agent has a tool to place orders with. */
export async function recordPasses(task: Task, context: CommitContext, canTrade: (agent: string) => boolean) {
  const { tx, use, clock } = context;
  const { owner, scope, work } = task;
  const weighed = canTrade(work.agent) ? ordersWeighedIn(task.message) : [];
  const mandate = task.authority as Mandate | null;
  const ordered = work.receipts.filter(isOrderReceipt);
  for (const order of weighed) {
    // A task and the one that it hands the same choice to make one decision.
    const id = derivedId("pass", mandate?.treeId ?? task.id, order.symbol);
    const isRecorded = (await tx.get(passRecords, id)) !== undefined;
    if (ordered.some(({ data }) => data.symbol === order.symbol)) {
      if (isRecorded) tx.delete(passRecords, id);
    } else if (!isRecorded && isConsidered(task) && !(mandate && whyNoOrder(mandate, order))) {
      const accounts = use(accountsService);
      const account = await accounts.load({ owner, scope }, tx);
      if (!account.hasPasses) tx.put(accountRecords, { ...account, hasPasses: true });
      tx.put(passRecords, {
        ...order,
        id,
        owner,
        accountId: account.id,
        start: account.start.sequence,
        market: accounts.market.kind,
        time: accounts.market.now(),
        recordedAt: clock.now(),
        taskId: task.id,
      });
    }
  }
}

/** A task whose research failed or is still under way has not judged anything, and a silent one gives no reason. */
function isConsidered(task: Task): boolean {
  const partsEnded = task.work.children.every(
    (child) => child.collected === "completed" && !isUnsettled(child),
  );
  return task.status === "completed" && partsEnded && !saysNothing(task);
}
