import { bullpenCommand, defineAgency, defineAgent, mcpServer } from "bullpen-agency";
import { trading } from "bullpen-agency/plugins/trading";

/** `bullpen mcp accounts`, started on first use. It could be any other MCP server. */
const accounts = mcpServer({
  name: "accounts",
  command: bullpenCommand.command,
  args: [...bullpenCommand.args, "mcp", "accounts"],
  // It opens the same store and market as this server, so it needs the same settings.
  env: (settings) => settings,
  resources: true,
  trusted: true,
});

const manager = defineAgent({
  name: "AccountManager",
  description: "Answers questions about a paper account, and trades on it when asked.",
  instructions: new URL("./account-manager.md", import.meta.url),
  tools: [accounts],
});

export default defineAgency({
  name: "Account manager",
  agents: [manager],
  // The same accounts over HTTP: GetAccount, ListTransactions and the rest.
  actions: trading.actions,
  services: trading.services,
});
