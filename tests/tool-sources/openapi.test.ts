import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { defineAgency, type OpenApiConfig, openApiTools } from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { scratchFolder } from "../support/platform.ts";
import { recordingApi, useSource } from "../support/recording-api.ts";
import { playing, toldTo } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";

const [text, integer] = [{ type: "string" }, { type: "integer" }];
const parameter = (place: string, name: string, schema: object = text, more = {}) => ({
  in: place,
  name,
  schema,
  ...more,
});
const body = (schema: object, type = "application/json", more = {}) => ({
  required: true,
  content: { [type]: { schema, ...more } },
});
const ref = (name: string) => ({ $ref: `#/components/schemas/${name}` });
const documentOf = (paths: object, more = {}) => ({ openapi: "3.0.3", paths, ...more });

const SHOP = documentOf(
  {
    "/orders/{id}": {
      parameters: [parameter("path", "id")],
      get: {
        operationId: "getOrder",
        summary: "Gets an order.",
        parameters: [parameter("query", "q"), parameter("header", "X-Note"), parameter("header", "X-Shop")],
      },
      patch: {
        operationId: "orders/change",
        parameters: [parameter("header", "Idempotency-Key")],
        requestBody: body(ref("Order")),
      },
      delete: {},
    },
  },
  {
    components: {
      securitySchemes: { shop: { type: "apiKey", in: "header", name: "X-Shop" } },
      schemas: {
        Record: {
          type: "object",
          properties: { id: text, made: { ...text, readOnly: true } },
          required: ["made"],
        },
        Order: {
          allOf: [
            ref("Record"),
            {
              required: ["total"],
              properties: {
                total: integer,
                note: { ...text, nullable: true },
                state: { ...text, default: "new" },
                parent: ref("Order"),
              },
            },
          ],
        },
      },
    },
  },
);

const toolsOf = (config: Partial<OpenApiConfig>, env = {}) =>
  useSource(openApiTools({ name: "shop", spec: SHOP, ...config }), { env });

async function shop(config: Partial<OpenApiConfig> = {}, answer?: Parameters<typeof recordingApi>[0]) {
  const api = await recordingApi(answer);
  return { ...api, ...toolsOf({ url: `${api.url}/v1/`, ...config }) };
}

