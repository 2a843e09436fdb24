// The checks on a task's message and on its model's answer. A check sends the answer back once with its
// reason, and then lets it pass. A guardrail or an output schema never lets a wrong answer pass.
import { BullpenError, describeIssues } from "../core/errors.ts";
import { jsonOrText } from "../core/json.ts";
import { lines } from "../core/text.ts";
import type { ToolSpec } from "../models/model.ts";
import type { Answer, AnswerCheck } from "./agent.ts";
import type { Outcome } from "./changes.ts";
import { evidenceOf } from "./evidence.ts";
import { withLatestStep, withWork } from "./journal.ts";
import type { Notices } from "./notices.ts";
import type { Step, Work } from "./records.ts";
import type { Run } from "./run.ts";

const MAX_CALL_LENGTH = 4000;
const MAX_BRACES = 20;

/** How often an answer that does not match the agent's output schema goes back. */
const OUTPUT_CHANCES = 2;

interface Objection {
  /** Each name sends an answer back only once in a task. */
  name: string;
  reason: string;
}

/** Ends the task with the answer of its latest step, or sends that back to the model if `mayMend`. */
export async function judgeAnswer(run: Run, mayMend: boolean): Promise<void> {
  const { agent, specs } = await run.toolbox(run.journal.work.agent);
  const { journal, setup, context } = run;
  const { sentBackBy } = journal.work;
  const answer = answerOf(run, journal.steps.at(-1)?.text ?? "");
  const { notices } = setup.team;
  const writtenCall = callSpelledOutIn(answer.text, specs);
  const textCall = callAsText(answer.text, writtenCall, specs, notices);
  const checks = [
    uncollectedTask(journal.work, notices),
    ...(agent.checks ?? []),
    ...setup.hooks.flatMap(({ name, checkAnswer }) => (checkAnswer ? { name, objection: checkAnswer } : [])),
  ];
  // A text that was meant as a call meets no other check, since a model that is also told to mend its words writes them again.
  const objections = mayMend && textCall && !sentBackBy.includes(textCall.name) ? [textCall] : [];
  for (const check of mayMend && objections.length === 0
    ? checks.filter(({ name }) => !sentBackBy.includes(name))
    : []) {
    const soFar = [...sentBackBy, ...objections.map(({ name }) => name)];
    const reason = await run.withinTime(() => check.objection({ ...answer, sentBackBy: soFar }, context));
    if (reason) objections.push({ name: check.name, reason });
  }

  const parsed = agent.output?.safeParse(jsonOrText(answer.text.trim().replace(/^```\w*\s*|\s*```$/g, "")));
  const problems = parsed?.error && describeIssues(parsed.error);
  const attempt = Math.min(
    OUTPUT_CHANCES,
    sentBackBy.filter((name) => name.startsWith("output ")).length + 1,
  );
  const wrongOutput = problems
    ? { name: `output ${attempt}`, reason: notices.wrongOutput(problems) }
    : undefined;
  const withheld = await guardrailAgainst(run, answer);
  const isFinal = (one?: Objection) => one && (!mayMend || sentBackBy.includes(one.name));
  if (withheld && isFinal(withheld)) return run.end(withheldOutcome(withheld));
  if (isFinal(wrongOutput)) {
    const message = `The answer does not match the output schema of ${agent.name}: ${problems}.`;
    return run.end({ status: "failed", error: { code: "bad_output", message, retryable: true } });
  }
  objections.push(...[withheld, wrongOutput].filter((one) => one !== undefined));
  if (objections.length === 0)
    return run.end({ status: "completed", response: answer.text, output: parsed?.data });
  return sendBack(run, objections, writtenCall);
}

function sendBack(
  run: Run,
  objections: readonly Objection[],
  writtenCall?: Step["writtenCall"],
): Promise<void> {
  const objection = objections.map(({ reason }) => reason).join(" ");
  const objected = withLatestStep(run.journal, { objection, writtenCall });
  const sentBackBy = [...run.journal.work.sentBackBy, ...objections.map(({ name }) => name)];
  return run.commit(() => withWork(objected, { sentBackBy }));
}

/**
 * An answer that ran out of room goes back once, since a task that fails now may already have had its effect. If it
 * was a call written as text, asking for fewer words would get an invented result in its place.
 */
export async function sendBackCutOff(run: Run, text: string): Promise<boolean> {
  const { agent, specs } = await run.toolbox(run.journal.work.agent);
  const { notices } = run.setup.team;
  const writtenCall = callSpelledOutIn(text, specs);
  const textCall = callAsText(text, writtenCall, specs, notices);
  const objection = textCall ?? { name: "cut off", reason: notices.cutOff() };
  if (agent.output || run.journal.work.sentBackBy.includes(objection.name)) return false;
  await sendBack(run, [objection], writtenCall);
  return true;
}

