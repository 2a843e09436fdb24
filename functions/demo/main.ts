// The real server on its own data, with stand-ins for all that is outside. It plays a conversation, or with --serve stays up.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { Command } from "commander";
import desk from "../agencies/desk/agency.ts";
import { type ActionClient, httpClient } from "../cli/client.ts";
import { stopSignal } from "../cli/terminal.ts";
import { type RunningServer, serve } from "../runtime/serve.ts";
import { startDemoSec } from "./companies.ts";
import { converse, DAYS_BEFORE_THE_JOURNAL } from "./conversation.ts";
import { makeHistory, PastClock } from "./history.ts";
import { startModelStandIn } from "./model-stand-in.ts";
import { showcaseScript } from "./showcase-script.ts";
import { startWebStandIn } from "./web-stand-in.ts";

/** Long enough to watch the agents work, and their words appear. */
const PACE_MS = { thinking: 500, writing: 35 };

const options = new Command("demo")
  .option("--serve", "stay up, with a few months of history in the dashboard")
  .parse()
  .opts<{ serve?: boolean }>();
const clock = new PastClock(options.serve ? undefined : DAYS_BEFORE_THE_JOURNAL);

/** The model takes its time only while someone watches. Otherwise the clock skips that time. */
async function spend(ms: number): Promise<void> {
  if (options.serve ? !clock.isPast : process.stdout.isTTY) await pause(ms);
  else clock.skip(ms);
}

const folder = mkdtempSync(join(tmpdir(), "bullpen-demo-"));
process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
const model = await startModelStandIn(
  (turn) => spend(PACE_MS.thinking).then(() => showcaseScript(turn)),
  () => spend(PACE_MS.writing),
);
const [web, sec] = await Promise.all([startWebStandIn(), startDemoSec()]);
const server = await serve({
  agency: { ...desk, name: "Bullpen demo" },
  clock,
  env: {
    ...model.env,
    ...web.env,
    ...sec.env,
    BULLPEN_FETCH_ALLOW: `${web.env.BULLPEN_FETCH_ALLOW},${sec.host}`,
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
    "Bullpen demo. The server, engine and ledger are real. The model, search, filings and prices are stand-ins.",
  );
  const call = httpClient(server.url, server.token);
  if (options.serve) await stayUp(server, call);
  else if (!(await converse(call, clock))) process.exitCode = 1;
} finally {
  await server.close();
  await Promise.all([model.close(), web.close(), sec.close()]);
}

async function stayUp({ url, token, runtime }: RunningServer, call: ActionClient): Promise<void> {
  const signalled = stopSignal();
  console.log("Making five months of history...");
  await makeHistory(call, clock, () => Promise.all(runtime.ticks.map((tick) => tick())));
  const link = await call<{ url: string }>("GetDashboardLink");
  console.log(`\nOpen the dashboard: ${link.url}`);
  console.log(`That link works once. To sign in again at ${url}, use the key ${token}`);
  console.log("Ctrl+C ends the demo and deletes its data.");
  await signalled;
}
