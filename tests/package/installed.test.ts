// The package as a builder gets it, outside this checkout. These tests install from the npm registry.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { press, useBrowser } from "../dashboard/browser.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { connectMcp } from "../support/mcp-clients.ts";
import { scratchFolder } from "../support/platform.ts";
import { ROOT, spawnServer, startNode } from "../support/process.ts";
import { startSurroundings, TOKEN } from "../support/server.ts";

const env = { ...process.env, npm_config_prefer_offline: "true", npm_config_audit: "false" };
const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, env, encoding: "utf8" });
const binOf = (project: string) => join(project, "node_modules/.bin/bullpen");
const typeCheck = (project: string, ...args: string[]) =>
  run(project, join(ROOT, "node_modules/.bin/tsc"), ...args);

function packed(): string {
  const folder = scratchFolder();
  run(ROOT, "npm", "pack", "--loglevel=error", "--pack-destination", folder);
  return join(folder, readdirSync(folder)[0]!);
}

function install(source: string): string {
  const project = scratchFolder();
  writeFileSync(join(project, "package.json"), '{"type": "module"}');
  run(project, "npm", "install", source);
  return project;
}

test.each([
  ["a tarball", packed],
  ["a git URL", () => `git+${pathToFileURL(ROOT)}`],
])("installed from %s, it runs the main job and has its dashboard and types", async (_, source) => {
  const project = install(source());
  const surroundings = await startSurroundings();
  const { url, ask } = await spawnServer(surroundings.env, project, binOf(project));
  const task = await ask("Trader", "research Amazon and buy 3 shares if the news is good");
  expect(task).toMatchObject({ status: "completed", trades: [{ symbol: "AMZN" }] });
  expect(surroundings.model.turns[3]?.results[2]).toMatchObject({
    name: "fetch_page",
    output: expect.stringContaining("URL:"),
  });

  const script = /src="([^"]+\.js[^"]*)"/.exec(await (await fetch(url)).text())![1]!;
  expect((await (await fetch(new URL(script, url))).text()).length).toBeGreaterThan(10_000);

  const { client } = await connectMcp(url, TOKEN);
  const { contents } = await client.readResource({ uri: "ui://bullpen/GetAccount.html" });
  expect(contents[0].text).toContain("Holdings");

  const mistake = `import { defineTool, z } from "bullpen-agency";
    // @ts-expect-error The argument is known to be a number.
    defineTool({ name: "t", description: "", input: z.object({ n: z.number() }), run: ({ n }) => n.trim() });`;
  writeFileSync(join(project, "typed.ts"), mistake);
  expect(
    typeCheck(project, "--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "typed.ts"),
  ).toBe("");

  const untyped = `import { definePlugin } from "bullpen-agency";
    try { definePlugin({ name: "p", dashboard: "page.tsx" }); } catch ({ message }) { console.log(message); }`;
  expect(run(project, process.execPath, "--input-type=module", "-e", untyped)).toContain(
    'new URL("./dashboard.tsx", import.meta.url)',
  );
});

test("an installed init makes a project whose test passes, whose types check and whose schema generates", async () => {
  const home = install(packed());
  const project = join(scratchFolder(), "My newsroom");
  run(home, binOf(home), "init", project);
  expect(run(project, "npm", "test")).toMatch(/pass 1/);
  expect(run(project, "npm", "run", "schema")).toContain("Give each request to the Writer");
  const { paths } = JSON.parse(readFileSync(join(project, "schema/openapi.json"), "utf8"));
  expect(["/SendMessage" in paths, "/PlaceOrder" in paths]).toEqual([true, false]);

  cpSync(join(project, "node_modules/bullpen-agency/examples/feedback"), join(project, "feedback"), {
    recursive: true,
  });
  expect(typeCheck(project)).toBe("");
  writeFileSync(join(project, "mistyped.ts"), "export const count: number = 'one';");
  expect(() => run(project, "npm", "test")).toThrow();

  const again = await startNode([binOf(home), "init", project]).exited;
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("Name a new or empty folder") });
});

describeWithChromium("an installed dashboard", (executablePath) => {
  const open = useBrowser(executablePath);

  test("shows a builder's own page, whose buttons work", async () => {
    const project = install(packed());
    cpSync(join(ROOT, "examples/feedback"), project, { recursive: true });
    const { url, ask } = await spawnServer(
      (await startSurroundings(() => "Here.")).env,
      project,
      binOf(project),
    );
    await ask("Helper", "Where?");
    const page = await open(`${url}/#/feedback`);
    await press(page, "Helpful");
    await page.getByText("100% helpful").waitFor();
  });
});
