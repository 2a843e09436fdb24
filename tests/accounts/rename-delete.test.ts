// Renaming and deleting an account, and everything that refers to one.
import { expect, test, vi } from "vitest";
import { BullpenError } from "../../functions/core/errors.ts";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { passRecords } from "../../functions/plugins/trading/journal/records.ts";
import {
  accountRecords,
  ledgerRecords,
  orderRecords,
  strategyRecords,
} from "../../functions/plugins/trading/ledger/records.ts";
import { checkpointRecords } from "../../functions/plugins/trading/performance/history.ts";
import type { Collection } from "../../functions/store/collection.ts";
import { SqliteStore } from "../../functions/store/sqlite.ts";
import { alertDesk } from "../alerts/desk.ts";
import { keyFor } from "../support/keys.ts";
import { order, playing, toldTo } from "../support/scripts.ts";
import { gate } from "../support/server.ts";

const KIDS = { account: "Kids" };
const BUY = { side: "buy", symbol: "AAPL", rationale: "A test." };

/** An account with a trade, an open order, a strategy, a task with an open order, a pass, a schedule and an alert. */
async function busyAccount() {
  const pause = gate();
  const moves = playing(({ message }) => ({
    Trader:
      {
        "Wait for 50.": [[order("buy", "AAPL", "1 share", "limit 50")]],
        "Buy the dip.": [[order("buy", "AAPL", "$100")]],
        "Slowly.": [[order("buy", "AAPL", "$200")]],
        "Buy AAPL if it is cheap.": ["It is not cheap."],
      }[message] ?? [],
    CEO: [
      [["PlaceOrder", { side: "buy", symbol: "AAPL", size: "$30", price: "market", rationale: "Asked." }]],
    ],
  }));
  const script: Script = async (turn) => {
    if (turn.message === "Slowly.") await pause.pass();
    return moves(turn);
  };
  const desk = await alertDesk([100, 100, 100, 80, 80], { script });
  const { call } = desk;
  await call("OpenAccount", { ...KIDS, strategy: "Slow and steady." });
  await call("PlaceOrder", { ...KIDS, ...BUY, quantity: 5, request_id: "buy", conversation_id: "c" });
  const open = await call("PlaceOrder", { ...KIDS, ...BUY, quantity: 2, limit_price: 40 });
  const send = (message: string, account = "Kids", wait_seconds = 40) =>
    call("SendMessage", { recipient: "Trader", message, account, wait_seconds });
  const task = await send("Wait for 50.");
  await send("Buy AAPL if it is cheap.");
  const errand = { ...KIDS, recipient: "Trader", message: "Buy the dip." };
  const schedule = await call("SetSchedule", { ...errand, cron: "0 14 * * THU", time_zone: "UTC" });
  await desk.setAlert({ ...errand, below: 90 });
  await desk.onDay(2);
  await call("GetValueSeries", KIDS);
  const stored = async (of: Collection<any, never>) =>
    (await desk.runtime.platform.store.scan(of, { limit: 1000 })).records;
  const refusal = async (action: string, input: object, as = {}) =>
    ((await (await desk.post(action, input, as)).json()) as any).error.message;
  return { ...desk, pause, send, open, task, schedule, stored, refusal };
}

async function expectUntouched({ call, send, model }: Awaited<ReturnType<typeof busyAccount>>) {
  const empty = { account: "Kids", cash: "500.00", holdings: [], open_orders: [], strategy: "" };
  expect(await call("GetAccount", KIDS)).toMatchObject(empty);
  expect((await call("ListTransactions", KIDS)).transactions).toEqual([]);
  expect((await call("ListOrders", KIDS)).orders).toEqual([]);
  expect((await call("ListTasks", KIDS)).tasks).toEqual([]);
  expect((await call("GetJournal", KIDS)).decisions).toEqual([]);
  expect((await call("GetValueSeries", KIDS)).series.every(({ value }: any) => Number(value) === 500)).toBe(
    true,
  );
  expect((await send("Hello.")).account).toBe("Kids");
  const shown = JSON.stringify(model.turns.at(-1)!.request.input);
  expect(shown).toContain("500.00");
  expect(shown).not.toMatch(/Wait for 50|Slow and steady|not cheap/);
}

