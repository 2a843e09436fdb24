import { defineAgency, defineAgent, defineTool, report } from "../../functions/lib.ts";
import { accountBrief, accountTools, marketTools, trading } from "../../functions/toolkit.ts";
import { BUY, type ConstantTool, QUOTE, RESEARCH_TOOLS, RESEARCHER, TRADER } from "./job.ts";

const reading = ({ result, ...tool }: ConstantTool) => defineTool({ ...tool, run: () => result });

const { result: filled, ...buyTool } = BUY;

/** A writing tool, so that its step is committed before it and its receipt is synced to disk. */
const buy = defineTool({
  ...buyTool,
  prepare: (_, { key }) => ({
    commit: () => report(filled, { receipts: [{ kind: "fill", id: key, data: {} }] }),
  }),
});

/** The job's two agents, with constant tools or with the desk's real market and ledger. */
export function benchAgency(ledger: "constant" | "real") {
  const isReal = ledger === "real";
  const { input: _, ...described } = RESEARCHER;
  const researcher = defineAgent({ ...described, tools: RESEARCH_TOOLS.map(reading) });
  const trader = defineAgent({
    ...TRADER,
    description: "Trades.",
    ...(isReal
      ? { tools: [...marketTools, ...accountTools], brief: accountBrief }
      : { tools: [reading(QUOTE), buy] }),
  });
  return defineAgency({
    ...(isReal && trading),
    name: "Bench",
    agents: [trader, researcher],
    links: [[trader, "tool", researcher]],
  });
}

/** The limits are raised, and every one is still checked. */
export const benchEnv = (modelUrl: string, folder: string) => ({
  OPENAI_API_KEY: "bench",
  OPENAI_BASE_URL: modelUrl,
  BULLPEN_DATA: folder,
  BULLPEN_MARKET: "simulated",
  BULLPEN_TOKEN: "bench-operator",
  BULLPEN_DOLLARS_PER_DAY: "100000",
  BULLPEN_REQUESTS_PER_MINUTE: "10000000",
  PORT: "0",
});
