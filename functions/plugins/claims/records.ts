// Tells the JSON in a piece of evidence from its prose.
import { type Evidence, isObject, jsonOrText } from "../../lib.ts";

type JsonRecord = Record<string, unknown>;

/** Deeper JSON is ignored, so that no result can overflow the stack. */
export const MAX_DEPTH = 20;

const parsed = new WeakMap<Evidence, unknown[]>();

/** The JSON values in a piece of evidence, and the rest of it as one string. */
export function partsOf(evidence: Evidence): unknown[] {
  const parts = parsed.get(evidence) ?? (evidence.from === "unverified" ? [] : split(evidence.text));
  parsed.set(evidence, parts);
  return parts;
}

/** Every JSON object in a piece of evidence, however deep. */
export function recordsIn(evidence: Evidence): JsonRecord[] {
  const records: JsonRecord[] = [];
  const visit = (value: unknown, depth: number) => {
    if (typeof value !== "object" || value === null || depth > MAX_DEPTH) return;
    if (isObject(value)) records.push(value);
    for (const inner of Object.values(value)) visit(inner, depth + 1);
  };
  visit(partsOf(evidence), 0);
  return records;
}

function split(text: string): unknown[] {
  const whole = jsonIn(text);
  if (whole) return [whole];
  const values: unknown[] = [];
  const prose = text.replace(/^[[{].*/gm, (line) => {
    const value = jsonIn(line);
    if (value) values.push(value);
    return value ? "" : line;
  });
  return [prose, ...values];
}

function jsonIn(text: string): unknown {
  if (!/^\s*(?:\{\s*"|\[\s*[[{"\d-])/.test(text)) return undefined;
  const value = jsonOrText(text.endsWith("characters cut]") ? closed(text) : text);
  return typeof value === "object" ? value : undefined;
}

/** JSON that was cut short, up to its last whole value. */
function closed(text: string): string {
  let [closers, end, closersAtEnd] = ["", 0, ""];
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*(?:"|$)|[[\]{},]/g)) {
    if (token === "{" || token === "[") closers = (token === "{" ? "}" : "]") + closers;
    else if (token === "}" || token === "]") closers = closers.slice(1);
    else if (token === ",") [end, closersAtEnd] = [index, closers];
  }
  return text.slice(0, end) + closersAtEnd;
}
