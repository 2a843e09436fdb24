import { startServer } from "./server.ts";

export type ServerOptions = NonNullable<Parameters<typeof startServer>[0]>;

/** A server whose time stands still and whose timers do not fire, so that its ticks run only at `tick`. */
export async function startServerAt(time: string, options: ServerOptions = {}) {
  let now = Date.parse(time);
  let onTimer: ((delayMs: number, fire: () => void) => void) | undefined;
  const after = (delayMs: number, fire: () => void) => {
    onTimer?.(delayMs, fire);
    return () => {};
  };
  const server = await startServer({ ...options, clock: { now: () => now, after } });

  function goTo(later: string | number) {
    now = new Date(later).getTime();
  }

  /** Runs every tick to its end. */
  async function tick(later: string | number = now) {
    goTo(later);
    for (const tick of server.runtime.ticks) await tick();
  }

  /** Makes a call that sleeps, and gives its reply and how long it meant to sleep. */
  async function callAndWake(...request: Parameters<typeof server.call>) {
    let sleptMs = 0;
    onTimer = (delayMs, fire) => {
      sleptMs += delayMs;
      setImmediate(fire);
    };
    const reply = await server.call(...request).finally(() => {
      onTimer = undefined;
    });
    return { reply, sleptMs };
  }

  await tick();
  return { ...server, now: () => now, goTo, tick, callAndWake };
}
