// Each decision with its reason, scored against SPY. It is a part of the trading plug-in.
import { type Agency, definePlugin, type Hooks } from "../../../lib.ts";
import { passRecords, recordPasses } from "./passes.ts";
import { getJournal, journalTool } from "./reading.ts";
import { holdSteeredChange, recall } from "./recall.ts";

export const journalTools = [journalTool];

function hooks({ chart, host }: Agency): Hooks {
  const has = (agent: string, tool: string) =>
    chart.find(agent)?.tools.some(({ name }) => name === tool) ?? false;
  const remembers = (agent: string) => has(agent, journalTool.name);
  // The hosted first agent has PlaceOrder, like a chat host.
  const canTrade = (agent: string) => has(agent, "buy_shares") || agent === host.caller;
  return {
    brief: (context) => (remembers(context.agent) ? recall(context) : undefined),
    beforeTool: (call, context) => (remembers(call.agent) ? holdSteeredChange(call, context) : undefined),
    taskEnds: (task, context) => recordPasses(task, context, canTrade),
  };
}

export const journal = definePlugin({
  name: "journal",
  actions: [getJournal],
  collections: [passRecords],
  hooks,
});
