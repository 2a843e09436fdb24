import type {
  ChatCompletionCreateParams,
  ChatCompletionMessageParam as ChatMessage,
} from "openai/resources/chat/completions";
import { z } from "zod";
import { BullpenError } from "../core/errors.ts";
import { type ChatReasoning, isJsonObject, parseCompletion, readCompletion } from "./chat-reply.ts";
import { assembleCompletion, type ChatChunk } from "./chat-stream.ts";
import type { ModelEndpoint } from "./endpoint.ts";
import { CACHE_MARK, needsCacheMark } from "./gpt.ts";
import {
  CHARACTERS_PER_TOKEN,
  type Message,
  type Model,
  type ModelCall,
  type ModelRequest,
} from "./model.ts";

/** Wraps what Bullpen itself tells the model in the course of a conversation. */
export const NOTE_TAG = "system_note";

/** A stream reports its usage only when asked to. */
const STREAMED = { stream: true, stream_options: { include_usage: true } };

const OLLAMA_FINGERPRINT = "fp_ollama";

const NO_REASONING: ChatReasoning = { message: {}, calls: [] };

/** These services refuse an assistant message with no reasoning, as in a thread's history or another model's reply. */
const REASONING_PLACEHOLDERS: Readonly<Record<string, ChatReasoning>> = {
  "api.deepseek.com": { message: { reasoning_content: "" }, calls: [] },
  "generativelanguage.googleapis.com": {
    message: {},
    calls: [{ extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } }],
  },
};

/** Chat Completions, in the form that the most services and chat templates accept. */
export function chatModel(name: string, endpoint: ModelEndpoint, options: object): Model {
  const identity = `chat ${endpoint.baseUrl} ${name}`;
  const placeholder = REASONING_PLACEHOLDERS[new URL(endpoint.baseUrl).hostname] ?? NO_REASONING;
  const marksCache = needsCacheMark(name, endpoint.baseUrl);

  function toChatMessage(message: Message): ChatMessage {
    if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
    if (message.role !== "assistant") return { role: "user", content: userText(message.role, message.text) };
    const { text, calls, native } = message;
    const own = native?.model === identity ? (native.items[0] as ChatReasoning) : NO_REASONING;
    const toolCalls = calls.map((call, index) => ({
      ...toToolCall(call),
      ...placeholder.calls[index],
      ...own.calls[index],
    }));
    return {
      role: "assistant",
      content: text,
      ...placeholder.message,
      ...own.message,
      ...(calls.length > 0 && { tool_calls: toolCalls }),
    };
  }

  function bodyOf({ instructions, tools, messages, answerNow }: ModelRequest) {
    const content = marksCache
      ? [{ type: "text" as const, text: instructions, ...CACHE_MARK }]
      : instructions;
    return {
      ...options,
      model: name,
      ...(tools.length > 0 && {
        tools: tools.map((tool) => ({ type: "function" as const, function: tool })),
      }),
      ...(tools.length > 0 && answerNow && { tool_choice: "none" as const }),
      messages: [{ role: "system", content }, ...joinTurns(withWrittenCalls(messages).map(toChatMessage))],
    } satisfies ChatCompletionCreateParams;
  }

  async function respond(request: ModelRequest) {
    const body = bodyOf(request);
    return endpoint.respond<ChatChunk>(request, {
      send: (client, stream, signal) =>
        client.chat.completions.create({ ...body, ...(stream && STREAMED) }, { signal }),
      assemble: assembleCompletion,
      async read(reply) {
        const completion = parseCompletion(reply);
        if (completion.system_fingerprint === OLLAMA_FINGERPRINT)
          await refuseIfOllamaCut(endpoint, name, body, request.signal);
        const takenIds = request.messages.flatMap((sent) => (sent.role === "tool" ? sent.callId : []));
        return readCompletion(completion, identity, new Set(takenIds));
      },
    });
  }

  return { name, provider: endpoint.provider, respond };
}

/**
 * Many chat templates refuse a second system message, and some services move it to the top. So Bullpen's
 * notes go in a user message, inside a tag. The tag's name is removed from the text, so that a user cannot
 * forge a note.
 */
function userText(role: "user" | "developer", text: string): string {
  const inert = text.replace(new RegExp(NOTE_TAG, "gi"), "system note");
  return role === "user" ? inert : `<${NOTE_TAG}>\n${inert}\n</${NOTE_TAG}>`;
}

/**
 * A local model writes its calls as text for its server to parse, and once it has garbled one it copies the
 * mistake. So a garbled call is sent back as a real call that did not run, which the server then shows the
 * model in the right form.
 */
function withWrittenCalls(messages: readonly Message[]): Message[] {
  const idAt = (index: number) => `text${String(index).padStart(5, "0")}`;
  return messages.map((message, index) => {
    const before = messages[index - 1];
    if (before?.role === "assistant" && before.writtenCall)
      return { role: "tool", callId: idAt(index - 1), text: message.text };
    if (message.role !== "assistant" || !message.writtenCall) return message;
    return { role: "assistant", text: "", calls: [{ id: idAt(index), ...message.writtenCall }] };
  });
}

/** Some chat templates also refuse two user messages in a row. */
function joinTurns(messages: readonly ChatMessage[]): ChatMessage[] {
  const turns: ChatMessage[] = [];
  for (const message of messages) {
    const last = turns.at(-1);
    if (last?.role === "user" && message.role === "user") last.content += `\n\n${message.content}`;
    else turns.push(message);
  }
  return turns;
}

/** Servers parse the arguments of earlier calls, and broken ones would fail every later request. */
function toToolCall({ id, name, arguments: args }: ModelCall) {
  return { id, type: "function" as const, function: { name, arguments: isJsonObject(args) ? args : "{}" } };
}

const loadedModels = z.object({
  models: z.array(z.object({ name: z.string(), context_length: z.number() })),
});

/**
 * Ollama drops the start of a conversation that is too long, the user's message included, and answers as if
 * it had read it all. It reports a model's context size only once the model is loaded, so this check runs
 * after a reply.
 */
async function refuseIfOllamaCut(
  endpoint: ModelEndpoint,
  model: string,
  request: object,
  signal: AbortSignal,
) {
  const address = new URL("../api/ps", `${endpoint.baseUrl}/`).href;
  const listed = await endpoint.call((client) => client.get(address, { signal })).catch(() => undefined);
  const names = [model, `${model}:latest`].map((name) => name.toLowerCase());
  const loaded = loadedModels
    .safeParse(listed)
    .data?.models.find(({ name }) => names.includes(name.toLowerCase()));
  if (!loaded || JSON.stringify(request).length <= loaded.context_length * CHARACTERS_PER_TOKEN) return;
  throw new BullpenError(
    "model_context_full",
    `The task does not fit in the ${loaded.context_length} tokens that Ollama gives ${model}. ` +
      "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH.",
  );
}
