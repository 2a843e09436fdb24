// What a model reads of an MCP server's result.
import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { jsonOrText } from "../core/json.ts";

const contentPart = z.looseObject({ type: z.string() });

/** Looser than the protocol, so that a kind of content that is newer than this code does not lose the result. */
export const toolResult = z.looseObject({
  content: z.array(contentPart).nullish(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});

export function textOfPart(part: z.infer<typeof contentPart>): string {
  if (part.type === "text") return String(part.text ?? "");
  if (part.type === "resource_link") return `Resource ${part.name}: ${part.uri}`;
  if (part.type === "resource") return Object(part.resource).text ?? "[binary content left out]";
  return `[${part.type} content left out]`;
}

/** The content and the structured data, each fact once. Most servers send one of them as a copy of the other. */
export function textOfResult({ content, structuredContent: data }: z.infer<typeof toolResult>): string {
  const parts = (content ?? []).map(textOfPart).filter(Boolean);
  const text = parts.join("\n");
  if (data === undefined || data === null) return text || "Done.";

  const fields = typeof data === "object" ? Object.values(data) : [];
  // Servers wrap a value that is not an object, as in {"result": 5}, and send a list as one part for each item.
  const payloads = fields.length === 1 ? [data, ...fields] : [data];
  const readings = [text, content, parts, parts.map(jsonOrText), ...parts, ...parts.map(jsonOrText)];
  const json = JSON.stringify(data);
  const isCopy =
    withoutSpaces(text).includes(withoutSpaces(json)) || payloads.some((one) => isAmong(one, readings));
  if (text && isCopy) return text;
  return [...parts.filter((part) => !isAmong(part, fields) && !isAmong(jsonOrText(part), fields)), json].join(
    "\n",
  );
}

const isAmong = (value: unknown, others: readonly unknown[]) =>
  others.some((other) => isDeepStrictEqual(value, other));

const withoutSpaces = (text: string) => text.replace(/\s+/g, "");
