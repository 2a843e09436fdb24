import { unescape as unescapeUrl } from "node:querystring";
import { z } from "zod";
import { aFlag, anObject, checkDefinition, optionsOf } from "../core/definitions.ts";
import type { Environment } from "../core/settings.ts";
import { clip } from "../core/text.ts";
import type { Tool, ToolSource } from "../engine/tool.ts";
import type { McpCatalogue, McpTool } from "../net/mcp-catalogue.ts";
import { type McpAddress, McpClient } from "../net/mcp-client.ts";
import { defineService, type Platform, type Service } from "../platform.ts";
import { asArguments } from "./arguments.ts";
import { Credentials } from "./credentials.ts";
import { mendSchema } from "./schema.ts";
import {
  Offers,
  type OutsideTool,
  resolveValues,
  SOURCE_OPTIONS,
  type SourceConfig,
  texts,
  timeoutMsOf,
  Unusable,
  type Values,
} from "./source.ts";

const MAX_LISTED_RESOURCES = 20;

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

export type McpServerConfig = (StdioServer | HttpServer) &
  SourceConfig<McpTool> & {
    /** Also offers a tool that reads the server's resources. */
    resources?: boolean;
  };

export interface McpServer extends ToolSource {
  readonly service: Service<McpClient>;
  readResource(platform: Platform, uri: string): Promise<string>;
}

const serverOptions = optionsOf<McpServerConfig & StdioServer & HttpServer>({
  ...SOURCE_OPTIONS,
  command: z.string().optional(),
  args: texts.optional(),
  env: anObject.optional(),
  cwd: z.string().optional(),
  url: z.string().optional(),
  headers: anObject.optional(),
  resources: aFlag,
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
        timeoutMs: timeoutMsOf(config),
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
      const tools = converted.get(catalogue) ?? toolsOf(config, client, catalogue, platform);
      converted.set(catalogue, tools);
      return tools;
    },
  };
}

const valuesOf = (config: McpServerConfig, settings: Environment) =>
  resolveValues("url" in config ? config.headers : config.env, settings);

function addressOf(config: McpServerConfig, settings: Environment): McpAddress {
  if ("url" in config) return { url: config.url, headers: valuesOf(config, settings) };
  return { command: config.command, args: config.args, cwd: config.cwd, env: valuesOf(config, settings) };
}

function toolsOf(
  config: McpServerConfig,
  client: McpClient,
  catalogue: McpCatalogue,
  { env, log }: Platform,
): Tool[] {
  const credentials = new Credentials(valuesOf(config, env), env, config.secrets);
  const offers = new Offers(`The MCP server ${config.name}`, config, credentials, log);
  const chosen = offers.choose(catalogue.tools);
  for (const tool of catalogue.tools)
    if (tool.fault && !chosen.includes(tool)) offers.noteLeftOut(tool.name, tool.fault);
  const tools = offers.toTools(chosen, (tool) => serverTool(client, tool));
  if (!config.resources) return tools;
  const name = `read_${config.name}_resource`;
  return [...tools, offers.toTool(name, { ...resourceTool(client, catalogue), shownName: name })];
}

/** The server checks its own arguments. */
function serverTool(client: McpClient, tool: McpTool): OutsideTool {
  const { name, inputSchema, annotations } = tool;
  if (tool.fault) throw new Unusable(tool.fault);
  const described = asArguments(mendSchema(inputSchema, (ref) => pointedTo(ref, inputSchema)));
  if (!described) throw new Unusable("its input schema does not describe an object");
  const repeatable = annotations?.readOnlyHint === true || annotations?.idempotentHint === true;
  return {
    description: tool.description ?? tool.title ?? name,
    arguments: described,
    repeatable,
    call: (input, { signal }) => client.callTool(name, input, { repeatable, signal }),
  };
}

/** A `$ref` that leads nowhere, or out of the schema, gives undefined and so allows any value. */
function pointedTo(ref: string, schema: unknown): unknown {
  const [start, ...steps] = unescapeUrl(ref).split("/");
  const inside = (part: unknown, step: string) =>
    Object(part)[step.replaceAll("~1", "/").replaceAll("~0", "~")];
  return start === "#" ? steps.reduce(inside, schema) : undefined;
}

function resourceTool(client: McpClient, { resources }: McpCatalogue): OutsideTool {
  const lines = resources
    .slice(0, MAX_LISTED_RESOURCES)
    .map(({ uri, description }) => `${uri}: ${clip(description, 200)}`);
  return {
    description: ["Reads a resource by its URI. Fill in any {part}.", ...lines].join("\n"),
    arguments: {
      schema: { type: "object", properties: { uri: { type: "string" } }, required: ["uri"] },
      rules: [],
    },
    check({ uri }, context) {
      if (typeof uri !== "string")
        context.addIssue({ code: "custom", path: ["uri"], message: "give a text" });
    },
    repeatable: true,
    call: ({ uri }, { signal }) => client.readResource(String(uri), signal),
  };
}
