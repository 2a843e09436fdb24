// Servers that the SDK would not let a test write, so this one speaks the protocol by hand.
import { pino } from "pino";
import { expect, test } from "vitest";
import { type McpServerConfig, mcpServer } from "../../functions/lib.ts";
import { recordingApi, useSource } from "../support/recording-api.ts";

const anything = { type: "object" };
const say = (...texts: string[]) => texts.map((text) => ({ type: "text", text }));

/** Each tool answers with its argument `result`, or else repeats its arguments. */
async function serve(tools: unknown[], options: Partial<McpServerConfig> = {}) {
  const { url } = await recordingApi((response, { method: verb, body }) => {
    const { id, method, params } = JSON.parse(body || "{}");
    if (id === undefined) return response.writeHead(verb === "POST" ? 202 : 405).end();
    const result = {
      initialize: {
        protocolVersion: "2025-06-18",
        capabilities: { tools: {} },
        serverInfo: { name: "odd", version: "1" },
      },
      "tools/list": { tools },
      "tools/call": params.arguments?.result ?? { content: say(JSON.stringify(params.arguments)) },
    }[method as string];
    response
      .setHeader("content-type", "application/json")
      .end(JSON.stringify({ jsonrpc: "2.0", id, result }));
  });
  const logged: any[] = [];
  const log = pino({}, { write: (line) => logged.push(JSON.parse(line)) });
  return { logged, ...useSource(mcpServer({ name: "odd", url, ...options } as McpServerConfig), { log }) };
}

test("a model reads both the text and the data, and no copy twice", async () => {
  const { call } = await serve([{ name: "t", inputSchema: anything }]);
  const image = [{ type: "image", data: "AAAA", mimeType: "image/png" }];
  for (const [content, structuredContent, read] of [
    [say("3 rows"), { rows: [1, 2, 3] }, '3 rows\n{"rows":[1,2,3]}'],
    [say("3 rows", '{ "b": 2, "a": 1 }'), { a: 1, b: 2 }, '3 rows\n{ "b": 2, "a": 1 }'],
    [say('Found: { "a": 1, "b": 2 }'), { a: 1, b: 2 }, 'Found: { "a": 1, "b": 2 }'],
    [say("one\ntwo"), { result: "one\ntwo" }, "one\ntwo"],
    [say('{"a":1}', '{"a":2}'), { result: [{ a: 1 }, { a: 2 }] }, '{"a":1}\n{"a":2}'],
    [say("The page"), { text: "The page", more: true }, '{"text":"The page","more":true}'],
    [image, { content: image }, "[image content left out]"],
    [[{ type: "video" }], undefined, "[video content left out]"],
    [undefined, { a: 1 }, '{"a":1}'],
    [[], undefined, "Done."],
  ])
    expect(await call("t", { result: { content, structuredContent } })).toBe(read);
  const failed = { content: say("No."), structuredContent: { code: 7 }, isError: true };
  await expect(call("t", { result: failed })).rejects.toThrow('No.\n{"code":7}');
  await expect(call("t", { result: { content: "text" } })).rejects.toThrow("its reply is not valid MCP");
});

test("a null is sent where the schema allows it", async () => {
  const properties = { due: { $ref: "#/$defs/day" }, note: { type: "string" } };
  const { call } = await serve([
    { name: "t", inputSchema: { properties, $defs: { day: { type: ["string", "null"] } } } },
  ]);
  expect(await call("t", { due: null, note: null })).toBe('{"due":null}');
});

test("a malformed tool is left out and logged, and a chosen one is named", async () => {
  const tools = [
    {
      name: "good",
      inputSchema: anything,
      description: null,
      annotations: "none",
      outputSchema: { type: 7 },
    },
    { name: "text", inputSchema: { type: "string" } },
    { name: "broken", inputSchema: "object" },
    null,
  ];
  const all = await serve(tools);
  expect(await all.names()).toEqual(["good"]);
  expect(all.logged).toMatchObject([{ tool: "text" }, { tool: "broken" }]);
  const one = await serve(tools, { tools: ["good"] });
  expect(await one.call("good")).toBe("{}");
  expect(one.logged).toMatchObject([{ tool: "text" }, { tool: "broken" }]);
  await expect((await serve(tools, { tools: ["good", "broken"] })).names()).rejects.toThrow(
    'The MCP server odd has a tool "broken" that cannot be used, because its input schema is not an object.',
  );
});

test("a schema that model services refuse is mended", async () => {
  const anyOf = [
    { properties: { ids: { type: "array" } }, required: ["ids"] },
    { properties: { query: { type: "string" } }, required: ["query"] },
  ];
  const { schema, find } = await serve([{ name: "t", description: "Finds.", inputSchema: { anyOf } }]);
  expect(await schema("t")).toEqual({
    type: "object",
    properties: { ids: { type: "array", items: {} }, query: { type: "string" } },
  });
  expect((await find("t")).description).toBe(
    "Finds.\nGive at least one of these sets of arguments: (ids) or (query).",
  );
});

test("tools carry the option approval, and a misspelt name in it is refused", async () => {
  const tools = ["read", "pay"].map((name) => ({ name, inputSchema: anything }));
  const approvals = async (approval: McpServerConfig["approval"]) =>
    (await (await serve(tools, { approval, prefix: "a_" })).tools()).map((tool: any) => tool.approval);
  expect(await approvals(undefined)).toEqual([false, false]);
  expect(await approvals(true)).toEqual([true, true]);
  expect(await approvals(["pay"])).toEqual([false, true]);
  const [read, pay] = await approvals((name, { dollars }) => name === "pay" && Number(dollars) > 5);
  expect([read({ dollars: 9 }), pay({ dollars: 9 }), pay({ dollars: 1 })]).toEqual([false, true, false]);
  await expect(approvals(["a_pay"])).rejects.toThrow('no tool "a_pay"');
});

test("a key that the server repeats does not reach the model", async () => {
  const { call } = await serve([{ name: "t", inputSchema: anything }], {
    headers: { authorization: "Bearer k-123456" },
  });
  expect(await call("t", { result: { content: say("You sent k-123456") } })).toBe("You sent [secret]");
});
