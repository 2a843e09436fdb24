// The reference job: the Trader consults the Researcher, who searches twice in parallel and reads a
// page; then it gets a quote, buys and answers. That is 7 model calls and 6 tool calls.
import { z } from "zod";

const filler = (length: number) =>
  "Sales rose in the quarter, and analysts expect margins to widen. ".repeat(length / 64).slice(0, length);
const SEARCH_RESULT = filler(2048);
const PAGE = filler(8192);

export const MODEL = "gpt-6-luna";
export const MESSAGE = "Research Amazon and buy if the news is good.";
export const ANSWER = "I bought AMZN, because the news is good.";

export const TRADER = {
  name: "Trader",
  instructions: "You are the Trader. Consult the researcher, then trade.",
};
export const RESEARCHER = {
  name: "Researcher",
  description: "Researches a company.",
  instructions: "You are the Researcher. Search, read, and answer with sources.",
  input: z.object({ message: z.string() }),
};

/** Tools that answer from constants, the same for every contestant. */
export interface ConstantTool {
  name: string;
  description: string;
  input: z.ZodObject;
  result: string;
}

export const RESEARCH_TOOLS: ConstantTool[] = [
  {
    name: "search_web",
    description: "Searches the web.",
    input: z.object({ query: z.string() }),
    result: SEARCH_RESULT,
  },
  { name: "fetch_page", description: "Reads a page.", input: z.object({ url: z.string() }), result: PAGE },
];
export const QUOTE: ConstantTool = {
  name: "get_quote",
  description: "Gives a price.",
  input: z.object({ symbol: z.string() }),
  result: '{"symbol":"AMZN","price":"200.00"}',
};
export const BUY: ConstantTool = {
  name: "buy_shares",
  description: "Buys shares.",
  input: z.object({ symbol: z.string(), quantity: z.number(), rationale: z.string() }),
  result: '{"status":"filled"}',
};

export interface Setting {
  modelUrl: string;
  /** For the contestant's database. */
  folder: string;
  /** For a contestant that needs PostgreSQL. */
  databaseUrl: string;
  fetch: typeof fetch;
}

/** Sets a contestant up, and gives the function that runs the job on a thread and returns the answer. */
export type Contestant = (setting: Setting) => Promise<(thread: string) => Promise<unknown>>;
