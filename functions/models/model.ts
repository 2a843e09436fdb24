/** This is low, so that an estimate errs towards more tokens, and leaves the model room to answer. */
export const CHARACTERS_PER_TOKEN = 3;

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ModelCall {
  id: string;
  name: string;
  /** Exactly as the model wrote them, so they may not be valid JSON. */
  arguments: string;
}

/** A reply in its provider's own format. It is sent back in later requests only to the model that wrote it. */
export interface NativeReply {
  model: string;
  items: unknown[];
}

export type Message =
  | { role: "user" | "developer"; text: string }
  | {
      role: "assistant";
      text: string;
      calls: readonly ModelCall[];
      native?: NativeReply | undefined;
      /** A tool call that the model wrote as plain text, so it did not run. The next message tells it so. */
      writtenCall?: Omit<ModelCall, "id"> | undefined;
    }
  | { role: "tool"; callId: string; text: string };

export interface ModelRequest {
  instructions: string;
  tools: readonly ToolSpec[];
  messages: readonly Message[];
  /** Forbids tool calls. The tools stay in the request, so that the start of the prompt is still cached. */
  answerNow: boolean;
  signal: AbortSignal;
  /**
   * Gets the reply's text piece by piece, as it comes, without the model's thoughts. It must not throw.
   * The attempt may still fail after that, or the reply may turn out to hold calls.
   */
  onText?: ((delta: string) => void) | undefined;
  /** Called as a streamed reply begins. From then on the service bills the call, even if it breaks off. */
  onStart?: (() => void) | undefined;
}

export interface TokenCounts {
  /** All input tokens, including those that were read from the cache or written to it. */
  inputTokens: number;
  cachedTokens: number;
  cacheWriteTokens: number;
  outputTokens: number;
}

export interface ModelReply {
  /** For a refusal, the model's reason. */
  text: string;
  calls: ModelCall[];
  native?: NativeReply;
  stop: "done" | "refused" | "cut_off";
  /** Missing when the service reported none. */
  tokens: TokenCounts | undefined;
}

export interface Model {
  readonly name: string;
  /** "openai", or the host of another service. */
  readonly provider: string;
  /** Makes one attempt. A failure is a `BullpenError` that says whether another may help. */
  respond(request: ModelRequest): Promise<ModelReply>;
}
