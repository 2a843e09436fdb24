// A message that `overtakes` starts while the earlier ones on its thread only wait, so that a user can ask about
// them or stop them. Until its turn it may read, answer and cancel. Anything else is put off until its model has
// seen how they ended, so a thread's changes stay in order, and none is made in ignorance of an earlier one.
import { firstWords } from "../core/text.ts";
import type { Reader } from "../store/store.ts";
import { type Journal, withResult, withWork } from "./journal.ts";
import { type Task, type Thread, taskRecords, threadIdOf, threadRecords } from "./records.ts";
import type { Run } from "./run.ts";

const MAX_QUOTE_LENGTH = 300;

/** The thread's unfinished tasks in order, up to the one named. */
async function queuedOn(reader: Reader, thread: Thread | undefined, beforeId?: string): Promise<Task[]> {
  const ids = thread?.queue.map(({ taskId }) => taskId) ?? [];
  const wanted = beforeId ? ids.slice(0, Math.max(0, ids.indexOf(beforeId))) : ids;
  const tasks = await Promise.all(wanted.map((id) => reader.get(taskRecords, id)));
  return tasks.filter((task) => task !== undefined);
}

/** Names what is still at work in the chat: earlier messages, and what answered ones left in the background. */
export async function unfinishedWork({ setup: { platform, team }, task }: Run): Promise<string> {
  const { store } = platform;
  const { chart, notices } = team;
  const earlier = await queuedOn(store, await store.get(threadRecords, task.threadId), task.id);
  const delegated = await Promise.all(
    chart.linked(chart.entry, "message").map(async ({ name }) => {
      const threadId = threadIdOf({ ...task, caller: chart.entry.name, recipient: name });
      return queuedOn(store, await store.get(threadRecords, threadId));
    }),
  );
  const inBackground = delegated.flat().filter(({ parentId }) => !earlier.some(({ id }) => id === parentId));
  // A brief counts as evidence, so it quotes the user and never an agent.
  const listed = [...earlier, ...inBackground]
    .filter(({ scope }) => scope === task.scope)
    .map(({ id, parentId, message, recipient, work }) =>
      parentId === null
        ? { task_id: id, message: firstWords(message, MAX_QUOTE_LENGTH), progress: work.progress }
        : { task_id: id, recipient },
    );
  return listed.length ? notices.unfinishedWork(JSON.stringify(listed), delegated.length > 0) : "";
}

/** Answers a call that has to wait for the task's turn. The model reads that answer once the turn has come. */
export function withCallPutOff(run: Run, position: number): Journal {
  const result = { text: run.setup.team.notices.putOff(), failed: true, finishedAt: run.now() };
  return withWork(withResult(run.journal, position, result), { outOfTurn: "must wait" });
}

/** Parks the task until the earlier ones have ended. If they have already, it catches up on their outcomes. */
export function awaitTurn(run: Run): Promise<void> {
  return run.commit(async (changes, task) => {
    const thread = await changes.tx.get(threadRecords, task.threadId);
    const earlier = await queuedOn(changes.tx, thread, task.id);
    if (earlier.length) await changes.park(task, earlier);
    const history = thread?.exchanges.filter(({ scope }) => scope === task.scope) ?? [];
    const progress = earlier.length ? "Waiting for an earlier message to end" : null;
    return withWork({ ...run.journal, history }, { outOfTurn: undefined, progress });
  });
}
