import { isoTime } from "../core/clock.ts";
import { clip } from "../core/text.ts";
import type { Message } from "../models/model.ts";
import type { Notices } from "./notices.ts";
import type { Exchange, Task } from "./records.ts";
import { exchangeLength } from "./trim.ts";
import { effectsText } from "./work.ts";

const MAX_EXCHANGES = 20;
const MAX_HISTORY_LENGTH = 32_000;
const MAX_PART_LENGTH = 8000;
const MAX_EVIDENCE_LENGTH = 4000;

/** Adds a finished task and drops the oldest exchanges, so that a long thread costs no more than a short one. */
export function withExchange(
  exchanges: readonly Exchange[],
  task: Task,
  finishedAt: number,
  evidence: readonly string[],
): Exchange[] {
  const receipts = effectsText(task.work.receipts);
  const latest: Exchange = {
    scope: task.scope,
    finishedAt,
    message: clip(task.message, MAX_PART_LENGTH),
    response: task.response && clip(task.response, MAX_PART_LENGTH),
    outcome: task.error ? `${task.status} (${task.error.code})` : task.status,
    receipts: receipts && clip(receipts, MAX_PART_LENGTH),
    evidence: wholeLines(evidence, MAX_EVIDENCE_LENGTH),
    hadReadOutsideText: task.work.hasReadOutsideText || undefined,
  };
  const kept = [...exchanges, latest].slice(-MAX_EXCHANGES);
  let length = kept.reduce((sum, exchange) => sum + exchangeLength(exchange), 0);
  while (length > MAX_HISTORY_LENGTH) length -= exchangeLength(kept.shift() ?? latest);
  return kept;
}

/** A line that was cut short would give a figure other than the one that was verified. */
function wholeLines(lines: readonly string[], maxLength: number): string {
  let length = 0;
  return lines
    .filter((line) => {
      length += line.length + 1;
      return length <= maxLength;
    })
    .join("\n");
}

/** Only messages, answers and receipts are replayed, so history can never hold a call without its result. */
export function exchangeMessages(exchange: Exchange, notices: Notices): Message[] {
  const answer: Message[] = exchange.response
    ? [{ role: "assistant", text: exchange.response, calls: [] }]
    : [];
  const outcome = notices.earlierOutcome(isoTime(exchange.finishedAt), exchange.outcome, exchange.receipts);
  const note = exchange.hadReadOutsideText ? `${notices.earlierOutsideText()} ${outcome}` : outcome;
  return [{ role: "user", text: exchange.message }, ...answer, { role: "developer", text: note }];
}
