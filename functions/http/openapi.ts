// Load this on first use: most processes never serve an OpenAPI document.
import { OpenAPIRegistry, OpenApiGeneratorV31 } from "@asteasolutions/zod-to-openapi";
import { z } from "zod";
import { offeredSchema } from "../actions/attachments.ts";
import type { Backend } from "../actions/invoke.ts";
import { plainForChatHosts, replySchema } from "../actions/json-schema.ts";
import { taskErrorSchema } from "../engine/records.ts";

const ERROR_REPLIES = {
  400: "The input is wrong; the message names the field.",
  401: "The key is missing or not valid.",
  404: "There is no such thing, or it is another owner's.",
  409: "The request_id was used before with other content.",
  413: "The body or a text in it is too long.",
  429: "A limit was reached; see Retry-After.",
  503: "The outcome is unknown. Repeat the request with the same request_id.",
};

const json = (schema: z.ZodType) => ({ content: { "application/json": { schema } } });

/** The chat actions for a Custom GPT to import, or all actions for scripts. */
export function openApiDocument(
  { agency, actions }: Pick<Backend, "agency" | "actions">,
  origin: string,
  audience: "chat" | "all",
) {
  const registry = new OpenAPIRegistry();
  registry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  const error = json(z.object({ error: taskErrorSchema }).meta({ id: "Error" }));
  const errors = Object.entries(ERROR_REPLIES).map(([status, description]) => [
    status,
    { description, ...error },
  ]);
  const replies = new Map<string, z.ZodType>();
  for (const action of actions.filter((action) => audience === "all" || action.audience === "chat")) {
    const id = action.output.meta()?.title ?? `${action.name}Reply`;
    const reply = replies.get(id) ?? replySchema(action).meta({ id });
    replies.set(id, reply);
    registry.registerPath({
      method: "post",
      path: `/${action.name}`,
      operationId: action.name,
      description: action.description,
      tags: [action.audience],
      "x-openai-isConsequential": action.consequential ?? false,
      request: { body: { required: true, ...json(offeredSchema("openapi", action)) } },
      responses: {
        200: { description: "The result, or else only an error that says why not.", ...json(reply) },
        ...Object.fromEntries(errors),
      },
    });
  }
  const document = new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: "3.1.0",
    info: { title: agency.name, description: agency.description, version: "1" },
    servers: [{ url: origin }],
    security: [{ bearer: [] }],
  });
  return plainForChatHosts(document);
}