describe("arguments", () => {
  test("operations become tools, with parameters and body fields side by side", async () => {
    const { tools, schema, call, last } = await shop();
    expect(await tools()).toMatchObject([
      { name: "getOrder", description: "Gets an order.", unrepeatable: false, untrusted: true },
      { name: "orders_change", unrepeatable: true },
      { name: "delete_orders_id", description: "DELETE /orders/{id}", unrepeatable: true },
    ]);
    const { properties, required } = await schema("orders_change");
    expect([Object.keys(properties), required]).toEqual([
      ["id", "body_id", "total", "note", "state", "parent"],
      ["id", "total"],
    ]);

    await call("orders_change", {
      id: "7",
      body_id: "8",
      total: 3,
      note: null,
      state: null,
      parent: { total: 1 },
    });
    expect(last()).toMatchObject({
      method: "PATCH",
      url: "/v1/orders/7",
      headers: { "content-type": "application/json", "idempotency-key": expect.any(String) },
    });
    expect(JSON.parse(last().body)).toEqual({ id: "8", total: 3, note: null, parent: { total: 1 } });
  });

  test("any text arrives as it was written, in its own place", async () => {
    const { call, last } = await shop();
    const piece = fc.oneof(
      fc.constantFrom("..", "/", "\\", "?", "#", "&a=", "%2e", "{id}", "$&", " ", "+", "//x@"),
      fc.string({ unit: "grapheme" }),
    );
    const value = fc.array(piece, { minLength: 1, maxLength: 4 }).map((pieces) => pieces.join(""));
    const property = fc.asyncProperty(
      value.filter((id) => !/^\.{0,2}$/.test(id)),
      value,
      async (id, q) => {
        await call("getOrder", { id, q });
        const [path = "", query] = last().url.split("?");
        expect(path.split("/").map(decodeURIComponent)).toEqual(["", "v1", "orders", id]);
        expect([...new URLSearchParams(query)]).toEqual([["q", q]]);
      },
    );
    await fc.assert(property, { seed: 18, numRuns: 40 });
  });

  test("a wrong call is refused with what would pass, and nothing is sent", async () => {
    const { call, received } = await shop({ headers: { "x-shop": "k-123456" } });
    for (const [name, input, reason] of [
      ["getOrder", { id: ".." }, 'id: it cannot be empty, "." or ".."'],
      ["delete_orders_id", { id: "" }, "id: it cannot be empty"],
      ["getOrder", { id: null }, "id: it is missing"],
      ["getOrder", { id: "7", "X-Note": "a\r\nX-Admin: 1" }, "X-Note: it goes in a header"],
      [
        "getOrder",
        { id: "7", "X-Shop": "mine" },
        "X-Shop: there is no such argument. There are: id, q, X-Note",
      ],
      ["orders_change", { id: "7", total: "900" }, "total: Invalid input: expected number"],
    ] as const)
      await expect(call(name, input)).rejects.toMatchObject({
        code: "bad_arguments",
        message: expect.stringContaining(reason),
      });
    expect(received).toEqual([]);
  });

  test("lists and objects take the style that the document gives", async () => {
    const [list, object] = [{ type: "array" }, { type: "object" }];
    const parameters = [
      parameter("path", "id", integer),
      parameter("path", "m", list, { style: "matrix" }),
      parameter("query", "id", list),
      parameter("query", "csv", list, { explode: false }),
      parameter("query", "filter", object, { style: "deepObject" }),
      parameter("query", "more", object),
      { in: "query", name: "json", content: { "application/json": { schema: object } } },
      parameter("header", "X-List", list),
      parameter("cookie", "c"),
    ];
    const spec = documentOf({ "/a/{id}/b{m}": { get: { operationId: "find", parameters } } });
    const { call, last } = await shop({ spec, query: { key: "ours" } });
    const lists = { m: [1, 2], query_id: [1, 2], csv: ["a,b", "c"], "X-List": [1, 2] };
    await call("find", {
      id: "9007199254740993",
      ...lists,
      filter: { a: { b: 1 } },
      more: { key: "theirs", n: 0 },
      json: { a: 1 },
      c: "x; y=z",
    });
    expect(last()).toMatchObject({
      url: "/v1/a/9007199254740993/b;m=1,2?id=1&id=2&csv=a%2Cb,c&filter%5Ba%5D%5Bb%5D=1&n=0&json=%7B%22a%22%3A1%7D&key=ours",
      headers: { "x-list": "1,2", cookie: "c=x%3B%20y%3Dz" },
    });
  });

  test.each([
    [
      "a form",
      body({ properties: { a: text } }, "application/x-www-form-urlencoded"),
      { a: "1&b=2" },
      /^a=1%26b%3D2$/,
    ],
    [
      "a file",
      body({ properties: { f: { ...text, format: "binary" } } }, "multipart/form-data"),
      { f: "hi" },
      /filename="f".*\r\n\r\nhi\r\n/s,
    ],
    ["text", body(text, "text/plain"), { body: "hi" }, /^hi$/],
    [
      "a field that is only required",
      body({ properties: { a: text }, required: ["b"] }),
      { b: 1 },
      /^\{"b":1\}$/,
    ],
    ["a list", body({ type: "array" }), { body: [1] }, /^\[1\]$/],
    ["open fields", body({ properties: { a: text }, additionalProperties: true }), { b: 1 }, /^\{"b":1\}$/],
    ["nothing", { ...body({ properties: { a: text }, required: ["a"] }), required: false }, {}, /^$/],
  ])("a body can be %s", async (_, requestBody, input, sent) => {
    const { call, last } = await shop({ spec: documentOf({ "/a": { post: { requestBody } } }) });
    await call("post_a", input);
    expect(last().body).toMatch(sent);
  });
});

