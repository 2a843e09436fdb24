// Sending, collecting, listing and tracing tasks.
import {
  definePlugin,
  liveWords,
  modelService,
  requestRecords,
  stepRecords,
  taskRecords,
  threadRecords,
} from "../../lib.ts";
import { taskActions } from "./actions.ts";
import { chatActions } from "./chats.ts";
import { listTasks } from "./lists.ts";
import { pruneTraces } from "./pruning.ts";
import { runActions, runSchema } from "./runs.ts";
import { getTrace } from "./trace.ts";
import { TaskViews } from "./view.ts";

export { namedScope, readTaskFields, scopeView, taskFields } from "./fields.ts";
export { pageWithin } from "./lists.ts";
export type { TracedTask } from "./trace.ts";
export { approvalsOf, approvalView, type TaskView, TaskViews, withShortLists } from "./view.ts";

export const tasks = definePlugin({
  name: "tasks",
  actions(agency) {
    const views = new TaskViews(agency);
    const run = runSchema(views);
    return [
      ...taskActions(agency, views),
      listTasks(agency, views),
      ...chatActions(agency, views, run),
      ...runActions(views, run),
      getTrace(views),
    ];
  },
  services: [modelService, liveWords],
  collections: [taskRecords, threadRecords, stepRecords, requestRecords],
  tick: ({ platform }) => pruneTraces(platform),
  dashboard: new URL("./dashboard/index.tsx", import.meta.url),
});
