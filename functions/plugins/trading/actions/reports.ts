// Actions that report on accounts: performance for the chat, and fuller lists for scripts and the dashboard.
import { defineAction, isoTime, z } from "../../../lib.ts";
import { cashText, marketKind } from "../../market/index.ts";
import { accountsService } from "../accounts/service.ts";
import { totalValue } from "../ledger/balance.ts";
import { type Entry, orderRecords, strategyRecords } from "../ledger/records.ts";
import { performanceOf, performanceView, pointView } from "../performance/performance.ts";
import { tradeResults, tradeResultView } from "../performance/trade-results.ts";
import { accountView, viewAccount } from "../views/account.ts";
import { estimatedOrderView, viewEstimatedOrder } from "../views/estimates.ts";
import { orderView, viewOrder, viewTransaction } from "../views/orders.ts";
import { previewActions } from "./previews.ts";
import {
  account,
  accountOf,
  currentAccount,
  cursor,
  next_cursor,
  order_id,
  ownerRead,
  pageWithin,
  withoutOutsideText,
} from "./shared.ts";

const CHAT_TRADES = 20;
/** The characters of the caller's `room` that each point of the series, and each holding, is given. */
const ROOM_FOR = { point: 190, holding: 950 };

const getPerformance = defineAction({
  name: "GetPerformance",
  description:
    "How the account has done: return beside SPY, drawdown, volatility, Sharpe, daily values, profit by holding, " +
    "and recent trades with their rationale, sources and result since. Returns are fractions.",
  audience: "chat",
  writes: false,
  card: new URL("../dashboard/performance-card.tsx", import.meta.url),
  input: z.object({
    account,
    cursor: cursor.describe("The next_cursor of an earlier reply, for older trades."),
  }),
  output: performanceView.extend({
    series: z.array(pointView),
    holdings_left_out: z.number().optional().describe("How many smaller results are not listed."),
    trades: z.array(tradeResultView),
    next_cursor,
  }),
  async handler(input, context) {
    const accounts = context.use(accountsService);
    const current = await currentAccount(input, context);
    const { series, holdings, ...performance } = await performanceOf(context, current);
    const from = current.account.start.sequence + 1;
    const page = await pageWithin(context.room / 4, CHAT_TRADES, (limit) =>
      accounts.entries(current.account, { from, limit, cursor: input.cursor }),
    );
    const entries = page.records.map((entry) => withoutOutsideText(entry, context));
    // Only the points are thinned. The statistics rest on every day.
    const step = Math.ceil(series.length / Math.floor(context.room / ROOM_FOR.point));
    const listed = Math.floor(context.room / ROOM_FOR.holding);
    return {
      ...performance,
      series: series.filter((_, index) => index % step === 0 || index === series.length - 1),
      holdings: holdings.slice(0, listed),
      holdings_left_out: holdings.length > listed ? holdings.length - listed : undefined,
      trades: await tradeResults(accounts.market, entries),
      next_cursor: page.cursor,
    };
  },
});

const getWholeAccount = defineAction({
  ...ownerRead,
  name: "GetWholeAccount",
  description:
    "GetAccount with every holding, however many, and each waiting order's whole rationale and cost.",
  input: z.object({ account }),
  output: accountView.extend({ open_orders: z.array(estimatedOrderView) }),
  async handler(input, context) {
    const current = await currentAccount(input, context);
    const open_orders = current.account.waiting.map((order) => viewEstimatedOrder(order, current));
    return { ...viewAccount(current), open_orders };
  },
});

const getValueSeries = defineAction({
  ...ownerRead,
  name: "GetValueSeries",
  description: "GetPerformance with every day and every holding, however many, and without the trades.",
  input: z.object({ account }),
  output: performanceView,
  handler: async (input, context) => performanceOf(context, await currentAccount(input, context)),
});

const listAccounts = defineAction({
  ...ownerRead,
  name: "ListAccounts",
  description: "The owner's accounts as they were last read. GetAccount brings one up to date.",
  input: z.object({}),
  output: z.object({
    accounts: z.array(
      z.object({
        account: z.string(),
        account_id: z.string().describe("It outlasts a rename, and no later account gets it."),
        market: marketKind,
        total_value: z.string(),
        profit_loss: z.string(),
        awaiting_approval: z.number().describe("A rebalance counts once."),
      }),
    ),
  }),
  async handler(_, context) {
    const accounts = context.use(accountsService);
    return {
      accounts: (await accounts.list(context.caller.owner)).map((one) => ({
        account: one.name,
        account_id: one.id,
        market: one.market ?? accounts.market.kind,
        total_value: cashText(totalValue(one)),
        profit_loss: cashText(totalValue(one).minus(one.contributed)),
        awaiting_approval: one.waiting.filter(
          ({ status, id, planId = id }) => status === "awaiting_approval" && planId === id,
        ).length,
      })),
    };
  },
});