describe("replies", () => {
  test("a read is repeated after a dropped connection, and a write is not", async () => {
    const { call, received } = await shop({}, (response) => response.destroy());
    await expect(call("getOrder", { id: "7" })).rejects.toMatchObject({ code: "api_unavailable" });
    await expect(call("delete_orders_id", { id: "7" })).rejects.toMatchObject({ code: "outcome_unknown" });
    expect(received.map(({ method }) => method)).toEqual(["GET", "GET", "DELETE"]);
  });

  test("a write that hangs or fails on the server has an unknown outcome", async () => {
    const hanging = await shop({ timeoutSeconds: 0.05 }, (response) => response.write("a"));
    await expect(hanging.call("delete_orders_id", { id: "7" })).rejects.toThrow(
      "in time). The outcome is unknown",
    );
    const failing = await shop({}, (response) => response.writeHead(502).end());
    await expect(failing.call("delete_orders_id", { id: "7" })).rejects.toThrow(
      "HTTP 502. The outcome is unknown",
    );
  });

  test("credentials follow no redirect and reach no model", async () => {
    const other = await recordingApi();
    const options = {
      headers: { authorization: "Bearer a/token", "X-Shop": "k-123456", "x-version": "2022-11-28" },
      query: { api_key: "q/123456" },
    };
    const { call, last } = await shop(options, (response, request) => {
      const status = Number(/\d{3}/.exec(request.url));
      response
        .writeHead(status, { location: `${other.url}/there?signature=abc` })
        .end(JSON.stringify(request));
    });
    for (const id of ["200", "401", "307"]) {
      const told = await call("getOrder", { id }).catch(({ message }) => message);
      expect(told).toContain("2022-11-28");
      expect(told).not.toMatch(/a\/token|123456|signature/);
    }
    expect(last()).toMatchObject({
      url: "/v1/orders/307?api_key=q%2F123456",
      headers: { "x-shop": "k-123456" },
    });
    expect(other.received).toEqual([]);
  });

  test("a reply is compact, exact and bounded", async () => {
    const { call } = await shop({}, (response, { url }) => {
      const send = (type: string, content: string | Buffer) =>
        response.setHeader("content-type", type).end(content);
      if (url.endsWith("json"))
        return send("application/json", '{\n "id": 9007199254740993, "a": "b \\" c"\n}');
      if (url.endsWith("latin")) return send("text/plain; charset=iso-8859-1", Buffer.from("café", "latin1"));
      if (url.endsWith("image")) return send("image/png", "PNG");
      if (url.endsWith("page")) return response.setHeader("link", '</2>; rel="next"').end("[1]");
      if (url.endsWith("endless")) return response.write("a".repeat(2_000_000));
      return response.writeHead(204).end();
    });
    const get = (id: string) => call("getOrder", { id });
    expect(await Promise.all(["json", "latin", "image", "page", "none"].map(get))).toEqual([
      '{"id":9007199254740993,"a":"b \\" c"}',
      "café",
      "[image/png content left out]",
      "[1]\n[More pages follow.]",
      "Done (HTTP 204).",
    ]);
    expect(await get("endless")).toMatch(/^\[The reply is over 1 MB.*\]\na{1048576}$/);
  });
});