test("all that an account has follows its rename, and none of it reaches a new one under the old name", async () => {
  const desk = await busyAccount();
  const { call } = desk;
  const college = { account: "College" };
  const reports = (of: object) =>
    Promise.all(["ListTransactions", "ListStrategies", "GetJournal"].map((name) => call(name, of)));
  const before = await reports(KIDS);
  expect(before[2].decisions).toHaveLength(2);
  const running = await desk.send("Slowly.", "Kids", 0);
  await desk.pause.reached;

  const rename = { account: "kids", new_name: "College", request_id: "rename" };
  expect(await call("RenameAccount", rename)).toEqual({ ...college, old_name: "Kids" });
  expect(await desk.refusal("GetAccount", KIDS)).toBe(
    'There is no account "Kids". Use one of: default, College.',
  );
  expect(JSON.stringify(await reports(college))).toBe(JSON.stringify(before).replaceAll("Kids", "College"));
  await call("OpenAccount", { ...KIDS, cash: 500 });
  expect(await call("RenameAccount", rename)).toMatchObject({ repeated: true });
  await call("PlaceOrder", { ...KIDS, ...BUY, quantity: 5, request_id: "buy", conversation_id: "c" });

  desk.pause.open();
  const ended = await call("GetResponse", { task_id: running.task_id, wait_seconds: 40 });
  expect(ended).toMatchObject({ ...college, trades: [{ total: "200.00" }] });
  expect(JSON.stringify(desk.model.turns.at(-1)!.request.input)).toContain("Wait for 50.");
  const chat = await call("Chat", { ...college, message: "Buy $30 of AAPL", wait_seconds: 40 });
  expect(chat, toldTo("CEO", desk.model).join()).toMatchObject({ ...college, trades: [{ total: "30.00" }] });
  expect(await call("GetResponse", { task_id: desk.task.task_id })).toMatchObject({
    ...college,
    orders: [college],
  });
  const { order_id } = desk.open;
  expect(await call("ChangeOrder", { order_id, limit_price: 41 })).toMatchObject(college);
  expect(await call("CancelOrder", { order_id })).toMatchObject({ ...college, status: "cancelled" });
  expect(new Set((await call("ListOrders", college)).orders.map(({ account }: any) => account))).toEqual(
    new Set(["College"]),
  );

  await desk.onDay(3);
  const [[alert], { schedules }] = [await desk.list(), await call("ListSchedules")];
  expect([alert, ...schedules]).toMatchObject([college, college]);
  for (const task_id of [alert.task_id, schedules[0].last_task_id])
    expect(await call("GetResponse", { task_id, wait_seconds: 40 })).toMatchObject({
      ...college,
      trades: [{ total: "100.00" }],
    });
  expect((await call("ListTasks", college)).tasks).toHaveLength(6);
  await expectUntouched(desk);
});

test("a deleted account's work ends, its runs stay readable, and a new one under its name starts clean", async () => {
  const desk = await busyAccount();
  const { call } = desk;
  await desk.set({ events: ["alert.fired"] });
  const running = await desk.send("Slowly.", "Kids", 0);
  await desk.pause.reached;
  const deletion = { ...KIDS, request_id: "delete" };
  expect(await call("DeleteAccount", deletion)).toEqual({
    ...KIDS,
    deleted: true,
    stopped_schedules: ["Buy the dip."],
  });
  desk.pause.open();
  expect((await call("ListAccounts")).accounts).toMatchObject([{ account: "default" }]);
  await call("OpenAccount", { ...KIDS, cash: 500 });
  expect(await call("DeleteAccount", deletion)).toMatchObject({ repeated: true });
  expect(await desk.refusal("ChangeOrder", { order_id: desk.open.order_id, quantity: 1 })).toContain(
    "was deleted",
  );

  const gone = { account: "Kids (deleted)" };
  expect((await call("ListSchedules")).schedules).toMatchObject([{ ...gone, status: "stopped" }]);
  await call("SetSchedule", { schedule_id: desk.schedule.schedule_id, paused: false });
  await desk.onDay(3);
  const reason = 'The account "Kids" was deleted.';
  expect((await call("ListSchedules")).schedules).toMatchObject([
    { status: "stopped", last_run: { reason } },
  ]);
  expect(await desk.list()).toMatchObject([{ ...gone, status: "fired", problem: reason }]);
  expect(desk.posts.at(-1)!.json.text).toContain(reason);
  expect(await call("GetResponse", { task_id: running.task_id })).toMatchObject({
    status: "cancelled",
    trades: [],
  });
  expect(await call("GetResponse", { task_id: desk.task.task_id })).toMatchObject({
    ...gone,
    orders: [{ status: "cancelled", reason: "Its account was deleted." }],
  });
  for (const collection of [ledgerRecords, strategyRecords, passRecords, checkpointRecords])
    expect(await desk.stored(collection), collection.name).toEqual([]);
  expect(await desk.stored(orderRecords)).toMatchObject([{ taskId: desk.task.task_id }]);
  await expectUntouched(desk);
  await call("DeleteMyData", { confirm: "operator" });
  expect(await desk.stored(accountRecords)).toEqual([]);
});

