import { defineAgency, defineAgent, defineTool, z } from "../../../functions/lib.ts";
import { marketTools } from "../../../functions/plugins/market/tools.ts";
import { accountBrief, accountTools, trading } from "../../../functions/plugins/trading/index.ts";

export const OUTSIDE_URL = "http://127.0.0.1/outside";

const callOutside = defineTool({
  name: "call_outside",
  description: "Changes something in a service that cannot recognise a repeat.",
  input: z.object({ label: z.string() }),
  unrepeatable: true,
  run: async ({ label }, { fetch, signal }) =>
    (await fetch(OUTSIDE_URL, { method: "POST", body: label, signal })).text(),
});

/** Its approval is all that keeps it from running twice. */
const payOutside = defineTool({ ...callOutside, name: "pay_outside", unrepeatable: false, approval: true });

const TOOLS_USED = ["get_quote", "buy_shares", "rebalance"];
const tools = [
  ...[...marketTools, ...accountTools].filter(({ name }) => TOOLS_USED.includes(name)),
  callOutside,
  payOutside,
];
const about = (name: string) => ({ name, description: `The ${name}.`, instructions: `You are the ${name}.` });

/** The desk's own trading tools and actions, on a chart with every kind of link. */
export const agency = defineAgency({
  ...trading,
  name: "Simulation",
  agents: [
    defineAgent(about("CEO")),
    defineAgent({ ...about("Trader"), tools, brief: accountBrief }),
    defineAgent({ ...about("Deputy"), tools }),
    defineAgent({ ...about("Broker"), tools }),
  ],
  links: [
    ["CEO", "message", "Trader"],
    ["Trader", "tool", "Broker"],
    ["Trader", "message", "Broker"],
    ["Trader", "handoff", "Deputy"],
    ["Deputy", "tool", "Broker"],
  ],
});
