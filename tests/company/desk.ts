import { onTestFinished } from "vitest";
import { OPERATOR_CALLER } from "../../functions/actions/action.ts";
import { type Backend, invoke } from "../../functions/actions/invoke.ts";
import type { Clock } from "../../functions/core/clock.ts";
import { startSecStandIn } from "../../functions/demo/sec-stand-in.ts";
import type { Platform } from "../../functions/platform.ts";
import { getCompany } from "../../functions/plugins/company/actions.ts";
import { testPlatform } from "../support/platform.ts";

export async function secStandIn(today?: string) {
  const sec = await startSecStandIn(today);
  onTestFinished(sec.close);
  return sec;
}

/** A clock on which a wait of a few seconds passes at once, so that no test waits for the SEC's rate. */
function hastyClock(time: string): Clock & { skip(ms: number): void } {
  let now = Date.parse(time);
  return {
    now: () => now,
    skip(ms) {
      now += ms;
    },
    after(delayMs, wake) {
      if (delayMs > 10_000) return () => {};
      const until = now + delayMs;
      const timer = setTimeout(() => {
        now = Math.max(now, until);
        wake();
      });
      return () => clearTimeout(timer);
    },
  };
}

export function companyDesk(env: Record<string, string>, time: string, parts: Partial<Platform> = {}) {
  const clock = hastyClock(time);
  const platform = testPlatform({ env, clock, ...parts });
  const invocation = { caller: OPERATOR_CALLER, signal: new AbortController().signal };
  const get = async (symbol: string): Promise<any> =>
    JSON.parse((await invoke({ platform } as Backend, getCompany, { symbol }, invocation)).json);
  return { platform, clock, get };
}
