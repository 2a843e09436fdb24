import { z } from "zod";
import { aFlag, aFunction, anObject, checkDefinition, mistake, optionsOf } from "../core/definitions.ts";
import { derivedId } from "../core/ids.ts";
import type { Environment } from "../core/settings.ts";
import { clip } from "../core/text.ts";
import type { McpCatalogue, McpTool } from "../net/mcp-catalogue.ts";
import { type McpAddress, McpClient } from "../net/mcp-client.ts";
import { defineService, type Platform, type Service } from "../platform.ts";
import { defineTool, type Tool, type ToolSource } from "./tool.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_LISTED_RESOURCES = 20;

/** Values as they are, or a function that takes them from Bullpen's settings. Unset ones are left out. */
type Values = Environment | ((settings: Environment) => Environment);

interface StdioServer {
  command: string;
  args?: readonly string[];
  /** The process gets these and a few such as PATH and HOME, but none of Bullpen's other settings. */
  env?: Values;
  cwd?: string;
}

interface HttpServer {
  url: string;
  headers?: Values;
}

export type McpServerConfig = (StdioServer | HttpServer) & {
  name: string;
  /** The tools to offer, by name or by a test. All of them by default. */
  tools?: readonly string[] | ((tool: McpTool) => boolean);
  /** Goes before each tool's name, where two servers use the same names. */
  prefix?: string;
  /** Also offers a tool that reads the server's resources. */
  resources?: boolean;
  /** Its results hold no text from strangers, so they are not marked as untrusted. */
  trusted?: boolean;
  timeoutSeconds?: number;
  /** The secret settings that `env` or `headers` reads. */
  secrets?: readonly string[];
};

export interface McpServer extends ToolSource {
  readonly service: Service<McpClient>;
  readResource(platform: Platform, uri: string): Promise<string>;
}

const texts = z.array(z.string());

const serverOptions = optionsOf<McpServerConfig & StdioServer & HttpServer>({
  name: z.string(),
  command: z.string().optional(),
  args: texts.optional(),
  env: anObject.optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: anObject.optional(),
  tools: z.union([texts, aFunction]).optional(),
  prefix: z.string().optional(),
  resources: aFlag,
  trusted: aFlag,
  timeoutSeconds: z.number().positive().optional(),
  secrets: texts.optional(),
}).refine((server) => "url" in server !== "command" in server, "give either url or command");

/** An MCP server's tools, for an agent's `tools`. All tasks and owners in a process share one connection. */
export function mcpServer(config: McpServerConfig): McpServer {
  checkDefinition("mcpServer", serverOptions, config);
  const service = defineService({
    create: ({ env, fetch }) =>
      new McpClient({
        name: config.name,
        address: addressOf(config, env),
        fetch,
        timeoutMs: (config.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS) * 1000,
      }),
    secrets: config.secrets,
    close: (client) => client.close(),
  });
  // The engine keeps an agent's toolbox for as long as it is given the very same tools.
  const converted = new WeakMap<McpCatalogue, Tool[]>();
  return {
    name: config.name,
    service,
    readResource: (platform, uri) => platform.use(service).readResource(uri),
    async tools(platform) {
      const client = platform.use(service);
      const catalogue = await client.catalogue();
      const tools = converted.get(catalogue) ?? [
        ...chosen(config, catalogue.tools).map((tool) => functionTool(config, client, tool)),
        ...(config.resources ? [resourceTool(config, client, catalogue.resources)] : []),
      ];
      converted.set(catalogue, tools);
      return tools;
    },
  };
}

function addressOf(config: McpServerConfig, settings: Environment): McpAddress {
  const resolve = (values: Values = {}) => {
    const entries = Object.entries(typeof values === "function" ? values(settings) : values);
    return Object.fromEntries(entries.filter((entry): entry is [string, string] => entry[1] !== undefined));
  };
  if ("url" in config) return { url: config.url, headers: resolve(config.headers) };
  return { command: config.command, args: config.args, cwd: config.cwd, env: resolve(config.env) };
}

function chosen({ name, tools: filter }: McpServerConfig, tools: McpTool[]): McpTool[] {
  if (!filter) return tools;
  if (typeof filter === "function") return tools.filter(filter);
  return filter.map((wanted) => {
    const tool = tools.find((candidate) => candidate.name === wanted);
    if (tool) return tool;
    const names = tools.map((candidate) => candidate.name).join(", ");
    throw mistake(`The MCP server ${name} has no tool "${wanted}". It has: ${names}.`);
  });
}

function functionTool(config: McpServerConfig, client: McpClient, tool: McpTool): Tool {
  const repeatable = Boolean(tool.annotations?.readOnlyHint || tool.annotations?.idempotentHint);
  const required = tool.inputSchema.required ?? [];
  return defineTool({
    name: functionName(`${config.prefix ?? ""}${tool.name}`),
    description: tool.description ?? tool.title ?? tool.name,
    // The server validates its own arguments.
    input: z.record(z.string(), z.unknown()),
    parameters: { properties: {}, ...tool.inputSchema },
    untrusted: !config.trusted,
    unrepeatable: !repeatable,
    run(input, { signal }) {
      // Models send null for an argument that they mean to leave out.
      const given = Object.entries(input).filter(([key, value]) => value !== null || required.includes(key));
      return client.callTool(tool.name, Object.fromEntries(given), { repeatable, signal });
    },
  });
}

function resourceTool(
  config: McpServerConfig,
  client: McpClient,
  resources: McpCatalogue["resources"],
): Tool {
  const lines = resources
    .slice(0, MAX_LISTED_RESOURCES)
    .map(({ uri, description }) => `${uri}: ${clip(description, 200)}`);
  return defineTool({
    name: functionName(`read_${config.name}_resource`),
    description: ["Reads a resource by its URI. Fill in any {part}.", ...lines].join("\n"),
    input: z.object({ uri: z.string() }),
    untrusted: !config.trusted,
    run: ({ uri }, { signal }) => client.readResource(uri, signal),
  });
}

/** MCP allows names that model services refuse. The hash keeps two such names apart. */
function functionName(name: string): string {
  const allowed = name.replace(/[^\w-]/g, "_");
  if (allowed === name && name.length <= 64) return name;
  return `${allowed.slice(0, 57)}_${derivedId(name).slice(0, 6)}`;
}
