import express from "express";
import { describe, expect, test, vi } from "vitest";
import { systemClock } from "../../functions/core/clock.ts";
import { embed } from "../../functions/server.ts";
import { say, useBrowser, visit } from "../dashboard/browser.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { helpdesk, signedIn, startHostApp } from "../support/host-app.ts";
import { keyFor } from "../support/keys.ts";
import { connectOver, GENERATIONS } from "../support/mcp-clients.ts";
import { startReceiver } from "../support/receiver.ts";
import { startServer, TOKEN } from "../support/server.ts";

const OTHER = "https://shop.example";
const alice = signedIn("alice");
const preflight = (url: string, origin: string) =>
  fetch(url, {
    method: "OPTIONS",
    headers: {
      origin,
      "access-control-request-method": "POST",
      "access-control-request-headers": "authorization",
    },
  });
const allowed = ({ headers }: Response) => [
  headers.get("access-control-allow-origin"),
  headers.get("access-control-allow-credentials"),
];

describe("the app is not disturbed", () => {
  test.each([
    ["none", []],
    ["JSON", [express.json({ limit: "5mb" }), express.urlencoded()]],
    ["raw", [express.raw({ type: () => true, limit: "5mb" })]],
  ])("with its own body parser: %s", async (_, parsers) => {
    const changed: boolean[] = [];
    const watch: express.RequestHandler = (request, response, next) => {
      const { body } = request;
      response.on("finish", () => changed.push(request.body !== body));
      next();
    };
    const { call, post } = await startHostApp({ before: [...parsers, watch] });
    const message = "é".repeat(3000);
    expect(await call("Chat", { message }, alice)).toMatchObject({ status: "completed", response: "Done." });
    expect(await call("GetUsage", "", alice)).toMatchObject({ owner: "user:alice" });
    expect((await post("GetUsage", { padding: "a".repeat(1_100_000) }, alice)).status).toBe(413);
    await vi.waitFor(() => expect(changed).toEqual([false, false, false]));
  });

  test("its routes, headers and errors stay its own", async () => {
    const owner = ({ headers }: express.Request) => {
      if (headers.cookie === "user=down") throw new Error("No sessions.");
      return headers.cookie === "user=record" ? `${{}}` : "alice";
    };
    const { origin, url, post } = await startHostApp({
      owner,
      corsOrigins: [OTHER],
      before: [express.json(), express.urlencoded()],
    });
    const headersAt = async (address: string) =>
      [...(await preflight(address, OTHER)).headers].filter(([name]) => name !== "date");
    expect(await headersAt(`${url}/own`)).toEqual(await headersAt(`${origin}/own`));
    expect(await (await post("own", { a: 1 })).json()).toEqual({ body: { a: 1 } });

    const { headers } = await post("GetUsage", {}, alice);
    expect(
      ["x-frame-options", "x-powered-by", "strict-transport-security"].map((name) => headers.get(name)),
    ).toEqual(["DENY", "Express", null]);
    expect(await (await post("Chat", {}, alice)).json()).toMatchObject({
      error: { code: "invalid_request" },
    });
    const asForm = signedIn("alice", { "content-type": "application/x-www-form-urlencoded" });
    expect(await (await post("GetUsage", {}, asForm)).text()).toContain("Content-Type: application/json");
    expect(await (await post("GetUsage", {}, signedIn("down"))).text()).toBe("No sessions.");
    expect(await (await post("GetUsage", {}, signedIn("record"))).text()).toContain("names one user");
  });
});

