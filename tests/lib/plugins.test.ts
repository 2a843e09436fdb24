import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Router } from "express";
import { describe, expect, test } from "vitest";
import { HOUR_MS } from "../../functions/core/clock.ts";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import {
  BullpenError,
  defineAgency,
  defineCollection,
  definePlugin,
  defineTool,
  type Plugin,
  report,
  z,
} from "../../functions/lib.ts";
import { outboxService } from "../../functions/plugins/notify/index.ts";
import { agent } from "../support/agents.ts";
import { startServerAt } from "../support/background.ts";
import { scratchFolder } from "../support/platform.ts";
import { startReceiver } from "../support/receiver.ts";
import { playing, toldTo } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";
import { STORES } from "../support/stores.ts";

const marks = defineCollection({ name: "marks", version: 1, schema: z.object({ id: z.string() }) });

const refund = defineTool({
  name: "refund",
  description: "Refunds an amount.",
  input: z.object({ amount: z.number() }),
  prepare: ({ amount }, { key, task }) => ({
    commit: () => report(task?.input ?? {}, { receipts: [{ kind: "refund", id: key, data: { amount } }] }),
  }),
});

function shopWith(...plugins: Plugin[]) {
  const [front, clerk] = [agent("Front"), agent("Clerk", { tools: [refund] })];
  return defineAgency({
    name: "Shop",
    agents: [front, clerk],
    links: [[front, "tool", clerk]],
    collections: [marks],
    plugins,
  });
}

const refunding = (...amounts: number[]): Script =>
  playing({
    Front: [[["clerk", { message: "Refund it." }]]],
    Clerk: [amounts.map((amount) => ["refund", { amount }])],
  });

describe.each(STORES)("on $store", ({ missing, settings }) => {
  const marksOn = async ({ runtime }: Awaited<ReturnType<typeof startServer>>) =>
    (await runtime.platform.store.scan(marks, { limit: 10 })).records.map(({ id }) => id);

  test.skipIf(missing)("a refused task leaves nothing behind of what other hooks wrote for it", async () => {
    const marking = definePlugin({
      name: "marking",
      hooks: { taskBegins: ({ recipient }, { tx }) => tx.put(marks, { id: recipient }) },
    });
    const refusing = definePlugin({
      name: "refusing",
      hooks: {
        taskBegins({ recipient }) {
          if (recipient === "Clerk") throw new BullpenError("closed", "The Clerk is at lunch.");
        },
      },
    });
    const shop = await startServer({
      agency: shopWith(marking, refusing),
      script: refunding(5),
      env: await settings(),
    });
    expect(await shop.ask("Front", "Go")).toMatchObject({ status: "completed", delegated: [] });
    expect(toldTo("Front", shop.model)).toEqual(["Error: The Clerk is at lunch."]);
    expect(await marksOn(shop)).toEqual(["Front"]);
  });

  test.skipIf(missing)(
    "a hook that fails as a task ends loses its own writes, and stops nothing",
    async () => {
      const ending = (name: string, fails: boolean): Plugin => ({
        name,
        hooks: {
          taskEnds({ recipient }, { tx }) {
            tx.put(marks, { id: `${name}-${recipient}` });
            if (fails) throw new Error("A bug.");
          },
        },
      });
      const agency = shopWith(ending("faulty", true), ending("sound", false));
      const shop = await startServer({ agency, script: refunding(5), env: await settings() });
      expect(await shop.ask("Front", "Go")).toMatchObject({ status: "completed" });
      expect(await marksOn(shop)).toEqual(["sound-Clerk", "sound-Front"]);
    },
  );
});

