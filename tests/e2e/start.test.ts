import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/platform.ts";
import { bullpen, ROOT, spawnServer, startNode } from "../support/process.ts";
import { startSurroundings } from "../support/server.ts";

test("a first start makes a private token, reads a .env saved on Windows, and says what is off", async () => {
  const cwd = scratchFolder();
  writeFileSync(join(cwd, ".env"), '\ufeffBULLPEN_DATA="my data"\r\n# no key yet\r\nOPENAI_API_KEY=\r\n');
  const { call, printed, kill } = await spawnServer({ PORT: "0" }, cwd);
  await printed(/set OPENAI_API_KEY/);
  const file = join(cwd, "my data/token");
  const key = readFileSync(file, "utf8").trim();
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await call("GetAccount", {}, { key })).cash).toBe("10000.00");
  const { code, stdout, stderr } = await kill("SIGTERM");
  expect(code).toBe(0);
  expect(stdout + stderr).not.toContain(key);
});

test.each([
  ["PORT", "eighty"],
  ["BULLPEN_URL", "https://example.com/api"],
  ["BULLPEN_AGENCY", "nowhere"],
  ["BULLPEN_MARKET", "nowhere"],
])("a wrong %s stops the start with one line that names it", async (name, value) => {
  const { code, stderr } = await bullpen(["serve"], { env: { PORT: "0", [name]: value } });
  expect([code, stderr]).toEqual([1, expect.stringMatching(new RegExp(`^bullpen: .*${name}.*\n$`))]);
});

test("stopping `npm start` stops the server", async () => {
  const env = { PATH: process.env.PATH, ...(await startSurroundings()).env };
  const npm = spawn("npm", ["start", "--silent"], { cwd: ROOT, env, stdio: ["ignore", "pipe", "ignore"] });
  const [greeting] = await once(npm.stdout, "data");
  const health = `${/http:\S+/.exec(String(greeting))?.[0]}/health`;
  expect((await fetch(health)).status).toBe(200);
  npm.kill("SIGTERM");
  // The server holds the other end of this pipe until it exits.
  await once(npm.stdout.resume(), "close");
  await expect(fetch(health)).rejects.toThrow("fetch failed");
});

test("the demo plays a conversation to its receipt, with no key", async () => {
  const { code, stdout } = await startNode([join(ROOT, "functions/demo/main.ts")]).exited;
  expect(code).toBe(0);
  expect(stdout).toMatch(/stand-ins.*Researcher → search_news.*CEO → PlaceOrder.*Receipt: Bought 3 AMZN/s);
  expect(stdout).toMatch(
    /\d billion.*one supplier.*against SPY's.*Bought \S+ SPY.*alert now waits.*to buy AMZN/s,
  );
  expect(stdout).not.toMatch(/Unverified|undefined|NaN|untrusted/);
});
