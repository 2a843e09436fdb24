import { describe, expect, test, vi } from "vitest";
import { BullpenError, defineAction, defineAgency, defineCollection, z } from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { playing, toldTo } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";
import { STORES } from "../support/stores.ts";

const tickets = defineCollection({
  name: "tickets",
  version: 1,
  schema: z.object({ id: z.string(), count: z.number() }),
});

const openTicket = defineAction({
  name: "OpenTicket",
  description: "Opens a ticket.",
  audience: "chat",
  writes: true,
  input: z.object({ text: z.string(), to: z.string().default("helper"), request_id: z.string().optional() }),
  output: z.object({ task_id: z.string(), number: z.number() }),
  async handler({ text, to }, context) {
    if (text === "twice") await context.once(() => ({ commit: () => null }));
    const { taskId, result } = await context.startTask({ recipient: to, message: text }, async (tx) => {
      const count = ((await tx.get(tickets, "all"))?.count ?? 0) + 1;
      tx.put(tickets, { id: "all", count });
      if (text === "spam") throw new BullpenError("conflict", "That is spam.");
      return count;
    });
    return { task_id: taskId, number: result };
  },
});

const agency = defineAgency({
  name: "Helpdesk",
  agents: [agent("Front"), agent("Helper")],
  links: [["Front", "message", "Helper"]],
  actions: [openTicket],
  collections: [tickets],
});

describe.for(STORES)("on $store", ({ missing, settings }) => {
  test.skipIf(missing)(
    "an action's write and its task are stored together, once for each request_id",
    async () => {
      const first = await startServer({
        agency,
        script: () => new Promise(() => {}),
        env: { ...(await settings()), BULLPEN_UNFINISHED_TASKS: "1" },
      });
      expect((await first.post("OpenTicket", { text: "spam" })).status).toBe(409);
      const request = { text: "Help", request_id: "1" };
      const [one, other] = await Promise.all([
        first.call("OpenTicket", request),
        first.call("OpenTicket", request),
      ]);
      expect([one.number, other.number, other.task_id]).toEqual([1, 1, one.task_id]);
      expect((await first.post("OpenTicket", { text: "Past the limit" })).status).toBe(429);
      await first.close();

      const { OPENAI_BASE_URL: _, ...env } = first.env;
      const { call } = await startServer({ agency, script: playing({}), env });
      expect(await call("OpenTicket", request)).toMatchObject({ task_id: one.task_id, repeated: true });
      expect(await call("GetResponse", { task_id: one.task_id })).toMatchObject({
        recipient: "Helper",
        status: "completed",
      });
      expect((await call("ListTasks")).tasks).toHaveLength(1);
      expect(await call("OpenTicket", { text: "Next" })).toMatchObject({ number: 2 });
    },
  );
});

test("a hosted agent can call such an action, and a builder's mistakes are named", async () => {
  const { call, post, model } = await startServer({
    agency,
    script: playing({ Front: [[["OpenTicket", { text: "Help" }]]] }),
  });
  await call("Chat", { message: "Open a ticket." });
  expect(toldTo("Front", model)).toEqual([expect.stringContaining('"number":1')]);
  await vi.waitFor(() => expect(model.turns.map(({ agent }) => agent)).toContain("Helper"), 10_000);
  expect(await (await post("OpenTicket", { text: "Hi", to: "Nobody" })).text()).toContain(
    "choose one of Helper, Front",
  );
  expect(await (await post("OpenTicket", { text: "twice" })).text()).toContain("not beside once()");
});
