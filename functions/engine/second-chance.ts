// An answer that is plainly not what the model meant goes back to it once, with the reason.
import { jsonOrText } from "../core/text.ts";
import type { ToolSpec } from "../models/model.ts";
import type { AnswerCheck } from "./agent.ts";
import { evidenceOf } from "./evidence.ts";
import { type Journal, withLatestStep, withWork } from "./journal.ts";
import type { Notices } from "./notices.ts";
import type { Step, Work } from "./records.ts";
import type { Run } from "./run.ts";
import type { Toolbox } from "./toolbox.ts";

const MAX_CALL_LENGTH = 4000;
const MAX_BRACES = 20;

/** The journal with an objection to its latest answer, or nothing if that answer stands. */
export async function objectTo(run: Run, { agent, specs }: Toolbox): Promise<Journal | undefined> {
  const { journal, setup, context } = run;
  const { steps, work } = journal;
  const answer = {
    agent: agent.name,
    text: steps.at(-1)?.text ?? "",
    toolsCalled: steps.flatMap(({ calls }) => calls.map(({ name }) => name)),
    receipts: work.receipts,
    evidence: () => evidenceOf(run.task, journal),
  };
  const checks = [
    callAsText(specs, setup.team.notices),
    uncollectedTask(work, setup.team.notices),
    ...(agent.checks ?? []),
    ...setup.hooks.flatMap(({ name, checkAnswer }) => (checkAnswer ? { name, objection: checkAnswer } : [])),
  ];
  const objections: { name: string; reason: string }[] = [];
  for (const check of checks.filter(({ name }) => !work.sentBackBy.includes(name))) {
    const reason = await run.withinTime(() => check.objection(answer, context));
    if (reason) objections.push({ name: check.name, reason });
  }
  if (objections.length === 0) return undefined;
  const objection = objections.map(({ reason }) => reason).join(" ");
  return withWork(withLatestStep(journal, { objection, writtenCall: callSpelledOutIn(answer.text, specs) }), {
    sentBackBy: [...work.sentBackBy, ...objections.map(({ name }) => name)],
  });
}

function callAsText(specs: readonly ToolSpec[], notices: Notices): AnswerCheck {
  return {
    name: "call as text",
    objection({ text }) {
      const written = callSpelledOutIn(text, specs) ?? specs.find((spec) => writesCall(text, spec));
      const hasMarkup = specs.length > 0 && /<\/?(tool_call|tools|function)\b/.test(text);
      return written || hasMarkup ? notices.callAsText(written?.name) : undefined;
    },
  };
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
