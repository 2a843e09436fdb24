import { defineDashboard } from "bullpen-agency/dashboard";
import { MoversPage } from "./movers-page.tsx";

export { inBrief, SymbolSearch, Ticker } from "./parts.tsx";

export default defineDashboard({
  pages: [
    { path: "movers", title: "Movers", icon: "swap", position: 36, group: "Investing", View: MoversPage },
  ],
});
