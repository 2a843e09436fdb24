import { describe, expect, test } from "vitest";
import { DAY_MS } from "../../functions/core/clock.ts";
import type { ScriptedCall } from "../../functions/demo/model-stand-in.ts";
import { defineAgency, defineTool, z } from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { startServerAt } from "../support/background.ts";
import { keyFor } from "../support/keys.ts";
import { connectMcp } from "../support/mcp-clients.ts";
import { startReceiver } from "../support/receiver.ts";
import { playing, toldTo } from "../support/scripts.ts";
import { startServer, TOKEN } from "../support/server.ts";
import { STORES } from "../support/stores.ts";

/** The Front delegates to the Clerk, who makes these refunds in one reply. Those over 50 need approval. */
function shop(...amounts: number[]) {
  const refunded: unknown[] = [];
  const refund = defineTool({
    name: "refund",
    description: "Refunds.",
    input: z.object({ amount: z.number(), currency: z.string().default("USD") }),
    approval({ amount }) {
      if (amount < 0) throw new Error("A bug.");
      return amount > 50;
    },
    run: (input) => `Refund ${refunded.push(input)}.`,
  });
  const agency = defineAgency({
    name: "Shop",
    agents: [agent("Front"), agent("Clerk", { tools: [refund] })],
    links: [["Front", "tool", "Clerk"]],
  });
  const script = playing({
    Front: [[["clerk", { message: "Refund." }]]],
    Clerk: [amounts.map((amount): ScriptedCall => ["refund", { amount, ignored: true }])],
  });
  return { agency, script, refunded };
}

describe.for(STORES)("on $store", ({ missing, settings }) => {
  test.skipIf(missing)(
    "a call waits through a restart, shows at the top of its tree, and runs once as shown",
    async () => {
      const { refunded, ...options } = shop(5, 80);
      const first = await startServer({ ...options, env: await settings() });
      const waiting = await first.call("Chat", { message: "Go" });
      expect(waiting).toMatchObject({
        status: "awaiting_approval",
        approvals: [{ tool: "refund", arguments: { amount: 80, currency: "USD" } }],
        next: expect.stringContaining("Only a person can decide"),
      });
      expect(refunded).toHaveLength(1);
      await first.close();

      const second = await startServer({ ...options, env: first.env });
      const { approval_id } = waiting.approvals[0];
      expect((await second.call("ListApprovals")).approvals).toMatchObject([{ approval_id, agent: "Clerk" }]);
      const decisions = await Promise.all(
        [1, 2].map(() => second.call("Decide", { approval_id, approve: true })),
      );
      expect(decisions).toMatchObject([{ status: "approved" }, { status: "approved" }]);
      expect(await second.call("GetResponse", { task_id: waiting.task_id })).toMatchObject({
        status: "completed",
        approvals: [],
      });
      expect(refunded).toEqual([{ amount: 5, currency: "USD" }, waiting.approvals[0].arguments]);
      expect((await second.post("Decide", { approval_id, approve: false })).status).toBe(409);
      expect((await second.call("ListApprovals")).approvals).toEqual([]);
    },
  );
});

test("a reply's calls are put to the owner together, and the model reads a refusal's reason", async () => {
  const { refunded, ...options } = shop(60, 70, 5, -1);
  const { call, model } = await startServer(options);
  const { task_id, approvals } = await call("Chat", { message: "Go" });
  expect(approvals).toMatchObject([{ arguments: { amount: 60 } }, { arguments: { amount: 70 } }]);
  await call("Decide", { approval_id: approvals[1].approval_id, approve: true });
  expect(await call("GetResponse", { task_id })).toMatchObject({
    status: "awaiting_approval",
    approvals: [approvals[0]],
  });
  expect(refunded).toEqual([]);
  await call("Decide", { approval_id: approvals[0].approval_id, approve: false, reason: "Too old." });
  expect((await call("GetResponse", { task_id })).status).toBe("completed");
  expect(toldTo("Clerk", model)).toEqual([
    expect.stringMatching(/refused it.*Too old\./),
    "Refund 1.",
    "Refund 2.",
    expect.stringContaining("Something unexpected"),
  ]);
});

test("a cancelled task's call can no longer be approved", async () => {
  const { refunded, ...options } = shop(80);
  const { call } = await startServer(options);
  const { task_id, approvals } = await call("Chat", { message: "Go" });
  expect(await call("CancelTask", { task_id })).toMatchObject({ status: "cancelled", approvals: [] });
  await expect(call("Decide", { approval_id: approvals[0].approval_id, approve: true })).rejects.toThrow(
    "its task is cancelled",
  );
  expect(refunded).toEqual([]);
});

test("the owner is notified, and a call lapses after a day", async () => {
  const { refunded, ...options } = shop(80);
  const receiver = await startReceiver();
  const server = await startServerAt("2027-01-04T08:00Z", {
    ...options,
    env: { BULLPEN_FETCH_ALLOW: receiver.host },
  });
  await server.callAndWake("SetNotifications", { webhook_url: receiver.url });
  const { task_id, approvals } = await server.call("Chat", { message: "Go" });
  await server.tick(server.now() + DAY_MS - 1);
  await server.runtime.engine.sweep();
  expect(receiver.posts).toMatchObject([{ json: { type: "tool.awaiting_approval", data: approvals[0] } }]);
  expect((await server.call("GetResponse", { task_id })).status).toBe("awaiting_approval");

  server.goTo(server.now() + 1);
  await server.runtime.engine.sweep();
  await expect.poll(async () => (await server.call("GetResponse", { task_id })).status).toBe("completed");
  expect(toldTo("Clerk", server.model)).toEqual([expect.stringContaining("nobody approved it in time")]);
  await expect(
    server.call("Decide", { approval_id: approvals[0].approval_id, approve: true }),
  ).rejects.toThrow("already lapsed");
  expect(refunded).toEqual([]);
});

test("only the task's owner decides, and no model is offered the action", async () => {
  const server = await startServer(shop(80));
  const [{ approval_id }] = (await server.call("Chat", { message: "Go" })).approvals;
  expect(
    (await server.post("Decide", { approval_id, approve: true }, await keyFor(server, "bob"))).status,
  ).toBe(404);
  const { tools } = await connectMcp(server.url, TOKEN);
  const forChats = await (await fetch(`${server.url}/openapi.json`)).text();
  expect(JSON.stringify([tools.map(({ name }) => name), forChats, server.model.turns])).not.toMatch(
    /"\/?Decide"/,
  );
});

test.each([
  ["the operator decides for a guest", true, {}],
  ["a named approver decides in place of the task's owner", false, { approver: () => "operator" }],
])("%s", async (_, shared, hooks) => {
  const { refunded, agency, script } = shop(80);
  const withHooks = { ...agency, plugins: [...agency.plugins, { name: "staff", hooks }] };
  const { call, post } = await startServer({ agency: withHooks, script });
  const sender = { ...(await keyFor({ call }, "sender", shared)), conversation: "one" };
  const sent = await call("SendMessage", { recipient: "Front", message: "Go", wait_seconds: 40 }, sender);
  const decision = { approval_id: sent.approvals[0].approval_id, approve: true };
  for (const other of [sender, await keyFor({ call }, "bystander")])
    expect([401, 404]).toContain((await post("Decide", decision, other)).status);

  expect((await call("ListApprovals")).approvals).toMatchObject([
    { owner: expect.stringMatching(/^sender/) },
  ]);
  await call("Decide", decision);
  expect((await call("GetResponse", { task_id: sent.task_id }, sender)).status).toBe("completed");
  expect(refunded).toHaveLength(1);
});
