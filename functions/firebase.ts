import { onRequest } from "firebase-functions/v2/https";
import { requiresRole } from "firebase-functions/v2/options";
import { onSchedule } from "firebase-functions/v2/scheduler";
import { onTaskDispatched } from "firebase-functions/v2/tasks";
import type { Agency } from "./actions/plugin.ts";
import { cloudHandlers } from "./runtime/cloud.ts";
import type { Delivery } from "./runtime/cloud-queue.ts";
import { cloudEnvironment, cloudSettings, WORKER_TIMEOUT_SECONDS } from "./runtime/cloud-settings.ts";

/** The functions run as an account of their own, which has these roles and no others. */
const ROLES = ["roles/datastore.user", "roles/cloudtasks.enqueuer", "roles/run.invoker"] as const;
const TASKS_PER_WORKER = 40;

/**
 * The three Cloud Functions of an agency, by default the one that `BULLPEN_AGENCY` names. Export them
 * under these names, by which they find each other.
 */
export function firebaseFunctions(agency?: Agency) {
  const env = cloudEnvironment(process.env);
  const settings = cloudSettings(env);
  const handlers = cloudHandlers(agency, env);
  for (const role of ROLES) requiresRole(role);
  const maxInstances = settings.BULLPEN_MAX_INSTANCES;
  const shared = {
    region: settings.BULLPEN_REGION,
    cpu: 1,
    minInstances: 0,
    secrets: settings.BULLPEN_SECRETS,
  };
  return {
    api: onRequest(
      { ...shared, maxInstances, memory: "512MiB", concurrency: 200, timeoutSeconds: 120, invoker: "public" },
      handlers.serve,
    ),
    worker: onTaskDispatched<Delivery>(
      {
        ...shared,
        maxInstances,
        memory: "1GiB",
        concurrency: TASKS_PER_WORKER,
        timeoutSeconds: WORKER_TIMEOUT_SECONDS,
        rateLimits: { maxConcurrentDispatches: maxInstances * TASKS_PER_WORKER, maxDispatchesPerSecond: 100 },
        // A delivery fails when its instance dies, and another can do nothing until that lease is over.
        retryConfig: { maxAttempts: 3, minBackoffSeconds: settings.retryAfterSeconds },
      },
      ({ data }) => handlers.work(data),
    ),
    tick: onSchedule(
      {
        ...shared,
        maxInstances: 1,
        memory: "512MiB",
        timeoutSeconds: 300,
        schedule: "* * * * *",
        retryCount: 0,
      },
      handlers.tick,
    ),
  };
}
