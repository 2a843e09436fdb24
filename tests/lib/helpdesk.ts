import { defineAgency, defineAgent, defineTool, report, z } from "bullpen-agency";
import { research, researchTools } from "bullpen-agency/plugins/research";

const record = defineTool({
  name: "record",
  description: "Records something.",
  input: z.object({ kind: z.string() }),
  prepare: ({ kind }, { key }) => ({
    commit: () => report("Done.", { receipts: [{ kind, id: key, data: { n: 1 } }] }),
  }),
});
const front = defineAgent({
  name: "Front",
  description: "Sorts requests.",
  instructions: "You are the Front.",
});
const clerk = defineAgent({
  name: "Clerk",
  description: "Helps.",
  instructions: "You are the Clerk.",
  tools: [record, ...researchTools],
});
export default defineAgency({
  name: "Helpdesk",
  agents: [front, clerk],
  links: [[front, "message", clerk]],
  plugins: [research],
});
