// What counts as evidence for a task's claims. Nothing that a model wrote does, or two agents could confirm
// each other's inventions. A claim passes from task to task only if it was checked where it first appeared.
import type { CheckedClaims } from "./claim-check.ts";
import type { Hooks } from "./hooks.ts";
import { type Journal, withWork } from "./journal.ts";
import type { Call, Task } from "./records.ts";
import { isSourceReceipt, type Receipt } from "./tool.ts";

const MAX_CLAIMS = 200;
const MAX_CLAIM_LENGTH = 500;
/** A shorter argument is a symbol or an amount, which a tool may well confirm. */
const MIN_PROSE_LENGTH = 12;

/** Asks the plug-ins which of a text's claims the evidence backs. */
export function checkClaims(hooks: readonly Hooks[], text: string, evidence: () => string[]): CheckedClaims {
  const checked = hooks.flatMap((one) => one.checkClaims?.(text, evidence) ?? []);
  const bounded = (claims: string[]) =>
    claims.slice(0, MAX_CLAIMS).map((one) => one.slice(0, MAX_CLAIM_LENGTH));
  return {
    verified: bounded(checked.flatMap(({ verified }) => verified)),
    unverified: bounded(checked.flatMap(({ unverified }) => unverified)),
  };
}

/** What a task's children left unverified stays so, beside the answer's own. */
export function withCheckedAnswer(
  hooks: readonly Hooks[],
  task: Task,
  journal: Journal,
  answer: string,
): Journal {
  const { verified, unverified } = checkClaims(hooks, answer, () => evidenceOf(task, journal));
  const inherited = journal.work.unverified.filter((claim) => !verified.includes(claim));
  return withWork(journal, {
    verified,
    unverified: [...new Set([...unverified, ...inherited])].slice(0, MAX_CLAIMS),
  });
}

/** What later tasks on the thread may rely on. */
export function lastingEvidence(hooks: readonly Hooks[], { parentId, message, work }: Task): string {
  const fromUser = parentId === null ? checkClaims(hooks, message, () => [message]).verified : [];
  return [...work.receipts.flatMap(amountsOf), ...work.verified, ...fromUser].join(" ; ");
}

export function evidenceOf(task: Task, { steps, work, history }: Journal): string[] {
  const sentByAgent = task.parentId !== null;
  const agentProse = (sentByAgent && task.additionalInstructions) || "";
  const sources = work.receipts.filter(isSourceReceipt).map(({ id }) => id);
  return [
    [...sources, ...work.receipts.flatMap(amountsOf), ...work.verified].join(" ; "),
    sentByAgent ? "" : task.message,
    ...steps
      .toReversed()
      .flatMap((step) => [...step.calls.map(toolEvidence), step.brief?.replace(agentProse, "") ?? ""]),
    ...history.map(({ evidence }) => evidence),
  ];
}

/** A receipt's prose, such as a rationale, may be a model's. Its bare amounts are the tool's. */
function amountsOf({ data }: Receipt): string[] {
  return Object.values(data)
    .map(String)
    .filter((value) => /^-?[\d.]+$/.test(value));
}

/** A tool's result, without any prose of the model's that it merely repeats. */
function toolEvidence({ result, taskId, arguments: given }: Call): string {
  if (!result || result.hearsay || taskId) return "";
  const strings = given.match(/"(?:[^"\\]|\\.)*"/g)?.map((quoted) => quoted.slice(1, -1)) ?? [];
  const prose = strings.filter((text) => text.length >= MIN_PROSE_LENGTH);
  return prose.reduce((text, echoed) => text.replaceAll(echoed, " "), result.text);
}
