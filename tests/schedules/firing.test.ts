import { describe, expect, test, vi } from "vitest";
import { BullpenError } from "../../functions/core/errors.ts";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { deliveries, subscriptions } from "../../functions/plugins/notify/records.ts";
import { fireDueSchedules } from "../../functions/plugins/schedules/firing.ts";
import { scheduleRecords } from "../../functions/plugins/schedules/records.ts";
import type { Collection } from "../../functions/store/collection.ts";
import { type ServerOptions, startServerAt } from "../support/background.ts";
import { firestoreEnv, noFirestore } from "../support/firestore.ts";
import { startReceiver } from "../support/receiver.ts";
import { gate } from "../support/server.ts";

/** On Monday 4 January 2027, in UTC. The market is open from 14:30 to 21:00. */
const at = (time: string, day = 4) => `2027-01-${String(day).padStart(2, "0")}T${time}Z`;
const DAILY = {
  recipient: "Trader",
  message: "Buy 1 AAPL",
  cron: "45 9 * * *",
  time_zone: "America/New_York",
};

/** A desk with one schedule of Alice's, who hears of missed runs. */
async function deskWith(schedule: object, options: ServerOptions = {}) {
  const receiver = await startReceiver();
  const env = { BULLPEN_FETCH_ALLOW: receiver.host, ...options.env };
  const server = await startServerAt(at("14:00"), { ...options, env });
  const { key, key_id } = await server.call("CreateKey", { name: "alice" });
  const alice = { key };
  const call = (action: string, body: object = {}) => server.call(action, body, alice);
  await server.callAndWake(
    "SetNotifications",
    { webhook_url: receiver.url, events: ["schedule.missed"] },
    await server.call("CreateKey", { name: "alice" }),
  );
  const { schedule_id } = await call("SetSchedule", { ...DAILY, ...schedule });
  const shown = async () => (await call("ListSchedules")).schedules[0];
  return {
    ...server,
    operator: server.call,
    call,
    alice,
    key_id,
    schedule_id,
    shown,
    taskTimes: async () =>
      (await call("ListTasks")).tasks.map(({ created_at }: any) => created_at.slice(8, 16)).reverse(),
    /** Runs the ticks at this time, and waits for the schedule's latest task. */
    async runAt(time: string) {
      await server.tick(time);
      const { last_task_id: task_id } = await shown();
      return task_id && call("GetResponse", { task_id });
    },
    async notices() {
      await server.tick();
      return receiver.posts.map(({ json }) => json.data);
    },
  };
}

test("a run is a task in the schedule's own conversation, and the next run remembers it", async () => {
  const { runAt, shown, call, model } = await deskWith({});
  expect(await runAt(at("14:44:59"))).toBeNull();
  const task = await runAt(at("14:45:02"));
  expect(task).toMatchObject({ status: "completed", trades: [{ symbol: "AAPL", quantity: "1" }] });
  expect(await shown()).toMatchObject({
    conversation_id: task.conversation_id,
    last_run: { status: "completed", local: "Mon, 4 Jan 2027, 09:45", reason: null },
  });
  expect((await call("GetResponse", { recipient: "Trader" })).status).toBe("idle");
  const asked = model.turns.length;
  await runAt(at("14:45", 5));
  expect(JSON.stringify(model.turns[asked]?.request.input)).toContain("The order's result");
});

describe.each(["sqlite", "firestore"])("on %s", (store) => {
  test.skipIf(store === "firestore" && noFirestore)(
    "two instances that look at once make one task a run",
    async () => {
      const first = await deskWith({}, { env: store === "firestore" ? await firestoreEnv() : {} });
      const second = await startServerAt(at("14:00"), { env: first.env });
      for (const day of [4, 5]) {
        await Promise.all([first, second, first, second].map(({ tick }) => tick(at("14:45", day))));
        await first.runAt(at("14:45", day));
      }
      expect(await first.taskTimes()).toEqual(["04T14:45", "05T14:45"]);
      expect((await first.shown()).last_run.status).toBe("completed");
      expect((await first.call("GetAccount")).holdings).toMatchObject([{ quantity: "2" }]);
    },
  );
});

