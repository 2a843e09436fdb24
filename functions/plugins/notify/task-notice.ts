// The notice of a task's end. Every part is bounded, so that a notice can never fail the commit of its cause.
import {
  type CommitContext,
  clip,
  firstWords,
  isFinished,
  isUnsettled,
  lines,
  MINUTE_MS,
  type Reader,
  type Task,
  taskRecords,
} from "../../lib.ts";
import { type TaskViews, withShortLists } from "../tasks/index.ts";
import { MAX_NTFY_LENGTH } from "./channels.ts";
import { outboxService } from "./outbox.ts";
import { hasNothingToReport } from "./quiet.ts";
import type { Notice } from "./records.ts";

const MAX_PROSE_LENGTH = 10_000;
const MAX_LISTED = 20;

/** Whoever sent a task that took a minute has probably stopped watching. */
export const isUnattended = (task: Task, now: number) =>
  task.origin !== undefined || now - task.createdAt >= MINUTE_MS;

export async function announceEnd(views: TaskViews, task: Task, { tx, use }: CommitContext): Promise<void> {
  const isNews = isUnattended(task, task.finishedAt ?? 0) || task.status === "failed";
  // Most tasks need no notice, and this finds that out without reading the store.
  if (!isNews && task.work.children.length === 0) return;
  const notice = async () => {
    if ((await isToldByParent(tx, task)) || (await hasNothingToReport(tx, task))) return undefined;
    const failedParts = (await failedPartsOf(tx, task)).slice(0, MAX_LISTED);
    if (!isNews && !failedParts.length) return undefined;
    return taskNotice(views, task, await views.scopeName(task, tx), failedParts);
  };
  await use(outboxService).announce(tx, task.owner, [{ event: "task.ended", key: task.id, notice }]);
}

/** What became of a delegated task reaches the owner through its parent, unless that has ended first. */
async function isToldByParent(reader: Reader, { parentId }: Task): Promise<boolean> {
  const parent = parentId ? await reader.get(taskRecords, parentId) : undefined;
  return parent !== undefined && !isFinished(parent);
}

/** The delegated tasks that failed, at any depth. One that ends after its parent has a notice of its own. */
async function failedPartsOf(reader: Reader, task: Task): Promise<Task[]> {
  const parts = await Promise.all(
    task.work.children.map(async ({ id, collected }) => {
      const child = await reader.get(taskRecords, id);
      const endedFirst = collected || (child?.finishedAt ?? Infinity) <= (task.finishedAt ?? 0);
      // A task may also collect the answer of one that an earlier task delegated.
      if (child?.parentId !== task.id || !endedFirst) return [];
      return [...(child.status === "failed" ? [child] : []), ...(await failedPartsOf(reader, child))];
    }),
  );
  return parts.flat();
}

/** The receipts come before the model's words, which a small screen cuts off and which prove nothing. */
function taskNotice(
  views: TaskViews,
  task: Task,
  scope: string | null,
  failedParts: readonly Task[],
): Notice {
  const { recipient, status, error, origin, work } = task;
  const summary = views.summary(task);
  const response = task.response && clip(task.response, MAX_PROSE_LENGTH);
  const text = lines(
    ...summary.slice(0, MAX_LISTED).map((line) => line.text),
    summary.length > MAX_LISTED && `And ${summary.length - MAX_LISTED} more.`,
    work.unverified.length > 0 && `Not verified: ${firstWords(work.unverified.join(", "), 200)}`,
    error?.message,
    ...new Set(
      failedParts.map((part) => `${part.recipient} failed: ${firstWords(part.error?.message ?? "", 300)}`),
    ),
    response,
  );
  const [failed] = failedParts;
  // A title that said only "completed" would hide that a delegated task failed.
  const outcome = failed && status !== "failed" ? `${status}, but ${failed.recipient} failed` : status;
  const added = views.addedFields(scope, work.receipts);
  const lists = Object.values(added).filter(Array.isArray);
  const onPhone = text.slice(0, MAX_NTFY_LENGTH);
  return {
    title: `${recipient} ${outcome}: ${origin?.name ?? firstWords(task.message)}`,
    text,
    data: {
      task_id: task.id,
      recipient,
      schedule: origin?.kind === "schedule" ? { schedule_id: origin.id, name: origin.name } : null,
      origin: origin ?? null,
      message: clip(task.message, MAX_PROSE_LENGTH),
      status,
      response,
      unverified: work.unverified,
      error,
      ...withShortLists(added, MAX_LISTED, MAX_PROSE_LENGTH),
      omitted: lists.reduce((sum, list) => sum + Math.max(0, list.length - MAX_LISTED), 0),
      unsettled: work.children.filter(isUnsettled).map(({ id }) => id),
      failed_parts: failedParts.map((part) => ({
        task_id: part.id,
        recipient: part.recipient,
        error: part.error,
      })),
    },
    covers: summary.flatMap((line) => (line.noticeKey && onPhone.includes(line.text) ? line.noticeKey : [])),
  };
}
