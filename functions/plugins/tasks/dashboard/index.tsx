import { defineDashboard } from "bullpen-agency/dashboard";
import { ChatPage } from "./chat-page.tsx";
import { RunsPage } from "./runs-page.tsx";
import "./chat.css";
import "./composer.css";
import "./exchange.css";
import "./runs.css";

export default defineDashboard({
  pages: [
    { path: "chat", title: "Chat", icon: "chat", position: 0, View: ChatPage },
    { path: "runs", title: "Runs", icon: "runs", position: 5, View: RunsPage },
  ],
});