/** Throws if a guardrail objects to the task's message, or to the instructions that came with it. */
export async function guardMessage(run: Run): Promise<void> {
  const message = lines(run.task.message, run.task.additionalInstructions);
  for (const { guardMessage } of run.setup.hooks) {
    const reason = guardMessage && (await run.withinTime(() => guardMessage(message, run.context)));
    if (reason) throw new BullpenError("message_refused", reason);
  }
}

/** Ends a task that has failed. What its model had written by then is kept, unless a guardrail objects to it. */
export async function endFailed(run: Run, outcome: Outcome): Promise<void> {
  const withheld = outcome.response && (await guardrailAgainst(run, answerOf(run, outcome.response)));
  return run.end(withheld ? { ...outcome, response: null } : outcome);
}

function answerOf(run: Run, text: string): Answer {
  const toolsCalled = run.journal.steps.flatMap(({ calls }) => calls.map(({ name }) => name));
  const { agent, receipts, sentBackBy } = run.journal.work;
  return { agent, text, toolsCalled, receipts, sentBackBy, evidence: () => evidenceOf(run) };
}

async function guardrailAgainst(run: Run, answer: Answer): Promise<Objection | undefined> {
  for (const { name, guardAnswer } of run.setup.hooks) {
    const reason = guardAnswer && (await run.withinTime(() => guardAnswer(answer, run.context)));
    if (reason) return { name: `guardrail ${name}`, reason };
  }
  return undefined;
}

function withheldOutcome({ reason }: Objection): Outcome {
  return {
    status: "failed",
    error: { code: "answer_withheld", message: `The answer was withheld. ${reason}`, retryable: false },
  };
}

/** It is named for the tool, so that a slip with one does not use up the chance of the next. */
function callAsText(
  text: string,
  spelledOut: Step["writtenCall"],
  specs: readonly ToolSpec[],
  notices: Notices,
): Objection | undefined {
  const written = spelledOut ?? specs.find((spec) => writesCall(text, spec));
  const hasMarkup = specs.length > 0 && /<\/?(tool_call|tools|function)\b/.test(text);
  if (!written && !hasMarkup) return undefined;
  return { name: `${written?.name ?? "call"} as text`, reason: notices.callAsText(written?.name) };
}

/** The first call in a text that is whole enough to be read. It is never run: a text may be quoting a page. */
function callSpelledOutIn(text: string, specs: readonly ToolSpec[]): Step["writtenCall"] {
  const start = /\{\s*"name"\s*:/.exec(text)?.index;
  if (start === undefined) return undefined;
  const rest = text.slice(start, start + MAX_CALL_LENGTH);
  const ends = [...rest.matchAll(/\}/g)].slice(0, MAX_BRACES);
  const found = ends
    .map(({ index }) => jsonOrText(rest.slice(0, index + 1)))
    .find((one) => typeof one === "object");
  const { name, arguments: given, parameters, ...flat } = (found ?? {}) as Record<string, unknown>;
  const spec = specs.find((one) => one.name === name);
  return spec && { name: spec.name, arguments: JSON.stringify(given ?? parameters ?? flat) };
}

/** A tool's name with arguments after it, or its arguments alone as JSON. Merely naming a tool is no call. */
function writesCall(text: string, { name, parameters }: ToolSpec): boolean {
  const required = (parameters.required ?? []) as string[];
  if (required.length > 1 && required.every((argument) => text.includes(`"${argument}":`))) return true;
  if (!text.includes(name)) return false;
  if (required.some((argument) => text.startsWith(`${name} ${argument}`))) return true;
  const asJson = String.raw`"(name|tool|function|action)"\s*:\s*"${name}"`;
  return new RegExp(String.raw`${asJson}|\b${name}(\(|[\s:\x60*]*(json\s*)?\{\s*["}])`).test(text);
}

/** Work may go on in the background, but then the answer has to say so. */
function uncollectedTask({ children }: Work, notices: Notices): AnswerCheck {
  return {
    name: "uncollected task",
    objection({ text }) {
      const words = text.toLowerCase();
      const isMentioned = ({ id, recipient }: Work["children"][number]) =>
        [id, recipient.toLowerCase(), "background", "under way", "underway"].some((sign) =>
          words.includes(sign),
        );
      const forgotten = children.find((child) => !child.collected && !isMentioned(child));
      return forgotten && notices.uncollected(forgotten.recipient, forgotten.id);
    },
  };
}
