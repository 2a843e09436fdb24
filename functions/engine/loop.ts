import { BullpenError } from "../core/errors.ts";
import type { ModelReply } from "../models/model.ts";
import type { Reader } from "../store/store.ts";
import { askModel } from "./ask.ts";
import { hasOpenCalls, runNextCalls } from "./calls.ts";
import type { Outcome } from "./changes.ts";
import { endFailed, guardMessage, judgeAnswer, sendBackCutOff } from "./checks.ts";
import { writeBrief } from "./context.ts";
import { withStep } from "./journal.ts";
import { collectFinished } from "./link-calls.ts";
import { awaitTurn } from "./overtaking.ts";
import { limitReached } from "./paying.ts";
import { type Step, stepIdOf, taskRecords } from "./records.ts";
import type { Run } from "./run.ts";
import { settingOf, TURNS_SETTING } from "./usage.ts";
import { remaining } from "./work.ts";

/** Takes a task forward until it ends or parks. It starts as well from any stored state as from none. */
export async function advance(run: Run, reader: Reader): Promise<void> {
  if (run.journal.steps.length === 0) {
    await guardMessage(run);
    await takeFirstCall(run);
  }
  await collectFinished(run, reader);
  while (run.lease.held) {
    run.lease.signal.throwIfAborted();
    await run.makeRoom();
    const step = run.journal.steps.at(-1);
    const toolsAnswer = step?.calls[0]?.result?.answer;
    if (hasOpenCalls(step)) await runNextCalls(run, step);
    else if (toolsAnswer) await takeAnswer(run, toolsAnswer);
    else if (run.journal.work.outOfTurn === "must wait") await awaitTurn(run);
    else await takeTurn(run).catch((error) => stopAtLimit(run, error));
  }
}

/** The sender's call becomes a step as if the model had made it, so every limit and hook applies to it. */
async function takeFirstCall(run: Run): Promise<void> {
  const { firstCall, recipient } = run.task;
  // After a lasting handoff, the task goes to an agent that may not have the tool.
  if (!firstCall || run.journal.work.agent !== recipient) return;
  const { agent } = await run.toolbox(recipient);
  const brief = await run.withinTime(() => writeBrief(run, agent));
  addStepWithoutModel(run, { brief, calls: [{ id: "firstcall", ...firstCall }] });
}

/** A tool's answer becomes a step as if the model had written it, so every check and guardrail applies to it. */
function takeAnswer(run: Run, text: string): Promise<void> {
  addStepWithoutModel(run, { text });
  return judgeAnswer(run, mayMend(run));
}

function addStepWithoutModel(run: Run, content: Partial<Pick<Step, "brief" | "text" | "calls">>): void {
  const { steps, work } = run.journal;
  const times = { startedAt: run.now(), repliedAt: run.now(), retries: [], usage: {} };
  const blank = {
    id: stepIdOf(run.task.id, steps.length),
    agent: work.agent,
    model: "",
    text: "",
    calls: [],
  };
  run.journal = withStep(run.journal, { ...blank, ...times, ...content });
}

async function stopAtLimit(run: Run, error: unknown): Promise<void> {
  if (!(error instanceof BullpenError && error.code === "limit_reached")) throw error;
  await endFailed(run, { status: "failed", error: error.toJSON(), response: await latestFindings(run) });
}

async function takeTurn(run: Run): Promise<void> {
  const spent = spentLimit(run);
  if (spent) throw limitReached(spent);

  const wrapUpFor = lastTurnLimit(run);
  const { step, stop, madeCalls } = await askModel(run, wrapUpFor);
  run.journal = withStep(run.journal, step);
  if (wrapUpFor) throw limitReached(wrapUpFor, wrapUpFor === TURNS_SETTING ? "turn limit" : "limit");
  if (step.calls.length > 0) return;
  // Calls that were cut off did not run, and a shorter answer would leave them undone.
  if (stop === "cut_off" && step.text && !madeCalls && mayMend(run) && (await sendBackCutOff(run, step.text)))
    return;

  const failure = failureOf(step.text, stop);
  await (failure ? endFailed(run, failure) : judgeAnswer(run, mayMend(run)));
}

/** With no turn left to mend it in, an answer that a check dislikes is worth more than a failure. */
const mayMend = (run: Run) => !spentLimit(run) && !lastTurnLimit(run);

/** The setting behind a limit that leaves no room for another model call. */
function spentLimit({ task, journal }: Run): string | undefined {
  const left = remaining(task.allowance, journal.work);
  if (left.modelCalls < 1) return settingOf("modelCalls");
  const spent = (["tokens", "dollars", "seconds"] as const).find((meter) => left[meter] <= 0);
  return spent && settingOf(spent);
}

/** The setting behind a limit that makes the next model call the last. */
function lastTurnLimit({ task, journal: { work }, setup }: Run): string | null {
  if (work.limitHit) return work.limitHit;
  if (work.stepCount + 1 >= setup.limits.turns) return TURNS_SETTING;
  return remaining(task.allowance, work).modelCalls < 2 ? settingOf("modelCalls") : null;
}

function failureOf(text: string, stop: ModelReply["stop"]): Outcome | undefined {
  if (stop === "refused")
    return failed("model_refused", `The model declined: ${text || "its content filter stopped the reply."}`);
  if (stop === "cut_off") {
    return {
      ...failed("reply_cut_off", "The model's reply was cut off. Ask for less at once.", true),
      response: text || null,
    };
  }
  return text.trim() ? undefined : failed("empty_reply", "The model ended the task without an answer.", true);
}

function failed(code: string, message: string, retryable = false): Outcome {
  return { status: "failed", error: { code, message, retryable } };
}

/** The agent's last words, or else the latest answer of a task that it delegated. */
async function latestFindings({ journal, setup }: Run): Promise<string | null> {
  const own = journal.steps.at(-1)?.text;
  if (own) return own;
  for (const { id } of journal.work.children.toReversed()) {
    const answer = (await setup.platform.store.get(taskRecords, id))?.response;
    if (answer) return answer;
  }
  return journal.steps.findLast(({ text }) => text)?.text ?? null;
}
