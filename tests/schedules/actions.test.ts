import { expect, test } from "vitest";
import { defineAgency, defineAgent } from "../../functions/lib.ts";
import { startServerAt } from "../support/background.ts";

const SATURDAY = "2027-01-02T16:00:00Z";
const REVIEW = {
  recipient: "trader",
  message: "Review this account.",
  cron: "45 9 * * mon-fri",
  time_zone: "America/New_York",
};

test("a new schedule says when it will run, in the user's time", async () => {
  const { call } = await startServerAt(SATURDAY);
  const { next, ...schedule } = await call("SetSchedule", { ...REVIEW, once_at: null });
  expect(schedule).toMatchObject({
    name: "Review this account.",
    recipient: "Trader",
    account: "default",
    status: "active",
    when: "At 09:45, Monday through Friday (America/New_York)",
    last_run: null,
  });
  expect(schedule.next_runs).toEqual(
    ["Mon, 4", "Tue, 5", "Wed, 6"].map((day) => ({
      time: `2027-01-0${day.at(-1)}T14:45:00.000Z`,
      local: `${day} Jan 2027, 09:45`,
    })),
  );
  expect(next).toContain("next_runs");
  expect((await call("ListSchedules")).schedules).toEqual([schedule]);
});

test("an edit changes only what it names, and a repeated request makes no second schedule", async () => {
  const { call, post } = await startServerAt(SATURDAY);
  const { schedule_id } = await call("SetSchedule", { ...REVIEW, name: "Morning" });
  const edit = (fields: object) => call("SetSchedule", { schedule_id, ...fields });
  expect(await edit({ paused: true })).toMatchObject({ status: "paused", next_runs: [] });
  expect(await call("SetSchedule", { ...REVIEW, paused: true })).toMatchObject({ schedule_id });
  expect(await edit({ message: "Sell losers." })).toMatchObject({ status: "paused", name: "Morning" });
  expect(
    await edit({ once_at: "2027-02-01 08:00:00", time_zone: "Asia/Tokyo", paused: false }),
  ).toMatchObject({
    message: "Sell losers.",
    cron: null,
    next_runs: [{ time: "2027-01-31T23:00:00.000Z" }],
  });
  expect((await call("ListSchedules")).schedules).toHaveLength(1);

  expect(await call("DeleteSchedule", { schedule_id })).toMatchObject({ deleted: true, name: "Morning" });
  expect((await call("ListSchedules")).schedules).toEqual([]);
  expect((await post("DeleteSchedule", { schedule_id })).status).toBe(404);
});

test("an edit keeps a schedule's allow, and only its owner can remove that", async () => {
  const { call, post } = await startServerAt(SATURDAY);
  const { schedule_id, next: _, ...set } = await call("SetSchedule", { ...REVIEW, allow: { buy: 5 } });
  expect((await call("SetSchedule", { schedule_id, allow: null })).allow).toEqual({ buy: "5" });
  const bob = { key: (await call("CreateKey", { name: "bob" })).key };
  expect((await post("ClearScheduleAllow", { schedule_id }, bob)).status).toBe(404);
  await call("ClearScheduleAllow", { schedule_id });
  expect((await call("ListSchedules")).schedules).toEqual([{ ...set, schedule_id, allow: null }]);
});

test("a new schedule never pauses or resumes one like it, and an empty name follows the message again", async () => {
  const { call } = await startServerAt(SATURDAY);
  const { schedule_id } = await call("SetSchedule", { ...REVIEW, name: "Old", paused: true });
  const added = await call("SetSchedule", { ...REVIEW, name: "New" });
  expect(await call("SetSchedule", REVIEW)).toMatchObject({ schedule_id: added.schedule_id });
  expect(
    (await call("ListSchedules")).schedules.map(({ name, status }: any) => [name, status]).sort(),
  ).toEqual([
    ["New", "active"],
    ["Old", "paused"],
  ]);
  expect(await call("SetSchedule", { schedule_id, name: "" })).toMatchObject({ name: REVIEW.message });
});

