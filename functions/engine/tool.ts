import { z } from "zod";
import {
  aFlag,
  aFunction,
  anObject,
  aSchema,
  checkDefinition,
  mistake,
  optionsOf,
} from "../core/definitions.ts";
import type { Platform, Service } from "../platform.ts";
import type { Effect } from "../store/store.ts";
import { parametersOf } from "./arguments.ts";
import type { OwnerContext, RunningTask, TaskContext } from "./task-context.ts";

export const receiptSchema = z.object({
  /** Any word that says what was done, such as `refund`. */
  kind: z.string(),
  /** A later receipt of the same kind and id replaces the earlier one. */
  id: z.string(),
  data: z.record(z.string(), z.unknown()),
  /** Keeps the trace of the task, and of the tasks that it delegated, for good. */
  keepsTrace: z.boolean().optional(),
});

/** Proof of what a tool did or saw. It reaches the caller without passing through a model. */
export type Receipt = z.infer<typeof receiptSchema>;

export interface ToolContext extends OwnerContext {
  /** Null when the tool is called over MCP, outside any task. */
  readonly taskId: string | null;
  /** That task, with what it may do. */
  readonly task?: RunningTask | undefined;
  /** The same for every attempt at this call, and for no other call. */
  readonly key: string;
  /** The task's receipts so far, with those of the delegated tasks that it has collected. */
  readonly receipts: readonly Receipt[];
  readonly signal: AbortSignal;
  /** The characters that a page of results may have, with its cursor on top. A longer result is cut. */
  readonly room?: number;
  /** Counts one more search or page against the task's limits. It gives false if none is left. */
  take?(meter: CallMeter): boolean;
}

export type CallMeter = "searches" | "pageReads";

interface ToolBase<Input> {
  readonly name: string;
  readonly description: string;
  readonly input: z.ZodType<Input>;
  /** The JSON Schema that models see, where it does not come from `input`. */
  readonly parameters?: Record<string, unknown>;
  /** Its results are other people's text, which the model is told not to obey. */
  readonly untrusted?: boolean;
  /** Its results repeat what a model wrote, so they are no evidence for a price or a link. */
  readonly hearsay?: boolean;
  /** Its results are erased when the task ends. */
  readonly transient?: boolean;
  /** The `answer` of its report ends the task only if the model marks the call as all that the message asks for. */
  readonly answersWholeRequest?: boolean;
  /** How long a call may take; 120 by default. */
  readonly timeoutSeconds?: number;
  /** Whether a call waits for its owner to approve it. An approved call never runs twice. */
  readonly approval?:
    | boolean
    | { test(input: Input, context: TaskContext): Promise<boolean> | boolean }["test"];
  /** The limit that each call counts against. */
  readonly meter?: CallMeter;
}

/** A tool with no effect in the store. Calls run in parallel, and again after a crash. */
export interface ReadingTool<Input = unknown> extends ToolBase<Input> {
  /** Returns text, anything that JSON can hold, or a `report`. */
  run(input: Input, context: ToolContext): unknown;
  /** It changes something outside. It runs alone and at most once; after a crash its outcome is unknown. */
  readonly unrepeatable?: boolean;
}

/** A tool whose effect, result and receipts are committed together, exactly once. */
export interface WritingTool<Input = unknown> extends ToolBase<Input> {
  /** Fetches what the effect needs. This part may run again after a crash, so it changes nothing. */
  prepare(input: Input, context: ToolContext): Promise<ToolEffect> | ToolEffect;
}

export interface ToolEffect extends Effect<unknown> {
  /** Runs after the commit, and gives the model a fuller result. After a crash it gets the commit's. */
  afterwards?(): Promise<unknown>;
}

export type Tool<Input = unknown> = ReadingTool<Input> | WritingTool<Input>;

/** Tools that are only known at run time, such as an MCP server's. It is asked whenever a task starts or resumes. */
export interface ToolSource {
  readonly name: string;
  /** Joins the services of any agency that uses the source. */
  readonly service?: Service;
  tools(platform: Platform, task?: RunningTask): Promise<readonly Tool[]> | readonly Tool[];
}

const toolOptions = optionsOf<ReadingTool & WritingTool>({
  name: z.string().regex(/^[\w-]{1,64}$/, "use up to 64 letters, digits, _ or -"),
  description: z.string(),
  input: aSchema,
  parameters: anObject.optional(),
  untrusted: aFlag,
  hearsay: aFlag,
  transient: aFlag,
  answersWholeRequest: aFlag,
  timeoutSeconds: z.number().positive().optional(),
  meter: z.enum(["searches", "pageReads"]).optional(),
  approval: z.union([z.boolean(), aFunction], "give true, or a test of the arguments").optional(),
  run: aFunction.optional(),
  unrepeatable: aFlag,
  prepare: aFunction.optional(),
}).refine((tool) => "run" in tool !== "prepare" in tool, "give either run or prepare");

/** Throwing a `BullpenError` gives the model its message as the result. Other errors are masked. */
export function defineTool<Input>(tool: ReadingTool<Input>): ReadingTool<Input>;
export function defineTool<Input>(tool: WritingTool<Input>): WritingTool<Input>;
export function defineTool<Input>(tool: Tool<Input>): Tool<Input> {
  checkDefinition("defineTool", toolOptions, tool);
  if (describeInput(tool).type !== "object")
    throw mistake(`The input of ${tool.name} must be a z.object({ ... }).`);
  return tool;
}

function describeInput(tool: Pick<Tool, "name" | "input" | "parameters">): Record<string, unknown> {
  try {
    return parametersOf(tool);
  } catch (error) {
    throw mistake(`The input of ${tool.name} cannot be described to a model: ${error}.`);
  }
}

interface ReportDetails {
  receipts?: readonly Receipt[];
  /** What the call cost. */
  dollars?: number;
  /** Ends the task with these words and no further model call, if the model made no other call. See `answersWholeRequest`. */
  answer?: string | undefined;
}

/** A tool's result as the model will read it, with what goes to the caller beside it. */
export class Report {
  readonly text: string;
  readonly receipts: readonly Receipt[];
  readonly dollars: number;
  readonly answer: string | undefined;

  constructor(result: unknown, { receipts = [], dollars = 0, answer }: ReportDetails = {}) {
    this.text = typeof result === "string" ? result : JSON.stringify(result ?? null);
    this.receipts = receipts;
    this.dollars = dollars;
    this.answer = answer;
  }
}

export function report(result: unknown, details: ReportDetails): Report {
  return new Report(result, details);
}

export function toReport(output: unknown): Report {
  return output instanceof Report ? output : new Report(output);
}

/** `read` marks a page that was opened, where others were only found. */
export function sourceReceipt({ url, title, read }: { url: string; title: string; read?: boolean }): Receipt {
  return { kind: "source", id: url, data: { url, title: title.slice(0, 200), ...(read && { read }) } };
}

/** A source shows what a task read. Every other receipt, even an agency's own of the kind "source", shows what it did. */
export const isSourceReceipt = ({ kind, data }: Receipt) =>
  kind === "source" && typeof data.url === "string" && typeof data.title === "string";
