import {
  type Agent,
  BullpenError,
  defineService,
  type Environment,
  modelService,
  type Platform,
  positiveNumber,
  RateLimit,
  readSettings,
} from "../../lib.ts";

/** A budget also counts tokens, so that it bounds a model whose price is not known. */
const TOKENS_PER_DOLLAR = 5_000_000;
/** One conversation on a shared key gets this part of the key's request rate and unfinished tasks. */
const GUEST_SHARE = 0.1;

const amount = positiveNumber.optional();
const count = positiveNumber.int().optional();

const SETTINGS = {
  BULLPEN_REQUESTS_PER_MINUTE: count,
  BULLPEN_UNFINISHED_TASKS: count,
  BULLPEN_DOLLARS_PER_DAY: amount,
  BULLPEN_TOKENS_PER_DAY: amount,
  BULLPEN_TOTAL_DOLLARS_PER_DAY: amount,
  BULLPEN_TOTAL_TOKENS_PER_DAY: amount,
  BULLPEN_GUEST_DOLLARS: amount,
  BULLPEN_GUEST_TOKENS: amount,
};
type Setting = keyof typeof SETTINGS;

export type SpendLimit = Record<"dollars" | "tokens", { limit: number; setting: Setting }>;

/** Raising the request rate or a key's dollars also raises the defaults of the limits that depend on them. */
function readKeyLimits(env: Environment) {
  const given = readSettings(env, SETTINGS);
  const budget = (dollarSetting: Setting, tokenSetting: Setting, usualDollars: number): SpendLimit => {
    const dollars = given[dollarSetting] ?? usualDollars;
    const tokens = given[tokenSetting] ?? Math.max(dollars, usualDollars) * TOKENS_PER_DOLLAR;
    return {
      dollars: { limit: dollars, setting: dollarSetting },
      tokens: { limit: tokens, setting: tokenSetting },
    };
  };
  const requestsPerMinute = given.BULLPEN_REQUESTS_PER_MINUTE ?? 1200;
  const unfinishedTasks = given.BULLPEN_UNFINISHED_TASKS ?? Math.max(100, Math.floor(requestsPerMinute / 12));
  const key = budget("BULLPEN_DOLLARS_PER_DAY", "BULLPEN_TOKENS_PER_DAY", 10);
  const totalDollars = Math.max(100, 10 * key.dollars.limit);
  return {
    requestsPerMinute,
    unfinishedTasks,
    guestUnfinishedTasks: Math.ceil(unfinishedTasks * GUEST_SHARE),
    key,
    deployment: budget("BULLPEN_TOTAL_DOLLARS_PER_DAY", "BULLPEN_TOTAL_TOKENS_PER_DAY", totalDollars),
    guest: budget("BULLPEN_GUEST_DOLLARS", "BULLPEN_GUEST_TOKENS", 1),
  };
}

/** The limits on a key, a guest and the whole server. A single task's limits are the engine's. */
export const limitsService = defineService({
  create({ env, clock }) {
    const limits = readKeyLimits(env);
    const rate = (perMinute: number, whose: string) =>
      new RateLimit(
        clock,
        perMinute,
        `This ${whose} may make ${perMinute} requests a minute (BULLPEN_REQUESTS_PER_MINUTE). Wait, and try again.`,
      );
    return {
      ...limits,
      keyRate: rate(limits.requestsPerMinute, "key"),
      guestRate: rate(Math.ceil(limits.requestsPerMinute * GUEST_SHARE), "conversation"),
    };
  },
});

/** Without a model's price, the limits in dollars cannot see what it costs. */
export function unpricedModels(use: Platform["use"], agents: readonly Agent[]): string[] {
  const names = agents.flatMap((agent) => {
    try {
      const { model, price } = use(modelService).forAgent(agent);
      return price ? [] : model.name;
    } catch (error) {
      if (error instanceof BullpenError) return [];
      throw error;
    }
  });
  return [...new Set(names)];
}

/** The line about budgets that start-up prints. It counts tokens where a model's price is unknown. */
export function describeBudget(use: Platform["use"], agents: readonly Agent[]): string {
  const { key, deployment } = use(limitsService);
  const inDollars = `$${key.dollars.limit} a day for each key, and $${deployment.dollars.limit} in all`;
  const unpriced = unpricedModels(use, agents).join(" and ");
  if (!unpriced) return inDollars;
  const [each, all] = [key, deployment].map(({ tokens }) => tokens.limit.toLocaleString("en-US"));
  return `${each} tokens a day for each key, and ${all} in all. The price of ${unpriced} is not known, so set BULLPEN_MODEL_PRICE to hold it to ${inDollars}`;
}
