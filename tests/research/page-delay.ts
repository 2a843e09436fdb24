// Measures how long other requests wait while the server reads 5 MB pages: node tests/research/page-delay.ts
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { bullpenCommand } from "../../functions/core/command.ts";
import { startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";

const SENTENCE = "Sales rose by a fifth in the quarter, the company said, and it raised its outlook.";
const UNITS = {
  prose: `<p>${SENTENCE}</p>`,
  table: "<table><tr><td>2026-01-02<td>12.50<td>13.25</table>",
  links: `<div><a href="/story">A headline</a><span>${SENTENCE}</span></div>`,
};

const web = await startWebStandIn();
const model = await startModelStandIn(
  ({ message, results }) => results[0]?.output ?? [["fetch_page", { url: message }]],
);
const folder = mkdtempSync(join(tmpdir(), "bullpen-"));
const server = spawn(bullpenCommand.command, [...bullpenCommand.args, "serve"], {
  cwd: folder,
  env: {
    ...web.env,
    ...model.env,
    PORT: "0",
    BULLPEN_TOKEN: "page-delay-benchmark",
    BULLPEN_MARKET: "simulated",
    METADATA_SERVER_DETECTION: "none",
  },
  stdio: ["ignore", "pipe", "ignore"],
});
const origin = await new Promise((resolve) =>
  createInterface(server.stdout).on("line", (line) => {
    if (line.includes("listening on")) resolve(line.split(" ").at(-1));
  }),
);

async function ask(message: string): Promise<any> {
  const response = await fetch(`${origin}/SendMessage`, {
    method: "POST",
    headers: { authorization: "Bearer page-delay-benchmark", "content-type": "application/json" },
    body: JSON.stringify({ recipient: "Researcher", message, wait_seconds: 40 }),
  });
  return response.json();
}

/** Asks for /health every 5 ms until the work ends. */
async function delaysDuring(work: Promise<unknown>) {
  let isDone = false;
  const delays: number[] = [];
  const start = performance.now();
  void work.finally(() => (isDone = true));
  while (!isDone) {
    const sent = performance.now();
    await (await fetch(`${origin}/health`)).text();
    delays.push(performance.now() - sent);
    await pause(5);
  }
  return {
    ms: Math.round(performance.now() - start),
    requests: delays.length,
    slowestMs: Math.round(Math.max(...delays)),
  };
}

// A task that reads no page loads the model's client, so that the first row counts only page reading.
await ask("not an address");
const rows: Record<string, object> = { idle: await delaysDuring(pause(1000)) };
for (const [name, unit] of Object.entries(UNITS)) {
  const page = Buffer.from(unit.repeat(Math.ceil(5_000_000 / unit.length)));
  const task = ask(web.addPage(`/${name}`, (_, response) => response.end(page)));
  rows[name] = { ...(await delaysDuring(task)), read: (await task).response.includes("Page 1 of") };
}
console.table(rows);

server.kill();
await Promise.all([once(server, "close"), web.close(), model.close()]);
rmSync(folder, { recursive: true });
