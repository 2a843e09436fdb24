// Plays the desk's three agents by fixed rules. It understands a few companies and plain orders.
import { companyIn } from "../../functions/demo/companies.ts";
import {
  LABEL,
  type Script,
  type ScriptedCall,
  type ScriptedReply,
  type Turn,
} from "../../functions/demo/model-stand-in.ts";

export const deskScript: Script = (turn) => {
  const reply = turn.agent === "CEO" ? ceo(turn) : turn.agent === "Trader" ? trader(turn) : researcher(turn);
  return typeof reply === "string" && !reply.startsWith(LABEL) ? `${LABEL} ${reply}` : reply;
};

function ceo({ message, results }: Turn): ScriptedReply {
  const recipient = /buy|sell|hold|account|balance/i.test(message) ? "Trader" : "Researcher";
  if (results.length === 0) return [["SendMessage", { recipient, message }]];
  if (results.length === 1) return [["GetResponse", { recipient }]];
  const { response, error } = JSON.parse(results[1]?.output ?? "{}");
  return response ?? `The ${recipient} could not finish: ${error?.message ?? "it was stopped."}`;
}

function researcher({ message, results }: Turn): ScriptedReply {
  const symbol = companyIn(message);
  const url = /https?:\/\/[^\s"\\]+/.exec(results[0]?.output ?? "")?.[0];
  if (results.length === 0) {
    return [
      ["search_news", { query: `${symbol} latest news` }],
      ["search_web", { query: `${symbol} earnings outlook` }],
    ];
  }
  if (!url) return `The search gave me nothing to read about ${symbol}.`;
  if (results.length === 2) return [["fetch_page", { url }]];
  return `The news on ${symbol} is good: sales and margins both rose ([source](${url})).`;
}

function trader({ message, results }: Turn): ScriptedReply {
  const symbol = companyIn(message);
  const [, side, dollars, size] = /\b(buy|sell) (\$)?(-?[\d.]+)/i.exec(message) ?? [];
  const researched = /research|news/i.test(message);
  const order = {
    symbol,
    [dollars ? "amount" : "quantity"]: Number(size),
    rationale: researched ? "The Researcher found good news." : "The user asked for it.",
  };
  const plan: ScriptedCall[] = side
    ? [
        ...(researched
          ? [["researcher", { message: `Is the latest news on ${symbol} good?` }] as ScriptedCall]
          : []),
        ["get_quote", { symbol }],
        [`${side.toLowerCase()}_shares`, order],
      ]
    : [["get_holdings"]];
  const next = plan[results.length];
  if (next) return [next];
  const findings = researched && side ? `${results[0]?.output} ` : "";
  return `${findings}${side ? "The order's result" : "The account holds"}: ${results.at(-1)?.output}`;
}
