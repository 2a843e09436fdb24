import { defineDashboard, plural } from "bullpen-agency/dashboard";
import type { TradesAndOrders } from "../index.ts";
import { AccountPicker, AccountProvider, ApprovalCount, FirstApproval } from "./account.tsx";
import { AccountsPage } from "./accounts-page.tsx";
import { allow } from "./allow.tsx";
import { BacktestPage } from "./backtest-page.tsx";
import { JournalPage } from "./journal-page.tsx";
import { OrdersPage } from "./orders-page.tsx";
import { PortfolioPage } from "./portfolio-page.tsx";
import { RiskPage } from "./risk-page.tsx";
import { StrategyPage } from "./strategy-page.tsx";
import { TaskReceipts } from "./waiting-orders.tsx";
import "./portfolio.css";
import "./forms.css";

const group = "Investing";

export default defineDashboard<TradesAndOrders & { status: string; account: string | null }>({
  pages: [
    {
      path: "portfolio",
      title: "Portfolio",
      icon: "chart",
      position: 10,
      group,
      View: PortfolioPage,
      Badge: ApprovalCount,
    },
    { path: "orders", title: "Orders", icon: "list", position: 12, group, View: OrdersPage },
    { path: "journal", title: "Journal", icon: "pen", position: 22, group, View: JournalPage },
    { path: "risk", title: "Risk", icon: "shield", position: 24, group, View: RiskPage },
    { path: "backtests", title: "Backtests", icon: "flask", position: 26, group, View: BacktestPage },
    {
      path: "strategy",
      title: "Strategy and rules",
      icon: "sliders",
      position: 40,
      group,
      View: StrategyPage,
    },
    { path: "accounts", title: "Accounts", icon: "swap", position: 45, group, View: AccountsPage },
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
