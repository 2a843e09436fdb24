import { defineAction, mapEffect, z } from "../../../lib.ts";
import { findQuote, marketService, quoteView, viewQuote } from "../../market/index.ts";
import { accountsService } from "../accounts/service.ts";
import {
  cancelEffect,
  changeEffect,
  orderEffect,
  receiptsOf,
  strategyEffect,
  strategyReceipt,
} from "../agents/changes.ts";
import { fillAnswer, orderAnswer } from "../agents/fill-answer.ts";
import { changeForm, orderFormWithSide } from "../agents/order-form.ts";
import { planReceipts, previewPlan, rebalanceEffect, rebalanceForm } from "../agents/rebalance.ts";
import { orderResult, planResult } from "../agents/results.ts";
import { importPositions, importView } from "../import/import.ts";
import { MAX_TABLE_LENGTH } from "../import/table.ts";
import {
  accountNameInput,
  dollarsInput,
  expiresInput,
  holdingsCursorInput,
  percentInput,
  priceInput,
  quantityInput,
  rationaleInput,
  sideInput,
  strategyInput,
  symbolInput,
  targetsInput,
} from "../inputs.ts";
import {
  accountPageView,
  accountView,
  limitWarnings,
  pageOfAccount,
  viewAccount,
  warningsOf,
} from "../views/account.ts";
import { orderView, transactionView, viewTransaction } from "../views/orders.ts";
import { type PlanView, planView } from "../views/plans.ts";
import {
  account,
  accountOf,
  currentAccount,
  cursor,
  decideOrder,
  next_cursor,
  order_id,
  pageWithin,
  request_id,
  withoutOutsideText,
} from "./shared.ts";

const getQuote = defineAction({
  name: "GetQuote",
  description:
    "The latest price of a US stock, fund or coin, with its time and source. Check that the name is the one meant.",
  audience: "chat",
  writes: false,
  hints: { openWorld: true },
  asTool: { description: "The latest price of a stock, fund or coin." },
  input: z.object({ symbol: symbolInput.describe("A ticker such as AAPL or BTC-USD, or a company's name.") }),
  output: quoteView,
  async handler({ symbol }, context) {
    const market = context.use(marketService);
    return viewQuote(market, await findQuote(market, symbol));
  },
});

const getAccount = defineAction({
  name: "GetAccount",
  description:
    "The paper account as of now: cash, holdings, open orders, total value, profit or loss, strategy and rules.",
  audience: "chat",
  writes: false,
  input: z.object({
    account,
    cursor: holdingsCursorInput
      .optional()
      .describe("The next_cursor of an earlier reply, for smaller holdings."),
  }),
  output: accountPageView,
  card: new URL("../dashboard/account-card.tsx", import.meta.url),
  handler: async (input, context) =>
    pageOfAccount(viewAccount(await currentAccount(input, context)), context.room, input.cursor),
});

const listTransactions = defineAction({
  name: "ListTransactions",
  description:
    "The account's history, newest first: trades with their rationales, dividends, splits and transfers.",
  audience: "chat",
  writes: false,
  input: z.object({
    account,
    limit: z.int().min(1).optional().describe("20 by default; a page may hold fewer."),
    until: z.iso.date().optional().describe("The latest day to list, as YYYY-MM-DD."),
    cursor,
  }),
  output: z.object({
    transactions: z.array(transactionView),
    next_cursor,
    warnings: accountView.shape.warnings,
  }),
  async handler(input, context) {
    const accounts = context.use(accountsService);
    const current = await currentAccount(input, context, { valuation: false });
    return pageWithin(context.room, Math.min(input.limit ?? 20, 200), async (limit) => {
      const page = await accounts.entries(current.account, { limit, cursor: input.cursor }, input.until);
      return {
        transactions: page.records.map((entry) => viewTransaction(withoutOutsideText(entry, context))),
        next_cursor: page.cursor,
        warnings: limitWarnings(warningsOf(current)),
      };
    });
  },
});

const furtherTerms = {
  take_profit: priceInput.optional().describe("On a buy: once it fills, sell if the price rises to this."),
  stop_loss: priceInput.optional().describe("On a buy: once it fills, sell if the price falls to this."),
  trail_percent: percentInput
    .optional()
    .describe("On a sale: a stop this far below the highest price. 10 is 10%."),
  expires: expiresInput
    .optional()
    .describe('"day", YYYY-MM-DD (through its close), a time with its zone, or "never".'),
};

export const orderInput = z.object({
  side: sideInput,
  symbol: symbolInput.describe("A ticker, such as AAPL or BTC-USD."),
  quantity: quantityInput
    .optional()
    .describe('Shares, with fractions; "all" sells a holding. Give this or amount.'),
  amount: dollarsInput.optional().describe("US dollars, with the spread."),
  rationale: rationaleInput.describe("Why; it is kept with the trade."),
  limit_price: priceInput.optional().describe("The worst price to accept, with the spread."),
  stop_price: priceInput.optional().describe("Trade once the market falls (sell) or rises (buy) to this."),
  at_price: priceInput.optional().describe("A price to wait for, if the user says neither limit nor stop."),
  ...furtherTerms,
  account,
});

