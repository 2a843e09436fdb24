import { createInterface } from "node:readline";
import { styleText } from "node:util";
import { Command } from "commander";
import type { TaskView } from "../plugins/tasks/index.ts";
import type { ActionClient } from "./client.ts";
import { describeTask, followTask } from "./follow.ts";
import { asOperator, remoteOption } from "./operator.ts";

interface ChatOptions {
  to?: string;
  conversation: string;
  json?: boolean;
  remote?: boolean;
}

export const chatCommand = new Command("chat")
  .description("talk to the agency in the terminal, and watch its agents work")
  .argument("[message...]", "send this and exit; without it, each line of input is a message")
  .option("--to <agent>", "go straight to this agent")
  .option("--conversation <name>", "the conversation to go on with", "terminal")
  .option("--json", "print each task as one line of JSON")
  .addOption(remoteOption())
  .action((words: string[], options: ChatOptions) =>
    asOperator({ ...options, runsTasks: true }, async (call) => {
      for await (const message of words.length ? [words.join(" ")] : typedMessages()) {
        const { task, summary } = await exchange(call, message, options);
        console.log(
          options.json ? JSON.stringify(task) : `${task.recipient}: ${describeTask(task, summary)}`,
        );
        process.exitCode = task.status === "completed" ? 0 : 1;
      }
    }),
  );

async function* typedMessages(): AsyncGenerator<string> {
  const prompt = () => process.stdin.isTTY && process.stderr.write("\nYou: ");
  if (process.stdin.isTTY) console.error("Ctrl-C stops a running task, and Ctrl-D leaves.");
  prompt();
  for await (const line of createInterface({ input: process.stdin })) {
    if (line.trim()) yield line;
    prompt();
  }
}

async function exchange(call: ActionClient, message: string, { to, conversation, remote }: ChatOptions) {
  const request = { message, conversation_id: conversation, wait_seconds: 0 };
  const sent = await (to
    ? call<TaskView>("SendMessage", { ...request, recipient: to })
    : call<TaskView>("Chat", request));
  const show = (line: string) => console.error(styleText("dim", `  ${line}`, { stream: process.stderr }));
  const cancel = () => call("CancelTask", { task_id: sent.task_id }).catch((error) => show(error.message));
  process.on("SIGINT", cancel);
  try {
    show(`task ${sent.task_id}`);
    return await followTask(call, sent, show, remote ? 2 : 0.5);
  } finally {
    process.off("SIGINT", cancel);
  }
}
