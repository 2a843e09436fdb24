import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { scratchFolder } from "../support/platform.ts";
import { bullpen, CLI, startNode } from "../support/process.ts";
import { gate, startServer, startSurroundings } from "../support/server.ts";

test("the help lists every command, and an unknown one fails", async () => {
  const { code, stdout } = await bullpen(["--help"]);
  expect(code).toBe(0);
  for (const name of [
    "init",
    "serve",
    "chat",
    "trace",
    "schema",
    "deploy",
    "doctor",
    "mcp",
    "key",
    "export",
    "import",
  ]) {
    expect(stdout).toMatch(new RegExp(`^  ${name}\\b`, "m"));
  }
  expect(await bullpen(["trade"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("unknown command"),
  });
});

describe("chat and trace", () => {
  test("chat shows the agents at work and the receipt, and trace shows the same task as a tree", async () => {
    const { env } = await startSurroundings();
    const chat = await bullpen(["chat", "research Amazon and buy 3 shares"], { env });
    expect(chat).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^CEO: .*\nReceipt: Bought 3 AMZN/s),
    });
    expect(chat.stderr).toMatch(/CEO → SendMessage.*Researcher → fetch_page.*Trader → buy_shares/s);
    const trace = await bullpen(["trace"], { env });
    expect(trace.stdout).toMatch(
      /^User → CEO: .*\n {6}CEO → Trader: .*\n {12}Trader → Researcher: .*\(erased\).*\ncompleted /s,
    );
  });

  test("chat puts a receipt of any kind into words", async () => {
    const { env } = await startSurroundings(({ results }) =>
      results.length ? "Done." : [["SetAlert", { symbol: "AMZN", below: 1 }]],
    );
    const { stdout } = await bullpen(["chat", "tell me if Amazon falls to $1"], { env });
    expect(stdout).toMatch(/^Receipt: Alert: when AMZN at or below \$1[.0]*$/m);
  });

  test("each line of input is a message, to a server elsewhere, and a failure sets the exit code", async () => {
    const { url, env } = await startServer({
      script: ({ message }) => (message === "one" ? "\u001b[2JFirst." : ""),
    });
    const remote = { BULLPEN_URL: url, BULLPEN_TOKEN: env.BULLPEN_TOKEN };
    const { child, exited } = startNode([CLI, "chat", "--remote", "--to", "researcher"], { env: remote });
    child.stdin.end("one\n\ntwo\n");
    expect(await exited).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^Researcher: \[2JFirst\.\nResearcher: Failed: /),
    });
    const { stdout } = await bullpen(["trace", "--remote", "--json"], { env: remote });
    expect(JSON.parse(stdout).tasks).toMatchObject([{ message: "two", status: "failed" }]);
  });

  test("Ctrl-C cancels the running task", async () => {
    const held = gate();
    const { env } = await startSurroundings(() => held.pass().then(() => "Late."));
    const { kill } = startNode([CLI, "chat", "--json", "hello"], { env });
    await held.reached;
    expect(JSON.parse((await kill("SIGINT")).stdout).status).toBe("cancelled");
  });
});

describe("doctor", () => {
  const findingsOf = (stdout: string) =>
    Object.fromEntries(JSON.parse(stdout).map((found: any) => [found.check, found]));

  test("passes where everything answers", async () => {
    const { env } = await startSurroundings(() => "OK");
    const { code, stdout } = await bullpen(["doctor"], { env });
    expect([code, stdout]).toEqual([
      0,
      expect.stringMatching(/ok +Store.*ok +Trader's model +gpt-6-luna.*ok +Search/s),
    ]);
  });

  test("names a rejected key and a missing secret", async () => {
    const { env } = await startSurroundings(() => ({ status: 401, body: {} }));
    const cwd = scratchFolder();
    const agents = '[defineAgent({ name: "A", description: "A.", instructions: "A." })]';
    writeFileSync(
      join(cwd, "agency.ts"),
      `import { defineAgency, defineAgent } from "bullpen-agency";
       export default defineAgency({ name: "Shop", agents: ${agents}, secrets: ["SHOP_KEY"] });`,
    );
    const { code, stdout } = await bullpen(["doctor", "--json"], { env, cwd });
    expect(code).toBe(1);
    expect(findingsOf(stdout)).toMatchObject({
      "A's model": { status: "failed", detail: expect.stringContaining("OPENAI_API_KEY") },
      SHOP_KEY: { status: "failed" },
    });
  });
});
