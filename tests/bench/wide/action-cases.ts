// A request for every action. Each one is made afresh, with whatever it needs, before the clock starts.
import { randomInt, randomUUID } from "node:crypto";
import { DAY_MS } from "../../../functions/core/clock.ts";
import { dateOf } from "../../../functions/plugins/market/calendar.ts";
import { FEATURE_CASES } from "./feature-cases.ts";
import { DAYS } from "./history.ts";
import { ticker, words } from "./samples.ts";
import { SCALES } from "./scales.ts";
import type { World } from "./world.ts";

/** Gives the input, and under `key` the key to send it with, if that is not the operator's. */
export type Case = (world: World) => Promise<object> | object;
export const AS = Symbol("key");

const nothing = () => ({});
const held = () => ticker(randomInt(SCALES.small.holdings));
const someDay = () => dateOf(Date.now() - randomInt(DAYS / 4, DAYS / 2) * DAY_MS);
const fresh = () => `n${randomUUID().slice(0, 13)}`;
const order = () => ({
  side: "buy",
  symbol: held(),
  amount: randomInt(5, 500),
  rationale: "A test.",
  request_id: fresh(),
});
const message = () => ({ message: `Is ${held()} still sound? ${fresh()}`, wait_seconds: 40 });
const schedule = () => ({
  recipient: "Trader",
  message: "Rebalance.",
  cron: `${randomInt(60)} ${randomInt(10, 16)} 29 2 *`,
  time_zone: "America/New_York",
});
const positions = () => ({
  account: fresh(),
  csv: `Symbol;Shares\n${Array.from({ length: 30 }, () => `${ticker(randomInt(9000))};${randomInt(1, 99)},5`).join("\n")}`,
});

const waitingOrder = async ({ rest }: World) => ({
  order_id: (await rest("PlaceOrder", { ...order(), limit_price: 0.5 })).order_id,
});
const orderChange: Case = async (world) => ({ ...(await waitingOrder(world)), limit_price: 0.4 });
async function importedAccount({ rest }: World) {
  const input = positions();
  await rest("ImportPositions", input);
  return { account: input.account };
}
const oldTask: Case = async ({ rest }) => {
  const { tasks } = await rest("ListTasks", { account: "Agent" });
  return { task_id: tasks[randomInt(tasks.length)].task_id };
};
const secondPage =
  (action: string): Case =>
  async ({ rest }) => ({ cursor: (await rest(action)).next_cursor });

/** An owner with a key and one trade. */
export async function newOwner({ rest }: World): Promise<{ name: string; key: string }> {
  const { name, key } = await rest("CreateKey", { name: fresh() });
  await rest("PlaceOrder", order(), key);
  return { name, key };
}

async function hookedOwner(world: World): Promise<object> {
  const { key } = await newOwner(world);
  await world.rest("SetNotifications", { webhook_url: world.outside.hookUrl }, key);
  return { [AS]: key };
}

/** They run in this order, so the reads come before the writes that add to the history. */
export const ACTION_CASES: Record<string, Case> = {
  GetQuote: () => ({ symbol: held().toLowerCase() }),
  GetAccount: nothing,
  GetWholeAccount: nothing,
  ListAccounts: nothing,
  ListTransactions: nothing,
  "ListTransactions, an old date": () => ({ until: someDay(), limit: 10 }),
  "ListTransactions, page 2": secondPage("ListTransactions"),
  ListOrders: nothing,
  ListStrategies: nothing,
  ExportTransactions: nothing,
  GetPerformance: nothing,
  GetValueSeries: nothing,
  GetJournal: nothing,
  "GetJournal, one symbol": () => ({ symbol: held() }),
  ListTasks: nothing,
  "ListTasks, page 2": secondPage("ListTasks"),
  "ListTasks, since": () => ({ since: someDay() }),
  "ListTasks, a rare status": () => ({ status: "failed" }),
  "ListTasks, a quiet account": () => ({ account: "quiet" }),
  "ListTasks, status and account": () => ({ status: "completed", account: "quiet" }),
  ListRuns: nothing,
  "ListRuns, unfinished": () => ({ show: "unfinished" }),
  GetRun: oldTask,
  ListChats: nothing,
  GetChat: () => ({ conversation_id: "dashboard" }),
  GetResponse: oldTask,
  GetTrace: oldTask,
  WatchTask: oldTask,
  CancelTask: oldTask,
  ListSchedules: nothing,
  ListNotes: nothing,
  "ListNotes, a page": () => ({ limit: 50 }),
  "ListNotes, a search": () => ({ query: words(3), limit: 50 }),
  GetNotifications: nothing,
  GetUsage: nothing,
  ListKeys: nothing,
  GetDashboardLink: nothing,
  SendMessage: () => ({ ...message(), recipient: "trader" }),
  Chat: () => ({ ...message(), conversation_id: "dashboard" }),
  StopChat: () => ({ conversation_id: "dashboard" }),
  PreviewOrder: () => ({ ...order(), request_id: undefined }),
  PlaceOrder: order,
  GetOrder: waitingOrder,
  CancelOrder: waitingOrder,
  PreviewChange: orderChange,
  ChangeOrder: orderChange,
  ...FEATURE_CASES,
  async ApproveOrder({ rest }) {
    await rest("SetRules", { approval_above: 0 });
    const { order_id } = await rest("PlaceOrder", order());
    await rest("SetRules", { remove: ["approval_above"] });
    return { order_id };
  },
  SetStrategy: () => ({ strategy: `Hold quality. ${fresh()}` }),
  SetRules: () => ({ max_orders_per_day: randomInt(10_000, 20_000) }),
  MoveFunds: () => ({ amount: randomInt(1, 1000), request_id: fresh() }),
  AdjustHolding() {
    const symbol = held();
    return { symbol, new_symbol: symbol, ratio: "1.01" };
  },
  OpenAccount: () => ({ account: fresh() }),
  PreviewImport: positions,
  ImportPositions: positions,
  RenameAccount: async (world) => ({ ...(await importedAccount(world)), new_name: fresh() }),
  DeleteAccount: importedAccount,
  ResetAccount: () => ({ account: "Quiet" }),
  async SetSchedule({ rest }) {
    const { schedules } = await rest("ListSchedules");
    return { ...schedule(), schedule_id: schedules[0].schedule_id };
  },
  ClearScheduleAllow: async ({ rest }) => ({
    schedule_id: (await rest("ListSchedules")).schedules[0].schedule_id,
  }),
  DeleteSchedule: async ({ rest }) => ({
    schedule_id: (await rest("SetSchedule", { ...schedule(), message: fresh() })).schedule_id,
  }),
  SetAlert: () => ({ symbol: held(), above: randomInt(100_000, 900_000) }),
  ListAlerts: nothing,
  DeleteAlert: async ({ rest }) => ({
    alert_id: (await rest("SetAlert", { symbol: held(), below: 0.01 })).alert_id,
  }),
  SetNotifications: () => ({ events: [] }),
  TestNotifications: hookedOwner,
  async DeleteNotes({ rest }) {
    return { note_id: (await rest("ListNotes", { limit: 1 })).notes[0].note_id };
  },
  CreateKey: () => ({ name: fresh() }),
  RevokeKey: async (world) => ({ key: (await newOwner(world)).name }),
  SetGptClient: () => ({ name: fresh() }),
  DeleteOwner: async (world) => ({ name: (await newOwner(world)).name }),
  async DeleteMyData(world) {
    const { name, key } = await newOwner(world);
    return { confirm: name, [AS]: key };
  },
};