test("a call that a hook refuses, or fails on, does not run", async () => {
  const limit = definePlugin({
    name: "limit",
    hooks: {
      async beforeTool({ agent, name, input }) {
        const { amount = 0 } = input as { amount?: number };
        if (amount === 13) throw new Error("A secret bug.");
        if (amount > 100) throw new BullpenError("too_much", `${agent} may ${name} at most 100.`);
      },
    },
  });
  const shop = await startServer({ agency: shopWith(limit), script: refunding(500, 13, 5) });
  expect((await shop.ask("Front", "Go")).receipts).toEqual([{ kind: "refund", data: { amount: 5 } }]);
  expect(toldTo("Clerk", shop.model)).toEqual([
    "Error: Clerk may refund at most 100.",
    expect.stringContaining("Something unexpected"),
    "{}",
  ]);
});

test("a hook sends an answer back once", async () => {
  const manners = definePlugin({
    name: "manners",
    hooks: {
      checkAnswer: async ({ text }, { owner }) =>
        text.includes("please") ? undefined : `Say please to ${owner}.`,
    },
  });
  const shop = await startServer({
    agency: shopWith(manners),
    script: playing({ Front: ["No.", "Still no."] }),
  });
  expect(await shop.ask("Front", "Go")).toMatchObject({ response: "Still no.", usage: { model_calls: 2 } });
  expect(JSON.stringify(shop.model.turns[1]?.request.input)).toContain("Say please to operator.");
});

test("a plug-in's fields reach delegated and scheduled tasks, and its part of the view reaches the caller", async () => {
  const fields = z.object({ refunded: z.number() });
  const customers = definePlugin({
    name: "customers",
    input: { customer: z.string().optional() },
    view: {
      fields,
      receiptKinds: ["refund"],
      read: (receipts) => ({ refunded: receipts.reduce((sum, { data }) => sum + Number(data.amount), 0) }),
      next: ({ refunded }) => `say that ${refunded} went back`,
    },
  });
  const shop = await startServerAt("2027-01-04T08:00Z", {
    agency: shopWith(customers),
    script: refunding(5, 7),
  });
  expect(await shop.call("Chat", { message: "Go", customer: "C-1" })).toMatchObject({
    refunded: 12,
    receipts: [],
    next: "Give the user the response, and say that 12 went back.",
  });
  expect(toldTo("Clerk", shop.model)[0]).toBe('{"customer":"C-1"}');
  expect((await shop.post("Chat", { message: "Go", customer: 1 })).status).toBe(400);

  const daily = { recipient: "Front", message: "Go", cron: "0 9 * * *", time_zone: "UTC", customer: "C-2" };
  const { schedule_id } = await shop.call("SetSchedule", daily);
  await shop.call("SetSchedule", { schedule_id, name: "Renamed" });
  await shop.tick("2027-01-04T09:00Z");
  await shop.call("GetResponse", { task_id: (await shop.call("ListSchedules")).schedules[0].last_task_id });
  expect(toldTo("Clerk", shop.model)[0]).toBe('{"customer":"C-2"}');
});

test("a plug-in's condition holds a schedule back, and stops it if the plug-in goes", async () => {
  const mornings = definePlugin({
    name: "mornings",
    conditions: {
      only_before_noon: {
        words: "only before noon",
        description: "Runs before 12:00 UTC.",
        firstTimeFrom: (timeMs) =>
          new Date(timeMs).getUTCHours() < 12
            ? timeMs
            : new Date(timeMs + 12 * HOUR_MS).setUTCHours(0, 0, 0, 0),
        unmet: { code: "afternoon", words: "it is past noon" },
      },
    },
  });
  const first = await startServerAt("2027-01-04T08:00Z", { agency: shopWith(mornings) });
  const terms = { recipient: "Front", message: "Go", time_zone: "UTC", only_before_noon: true };
  await expect(first.call("SetSchedule", { ...terms, cron: "0 15 * * *" })).rejects.toThrow(
    "it is past noon whenever",
  );
  const schedule = await first.call("SetSchedule", { ...terms, cron: "0 9,15 * * *" });
  expect(schedule).toMatchObject({
    only_before_noon: true,
    when: expect.stringMatching(/, only before noon$/),
  });
  expect(schedule.next_runs.map(({ time }: any) => time.slice(8, 13))).toEqual(["04T09", "05T09", "06T09"]);
  await first.close();

  const second = await startServerAt("2027-01-04T09:00Z", { agency: shopWith(), env: first.env });
  await expect
    .poll(async () => (await second.call("ListSchedules")).schedules)
    .toMatchObject([
      { status: "stopped", last_run: { reason: expect.stringContaining("only_before_noon") } },
    ]);
  expect(
    (await second.call("SetSchedule", { schedule_id: schedule.schedule_id, paused: false })).status,
  ).toBe("active");
});

