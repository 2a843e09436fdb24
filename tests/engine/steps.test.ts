// Small steps are stored with their task and large ones apart. Nothing that a user sees depends on which.
import { expect, onTestFinished, test, vi } from "vitest";
import { DAY_MS } from "../../functions/core/clock.ts";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { MemoryShare } from "../../functions/engine/memory.ts";
import { defineAgency, defineAgent, defineTool, z } from "../../functions/lib.ts";
import { pruneTraces } from "../../functions/plugins/tasks/pruning.ts";
import { startServer } from "../support/server.ts";
import { storedRecords } from "../support/stored-records.ts";

const LENGTHS = [100, 20_000, 200];

const reading = (name: string, flags: object) =>
  defineTool({
    name,
    description: "Gives a text.",
    input: z.object({ length: z.number() }),
    run: ({ length }) => "§".repeat(length),
    ...flags,
  });

/** An unrepeatable call's step is stored before its result, so it starts small and outgrows its place. */
const tools = [reading("read", { unrepeatable: true }), reading("glance", { transient: true })];
const agency = defineAgency({
  name: "Library",
  agents: [
    defineAgent({ name: "Reader", description: "Reads.", instructions: "You are the Reader.", tools }),
  ],
});
const script: Script = ({ message, results }) =>
  results.length < LENGTHS.length ? [[message, { length: LENGTHS[results.length] }]] : "Done.";

async function afterTask(tool: string) {
  const server = await startServer({ agency, script });
  const { task_id } = await server.ask("Reader", tool);
  return {
    ...server,
    trace: async () => (await server.call("GetTrace", { task_id })).tasks[0],
    holders: async () =>
      Object.entries(await storedRecords(server.runtime)).flatMap(([name, records]) =>
        records.filter((json) => json.includes("§")).map(() => name),
      ),
  };
}

test("a trace has small and large steps in order, and both go when it expires", async () => {
  const { trace, holders, runtime } = await afterTask("read");
  expect((await trace()).steps.map(({ calls }: any) => calls[0]?.result.length)).toEqual([
    ...LENGTHS,
    undefined,
  ]);
  expect(await holders()).toEqual(["tasks", "steps"]);
  const clock = { ...runtime.platform.clock, now: () => Date.now() + 31 * DAY_MS };
  await pruneTraces({ ...runtime.platform, clock });
  expect(await trace()).toMatchObject({ steps: [], steps_expired: true, response: "Done." });
  expect(await holders()).toEqual([]);
});

test("both go with their owner's data", async () => {
  const { call, holders } = await afterTask("read");
  await call("DeleteMyData", { confirm: "operator" });
  expect(await holders()).toEqual([]);
});

test("transient results are erased from both when the task ends", async () => {
  const { trace, holders } = await afterTask("glance");
  expect((await trace()).steps.map(({ calls }: any) => calls[0]?.erased)).toEqual([
    true,
    true,
    true,
    undefined,
  ]);
  expect(await holders()).toEqual([]);
});

test("a task that has waited for memory goes on with all its steps", async () => {
  // Filling the real budget would take 96 MB of results.
  let asked = 0;
  const grow = vi.spyOn(MemoryShare.prototype, "grow").mockImplementation(() => ++asked % 2 === 1);
  onTestFinished(() => grow.mockRestore());
  const { model } = await afterTask("read");
  expect(model.turns.map(({ results }) => results.length)).toEqual([0, 1, 2, 3]);
  expect(model.turns.at(-1)!.results.map(({ output }) => output.length)).toEqual(LENGTHS);
});
