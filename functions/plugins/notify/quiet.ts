// A task that no person started may end with nothing to report, and then sends no notice. The model only proposes
// that. Code overrules it if anything in the task's tree failed or changed.
import {
  isSourceReceipt,
  isUnsettled,
  loadSteps,
  type Reader,
  type Task,
  type TaskContext,
  taskRecords,
} from "../../lib.ts";

const INVITATION =
  "This task started by itself, and your answer is sent to the owner. If the message asks to be told only in " +
  "some case, and you checked and that is not the case, answer with just these words: Nothing to report.";

/** A delegated task answers to its sender, who needs to hear what it found. */
export function inviteSilence({ task }: TaskContext): string | undefined {
  return task.origin && task.parentId === null ? INVITATION : undefined;
}

/** The words must be the whole answer, since "Nothing to report on KO, but PEP fell" is news. */
export const saysNothing = ({ response }: Task) =>
  /^[\s"'`*_[]*nothing[ _]to[ _]report[\s"'`*_\].!]*$/i.test(response ?? "");

export async function hasNothingToReport(reader: Reader, task: Task): Promise<boolean> {
  return task.origin !== undefined && saysNothing(task) && wasUneventful(reader, task);
}

async function wasUneventful(reader: Reader, task: Task | undefined): Promise<boolean> {
  if (task?.status !== "completed") return false;
  const { receipts, children } = task.work;
  if (!receipts.every(isSourceReceipt) || children.some(isUnsettled)) return false;
  const calls = (await loadSteps(reader, task)).flatMap((step) => step.calls);
  // A model that sends a refused call again has mended it. If the last try failed, it has checked nothing.
  const lastCalls = new Map(calls.map((call) => [call.name, call]));
  if (
    calls.some(({ result }) => result?.hadEffect) ||
    lastCalls.values().some(({ result }) => result?.failed)
  )
    return false;
  const parts = children.map(async ({ id }) => wasUneventful(reader, await reader.get(taskRecords, id)));
  return (await Promise.all(parts)).every(Boolean);
}
