import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Action } from "../../functions/actions/action.ts";
import { type Backend, invoke } from "../../functions/actions/invoke.ts";
import { systemClock } from "../../functions/core/clock.ts";
import type { RunningTask } from "../../functions/engine/task-context.ts";
import type { Tool, ToolContext } from "../../functions/engine/tool.ts";
import type { Platform } from "../../functions/platform.ts";
import { marketTools } from "../../functions/plugins/market/tools.ts";
import { mandateFor } from "../../functions/plugins/trading/agents/mandate.ts";
import { accountTools, trading } from "../../functions/plugins/trading/index.ts";
import { scratchFolder, testPlatform } from "./platform.ts";
import { callTool } from "./tools.ts";

/** A price folder. A row is `date,open,high,low,close,volume,dividend,split`; see `flat`. */
export function priceFiles(rowsBySymbol: Record<string, string[]>, folder = scratchFolder()): string {
  for (const [symbol, rows] of Object.entries(rowsBySymbol)) {
    const lines = ["date,open,high,low,close,volume,dividend,split", ...rows];
    writeFileSync(join(folder, `${symbol}.csv`), lines.join("\n"));
  }
  return folder;
}

/** A day on which the price never moved. */
export const flat = (date: string, price: number | string, { dividend = "", split = "" } = {}) =>
  `${date},${price},${price},${price},${price},1000,${dividend},${split}`;

/** A task that may do anything. */
const TASK: RunningTask = {
  id: "task1",
  message: "",
  conversation: "default",
  keyId: "alice",
  scope: "default",
  parentId: null,
  input: {},
  authority: mandateFor({
    id: "task1",
    message: "",
    allow: { buy: "any", sell: "any", change_strategy: true },
  }),
  hasReadOutsideText: false,
  speaksForUser: false,
};

/** A date alone means late morning in New York. */
const timeOf = (when: string) => Date.parse(when.includes("T") ? when : `${when}T16:00:00Z`);

/** The trading actions and tools on a real store, with a clock that the test sets. */
export function tradingDesk(env: Record<string, string>, when: string, parts: Partial<Platform> = {}) {
  let now = timeOf(when);
  const platform = testPlatform({ env, clock: { ...systemClock, now: () => now }, ...parts });
  const signal = new AbortController().signal;

  async function call(name: string, input: object = {}, owner = "alice"): Promise<any> {
    const action = (trading.actions as readonly Action[]).find((candidate) => candidate.name === name)!;
    const caller = { owner, keyId: owner, role: "owner" } as const;
    return JSON.parse((await invoke({ platform } as Backend, action, input, { caller, signal })).json);
  }

  const bound = { ...platform, owner: "alice", scope: "default" };

  function useTool(name: string, given: object = {}, overrides: Partial<ToolContext> = {}) {
    const tool = ([...accountTools, ...marketTools] as Tool[]).find((candidate) => candidate.name === name)!;
    return callTool(platform, tool, given, { scope: bound.scope, taskId: TASK.id, task: TASK, ...overrides });
  }

  const order =
    (side: string) =>
    (symbol: string, size: number | string | object, more: object = {}) => {
      const terms = typeof size === "object" ? size : { quantity: size };
      return call("PlaceOrder", { side, symbol, rationale: "A test.", ...terms, ...more });
    };

  return {
    platform,
    bound,
    call,
    useTool,
    buy: order("buy"),
    sell: order("sell"),
    account: (account?: string) => call("GetAccount", { account }),
    transactions: async (account?: string) =>
      (await call("ListTransactions", { account, limit: 200 })).transactions,
    goTo(later: string) {
      now = timeOf(later);
    },
  };
}

export type TradingDesk = ReturnType<typeof tradingDesk>;

export const deskWithPrices = (rowsBySymbol: Record<string, string[]>, when: string) =>
  tradingDesk({ BULLPEN_MARKET: priceFiles(rowsBySymbol) }, when);
