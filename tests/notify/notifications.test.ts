import { createHmac } from "node:crypto";
import { describe, expect, test, vi } from "vitest";
import { MINUTE_MS } from "../../functions/core/clock.ts";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { notify } from "../../functions/plugins/notify/index.ts";
import { startServerAt } from "../support/background.ts";
import { firestoreEnv, noFirestore } from "../support/firestore.ts";
import { loopbackServer } from "../support/loopback.ts";
import { startReceiver } from "../support/receiver.ts";
import { gate } from "../support/server.ts";
import { ORDER, START, startDesk, startHookedDesk } from "./desk.ts";

describe("what is announced", () => {
  test("a fill, once, signed with the owner's secret", async () => {
    const { buy, tick, posts, secret, log } = await startHookedDesk();
    const order = await buy({ request_id: "one" });
    await buy({ request_id: "one" });
    await buy({ quantity: 5000 });
    await tick();
    expect(posts).toMatchObject([{ path: "/hook", json: { type: "order.filled", data: order } }]);
    const { headers, body, json } = posts[0]!;
    expect(json.title).toBe("Bought 2 AAPL at $100.20");
    const hmac = createHmac("sha256", Buffer.from(secret.replace("whsec_", ""), "base64"));
    const signature = hmac
      .update(`${headers["webhook-id"]}.${Date.parse(START) / 1000}.${body}`)
      .digest("base64");
    expect(headers["webhook-signature"]).toBe(`v1,${signature}`);
    expect(await log()).toMatchObject([{ id: headers["webhook-id"], status: "delivered", attempts: 1 }]);
  });

  test("a waiting order that fills while nobody looks", async () => {
    const { buy, tick, posts } = await startHookedDesk();
    await buy({ limit_price: 90 });
    await tick();
    expect(posts).toEqual([]);
    await tick("2027-01-05T15:00Z");
    await tick();
    expect(posts.map(({ json }) => json.title)).toEqual(["Bought 2 AAPL at $80.16"]);
  });

  test("an order that awaits approval, and then its fill", async () => {
    const { call, buy, tick, posts } = await startHookedDesk();
    await call("SetRules", { approval_above: 100 });
    const { order_id } = await buy();
    await tick();
    await call("ApproveOrder", { order_id });
    await tick();
    expect(posts.map(({ json }) => json.title)).toEqual([
      "Approval needed: buy 2 AAPL",
      "Bought 2 AAPL at $100.20",
    ]);
  });

  test("a scheduled task's end, with the receipts ahead of the model's claims", async () => {
    const { call, tick, posts } = await startHookedDesk({ script: () => "I bought AAPL at $181.30." });
    const timing = { cron: "5 15 * * *", time_zone: "UTC" };
    await call("SetSchedule", { name: "Review", recipient: "Trader", message: "Go.", ...timing });
    await tick("2027-01-04T15:05Z");
    await call("GetResponse", { task_id: (await call("ListTasks")).tasks[0].task_id });
    await tick();
    expect(posts.map(({ json }) => json)).toMatchObject([
      {
        type: "task.ended",
        title: "Trader completed: Review",
        text: "No trades.\nNot verified: 181.30, I bought AAPL at $181.30\nI bought AAPL at $181.30.",
      },
    ]);
  });

  test.each([
    ["that its parent waits for is told through the parent", true, "CEO completed: Slowly."],
    ["that outlives its parent is told itself", false, "Researcher completed: Dig."],
  ])("a long task %s, and a short one not at all", async (_, waits, title) => {
    const thinking = gate();
    const script: Script = ({ agent, results }) => {
      if (agent !== "CEO") return agent === "Trader" ? "Quick." : thinking.pass().then(() => "Found.");
      if (results.length === 0) return [["SendMessage", { recipient: "Researcher", message: "Dig." }]];
      return waits && results.length === 1 ? [["GetResponse", { recipient: "Researcher" }]] : "Over to you.";
    };
    const { ask, call, goTo, now, tick, posts } = await startHookedDesk({ script });
    await ask("Trader", "Quickly.");
    const { task_id } = await call("Chat", { message: "Slowly.", wait_seconds: waits ? 0 : 40 });
    await thinking.reached;
    goTo(now() + MINUTE_MS);
    thinking.open();
    await call("GetResponse", { task_id: (await call("GetResponse", { task_id })).delegated[0].task_id });
    await tick();
    expect(posts.map(({ json }) => json.title)).toEqual([title]);
  });

  test("only the owner's own events, of the kinds that they chose", async () => {
    const { call, set, buy, tick, posts } = await startHookedDesk();
    await call("PlaceOrder", ORDER, await call("CreateKey", { name: "bob" }));
    await set({ events: ["task.ended"] });
    await buy();
    await tick();
    expect(posts).toEqual([]);
  });
});

