import { render } from "preact";
import { type DashboardPart, PartsContext } from "../../ui/index.ts";
import { App } from "./app.tsx";
import { ConnectPage } from "./connect.tsx";
import { followTheme } from "./theme.ts";

const connect: DashboardPart<unknown> = {
  pages: [{ path: "connect", title: "Connect", icon: "plug", position: 90, View: ConnectPage }],
};

/** The bundle's entry calls this with the parts of the agency's plug-ins. */
export function start(parts: readonly DashboardPart<unknown>[]): void {
  followTheme();
  const app = (
    <PartsContext.Provider value={[...parts, connect]}>
      <App />
    </PartsContext.Provider>
  );
  render(app, document.body.appendChild(document.createElement("div")));
}
