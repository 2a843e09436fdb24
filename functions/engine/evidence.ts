// What counts as evidence for a task's claims. Nothing that a model wrote does, or two agents could confirm
// each other's inventions. A claim passes from task to task only if it was checked where it first appeared.
import type { CheckedClaims, Evidence } from "./claim-check.ts";
import type { Hooks } from "./hooks.ts";
import { type Journal, withWork } from "./journal.ts";
import type { Call, Exchange, Task } from "./records.ts";
import type { EngineSetup, Team } from "./setup.ts";
import { isSourceReceipt } from "./tool.ts";
import { effectsText } from "./work.ts";

const MAX_CLAIMS = 200;
const MAX_CLAIM_LENGTH = 500;
/** A shorter argument is a symbol or an amount, which a tool may well confirm. */
const MIN_PROSE_LENGTH = 12;
const NUMBERS = /\d+(?:[.,]\d+)*/g;
const JSON_STRINGS = /"(?:[^"\\]|\\.)*"/g;

/** A task as far as it has got. */
interface Progress {
  readonly setup: EngineSetup;
  readonly task: Task;
  readonly journal: Journal;
}

/** Asks the plug-ins which of a text's claims the evidence backs. */
export function checkClaims(
  hooks: readonly Hooks[],
  text: string,
  evidence: () => readonly Evidence[],
): CheckedClaims {
  const checked = hooks.flatMap((one) => one.checkClaims?.(text, evidence) ?? []);
  const bounded = (claims: string[]) =>
    [...new Set(claims)].slice(0, MAX_CLAIMS).map((one) => one.slice(0, MAX_CLAIM_LENGTH));
  return {
    verified: bounded(checked.flatMap(({ verified }) => verified)),
    unverified: bounded(checked.flatMap(({ unverified }) => unverified)),
  };
}

/** The answer's own claims replace those that other tasks handed over. */
export function withCheckedAnswer(run: Progress, answer: string): Journal {
  return withWork(
    run.journal,
    checkClaims(run.setup.hooks, answer, () => evidenceOf(run)),
  );
}

/** What later tasks on the thread may rely on, beside the receipts. */
export function lastingEvidence(hooks: readonly Hooks[], { parentId, message, work }: Task): string[] {
  try {
    const fromUser =
      parentId === null && checkClaims(hooks, message, () => [{ from: "user", text: message }]);
    return [...(fromUser ? fromUser.verified : []), ...work.verified];
  } catch {
    // A task must be able to end, or its thread would be blocked for good.
    return work.verified;
  }
}

const gathered = new WeakMap<Journal, readonly Evidence[]>();

/** It is the same list until the journal changes, so that a check can keep what it has read from it. */
export function evidenceOf(run: Progress): readonly Evidence[] {
  const evidence = gathered.get(run.journal) ?? gatherEvidence(run);
  gathered.set(run.journal, evidence);
  return evidence;
}

/** Oldest first, so that a result comes after whatever the model made its call from. */
function gatherEvidence({ setup, task, journal: { steps, work, history } }: Progress): Evidence[] {
  const sentByAgent = task.parentId !== null;
  const agentProse = (sentByAgent && task.additionalInstructions) || "";
  const sources = work.receipts.filter(isSourceReceipt).map(({ id }) => id);
  const evidence: Evidence[] = [
    { from: "instructions", text: instructionsTo(work.agent, setup.team) },
    ...history.flatMap(earlierEvidence),
    { from: "user", text: sentByAgent ? "" : task.message },
    ...work.verified.map((text) => ({ from: "verified" as const, text })),
    ...work.unverified.map((text) => ({ from: "unverified" as const, text })),
    { from: "receipt", text: withoutProse(effectsText(work.receipts)) },
    { from: "receipt", text: sources.length ? JSON.stringify({ sources }) : "" },
    ...steps.flatMap(({ brief = "", calls }) => [
      { from: "brief" as const, text: brief.replace(agentProse, "") },
      ...calls.flatMap(toolEvidence),
    ]),
  ];
  return evidence.filter(({ text }) => text);
}

/** A builder wrote these, and they may state a fee, a limit or a link. */
function instructionsTo(name: string, { chart, sharedInstructions }: Team): string {
  const agent = chart.find(name);
  const descriptions = agent?.tools.map((tool) => ("description" in tool ? tool.description : "")) ?? [];
  return [agent?.instructions, sharedInstructions, ...descriptions].join("\n");
}

function earlierEvidence({ evidence, receipts }: Exchange): Evidence[] {
  return [
    { from: "receipt", text: withoutProse(receipts), isEarlier: true },
    ...evidence.split("\n").map((text) => ({ from: "verified" as const, text, isEarlier: true })),
  ];
}

/** A receipt's prose, such as a rationale, may be a model's. Its bare amounts, times and names are the tool's. */
function withoutProse(receipts = ""): string {
  const mayClaim = (text: string) => text.includes("://") || (/\d/.test(text) && /[\s$€£%]/.test(text));
  return receipts.replace(JSON_STRINGS, (text) => (mayClaim(text) ? '""' : text));
}

/** A tool's result, without any figure or link in prose of the model's that it merely repeats. */
function toolEvidence({ name, result, taskId, arguments: given }: Call): Evidence[] {
  if (!result || result.hearsay || taskId) return [];
  const strings = given.match(JSON_STRINGS)?.map((quoted) => quoted.slice(1, -1)) ?? [];
  const prose = strings.filter((text) => text.length >= MIN_PROSE_LENGTH && /\d|:\/\//.test(text));
  const unechoed = prose.reduce((rest, echoed) => rest.replaceAll(echoed, " "), result.text);
  // A refusal may quote any part of the arguments.
  const numbers = new Set(result.failed ? given.match(NUMBERS) : []);
  const text = numbers.size
    ? unechoed.replace(NUMBERS, (number) => (numbers.has(number) ? " " : number))
    : unechoed;
  return [{ from: "tool", text, call: { name, arguments: given } }];
}
