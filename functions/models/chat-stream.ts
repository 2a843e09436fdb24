// Puts a Chat Completions stream together. The client's own helper is of no use here: it refuses
// Gemini's calls, which have no index, and keeps only the last piece of a model's reasoning.
import { isJsonObject, LEADING_THOUGHTS, REASONING_FIELDS, textOf } from "./chat-reply.ts";

type Fields = Record<string, unknown>;

interface CallPiece extends Fields {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
}

interface Delta extends Fields {
  content?: Parameters<typeof textOf>[0];
  refusal?: string | null;
  tool_calls?: CallPiece[] | null;
}

export interface ChatChunk {
  choices?: { index?: number; delta?: Delta; finish_reason?: string | null; error?: unknown }[];
  usage?: unknown;
  system_fingerprint?: string;
}

interface Call extends CallPiece {
  function: { name: string; arguments: string };
}

/** The completion that the chunks add up to, or undefined if they stop short. `onText` gets each piece of text. */
export async function assembleCompletion(chunks: AsyncIterable<ChatChunk>, onText: (delta: string) => void) {
  const message = { content: "", refusal: "", tool_calls: [] as Call[] };
  const whole: Omit<ChatChunk, "choices"> = {};
  const show = withoutLeadingThoughts(onText);
  let reason: string | null | undefined;
  for await (const { choices, usage, system_fingerprint } of chunks) {
    whole.usage = usage ?? whole.usage;
    whole.system_fingerprint ??= system_fingerprint;
    const choice = choices?.find(({ index }) => !index);
    if (choice?.error) return { error: choice.error };
    reason = choice?.finish_reason || reason;
    const delta = choice?.delta ?? {};
    const text = textOf(delta.content);
    message.content += text;
    message.refusal += delta.refusal ?? "";
    addReasoning(message, delta);
    for (const piece of delta.tool_calls ?? []) addToCalls(message.tool_calls, piece);
    if (text) show(text);
  }
  // Without a finish reason the stream broke off. Half an answer or half a call must not pass for the whole.
  return reason ? { ...whole, choices: [{ message, finish_reason: reason }] } : undefined;
}

/** Holds back the start of a streamed text until it is clear that it is not the model's thoughts. */
function withoutLeadingThoughts(onText: (delta: string) => void): (delta: string) => void {
  let held: string | undefined = "";
  return (delta) => {
    if (held === undefined) return onText(delta);
    held += delta;
    const text = held.replace(LEADING_THOUGHTS, "");
    if (/^\s*(<\w*)?$/.test(text)) return;
    held = undefined;
    onText(text);
  };
}

function addToCalls(calls: Call[], piece: CallPiece): void {
  const given = piece.function?.arguments ?? "";
  const args = typeof given === "string" ? given : JSON.stringify(given);
  let call = calls.findLast(({ index }) => piece.index === undefined || index === piece.index);
  if (!call || startsAnotherCall(call, piece, args)) {
    call = { index: piece.index, function: { name: "", arguments: "" } };
    calls.push(call);
  }
  call.id ||= piece.id;
  call.function.name ||= piece.function?.name ?? "";
  call.function.arguments += args;
  addReasoning(call, piece);
}

/** The index cannot tell calls apart: Gemini gives none, and Ollama has given 0 to all. The id may be missing too. */
function startsAnotherCall(call: Call, piece: CallPiece, args: string): boolean {
  if (!piece.function?.name || !call.function.name) return false;
  if (piece.id) return piece.id !== call.id;
  return args.trim() !== "" && isJsonObject(call.function.arguments);
}

function addReasoning(whole: Fields, piece: Fields): void {
  for (const field of REASONING_FIELDS) {
    const [soFar, added] = [whole[field], piece[field]];
    if (typeof added === "string") whole[field] = `${soFar ?? ""}${added}`;
    else if (Array.isArray(added)) whole[field] = added.reduce(addDetail, soFar ?? []);
    else if (added) whole[field] = added;
  }
}

/** OpenRouter streams a block of reasoning in pieces, and its signature holds only for the whole block. */
function addDetail(details: Fields[], piece: Fields): Fields[] {
  const last = details.at(-1);
  const field = piece.type === "reasoning.summary" ? "summary" : "text";
  const continues = last && last.type === piece.type && last.index === piece.index && !last.signature;
  if (continues && field in last) {
    const given = Object.entries(piece).filter(([, value]) => value);
    Object.assign(last, Object.fromEntries(given), { [field]: `${last[field] ?? ""}${piece[field] ?? ""}` });
  } else details.push(piece);
  return details;
}
