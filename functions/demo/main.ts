// The real server on its own data, with stand-ins for all that is outside. It plays a conversation, or with --serve stays up.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Command } from "commander";
import desk from "../agencies/desk/agency.ts";
import { type ActionClient, httpClient } from "../cli/client.ts";
import { describeTask, followTask } from "../cli/follow.ts";
import { stopSignal } from "../cli/terminal.ts";
import { systemClock } from "../core/clock.ts";
import type { TaskView } from "../plugins/tasks/index.ts";
import { type RunningServer, serve } from "../runtime/serve.ts";
import { makeHistory, PastClock } from "./history.ts";
import { showcaseScript } from "./history-script.ts";
import { startModelStandIn } from "./model-stand-in.ts";
import { startWebStandIn } from "./web-stand-in.ts";

const CONVERSATION = ["Research Amazon and buy 3 shares if the news is good.", "What do I hold now?"];

const options = new Command("demo")
  .option("--serve", "stay up, with a few months of history in the dashboard")
  .parse()
  .opts<{ serve?: boolean }>();
/** Long enough, in the dashboard, to watch the agents work. */
const thinkingMs = options.serve ? 600 : 200;
const past = options.serve ? new PastClock() : undefined;

const folder = mkdtempSync(join(tmpdir(), "bullpen-demo-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const model = await startModelStandIn(async (turn) => {
  if (past?.isPast) past.skip(thinkingMs);
  else await pause(thinkingMs);
  return showcaseScript(turn);
});
const web = await startWebStandIn();
const server = await serve({
  agency: { ...desk, name: "Bullpen demo" },
  clock: past ?? systemClock,
  env: {
    ...model.env,
    ...web.env,
    PORT: (options.serve && process.env.PORT) || "0",
    BULLPEN_DATA: folder,
    BULLPEN_MARKET: "simulated",
    BULLPEN_MODEL: "stand-in",
    BULLPEN_MODEL_PRICE: "0.10/0.50",
    BULLPEN_LOG_LEVEL: "warn",
  },
});

try {
  console.log(
    "Bullpen demo. The server, engine and ledger are real. The model, search and prices are stand-ins.",
  );
  const call = httpClient(server.url, server.token);
  await (past ? stayUp(server, call, past) : converse(call));
} finally {
  await server.close();
  await Promise.all([model.close(), web.close()]);
}

async function converse(call: ActionClient): Promise<void> {
  for (const message of CONVERSATION) {
    console.log(`\nYou: ${message}`);
    const sent = await call<TaskView>("Chat", { message, wait_seconds: 0 });
    const { task, summary } = await followTask(call, sent.task_id, {
      onCall: (line) => console.log(`  ${line}`),
    });
    console.log(`CEO: ${describeTask(task, summary)}`);
    if (task.status !== "completed") process.exitCode = 1;
  }
}

async function stayUp({ url, token }: RunningServer, call: ActionClient, clock: PastClock): Promise<void> {
  const signalled = stopSignal();
  console.log("Making five months of history...");
  await makeHistory(call, clock);
  const link = await call<{ url: string }>("GetDashboardLink");
  console.log(`\nOpen the dashboard: ${link.url}`);
  console.log(`That link works once. To sign in again at ${url}, use the key ${token}`);
  console.log("Ctrl+C ends the demo and deletes its data.");
  await signalled;
}
