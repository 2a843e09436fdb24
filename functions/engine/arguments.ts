// How a tool's arguments are described to a model, and how what the model wrote is checked.
import { z } from "zod";
import { BullpenError } from "../core/errors.ts";
import { isObject, withoutNulls } from "../core/json.ts";
import { clip } from "../core/text.ts";
import { DEFAULT_NOTICES, type Notices } from "./notices.ts";

type JsonSchema = Record<string, unknown>;

interface Described<Input = unknown> {
  readonly input: z.ZodType<Input>;
  readonly parameters?: JsonSchema | undefined;
}

const MAX_PROBLEMS = 5;
const MAX_ECHOED_LENGTH = 200;
/** Some servers unroll a list's bound into their grammar. */
const MAX_SHOWN_ITEMS = 100;

export function parametersOf(tool: Described): JsonSchema {
  return plainSchema(tool.parameters ?? z.toJSONSchema(tool.input, { io: "input" }));
}

/**
 * Leaves out the keywords that model services refuse: llama.cpp cannot compile most patterns or a long
 * `maxLength`, and OpenAI takes no lookarounds. The arguments are still checked in full.
 */
export function plainSchema({ $schema: _, ...schema }: JsonSchema): JsonSchema {
  // An argument that is named like a keyword has a schema for its value, so it stays.
  return JSON.parse(JSON.stringify(schema), (key, value) => {
    if (key === "pattern" && typeof value === "string") return undefined;
    if (key === "additionalProperties" && JSON.stringify(value) === "{}") return true;
    if (typeof value !== "number") return value;
    if (key === "minLength" || key === "maxLength") return undefined;
    if (key === "maxItems") return value > MAX_SHOWN_ITEMS ? undefined : value;
    return /^(min|max)imum$/.test(key) && Math.abs(value) >= Number.MAX_SAFE_INTEGER ? undefined : value;
  });
}

/** Validates a call's arguments. A refusal says what was wrong with this call, and shows a right one. */
export function parseArguments<Input>(
  tool: Described<Input>,
  given: unknown,
  notices: Notices = DEFAULT_NOTICES,
): Input {
  const asGiven = tool.input.safeParse(given);
  if (asGiven.success) return asGiven.data;
  const present = withoutNulls(given);
  const parsed = tool.input.safeParse(present, { reportInput: true });
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const problems = issues.slice(0, MAX_PROBLEMS).map(({ path, message, input, code }) => {
    const isMissing = input === undefined && code !== "custom";
    return path.length ? `${path.join(".")}: ${isMissing ? "it is missing" : message}` : message;
  });
  const values = new Map(isObject(present) ? Object.entries(present) : []);
  const example = rightCall(parametersOf(tool), values, new Set(issues.map(({ path }) => path[0])));
  throw new BullpenError(
    "bad_arguments",
    `${problems.join("; ").slice(0, 2000)}. ${notices.rightCall(example)}`,
  );
}

/** It keeps the call's own good values, since a small model would copy made-up ones into a real call. */
function rightCall(schema: JsonSchema, given: Map<string, unknown>, wrong: Set<unknown>): string {
  const { properties = {}, required = [] } = schema as z.core.JSONSchema.ObjectSchema;
  const shown = Object.entries(properties).filter(([name]) => required.includes(name) || given.has(name));
  const parts = shown.map(([name, property]) => {
    if (given.has(name) && !wrong.has(name))
      return `"${name}": ${clip(JSON.stringify(given.get(name)), MAX_ECHOED_LENGTH)}`;
    const { description, enum: choices, type = "a value" } = typeof property === "object" ? property : {};
    return `"${name}": <${choices?.map((choice) => JSON.stringify(choice)).join(" or ") ?? description ?? type}>`;
  });
  return `{${parts.join(", ")}}`;
}

/** Reads a call in any of the forms that the tool takes as the one form that models are shown. */
export function inOneForm<Schema extends z.ZodType>(
  convert: (given: Record<string, unknown>, context: z.RefinementCtx) => unknown,
  schema: Schema,
) {
  return z.preprocess((given, context) => (isObject(given) ? convert(given, context) : given), schema);
}
