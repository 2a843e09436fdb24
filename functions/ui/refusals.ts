// The server words a refusal for a script or a model. This words it for a person.
import { count, moment, sentence } from "./format.ts";

/** The validator's own messages, which an action has not replaced with better ones. */
const STOCK_MESSAGES: [RegExp, (...found: string[]) => string][] = [
  [/^Too small: expected string to have >=1 |received undefined$/, () => "Fill this in"],
  [/^Too small: expected string to have >=(\d+)/, (least) => `Use at least ${count(least)} characters`],
  [/^Too big: expected string to have <=(\d+)/, (most) => `Use at most ${count(most)} characters`],
  [/^Too small: expected array to have >=(\d+)/, (least) => `Give at least ${count(least)}`],
  [/^Too big: expected array to have <=(\d+)/, (most) => `Give at most ${count(most)}`],
  [/^Too small: .*>=(\S+)/, (least) => `Use ${count(least)} or more`],
  [/^Too small: .*>(\S+)/, (bound) => `Use more than ${count(bound)}`],
  [/^Too big: .*<=(\S+)/, (most) => `Use ${count(most)} or less`],
  [/^Too big: .*<(\S+)/, (bound) => `Use less than ${count(bound)}`],
  [/^Invalid input: expected int/, () => "Use a whole number"],
  [/^Invalid input: expected number/, () => "Use a number"],
  [/^Invalid option/, () => "Choose one of the options"],
  [/^Invalid URL/, () => "Use a whole address, starting with https://"],
  [/^Invalid ISO date/, () => "Use a real date"],
  [/^Invalid (input|string)/, () => "This is not in a form that can be used"],
];

const ISO_TIME = /\d{4}-\d\d-\d\dT\d\d:\d\d(?::[\d.]*\d)?(?:Z|[+-]\d\d:\d\d)/g;
/** A field's name, but not a part of an address, a setting or something quoted. */
const CODE_NAME = /(?<=^|[\s(])[a-z]+(?:_[a-z]+)+(?=$|[\s,;:)]|\.(?:\s|$))/g;

/** A message as a sentence, with times in the reader's zone, and with words in place of fields' names. */
export function plainly(message: string): string {
  const stock = STOCK_MESSAGES.find(([pattern]) => pattern.test(message));
  const text = (stock ? stock[1](...(stock[0].exec(message)?.slice(1) ?? [])) : message)
    .replace(ISO_TIME, (iso) => moment(iso))
    .replace(CODE_NAME, (name) => name.replaceAll("_", " "))
    .replace(/^[a-z](?=[a-z]*[ ,])/, (first) => first.toUpperCase());
  return /[.!?]["”)]?$/.test(text) ? text : `${text}.`;
}

export interface Refusal {
  /** The action's input that was refused, if the message names one. */
  field: string | undefined;
  text: string;
}

/** Takes apart a message such as "amount: use more; note: Too big". */
export function refusalsIn(message: string): Refusal[] {
  return message.split(/; (?=[a-z][\w.]*: )/).map((part) => {
    const [, field, rest] = /^([a-z]\w*)(?:\.\w+)*: (.*)$/s.exec(part) ?? [];
    return { field, text: plainly(rest ?? part) };
  });
}

/** For a place where the refused field is not on show. */
export const inWords = (refusals: Refusal[]) =>
  refusals.map(({ field, text }) => (field ? `${sentence(field)}: ${text}` : text)).join(" ");
