import { duration } from "bullpen-agency/dashboard";
import { useEffect, useState } from "preact/hooks";
import type { Run } from "./client.ts";

/** How long a run took, or has taken so far, in words. */
export function useDuration({ created_at, run_finished_at }: Run): string {
  const [nowMs, setNowMs] = useState(Date.now);
  useEffect(() => {
    const timer = run_finished_at ? undefined : setInterval(() => setNowMs(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [run_finished_at]);
  const startMs = Date.parse(created_at ?? "");
  if (run_finished_at) return duration(Date.parse(run_finished_at) - startMs);
  const seconds = Math.max(0, Math.floor((nowMs - startMs) / 1000));
  return `${seconds < 60 ? `${seconds} s` : duration(seconds * 1000)} so far`;
}

export const Duration = ({ run }: { run: Run }) => (
  <span role={run.run_finished_at ? undefined : "timer"} aria-live="off">
    {useDuration(run)}
  </span>
);
