import { z } from "zod";
import { taskErrorSchema } from "../engine/records.ts";
import type { Action } from "./action.ts";
import { repeatFields } from "./once.ts";

type JsonSchema = z.core.JSONSchema.BaseSchema;

/**
 * Puts the schemas in a document into the plain form that ChatGPT's importer takes: no `anyOf`, and `properties`
 * on every object. It drops each `pattern` too, because hosts disagree on whether one must match the whole string.
 */
export function plainForChatHosts<Document>(document: Document): Document {
  return JSON.parse(JSON.stringify(document), (key, node) =>
    key === "pattern" && typeof node === "string" ? undefined : simplify(node),
  );
}

export function toJsonSchema(schema: z.ZodType, io: "input" | "output"): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, { io });
  return plainForChatHosts(converted);
}

/** A refusal is a 200 with nothing but `error`, so no other field of a reply can be required. */
export function replySchema({ input, output }: Action): z.ZodType {
  const repeat = "request_id" in input.shape ? repeatFields.shape : {};
  return z.looseObject({ error: taskErrorSchema, ...output.shape, ...repeat }).partial();
}

function simplify(node: JsonSchema | null): JsonSchema | null {
  if ([node?.type].flat().includes("object")) return { ...node, properties: node?.properties ?? {} };
  if (!Array.isArray(node?.anyOf)) return node;
  const { anyOf, ...rest } = node;
  const types = anyOf.flatMap((option) => option.type ?? "any");
  // Options of different types can share one schema, since a keyword binds only values of its own type.
  if (types.includes("any") || new Set(types).size < types.length) return node;
  const merged = Object.assign({}, ...anyOf, rest, { type: types });
  if (merged.enum && types.includes("null")) merged.enum = [...merged.enum, null];
  return merged;
}