describe("ntfy", () => {
  test("gets text only in its body, within its size, and the token", async () => {
    const { set, receiver, posts, call, tick } = await startDesk({ script: () => "語".repeat(9000) });
    await set({ ntfy_url: `${receiver.url}/push/my-topic/`, ntfy_token: "tk_one" });
    const name = "Prüfung 📈\r\nPriority: 5";
    await call("SetSchedule", {
      name,
      recipient: "Researcher",
      message: "Go.",
      cron: "5 * * * *",
      time_zone: "UTC",
    });
    await tick("2027-01-04T15:05Z");
    await call("GetResponse", { task_id: (await call("ListTasks")).tasks[0].task_id });
    await tick();
    const { path, headers, json } = posts[0]!;
    expect([path, headers.authorization, headers.priority]).toEqual(["/push/", "Bearer tk_one", undefined]);
    expect(json).toMatchObject({ topic: "my-topic", title: `Researcher completed: ${name}` });
    expect(json.message).toContain("語語語");
    expect(Buffer.byteLength(json.message)).toBeLessThan(4096);
  });

  test("a spent daily quota is explained, and the last attempt waits until it renews", async () => {
    const spent = '{"code":42908,"http":429,"error":"limit reached"}';
    const refusals = ["<html>", ...Array(5).fill(spent)];
    const ntfy = await loopbackServer((_, response) =>
      response.writeHead(refusals.length ? 429 : 200).end(refusals.shift()),
    );
    const { set, buy, tick, goTo, log } = await startDesk({ env: { BULLPEN_FETCH_ALLOW: ntfy.host } });
    await set({ ntfy_url: `${ntfy.url}/topic` });
    goTo("2027-01-05T01:00Z");
    await buy({ symbol: "BTC-USD" });
    const attempt = async () => {
      await tick((await log())[0].next_attempt_at);
      return (await log())[0];
    };
    expect((await attempt()).error).toMatch(/answered 429. Too many messages came at once.*IP address/);
    for (let round = 0; round < 4; round++) await attempt();
    expect(await attempt()).toMatchObject({
      error: expect.stringMatching(/daily quota.*IP address.*paid/),
      next_attempt_at: "2027-01-06T00:00:00.000Z",
    });
    expect(await attempt()).toMatchObject({ status: "delivered", attempts: 7 });
  });

  test("a token does not follow the address to another server, and no secret is shown again", async () => {
    const [one, other] = [await startReceiver(), await startReceiver()];
    const { set, call } = await startDesk({ env: { BULLPEN_FETCH_ALLOW: `${one.host},${other.host}` } });
    const first = await set({ ntfy_url: `${one.url}/a`, ntfy_token: "tk_one", webhook_url: one.url });
    expect(await set({ ntfy_url: `${one.url}/b` })).not.toHaveProperty("webhook_secret");
    expect((await call("GetNotifications")).has_ntfy_token).toBe(true);
    expect(JSON.stringify(await call("GetNotifications"))).not.toMatch(/tk_one|whsec_/);
    const moved = await set({ ntfy_url: `${other.url}/b`, new_webhook_secret: true });
    expect([moved.webhook_secret.slice(0, 6), moved.webhook_secret === first.webhook_secret]).toEqual([
      "whsec_",
      false,
    ]);
    one.replies.push({ status: 404 });
    expect((await call("TestNotifications")).deliveries).toMatchObject([
      { channel: "ntfy", status: "delivered" },
      { channel: "webhook", status: "failed", error: `${one.host} answered 404.` },
    ]);
    expect(other.posts[0]?.headers.authorization).toBeUndefined();
  });
});

