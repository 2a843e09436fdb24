import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { describe, expect, test, vi } from "vitest";
import { parametersOf } from "../../functions/engine/arguments.ts";
import type { ToolContext } from "../../functions/engine/tool.ts";
import { type McpServerConfig, mcpServer } from "../../functions/tool-sources/mcp-server.ts";
import { loopbackServer } from "../support/loopback.ts";
import { fixtureServer } from "../support/mcp-fixture.ts";
import { scratchFolder, testPlatform } from "../support/platform.ts";
import { callTool } from "../support/tools.ts";

const stdio = {
  name: "fixture",
  command: process.execPath,
  args: [join(import.meta.dirname, "../support/mcp-fixture.ts")],
};

function mount(config: McpServerConfig) {
  const platform = testPlatform({ env: { SHARED: "shared", OPENAI_API_KEY: "private" } });
  const server = mcpServer(config);
  const tools = async () => server.tools(platform);
  const find = async (name: string) => (await tools()).find((tool) => tool.name.startsWith(name))!;
  return {
    find,
    names: async () => (await tools()).map(({ name }) => name),
    call: async (name: string, args = {}, context?: Partial<ToolContext>) =>
      (await callTool(platform, await find(name), args, context)).text,
    close: () => platform.use(server.service).close(),
  };
}

describe("over stdio", () => {
  test("a server's tools and resources become function tools", async () => {
    const { find, call, names } = mount({ ...stdio, resources: true });
    expect(await find("greet")).toMatchObject({
      description: "Greets.",
      untrusted: true,
      unrepeatable: false,
    });
    expect(parametersOf(await find("greet"))).toMatchObject({ type: "object", required: ["name"] });
    expect(await find("crash")).toMatchObject({ unrepeatable: true });
    expect(await find("crash_idempotent")).toMatchObject({ unrepeatable: false });
    expect((await find("process")).name).toMatch(/^process_info_\w{6}$/);

    expect(await call("greet", { name: "Ed", title: null })).toBe("Hello, dear Ed");
    await expect(call("greet", { name: 5 })).rejects.toMatchObject({ code: "tool_failed" });

    expect((await find("read_fixture_resource")).description).toContain("notes://{name}: A note");
    expect(await call("read_fixture_resource", { uri: "notes://ed" })).toBe("The note of ed");
    await expect(call("read_fixture_resource", { uri: "other://x" })).rejects.toThrow("not found");

    await call("grow");
    await vi.waitFor(async () => expect(await names()).toContain("grown"), 10_000);
  });

  test("one process serves every call, sees only its own settings and ends on close", async () => {
    const { call, close } = mount({ ...stdio, env: ({ SHARED, UNSET }) => ({ SHARED, UNSET }) });
    const answers = await Promise.all([call("process"), call("process")]);
    const [{ pid, env }, second] = answers.map((answer) => JSON.parse(answer));
    expect(second.pid).toBe(pid);
    expect(env.SHARED).toBe("shared");
    expect(Object.keys(env).filter((name) => /OPENAI|UNSET|VITEST/.test(name))).toEqual([]);
    await close();
    expect(() => process.kill(pid, 0)).toThrow("ESRCH");
    await expect(call("process")).rejects.toThrow("was shut down");
  });

  test("after a crash it reconnects, and repeats only a call that is safe to repeat", async () => {
    const { call } = mount(stdio);
    const [once, twice] = [join(scratchFolder(), "calls"), join(scratchFolder(), "calls")];
    await expect(call("crash", { file: once })).rejects.toMatchObject({ code: "outcome_unknown" });
    await expect(call("crash_idempotent", { file: twice })).rejects.toMatchObject({
      code: "mcp_unavailable",
    });
    expect([readFileSync(once, "utf8"), readFileSync(twice, "utf8")]).toEqual(["x", "xx"]);
    expect(await call("greet", { name: "Ed" })).toBe("Hello, dear Ed");
  });

  test("a server that cannot start is named, with the reason", async () => {
    await expect(mount({ name: "gone", command: join(scratchFolder(), "none") }).names()).rejects.toThrow(
      "Could not connect to the MCP server gone (its command was not found).",
    );
    await expect(mount({ ...stdio, args: ["-e", ""] }).names()).rejects.toThrow("it closed the connection");
  });
});

describe("over HTTP", () => {
  async function serve() {
    const sessions = new Map<string, StreamableHTTPServerTransport>();
    const methods: string[] = [];
    const { url } = await loopbackServer(async (request, response) => {
      if (request.headers.authorization !== "Bearer shared") return response.writeHead(401).end();
      const id = request.headers["mcp-session-id"];
      const transport = typeof id === "string" ? sessions.get(id) : await open();
      return transport ? transport.handleRequest(request, response) : response.writeHead(404).end();
    });
    async function open() {
      const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (id) => void sessions.set(id, transport),
        onsessionclosed: (id) => void sessions.delete(id),
      });
      transport.onmessage = (message) => "method" in message && methods.push(message.method);
      await fixtureServer().connect(transport);
      return transport;
    }
    const config = {
      name: "remote",
      url,
      headers: (env: any) => ({ authorization: `Bearer ${env.SHARED}` }),
    };
    return { config, sessions, count: (method: string) => methods.filter((seen) => seen === method).length };
  }

  test("it connects and lists once, and ends its session on close", async () => {
    const { config, sessions, count } = await serve();
    const { call, close } = mount(config);
    await Promise.all([call("greet", { name: "A" }), call("greet", { name: "B" })]);
    await call("greet", { name: "C" });
    expect([count("initialize"), count("tools/list"), count("tools/call")]).toEqual([1, 1, 3]);
    await close();
    expect(sessions.size).toBe(0);
  });

  test("a call on a session that the server forgot runs once, on a new one", async () => {
    const { config, sessions, count } = await serve();
    const { call, names } = mount(config);
    await names();
    sessions.clear();
    expect(await call("grow")).toBe("grew");
    expect([count("initialize"), count("tools/call")]).toEqual([2, 1]);
  });

  test("tools are filtered and prefixed, and a misspelt one is an error", async () => {
    const { config } = await serve();
    expect(await mount({ ...config, tools: ["greet"], prefix: "a_" }).names()).toEqual(["a_greet"]);
    expect(await mount({ ...config, tools: ({ name }) => name === "hang" }).names()).toEqual(["hang"]);
    await expect(mount({ ...config, tools: ["gret"] }).names()).rejects.toThrow(
      'no tool "gret". It has: greet',
    );
  });

  test("a call that hangs ends at the time limit or on cancelling, and is not repeated", async () => {
    const { config, count } = await serve();
    const { call } = mount({ ...config, timeoutSeconds: 2 });
    const cancel = new AbortController();
    const [timedOut, cancelled] = [call("hang"), call("hang", {}, { signal: cancel.signal })];
    await vi.waitFor(() => expect(count("tools/call")).toBe(2), 10_000);
    cancel.abort(new Error("cancelled"));
    await expect(cancelled).rejects.toThrow("cancelled");
    await expect(timedOut).rejects.toMatchObject({ code: "outcome_unknown" });
    expect(count("tools/call")).toBe(2);
  });

  test("a rejected key is told by its status", async () => {
    const { config } = await serve();
    await expect(mount({ ...config, headers: {} }).names()).rejects.toThrow("remote (HTTP 401)");
  });
});
