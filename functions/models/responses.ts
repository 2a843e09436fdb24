import type {
  FunctionTool,
  Response,
  ResponseCreateParams,
  ResponseInputItem,
  ResponseOutputItem,
  ResponseStreamEvent,
  ResponseUsage,
} from "openai/resources/responses/responses";
import { BullpenError } from "../core/errors.ts";
import type { ModelEndpoint } from "./endpoint.ts";
import { brokenReply } from "./failures.ts";
import { CACHE_MARK, needsCacheMark, needsPhase } from "./gpt.ts";
import type { Message, Model, ModelReply, ModelRequest, TokenCounts, ToolSpec } from "./model.ts";

const PART_SEPARATOR = "\n\n";

/** The Responses API with `store: false`: each request carries the whole context. */
export function responsesModel(name: string, endpoint: ModelEndpoint, options: object): Model {
  const identity = `responses ${endpoint.baseUrl} ${name}`;
  const marksCache = needsCacheMark(name, endpoint.baseUrl);
  const withPhase = needsPhase(name);

  function bodyOf({ instructions, tools, messages, answerNow }: ModelRequest, replayNative: boolean) {
    const input = messages.flatMap((message) =>
      replayNative && message.role === "assistant" && message.native?.model === identity
        ? (message.native.items as ResponseInputItem[])
        : toItems(message, withPhase),
    );
    return {
      ...options,
      model: name,
      store: false,
      ...(tools.length > 0 && { tools: tools.map(toFunctionTool) }),
      ...(tools.length > 0 && answerNow && { tool_choice: "none" as const }),
      ...(marksCache ? { input: [markedForCache(instructions), ...input] } : { instructions, input }),
    } satisfies ResponseCreateParams;
  }

  async function send(request: ModelRequest, replayNative: boolean): Promise<ModelReply> {
    const body = bodyOf(request, replayNative);
    return endpoint.respond<ResponseStreamEvent>(request, {
      send: (client, stream, signal) => client.responses.create({ ...body, stream }, { signal }),
      assemble: assembleResponse,
      read: (response) => readResponse(response as Response | undefined, identity),
    });
  }

  return {
    name,
    provider: endpoint.provider,
    respond: (request) =>
      send(request, true).catch((error) => {
        // Encrypted reasoning stops being readable when the key moves to another organisation.
        if (error instanceof BullpenError && error.code === "model_stale_reasoning")
          return send(request, false);
        throw error;
      }),
  };
}

/** Strict schemas would force a model to spell out every optional argument, and zod checks them anyway. */
function toFunctionTool(tool: ToolSpec): FunctionTool {
  return { type: "function", ...tool, strict: false };
}

/** The field `instructions` cannot carry a cache mark, so they go in a message. The mark covers the tools too. */
function markedForCache(instructions: string): ResponseInputItem {
  return { role: "developer", content: [{ type: "input_text", text: instructions, ...CACHE_MARK }] };
}

function toItems(message: Message, withPhase: boolean): ResponseInputItem[] {
  if (message.role === "tool")
    return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
  if (message.role !== "assistant") return [{ role: message.role, content: message.text }];
  const calls = message.calls.map(({ id, name, arguments: args }): ResponseInputItem => {
    return { type: "function_call", call_id: id, name, arguments: args };
  });
  if (!message.text) return calls;
  const phase = calls.length > 0 ? "commentary" : "final_answer";
  return [{ role: "assistant", content: message.text, ...(withPhase && { phase }) }, ...calls];
}

/**
 * Returns the response that a stream ends with, or undefined if it stops short. The client's own helper is of
 * no use here: it does not fill in an empty list of items, and it throws at any gap in the events.
 */
async function assembleResponse(
  events: AsyncIterable<ResponseStreamEvent>,
  onText: (delta: string) => void,
): Promise<Response | { error: unknown } | undefined> {
  const items: ResponseOutputItem[] = [];
  let response: Response | undefined;
  let isCommentary = false;
  let separator = "";
  let hasSpoken = false;
  for await (const event of events) {
    switch (event.type) {
      case "response.output_item.added":
        isCommentary = event.item.type === "message" && event.item.phase === "commentary";
        break;
      case "response.content_part.added":
        if (hasSpoken) separator = PART_SEPARATOR;
        break;
      case "response.output_text.delta":
      case "response.refusal.delta":
        if (isCommentary) break;
        onText(separator + event.delta);
        [separator, hasSpoken] = ["", true];
        break;
      case "response.output_item.done":
        items.push(event.item);
        break;
      case "response.completed":
      case "response.incomplete":
      case "response.failed":
        response = event.response;
        break;
      case "error":
        return { error: event };
    }
  }
  // Some services do not repeat in the last event the items that they have streamed.
  return response && { ...response, output: response.output?.length ? response.output : items };
}

function readResponse(response: Response | undefined, identity: string): ModelReply {
  if (!Array.isArray(response?.output) || response.status === "failed")
    throw brokenReply("its reply broke off, or is not in the Responses format");
  const { output, usage } = response;
  const messages = output.filter((item) => item.type === "message");
  const finalMessages = messages.filter((message) => message.phase !== "commentary");
  const parts = (finalMessages.length ? finalMessages : messages).flatMap((message) => message.content);
  const refused =
    parts.some((part) => part.type === "refusal") || response.incomplete_details?.reason === "content_filter";
  return {
    text: parts.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join(PART_SEPARATOR),
    calls: output
      .filter((item) => item.type === "function_call")
      .map((call) => ({ id: call.call_id, name: call.name, arguments: call.arguments })),
    native: { model: identity, items: output },
    stop: refused ? "refused" : response.status === "incomplete" ? "cut_off" : "done",
    tokens: usage ? tokensOf(usage) : undefined,
  };
}

export function tokensOf(usage: ResponseUsage): TokenCounts {
  return {
    inputTokens: usage.input_tokens,
    cachedTokens: usage.input_tokens_details?.cached_tokens ?? 0,
    cacheWriteTokens: usage.input_tokens_details?.cache_write_tokens ?? 0,
    outputTokens: usage.output_tokens,
  };
}
