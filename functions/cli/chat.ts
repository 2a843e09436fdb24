import { createInterface } from "node:readline";
import { styleText } from "node:util";
import { Command } from "commander";
import type { TaskView } from "../plugins/tasks/index.ts";
import type { ActionClient } from "./client.ts";
import { describeTask, followTask } from "./follow.ts";
import { asOperator, remoteOption } from "./operator.ts";
import { printable } from "./terminal.ts";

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
        const task = await exchange(call, message, options);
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

async function exchange(call: ActionClient, message: string, { to, conversation, json }: ChatOptions) {
  const request = { message, conversation_id: conversation, wait_seconds: 0 };
  const sent = await (to
    ? call<TaskView>("SendMessage", { ...request, recipient: to })
    : call<TaskView>("Chat", request));
  const show = (line: string) => console.error(styleText("dim", `  ${line}`, { stream: process.stderr }));
  const cancel = () => call("CancelTask", { task_id: sent.task_id }).catch((error) => show(error.message));
  process.on("SIGINT", cancel);
  try {
    show(`task ${sent.task_id}`);
    const answer = answerPrinter(sent.recipient);
    const { task, summary } = await followTask(call, sent.task_id, {
      onCall: show,
      onText: json ? undefined : answer.add,
    });
    if (json) console.log(JSON.stringify(task));
    else answer.finish(describeTask(task, summary));
    return task;
  } finally {
    process.off("SIGINT", cancel);
  }
}

/** Prints an answer as it comes. A terminal cannot take words back, so it marks those that were replaced. */
export function answerPrinter(speaker: string) {
  let received = "";
  let printed = "";
  const print = (whole: string) => {
    const goesOn = printed !== "" && whole.startsWith(printed);
    const start = `${printed && " [withdrawn]\n"}${speaker}: `;
    process.stdout.write(goesOn ? whole.slice(printed.length) : start + whole);
    printed = whole;
  };
  return {
    add(text: string, offset: number) {
      received = received.slice(0, offset) + text;
      const whole = printable(received).trim();
      // After a dropped connection the same words come again.
      if (!printed.startsWith(whole)) print(whole);
    },
    finish(whole: string) {
      print(whole.trim());
      process.stdout.write("\n");
    },
  };
}
