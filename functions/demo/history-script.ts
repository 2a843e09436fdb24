// The desk's scripted model, with answers that are fit for people to read.
import type { AccountView, OrderView, TradeView } from "../plugins/trading/index.ts";
import { deskScript } from "./desk-script.ts";
import type { Script, ScriptedCall, Turn } from "./model-stand-in.ts";

const LABEL = "[stand-in model]";

export const showcaseScript: Script = async (turn) => {
  const reply = await deskScript(turn);
  if (Array.isArray(reply)) return reply.map((call) => withStatedReason(call, turn.message));
  if (typeof reply !== "string" || turn.agent === "CEO") return reply;
  return turn.agent === "Trader" ? `${LABEL} ${tradersAnswer(turn)}` : noteThenAnswer(turn, reply);
};

/** "Buy 3 Apple because it is cheap" keeps its reason as the trade's rationale. */
function withStatedReason([name, args]: ScriptedCall, message: string): ScriptedCall {
  const reason = /\bbecause (.+)/i.exec(message)?.[1];
  if (!reason || !name.endsWith("_shares") || typeof args !== "object") return [name, args];
  return [name, { ...args, rationale: `${LABEL} ${reason.charAt(0).toUpperCase()}${reason.slice(1)}` }];
}

function noteThenAnswer({ results }: Turn, answer: string): ScriptedCall[] | string {
  const subject = /The news on (\S+)/.exec(answer)?.[1];
  return subject && results.at(-1)?.name !== "save_note"
    ? [["save_note", { subject, text: answer }]]
    : answer;
}

function tradersAnswer({ results }: Turn): string {
  const findings = results.find(({ name }) => name === "researcher")?.output.replace(`${LABEL} `, "");
  const { name, output } = results.at(-1) ?? { name: "", output: "" };
  // A tool that failed answers in words.
  if (!output.startsWith("{")) return output;
  const result = JSON.parse(output);
  return [findings, name === "get_holdings" ? holdingsTable(result) : orderSentence(result)]
    .filter(Boolean)
    .join("\n\n");
}

function orderSentence(order: OrderView & Partial<TradeView>): string {
  const { status, side, quantity, symbol, total, reason } = order;
  if (status === "filled")
    return `I ${side === "buy" ? "bought" : "sold"} **${quantity} ${symbol}** for $${total}.`;
  if (status === "rejected") return `The order was rejected. ${reason}`;
  return `The order to ${side} ${symbol} is ${status.replace("_", " ")}.`;
}

function holdingsTable({ holdings }: Pick<AccountView, "holdings">): string {
  if (holdings.length === 0) return "The account holds only cash.";
  const rows = holdings.map(
    ({ symbol, quantity, price, value }) => `| ${symbol} | ${quantity} | $${price} | $${value} |`,
  );
  return [
    "The account holds:",
    "",
    "| Symbol | Quantity | Price | Value |",
    "|---|--:|--:|--:|",
    ...rows,
  ].join("\n");
}
