// The argument by which a model spares itself the call that would only put a tool's result into words.
import { isObject, jsonOrText } from "../core/json.ts";
import { parametersOf } from "./arguments.ts";
import type { Journal } from "./journal.ts";
import type { Tool } from "./tool.ts";

type Offered = Pick<Tool, "input" | "parameters" | "answersWholeRequest">;

const WHOLE_REQUEST = {
  type: "boolean",
  description: "True if the message asks for this and nothing else, in English",
};

/** A tool's parameters as its agent's model is shown them. */
export function shownParameters(tool: Offered): Record<string, unknown> {
  const parameters = parametersOf(tool);
  if (!tool.answersWholeRequest) return parameters;
  return {
    ...parameters,
    properties: { ...(parameters.properties as object), whole_request: WHOLE_REQUEST },
  };
}

/** A model copies the argument to tools that do not offer it. */
export function ownArguments(tool: Offered, given: unknown): unknown {
  if (
    !isObject(given) ||
    !("whole_request" in given) ||
    "whole_request" in Object(parametersOf(tool).properties)
  )
    return given;
  const { whole_request: _, ...own } = given;
  return own;
}

/** Whether a tool's answer may end the task. It would leave out the results of any calls beside it. */
export function mayEndTask(tool: Offered, { steps }: Journal): boolean {
  const [call, another] = steps.at(-1)?.calls ?? [];
  if (!call || another) return false;
  if (!tool.answersWholeRequest) return true;
  const given = jsonOrText(call.arguments);
  return isObject(given) && given.whole_request === true;
}
