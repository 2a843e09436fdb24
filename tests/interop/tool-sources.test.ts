// Other people's OpenAPI documents and MCP servers, which have to be downloaded: BULLPEN_TEST_INTEROP=1 npx vitest run tests/interop
import { execFile } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parametersOf } from "../../functions/engine/arguments.ts";
import { type McpServerConfig, mcpServer, type OpenApiConfig, openApiTools } from "../../functions/lib.ts";
import { scratchFolder } from "../support/platform.ts";
import { recordingApi, useSource } from "../support/recording-api.ts";

const PACKAGES = [
  "@octokit/openapi@24.0.0",
  "@directus/specs@15.2.0",
  "@blockfrost/openapi@0.1.93",
  "@modelcontextprotocol/server-filesystem@2026.8.31",
  "@modelcontextprotocol/server-memory@2026.8.31",
];
const GITHUB = "@octokit/openapi/generated/api.github.com.json";
const DIRECTUS = "@directus/specs/dist/openapi.json";
const BLOCKFROST = "@blockfrost/openapi/openapi.yaml";

describe.runIf(process.env.BULLPEN_TEST_INTEROP)("other people's tools", { timeout: 300_000 }, () => {
  let folder: string;
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), "bullpen-"));
    await promisify(execFile)("npm", ["install", "--ignore-scripts", "--prefix", folder, ...PACKAGES], {
      cwd: folder,
    });
  }, 300_000);
  afterAll(() => rmSync(folder, { recursive: true, force: true }));
  const installed = (path: string) => join(folder, "node_modules", path);

  async function api(path: string, options: Partial<OpenApiConfig>) {
    const server = await recordingApi();
    return {
      ...server,
      ...useSource(openApiTools({ name: "api", spec: installed(path), url: server.url, ...options })),
    };
  }

  function server(name: string, options: Partial<McpServerConfig>, ...args: string[]) {
    const program = installed(`@modelcontextprotocol/server-${name}/dist/index.js`);
    return useSource(mcpServer({ name, command: process.execPath, args: [program, ...args], ...options }));
  }

  test("GitHub, with a few operations chosen", async () => {
    const tools = ["issues/list-for-repo", "issues/update", "repos/update", "repos/get-content"];
    const { names, call, received } = await api(GITHUB, { tools });
    expect(await names()).toEqual([
      "issues_list-for-repo",
      "issues_update",
      "repos_update",
      "repos_get-content",
    ]);
    const repo = { owner: "a", repo: "b" };
    await call("issues_list-for-repo", { ...repo, state: "open", labels: "bug,ui", since: null });
    await call("issues_update", { ...repo, issue_number: 7, milestone: null, labels: ["bug"] });
    await call("repos_update", { ...repo, description: "New" });
    await call("repos_get-content", { ...repo, path: "../docs/a.md" });
    expect(received.map(({ method, url, body }) => `${method} ${url} ${body}`)).toEqual([
      "GET /repos/a/b/issues?state=open&labels=bug%2Cui ",
      'PATCH /repos/a/b/issues/7 {"milestone":null,"labels":["bug"]}',
      'PATCH /repos/a/b {"description":"New"}',
      "GET /repos/a/b/contents/..%2Fdocs%2Fa.md ",
    ]);
  });

  test("Directus", async () => {
    const { call, received } = await api(DIRECTUS, { tools: ["getItems", "updateItem"] });
    await call("getItems", { collection: "posts", fields: ["id", "title"], filter: { id: { _eq: 1 } } });
    await call("updateItem", { collection: "posts", id: 1, body: { title: null } });
    expect(received.map(({ url, body }) => `${decodeURIComponent(url)} ${body}`)).toEqual([
      '/items/posts?fields=id,title&filter={"id":{"_eq":1}} ',
      '/items/posts/1 {"title":null}',
    ]);
  });

  test("Blockfrost, in YAML and with no operationId", async () => {
    const { call, last } = await api(BLOCKFROST, {
      tools: ({ path }) => path.startsWith("/blocks"),
      headers: { project_id: "k-123456" },
    });
    await call("get_blocks_hash_or_number_next", { hash_or_number: "4873401", count: 5 });
    expect(last()).toMatchObject({
      url: "/blocks/4873401/next?count=5",
      headers: { project_id: "k-123456" },
    });
  });

  test.each([
    [GITHUB, 1234],
    [DIRECTUS, 136],
    [BLOCKFROST, 129],
  ])("every operation of %s becomes a tool with a plain schema", async (path, count) => {
    const schemas = [];
    for (let from = 0; from < count; from += 100) {
      let index = 0;
      const { tools } = await api(path, { tools: () => Math.floor(index++ / 100) === from / 100 });
      schemas.push(...(await tools()).map(parametersOf));
    }
    expect(schemas).toHaveLength(count);
    expect(
      schemas.filter(({ type, anyOf, oneOf, allOf }) => type !== "object" || anyOf || oneOf || allOf),
    ).toEqual([]);
    expect(JSON.stringify(schemas)).not.toMatch(/"\$ref":"|"nullable":true/);
  });

  test("the MCP project's filesystem server", async () => {
    const path = join(scratchFolder(), "a.txt");
    const { call, find } = server("filesystem", {}, join(path, ".."));
    await call("write_file", { path, content: "one\ntwo" });
    expect(readFileSync(path, "utf8")).toBe("one\ntwo");
    expect(await call("read_text_file", { path, head: null })).toBe("one\ntwo");
    expect(await call("read_media_file", { path })).toMatch(/^\[\w+ content left out\]$/);
    expect(await find("move_file")).toMatchObject({ unrepeatable: true });
  });

  test("the MCP project's memory server", async () => {
    const { call } = server("memory", { env: { MEMORY_FILE_PATH: join(scratchFolder(), "memory.jsonl") } });
    const entities = [{ name: "Order 7", entityType: "order", observations: ["Late"] }];
    expect(JSON.parse(await call("create_entities", { entities }))).toEqual(entities);
    expect(JSON.parse(await call("search_nodes", { query: "late" }))).toEqual({ entities, relations: [] });
  });
});
