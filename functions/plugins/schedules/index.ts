// Gives agents tasks at set times.
import { definePlugin } from "../../lib.ts";
import { scheduleActions } from "./actions.ts";
import { fireDueSchedules } from "./firing.ts";
import { scheduleRecords } from "./records.ts";

export {
  type Errand,
  errandSchema,
  KEY_REVOKED,
  type Miss,
  messageField,
  missSchema,
  recipientField,
  type Start,
  startErrand,
} from "./errands.ts";
export { stopSchedulesIn } from "./scope.ts";

export const schedules = definePlugin({
  name: "schedules",
  actions: scheduleActions,
  collections: [scheduleRecords],
  events: { "schedule.missed": "A schedule cannot run" },
  tick: fireDueSchedules,
  dashboard: new URL("./dashboard/index.tsx", import.meta.url),
});
