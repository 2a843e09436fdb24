import { setMaxListeners } from "node:events";
import { sleep } from "../core/clock.ts";
import { Pool } from "../engine/pool.ts";
import { createRuntime, type Runtime, type RuntimeOptions } from "./runtime.ts";
import { runtimeSettings } from "./settings.ts";
import { isDeadWorker } from "./worker-id.ts";

const SWEEP_EVERY_MS = 1000;
const TICK_EVERY_MS = 3000;

export type LocalOptions = Omit<RuntimeOptions, "dispatch">;

export interface LocalRuntime extends Runtime {
  /** Aborts as soon as `stop` is called. */
  readonly stopping: AbortSignal;
  /** Hands running tasks back to the store. The platform stays open, for the caller to close. */
  stop(): Promise<void>;
}

/** A runtime whose workers and timers are in this process. It resumes whatever was left unfinished. */
export async function startLocalRuntime(options: LocalOptions): Promise<LocalRuntime> {
  const pool = new Pool(runtimeSettings(options.env).BULLPEN_WORKERS, (taskId, stop) =>
    engine.work(taskId, stop),
  );
  const runtime = await createRuntime({
    ...options,
    dispatch: (taskId, owner) => pool.dispatch(taskId, owner),
  });
  const { engine, platform } = runtime;

  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  const repeat = async (everyMs: number, job: () => Promise<void>) => {
    while (!stopping.signal.aborted) {
      await job();
      await sleep(platform.clock, everyMs, stopping.signal).catch(() => {});
    }
  };
  const sweep = () => engine.sweep().catch((err) => platform.log.error({ err }, "sweep failed"));
  const loops = [
    // Start-up does not depend on this: a dead worker may have left locks, and its leases end anyway.
    engine.expireLeases(isDeadWorker).then(sweep, (err) => platform.log.error({ err }, "take-over failed")),
    repeat(SWEEP_EVERY_MS, sweep),
    ...runtime.ticks.map((tick) => repeat(TICK_EVERY_MS, tick)),
  ];

  return {
    ...runtime,
    stopping: stopping.signal,
    async stop() {
      stopping.abort();
      await pool.stop();
      // A tick that is waiting on a provider is not worth waiting for; the next start does it again.
      await Promise.race([Promise.all(loops), new Promise((resolve) => setTimeout(resolve, 1000).unref())]);
    },
  };
}
