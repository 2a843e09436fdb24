import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { beforeEach, expect, test } from "vitest";
import { playing } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";

const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
beforeEach(() => exporter.reset());

const JOB = "Research Amazon and buy 3 shares if the news is good.";

/** Each span with those above it, once the task at the top has ended. */
async function paths(): Promise<string[]> {
  const isLast = ({ parentSpanContext }: { parentSpanContext?: unknown }) => !parentSpanContext;
  await expect.poll(() => exporter.getFinishedSpans().some(isLast)).toBe(true);
  const spans = exporter.getFinishedSpans();
  expect(new Set(spans.map((span) => span.spanContext().traceId)).size).toBe(1);
  const pathOf = (span: (typeof spans)[number]): string => {
    const parent = spans.find((other) => other.spanContext().spanId === span.parentSpanContext?.spanId);
    return parent ? `${pathOf(parent)} > ${span.name}` : span.name;
  };
  return [...new Set(spans.map(pathOf))].sort();
}

test("a delegated job is one tree, with no text of any message", async () => {
  await (await startServer()).ask("Trader", JOB);
  const researcher = "invoke_agent Trader > invoke_agent Researcher";
  expect(await paths()).toEqual([
    "invoke_agent Trader",
    "invoke_agent Trader > chat gpt-6-luna",
    "invoke_agent Trader > execute_tool buy_shares",
    "invoke_agent Trader > execute_tool get_quote",
    researcher,
    `${researcher} > chat gpt-6-luna`,
    ...["fetch_page", "search_news", "search_web"].map((tool) => `${researcher} > execute_tool ${tool}`),
  ]);
  const attributes = exporter.getFinishedSpans().map((span) => span.attributes);
  expect(attributes).toContainEqual(
    expect.objectContaining({
      "gen_ai.operation.name": "chat",
      "gen_ai.usage.input_tokens": expect.any(Number),
    }),
  );
  expect(JSON.stringify(attributes)).not.toMatch(/Amazon|AMZN/);
});

test("tasks that other workers take up stay in the tree, and text is there on request", async () => {
  const send = (recipient: string): [string, object] => [
    "SendMessage",
    { recipient, message: "Look.", wait: true },
  ];
  const script = playing({
    CEO: [[send("Trader"), send("Researcher")]],
    Researcher: [[["get_quote", { symbols: ["?"] }]]],
  });
  const { call } = await startServer({
    script,
    env: { OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: "true" },
  });
  await call("Chat", { message: JOB });
  await expect
    .poll(() => JSON.stringify(exporter.getFinishedSpans().map(({ attributes }) => attributes)))
    .toContain("Amazon");
  expect((await paths()).filter((path) => !path.startsWith("invoke_agent CEO"))).toEqual([]);
  expect(
    exporter.getFinishedSpans().find(({ name }) => name === "execute_tool get_quote")?.attributes,
  ).toHaveProperty(["error.type"]);
});
