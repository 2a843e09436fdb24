import { render } from "preact";
import { type DashboardPart, PartsContext, Problem } from "../../ui/index.ts";
import { App } from "./app.tsx";
import { ConnectPage } from "./connect.tsx";
import { followTheme } from "./theme.ts";

const connect: DashboardPart<unknown> = {
  pages: [
    { path: "connect", title: "Connect", icon: "plug", position: 90, group: "Settings", View: ConnectPage },
  ],
};

/** The bundle's entry calls this with the parts of the agency's plug-ins. */
export function start(parts: readonly DashboardPart<unknown>[]): void {
  followTheme();
  const problem = mistakeIn([...parts, connect]);
  const app = problem ? (
    <Problem error={{ message: problem }} />
  ) : (
    <PartsContext.Provider value={[...parts, connect]}>
      <App />
    </PartsContext.Provider>
  );
  render(app, document.body.appendChild(document.createElement("div")));
}

/** The server cannot run browser code, so what a plug-in's module exports is checked here. */
function mistakeIn(parts: readonly DashboardPart<unknown>[]): string | undefined {
  const known = ["pages", "Provider", "allow", "openers", "Sidebar", "TopBar", "Receipts", "TaskFacts"];
  if (parts.some((part) => typeof part !== "object"))
    return "A dashboard module must export defineDashboard({ ... }).";
  const unknown = parts.flatMap(Object.keys).find((option) => !known.includes(option));
  if (unknown) return `defineDashboard has no option "${unknown}". The options are ${known.join(", ")}.`;
  const pages = parts.flatMap((part) => part.pages ?? []);
  const faulty = pages.find((page) => !page.View || pages.find(({ path }) => path === page.path) !== page);
  return faulty && `The page "${faulty.path}" needs a View, and a path that no other page has.`;
}
