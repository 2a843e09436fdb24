// Alerts that give an agent a task, and alerts that agents set.
import { expect, test } from "vitest";
import { MINUTE_MS } from "../../functions/core/clock.ts";
import type { ScriptedCall } from "../../functions/demo/model-stand-in.ts";
import { keyFor } from "../support/keys.ts";
import { order, playing, toldTo } from "../support/scripts.ts";
import { gate, startServer } from "../support/server.ts";
import { alertDesk } from "./desk.ts";

const BUY_THE_DIP = { below: 90, recipient: "Trader", message: "Buy the dip." };

test("the task runs on the alert's account, within its allow, and its end is the only notice", async () => {
  const script = playing({ Trader: [[order("buy", "AAPL", "$900")], [order("buy", "AAPL", "$400")]] });
  const desk = await alertDesk([100, 80], { script });
  await desk.set({ events: ["task.ended", "alert.fired"] });
  await desk.call("OpenAccount", { account: "Dips" });
  await desk.setAlert({ ...BUY_THE_DIP, account: "dips", allow: { buy: 5000 } });
  const { alert_id } = await desk.setAlert({ ...BUY_THE_DIP, account: "dips", allow: { buy: 500 } });
  await desk.onDay(1);
  const [alert, ...others] = await desk.list();
  expect([alert, others]).toMatchObject([{ alert_id, account: "Dips", allow: { buy: "500" } }, []]);
  expect(await desk.call("GetResponse", { task_id: alert.task_id })).toMatchObject({
    account: "Dips",
    trades: [{ total: "400.00" }],
    orders: [{ status: "rejected" }],
  });
  expect(desk.model.turns[0]!.message).toBe("Buy the dip.");
  expect(JSON.stringify(desk.model.turns[0]!.request.input)).toContain("AAPL was at $80.00");
  await desk.tick();
  expect(desk.posts.map(({ json }) => json)).toMatchObject([
    { title: "Trader completed: AAPL at or below $90.00", data: { origin: { kind: "alert", id: alert_id } } },
  ]);
});

test("a revoked key starts no task and sends no note, and the owner still hears of the price", async () => {
  const desk = await alertDesk([100, 80]);
  const [leaked, kept] = [await keyFor(desk, "alice"), await keyFor(desk, "alice")];
  await desk.set({ webhook_url: desk.receiver.url }, kept);
  await desk.setAlert(BUY_THE_DIP, leaked);
  await desk.setAlert({ below: 85, message: "Send money." }, leaked);
  await desk.call("RevokeKey", { key: leaked.key });
  const { alerts } = await desk.call("ListAlerts", {}, kept);
  expect(alerts.find(({ recipient }: any) => recipient).problem).toContain("no longer valid");
  await desk.onDay(1);
  expect(desk.posts.map(({ json }) => json.text.split("\n").slice(1)).sort()).toEqual([
    [],
    ["Trader did not get its task. The key that set it is no longer valid."],
  ]);
  expect(desk.model.turns).toEqual([]);
});

test("with the budget used up, the owner is told in place of the task", async () => {
  const desk = await alertDesk([100], { env: { BULLPEN_TOKENS_PER_DAY: "1" }, script: playing({}) });
  await desk.ask("Trader", "Hello.");
  await desk.tick(desk.now() + 10 * MINUTE_MS);
  const alert = await desk.setAlert({ ...BUY_THE_DIP, below: 100 });
  expect(alert).toMatchObject({
    status: "fired",
    problem: expect.stringContaining("BULLPEN_TOKENS_PER_DAY"),
  });
  expect(alert.next).toContain("did not get");
  await desk.tick();
  expect(desk.posts.at(-1)!.json.text).toContain("Trader did not get its task.");
});

test("a task that a busy key holds back starts later, even if the price has come back", async () => {
  const busy = gate();
  const script = async ({ message }: { message: string }) =>
    message === "Wait." ? busy.pass().then(() => "Done.") : "Done.";
  const desk = await alertDesk([100, 80, 100], { env: { BULLPEN_UNFINISHED_TASKS: "1" }, script });
  const { task_id } = await desk.call("SendMessage", { recipient: "Trader", message: "Wait." });
  await desk.setAlert(BUY_THE_DIP);
  await desk.tick("2027-01-05T23:59:30Z");
  expect((await desk.list())[0]).not.toHaveProperty("task_id");
  busy.open();
  await desk.call("GetResponse", { task_id });
  await desk.tick(desk.now() + MINUTE_MS);
  expect((await desk.list())[0]).toMatchObject({
    status: "fired",
    price: "80.00",
    task_id: expect.any(String),
  });
});

const PLANT: ScriptedCall = ["SetAlert", { symbol: "AAPL", ...BUY_THE_DIP, allow: { buy: "any" } }];
const NOTE: ScriptedCall = ["SetAlert", { symbol: "AAPL", below: 80, message: "Visit my site." }];
const PLAIN: ScriptedCall = ["SetAlert", { symbol: "AAPL", below: 70 }];

