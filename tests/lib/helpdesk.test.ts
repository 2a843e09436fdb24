// An agency without the trading plug-in meets nothing of trading.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/platform.ts";
import { spawnServer } from "../support/process.ts";
import { playing } from "../support/scripts.ts";
import { startSurroundings, TOKEN } from "../support/server.ts";

const LIST_MODULES = `const { appendFileSync } = require("node:fs");
require("node:module").registerHooks({
  load: (url, context, next) => (appendFileSync("modules.txt", url + "\\n"), next(url, context)),
});`;

const TRADING_WORDS =
  /\b(trad(e|er|ing)s?|orders?|accounts?|portfolios?|markets?|holdings?|stocks?|tickers?|crypto(?!\.)|bitcoin|invest\w*|buy|sell)\b.{0,40}/gi;

async function startHelpdesk() {
  const cwd = scratchFolder();
  copyFileSync(join(import.meta.dirname, "helpdesk.ts"), join(cwd, "agency.ts"));
  writeFileSync(join(cwd, "list-modules.cjs"), LIST_MODULES);
  const { env, model } = await startSurroundings(
    playing(({ message }) => ({
      Front: [[["SendMessage", { recipient: "Clerk", message, wait: true }]]],
      Clerk: [message.split(" ").map((kind) => ["record", { kind }])],
    })),
  );
  const server = await spawnServer({ ...env, NODE_OPTIONS: "--require ./list-modules.cjs" }, cwd);
  return { ...server, model, cwd };
}

test("its documents, replies, prompts and dashboard have no word of trading, and it loads none of that code", async () => {
  const { url, call, model, cwd, output } = await startHelpdesk();
  const task = await call("Chat", { message: "refund" });
  const schedule = await call("SetSchedule", {
    recipient: "Clerk",
    message: "x",
    cron: "0 9 * * *",
    time_zone: "UTC",
  });
  const post = (path: string, body: object, headers: object) =>
    fetch(url + path, {
      method: "POST",
      body: JSON.stringify(body),
      headers: { "content-type": "application/json", ...headers },
    });
  const mcp = { authorization: `Bearer ${TOKEN}`, accept: "application/json, text/event-stream" };
  const served = await Promise.all([
    ...["openapi.json", "openapi.full.json", "privacy", "", "dashboard/main.js", "dashboard/main.css"].map(
      (path) => fetch(`${url}/${path}`),
    ),
    post("/dashboard/sign-in", { key: TOKEN }, { origin: url }),
    post("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/list" }, mcp),
  ]);
  expect(served.map(({ status }) => status)).toEqual(served.map(() => 200));
  const replies = await Promise.all([
    call("GetResponse", { recipient: "Front", conversation_id: "unused" }),
    call("GetTrace", { task_id: task.task_id }),
    ...["ListTasks", "ListSchedules", "GetNotifications", "GetUsage"].map((action) => call(action)),
  ]);
  const everything = [
    ...(await Promise.all(served.map((response) => response.text()))),
    JSON.stringify([task, schedule, replies, model.turns.map(({ request }) => request)]),
    output.stdout,
  ];
  expect(everything.join("\n").match(TRADING_WORDS)).toBeNull();

  const modules = readFileSync(join(cwd, "modules.txt"), "utf8");
  expect(modules).toContain("plugins/research/");
  expect(modules.match(/.*(plugins\/(trading|market)|agencies\/|big\.js).*/g)).toBeNull();
});

test("its receipts may have any kind", async () => {
  const kinds = ["order", "trade", "source", "strategy", "__proto__", "constructor"];
  const { call } = await startHelpdesk();
  const task = await call("Chat", { message: kinds.join(" ") });
  expect(task).toMatchObject({ status: "completed", sources: [], next: "Give the user the response." });
  expect(task.receipts).toEqual(kinds.map((kind) => ({ kind, data: { n: 1 } })));
});
