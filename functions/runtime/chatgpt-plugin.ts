import type { Agency } from "../actions/plugin.ts";

const SCHEMAS = "https://agent-plugins.org/schemas/1.0.0";
const MAX_DESCRIPTION_LENGTH = 1024;

/** A ChatGPT plugin in the portable Agent Plugins layout: a manifest, the MCP server, and the host's skill. */
export function chatGptPluginFiles(agency: Agency, origin: string): Record<string, string | object> {
  const words = agency.name
    .normalize("NFKD")
    .toLowerCase()
    .match(/[a-z0-9]+/g) ?? ["agency"];
  const name = words.join("-").slice(0, 64).replace(/-$/, "");
  const description = agency.description.slice(0, MAX_DESCRIPTION_LENGTH);
  const roster = agency.host.recipients.map((agent) => `${agent.name}: ${agent.description}`).join(" ");
  const whenToUse = `Use when the user mentions ${agency.name} or has work for its agents. ${roster}`;
  return {
    "plugin/plugin.json": {
      $schema: `${SCHEMAS}/plugin.schema.json`,
      name,
      version: "1.0.0",
      description,
      author: { name: new URL(origin).hostname },
      homepage: origin,
      extensions: {
        "com.openai": {
          interface: {
            displayName: agency.name,
            shortDescription: "Agents that work behind a chat",
            longDescription: description,
            developerName: new URL(origin).hostname,
            category: "Productivity",
            capabilities: ["Read", "Write"],
            websiteURL: origin,
            privacyPolicyURL: `${origin}/privacy`,
          },
        },
      },
    },
    "plugin/mcp.json": {
      $schema: `${SCHEMAS}/mcp.schema.json`,
      mcpServers: { [name]: { type: "streamable-http", url: `${origin}/mcp` } },
    },
    // A JSON string is also a YAML one, whatever it holds.
    [`plugin/skills/${name}/SKILL.md`]: [
      "---",
      `name: ${name}`,
      `description: ${JSON.stringify(whenToUse.slice(0, MAX_DESCRIPTION_LENGTH))}`,
      "---",
      "",
      `${agency.host.instructions}\n`,
    ].join("\n"),
  };
}
