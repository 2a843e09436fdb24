import { defineDashboard, pathTo, plural } from "bullpen-agency/dashboard";
import type { TradesAndOrders } from "../index.ts";
import { AccountPicker, AccountProvider, ApprovalCount } from "./account.tsx";
import { allow } from "./allow.tsx";
import { PortfolioPage } from "./portfolio-page.tsx";
import { OrderReceipt, TradeReceipt } from "./receipts.tsx";
import { StrategyPage } from "./strategy-page.tsx";
import "uplot/dist/uPlot.min.css";
import "./portfolio.css";

export default defineDashboard<TradesAndOrders & { status: string }>({
  pages: [
    {
      path: "portfolio",
      title: "Portfolio",
      icon: "chart",
      position: 10,
      View: PortfolioPage,
      Badge: () => <ApprovalCount />,
    },
    { path: "strategy", title: "Strategy and rules", icon: "sliders", position: 40, View: StrategyPage },
  ],
  Provider: AccountProvider,
  allow,
  Sidebar: AccountPicker,
  TopBar: () => <ApprovalCount href={pathTo("portfolio")} />,
  Receipts: ({ task: { trades, orders, status } }) => [
    status === "cancelled" && trades.length > 0 && <li class="muted">These trades had already been made.</li>,
    trades.map((trade) => <TradeReceipt key={trade.id} trade={trade} />),
    orders.map((order) => <OrderReceipt key={order.order_id} order={order} />),
  ],
  TaskFacts: ({ task: { trades } }) => trades.length > 0 && <span>{plural(trades.length, "trade")}</span>,
  openers: [
    "Research Amazon and buy 3 shares if the news is good.",
    "What do I hold now?",
    "What is the latest news on Bitcoin?",
  ],
});
