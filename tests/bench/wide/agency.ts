// The desk, and a Clerk who has the builders' features that the desk does not use: knowledge and an approval.
import desk from "../../../functions/agencies/desk/agency.ts";
import { defineAgency, defineAgent, defineTool, z } from "../../../functions/lib.ts";

const refund = defineTool({
  name: "refund",
  description: "Refunds a fee.",
  input: z.object({ dollars: z.number() }),
  approval: true,
  run: ({ dollars }) => `Refunded $${dollars}.`,
});

/** Its folder is the world's own, which is the working folder of the server and of every command. */
const clerk = defineAgent({
  name: "Clerk",
  description: "Knows the handbook.",
  instructions: "You are the Clerk.",
  knowledge: "knowledge",
  tools: [refund],
});

const { agents, links, entry } = desk.chart;

export default defineAgency({
  name: desk.name,
  agents: [...agents, clerk],
  links: [...links.map(({ from, kind, to }) => [from, kind, to] as const), [entry, "message", clerk]],
  sharedInstructions: desk.sharedInstructions,
  plugins: desk.plugins.filter(({ name }) => name !== desk.name),
});