describe("the app's users", () => {
  test("are owners, apart from each other, from keys, from guests and from the operator", async () => {
    const server = await startHostApp();
    const { call, post } = server;
    const { task_id } = await call("Chat", { message: "Hi" }, alice);
    const others = ["Alice", "operator", "alice/0", "alice%2F0", "user:alice"].map((id) => signedIn(id));
    const withKey = { ...alice, ...(await keyFor(server, "alice")) };
    for (const other of [...others, withKey, {}])
      expect((await post("GetResponse", { task_id }, other)).status).toBe(404);
    const owners = await Promise.all(others.map(async (other) => (await call("GetUsage", {}, other)).owner));
    expect(owners).toEqual([
      "user:Alice",
      "user:operator",
      "user:alice%2F0",
      "user:alice%252F0",
      "user:user:alice",
    ]);
    expect((await post("ListKeys", {}, signedIn("operator"))).status).toBe(401);
    expect((await post("CreateKey", { name: "user:alice" })).status).toBe(400);
    expect((await post("GetUsage", {}, { key: "" })).status).toBe(401);
    expect(await call("GetDashboardLink", {}, alice)).toMatchObject({ url: server.url, expires_at: null });
  });

  test("each has a budget, and can be revoked and erased", async () => {
    const { call, post, bullpen } = await startHostApp({
      env: { BULLPEN_UNFINISHED_TASKS: "1" },
      script: ({ message }) => (message.includes("Wait") ? new Promise(() => {}) : "Done."),
    });
    await bullpen.call("alice", "Chat", { message: "Hi" });
    const { task_id } = await call("Chat", { message: "Wait", wait_seconds: 0 }, alice);
    expect((await post("Chat", { message: "More" }, alice)).status).toBe(429);
    expect(await bullpen.call(7, "Chat", { message: "Hi" })).toMatchObject({ status: "completed" });
    const { keys } = await call("ListKeys");
    expect(keys.map(({ name, today }: any) => [name, today.tokens > 0])).toEqual([
      ["user:7", true],
      ["user:alice", true],
    ]);

    await call("RevokeKey", { key: "user:7" });
    expect((await post("GetUsage", {}, signedIn("7"))).status).toBe(401);
    await bullpen.erase("alice");
    await bullpen.erase("nobody");
    expect((await call("ListKeys")).keys).toMatchObject([{ name: "user:7" }]);
    expect((await post("GetResponse", { task_id }, alice)).status).toBe(404);
    expect(await call("DeleteMyData", { confirm: "user:alice" }, alice)).toEqual({ deleted: 0 });
  });

  test("their schedules run, and notify them", async () => {
    const receiver = await startReceiver();
    let skippedMs = Date.parse("2027-01-04T08:00Z") - Date.now();
    const clock = { ...systemClock, now: () => Date.now() + skippedMs };
    const { bullpen } = await startHostApp({ clock, env: { BULLPEN_FETCH_ALLOW: receiver.host } });
    await bullpen.call("alice", "SetNotifications", { webhook_url: receiver.url });
    await bullpen.call("alice", "SetSchedule", {
      recipient: "Helper",
      message: "Report",
      cron: "0 9 * * *",
      time_zone: "UTC",
    });
    skippedMs += 3_600_000;
    await vi.waitFor(async () => {
      for (const tick of bullpen.runtime.ticks) await tick();
      expect(receiver.posts.map(({ body }) => body).join()).toContain("Done.");
    }, 10_000);
  });

  test("only the app's own pages and listed ones can use its sign-in", async () => {
    const { origin, post } = await startHostApp({ corsOrigins: [OTHER] });
    for (const [headers, status] of [
      [{ origin }, 200],
      [{ origin: OTHER, "sec-fetch-site": "cross-site" }, 200],
      [{ origin: "https://other.example" }, 401],
      [{ origin: "http://127.0.0.1:1", "sec-fetch-site": "same-site" }, 401],
      [{ origin: "null" }, 401],
      [{ "sec-fetch-site": "cross-site" }, 401],
    ] as const)
      expect((await post("GetUsage", {}, signedIn("alice", headers))).status, JSON.stringify(headers)).toBe(
        status,
      );
    for (const path of ["mcp", "dashboard/api/GetUsage"])
      expect((await post(path, {}, signedIn("alice", { origin: "http://localhost:1" }))).status).toBe(401);
    expect(allowed(await post("GetUsage", {}, signedIn("alice", { origin: OTHER })))).toEqual([
      OTHER,
      "true",
    ]);
  });
});