test("after a week down it runs once, and not again within five minutes", async () => {
  const { close, env, alice } = await deskWith({});
  await close();
  const { tick, call } = await startServerAt(at("14:43", 11), { env });
  await call("GetResponse", { task_id: (await call("ListTasks", {}, alice)).tasks[0].task_id }, alice);
  await tick(at("14:45", 11));
  expect((await call("ListTasks", {}, alice)).tasks).toHaveLength(1);
  const [{ next_runs }] = (await call("ListSchedules", {}, alice)).schedules;
  expect(next_runs[0].local).toBe("Tue, 12 Jan 2027, 09:45");
});

test.each(["before", "after"])(
  "a store that fails %s the commit neither loses nor doubles the run",
  async (when) => {
    const { runtime, goTo, runAt, taskTimes } = await deskWith({});
    const { store } = runtime.platform;
    const transact = store.transact.bind(store);
    vi.spyOn(store, "transact").mockImplementationOnce(async (...request) => {
      if (when === "after") await transact(...request);
      throw new BullpenError("unavailable", "The store is unavailable.");
    });
    goTo(at("14:45"));
    await fireDueSchedules(runtime);
    await runtime.engine.sweep();
    expect((await runAt(at("14:46"))).trades).toHaveLength(1);
    expect(await taskTimes()).toEqual([when === "after" ? "04T14:45" : "04T14:46"]);
  },
);

test("a five-minute schedule keeps its pace when looked at late, and an edit cannot speed it up", async () => {
  const { runAt, taskTimes, call, schedule_id } = await deskWith({ cron: "*/5 * * * *" });
  for (const time of ["14:05:59", "14:10:01"]) await runAt(at(time));
  const { next_runs } = await call("SetSchedule", { schedule_id, cron: "1-59/5 * * * *" });
  expect(await taskTimes()).toEqual(["04T14:05", "04T14:10"]);
  expect(next_runs[0].time).toBe(at("14:16:00.000"));
});

test("new words keep a run that is due, and a pause drops the runs within it", async () => {
  const { goTo, call, schedule_id, runAt, taskTimes } = await deskWith({});
  goTo(at("14:45:01"));
  await call("SetSchedule", { schedule_id, message: "Buy 2 AAPL" });
  expect((await runAt(at("14:45:02"))).message).toBe("Buy 2 AAPL");
  await call("SetSchedule", { schedule_id, paused: true });
  await runAt(at("15:00", 6));
  await call("SetSchedule", { schedule_id, paused: false });
  for (const day of [6, 7]) await runAt(at("15:01", day));
  expect(await taskTimes()).toEqual(["04T14:45", "07T15:01"]);
});

test("a run for market hours is not made up after the close", async () => {
  const { runAt, shown, taskTimes } = await deskWith({ cron: "59 15 * * *", only_while_market_open: true });
  await runAt(at("23:00"));
  expect((await shown()).last_run).toMatchObject({
    status: "skipped",
    reason: expect.stringContaining("closed"),
  });
  await runAt(at("21:00:10", 5));
  expect(await taskTimes()).toEqual(["05T21:00"]);
});

test("a single run finishes its schedule", async () => {
  const { runAt, shown, taskTimes } = await deskWith({ cron: null, once_at: "2027-01-04T10:00" });
  for (const day of [4, 5]) await runAt(at("15:00", day));
  expect(await taskTimes()).toEqual(["04T15:00"]);
  expect(await shown()).toMatchObject({
    status: "finished",
    next_runs: [],
    last_run: { status: "completed" },
  });
});

