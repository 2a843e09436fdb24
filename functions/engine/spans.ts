// OpenTelemetry spans by the GenAI conventions. Without an SDK in the process, the API records nothing.
import {
  type Attributes,
  context,
  ROOT_CONTEXT,
  type Span,
  SpanKind,
  SpanStatusCode,
  trace,
} from "@opentelemetry/api";
import { BullpenError } from "../core/errors.ts";
import type { Environment } from "../core/settings.ts";
import type { Model, ModelReply } from "../models/model.ts";
import type { Task, Work } from "./records.ts";

function idsOf(span: Span | undefined): Work["parentSpan"] {
  if (!span?.isRecording()) return undefined;
  const { traceId, spanId, traceFlags } = span.spanContext();
  return { traceId, spanId, traceFlags };
}

/** The span of the request that is making a task, if the server's own requests are traced. */
export const activeSpan = () => idsOf(trace.getActiveSpan());

/**
 * One worker's span for a task. The task stores its first span's ids, so a worker that resumes it, in any
 * process, adds to the same tree.
 */
export class TaskSpan {
  readonly #span: Span;
  readonly #withText: boolean;

  constructor({ id, threadId, message, work }: Task, env: Environment) {
    const parent = work.parentSpan ? trace.setSpanContext(ROOT_CONTEXT, work.parentSpan) : ROOT_CONTEXT;
    this.#withText = env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT === "true";
    const attributes = {
      "gen_ai.operation.name": "invoke_agent",
      "gen_ai.provider.name": "bullpen",
      "gen_ai.agent.name": work.agent,
      "gen_ai.conversation.id": threadId,
      "gen_ai.input.messages": this.#asMessages("user", message),
      "bullpen.task.id": id,
    };
    this.#span = trace.getTracer("bullpen").startSpan(`invoke_agent ${work.agent}`, { attributes }, parent);
  }

  get ids(): Work["parentSpan"] {
    return idsOf(this.#span);
  }

  modelCall(model: Model, respond: () => Promise<ModelReply>): Promise<ModelReply> | ModelReply {
    const attributes = { "gen_ai.provider.name": model.provider, "gen_ai.request.model": model.name };
    return this.#child(
      "chat",
      model.name,
      { attributes, kind: SpanKind.CLIENT },
      respond,
      ({ tokens, stop }) => ({
        "gen_ai.usage.input_tokens": tokens?.inputTokens,
        "gen_ai.usage.output_tokens": tokens?.outputTokens,
        "gen_ai.response.finish_reasons": [
          { done: "stop", cut_off: "length", refused: "content_filter" }[stop],
        ],
      }),
    );
  }

  tool<Result>(name: string, key: string, input: unknown, call: () => Promise<Result> | Result) {
    const attributes = {
      "gen_ai.tool.name": name,
      "gen_ai.tool.call.id": key,
      "gen_ai.tool.call.arguments": this.#withText ? JSON.stringify(input) : undefined,
    };
    return this.#child("execute_tool", name, { attributes }, call);
  }

  /** A task that is only parked or handed back has no outcome yet. */
  end(outcome?: Partial<Pick<Task, "response" | "error">>): void {
    if (outcome?.response)
      this.#span.setAttributes({ "gen_ai.output.messages": this.#asMessages("assistant", outcome.response) });
    if (outcome?.error) markFailed(this.#span, outcome.error.code);
    this.#span.end();
  }

  #child<Result>(
    operation: string,
    subject: string,
    { attributes, kind }: { attributes: Attributes; kind?: SpanKind },
    work: () => Promise<Result> | Result,
    describe?: (result: Result) => Attributes,
  ): Promise<Result> | Result {
    if (!this.#span.isRecording()) return work();
    const options = { kind, attributes: { "gen_ai.operation.name": operation, ...attributes } };
    const parent = trace.setSpan(context.active(), this.#span);
    return trace
      .getTracer("bullpen")
      .startActiveSpan(`${operation} ${subject}`, options, parent, async (span) => {
        try {
          const result = await work();
          span.setAttributes(describe?.(result) ?? {});
          return result;
        } catch (error) {
          // An error's message may quote a user or a page, so only its code is recorded.
          markFailed(span, error instanceof BullpenError ? error.code : "_OTHER");
          throw error;
        } finally {
          span.end();
        }
      });
  }

  #asMessages(role: string, content: string): string | undefined {
    return this.#withText ? JSON.stringify([{ role, parts: [{ type: "text", content }] }]) : undefined;
  }
}

function markFailed(span: Span, code: string): void {
  span.setAttribute("error.type", code).setStatus({ code: SpanStatusCode.ERROR });
}
