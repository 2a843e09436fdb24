// Four requests, and the shortest route through each side's own tools. A script reads every price, address and
// piece of news from the request in front of it, and fails if that is not there.
import type { ScriptedCall, ScriptedReply, Turn } from "../../../functions/demo/model-stand-in.ts";

/** Each model call in turn: the agent that must be asked, and its reply. */
export type Route = [agent: string, reply: (turn: Turn) => ScriptedReply][];
export type Side = "Bullpen" | "Agents SDK";
export type Job = Record<Side, Route> & {
  message: string;
  /** The sides and symbols of the trades that must have filled by the end. */
  trades: string[];
};

/** What both accounts hold before each job, beside their cash. */
export const HELD = { symbol: "AAPL", quantity: 3 };
const WEIGHTS = { MSFT: 0.5, NVDA: 0.3 };

/** The last match in the request's messages and results. */
function read({ request }: Turn, pattern: RegExp): string {
  const texts = request.input.map(({ content, output }) => JSON.stringify(output ?? content ?? ""));
  const text = texts.join("\n").replaceAll(/\\+"/g, '"');
  const found = [...text.matchAll(new RegExp(pattern, "g"))].at(-1)?.[1];
  if (found === undefined) throw new Error(`The request does not hold ${pattern}: ${text}`);
  return found;
}

const calling = (name: string, args?: object) => (): ScriptedCall[] => [[name, args]];
const handoff = (agent: string) => calling(`transfer_to_${agent}`);

/** A search's snippet lacks this sentence, so each side has to read the page. */
const news = (turn: Turn) => read(turn, /(Margins in the retail business widened)/);
const link = (turn: Turn) => read(turn, /(http:[^"\s]+amazon-cloud)/);
const findings = (turn: Turn) => `The news is good. ${news(turn)}. Source: ${link(turn)}`;
const quoted = (price: string) => `MSFT is at $${price}. Prices are simulated.`;
const bought = (symbol: string) => (turn: Turn) =>
  `I bought 3 shares of ${symbol} at $${read(turn, /"price":"?([\d.]+)/)}. Prices are simulated.`;
const boughtOnNews = (turn: Turn) => `${bought("AMZN")(turn)} ${findings(turn)}`;
const rebalanced = (turn: Turn) =>
  `The orders were ${read(turn, /"status":"(filled)"/)}: I sold AAPL, and bought MSFT and NVDA. Prices are simulated.`;

const order = (symbol: string) => ({ symbol, quantity: 3, rationale: "Asked for" });
const placeOrder = (symbol: string, whole_request: boolean) =>
  calling("PlaceOrder", { side: "buy", ...order(symbol), whole_request });

/** All the orders go in one reply, with the sale first. */
function sizedOrders(turn: Turn): ScriptedCall[] {
  const total = Number(read(turn, /"total_value":([\d.]+)/));
  const sale = { ...order(HELD.symbol), quantity: Number(read(turn, /"AAPL":([\d.]+)/)) };
  const buys = Object.entries(WEIGHTS).map(([symbol, weight]): ScriptedCall => {
    const price = Number(read(turn, new RegExp(`"symbol":"${symbol}","price":([\\d.]+)`)));
    return ["buy_shares", { ...order(symbol), quantity: (total * weight) / price }];
  });
  return [["sell_shares", sale], ...buys];
}

export const JOBS: Record<string, Job> = {
  "a quote": {
    message: "What is MSFT trading at?",
    trades: [],
    Bullpen: [["CEO", (turn) => quoted(read(turn, /Prices now: MSFT[^$]*\$(\d+\.\d+)/))]],
    "Agents SDK": [
      ["CEO", handoff("Researcher")],
      ["Researcher", calling("get_quote", { symbol: "MSFT" })],
      ["Researcher", (turn) => quoted(read(turn, /"price":([\d.]+)/))],
    ],
  },
  "a buy": {
    message: "Buy 3 shares of MSFT.",
    trades: ["buy MSFT"],
    Bullpen: [["CEO", placeOrder("MSFT", true)]],
    "Agents SDK": [
      ["CEO", handoff("Trader")],
      ["Trader", calling("buy_shares", order("MSFT"))],
      ["Trader", bought("MSFT")],
    ],
  },
  "research and a buy": {
    message: "Research Amazon, and buy 3 shares of AMZN if the news is good.",
    trades: ["buy AMZN"],
    Bullpen: [
      [
        "CEO",
        calling("SendMessage", {
          recipient: "Researcher",
          message: "Is the news on Amazon good?",
          search: "Amazon",
          wait: true,
        }),
      ],
      ["Researcher", findings],
      ["CEO", (turn) => news(turn) && placeOrder("AMZN", false)()],
      ["CEO", boughtOnNews],
    ],
    "Agents SDK": [
      ["CEO", handoff("Researcher")],
      ["Researcher", calling("search_news", { query: "Amazon" })],
      ["Researcher", (turn) => [["fetch_page", { url: link(turn) }]]],
      ["Researcher", (turn) => news(turn) && handoff("Trader")()],
      ["Trader", calling("buy_shares", order("AMZN"))],
      ["Trader", boughtOnNews],
    ],
  },
  "a rebalance": {
    message: "Rebalance to 50% MSFT and 30% NVDA, with the rest in cash.",
    trades: ["buy MSFT", "buy NVDA", "sell AAPL"],
    Bullpen: [
      [
        "CEO",
        calling("Rebalance", {
          targets: Object.entries(WEIGHTS).map(([symbol, weight]) => ({ symbol, weight })),
          rationale: "Asked for",
          whole_request: true,
        }),
      ],
    ],
    "Agents SDK": [
      ["CEO", handoff("Trader")],
      [
        "Trader",
        () => [
          ["get_holdings"],
          ...Object.keys(WEIGHTS).map((symbol): ScriptedCall => ["get_quote", { symbol }]),
        ],
      ],
      ["Trader", sizedOrders],
      ["Trader", rebalanced],
    ],
  },
};

/** One side's way to run a job. `prepare` is not timed. */
export interface Desk {
  prepare(): Promise<unknown> | unknown;
  ask(message: string, onWord: () => void): Promise<{ answer: string; trades: string[] }>;
}
