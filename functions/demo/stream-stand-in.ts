// Sends a finished reply of the model stand-in as the server-sent events that a service would have streamed.
import type { toCompletion } from "./chat-stand-in.ts";

type Completion = ReturnType<typeof toCompletion>;

interface ResponseBody {
  output: { content?: { text?: string }[] }[];
}

const USUAL_PIECES = 3;

/** Each text comes in at most this many pieces. */
export function eventStreamOf(body: unknown, pieces = USUAL_PIECES): string {
  const reply = body as Completion | ResponseBody;
  if ("choices" in reply) return `${chunksOf(reply, pieces).map(dataLine).join("")}data: [DONE]\n\n`;
  return eventsOf(reply, pieces)
    .map((event) => `event: ${event.type}\n${dataLine(event)}`)
    .join("");
}

const dataLine = (event: object) => `data: ${JSON.stringify(event)}\n\n`;

function piecesOf(text: string, pieces: number): string[] {
  const words = text.split(/(?<= )/);
  const size = Math.ceil(words.length / pieces);
  return Array.from({ length: pieces }, (_, n) => words.slice(n * size, (n + 1) * size).join("")).filter(
    Boolean,
  );
}

function eventsOf(response: ResponseBody, pieces: number) {
  const itemEvents = response.output.flatMap((item, output_index) => [
    {
      type: "response.output_item.added",
      output_index,
      item: { ...item, ...(item.content && { content: [] }) },
    },
    ...(item.content ?? []).flatMap(({ text = "" }, content_index) => [
      { type: "response.content_part.added", output_index, content_index },
      ...piecesOf(text, pieces).map((delta) => ({
        type: "response.output_text.delta",
        output_index,
        content_index,
        delta,
      })),
    ]),
    { type: "response.output_item.done", output_index, item },
  ]);
  return [
    { type: "response.created", response: { status: "in_progress", output: [] } },
    ...itemEvents,
    { type: "response.completed", response },
  ];
}

function chunksOf({ choices, usage }: Completion, pieces: number): object[] {
  const chunks = choices.flatMap(({ message: { content, tool_calls = [] }, finish_reason }) => {
    const deltas = [
      ...piecesOf(content ?? "", pieces).map((content) => ({ content })),
      ...tool_calls.flatMap(({ function: { name, arguments: args }, ...call }, index) => [
        { tool_calls: [{ ...call, index, function: { name, arguments: "" } }] },
        { tool_calls: [{ index, function: { arguments: args } }] },
      ]),
    ];
    return [...deltas.map((delta) => ({ delta })), { delta: {}, finish_reason }];
  });
  return [...chunks.map((chunk) => ({ choices: [{ index: 0, ...chunk }] })), { choices: [], usage }];
}
