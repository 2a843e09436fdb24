// Reads a Chat Completions reply. Services differ in what they leave out, so the schema asks for little.

import { z } from "zod";
import { isObject, jsonOrText } from "../core/json.ts";
import { brokenReply } from "./failures.ts";
import type { ModelCall, ModelReply, TokenCounts } from "./model.ts";

const count = z.number().nullish();

const toolCallSchema = z.looseObject({
  id: z.string().nullish(),
  function: z.object({ name: z.string(), arguments: z.unknown().optional() }),
});

const messageSchema = z.looseObject({
  content: z
    .union([z.string(), z.array(z.object({ type: z.string(), text: z.string().optional() }))])
    .nullish(),
  refusal: z.string().nullish(),
  tool_calls: z.array(toolCallSchema).nullish(),
});

const choiceSchema = z.object({ message: messageSchema.default({}), finish_reason: z.string().nullish() });

const usageSchema = z.object({
  prompt_tokens: z.number(),
  completion_tokens: count,
  total_tokens: count,
  prompt_cache_hit_tokens: count,
  prompt_tokens_details: z.object({ cached_tokens: count, cache_write_tokens: count }).nullish(),
});

const completionSchema = z.object({
  choices: z.tuple([choiceSchema], choiceSchema),
  usage: usageSchema.optional().catch(undefined),
  system_fingerprint: z.unknown().optional(),
});

/**
 * The fields of a reply that must be sent back with it in later requests: DeepSeek's and llama.cpp's
 * `reasoning_content`, Ollama's `reasoning`, OpenRouter's `reasoning_details`, and Gemini's thought signature
 * in `extra_content`.
 */
export const REASONING_FIELDS = ["reasoning_content", "reasoning", "reasoning_details", "extra_content"];

/** The reasoning fields that a service attached to its message and to each of its calls. */
export interface ChatReasoning {
  message: Record<string, unknown>;
  calls: Record<string, unknown>[];
}

/** A server that does not separate a model's thoughts leaves them at the start of its text. */
export const LEADING_THOUGHTS = /^\s*<(think|thought)>.*?(<\/\1>|$)\s*/s;

export function textOf(content: z.output<typeof messageSchema>["content"]): string {
  return Array.isArray(content) ? content.map((part) => part.text ?? "").join("") : (content ?? "");
}

export const isJsonObject = (text: string) => isObject(jsonOrText(text));

/** The finish reasons of OpenRouter, DeepSeek and Gemini for a reply that the service could not complete. */
const BROKEN_OFF = /^error$|insufficient_system_resource|aborted|malformed_function_call/i;

export function parseCompletion(body: unknown) {
  const completion = completionSchema.safeParse(body).data;
  if (!completion) throw brokenReply("its reply broke off, or is not in the Chat Completions format");
  const reason = completion.choices[0].finish_reason ?? "";
  if (BROKEN_OFF.test(reason)) throw brokenReply(`it broke off (${reason})`);
  return completion;
}

/** `identity` names the model and its service. `takenIds` are the ids of the calls already in the context. */
export function readCompletion(
  { choices: [{ message, finish_reason }], usage }: z.output<typeof completionSchema>,
  identity: string,
  takenIds: Set<string>,
): ModelReply {
  const { content, refusal } = message;
  const calls = message.tool_calls ?? [];
  const reasoning: ChatReasoning = { message: reasoningOf(message), calls: calls.map(reasoningOf) };
  const refused = refusal || finish_reason?.startsWith("content_filter");
  return {
    text: refusal || textOf(content).replace(LEADING_THOUGHTS, ""),
    calls: calls.map((call) => readCall(call, takenIds)),
    native: { model: identity, items: [reasoning] },
    stop: refused ? "refused" : finish_reason === "length" ? "cut_off" : "done",
    tokens: usage && readUsage(usage),
  };
}

function reasoningOf(part: Record<string, unknown>): Record<string, unknown> {
  return Object.fromEntries(
    REASONING_FIELDS.flatMap((field) => (part[field] == null ? [] : [[field, part[field]]])),
  );
}

/** Some services give a call no id, or the same id each turn, and then cannot pair it with its result. */
function readCall(call: z.output<typeof toolCallSchema>, takenIds: Set<string>): ModelCall {
  let id = call.id;
  for (let serial = takenIds.size; !id || takenIds.has(id); serial++)
    id = `call${String(serial).padStart(5, "0")}`;
  takenIds.add(id);
  const { name, arguments: args } = call.function;
  return { id, name, arguments: typeof args === "string" ? args.trim() || "{}" : JSON.stringify(args ?? {}) };
}

function readUsage(usage: z.output<typeof usageSchema>): TokenCounts {
  const { prompt_tokens: inputTokens, prompt_tokens_details: details } = usage;
  return {
    inputTokens,
    cachedTokens: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    cacheWriteTokens: details?.cache_write_tokens ?? 0,
    // Gemini bills thinking as output, but counts it only in the total.
    outputTokens: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - inputTokens),
  };
}
