import { clip, defineTool, mapEffect, paging, report, type ToolContext, z } from "../../../lib.ts";
import type { AccountRef } from "../accounts/names.ts";
import { accountsService } from "../accounts/service.ts";
import { pageWithin } from "../actions/shared.ts";
import { holdingsCursorInput, strategyInput } from "../inputs.ts";
import type { Order } from "../ledger/records.ts";
import { pageOfAccount, viewAccount } from "../views/account.ts";
import { viewTransaction } from "../views/orders.ts";
import type { PlanView } from "../views/plans.ts";
import {
  cancelEffect,
  changeEffect,
  orderEffect,
  receiptsOf,
  strategyEffect,
  strategyReceipt,
} from "./changes.ts";
import { orderAnswer } from "./fill-answer.ts";
import { buyForm, changeForm, sellForm } from "./order-form.ts";
import { planReceipts, previewPlan, rebalanceEffect, rebalanceForm } from "./rebalance.ts";
import { orderResult, planResult } from "./results.ts";

const LISTED_TRADES = 20;
const NEXT_PAGE = "For the next page only";

const boundAccount = ({ owner, scope }: ToolContext): AccountRef => ({ owner, scope });

const roomIn = ({ room = Number.POSITIVE_INFINITY }: ToolContext) => room;

async function readAccount(context: ToolContext) {
  return viewAccount(await context.use(accountsService).current(boundAccount(context)));
}

const getBalance = defineTool({
  name: "get_balance",
  description: "Cash, total value and profit.",
  input: z.object({}),
  async run(_, context) {
    const { holdings: _holdings, open_orders, strategy, rules, ...balance } = await readAccount(context);
    return balance;
  },
});

const getHoldings = defineTool({
  name: "get_holdings",
  description: "Holdings and open orders.",
  input: z.object({ cursor: holdingsCursorInput.optional().describe(NEXT_PAGE) }),
  async run({ cursor }, context) {
    const { market, holdings, open_orders, warnings } = await readAccount(context);
    const view = { market, warnings, holdings, open_orders: cursor ? undefined : open_orders };
    // The cursor comes first, so that it is not cut off if the open orders alone make the result too long.
    const { next_cursor, holdings_left_out, ...page } = pageOfAccount(view, roomIn(context), cursor);
    return { next_cursor, holdings_left_out, ...page };
  },
});

const listTrades = defineTool({
  name: "list_trades",
  description: "Past trades, dividends and transfers, newest first.",
  input: z.object({ cursor: paging.cursor.describe(NEXT_PAGE) }),
  async run({ cursor }, context) {
    const accounts = context.use(accountsService);
    const { account } = await accounts.current(boundAccount(context), { valuation: false });
    return pageWithin(roomIn(context), LISTED_TRADES, async (limit) => {
      const page = await accounts.entries(account, { limit, cursor });
      const entries = page.records.map(viewTransaction).map((entry) => {
        const { time, type, symbol, quantity, price, total, note } = entry;
        const rationale = entry.rationale && clip(entry.rationale, 200);
        return { time, type, symbol, quantity, price, total, rationale, note };
      });
      return { entries, next_cursor: page.cursor };
    });
  },
});

const reportOrder = (order: Parameters<typeof orderResult>[0], answer?: string) =>
  report(orderResult(order), { receipts: receiptsOf(order), answer });
const reportPlan = (plan: PlanView) => report(planResult(plan), { receipts: planReceipts(plan) });

function orderTool(side: Order["side"], description: string) {
  return defineTool({
    name: `${side}_shares`,
    description,
    input: side === "buy" ? buyForm : sellForm,
    answersWholeRequest: true,
    async prepare(order, context) {
      const { task, receipts, key } = context;
      const effect = await orderEffect(context, boundAccount(context), key, { ...order, side });
      return mapEffect(effect, (placed) =>
        reportOrder(placed, task && receipts.length === 0 ? orderAnswer(placed, task.message) : undefined),
      );
    },
  });
}

const changeStrategy = defineTool({
  name: "change_strategy",
  description: "Replace the account's strategy.",
  hearsay: true,
  input: z.object({ strategy: strategyInput.describe("The whole new strategy") }),
  async prepare({ strategy }, context) {
    const effect = await strategyEffect(context, boundAccount(context), context.key, strategy);
    return mapEffect(effect, ({ account }) =>
      report({ status: "saved", strategy }, { receipts: [strategyReceipt(context, account.name, strategy)] }),
    );
  },
});

const cancelOrder = defineTool({
  name: "cancel_order",
  description: "Cancel an open order.",
  input: z.object({ order_id: z.string().describe("From your brief") }),
  async prepare({ order_id }, context) {
    return mapEffect(await cancelEffect(context, boundAccount(context), order_id), reportOrder);
  },
});

const changeOrder = defineTool({
  name: "change_order",
  description: "Change an open order. Give only what changes.",
  input: changeForm,
  async prepare(change, context) {
    return mapEffect(await changeEffect(context, boundAccount(context), context.key, change), reportOrder);
  },
});

const rebalance = defineTool({
  name: "rebalance",
  description: "Trade the whole account to target weights. A holding that is not listed is sold.",
  input: rebalanceForm,
  async prepare(asked, context) {
    const account = boundAccount(context);
    if (!asked.preview)
      return mapEffect(await rebalanceEffect(context, account, context.key, asked), reportPlan);
    const plan = await previewPlan(context, account, asked);
    return { commit: async () => reportPlan(plan) };
  },
});

export const accountTools = [
  getBalance,
  getHoldings,
  listTrades,
  orderTool("buy", "Place an order to buy. The spread adds 0.2%."),
  orderTool("sell", "Place an order to sell, or a stop loss. The spread takes 0.2%."),
  rebalance,
  changeOrder,
  cancelOrder,
  changeStrategy,
];
