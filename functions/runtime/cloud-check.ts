// How a deploy learns that the worker and the tick really run, with no model call: it leaves a question
// in the store, and each of them answers it there.
import { z } from "zod";
import { defineAction } from "../actions/action.ts";
import { defineCollection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import type { Delivery } from "./cloud-queue.ts";

const answersSchema = z.object({ worker: z.boolean(), tick: z.boolean() });
export type CheckAnswers = z.infer<typeof answersSchema>;

/** It has one record, which holds nobody's data and is no part of a backup. */
export const deployChecks = defineCollection({
  name: "deployChecks",
  version: 1,
  schema: answersSchema.extend({ id: z.string() }),
});
const ID = "latest";

export function checkFunctionsAction(enqueue: (delivery: Delivery) => Promise<void>) {
  return defineAction({
    name: "CheckFunctions",
    description: "Say whether the worker and the tick have run since the check was last restarted.",
    audience: "operator",
    writes: true,
    input: z.object({ restart: z.boolean().default(false) }),
    output: answersSchema,
    async handler({ restart }, { store, log }) {
      const unanswered = { id: ID, worker: false, tick: false };
      if (restart) await store.transact((tx) => tx.put(deployChecks, unanswered), { lock: ID });
      const read = async () => (await store.get(deployChecks, ID)) ?? unanswered;
      // Each call sends another delivery, since one that came before the worker's roles is retried only after a minute.
      if (!(await read()).worker) {
        await enqueue({ check: true }).catch((err) => {
          log.error({ err }, "dispatch failed");
          throw err;
        });
      }
      return read();
    },
  });
}

/** Costs one read when there is nothing to answer. */
export async function answerCheck(store: Store, who: keyof CheckAnswers): Promise<void> {
  if ((await store.get(deployChecks, ID))?.[who] !== false) return;
  await store.transact(
    async (tx) => {
      const check = await tx.get(deployChecks, ID);
      if (check) tx.put(deployChecks, { ...check, [who]: true });
    },
    { lock: ID },
  );
}
