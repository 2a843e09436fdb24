// A scripted model that speaks Responses and Chat Completions on loopback, for the demo and for tests.
import { json } from "node:stream/consumers";
import { randomId } from "../core/ids.ts";
import { type ChatRequest, chatProblem, fromChat, toCompletion } from "./chat-stand-in.ts";
import { standInServer } from "./stand-in-server.ts";
import { eventStreamOf } from "./stream-stand-in.ts";

/** What a script begins its answers with, so that nobody takes them for a real model's. */
export const LABEL = "[stand-in model]";

interface InputItem {
  type?: string;
  role?: string;
  content?: unknown;
  call_id?: string;
  name?: string;
  output?: string;
}

interface ResponsesRequest {
  model: string;
  instructions: string;
  tools?: { name: string }[];
  tool_choice?: string;
  stream?: boolean;
  input: InputItem[];
}

/** What a script decides on. */
export interface Turn {
  /** From instructions that begin "You are the X". */
  agent: string;
  /** The message of the task at hand. */
  message: string;
  /** The task's tool results so far, in order. */
  results: { name: string; output: string }[];
  /** In the Responses form, whichever protocol it came in. */
  request: ResponsesRequest;
  /** The request as it was sent, if that was to Chat Completions. */
  chat?: ChatRequest;
}

/** A tool and its arguments. Arguments given as text are sent as they are. */
export type ScriptedCall = [name: string, args?: object | string];

/** An answer, calls, or a whole HTTP reply. */
export type ScriptedReply = string | ScriptedCall[] | HttpReply;

interface HttpReply {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
  /** The body goes as server-sent events to a request that asks for them. */
  streamable?: boolean;
}

export type Script = (turn: Turn) => ScriptedReply | Promise<ScriptedReply>;

export interface ModelStandIn {
  /** The settings that point Bullpen at it. */
  env: { OPENAI_API_KEY: string; OPENAI_BASE_URL: string };
  /** Every request so far. */
  turns: Turn[];
  close(): Promise<void>;
}

/** Enough for a reader to see an answer being written. */
const PACED_PIECES = 30;

/** With `pace`, a streamed answer comes a few words at a time, and each piece waits for it. */
export async function startModelStandIn(
  script: Script,
  pace?: () => Promise<unknown>,
): Promise<ModelStandIn> {
  const turns: Turn[] = [];
  const { url, close } = await standInServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    try {
      const turn = toTurn((await json(request)) as ResponsesRequest | ChatRequest);
      turns.push(turn);
      const { status, headers, text } = onTheWire(turn, await answer(script, turn), pace && PACED_PIECES);
      response.writeHead(status, headers);
      if (!pace) return void response.end(text);
      for (const event of text.split(/(?<=\n\n)/)) {
        response.write(event);
        await pace();
      }
      response.end();
    } catch (error) {
      response.writeHead(400).end(`The stand-in failed: ${error}`);
    }
  });
  return {
    env: { OPENAI_API_KEY: "stand-in-key", OPENAI_BASE_URL: `${url}/v1` },
    turns,
    close,
  };
}

/** The HTTP reply that the service would give. Like the real one, it refuses a call without its result. */
export async function answer(script: Script, turn: Turn): Promise<HttpReply> {
  const idsOf = (type: string) =>
    turn.request.input.filter((item) => item.type === type).map((item) => item.call_id);
  const paired = idsOf("function_call").join() === idsOf("function_call_output").join();
  const problem = paired
    ? turn.chat && chatProblem(turn.chat)
    : "A function call and its output are not paired.";
  if (problem) return { status: 400, body: { error: { type: "invalid_request_error", message: problem } } };
  const reply = await script(turn);
  if (typeof reply !== "string" && !Array.isArray(reply)) return reply;
  const output = typeof reply === "string" ? [messageItem(reply)] : reply.map(callItem);
  const tokens = (value: unknown) => Math.ceil(JSON.stringify(value).length / 4);
  const usage = { input_tokens: tokens(turn.request), output_tokens: tokens(output) };
  if (turn.chat) return { status: 200, body: toCompletion(output, usage), streamable: true };
  return {
    status: 200,
    body: { id: `resp_${randomId()}`, object: "response", status: "completed", output, usage },
    streamable: true,
  };
}

export function onTheWire(
  { request }: Turn,
  { status, body, headers, streamable }: HttpReply,
  pieces?: number,
) {
  const [type, text] =
    streamable && request.stream
      ? ["text/event-stream", eventStreamOf(body, pieces)]
      : ["application/json", JSON.stringify(body)];
  return { status, headers: { "content-type": type, ...headers }, text };
}

export function toTurn(request: ResponsesRequest | ChatRequest): Turn {
  if ("messages" in request) return { ...toTurn(fromChat(request)), chat: request };
  const current = request.input.slice(request.input.findLastIndex((item) => item.role === "user"));
  const nameOf = (id: string | undefined) => current.find((item) => item.call_id === id)?.name ?? "";
  return {
    agent: /You are the (\w+)/.exec(request.instructions)?.[1] ?? "",
    message: String(current[0]?.content),
    results: current
      .filter((item) => item.type === "function_call_output")
      .map((item) => ({ name: nameOf(item.call_id), output: item.output ?? "" })),
    request,
  };
}

function messageItem(text: string) {
  const content = [{ type: "output_text", text, annotations: [] }];
  return { type: "message", id: `msg_${randomId()}`, role: "assistant", status: "completed", content };
}

function callItem([name, args = {}]: ScriptedCall) {
  const text = typeof args === "string" ? args : JSON.stringify(args);
  return {
    type: "function_call",
    id: `fc_${randomId()}`,
    call_id: `call_${randomId()}`,
    name,
    arguments: text,
  };
}
