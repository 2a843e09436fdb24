import { clip } from "../core/text.ts";
import type { Journal } from "./journal.ts";
import type { Exchange, Step } from "./records.ts";

/** A result this short is never cut, so that a model cannot lose sight of an effect and cause it again. */
const KEPT_RESULT_LENGTH = 600;

/** The characters that a journal adds to a model's context. */
export function contextLength({ history, steps }: Journal): number {
  let length = 0;
  for (const exchange of history) length += exchangeLength(exchange);
  for (const step of steps) length += stepLength(step);
  return length;
}

/**
 * The journal as a model with little room is shown it. It gives up the oldest exchanges, then the
 * bulk of the older results, then of the latest. Every call keeps its place and its result.
 */
export function trimmed(journal: Journal, maxLength: number): Journal {
  let excess = contextLength(journal) - maxLength;
  if (excess <= 0) return journal;
  const history = [...journal.history];
  const forget = (keep: number) => {
    while (excess > 0 && history.length > keep) excess -= history.splice(0, 1).map(exchangeLength)[0] ?? 0;
  };
  const shorten = (step: Step): Step => {
    const total = step.calls.reduce((sum, { result }) => sum + (result?.text.length ?? 0), 0);
    if (excess <= 0 || total === 0) return step;
    const share = Math.max(0, 1 - excess / total);
    const calls = step.calls.map(({ result, ...call }) => {
      const room = Math.max(KEPT_RESULT_LENGTH, Math.floor((result?.text.length ?? 0) * share));
      return { ...call, result: result && { ...result, text: clip(result.text, room) } };
    });
    excess -= stepLength(step) - stepLength({ ...step, calls });
    return { ...step, calls };
  };
  forget(1);
  const steps = journal.steps.map(shorten);
  forget(0);
  return { ...journal, history, steps };
}

export function exchangeLength({ message, response, receipts }: Exchange): number {
  return message.length + (response?.length ?? 0) + (receipts?.length ?? 0);
}

function stepLength({ text, calls }: Step): number {
  return calls.reduce(
    (sum, call) => sum + call.arguments.length + (call.result?.text.length ?? 0),
    text.length,
  );
}
