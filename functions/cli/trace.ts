import { Command } from "commander";
import { BullpenError } from "../core/errors.ts";
import { firstWords } from "../core/text.ts";
import type { TaskView, TracedTask } from "../plugins/tasks/index.ts";
import type { ActionClient } from "./client.ts";
import { asOperator, remoteOption } from "./operator.ts";
import { printable } from "./terminal.ts";

const MAX_TEXT_SHOWN = 120;

export const traceCommand = new Command("trace")
  .description("show every model call and tool call of a task")
  .argument("[task_id]", "by default the latest task")
  .option("--json", "print the whole trace, with nothing shortened")
  .addOption(remoteOption())
  .action((taskId: string | undefined, options: { json?: boolean; remote?: boolean }) =>
    asOperator(options, async (call) => {
      const trace = await call<{ tasks: TracedTask[] }>("GetTrace", {
        task_id: taskId ?? (await latestTaskId(call)),
      });
      const tree = trace.tasks.slice(0, 1).flatMap((root) => taskLines(root, trace.tasks));
      console.log(options.json ? JSON.stringify(trace, null, 2) : printable(tree.join("\n")));
    }),
  );

async function latestTaskId(call: ActionClient): Promise<string> {
  const { tasks } = await call<{ tasks: TaskView[] }>("ListTasks");
  if (!tasks[0]?.task_id) throw new BullpenError("not_found", "There are no tasks yet.");
  return tasks[0].task_id;
}

function taskLines(task: TracedTask, all: readonly TracedTask[]): string[] {
  const { model_calls, dollars } = task.usage;
  const unshown = new Set(all.filter(({ parent_id }) => parent_id === task.task_id));
  const body = task.steps.flatMap((step) => [
    `${step.agent} on ${step.model || "no model"}: ${seconds(step.started_at, step.replied_at)}, ` +
      `${step.usage.input_tokens} tokens in, ${step.usage.output_tokens} out` +
      (step.retries.length ? `, after ${step.retries.map(({ code }) => code).join(", ")}` : ""),
    ...step.calls.flatMap((made) => {
      const child = [...unshown].find(({ task_id }) => task_id === made.task_id);
      if (child) unshown.delete(child);
      const outcome = child
        ? taskLines(child, all)
        : [oneLine(made.erased ? "(erased)" : (made.result ?? "(no result)"))];
      return indent([`${made.name} ${oneLine(made.arguments)}`, ...indent(outcome)]);
    }),
  ]);
  return [
    `${task.caller} → ${task.recipient}: ${oneLine(task.message)}`,
    ...indent(task.steps_expired ? ["(its steps have expired)"] : body),
    `${task.status} (${task.task_id}, ${model_calls} model calls, $${dollars}): ${oneLine(task.error?.message ?? task.response ?? "")}`,
  ];
}

const indent = (lines: readonly string[]) => lines.map((line) => `  ${line}`);

const seconds = (from: string, to: string) => `${((Date.parse(to) - Date.parse(from)) / 1000).toFixed(2)} s`;

const oneLine = (text: string) => firstWords(text, MAX_TEXT_SHOWN);
