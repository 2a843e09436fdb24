// A trace as the rows of a timeline.

import { cost, count, readable } from "bullpen-agency/dashboard";
import type { TracedTask } from "./client.ts";
import { gistOf } from "./trace.ts";

type Step = TracedTask["steps"][number];
type Call = Step["calls"][number];

export interface Span {
  key: string;
  kind: "task" | "model" | "retry" | "tool" | "wait";
  depth: number;
  agent: string;
  name: string;
  gist: string;
  startMs: number;
  /** Unset while it goes on. */
  endMs: number | undefined;
  failed: boolean;
  /** Worked out only for a row that is opened, since results can be long. */
  details(): Record<string, string | null | undefined | false>;
}

const timeOf = (iso: string | null) => (iso ? Date.parse(iso) : undefined);

/** Each task is followed by its steps, and a delegated one sits under the last call that names it, which is the wait for it. */
export function spansOf(tasks: readonly TracedTask[]): Span[] {
  const unplaced = new Map(tasks.map((task) => [task.task_id, task]));

  function place(taskId: string | null, depth: number): Span[] {
    const task = unplaced.get(taskId ?? "");
    if (!task) return [];
    unplaced.delete(task.task_id);
    const allCalls = task.steps.flatMap(({ calls }) => calls);
    const isLastFor = (call: Call) => allCalls.findLast(({ task_id }) => task_id === call.task_id) === call;
    const steps = task.steps.flatMap((step, index) => {
      const base = { key: `${task.task_id} ${index}`, depth: depth + 1, agent: step.agent };
      const calls = step.calls.flatMap((call, position) => [
        callSpan({ ...base, key: `${base.key} ${position}` }, call, step, task),
        ...(isLastFor(call) ? place(call.task_id, depth + 2) : []),
      ]);
      return [...modelSpans(base, step), ...calls];
    });
    // Where the steps have expired, no call is left to place a child under.
    const rest = tasks.filter(({ parent_id }) => parent_id === task.task_id);
    return [taskSpan(task, depth), ...steps, ...rest.flatMap((child) => place(child.task_id, depth + 1))];
  }
  return tasks.flatMap((task) => place(task.task_id, 0));
}

type Base = Pick<Span, "key" | "depth" | "agent">;

function tokensOf({ input_tokens, cached_tokens, output_tokens }: Step["usage"]): string {
  return `${count(input_tokens)} in${cached_tokens ? ` (${count(cached_tokens)} cached)` : ""}, ${count(output_tokens)} out`;
}

function taskSpan(task: TracedTask, depth: number): Span {
  return {
    key: task.task_id,
    kind: "task",
    depth,
    agent: task.recipient,
    name: task.recipient,
    gist: task.message.slice(0, 200),
    startMs: Date.parse(task.created_at),
    endMs: timeOf(task.finished_at),
    failed: task.status === "failed",
    details: () => ({
      [`From ${task.caller}`]: task.message,
      Answer: task.response,
      Error: task.error?.message,
      Status: task.status,
      "Own tokens": tokensOf(task.own_usage),
      "Own cost": cost(task.own_usage),
    }),
  };
}

function modelSpans(base: Base, step: Step): Span[] {
  let startMs = Date.parse(step.started_at);
  const retries = step.retries.map(({ failed_at, code }, attempt): Span => {
    const times = { startMs, endMs: Date.parse(failed_at) };
    startMs = times.endMs;
    const details = () => ({ Error: code, Model: step.model });
    return {
      ...base,
      ...times,
      key: `${base.key} retry ${attempt}`,
      kind: "retry",
      name: "Retried",
      gist: code,
      failed: true,
      details,
    };
  });
  const reply: Span = {
    ...base,
    kind: "model",
    name: step.model,
    gist: `${tokensOf(step.usage)} · ${cost(step.usage)}`,
    startMs,
    endMs: Date.parse(step.replied_at),
    failed: false,
    details: () => ({
      Agent: step.agent,
      Brief: step.brief,
      Reply: step.text,
      Calls: step.calls.map(({ name }) => name).join(", "),
      Tokens: tokensOf(step.usage),
      Cost: cost(step.usage),
    }),
  };
  return step.model ? [...retries, reply] : [];
}

function callSpan(base: Base, call: Call, step: Step, task: TracedTask): Span {
  return {
    ...base,
    kind: call.task_id ? "wait" : "tool",
    name: call.name,
    gist: gistOf(call.arguments),
    startMs: Date.parse(call.started_at ?? step.replied_at),
    endMs: timeOf(call.finished_at ?? task.finished_at),
    failed: call.failed,
    details: () => ({
      Input: readable(call.arguments),
      Output: call.erased
        ? "Search results are erased when the task ends."
        : readable(call.result ?? "None."),
    }),
  };
}
