// The desk's CEO, Researcher and Trader on the Agents SDK. They hand off to each other, which is its shortest way
// to delegate. Nothing is stored or checked, and the account is a variable.
import { Agent, OpenAIResponsesModel, Runner, setTracingDisabled, tool } from "@openai/agents";
import { OpenAI } from "openai";
import { z } from "zod";
import type { WebStandIn } from "../../../functions/demo/web-stand-in.ts";
import { MODEL } from "../job.ts";
import { type Desk, HELD } from "./jobs.ts";

const PRICE = 200;

const plainTool = <Shape extends z.ZodRawShape>(
  name: string,
  description: string,
  shape: Shape,
  execute: (input: z.infer<z.ZodObject<Shape>>) => unknown,
) => tool({ name, description, parameters: z.object(shape), execute: execute as () => unknown });

export function agentsSdkDesk(modelUrl: string, { env }: WebStandIn): Desk {
  const newAccount = () => ({
    cash: 10_000,
    shares: { [HELD.symbol]: HELD.quantity },
    trades: [] as string[],
  });
  let account = newAccount();

  const getQuote = plainTool("get_quote", "Gives a price.", { symbol: z.string() }, ({ symbol }) => ({
    symbol,
    price: PRICE,
  }));
  const getHoldings = plainTool("get_holdings", "Gives the account.", {}, () => {
    const { cash, shares } = account;
    return {
      cash,
      shares,
      total_value: Object.values(shares).reduce((sum, held) => sum + held * PRICE, cash),
    };
  });
  const order = { symbol: z.string(), quantity: z.number(), rationale: z.string() };
  const trading = Object.entries({ buy: 1, sell: -1 }).map(([side, sign]) =>
    plainTool(`${side}_shares`, `Places an order to ${side}.`, order, ({ symbol, quantity }) => {
      account.cash -= sign * quantity * PRICE;
      account.shares[symbol] = (account.shares[symbol] ?? 0) + sign * quantity;
      account.trades.push(`${side} ${symbol}`);
      return { status: "filled", symbol, quantity, price: PRICE };
    }),
  );
  const search = plainTool("search_news", "Searches the news.", { query: z.string() }, async ({ query }) => {
    const headers = { "x-subscription-token": env.BRAVE_API_KEY! };
    return (
      await fetch(`${env.BRAVE_BASE_URL}/news/search?q=${encodeURIComponent(query)}`, { headers })
    ).text();
  });
  const fetchPage = plainTool("fetch_page", "Reads a page.", { url: z.string() }, async ({ url }) =>
    (await fetch(url)).text(),
  );

  setTracingDisabled(true);
  const model = new OpenAIResponsesModel(new OpenAI({ baseURL: modelUrl, apiKey: "bench" }), MODEL);
  const agent = (name: string, tools: Agent["tools"], handoffs: Agent[]) =>
    new Agent({ name, instructions: `You are the ${name}.`, model, tools, handoffs });
  const trader = agent("Trader", [getQuote, getHoldings, ...trading], []);
  const researcher = agent("Researcher", [search, fetchPage, getQuote], [trader]);
  const ceo = agent("CEO", [], [researcher, trader]);
  const runner = new Runner({ tracingDisabled: true, modelSettings: { store: false } });

  return {
    prepare: () => (account = newAccount()),
    async ask(message, onWord) {
      const run = await runner.run(ceo, message, { stream: true });
      for await (const _ of run.toTextStream()) onWord();
      await run.completed;
      return { answer: String(run.finalOutput), trades: account.trades };
    },
  };
}
