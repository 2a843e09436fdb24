import { jsonFileText } from "../core/text.ts";
import { parametersOf } from "../engine/arguments.ts";
import { fixedToolsOf, sourcesOf } from "../engine/toolbox.ts";
import { openApiDocument } from "../http/openapi.ts";
import { declaredModelName } from "../models/service.ts";
import type { Catalog } from "./catalog.ts";
import { chatGptPluginFiles } from "./chatgpt-plugin.ts";

const asText = (content: string | object) => (typeof content === "string" ? content : jsonFileText(content));

/** The contents of schema/, by file name. They depend on the code and the origin, never on a secret. */
export function schemaFiles(catalog: Catalog, origin: string): Record<string, string> {
  const files = {
    "openapi.json": openApiDocument(catalog, origin, "chat"),
    "settings.json": settingsRecord(catalog),
    "instructions.md": `${catalog.agency.host.instructions}\n`,
    ...chatGptPluginFiles(catalog.agency, origin),
  };
  return Object.fromEntries(Object.entries(files).map(([name, content]) => [name, asText(content)]));
}

function settingsRecord({ agency, actions, secrets }: Catalog) {
  const { agents, links } = agency.chart;
  return {
    name: agency.name,
    description: agency.description,
    agents: agents.map((agent) => ({
      name: agent.name,
      description: agent.description,
      model: declaredModelName(agent),
      tools: fixedToolsOf(agent, agency).map((tool) => ({
        name: tool.name,
        description: tool.description,
        parameters: parametersOf(tool),
      })),
      tool_sources: sourcesOf(agent).map(({ name }) => name),
    })),
    links: links.map(({ from, kind, to }) => ({ from: from.name, kind, to: to.name })),
    actions: actions.map(({ name, audience, writes }) => ({ name, audience, writes })),
    secrets: ["BULLPEN_TOKEN", ...secrets],
  };
}
