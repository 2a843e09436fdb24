// What a watcher sees of a task before it ends. Words reach watchers in the same process at once. For those in
// other processes, the text so far is stored about once a second, and only while a model is still writing.
import { EventEmitter } from "node:events";
import { z } from "zod";
import { HOUR_MS } from "../core/clock.ts";
import { defineService, type Platform } from "../platform.ts";
import { defineCollection } from "../store/collection.ts";
import type { Store, Transaction } from "../store/store.ts";
import { isFinished, type Task, taskRecords } from "./records.ts";

/** An answer that is complete within the first delay is never stored in part. */
const FIRST_SAVE_MS = 200;
const SAVE_EVERY_MS = 1000;
const MAX_SAVED_LENGTH = 200_000;

export type TaskEvent =
  | { type: "progress"; status: Task["status"]; progress: string | null }
  /** The text belongs at `offset` in the answer. An offset of 0 starts the answer again. */
  | { type: "text"; text: string; offset: number };

const partialSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** The task's epoch, which is higher for each later attempt at an answer. */
  attempt: z.number(),
  text: z.string(),
  expiresAt: z.number(),
});
type PartialAnswer = z.infer<typeof partialSchema>;

const partialAnswers = defineCollection({
  name: "partialAnswers",
  version: 1,
  schema: partialSchema,
  indexes: { owner: ({ owner }) => [owner] },
  expiresAt: ({ expiresAt }) => expiresAt,
});

export class LiveWords {
  readonly #platform: Platform;
  readonly #underWay = new Map<string, PartialAnswer>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  constructor(platform: Platform) {
    this.#platform = platform;
  }

  /** For one attempt of a model. A delegated task's words are not stored, since callers watch the task above it. */
  begin({ id, owner, parentId }: Task, attempt: number): { add(delta: string): void; end(): void } {
    const { clock, store, log } = this.#platform;
    const partial = { id, owner, attempt, text: "", expiresAt: clock.now() + HOUR_MS };
    let cancelSave: (() => void) | undefined;
    let saving: Promise<void> | undefined;
    const inTurn = (write: (tx: Transaction) => Promise<void> | void) => {
      saving = Promise.resolve(saving)
        .then(() => store.transact(write, { lock: `words ${id}` }))
        .catch((err) => log.warn({ err, taskId: id }, "a partial answer was not stored"));
    };
    const save = () => {
      cancelSave = undefined;
      // A task that was cancelled may have been erased with its owner's data.
      inTurn(async (tx) => {
        if ((await tx.get(taskRecords, id))?.finishedAt === null) tx.put(partialAnswers, { ...partial });
      });
    };
    return {
      add: (delta) => {
        partial.text += delta;
        this.#underWay.set(id, partial);
        this.#events.emit(id, partial);
        if (parentId === null && partial.text.length <= MAX_SAVED_LENGTH)
          cancelSave ??= clock.after(saving ? SAVE_EVERY_MS : FIRST_SAVE_MS, save);
      },
      end: () => {
        cancelSave?.();
        this.#underWay.delete(id);
        if (saving) inTurn((tx) => tx.delete(partialAnswers, id));
      },
    };
  }

  /** Starts with the text so far, so a watcher that was dropped can come back. */
  follow(taskId: string, onEvent: (event: TaskEvent) => void): () => void {
    let sent = { attempt: -1, length: 0 };
    const report = (partial: PartialAnswer | undefined) => {
      if (!partial || partial.attempt < sent.attempt) return;
      const offset = partial.attempt === sent.attempt ? sent.length : 0;
      if (partial.text.length <= offset) return;
      sent = { attempt: partial.attempt, length: partial.text.length };
      onEvent({ type: "text", text: partial.text.slice(offset), offset });
    };
    report(this.#underWay.get(taskId));
    this.#events.on(taskId, report);
    const stopWatching = this.#platform.store.watch(partialAnswers, taskId, report, ignore);
    return () => {
      this.#events.off(taskId, report);
      stopWatching();
    };
  }
}

export const liveWords = defineService({
  create: (platform) => new LiveWords(platform),
  collections: [partialAnswers],
});

/** The wait for the task's end reports a store that fails. */
const ignore = () => {};

/** Reports the progress of the task, or of whichever task under it is at work. */
export function followProgress(
  store: Store,
  taskId: string,
  onEvent: (event: TaskEvent) => void,
): () => void {
  const latest = new Map<string, Task | undefined>();
  const stops: (() => void)[] = [];
  let reported = "";
  const progressOf = (id: string): string | null => {
    const task = latest.get(id);
    return task && !isFinished(task)
      ? (task.waitingFor.map(progressOf).find(Boolean) ?? task.work.progress)
      : null;
  };
  const onTask = (task: Task | undefined) => {
    if (!task) return;
    latest.set(task.id, task);
    for (const id of task.waitingFor) if (!latest.has(id)) watch(id);
    const event = {
      type: "progress",
      status: latest.get(taskId)?.status ?? "queued",
      progress: progressOf(taskId),
    } as const;
    if (reported !== JSON.stringify(event)) onEvent(event);
    reported = JSON.stringify(event);
  };
  const watch = (id: string) => {
    latest.set(id, undefined);
    stops.push(store.watch(taskRecords, id, onTask, ignore));
  };
  watch(taskId);
  return () => {
    for (const stop of stops) stop();
  };
}