const listOrders = defineAction({
  ...ownerRead,
  name: "ListOrders",
  description: "An account's orders, newest first, with the rejected and the cancelled ones.",
  input: z.object({ account, cursor }),
  output: z.object({ orders: z.array(orderView), next_cursor }),
  async handler(input, context) {
    const current = await currentAccount(input, context, { valuation: false });
    const query = { limit: 50, cursor: input.cursor };
    const page = await context.use(accountsService).page(orderRecords, current.account, query);
    const orders = page.records.map((order) => viewOrder({ ...order, accountName: current.account.name }));
    return { orders, next_cursor: page.cursor };
  },
});

const getOrder = defineAction({
  ...ownerRead,
  name: "GetOrder",
  description: "One order as it stands now, in whichever of the owner's accounts it is.",
  input: z.object({ order_id }),
  output: orderView,
  async handler({ order_id: id }, { use, caller: { owner } }) {
    const accounts = use(accountsService);
    const { accountId } = await accounts.findOrder(owner, id);
    const { account } = await accounts.current({ owner, id: accountId }, { valuation: false });
    return viewOrder({ ...(await accounts.findOrder(owner, id)), accountName: account.name });
  },
});

const listStrategies = defineAction({
  ...ownerRead,
  name: "ListStrategies",
  description:
    "Every strategy that an account has had, newest first. One with a task_id was set by an agent.",
  input: z.object({ account, cursor }),
  output: z.object({
    strategies: z.array(
      z.object({
        version: z.number(),
        strategy: z.string(),
        time: z.string(),
        task_id: z.string().optional(),
      }),
    ),
    next_cursor,
  }),
  async handler(input, context) {
    const accounts = context.use(accountsService);
    const stored = await accounts.load(accountOf(input, context));
    const page = await accounts.page(strategyRecords, stored, { limit: 50, cursor: input.cursor });
    const strategies = page.records.map(({ version, strategy, time, taskId }) => ({
      version,
      strategy,
      time: isoTime(time),
      task_id: taskId,
    }));
    return { strategies, next_cursor: page.cursor };
  },
});

const CSV_COLUMNS = [
  "time",
  "type",
  "symbol",
  "name",
  "quantity",
  "price",
  "total",
  "cash_change",
  "rationale",
  "note",
  "source",
  "id",
  "task_id",
];
const NUMBER_COLUMNS = new Set<unknown>(["quantity", "price", "total", "cash_change"]);

/** Text that a spreadsheet would run as a formula gets a leading apostrophe; negative amounts stay numbers. */
async function transactionsCsv(entries: readonly Entry[], isFirstPage: boolean): Promise<string> {
  const { stringify } = await import("csv-stringify/sync");
  return stringify(entries.map(viewTransaction), {
    columns: CSV_COLUMNS,
    header: isFirstPage,
    bom: isFirstPage,
    cast: {
      string(value, { column }) {
        const isText = !NUMBER_COLUMNS.has(column);
        return { value, quoted: isText, escape_formulas: isText };
      },
    },
  });
}

const exportTransactions = defineAction({
  ...ownerRead,
  name: "ExportTransactions",
  description:
    "An account's transactions as CSV, oldest first, 1,000 a page. Later pages have no header, so they can be appended.",
  input: z.object({ account, cursor }),
  output: z.object({ csv: z.string(), next_cursor }),
  async handler(input, context) {
    const current = await currentAccount(input, context, { valuation: false });
    const query = { descending: false, limit: 1000, cursor: input.cursor };
    const page = await context.use(accountsService).entries(current.account, query);
    return { csv: await transactionsCsv(page.records, !input.cursor), next_cursor: page.cursor };
  },
});

export const reportActions = [
  getPerformance,
  getWholeAccount,
  getValueSeries,
  listAccounts,
  listOrders,
  getOrder,
  listStrategies,
  exportTransactions,
  ...previewActions,
];
