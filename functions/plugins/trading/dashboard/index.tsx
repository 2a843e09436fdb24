import { defineDashboard, plural } from "bullpen-agency/dashboard";
import type { TradesAndOrders } from "../index.ts";
import { AccountPicker, AccountProvider, ApprovalCount, FirstApproval } from "./account.tsx";
import { AccountsPage } from "./accounts-page.tsx";
import { allow } from "./allow.tsx";
import { analysisPages } from "./analysis-pages.tsx";
import { OrdersPage } from "./orders-page.tsx";
import { PortfolioPage } from "./portfolio-page.tsx";
import { StrategyPage } from "./strategy-page.tsx";
import { TaskReceipts } from "./waiting-orders.tsx";
import "./portfolio.css";
import "./forms.css";

export default defineDashboard<TradesAndOrders & { status: string; account: string | null }>({
  pages: [
    {
      path: "portfolio",
      title: "Portfolio",
      icon: "chart",
      position: 10,
      group: "Investing",
      View: PortfolioPage,
      Badge: ApprovalCount,
    },
    { path: "orders", title: "Orders", icon: "list", position: 12, group: "Investing", View: OrdersPage },
    {
      path: "strategy",
      title: "Strategy and rules",
      icon: "sliders",
      position: 40,
      group: "Investing",
      View: StrategyPage,
    },
    {
      path: "accounts",
      title: "Accounts",
      icon: "swap",
      position: 45,
      group: "Investing",
      View: AccountsPage,
    },
    ...analysisPages,
  ],
  Provider: AccountProvider,
  allow,
  Sidebar: AccountPicker,
  TopBar: FirstApproval,
  Receipts: TaskReceipts,
  TaskFacts: ({ task: { trades } }) => trades.length > 0 && <span>{plural(trades.length, "trade")}</span>,
  openers: [
    "Research Amazon and buy 3 shares if the news is good.",
    "What do I hold now?",
    "What is the latest news on Bitcoin?",
  ],
});
