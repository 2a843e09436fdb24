// The runtime on Cloud Functions. An instance has no CPU between requests, so nothing here runs on a
// timer of its own, and each function builds only the parts that it uses, when it is first called.
import type { IncomingMessage, ServerResponse } from "node:http";
import type { Logger } from "pino";
import type { Agency } from "../actions/plugin.ts";
import { BullpenError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";
import type { Environment } from "../core/settings.ts";
import { answerCheck, checkFunctionsAction } from "./cloud-check.ts";
import { type Delivery, workerQueue } from "./cloud-queue.ts";
import { WORKER_TIMEOUT_SECONDS } from "./cloud-settings.ts";
import { runtimeSettings } from "./settings.ts";

/** Leaves time to hand the task back, even if the store has to retry. */
const YIELD_AFTER_MS = (WORKER_TIMEOUT_SECONDS - 60) * 1000;

export function cloudHandlers(agency: Agency | undefined, env: Environment) {
  const enqueue = workerQueue(env);
  const runtime = onFirstUse(async () => {
    const { createRuntime } = await import("./runtime.ts");
    return createRuntime({
      agency,
      env,
      log: await cloudLog(env),
      dispatch: (taskId) => enqueue({ taskId }),
    });
  });
  const app = onFirstUse(async () => {
    const { BULLPEN_TOKEN: token, BULLPEN_URL: origin } = runtimeSettings(env);
    if (!token || !origin) {
      throw new BullpenError("bad_setting", "BULLPEN_TOKEN or BULLPEN_URL is not set. Use `bullpen deploy`.");
    }
    const { createApp } = await import("../http/app.ts");
    const backend = await runtime();
    const actions = [...backend.actions, checkFunctionsAction(enqueue)];
    return createApp({ ...backend, actions }, { token, origin });
  });
  const deliveries = onFirstUse(async () => untilShutdown(async () => (await runtime()).platform.close()));

  return {
    async serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
      await app().then(
        (handle) => handle(request, response),
        (cause) => refuseToStart(response, cause),
      );
    },
    async work(delivery: Delivery): Promise<void> {
      if ("check" in delivery) return answerCheck((await runtime()).platform.store, "worker");
      const { taskId } = delivery;
      const deadline = new AbortController();
      const timer = setTimeout(() => deadline.abort(), YIELD_AFTER_MS);
      try {
        const run = await deliveries();
        await run(async (shutdown) => {
          const { engine } = await runtime();
          if (shutdown.aborted) await enqueue(delivery);
          else await engine.work(taskId, AbortSignal.any([shutdown, deadline.signal]));
        });
      } finally {
        clearTimeout(timer);
      }
    },
    async tick(): Promise<void> {
      const { engine, ticks, platform } = await runtime();
      const ticksDone = Promise.all(ticks.map((tick) => tick()));
      await engine
        .sweep()
        .then(() => answerCheck(platform.store, "tick"))
        .finally(() => ticksDone);
    },
  };
}

/**
 * Cloud Run gives an instance ten seconds after SIGTERM, which is enough to hand its tasks back. Google's
 * functions-framework would exit at once, so the listeners that are there already wait until that is done.
 */
function untilShutdown(close: () => Promise<void>) {
  const shutdown = new AbortController();
  const running = new Set<Promise<void>>();
  const earlierListeners = process.listeners("SIGTERM");
  process.removeAllListeners("SIGTERM").on("SIGTERM", async (signal) => {
    shutdown.abort();
    await Promise.allSettled(running);
    // This gives back what the instance has drawn from the budgets.
    await close().catch(console.error);
    // The replies to those deliveries go out first, or Cloud Tasks would send them again.
    await new Promise(setImmediate);
    for (const listener of earlierListeners) listener(signal);
    process.exit(0);
  });
  return async (work: (shutdown: AbortSignal) => Promise<void>) => {
    const delivery = work(shutdown.signal);
    running.add(delivery);
    await delivery.finally(() => running.delete(delivery));
  };
}

/** Cloud Logging reads a line's `severity` and `message`. */
async function cloudLog(env: Environment): Promise<Logger> {
  const { pino } = await import("pino");
  return pino({
    level: runtimeSettings(env).BULLPEN_LOG_LEVEL,
    base: null,
    messageKey: "message",
    formatters: { level: (label) => ({ severity: label === "warn" ? "WARNING" : label.toUpperCase() }) },
  });
}

/** Anyone can call, so the cause goes only to the log. */
function refuseToStart(response: ServerResponse, cause: unknown): void {
  console.error(cause);
  const error = new BullpenError("unavailable", "The server cannot start. Its log says why.");
  response
    .writeHead(503, { "content-type": "application/json", "retry-after": "60" })
    .end(JSON.stringify({ error }));
}
