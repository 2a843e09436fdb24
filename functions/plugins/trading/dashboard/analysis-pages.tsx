import type { DashboardPage } from "bullpen-agency/dashboard";
import { BacktestPage } from "./backtest-page.tsx";
import { JournalPage } from "./journal-page.tsx";
import { RiskPage } from "./risk-page.tsx";

const group = "Investing";

export const analysisPages: DashboardPage[] = [
  { path: "journal", title: "Journal", icon: "pen", position: 22, group, View: JournalPage },
  { path: "risk", title: "Risk", icon: "shield", position: 24, group, View: RiskPage },
  { path: "backtests", title: "Backtests", icon: "flask", position: 26, group, View: BacktestPage },
];
