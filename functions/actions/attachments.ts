// Chat hosts pass a user's files in forms of their own, so each form is offered only where a host fills it.
import { z } from "zod";
import type { Action } from "./action.ts";
import { requestSchema } from "./invoke.ts";

type Door = "openapi" | "mcp";

/** Marks the fields that a host fills with files: `schema.register(attachmentFields, { door: "mcp" })`. */
export const attachmentFields = z.registry<{ door: Door }>();

export function attachmentsAt(door: Door, { input }: Action): string[] {
  return Object.keys(input.shape).filter((name) => attachmentFields.get(input.shape[name])?.door === door);
}

/** An action's request as one door describes it. */
export function offeredSchema(door: Door, action: Action): z.ZodObject {
  const schema = requestSchema(action);
  const foreign = attachmentsAt(door === "mcp" ? "openapi" : "mcp", action);
  const mask: Record<string, true> = Object.fromEntries(foreign.map((name) => [name, true]));
  return foreign.length ? schema.omit(mask) : schema;
}