test.each(["Trader", "CEO"])(
  "runs of the %s are skipped while the last one's work goes on",
  async (recipient) => {
    const thinking = gate();
    const script: Script = async ({ agent, message, results }) => {
      if (agent === "CEO")
        return results.length ? "Under way." : [["SendMessage", { recipient: "Trader", message }]];
      await thinking.pass();
      return "Done.";
    };
    const { tick, shown, call, runAt, taskTimes, notices } = await deskWith(
      { recipient, cron: "*/5 * * * *" },
      { script },
    );
    await (recipient === "CEO" ? runAt(at("14:05")) : tick(at("14:05")));
    await thinking.reached;
    for (const time of ["14:10", "14:15"]) await tick(at(time));
    const { last_run, last_task_id } = await shown();
    expect(last_run).toMatchObject({ status: "skipped", reason: "The previous run had not ended yet." });
    expect(await notices()).toMatchObject([{ code: "still_running", stopped: false }]);

    thinking.open();
    const { delegated } = await call("GetResponse", { task_id: last_task_id });
    for (const { task_id } of delegated) await call("GetResponse", { task_id });
    await runAt(at("14:20"));
    expect(await taskTimes()).toEqual(["04T14:05", "04T14:20"]);
  },
);

test("it stops with its key, says so, and goes on with the key that resumes it", async () => {
  const { operator, key_id, alice, tick, shown, notices, call, schedule_id, runAt, taskTimes } =
    await deskWith({});
  alice.key = (await operator("CreateKey", { name: "alice" })).key;
  await operator("RevokeKey", { key: key_id });
  for (const day of [4, 5]) await tick(at("14:45", day));
  expect(await shown()).toMatchObject({
    status: "stopped",
    next_runs: [],
    last_run: { status: "skipped", reason: expect.stringContaining("no longer valid") },
  });
  expect(await notices()).toMatchObject([{ schedule_id, code: "key_revoked", stopped: true }]);
  await call("SetSchedule", { schedule_id, paused: false });
  await runAt(at("14:45", 6));
  expect(await taskTimes()).toEqual(["06T14:45"]);
});

test("its key's budget pays, and a spent one skips runs until it renews", async () => {
  const env = { BULLPEN_TOKENS_PER_DAY: "1" };
  const { runAt, shown, notices, taskTimes } = await deskWith({ cron: "0 * * * *" }, { env });
  for (const time of ["15:00", "16:00", "17:00"]) await runAt(at(time));
  expect(await shown()).toMatchObject({
    status: "active",
    last_run: { status: "skipped", reason: expect.stringContaining("BULLPEN_TOKENS_PER_DAY") },
  });
  expect(await notices()).toMatchObject([{ code: "limit_reached", stopped: false }]);
  await runAt(at("00:00", 5));
  expect(await taskTimes()).toEqual(["04T15:00", "05T00:00"]);
});

test("a run waits a quarter of an hour for its key to have room", async () => {
  const thinking = gate();
  const script: Script = ({ agent }) => (agent === "Trader" ? "Done." : thinking.pass().then(() => "Found."));
  const { call, tick, runAt, shown } = await deskWith({}, { script, env: { BULLPEN_UNFINISHED_TASKS: "1" } });
  const { task_id } = await call("SendMessage", { recipient: "Researcher", message: "Look." });
  for (const time of ["14:45", "15:00"]) await tick(at(time));
  expect((await shown()).last_run.reason).toContain("BULLPEN_UNFINISHED_TASKS");
  await tick(at("14:45", 5));
  thinking.open();
  await call("GetResponse", { task_id });
  expect((await runAt(at("14:46", 5))).response).toBe("Done.");
});

test("erasing its owner takes the schedule, the channel and the notices too", async () => {
  const { tick, notices, call, runtime } = await deskWith({ only_while_market_open: true });
  await tick(at("23:00"));
  expect(await notices()).toHaveLength(1);
  await call("DeleteMyData", { confirm: "alice" });
  for (const collection of [scheduleRecords, subscriptions, deliveries] as Collection[]) {
    expect((await runtime.platform.store.scan(collection, { limit: 1 })).records).toEqual([]);
  }
});

test("when nothing is due, a look costs one query", async () => {
  const { runtime } = await deskWith({});
  const spies = (["query", "get", "transact"] as const).map((name) => vi.spyOn(runtime.platform.store, name));
  await fireDueSchedules(runtime);
  expect(spies.map((spy) => spy.mock.calls.length)).toEqual([1, 0, 0]);
});
