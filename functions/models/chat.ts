import type {
  ChatCompletionCreateParams,
  ChatCompletionMessageParam as ChatMessage,
} from "openai/resources/chat/completions";
import { BullpenError } from "../core/errors.ts";
import {
  afterThoughts,
  type ChatReasoning,
  completionSchema,
  isJsonObject,
  readCompletion,
} from "./chat-reply.ts";
import { assembleCompletion, type ChatChunk } from "./chat-stream.ts";
import type { ModelEndpoint } from "./endpoint.ts";
import { CACHE_MARK, needsCacheMark } from "./gpt.ts";
import type { Message, Model, ModelCall, ModelRequest } from "./model.ts";
import { OLLAMA_FINGERPRINT, refuseIfCut } from "./ollama.ts";
import { textFeed } from "./text-feed.ts";

/** Wraps what Bullpen itself tells the model in the course of a conversation. */
export const NOTE_TAG = "system_note";

/** A stream reports its usage only when asked to. */
const STREAMED = { stream: true, stream_options: { include_usage: true } };

const NO_REASONING: ChatReasoning = { message: {}, calls: [] };

/** These services refuse a turn without its reasoning, which history and another model's turns lack. */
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
    const text = textFeed(request);
    const reply = await endpoint.takeTurn<ChatChunk>(
      {
        send: (client, stream, signal) =>
          client.chat.completions.create({ ...body, ...(stream && STREAMED) }, { signal }),
        assemble: (chunks) => assembleCompletion(chunks, afterThoughts(text.start())),
      },
      request.signal,
    );
    const completion = wholeCompletion(reply);
    if (completion.system_fingerprint === OLLAMA_FINGERPRINT)
      await refuseIfCut(endpoint, name, body, request.signal);
    const takenIds = request.messages.flatMap((message) => (message.role === "tool" ? message.callId : []));
    return text.finish(readCompletion(completion, identity, new Set(takenIds)));
  }

  return { name, respond };
}

/**
 * A system message after the first is refused by many chat templates, and moved to the top by some
 * services, so a note goes in the user's turn. The user's own words cannot pass for one.
 */
function userText(role: "user" | "developer", text: string): string {
  const inert = text.replace(new RegExp(NOTE_TAG, "gi"), "system note");
  return role === "user" ? inert : `<${NOTE_TAG}>\n${inert}\n</${NOTE_TAG}>`;
}

/**
 * A local model writes its calls as text, for its server to parse, and one that has garbled a call copies its
 * own mistake. Shown as a real call that did not run, the server spells it in the form that it can parse.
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

/** The finish reasons of OpenRouter, DeepSeek and Gemini for a reply that the service could not complete. */
const BROKEN_OFF = /^error$|insufficient_system_resource|aborted|malformed_function_call/i;

function wholeCompletion(reply: unknown) {
  const completion = completionSchema.safeParse(reply).data;
  const reason = completion?.choices[0].finish_reason ?? "";
  if (completion && !BROKEN_OFF.test(reason)) return completion;
  const cause = completion
    ? `it broke off (${reason})`
    : "its reply broke off, or is not in the Chat Completions format";
  throw new BullpenError("model_unavailable", `The model service failed: ${cause}.`, { retryable: true });
}
