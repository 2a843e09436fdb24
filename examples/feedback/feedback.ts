import { BullpenError, defineAction, defineCollection, definePlugin, isoTime, z } from "bullpen-agency";

const answer = z.object({
  id: z.string(),
  question: z.string(),
  text: z.string(),
  at: z.string(),
  helpful: z.boolean().optional(),
});

export type Answer = z.infer<typeof answer>;

const answers = defineCollection({
  name: "answers",
  version: 1,
  schema: answer.extend({ owner: z.string() }),
  // An index named "owner" also lets Bullpen erase these records with the rest of an owner's data.
  indexes: { owner: ({ owner, at }) => [owner, at] },
});

const listAnswers = defineAction({
  name: "ListAnswers",
  description: "Lists your latest 50 answers, newest first.",
  audience: "owner",
  writes: false,
  input: z.object({}),
  output: z.object({ answers: z.array(answer) }),
  async handler(_, { store, caller }) {
    const page = await store.query(answers, "owner", { prefix: [caller.owner], limit: 50, descending: true });
    return { answers: page.records };
  },
});

const rateAnswer = defineAction({
  name: "RateAnswer",
  description: "Rates an answer as helpful or not.",
  audience: "owner",
  writes: true,
  input: z.object({ id: z.string(), helpful: z.boolean(), request_id: z.string().min(1).optional() }),
  output: z.object({ helpful: z.boolean() }),
  handler: ({ id, helpful }, { once, caller }) =>
    once(() => ({
      async commit(tx) {
        const found = await tx.get(answers, id);
        if (found?.owner !== caller.owner) throw new BullpenError("not_found", "You have no such answer.");
        tx.put(answers, { ...found, helpful });
        return { helpful };
      },
    })),
});

export const feedback = definePlugin({
  name: "feedback",
  collections: [answers],
  actions: [listAnswers, rateAnswer],
  dashboard: new URL("./dashboard.tsx", import.meta.url),
  hooks: {
    taskEnds({ id, owner, parentId, status, message, response }, { tx, clock }) {
      // A task with a parent answers another agent, and not the user.
      if (parentId || status !== "completed") return;
      tx.put(answers, { id, owner, question: message, text: response ?? "", at: isoTime(clock.now()) });
    },
  },
});