test("the OpenAPI document, streaming and MCP work under the path, and OAuth is not offered", async () => {
  const { url, call, post, bullpen } = await startHostApp({ before: [express.json()], dashboard: false });
  expect(await (await fetch(`${url}/openapi.json`)).json()).toMatchObject({ servers: [{ url }] });
  const transport = new GENERATIONS["2026-07-28"].Transport(new URL(`${url}/mcp`), {
    requestInit: { headers: alice.headers },
  });
  const mcp = await connectOver(transport, "2026-07-28");
  const { task_id } = await mcp.call("SendMessage", { recipient: "Helper", message: "Hi" });
  expect(await call("GetResponse", { task_id }, alice)).toMatchObject({ status: "completed" });
  expect(await (await post("WatchTask", { task_id }, alice)).text()).toMatch(/^event: .*"completed"/s);
  const refused = await fetch(`${url}/mcp`);
  expect(refused.headers.get("www-authenticate")).toBe('Bearer realm="mcp"');
  for (const reply of [refused, await post("SetGptClient", { name: "Desk" }, { key: bullpen.token })])
    expect(await reply.text()).toContain("offers no OAuth when it is embedded");
  for (const path of ["/", "/.well-known/oauth-authorization-server"])
    expect((await fetch(url + path)).status).toBe(404);
});

test("the ordinary server answers the pages of listed origins, and no others", async () => {
  const { url, post } = await startServer({
    agency: helpdesk,
    env: { BULLPEN_CORS_ORIGINS: "https://a.example, HTTPS://Shop.example/" },
  });
  for (const path of ["Chat", "mcp"]) {
    const response = await preflight(`${url}/${path}`, OTHER);
    expect([
      response.status,
      ...allowed(response),
      response.headers.get("access-control-allow-headers"),
    ]).toEqual([204, OTHER, null, "authorization"]);
  }
  expect(allowed(await preflight(`${url}/Chat`, "https://other.example"))).toEqual([null, null]);
  expect(allowed(await preflight(`${url}/dashboard/api/Chat`, OTHER))).toEqual([null, null]);
  const refused = await post("mcp", {}, { key: "wrong", headers: { origin: OTHER } });
  expect([refused.status, ...allowed(refused)]).toEqual([401, OTHER, null]);
});

test("wrong options are named before anything starts", async () => {
  const [url, env] = ["https://app.example/agents", { BULLPEN_TOKEN: TOKEN }];
  await expect(embed({ env })).rejects.toThrow("give embed the option url");
  await expect(embed({ env, url: "/agents" })).rejects.toThrow("BULLPEN_URL");
  await expect(embed({ env, url, corsOrigins: ["*"] })).rejects.toThrow("give origins with no path and no *");
  await expect(embed({ env, url, onwer: () => "a" } as object)).rejects.toThrow('the nearest is "owner"');
});

describeWithChromium("the dashboard under a path", (executablePath) => {
  const open = useBrowser(executablePath);

  test("it takes the app's sign-in, or else a key", async () => {
    const { origin, url } = await startHostApp({ before: [express.json()] });
    const page = await open(url, { key: null });
    await page.getByText("sign in to the app").waitFor();
    await page.getByLabel("Key").fill(TOKEN);
    await page.keyboard.press("Enter");
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Key").waitFor();
    expect(page.url()).toBe(`${url}/`);

    await page.context().addCookies([{ name: "user", value: "alice", url: origin }]);
    await page.reload();
    await page.getByText("Signed in as user:alice").waitFor();
    expect(await page.getByRole("button", { name: "Sign out" }).count()).toBe(0);
    await say(page, "Hi");
    await page.getByText("Done.").first().waitFor();
    await visit(page, "Connect");
    await page.getByText(`${url}/openapi.json`).waitFor();
  });
});