describe("delivery", () => {
  test("is retried under one id, no sooner than the receiver asks, across a restart", async () => {
    const { buy, tick, now, posts, receiver, close, env } = await startHookedDesk();
    receiver.replies.push("hang up", { status: 429, headers: { "retry-after": "600" } });
    await buy();
    for (const minutes of [0, 0, 1, 9]) await tick(now() + minutes * MINUTE_MS);
    expect(posts).toHaveLength(2);
    await close();
    const { call } = await startServerAt("2027-01-04T15:11Z", { env });
    await expect
      .poll(async () => (await call("GetNotifications")).deliveries)
      .toMatchObject([{ status: "delivered", attempts: 3, error: null }]);
    expect(new Set(posts.map(({ headers, body }) => headers["webhook-id"] + body)).size).toBe(1);
  });

  test("gives up after seven attempts, and the task and its trade stand", async () => {
    const { ask, tick, now, posts, receiver, log } = await startHookedDesk();
    receiver.replies.push(...Array(9).fill({ status: 500 }));
    expect(await ask("Trader", "Buy 1 AAPL")).toMatchObject({
      status: "completed",
      trades: [{ quantity: "1" }],
    });
    for (let round = 0; round < 9; round++) await tick(now() + 720 * MINUTE_MS);
    expect(posts).toHaveLength(7);
    expect(await log()).toMatchObject([{ status: "failed", error: `${receiver.host} answered 500.` }]);
  });

  test("tries a dead receiver once a pass, and drops what waits when its channel is turned off", async () => {
    const { buy, tick, now, posts, receiver, log, set } = await startHookedDesk();
    receiver.replies.push("hang up");
    await Promise.all([buy(), buy()]);
    await tick();
    expect(await log()).toMatchObject([{ status: "pending" }, { status: "pending" }]);
    await set({ webhook_url: "" });
    await tick(now() + MINUTE_MS);
    expect(await log()).toMatchObject([{ status: "failed" }, { error: "The channel was turned off." }]);
    expect(posts).toHaveLength(1);
  });

  test.for(["sqlite", "firestore"])(
    "happens once when two instances on %s look together",
    async (store, { skip }) => {
      skip(store === "firestore" && noFirestore);
      const first = await startHookedDesk({ env: store === "firestore" ? await firestoreEnv() : {} });
      const second = await startServerAt(START, { env: first.env });
      const orders = [await first.buy(), await second.call("PlaceOrder", ORDER)];
      await Promise.all([first.tick(), second.tick()]);
      const idsOf = (list: any[]) => list.map(({ order_id }) => order_id).sort();
      expect(idsOf(first.posts.map(({ json }) => json.data))).toEqual(idsOf(orders));
    },
  );
});

describe("the address guard", () => {
  test("and the other checks refuse a setting at once, naming the field", async () => {
    const { post, receiver, call } = await startDesk();
    const unlisted = await loopbackServer();
    const mistakes: [object, string][] = [
      [{ webhook_url: unlisted.url }, "webhook_url: 127.0.0.1 is a private address"],
      [{ ntfy_url: "my-topic" }, "ntfy_url: The address must start with https://"],
      [{ ntfy_url: receiver.url }, "ntfy_url: give a topic's address"],
      [{ ntfy_token: "tk_one" }, "ntfy_token: give ntfy_url too"],
      [
        { ntfy_url: `${receiver.url}/a`, ntfy_token: "tk\r\nPriority: 5" },
        "ntfy_token: give the access token",
      ],
    ];
    for (const [settings, cause] of mistakes) {
      const response = await post("SetNotifications", settings);
      expect([response.status, await response.text()]).toEqual([400, expect.stringContaining(cause)]);
    }
    expect((await call("TestNotifications")).error.code).toBe("no_channel");
    expect(unlisted.connections).toBe(0);
  });

  test("holds at each delivery too, and no redirect is followed", async () => {
    const { buy, tick, receiver, posts, close, env, log } = await startHookedDesk();
    receiver.replies.push({ status: 307, headers: { location: `${receiver.url}/elsewhere` } });
    await buy();
    await tick();
    expect(await log()).toMatchObject([{ error: expect.stringContaining("Redirects are not followed") }]);
    await close();
    const { call } = await startServerAt("2027-01-04T15:01Z", { env: { ...env, BULLPEN_FETCH_ALLOW: "" } });
    await expect
      .poll(async () => (await call("GetNotifications")).deliveries)
      .toMatchObject([{ status: "failed", error: expect.stringContaining("private address") }]);
    expect(posts).toHaveLength(1);
  });
});

describe("an owner without notifications", () => {
  test("costs a short task no read, a burst of trades one, and an idle pass one query", async () => {
    const { runtime, ask, buy, log } = await startDesk();
    const { store } = runtime.platform;
    const [get, query] = [vi.spyOn(store, "get"), vi.spyOn(store, "query")];
    const reads = () =>
      get.mock.calls.filter(([{ name }]) => /subscriptions|notifications/.test(name)).length;
    await ask("Trader", "What do I hold?");
    expect(reads()).toBe(0);
    for (let trade = 0; trade < 5; trade++) await buy();
    expect(reads()).toBe(1);
    query.mockClear();
    await notify.tick?.(runtime);
    expect([query.mock.calls.length, reads()]).toEqual([1, 1]);
    expect(await log()).toEqual([]);
  });

  test("is heard by every instance from the moment that turning them on has answered", async () => {
    const { env, callAndWake, receiver, now, posts } = await startDesk();
    const other = await startServerAt(START, { env });
    await other.call("PlaceOrder", ORDER);
    const { sleptMs } = await callAndWake("SetNotifications", { webhook_url: receiver.url });
    other.goTo(now() + sleptMs);
    const { order_id } = await other.call("PlaceOrder", ORDER);
    await other.tick();
    expect(posts).toMatchObject([{ json: { data: { order_id } } }]);
  });
});
