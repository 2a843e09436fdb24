import { readFileSync, statSync } from "node:fs";
import { z } from "zod";
import { aFunction, anObject, aSchema, checkDefinition, optionsOf } from "../core/definitions.ts";
import { BullpenError } from "../core/errors.ts";
import type { ModelChoice } from "../models/service.ts";
import type { Evidence } from "./claim-check.ts";
import type { TaskContext } from "./task-context.ts";
import type { Receipt, Tool, ToolSource } from "./tool.ts";

/** Text, or a file that holds it: `new URL("./writer.md", import.meta.url)`. */
export type Prompt = string | URL;

export const aPrompt = z.union([z.string(), z.instanceof(URL)], "give text, or the URL of a file");

export interface FirstCall {
  /** The optional text argument that the sender's tool gains, and what the sender is told of it. */
  argument: string;
  description: string;
  /** The tool's name and its arguments, for the text that the sender gave. */
  call(text: string): readonly [name: string, input: object];
}

export interface AgentDefinition {
  name: string;
  /** Tells the agents that may call this one what it is for. */
  description: string;
  instructions: Prompt;
  /** By default the one that `BULLPEN_MODEL` names. */
  model?: ModelChoice | undefined;
  tools?: readonly (Tool | ToolSource)[];
  /** What changes from task to task. It stays out of the instructions, so that those can be cached. */
  brief?(context: TaskContext): Promise<string> | string;
  /** A folder of documents that it can search: `new URL("./manuals", import.meta.url)`, or a path. */
  knowledge?: string | URL;
  /** Lets an agent that sends it a task also give its first tool call, which saves a model call. */
  firstCall?: FirstCall;
  /** Makes it answer in JSON. The task's `output` is the parsed answer, and a wrong one goes back to the model. */
  output?: z.ZodType;
  /** Each may send an answer back to the model, once a task, by giving the reason. */
  checks?: readonly AnswerCheck[];
}

export interface AnswerCheck {
  readonly name: string;
  objection(answer: Answer, context: TaskContext): Promise<string | undefined> | string | undefined;
}

/** What a model gave as its answer, and what its task has done. */
export interface Answer {
  readonly agent: string;
  readonly text: string;
  /** The names of the tools that the task has called, in order. */
  readonly toolsCalled: readonly string[];
  readonly receipts: readonly Receipt[];
  /** What the task's tools have returned, which is what its claims can rest on. */
  evidence(): readonly Evidence[];
  /** The checks that have objected in this task, to this answer or to an earlier one. */
  readonly sentBackBy: readonly string[];
}

export interface Agent extends AgentDefinition {
  readonly instructions: string;
  readonly tools: readonly (Tool | ToolSource)[];
}

const agentOptions = optionsOf<AgentDefinition>({
  name: z.string().regex(/^[A-Za-z]\w{0,39}$/, "use up to 40 letters, digits or _, starting with a letter"),
  description: z.string(),
  instructions: aPrompt,
  model: z.union([z.string(), anObject]).optional(),
  tools: z.array(anObject).optional(),
  brief: aFunction.optional(),
  knowledge: z
    .union([z.string(), z.instanceof(URL)])
    .refine((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory(), {
      error: ({ input }) => `there is no such folder as ${input}`,
    })
    .optional(),
  firstCall: optionsOf<FirstCall>({
    argument: z.string(),
    description: z.string(),
    call: aFunction,
  }).optional(),
  output: aSchema.optional(),
  checks: z.array(optionsOf<AnswerCheck>({ name: z.string(), objection: aFunction })).optional(),
});

export function defineAgent(definition: AgentDefinition): Agent {
  checkDefinition("defineAgent", agentOptions, definition);
  return { ...definition, instructions: readPrompt(definition.instructions), tools: definition.tools ?? [] };
}

export function readPrompt(prompt: Prompt): string {
  if (typeof prompt === "string") return prompt.trim();
  try {
    return new TextDecoder().decode(readFileSync(prompt)).trim();
  } catch (cause) {
    throw new BullpenError("bad_agency", `The prompt file ${prompt.pathname} cannot be read.`, { cause });
  }
}