describe("documents", () => {
  const url = "http://127.0.0.1:1";
  const YAML =
    "openapi: 3.1.0\nx-shared: &shared\n  summary: Café\npaths:\n  /a:\n    get:\n      <<: *shared\n      operationId: getA\n";

  function saved(content: string | Buffer, name = "api.yaml", folder = scratchFolder()): string {
    writeFileSync(join(folder, name), content);
    return join(folder, name);
  }

  test("a file reads the same however it was saved", async () => {
    const json = JSON.stringify(documentOf({ "/a": { get: { summary: "Café", operationId: "getA" } } }));
    for (const spec of [
      saved(YAML, "my api #1.yml"),
      saved(`\ufeff${YAML.replaceAll("\n", "\r\n")}`),
      pathToFileURL(saved(Buffer.from(`\ufeff${json}`, "utf16le"), "api.txt")),
    ])
      expect(await toolsOf({ spec, url }).tools()).toMatchObject([{ name: "getA", description: "Café" }]);
  });

  test("a document at a URL is fetched once, again after a failure, and may give a relative server", async () => {
    const spec = { ...SHOP, servers: [{ url: "/{version}", variables: { version: { default: "v2" } } }] };
    const api = await recordingApi((response) =>
      response.writeHead(api.received.length > 1 ? 200 : 503).end(JSON.stringify(spec)),
    );
    const { call, names } = toolsOf(
      { spec: `${api.url}/openapi`, headers: ({ KEY }) => ({ "x-shop": KEY }) },
      { KEY: "k" },
    );
    await expect(names()).rejects.toThrow("could not be fetched (HTTP 503)");
    await names();
    await call("getOrder", { id: "7" });
    expect(api.received.map(({ url, headers }) => [url, headers["x-shop"]])).toEqual([
      ["/openapi", undefined],
      ["/openapi", undefined],
      ["/v2/orders/7", "k"],
    ]);
  });

  test("a $ref leaves the document only when asked, and then stays in its folder", async () => {
    const other = await recordingApi();
    const outer = scratchFolder();
    const folder = join(outer, "my api");
    mkdirSync(folder);
    const outside = saved("type: string", "private.yaml", outer);
    saved("properties: { total: { $ref: 'total.yaml' } }", "order.yaml", folder);
    saved("type: integer", "total.yaml", folder);
    const referring = ($ref: string, more: Partial<OpenApiConfig>) => {
      const spec = documentOf({ "/a": { get: {}, post: { requestBody: body({ $ref }) } } });
      return toolsOf({ spec: saved(JSON.stringify(spec), "api.json", folder), url, ...more });
    };
    for (const $ref of ["order.yaml", outside, `${other.url}/a.json`, "#/nowhere"]) {
      expect(await referring($ref, {}).names()).toEqual(["get_a"]);
      await expect(referring($ref, { tools: ["post_a"] }).names()).rejects.toThrow(
        `its $ref "${$ref}" leads`,
      );
    }
    expect((await referring("order.yaml", { externalRefs: true }).schema("post_a")).properties).toEqual({
      total: integer,
    });
    for (const $ref of ["../private.yaml", outside, pathToFileURL(outside).href, `${other.url}/a.json`])
      await expect(referring($ref, { externalRefs: true }).names()).rejects.toThrow(
        "leads out of its folder",
      );
    expect(other.received).toEqual([]);
  });

  test("a large document needs a choice, by name or by a test", async () => {
    const paths = Array.from({ length: 200 }, (_, n) => [
      `/a${n}`,
      { get: { operationId: `get${n}`, tags: [`t${n % 100}`] } },
    ]);
    const spec = documentOf(Object.fromEntries(paths));
    await expect(toolsOf({ spec, url }).names()).rejects.toThrow("has 200 operations");
    expect(
      await toolsOf({ spec, url, prefix: "a_", tools: ({ tags }) => tags.includes("t7") }).names(),
    ).toEqual(["a_get7", "a_get107"]);
    await expect(toolsOf({ spec, url, tools: ["Get7"] }).names()).rejects.toThrow('The nearest is "get7"');
  });

  test("a builder's mistakes are named", async () => {
    expect(() => toolsOf({ baseUrl: url } as object)).toThrow('there is no option "baseUrl"');
    expect(() => toolsOf({ spec: "none.yaml" })).toThrow("there is no such file as none.yaml");
    for (const [config, message] of [
      [{}, "Give one in the option url"],
      [{ url: ({ UNSET }: any) => UNSET }, "url must start with https://"],
      [{ headers: { key: "a\nb" } }, 'the header "key"'],
      [{ headers: (async () => ({ key: "a" })) as any }, "returns one at once"],
      [{ spec: { swagger: "2.0" } }, "is Swagger 2"],
      [{ spec: saved("<html>") }, 'has no field "openapi"'],
      [{ spec: saved("a: [1,\nb: 2\n") }, /not valid JSON or YAML in api.yaml: .*\(\d+:\d+\)/],
    ] as const)
      await expect(toolsOf(config).names()).rejects.toThrow(message);
  });
});

test("an agent's write waits for its owner, and is then sent once", async () => {
  const api = await recordingApi();
  const tools = [openApiTools({ name: "shop", spec: SHOP, url: api.url, approval: ["orders/change"] })];
  const agency = defineAgency({
    name: "Shop",
    agents: [agent("Clerk", { tools })],
  });
  const script = playing({
    Clerk: [[["getOrder", { id: "7" }]], [["orders_change", { id: "7", total: 0, state: null }]]],
  });
  const { call, model } = await startServer({ agency, script });
  const { task_id, approvals } = await call("Chat", { message: "Refund order 7." });
  expect(approvals).toMatchObject([{ tool: "orders_change", arguments: { id: "7", total: 0 } }]);
  expect(api.received).toHaveLength(1);
  await call("Decide", { approval_id: approvals[0].approval_id, approve: true });
  expect(await call("GetResponse", { task_id })).toMatchObject({ status: "completed" });
  expect(api.received.map(({ body }) => body)).toEqual(["", '{"total":0}']);
  expect(toldTo("Clerk", model)).toEqual([expect.stringContaining("ok"), expect.stringContaining("ok")]);
});
