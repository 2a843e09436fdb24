import { announceChange, Markdown } from "bullpen-agency/dashboard";
import { useEffect, useState } from "preact/hooks";
import type { TaskEvent } from "../../../lib.ts";
import { stream } from "./client.ts";
import { isAtWork } from "./trace.ts";

const RECONNECT_MS = 2000;

/** A task's answer as its model writes it. */
export function LiveWords({ taskId }: { taskId: string }) {
  const [words, setWords] = useState("");
  useEffect(() => {
    let watching = new AbortController();
    // Tabs share the browser's few connections to a server, so a hidden one gives its own up.
    function restart() {
      watching.abort();
      watching = new AbortController();
      if (!document.hidden) watch(taskId, watching.signal, setWords);
    }
    restart();
    document.addEventListener("visibilitychange", restart);
    return () => {
      document.removeEventListener("visibilitychange", restart);
      watching.abort();
    };
  }, [taskId]);
  if (!words) return null;
  return (
    <div aria-busy="true">
      {/^\s*(\{|```json)/.test(words) ? <pre>{words}</pre> : <Markdown text={words} />}
    </div>
  );
}

async function watch(
  task_id: string,
  signal: AbortSignal,
  setWords: (next: (words: string) => string) => void,
) {
  function onEvent(event: TaskEvent) {
    if (event.type === "text") setWords((words) => words.slice(0, event.offset) + event.text);
  }
  while (!signal.aborted) {
    // The page's own reads report a server that is down.
    const task = await stream("WatchTask", { task_id }, { until: "task", onEvent, signal }).catch(() => {});
    if (task && !isAtWork(task)) await announceChange();
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
  }
}
