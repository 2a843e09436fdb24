// Serves the operator's paper accounts over MCP on stdio, with the same tools that the Trader has.
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/server";
import {
  isoTime,
  OPERATOR,
  type Platform,
  parametersOf,
  parseArguments,
  parseOrRefuse,
  publicError,
  type Tool,
  type ToolContext,
  toReport,
  z,
} from "../../lib.ts";
import { hasName } from "./accounts/names.ts";
import { accountsService } from "./accounts/service.ts";
import { accountTools } from "./agents/tools.ts";
import { accountNameInput } from "./inputs.ts";
import { STARTING_CASH, scopeOf } from "./ledger/balance.ts";
import type { Account } from "./ledger/records.ts";
import { viewAccount } from "./views/account.ts";

const named = z.looseObject({ name: accountNameInput });
const textReply = (text: string) => ({ content: [{ type: "text" as const, text }] });

export function accountsServer(platform: Platform): McpServer {
  const server = new McpServer({ name: "accounts_server", version: "1.0.0" });
  const accounts = platform.use(accountsService);
  for (const tool of accountTools) addTool(server, platform, tool);
  server.registerTool(
    "get_current_date",
    { description: "The market's current date and time, in UTC.", annotations: { readOnlyHint: true } },
    () => textReply(isoTime(accounts.market.now())),
  );

  const addResource = (host: string, mimeType: string, read: (name: string) => Promise<string>) => {
    const template = new ResourceTemplate(`accounts://${host}/{name}`, { list: undefined });
    server.registerResource(host, template, { mimeType }, async (uri, variables) => {
      try {
        const { name } = parseOrRefuse(named, { name: decodeURIComponent(String(variables.name)) });
        await openOnFirstUse(platform, name);
        return { contents: [{ uri: uri.href, mimeType, text: await read(name) }] };
      } catch (error) {
        throw new Error(publicError(error, platform.log).message);
      }
    });
  };
  addResource("accounts_server", "application/json", async (name) =>
    JSON.stringify(viewAccount(await accounts.current({ owner: OPERATOR, name }))),
  );
  addResource(
    "strategy",
    "text/plain",
    async (name) => (await accounts.load({ owner: OPERATOR, name })).strategy,
  );
  return server;
}

function addTool(server: McpServer, platform: Platform, tool: Tool): void {
  const { properties, required = [], ...schema } = parametersOf(tool);
  const name = { type: "string", description: "The account's name. A new one opens with $10,000." };
  // The library only advertises this schema. Arguments are checked as they are for the Trader.
  const inputSchema = z.looseObject({}).meta({
    ...schema,
    properties: { name, ...(properties as object) },
    required: ["name", ...(required as string[])],
  });
  const annotations = { readOnlyHint: "run" in tool, openWorldHint: false };
  const config = { description: tool.description, inputSchema, annotations };
  server.registerTool(tool.name, config, async (given, call) => {
    try {
      return textReply(await callTool(platform, tool, given, call.mcpReq.signal));
    } catch (error) {
      return { ...textReply(publicError(error, platform.log).message), isError: true };
    }
  });
}

async function callTool(platform: Platform, tool: Tool, given: unknown, signal: AbortSignal) {
  const { name, ...rest } = parseOrRefuse(named, given, "bad_arguments");
  const input = parseArguments(tool, rest);
  const scope = scopeOf(await openOnFirstUse(platform, name));
  const call = { owner: OPERATOR, scope, taskId: null, key: platform.newId(), receipts: [], signal };
  const context: ToolContext = { ...platform, ...call };
  if ("run" in tool) return toReport(await tool.run(input, context)).text;
  const { lock, commit } = await tool.prepare(input, context);
  return toReport(await platform.store.transact(commit, { lock, durable: true })).text;
}

async function openOnFirstUse({ store, use }: Platform, name: string): Promise<Account> {
  const accounts = use(accountsService);
  const known = (await accounts.list(OPERATOR)).find((account) => hasName(account, name));
  if (known) return known;
  const { lock, commit } = accounts.open(OPERATOR, name, "first use", STARTING_CASH);
  return store.transact(commit, { lock });
}