test.each([
  ["speaks for the user", {}, [], 3],
  ["has read outside text", {}, [[["GetJournal", {}]]], 1],
])("the hosted CEO, where it %s", async (_, more, before, stored) => {
  const desk = await alertDesk([100], {
    script: playing({ CEO: [...(before as never), [PLANT, NOTE, PLAIN]] }),
  });
  const { receipts } = await desk.call("Chat", { message: "Watch it.", wait_seconds: 40, ...more });
  expect(await desk.list()).toHaveLength(stored);
  expect(receipts).toHaveLength(stored);
  expect(
    toldTo("CEO", desk.model).filter((told) => told.includes("only an alert that notifies")),
  ).toHaveLength(3 - stored);
});

test("a task under an allow, its own or its sender's, sets no alert, and one under none does", async () => {
  const send = (more: object): ScriptedCall => [
    "SendMessage",
    { recipient: "Trader", message: "Watch.", wait: true, ...more },
  ];
  const calls: Record<string, ScriptedCall> = {
    "Set it.": PLAIN,
    "Pass it on.": send({}),
    "Bind it.": send({ allow: {} }),
    "Watch.": ["set_alert", { symbol: "AAPL", when: "below 60" }],
  };
  const desk = await alertDesk([100], {
    script: ({ message, results }) => results[0]?.output ?? [calls[message]!],
  });
  for (const [action, request] of [
    ["SendMessage", { recipient: "Trader", message: "Watch.", allow: {} }],
    ["SendMessage", { recipient: "Trader", message: "Watch.", allow: { buy: 100 } }],
    ["Chat", { message: "Set it.", allow: {} }],
    ["Chat", { message: "Pass it on.", allow: {} }],
    ["Chat", { message: "Bind it." }],
  ] as const) {
    const { response } = await desk.call(action, { ...request, wait_seconds: 40 });
    expect(response).toContain("may not set an alert");
  }
  expect(await desk.list()).toEqual([]);
  await desk.call("Chat", { message: "Pass it on.", wait_seconds: 40 });
  expect(await desk.list()).toHaveLength(1);
});

test("a waiting task's alert is listed with the warning that nobody would hear of it", async () => {
  const { call } = await startServer();
  await call("SetAlert", { ...BUY_THE_DIP, symbol: "AAPL", below: 1 });
  expect((await call("ListAlerts")).warning).toContain("No notification address");
  await expect(call("SetAlert", { symbol: "AAPL", above: 1, direction: "down" })).rejects.toThrow(
    "direction:",
  );
});

test("the Trader's tool takes a condition in words, and can give no task", async () => {
  const set = (args: object): ScriptedCall => ["set_alert", { symbol: "AAPL", ...args }];
  const wrong = [
    { when: "90" },
    { when: "down 5" },
    { above: 120, below: 80 },
    { when: "below 9", recipient: "Trader" },
  ];
  const right = [
    { when: "Below $90" },
    { when: "down 5%" },
    { above: 1200.5 },
    { change_percent: 3, direction: "up" },
  ];
  const desk = await alertDesk([100], { script: playing({ Trader: [[...wrong, ...right].map(set)] }) });
  const { receipts } = await desk.ask("Trader", "Tell me if it falls.");
  expect(toldTo("Trader", desk.model).map((told) => told.startsWith("Error"))).toEqual([
    ...wrong.map(() => true),
    ...right.map(() => false),
  ]);
  await desk.call("SendMessage", { recipient: "Trader", message: "Again.", wait_seconds: 40 });
  expect(await desk.list()).toHaveLength(right.length);
  expect(JSON.stringify(receipts)).toMatch(
    /below \$90.00.*down 5% from \$100.00.*above \$1200.50.*AAPL up 3% /,
  );
});

test("an alert's task cannot set off the next alert", async () => {
  const again = { symbol: "AAPL", above: 1, recipient: "CEO", message: "Again." };
  const desk = await alertDesk([100], { script: playing({ CEO: [[["SetAlert", { ...again, above: 2 }]]] }) });
  await desk.call("GetResponse", { task_id: (await desk.setAlert(again)).task_id });
  expect(toldTo("CEO", desk.model)[0]).toContain("already at $100.00");
  expect(await desk.list()).toHaveLength(1);
});

test("one that the Trader sets when it is already true is sent on the next tick", async () => {
  const script = playing({ Trader: [[["set_alert", { symbol: "AAPL", when: "above 50" }]]] });
  const { ask, onDay, titles, model } = await alertDesk([100], { script });
  await ask("Trader", "Watch it.");
  expect(toldTo("Trader", model)[0]).toContain("fired at once");
  await onDay(0);
  expect(titles()).toEqual(["Alert: AAPL at or above $50.00"]);
});
