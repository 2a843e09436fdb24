/** Cuts to a length without splitting an emoji, and says how much is missing. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength).toWellFormed()}… [${text.length - maxLength} more characters cut]`;
}

/** One line of at most this length, for a title. */
export function firstWords(text: string, maxLength = 60): string {
  return ellipsis(text.trim().replace(/\s+/g, " "), maxLength);
}

/** A copy of a JSON value in which every long text but a link is cut short. */
export function withShortTexts<Value>(value: Value, maxLength: number): Value {
  const shorten = (_key: string, part: unknown) =>
    typeof part === "string" && !/^https?:\/\/\S+$/.test(part) ? ellipsis(part, maxLength) : part;
  return JSON.parse(JSON.stringify(value, shorten));
}

const ellipsis = (text: string, maxLength: number) =>
  text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).toWellFormed()}…`;

/** Joins the parts that are there. */
export const lines = (...parts: (string | false | null | undefined)[]) => parts.filter(Boolean).join("\n");

/** Names typed by people and models match in any letter case. */
export function sameName(left: string, right: string): boolean {
  return left.trim().toLowerCase() === right.trim().toLowerCase();
}

/** The text of a JSON file that people read and diff. */
export function jsonFileText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

/** Lists the first few, as in "A, B and 3 more". */
export function firstFew(items: readonly (string | number)[], most: number): string {
  return items.slice(0, most).join(", ") + (items.length > most ? ` and ${items.length - most} more` : "");
}