const placeOrder = defineAction({
  name: "PlaceOrder",
  description:
    "Place a paper order that the user spelled out. Always send a new request_id, and repeat it on a retry. " +
    'Only "filled" means a trade; "open" is accepted and fills later, so never place it again. The spread is 0.2%.',
  audience: "chat",
  writes: true,
  consequential: true,
  asTool: {
    description: "Place an order that the user spelled out. The spread is 0.2%.",
    input: orderFormWithSide,
    checksAuthority: true,
    result: orderResult,
    answer: orderAnswer,
  },
  input: orderInput.extend({ request_id }),
  output: orderView.extend({ note: z.string().optional() }),
  handler: (input, context) =>
    context.once((key) => orderEffect(context, accountOf(input, context), key, input), receiptsOf),
});

const rebalance = defineAction({
  name: "Rebalance",
  description:
    "Trade the whole account to target weights, as one plan that is accepted or refused whole. What the weights " +
    "leave is cash, and a holding that is not listed is sold. Always send a new request_id. Never size such orders yourself.",
  audience: "chat",
  writes: true,
  consequential: true,
  asTool: {
    description: "Trade the whole account to target weights. A holding that is not listed is sold.",
    input: rebalanceForm,
    checksAuthority: true,
    result: planResult,
    answer: ({ orders, note }: PlanView, message) => (note ? undefined : fillAnswer(orders, message)),
  },
  input: z.object({
    targets: targetsInput,
    rationale: rationaleInput.describe("Why; it is kept with each trade."),
    preview: z.boolean().optional().describe("True shows the orders and places none."),
    account,
    request_id,
  }),
  output: planView,
  handler(input, context) {
    const ref = accountOf(input, context);
    if (input.preview) return previewPlan(context, ref, input);
    return context.once((key) => rebalanceEffect(context, ref, key, input), planReceipts);
  },
});

export const changeInput = z.object({
  order_id: order_id.describe("From GetAccount."),
  quantity: quantityInput.optional().describe("Shares. Give this or amount."),
  amount: dollarsInput.optional().describe("US dollars, with the spread."),
  limit_price: priceInput.optional(),
  stop_price: priceInput.optional(),
  at_price: priceInput.optional().describe("Replaces the limit or the stop, whichever it has."),
  ...furtherTerms,
});

const changeOrder = defineAction({
  name: "ChangeOrder",
  description:
    "Change an open order's size, prices or expiry. Give only what changes. If the change is refused, the order " +
    "stays as it was.",
  audience: "chat",
  writes: true,
  consequential: true,
  asTool: {
    description: "Change an open order. Give only what changes.",
    input: changeForm,
    checksAuthority: true,
  },
  input: changeInput.extend({ request_id }),
  output: orderView,
  handler(input, context) {
    const ref = { owner: context.caller.owner, scope: context.task?.scope };
    return context.once((key) => changeEffect(context, ref, key, input), receiptsOf);
  },
});

const setStrategy = defineAction({
  name: "SetStrategy",
  description:
    "Replace the investment strategy that the Trader follows in this account. Earlier ones are kept.",
  audience: "chat",
  writes: true,
  hints: { destructive: false },
  asTool: { description: "Replace the account's strategy.", checksAuthority: true },
  input: z.object({
    strategy: strategyInput.describe("The whole new strategy. Keep what the user did not ask to change."),
    account,
    request_id,
  }),
  output: accountPageView,
  async handler(input, context) {
    const view = await context.once(
      async (key) =>
        mapEffect(await strategyEffect(context, accountOf(input, context), key, input.strategy), viewAccount),
      (changed) => [strategyReceipt(context, changed.account, changed.strategy)],
    );
    return pageOfAccount(view, context.room);
  },
});

const cancelOrder = defineAction({
  name: "CancelOrder",
  description:
    "Cancel an order that is open or awaits approval, with the rest of its rebalance. One that has already filled comes back as filled.",
  audience: "chat",
  writes: true,
  hints: { idempotent: true },
  asTool: { description: "Cancel an order that has not filled.", checksAuthority: true },
  input: z.object({ order_id: order_id.describe("From GetAccount."), request_id }),
  output: orderView,
  handler({ order_id: id }, context) {
    const { task, caller } = context;
    if (!task) return decideOrder(id, "cancel", context);
    return context.once(
      () => cancelEffect(context, { owner: caller.owner, scope: task.scope }, id),
      receiptsOf,
    );
  },
});

export const importInput = z.object({
  csv: z.string().min(1).max(MAX_TABLE_LENGTH).describe("The user's text, unchanged."),
  account: accountNameInput.describe("A new name."),
});

const importTable = defineAction({
  name: "ImportPositions",
  description:
    "Start a new paper account from what the user owns: a broker's positions export, or lines of symbol and " +
    "quantity (CASH for dollars). Costs are kept, and the return starts today. Tell the user of skipped rows and warnings.",
  audience: "chat",
  writes: true,
  hints: { destructive: false, idempotent: true },
  input: importInput.extend({ request_id }),
  output: importView,
  handler: ({ csv, account: name }, context) =>
    context.once((key) =>
      importPositions(context.use(accountsService), { owner: context.caller.owner, name, key, csv }),
    ),
});

export const chatActions = [
  getQuote,
  getAccount,
  listTransactions,
  placeOrder,
  rebalance,
  changeOrder,
  cancelOrder,
  setStrategy,
  importTable,
];
