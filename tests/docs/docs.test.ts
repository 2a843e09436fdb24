import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import desk from "../../functions/agencies/desk/agency.ts";
import { catalogOf } from "../../functions/runtime/catalog.ts";
import { scratchFolder } from "../support/platform.ts";
import { ROOT, runShell, startNode } from "../support/process.ts";
import { startServer, TOKEN } from "../support/server.ts";

const read = (path: string) => readFileSync(join(ROOT, path), "utf8");
const pages = globSync(["*.md", "docs/**/*.md"], { cwd: ROOT });
const blocksOf = (page: string, language: string) =>
  [...read(page).matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\`$`, "gms"))].map(([, code]) => code!);

/** A project in which the package's entries are this clone's source. */
function projectOnSource(): string {
  const folder = scratchFolder();
  const installed = join(folder, "node_modules/bullpen-agency");
  mkdirSync(installed, { recursive: true });
  const exports: Record<string, string> = {};
  const published = Object.entries<string>(JSON.parse(read("package.json")).exports).flatMap(
    ([entry, built]) =>
      entry.endsWith("*")
        ? readdirSync(join(ROOT, "functions/plugins")).map((name) =>
            [entry, built].map((text) => text.replace("*", name)),
          )
        : [[entry, built]],
  );
  for (const [index, [entry, built]] of published.entries()) {
    const source = pathToFileURL(
      join(ROOT, built!.replace("dist", "functions").replace(/(js|d\.ts)$/, "ts")),
    );
    exports[entry!] = `./entry${index}.js`;
    writeFileSync(join(installed, `entry${index}.js`), `export * from "${source}";`);
  }
  writeFileSync(join(installed, "package.json"), JSON.stringify({ type: "module", exports }));
  writeFileSync(join(folder, "package.json"), '{"type": "module"}');
  return folder;
}

describe("examples", () => {
  test.each(pages.filter((page) => blocksOf(page, "ts").length))(
    "the TypeScript in %s runs",
    async (page) => {
      const cwd = projectOnSource();
      for (const [index, code] of blocksOf(page, "ts").entries()) {
        const file = /^\/\/ (\S+\.ts)\n/.exec(code)?.[1] ?? `example-${index}.ts`;
        writeFileSync(join(cwd, file), code);
        const {
          code: exitCode,
          stdout,
          stderr,
        } = await startNode([file], { cwd, env: { PORT: "0" } }).exited;
        expect(exitCode, `${file}: ${stdout}${stderr}`).toBe(0);
      }
    },
  );

  test("the README's requests make a trade", async () => {
    const { url } = await startServer();
    const cwd = scratchFolder();
    mkdirSync(join(cwd, ".bullpen"));
    writeFileSync(join(cwd, ".bullpen/token"), TOKEN);
    const commands = blocksOf("README.md", "sh").find((block) => block.includes("curl"))!;
    const printed = await runShell(commands.replaceAll("http://127.0.0.1:8787", url), cwd);
    expect(printed).toMatch(/"status":"completed".*"trades":\[\{.*"symbol":"BTC-USD"/);
  });

  test("the manual's first agency is the one that init makes, in at most 30 lines", () => {
    expect(blocksOf("docs/agencies.md", "ts")[0]).toBe(`// agency.ts\n${read("template/agency.ts")}`);
    expect(read("template/agency.ts").trimEnd().split("\n").length).toBeLessThanOrEqual(30);
  });
});

test("every link to a file or a heading leads somewhere", () => {
  const anchorsOf = (path: string) =>
    [...read(path).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title!
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)]
      .filter(([, file, anchor]) => {
        const target = file ? join(dirname(page), file) : page;
        return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page}: ${link}`),
  );
  expect(broken).toEqual([]);
});

test("the manual names every action, every setting and every page", () => {
  const source = globSync("functions/**/*.ts", { cwd: ROOT }).map(read).join("\n");
  const settings = new Set(source.match(/\b(BULLPEN_[A-Z_]*[A-Z]|[A-Z]+_(API_KEY|BASE_URL))\b/g));
  const missing = (names: Iterable<string>, page: string) =>
    [...names].filter((name) => !read(page).includes(name));
  expect(missing(settings, "docs/settings.md")).toEqual([]);
  expect(
    missing(
      catalogOf(desk).actions.map(({ name }) => `\`${name}\``),
      "docs/actions.md",
    ),
  ).toEqual([]);
  expect(
    missing(
      pages.filter((page) => page.startsWith("docs")),
      "README.md",
    ),
  ).toEqual([]);
});
