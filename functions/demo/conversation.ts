// The demo in a terminal: a short conversation that uses each of the desk's features once.
import { answerPrinter } from "../cli/chat.ts";
import type { ActionClient } from "../cli/client.ts";
import { describeTask, followTask } from "../cli/follow.ts";
import type { TaskView } from "../plugins/tasks/index.ts";
import type { PastClock } from "./history.ts";

/** The journal needs time to pass before it has scores. */
export const DAYS_BEFORE_THE_JOURNAL = 30;

/** Gives whether every task completed. */
export async function converse(call: ActionClient, clock: PastClock): Promise<boolean> {
  let allCompleted = true;
  async function say(message: string, allow?: object): Promise<void> {
    console.log(`\nYou: ${message}${allow ? ` (allow: ${JSON.stringify(allow)})` : ""}`);
    const sent = await call<TaskView>("Chat", { message, allow, wait_seconds: 0 });
    const answer = answerPrinter("CEO");
    const { task, summary } = await followTask(call, sent.task_id, {
      onCall: (line) => console.log(`  ${line.replace(/ \{.*/, "")}`),
      onText: answer.add,
    });
    // The answers already link their sources and name their alerts.
    const trades = summary.filter((line) => /^(Bought|Sold) /.test(line));
    answer.finish(describeTask({ ...task, sources: [] }, trades));
    allCompleted &&= task.status === "completed";
  }

  await say("Research Amazon and buy 3 shares if the news is good.");
  await say("How are Microsoft's finances, and what is the case against it?");
  await say("Backtest 30% Amazon and 60% SPY.");
  await say("Rebalance to 30% Amazon and 60% SPY.", { buy: 10_000 });
  await say("Tell me if Amazon falls 20%.");
  clock.skipTo(0);
  console.log("\nA month passes.");
  await say("How have our decisions turned out?");
  return allCompleted;
}
