// Addresses end with the key that set them, also where they were stored before keys were recorded.
import { describe, expect, test } from "vitest";
import { MINUTE_MS } from "../../functions/core/clock.ts";
import { subscriptionId, subscriptions } from "../../functions/plugins/notify/records.ts";
import { STORES } from "../support/stores.ts";
import { ORDER, startDesk } from "./desk.ts";

async function aliceWithTwoKeys(env = {}) {
  const desk = await startDesk({ env });
  const [leaked, own] = [
    await desk.call("CreateKey", { name: "alice" }),
    await desk.call("CreateKey", { name: "alice" }),
  ];
  return {
    ...desk,
    leaked,
    own,
    revoke: () => desk.call("RevokeKey", { key: leaked.key_id }),
    settings: () => desk.call("GetNotifications", {}, own),
    /** Gives the paths that heard of it, or of anything that still waited. */
    async trade() {
      await desk.call("PlaceOrder", ORDER, own);
      await desk.tick(desk.now() + MINUTE_MS);
      return desk.posts
        .splice(0)
        .map(({ path }) => path)
        .sort();
    },
    storeFormat1: (events: string[]) =>
      desk.runtime.platform.store.transact((tx) => {
        const webhook = { url: `${desk.receiver.url}/old`, secret: "whsec_b2xk" };
        const record = { id: subscriptionId("alice"), owner: "alice", events, ntfy: null, webhook };
        tx.put({ ...subscriptions, version: 1 }, record as never);
      }),
  };
}

describe.for(STORES)("on $store", ({ missing, settings: env }) => {
  test.skipIf(missing)(
    "revoking a key turns off its address and what waits for it, and no other",
    async () => {
      const { set, receiver, leaked, own, revoke, settings, trade } = await aliceWithTwoKeys(await env());
      await set({ webhook_url: `${receiver.url}/theirs` }, leaked);
      await set({ new_webhook_secret: true, events: ["order.filled"] }, own);
      receiver.replies.push({ status: 500 });
      expect(await trade()).toEqual(["/theirs"]);
      await set({ ntfy_url: `${receiver.url}/hers/topic` }, own);

      await revoke();
      expect(await trade()).toEqual(["/hers/"]);
      const { deliveries, ...shown } = await settings();
      expect(shown).toMatchObject({ webhook_url: null, ntfy_url: expect.any(String), revoked: ["webhook"] });
      const stopped = { status: "failed", error: expect.stringContaining("was revoked") };
      expect(deliveries.filter(({ channel }: any) => channel === "webhook")).toMatchObject([
        stopped,
        stopped,
      ]);

      expect(await set({ webhook_url: `${receiver.url}/new` }, own)).toHaveProperty("webhook_secret");
      expect([await trade(), (await settings()).revoked]).toEqual([["/hers/", "/new"], []]);
    },
  );
});

describe("a subscription of format 1", () => {
  const OLD_EVENTS = ["task.ended", "order.filled", "order.awaiting_approval", "schedule.missed"];

  test("goes on until any key of its owner is revoked", async () => {
    const { storeFormat1, call, set, own, revoke, trade } = await aliceWithTwoKeys();
    await storeFormat1(OLD_EVENTS);
    await call("RevokeKey", { key: (await call("CreateKey", { name: "alice2" })).key_id });
    await set({ events: ["order.filled"] }, own);
    expect(await trade()).toEqual(["/old"]);
    await revoke();
    expect(await trade()).toEqual([]);
    expect((await call("TestNotifications", {}, own)).error.code).toBe("no_channel");
  });

  test("gains the new events, unless it had no news of orders", async () => {
    const { storeFormat1, settings, set, own } = await aliceWithTwoKeys();
    for (const [before, after] of [
      [OLD_EVENTS, [...OLD_EVENTS, "order.ended", "holding.stopped"]],
      [["order.filled"], ["order.filled", "order.ended", "holding.stopped"]],
      [["task.ended"], ["task.ended"]],
    ]) {
      await storeFormat1([...before!]);
      expect((await settings()).events.toSorted()).toEqual(
        [...after!, "alert.fired", "tool.awaiting_approval"].toSorted(),
      );
    }
    await set({ events: OLD_EVENTS }, own);
    expect((await settings()).events.toSorted()).toEqual(OLD_EVENTS.toSorted());
  });
});
