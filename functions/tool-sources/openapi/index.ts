import { checkDefinition } from "../../core/definitions.ts";
import { onFirstUse } from "../../core/first-use.ts";
import type { ToolSource } from "../../engine/tool.ts";
import { defineService } from "../../platform.ts";
import { apiOptions, type OpenApiConfig, readApiSettings } from "./config.ts";

export type { OpenApiConfig };

/** The operations of a REST API, for an agent's `tools`. The document is read once, when a task first needs it. */
export function openApiTools(config: OpenApiConfig): ToolSource {
  checkDefinition("openApiTools", apiOptions, config);
  const service = defineService({
    create(platform) {
      const settings = readApiSettings(config, platform.env);
      return onFirstUse(async () => (await import("./tools.ts")).loadTools(settings, platform));
    },
    secrets: config.secrets,
  });
  return { name: config.name, service, tools: (platform) => platform.use(service)() };
}