test("a deletion that fails at any commit leaves the account whole or gone, and is finished later", async () => {
  const desk = await busyAccount();
  const before = await desk.call("GetWholeAccount", KIDS);
  const { transact } = SqliteStore.prototype;
  let commitsLeft = 0;
  const failing = vi.spyOn(SqliteStore.prototype, "transact").mockImplementation(function (
    this: SqliteStore,
    callback,
    options,
  ) {
    const failAtCommit: typeof callback = async (tx) => {
      const result = await callback(tx);
      if (commitsLeft-- <= 0) throw new BullpenError("unavailable", "The store is down.");
      return result;
    };
    return transact.call(this, failAtCommit, options);
  });
  for (let allowed = 0; allowed < 5; allowed++) {
    commitsLeft = allowed;
    const deleted = (await desk.post("DeleteAccount", KIDS)).ok;
    commitsLeft = Infinity;
    if (deleted) break;
    expect(await desk.call("GetWholeAccount", KIDS)).toEqual(before);
    expect((await desk.call("ListSchedules")).schedules).toMatchObject([{ status: "active" }]);
  }
  let interruptions = 0;
  while ((await desk.stored(accountRecords)).some(({ dueAt }) => dueAt === 0)) {
    commitsLeft = interruptions++;
    await desk.tick().catch(() => {});
    commitsLeft = Infinity;
    expect(await desk.refusal("GetAccount", KIDS)).toContain("no account");
  }
  failing.mockRestore();
  expect(interruptions).toBeGreaterThan(2);
  expect([await desk.stored(ledgerRecords), await desk.stored(checkpointRecords)]).toEqual([[], []]);
});

test("names stay unique, the default account stays, and no other owner reaches an account", async () => {
  const desk = await busyAccount();
  const { call, refusal } = desk;
  const rename = (account: string, new_name: string) => call("RenameAccount", { account, new_name });
  await call("OpenAccount", { account: "Café", cash: 7 });
  for (const new_name of ["DEFAULT", " cafe\u0301 "])
    expect(await refusal("RenameAccount", { ...KIDS, new_name })).toMatch(
      /^new_name: there is already an account/,
    );
  expect(await refusal("RenameAccount", { account: "Default", new_name: "Main" })).toContain(
    "cannot be renamed",
  );
  expect(await refusal("DeleteAccount", { account: "default" })).toContain("cannot be deleted");
  for (const account of [undefined, " "])
    expect(await refusal("DeleteAccount", { account })).toMatch(/^account: /);
  expect(await refusal("DeleteAccount", KIDS, await keyFor(desk, "eve"))).toContain("no account");

  await rename("Kids", "!");
  await rename("Café", "Kids");
  await rename("!", "Café");
  await rename("Kids", "KIDS");
  expect((await call("ListAccounts")).accounts.map(({ account }: any) => account)).toEqual([
    "default",
    "Café",
    "KIDS",
  ]);
  expect(await call("GetAccount", KIDS)).toMatchObject({ account: "KIDS", cash: "7.00" });
  expect((await call("ListSchedules")).schedules).toMatchObject([{ account: "Café" }]);
  await call("ResetAccount", { ...KIDS, cash: 9 });
  expect((await call("GetAccount", { account: "café" })).holdings).toHaveLength(1);
  const racing = ["Café", "Kids"].map((account) => call("RenameAccount", { account, new_name: "One" }));
  expect((await Promise.all(racing)).flatMap(({ error }) => error?.code ?? [])).toEqual(["account_exists"]);
});
