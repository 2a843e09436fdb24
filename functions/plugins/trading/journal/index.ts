// Each decision with its reason, scored against SPY. It is a part of the trading plug-in.
import { type Agency, definePlugin, type Hooks } from "../../../lib.ts";
import { recordPasses } from "./passes.ts";
import { getJournal, journalTool } from "./reading.ts";
import { holdSteeredChange, journalBrief } from "./recall.ts";
import { passRecords } from "./records.ts";

export { journalBrief };
export const journalTools = [journalTool];

function hooks({ chart, host }: Agency): Hooks {
  const remembers = (agent: string) => chart.find(agent)?.brief === journalBrief;
  // The hosted first agent has PlaceOrder, like a chat host.
  const canTrade = (agent: string) =>
    agent === host.caller || (chart.find(agent)?.tools ?? []).some(({ name }) => name === "buy_shares");
  return {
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
