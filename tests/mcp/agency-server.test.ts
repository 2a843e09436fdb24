import { isAbsolute } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { StdioClientTransport as OlderStdioTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { describe, expect, test } from "vitest";
import { plainSchema } from "../../functions/engine/arguments.ts";
import { keyFor } from "../support/keys.ts";
import {
  connectMcp,
  connectOver,
  DELEGATED_TRADE,
  delegateTrade,
  REVISIONS,
} from "../support/mcp-clients.ts";
import { scratchFolder } from "../support/platform.ts";
import { bullpen } from "../support/process.ts";
import { gate, startServer, startSurroundings, TOKEN } from "../support/server.ts";

describe.each(REVISIONS)("the official client of %s", (revision) => {
  test("completes a delegated trade over HTTP, on the same account as the Actions", async () => {
    const server = await startServer();
    const alice = await keyFor(server, "alice");
    const { call, client, transport } = await connectMcp(server.url, alice.key, revision);
    expect(transport.protocolVersion).toBe(revision);
    expect(client.getInstructions()).toBe(server.runtime.agency.host.instructions);
    expect(await delegateTrade(call)).toMatchObject(DELEGATED_TRADE);
    expect((await server.call("GetAccount", {}, alice)).holdings).toMatchObject([{ symbol: "AMZN" }]);
  });

  test("gets a refusal as a result that names the cause, and no tool beyond the chat's", async () => {
    const { url } = await startServer();
    const { result } = await connectMcp(url, TOKEN, revision);
    const refused = await result("SendMessage", { recipient: "Trader" });
    expect(refused).toMatchObject({
      isError: true,
      structuredContent: { error: { code: "invalid_request" } },
    });
    expect(refused.content[0].text).toContain("message");
    for (const name of ["CreateKey", "ApproveOrder", "Decide", "SetRules"])
      await expect(result(name)).rejects.toThrow("no such tool");
  });

  test("completes it over stdio, started from another folder by the printed configuration", async () => {
    const { env } = await startSurroundings();
    const { stdout } = await bullpen(["mcp", "--config"], { env: { ...env, BULLPEN_DATA: "data" } });
    const config = JSON.parse(stdout).mcpServers.bullpen;
    expect([config.command, config.args[0], config.env.BULLPEN_DATA].every(isAbsolute)).toBe(true);
    for (const secret of [env.OPENAI_API_KEY, TOKEN]) expect(stdout).not.toContain(secret);

    const Transport = revision === "2026-07-28" ? StdioClientTransport : OlderStdioTransport;
    const transport = new Transport({ ...config, cwd: scratchFolder(), env: { ...env, ...config.env } });
    const { call, client } = await connectOver(transport, revision);
    expect(await delegateTrade(call)).toMatchObject(DELEGATED_TRADE);
    const [card] = (await client.readResource({ uri: "ui://bullpen/GetResponse.html" })).contents;
    expect(card.mimeType).toBe("text/html;profile=mcp-app");
    expect(card.text).toContain('origin:"http://127.0.0.1:');
  });
});

test("the tools are the GPT's operations, with the same schemas and true annotations", async () => {
  const { url } = await startServer();
  const { tools } = await connectMcp(url, TOKEN);
  const { paths }: any = await (await fetch(`${url}/openapi.json`)).json();
  expect(tools.map(({ name }) => `/${name}`)).toEqual(Object.keys(paths));
  for (const tool of tools) {
    const forGpt: any = plainSchema(
      paths[`/${tool.name}`].post.requestBody.content["application/json"].schema,
    );
    // Each host has its own way to pass the user's files.
    const { openaiFileIdRefs, ...shared } = forGpt.properties;
    const { attachments, ...offered } = tool.inputSchema.properties;
    expect({ ...tool.inputSchema, properties: offered }).toEqual({ ...forGpt, properties: shared });
    expect(Boolean(attachments)).toBe(Boolean(openaiFileIdRefs));
  }
  const annotations = Object.fromEntries(tools.map((tool) => [tool.name, tool.annotations]));
  expect(annotations).toMatchObject({
    GetResponse: { readOnlyHint: true, destructiveHint: false, idempotentHint: true },
    SendMessage: { readOnlyHint: false, openWorldHint: true },
    PlaceOrder: { readOnlyHint: false, destructiveHint: true, idempotentHint: false },
    CancelTask: { readOnlyHint: false, idempotentHint: true },
  });
});

test("the host's session outranks conversation_id, and is the same conversation as the header's", async () => {
  const server = await startServer();
  const { call } = await connectMcp(server.url, TOKEN);
  const sent = await call(
    "SendMessage",
    { recipient: "Trader", message: "Hi", conversation_id: "other" },
    "s1",
  );
  expect(sent.conversation_id).toBe("s1");
  const latest = await server.call("GetResponse", { recipient: "Trader" }, { conversation: "s1" });
  expect(latest.task_id).toBe(sent.task_id);
});

test("a wait is answered when the server stops", async () => {
  const model = gate();
  const server = await startServer({ script: () => model.pass().then(() => "Done.") });
  const { call } = await connectMcp(server.url, TOKEN);
  const waiting = call("SendMessage", { recipient: "Trader", message: "Hi", wait_seconds: 40 });
  await model.reached;
  await server.close();
  expect((await waiting).finished_at).toBeNull();
});

describe("at the wire", () => {
  const initialize = (protocolVersion: string) => ({
    jsonrpc: "2.0",
    id: 1,
    method: "initialize",
    params: { protocolVersion, capabilities: {}, clientInfo: { name: "test", version: "1" } },
  });
  const accept = "application/json, text/event-stream";

  test("each older revision is served, with no session", async () => {
    const { post } = await startServer();
    for (const revision of ["2024-11-05", "2025-03-26", "2025-06-18"]) {
      const response = await post("mcp", initialize(revision), { headers: { accept } });
      expect(await response.text()).toContain(`"protocolVersion":"${revision}"`);
      expect(response.headers.has("mcp-session-id")).toBe(false);
    }
  });

  test("a foreign page, a bad body, a stream and a flood are each refused", async () => {
    const { post, url } = await startServer({ env: { BULLPEN_REQUESTS_PER_MINUTE: "2" } });
    const status = async (body: unknown, headers = {}) =>
      (await post("mcp", body, { headers: { accept, ...headers } })).status;
    const hello = initialize("2025-11-25");
    expect(await status(hello, { origin: "http://other.example" })).toBe(403);
    expect(await status("{")).toBe(400);
    expect(await status({ ...hello, padding: "x".repeat(1_100_000) })).toBe(413);
    expect(
      (await fetch(`${url}/mcp`, { headers: { accept, authorization: `Bearer ${TOKEN}` } })).status,
    ).toBe(405);
    expect(await status(hello, { origin: url })).toBe(200);
    expect(await status(hello)).toBe(429);
  });
});
