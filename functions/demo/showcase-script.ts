// The demo's model. It picks calls by the words of a message, and takes the routes that the desk's prompts ask for.
import { companyIn } from "./companies.ts";
import type { Script, ScriptedCall, Turn } from "./model-stand-in.ts";
import { LABEL } from "./model-stand-in.ts";
import { answerFrom, outputOf } from "./showcase-answers.ts";

/** The calls of each reply in turn. A step that needs an earlier result is undefined until that has come. */
type Plan = (ScriptedCall[] | undefined)[];

const BACKTEST_YEARS = 5;
const PLANS: Record<string, (turn: Turn) => Plan> = {
  CEO: ceo,
  Trader: trader,
  Researcher: researcher,
  Skeptic: skeptic,
};

export const showcaseScript: Script = (turn) => {
  let made = 0;
  for (const calls of PLANS[turn.agent]?.(turn) ?? []) {
    if (calls && made === turn.results.length) return calls;
    made += calls?.length ?? 0;
  }
  return `${LABEL} ${answerFrom(turn)}`;
};

function ceo({ message }: Turn): Plan {
  const symbol = companyIn(message);
  const says = (words: RegExp) => words.test(message);
  const ask = (recipient: string, text: string, allow = {}): ScriptedCall => [
    "SendMessage",
    { recipient, message: text, allow, wait: true },
  ];
  const news = ask("Researcher", `Is the latest news on ${symbol} good?`);
  const targets = [...message.matchAll(/([\d.]+)% (?:in )?([\w-]+)/g)].map(([, percent, name = ""]) => ({
    symbol: companyIn(name),
    weight: Number(percent) / 100,
  }));
  const order = orderIn(message);
  const to = new Date().getUTCFullYear() - 1;

  if (targets.length && says(/backtest/i))
    return [[["Backtest", { targets, from: to - BACKTEST_YEARS + 1, to, rebalance: "quarterly" }]]];
  if (targets.length && says(/rebalance/i))
    return [[["Rebalance", { targets, rationale: reasonIn(message) }]]];
  if (says(/(tell me (if|when)|alert).*\d/i)) return [[["SetAlert", { symbol, ...conditionIn(message) }]]];
  if (order && says(/\bdecide\b/i))
    return [[ask("Trader", message, { [order.side]: order.amount ?? "any", symbols: [symbol] })]];
  if (order) return [says(/research|news/i) ? [news] : undefined, [["PlaceOrder", order]]];
  if (says(/decisions|journal/i)) return [[["GetJournal"]]];
  if (says(/against|risks/i))
    return [[["GetCompany", { symbol }], ask("Skeptic", `Make the case against ${symbol}.`)]];
  if (says(/revenue|earnings|finances/i)) return [[["GetCompany", { symbol }]]];
  if (says(/hold|account|balance/i)) return [[["GetAccount"]]];
  return says(/news|research/i) ? [[news]] : [];
}

/** Given a choice, it hears both sides, and buys unless the Skeptic found that sales are falling. */
function trader({ message, results }: Turn): Plan {
  const order = orderIn(message);
  if (!order) return [[["get_holdings"]]];
  const { side, ...terms } = order;
  const bothSides: ScriptedCall[] = [
    ["researcher", { message: `Is the latest news on ${order.symbol} good?` }],
    ["skeptic", { message: `Make the case against ${order.symbol}.` }],
  ];
  const isPutOff = side === "buy" && results.some(({ output }) => output.includes("Sales fell"));
  return [bothSides, isPutOff ? undefined : [[`${side}_shares`, terms]]];
}

function researcher(turn: Turn): Plan {
  const subject = companyIn(turn.message);
  const note: ScriptedCall[] = [["save_note", { subject, text: `${LABEL} ${answerFrom(turn)}` }]];
  return [[["search_news", { query: `${subject} latest news`, read: true }]], note];
}

function skeptic(turn: Turn): Plan {
  const [company] = outputOf<{ filings?: { url: string }[] }[]>(turn.results[0]) ?? [];
  const url = company?.filings?.[0]?.url;
  return [
    [["get_company", { symbols: [companyIn(turn.message)] }]],
    url ? [["fetch_page", { url, query: "risk factors" }]] : undefined,
  ];
}

function orderIn(message: string) {
  const [, side, dollars, size] = /\b(buy|sell) (\$)?(\d*\.?\d+)/i.exec(message) ?? [];
  if (!side) return undefined;
  const [amount, quantity] = dollars ? [size, undefined] : [undefined, size];
  return {
    side: side.toLowerCase(),
    symbol: companyIn(message),
    amount,
    quantity,
    rationale: reasonIn(message),
  };
}

/** "Buy 3 Apple because it is cheap" keeps its reason as the trade's rationale. */
function reasonIn(message: string): string {
  const usual = /news/i.test(message) ? "the Researcher found good news." : "the user asked for it.";
  const reason = /\bbecause (.+)/i.exec(message)?.[1] ?? usual;
  return `${LABEL} ${reason.charAt(0).toUpperCase()}${reason.slice(1)}`;
}

function conditionIn(message: string) {
  const [, number, percent] = /(\d*\.?\d+)(%)?/.exec(message.replaceAll(",", "")) ?? [];
  const falls = /fall|drop|below/i.test(message);
  if (percent) return { change_percent: number, direction: falls ? "down" : "up" };
  return { [falls ? "below" : "above"]: number };
}
