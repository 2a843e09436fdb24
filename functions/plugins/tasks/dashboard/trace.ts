import { announceChange } from "bullpen-agency/dashboard";
import { useEffect, useRef } from "preact/hooks";
import { useAction } from "./client.ts";

const WATCH_MS = 1000;
const PATIENT_WATCH_MS = 3000;
const PATIENT_AFTER_MS = 30_000;

export const isAtWork = ({ status }: { status: string }) => status === "queued" || status === "running";
export const isUnderWay = (task: { status: string }) => isAtWork(task) || task.status === "awaiting_approval";

/** A task's tree, followed while any of it is at work. The rest of the page hears when a task in it ends, awaits approval or goes on. */
export function useTrace(taskId: string) {
  const since = useRef(Date.now()).current;
  const trace = useAction("GetTrace", { task_id: taskId }, ({ tasks }) => {
    if (!tasks.some(isUnderWay)) return Infinity;
    return Date.now() - since < PATIENT_AFTER_MS ? WATCH_MS : PATIENT_WATCH_MS;
  });
  const atRest = trace.data?.tasks.map((task) => (isAtWork(task) ? "" : task.status)).join("");
  const told = useRef("");
  useEffect(() => {
    if (atRest === undefined || atRest === told.current) return;
    told.current = atRest;
    announceChange();
  }, [atRest]);
  return trace;
}

/** The values of a call's arguments, on one line. */
export function gistOf(args: string): string {
  try {
    const values = Object.values(JSON.parse(args)).filter((value) => value !== null);
    return values
      .map((value) => (typeof value === "string" ? value : JSON.stringify(value)))
      .join(", ")
      .slice(0, 200);
  } catch {
    return args.slice(0, 200);
  }
}