test("a mistake is refused with its cause, and stores nothing", async () => {
  const { call, post } = await startServerAt(SATURDAY);
  const mistakes: [object, string][] = [
    [{ time_zone: null, message: null }, "needs message, time_zone"],
    [{ cron: "" }, "needs cron or once_at"],
    [{ once_at: "2027-02-01T08:00" }, "not both"],
    [{ time_zone: "EST" }, "time_zone: give a region's name"],
    [{ time_zone: "America/Boston" }, "time_zone: give a region's name"],
    [{ cron: "0 45 9 * * *" }, "cron: give five fields"],
    [{ cron: "every weekday at 9 am" }, "cron: "],
    [{ cron: "9:45 1 * * *" }, "cron: "],
    [{ cron: "9 45 * * *" }, "hour"],
    [{ cron: "0 9 30 2 *" }, "no date matches"],
    [{ cron: "0 9 1-7 * MON" }, "MON#1"],
    [{ cron: "* 9 * * *" }, "5 minutes apart"],
    [{ cron: "0 16 * * *", only_while_market_open: true }, "the market is closed whenever"],
    [{ cron: null, once_at: "2027-01-02T10:00" }, "It is now Sat, 2 Jan 2027, 11:00"],
    [{ cron: null, once_at: "2027-02-30T10:00" }, "once_at: give a date"],
    [{ cron: null, once_at: "2027-02-03T10:00:00Z" }, "with no offset"],
    [{ recipient: "Janitor" }, "choose one of Researcher, Trader, Skeptic, CEO"],
    [{ message: "x".repeat(3001) }, "message: "],
    [{ timezone: "UTC" }, "timezone"],
  ];
  for (const [fields, cause] of mistakes) {
    const response = await post("SetSchedule", { ...REVIEW, ...fields });
    expect([response.status, await response.json()], cause).toMatchObject([
      400,
      { error: { message: expect.stringContaining(cause) } },
    ]);
  }
  expect((await post("SetSchedule", { ...REVIEW, account: "savings" })).status).toBe(404);
  expect((await call("ListSchedules")).schedules).toEqual([]);
});

test("an owner has at most 20, a finished one makes room, and the longest list fits a chat", async () => {
  const { call, tick } = await startServerAt(SATURDAY, { script: () => "Done." });
  const long = (index: number) => ({ ...REVIEW, message: `${index}${'"'.repeat(390)}`.padEnd(3000, "x") });
  await call("SetSchedule", { ...REVIEW, cron: null, once_at: "2027-01-02T12:00" });
  const replies = await Promise.all(
    Array.from({ length: 21 }, (_, index) => call("SetSchedule", long(index))),
  );
  expect(replies.flatMap(({ error }) => error?.code ?? [])).toEqual(["schedule_limit", "schedule_limit"]);
  await tick("2027-01-02T17:00Z");
  await call("SetSchedule", long(99));
  const { schedules } = await call("ListSchedules");
  expect(schedules.map(({ status }: any) => status)).toEqual(Array(20).fill("active"));
});

test("another owner sees none of it, and a guest gets neither schedules nor notifications", async () => {
  const { call, post } = await startServerAt(SATURDAY);
  const { schedule_id } = await call("SetSchedule", REVIEW);
  const bob = { key: (await call("CreateKey", { name: "bob" })).key };
  expect((await call("ListSchedules", {}, bob)).schedules).toEqual([]);
  expect((await post("SetSchedule", { schedule_id, paused: true }, bob)).status).toBe(404);
  expect((await post("DeleteSchedule", { schedule_id }, bob)).status).toBe(404);

  const guest = { key: (await call("CreateKey", { name: "public", shared: true })).key, conversation: "c1" };
  const requests = { SetSchedule: REVIEW, ListSchedules: {}, DeleteSchedule: { schedule_id } };
  for (const [action, body] of Object.entries(requests)) {
    expect((await call(action, body, guest)).error.code).toBe("not_allowed");
  }
  expect((await post("SetNotifications", {}, guest)).status).toBe(401);
});

test("an agency with no accounts or market has schedules, and one whose agent has gone stops", async () => {
  const agencyOf = (name: string) =>
    defineAgency({
      name: "Solo",
      agents: [defineAgent({ name, description: "Writes.", instructions: "Write." })],
    });
  const first = await startServerAt(SATURDAY, { agency: agencyOf("Poet"), script: () => "A poem." });
  await first.call("SetSchedule", {
    recipient: "Poet",
    message: "Write.",
    cron: "0 8 * * *",
    time_zone: "UTC",
  });
  await first.tick("2027-01-03T08:00Z");
  const [{ last_task_id: task_id }] = (await first.call("ListSchedules")).schedules;
  expect(await first.call("GetResponse", { task_id })).toMatchObject({ response: "A poem." });
  await first.close();

  const second = await startServerAt("2027-01-04T08:00Z", { agency: agencyOf("Critic"), env: first.env });
  await expect
    .poll(async () => (await second.call("ListSchedules")).schedules)
    .toMatchObject([{ status: "stopped", last_run: { reason: expect.stringContaining("Poet no longer") } }]);
});
