// Measures how long a 10 MB reply from the SEC holds up the main thread: node tests/company/reply-delay.ts
import { monitorEventLoopDelay } from "node:perf_hooks";
import { pino } from "pino";
import { systemClock } from "../../functions/core/clock.ts";
import { randomId } from "../../functions/core/ids.ts";
import { factsReply, reportsOf, startSecStandIn } from "../../functions/demo/sec-stand-in.ts";
import { createPlatform } from "../../functions/platform.ts";
import { viewCompany } from "../../functions/plugins/company/view.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";

const sec = await startSecStandIn();
const filings = reportsOf({ revenue: 1e9, growth: 0.1, netMargin: 0.1, shares: 1e8 }, sec.lastYear, "9999");
const reply = factsReply(filings);
const tags = reply.facts["us-gaap"]!;
const filler = JSON.stringify(tags.Revenues).length;
for (let size = 0; size < 10e6; size += filler) tags[`Other${size}`] = tags.Revenues!;
const bytes = Buffer.from(JSON.stringify(reply));
sec.serve(sec.addCompany({ tickers: ["HUGE"], name: "Huge", filings }).facts, (_, response) =>
  response.end(bytes),
);

const platform = createPlatform({
  env: { ...sec.env, BULLPEN_MARKET: "simulated" },
  store: new SqliteStore(":memory:"),
  clock: systemClock,
  newId: randomId,
  fetch,
  log: pino({ level: "silent" }),
});

async function measure(what: string, work: () => unknown): Promise<void> {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  const pause = () => new Promise((resolve) => setTimeout(resolve, 5));
  delay.enable();
  await pause();
  const startedAt = performance.now();
  await work();
  const tookMs = performance.now() - startedAt;
  await pause();
  delay.disable();
  console.log(`${what}: ${tookMs.toFixed(0)} ms, longest stall ${(delay.max / 1e6).toFixed(0)} ms`);
}

await measure("A small company, with the thread's start", () => viewCompany(platform, "ZEPH"));
await measure(`A reply of ${(bytes.length / 1e6).toFixed(1)} MB`, () => viewCompany(platform, "HUGE"));
await measure("The same company again", () => viewCompany(platform, "HUGE"));
await measure("For comparison, JSON.parse of that reply", () => JSON.parse(String(bytes)));
await Promise.all([platform.close(), sec.close()]);
