// A mandate is what a task may do to an account. It comes from the caller, and delegation can only narrow it.
import { BullpenError, withoutNulls, z } from "../../../lib.ts";
import { decimal, toSymbol } from "../../market/index.ts";
import { budgetInput, symbolInput } from "../inputs.ts";
import type { Order } from "../ledger/records.ts";

const MAX_SYMBOLS = 200;
const MAX_NAMED_SIZES = 200;

/** Strict, because a misspelt `symbols` must not allow every symbol. */
const allowFields = z
  .strictObject({
    buy: budgetInput.optional().describe('The most dollars to spend in all, or "any".'),
    sell: budgetInput.optional().describe('The most dollars to sell in all, or "any".'),
    symbols: z.array(symbolInput).max(MAX_SYMBOLS).optional().describe("Only these tickers."),
    change_strategy: z.boolean().optional().describe("True if the user asks for a new strategy."),
  })
  .describe(
    'What the user\'s words allow; nothing else can happen. A question: {}. "Buy $250 of KO if the news is good": ' +
      '{"buy": "250", "symbols": ["KO"]}. "Sell my KO": {"sell": "any", "symbols": ["KO"]}.',
  );

export const allowInput = z.preprocess(withoutNulls, allowFields);
export type Allow = z.output<typeof allowInput>;

export interface Mandate {
  /** The id of the top task. It and all the tasks under it share one record of their orders. */
  treeId: string;
  /** Each `allow` on the way down to this task, with the task that got it. An order must pass them all. */
  grants: { taskId: string; allow: Allow }[];
  /** The order sizes in the user's message, such as "40" and "$45", or null if there is an `allow`. */
  namedSizes: string[] | null;
}

/** The task that is asking for a change. */
export interface Actor {
  taskId: string;
  mandate: Mandate;
  hasReadOutsideText: boolean;
}

/** The mandate of a new task. A sender who speaks for the user is trusted as the user would be. */
export function mandateFor(
  { id, message, allow }: { id: string; message: string; allow?: Allow | undefined },
  sender?: { mandate: Mandate; speaksForUser: boolean },
): Mandate {
  const own = allow ? [{ taskId: id, allow }] : [];
  if (sender && !sender.speaksForUser)
    return { ...sender.mandate, grants: [...sender.mandate.grants, ...own] };
  const treeId = sender?.mandate.treeId ?? id;
  if (allow) return { treeId, grants: own, namedSizes: null };
  // A size that the sender repeats from the user must not count twice.
  const inherited = sender?.mandate.namedSizes ?? [];
  return { treeId, grants: [], namedSizes: [...inherited, ...without(sizesIn(message), inherited)] };
}

/** The items less one occurrence of each of `taken`. */
export function without(items: readonly string[], taken: readonly string[]): string[] {
  const left = [...items];
  for (const item of taken) if (left.includes(item)) left.splice(left.indexOf(item), 1);
  return left;
}

/** The digits in links, dates and times are not order sizes. */
const NOT_SIZES = /https?:\/\/\S+|\d+(?:[-/:]\d+)+/gi;
const NUMBER = String.raw`(?:\d{1,3}(?:,\d{3})+|\d{1,15})(?:\.\d+)?|\.\d+`;
const SIZES = new RegExp(
  String.raw`(?<![\w.,€£¥-])(?<sign>(?:US)?\$ ?|USD ?)?(?<number>${NUMBER})(?<scale>k\b| thousand| million)?` +
    String.raw`(?<unit> ?(?:\$(?!\d)|USD\b|(?:US )?dollars?\b|bucks\b))?(?![\w€£¥]|[.,]\d|-[a-z]| ?(?:%|per ?cent|euros?\b|pounds?\b))`,
  "gi",
);
const SCALES: Record<string, number> = { k: 1e3, thousand: 1e3, million: 1e6 };

/** The numbers of shares and of dollars that stand in a text. A number is one or the other, never both. */
export function sizesIn(text: string): string[] {
  const found = [...text.replace(NOT_SIZES, " ").matchAll(SIZES)].slice(0, MAX_NAMED_SIZES);
  return found.map(({ groups: { sign, number = "0", scale = "", unit } = {} }) => {
    const value = decimal(number.replaceAll(",", "")).times(SCALES[scale.trim().toLowerCase()] ?? 1);
    return `${sign || unit ? "$" : ""}${value}`;
  });
}

const covers = ({ symbols }: Allow, symbol: string) =>
  symbols?.some((listed) => (toSymbol(listed) ?? listed) === symbol) ?? true;

const grantsSide = (allow: Allow, side: Order["side"]) => (allow[side] ?? "0") !== "0";

function inWords(allow: Allow): string {
  const sides = (["buy", "sell"] as const)
    .filter((side) => grantsSide(allow, side))
    .map((side) => (allow[side] === "any" ? side : `${side} up to $${allow[side]}`));
  const where = allow.symbols ? ` (${allow.symbols.join(", ") || "no symbol"} only)` : "";
  const acts = [sides.length && sides.join(" and ") + where, allow.change_strategy && "change the strategy"];
  return acts.filter(Boolean).join(", and ") || "read and answer";
}

/** What a task's `allow` lets it do, for its agent to read. */
export function describeMandate({ grants }: Mandate): string | undefined {
  return grants.map(({ allow }) => `This task may only ${inWords(allow)}.`).join(" ") || undefined;
}

function whyNot({ grants }: Mandate, passes: (allow: Allow) => boolean): string | undefined {
  const narrow = grants.find(({ allow }) => !passes(allow));
  return narrow && `The user's request allows this task only to ${inWords(narrow.allow)}. Do not try again.`;
}

export const whyNoOrder = (mandate: Mandate, { side, symbol }: Pick<Order, "side" | "symbol">) =>
  whyNot(mandate, (allow) => grantsSide(allow, side) && covers(allow, symbol));

/**
 * Guards changes that have no dollar size. A task with no `allow` may make them only until it has read
 * outside text, which may be steering it. It may always cancel and change its own orders.
 */
function refuseUnless(actor: Actor, what: string, passes: (allow: Allow) => boolean, isOwn = false): void {
  const isSteered = actor.mandate.namedSizes !== null && actor.hasReadOutsideText && !isOwn;
  const reason = isSteered
    ? `This task has read outside text, so it may not ${what}. The user can ask for that in a message of its own.`
    : whyNot(actor.mandate, passes);
  if (reason) throw new BullpenError("not_allowed", reason);
}

export function checkStrategyChange(actor: Actor): void {
  refuseUnless(actor, "change the strategy", (allow) => allow.change_strategy === true);
}

export function checkOrderChange(actor: Actor, order: Order): void {
  const trades = (allow: Allow) => grantsSide(allow, "buy") || grantsSide(allow, "sell");
  const passes = (allow: Allow) => trades(allow) && covers(allow, order.symbol);
  refuseUnless(
    actor,
    "cancel or change an order that it did not place",
    passes,
    order.taskId === actor.taskId,
  );
}