test("a plug-in that is added later has its events on, until the owner turns them off", async () => {
  const receiver = await startReceiver();
  const before = await startServerAt("2027-01-04T08:00Z", {
    agency: shopWith(),
    env: { BULLPEN_FETCH_ALLOW: receiver.host },
  });
  await before.callAndWake("SetNotifications", { webhook_url: receiver.url, events: ["schedule.missed"] });
  await before.close();

  const arrivals = definePlugin({
    name: "arrivals",
    events: { "ticket.opened": "A ticket is opened" },
    hooks: {
      taskBegins: ({ id, owner, message }, { tx, use }) =>
        use(outboxService).announce(tx, owner, [
          { event: "ticket.opened", key: id, notice: () => ({ title: message, text: "", data: {} }) },
        ]),
    },
  });
  const shop = await startServerAt("2027-01-04T08:00Z", { agency: shopWith(arrivals), env: before.env });
  expect((await shop.call("GetNotifications")).events).toEqual(["schedule.missed", "ticket.opened"]);
  await shop.ask("Front", "First");
  await shop.call("SetNotifications", { events: [] });
  await shop.ask("Front", "Second");
  await shop.tick();
  expect(receiver.posts.map(({ json }) => [json.type, json.title])).toEqual([["ticket.opened", "First"]]);
});

test("a plug-in that two others build on comes once, with its routes, its tick and its line on privacy", async () => {
  let ticks = 0;
  const base = definePlugin({
    name: "base",
    tick: async () => void ticks++,
    routes: ({ agency }) => Router().get("/about", (_, response) => void response.json(agency.name)),
    privacy: { shares: "<Couriers> get your address." },
  });
  const agency = shopWith({ name: "left", plugins: [base] }, { name: "right", plugins: [base] });
  const shop = await startServerAt("2027-01-04T08:00Z", { agency });
  const earlier = ticks;
  await shop.tick();
  expect(ticks - earlier).toBe(1);
  expect(await (await fetch(`${shop.url}/about`)).json()).toBe("Shop");
  expect((await (await fetch(`${shop.url}/privacy`)).text()).match(/&lt;Couriers&gt;/g)).toHaveLength(1);
});

test("a write to a collection that nothing lists is refused, since erasure would miss it", async () => {
  const stray = defineCollection({ name: "strays", version: 1, schema: z.object({ id: z.string() }) });
  const shop = await startServer({
    agency: shopWith({ name: "p", hooks: { taskBegins: ({ id }, { tx }) => tx.put(stray, { id }) } }),
  });
  expect((await shop.call("Chat", { message: "Go" })).error.message).toContain(
    'Add "strays" to the collections',
  );
});

test.each([
  ["export default {;", /page\.tsx:1: Expected/],
  ['export { z as default } from "bullpen-agency";', /page\.tsx:1: This is server code/],
  ["export const page = 1;", /No matching export in "page\.tsx" for import "default"/],
])("a page that cannot be built is named, with the cause: %s", async (source, message) => {
  const file = join(scratchFolder(), "page.tsx");
  writeFileSync(file, source);
  const { url } = await startServer({ agency: shopWith({ name: "p", dashboard: pathToFileURL(file) }) });
  const { error } = (await (await fetch(url)).json()) as any;
  expect(error.message).toMatch(message);
  expect(error.message).not.toContain("tmp");
});
