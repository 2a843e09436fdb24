// Watches prices in code, with no model. When one is reached, the owner is notified or an agent gets a task.
import { definePlugin } from "../../lib.ts";
import { market } from "../market/index.ts";
import { alertActions } from "./actions.ts";
import { checkAlerts } from "./checking.ts";
import { countRecords } from "./counts.ts";
import { FIRED_EVENT } from "./firing.ts";
import { alertRecords } from "./records.ts";
import { refuseUnderAllow } from "./tools.ts";
import { watchRecords } from "./watches.ts";

export { alertTools } from "./tools.ts";

export const alerts = definePlugin({
  name: "alerts",
  plugins: [market],
  actions: alertActions,
  // A backup is restored in this order. The watches come last, so the tick never sees one without its alerts.
  collections: [alertRecords, countRecords, watchRecords],
  events: { [FIRED_EVENT]: "A price alert fires" },
  hooks: refuseUnderAllow,
  dashboard: new URL("./dashboard/index.tsx", import.meta.url),
  tick: checkAlerts,
  privacy: { stores: "Your price alerts, until 90 days after they fire." },
});
