// What MCP servers and OpenAPI documents have in common as sources of tools.
import { closest } from "fastest-levenshtein";
import type { Logger } from "pino";
import { z } from "zod";
import { aFlag, aFunction, mistake } from "../core/definitions.ts";
import { derivedId } from "../core/ids.ts";
import type { Environment } from "../core/settings.ts";
import type { TaskContext } from "../engine/task-context.ts";
import { defineTool, type Tool, type ToolContext } from "../engine/tool.ts";
import { type Arguments, withoutIdleNulls } from "./arguments.ts";
import type { Credentials } from "./credentials.ts";

const DEFAULT_TIMEOUT_SECONDS = 60;
const MAX_LISTED_NAMES = 40;

type Input = Record<string, unknown>;

/** Values as they are, or a function that takes them from Bullpen's settings. Unset ones are left out. */
export type Values = Environment | ((settings: Environment) => Environment);

/** Options name a tool as its source does, without the prefix. */
export interface SourceConfig<Offer> {
  name: string;
  /** The tools to offer, by name or by a test. All of them by default. */
  tools?: readonly string[] | ((tool: Offer) => boolean);
  /** Goes before each tool's name, where two sources use the same names. */
  prefix?: string;
  /** The calls that wait for the owner: all of them, those of some tools, or those that pass a test. */
  approval?:
    | boolean
    | readonly string[]
    | ((name: string, input: Input, context: TaskContext) => Promise<boolean> | boolean);
  /** Its results hold no text from strangers, so they are not marked as untrusted. */
  trusted?: boolean;
  timeoutSeconds?: number;
  /** The secret settings that its other options read. */
  secrets?: readonly string[];
}

export const texts = z.array(z.string());

export const SOURCE_OPTIONS: Record<keyof SourceConfig<unknown>, z.ZodType> = {
  name: z.string(),
  tools: z.union([texts, aFunction], "give a list of names, or a function").optional(),
  prefix: z.string().optional(),
  approval: z.union([z.boolean(), texts, aFunction], "give true, a list of names, or a function").optional(),
  trusted: aFlag,
  timeoutSeconds: z.number().positive().optional(),
  secrets: texts.optional(),
};

export function resolveValues(values: Values | undefined, settings: Environment): Record<string, string> {
  const given: object = (typeof values === "function" ? values(settings) : values) ?? {};
  // These have no entries of their own, so the credentials in them would be dropped in silence.
  if (given instanceof Promise || Symbol.iterator in given)
    throw mistake(
      "Give headers, env and query as a plain object, or as a function that returns one at once.",
    );
  const entries = Object.entries(given).filter(([, value]) => value !== undefined && value !== null);
  return Object.fromEntries(entries.map(([name, value]) => [name, String(value)]));
}

export const timeoutMsOf = ({ timeoutSeconds = DEFAULT_TIMEOUT_SECONDS }: { timeoutSeconds?: number }) =>
  Math.ceil(timeoutSeconds * 1000);

/** Thrown for one tool that cannot be offered. The message completes "It cannot be used, because". */
export class Unusable extends Error {}

/** One tool, as its source describes it. */
export interface OutsideTool {
  /** The name for models, where it is not the source's own. */
  shownName?: string;
  description: string;
  arguments: Arguments;
  /** Checks the arguments before anyone is asked to approve them. */
  check?(input: Input, context: z.RefinementCtx): void;
  /** A second call does no harm. */
  repeatable: boolean;
  call(input: Input, context: ToolContext): Promise<string>;
}

/** Turns what a source offers into an agent's tools. */
export class Offers<Offer extends { name: string }> {
  readonly #config: SourceConfig<Offer>;
  readonly #title: string;
  readonly #credentials: Credentials;
  readonly #log: Logger;

  /** The title starts a sentence about the source, as in "The MCP server wiki". */
  constructor(title: string, config: SourceConfig<Offer>, credentials: Credentials, log: Logger) {
    this.#title = title;
    this.#config = config;
    this.#credentials = credentials;
    this.#log = log;
  }

  /** A misspelt name under `approval` would let its tool run unasked, so it is refused like one under `tools`. */
  choose(offers: readonly Offer[]): Offer[] {
    const { tools = () => true, approval } = this.#config;
    const named = (wanted: string) =>
      offers.find(({ name }) => name === wanted) ?? this.#refuseName(wanted, offers);
    if (Array.isArray(approval)) approval.forEach(named);
    return typeof tools === "function"
      ? offers.filter((offer) => tools(offer))
      : [...new Set(tools)].map(named);
  }

  /** A tool that is unusable is left out, unless it was chosen by name. */
  toTools<Chosen extends Offer>(chosen: readonly Chosen[], describe: (offer: Chosen) => OutsideTool): Tool[] {
    return chosen.flatMap((offer) => {
      try {
        return this.toTool(offer.name, describe(offer));
      } catch (error) {
        if (!(error instanceof Unusable)) throw error;
        if (Array.isArray(this.#config.tools))
          throw mistake(
            `${this.#title} has a tool "${offer.name}" that cannot be used, because ${error.message}.`,
          );
        this.noteLeftOut(offer.name, error.message);
        return [];
      }
    });
  }

  noteLeftOut(tool: string, reason: string): void {
    this.#log.warn({ source: this.#config.name, tool, reason }, "a tool was left out");
  }

  toTool(name: string, tool: OutsideTool): Tool {
    const { prefix = "", trusted, approval = false } = this.#config;
    const { schema, rules } = tool.arguments;
    return defineTool({
      name: functionName(tool.shownName ?? prefix + name),
      description: [tool.description, ...rules].join("\n"),
      // The nulls go first, so that the owner approves the very arguments that are sent.
      input: z.preprocess(
        (given) => withoutIdleNulls(given, schema),
        z.record(z.string(), z.unknown()).superRefine((input, context) => tool.check?.(input, context)),
      ),
      parameters: schema,
      untrusted: !trusted,
      unrepeatable: !tool.repeatable,
      approval:
        typeof approval === "function"
          ? (input, context) => approval(name, input, context)
          : typeof approval === "boolean"
            ? approval
            : approval.includes(name),
      // The source keeps its own time, for each of two attempts at connecting and calling, and says what is known.
      timeoutSeconds: (5 * timeoutMsOf(this.#config)) / 1000,
      run: (input, context) => this.#credentials.hiddenFrom(tool.call(input, context)),
    });
  }

  #refuseName(wanted: string, offers: readonly Offer[]): never {
    const names = offers.map(({ name }) => name);
    const hint =
      names.length > MAX_LISTED_NAMES
        ? `The nearest is "${closest(wanted, names)}"`
        : `It has: ${names.join(", ")}`;
    throw mistake(`${this.#title} has no tool "${wanted}". ${hint}.`);
  }
}

export const withAllowedCharacters = (name: string) => name.replace(/[^\w-]/g, "_");

/** Sources allow names that model services refuse. The hash keeps two such names apart. */
function functionName(name: string): string {
  const allowed = withAllowedCharacters(name);
  if (allowed === name && name.length <= 64) return name;
  return `${allowed.slice(0, 57)}_${derivedId(name).slice(0, 6)}`;
}
