// Tells owners what has happened, by ntfy or a webhook. Any plug-in can announce its events through the outbox.
import { definePlugin, guardedWeb } from "../../lib.ts";
import { TaskViews } from "../tasks/index.ts";
import { notifyActions } from "./actions.ts";
import { deliverDue } from "./delivery.ts";
import { outboxService } from "./outbox.ts";
import { inviteSilence } from "./quiet.ts";
import { announceEnd } from "./task-notice.ts";

export { type Announcement, outboxService } from "./outbox.ts";
export { saysNothing } from "./quiet.ts";
export type { Notice } from "./records.ts";
export { whyUnheard } from "./subscription.ts";

export const notify = definePlugin({
  name: "notify",
  actions: notifyActions,
  services: [outboxService, guardedWeb],
  events: { "task.ended": "A task fails, or a scheduled or long one ends" },
  hooks(agency) {
    const views = new TaskViews(agency);
    return { brief: inviteSilence, taskEnds: (task, context) => announceEnd(views, task, context) };
  },
  tick: ({ platform }) => deliverDue(platform),
  privacy: { shares: "A notification service gets your notifications, if you set one up." },
});
