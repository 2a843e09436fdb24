import { BullpenError } from "../core/errors.ts";
import type { Reader } from "../store/store.ts";
import { checkClaims, evidenceOf } from "./evidence.ts";
import { type Journal, withCall, withResult, withWork } from "./journal.ts";
import { isUncertain } from "./lease.ts";
import { type LinkTool, resultOf } from "./links.ts";
import { isFinished, type Task, taskRecords } from "./records.ts";
import type { Run } from "./run.ts";
import type { AnyTool, ReadyCall } from "./toolbox.ts";
import { type Allowance, mapAllowance } from "./usage.ts";
import { remaining, withCollected } from "./work.ts";

export type LinkCall = ReadyCall<LinkTool>;

/** Runs link calls in the commit that stores their step, and parks the task if any of them waits. */
export function commitLinks(run: Run, calls: readonly LinkCall[]): Promise<void> {
  const starts = calls.flatMap(({ tool, input }) => tool.starts?.(input) ?? []);
  const share = shareForEachChild(run, starts);
  const waitsForNothingElse = starts.join() === "awaited";
  const verifiedClaimsIn = (text: string) =>
    checkClaims(run.setup.hooks, text, () => evidenceOf(run)).verified;
  const wasShown = (text: string) =>
    run.journal.steps.some((step) => step.calls.some(({ result }) => result?.text.includes(text)));
  return run.commit(async (changes, task) => {
    let { journal } = run;
    const waiting: { call: LinkCall; subject: Task }[] = [];
    for (const call of calls) {
      const { position, tool, input, key } = call;
      try {
        const { work, subject, text } = await tool.link(input, {
          changes,
          task,
          work: journal.work,
          key,
          share,
          waitsForNothingElse,
          wasShown,
          verifiedClaimsIn,
        });
        journal = withCall({ ...journal, work }, position, { startedAt: changes.now, taskId: subject?.id });
        if (text !== undefined) journal = withResult(journal, position, { text, finishedAt: changes.now });
        else if (subject) waiting.push({ call, subject });
      } catch (error) {
        if (!(error instanceof BullpenError) || isUncertain(error)) throw error;
        journal = withResult(journal, position, run.failure(error));
      }
    }
    // Judged only now, because a later call may have cancelled what an earlier one waits for.
    const unfinished = new Set<Task>();
    for (const { call, subject } of waiting) {
      if (isFinished(subject)) journal = withAnswer(run, journal, call.position, call.tool, subject);
      else unfinished.add(subject);
    }
    if (unfinished.size === 0) return journal;
    await changes.park(task, [...unfinished]);
    const names = new Set([...unfinished].map(({ recipient }) => recipient));
    return withWork(journal, { progress: `Waiting for ${[...names].join(" and ")}` });
  });
}

/** Answers the calls that a woken task was parked on. A finished task never changes, so they can wait for the next commit. */
export async function collectFinished(run: Run, reader: Reader): Promise<void> {
  const step = run.journal.steps.at(-1);
  if (!step) return;
  for (const [position, { result, taskId, name }] of step.calls.entries()) {
    const subject = !result && taskId && (await reader.get(taskRecords, taskId));
    if (!subject) continue;
    const tool = (await run.toolbox(step.agent)).tools.get(name);
    run.journal = withAnswer(run, run.journal, position, tool, subject);
  }
}

function withAnswer(
  { setup }: Run,
  journal: Journal,
  position: number,
  tool: AnyTool | undefined,
  subject: Task,
): Journal {
  const text = resultOf(subject, setup.team.notices, tool && "link" in tool && tool.answersPlainly);
  const startedAt = journal.steps.at(-1)?.calls[position]?.startedAt ?? 0;
  const result = {
    text,
    failed: subject.status === "failed",
    finishedAt: Math.max(startedAt, subject.finishedAt ?? 0),
  };
  return withResult({ ...journal, work: withCollected(journal.work, subject) }, position, result);
}

/** New children split what is left evenly, and a caller that goes on working keeps one share. */
function shareForEachChild(run: Run, starts: readonly ("awaited" | "background")[]): Allowance {
  const shares = Math.max(1, starts.length + (starts.includes("background") ? 1 : 0));
  const left = remaining(run.task.allowance, run.journal.work);
  return mapAllowance((meter) => left[meter] / shares);
}
