// Paper accounts. ledger/ has the stored records and the one way to change them. orders/ and
// corporate-actions/ have the rules, which are pure functions. accounts/ fetches prices, applies those rules
// and saves the result. Callers come in through actions/, agents/ and dashboard/, and views/ has what they
// get back.
import { definePlugin } from "../../lib.ts";
import { market, marketService } from "../market/index.ts";
import { accountScope, refuseDeletedAccount } from "./accounts/scope.ts";
import { accountsService } from "./accounts/service.ts";
import { chatActions } from "./actions/chat.ts";
import { ownerActions } from "./actions/owner.ts";
import { reportActions } from "./actions/reports.ts";
import { authority } from "./agents/changes.ts";
import { holdConditionalOrder } from "./agents/conditional-orders.ts";
import { refreshReceipts, tradesAndOrders, withdrawReceipts } from "./agents/receipts.ts";
import { tradeHooks } from "./agents/trade-claims.ts";
import { backtestAction, backtestTool } from "./backtest/action.ts";
import { journal } from "./journal/index.ts";
import { riskAction, riskTool } from "./risk/action.ts";
import { TRADING_EVENTS } from "./views/notices.ts";

export { accountBrief, namedSymbols } from "./agents/brief.ts";
export { conditionChecks } from "./agents/conditional-orders.ts";
export type { TradesAndOrders } from "./agents/receipts.ts";
export { accountTools } from "./agents/tools.ts";
export { tradeClaims, untoldTrades } from "./agents/trade-claims.ts";
export { journalBrief, journalTools } from "./journal/index.ts";
export type { AccountView } from "./views/account.ts";
export type { OrderView, TradeView } from "./views/orders.ts";

export const analysisTools = [backtestTool, riskTool];

export const trading = definePlugin({
  name: "trading",
  plugins: [market, journal],
  actions: [...chatActions, ...reportActions, ...ownerActions, backtestAction, riskAction],
  services: [marketService, accountsService],
  scope: accountScope,
  authority,
  view: tradesAndOrders,
  hooks: {
    ...tradeHooks,
    taskBegins: refuseDeletedAccount,
    beforeTool: holdConditionalOrder,
    refreshReceipts,
    withdrawReceipts,
  },
  events: TRADING_EVENTS,
  dashboard: new URL("./dashboard/index.tsx", import.meta.url),
  privacy: {
    stores: "Your paper accounts, with their orders and strategies. The agents' models read them too.",
  },
});
