import { z } from "zod";
import { HOUR_MS } from "../core/clock.ts";
import { type Environment, positiveNumber, readSettings } from "../core/settings.ts";

export const usageSchema = z.object({
  modelCalls: z.number(),
  /** The model calls whose price is not known, which `dollars` leaves out. */
  unpricedCalls: z.number(),
  toolCalls: z.number(),
  inputTokens: z.number(),
  cachedTokens: z.number(),
  outputTokens: z.number(),
  searches: z.number(),
  pageReads: z.number(),
  dollars: z.number(),
  /** Time spent in model and tool calls. Queueing and downtime are not the task's doing, and do not count. */
  workingMs: z.number(),
});
export type Usage = z.infer<typeof usageSchema>;

export const NO_USAGE: Usage = {
  modelCalls: 0,
  unpricedCalls: 0,
  toolCalls: 0,
  inputTokens: 0,
  cachedTokens: 0,
  outputTokens: 0,
  searches: 0,
  pageReads: 0,
  dollars: 0,
  workingMs: 0,
};

export function addUsage(usage: Usage, more: Partial<Usage>): Usage {
  const sum = { ...usage };
  for (const name of Object.keys(more) as (keyof Usage)[]) sum[name] += more[name] ?? 0;
  return sum;
}

export function usageSince(earlier: Usage, usage: Usage): Usage {
  const difference = { ...usage };
  for (const name of Object.keys(earlier) as (keyof Usage)[]) difference[name] -= earlier[name];
  return difference;
}

/** What a budget counts. Tokens bound a model whose price is not known. */
export const spendSchema = z.object({ dollars: z.number(), tokens: z.number() });
export type Spend = z.infer<typeof spendSchema>;

export const SPEND_UNITS = spendSchema.keyof().options;
export const NO_SPEND: Spend = { dollars: 0, tokens: 0 };

export const mapSpend = (amount: (unit: keyof Spend) => number): Spend => ({
  dollars: amount("dollars"),
  tokens: amount("tokens"),
});

export const addSpend = (spend: Spend, more = NO_SPEND) => mapSpend((unit) => spend[unit] + more[unit]);

export function spendOf({ dollars = 0, inputTokens = 0, outputTokens = 0 }: Partial<Usage>): Spend {
  return { dollars, tokens: inputTokens + outputTokens };
}

/** What a task and everything that it delegates may use, with the setting that raises each limit. */
const METERS = {
  modelCalls: { setting: "BULLPEN_TASK_MODEL_CALLS", limit: 200, used: (usage: Usage) => usage.modelCalls },
  tokens: {
    setting: "BULLPEN_TASK_TOKENS",
    limit: 5_000_000,
    used: (usage: Usage) => usage.inputTokens + usage.outputTokens,
  },
  dollars: { setting: "BULLPEN_TASK_DOLLARS", limit: 3, used: (usage: Usage) => usage.dollars },
  seconds: { setting: "BULLPEN_TASK_SECONDS", limit: 3600, used: (usage: Usage) => usage.workingMs / 1000 },
  searches: { setting: "BULLPEN_TASK_SEARCHES", limit: 100, used: (usage: Usage) => usage.searches },
  pageReads: { setting: "BULLPEN_TASK_PAGE_READS", limit: 100, used: (usage: Usage) => usage.pageReads },
};

export type Meter = keyof typeof METERS;
export type Allowance = Record<Meter, number>;

const METER_NAMES = Object.keys(METERS) as [Meter, ...Meter[]];
export const allowanceSchema = z.record(z.enum(METER_NAMES), z.number());

export const TURNS_SETTING = "BULLPEN_TASK_TURNS";

export const settingOf = (meter: Meter) => METERS[meter].setting;

export interface Limits {
  /** The model calls of one task, apart from those that it delegates. */
  turns: number;
  allowance: Allowance;
  /** How much history and how many results a model is shown, before it has refused any context. */
  contextTokens: number;
  /** How long a call waits for approval before it lapses. */
  approvalMs: number;
}

export function readLimits(env: Environment): Limits {
  const read = (setting: string, fallback: number) =>
    readSettings(env, { [setting]: positiveNumber.optional() })[setting] ?? fallback;
  return {
    turns: read(TURNS_SETTING, 25),
    contextTokens: read("BULLPEN_CONTEXT_TOKENS", 200_000),
    approvalMs: Math.ceil(read("BULLPEN_APPROVAL_HOURS", 24) * HOUR_MS),
    allowance: mapAllowance((meter) => read(METERS[meter].setting, METERS[meter].limit)),
  };
}

export function mapAllowance(amount: (meter: Meter) => number): Allowance {
  const allowance = {} as Allowance;
  for (const meter of METER_NAMES) allowance[meter] = amount(meter);
  return allowance;
}

export const usedOf = (meter: Meter, usage: Usage) => METERS[meter].used(usage);
