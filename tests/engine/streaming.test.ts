import { describe, expect, test } from "vitest";
import { defineAgency, type Hooks } from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { readEvents, startDictation } from "../support/dictation.ts";
import { keyFor } from "../support/keys.ts";
import { connectMcp, REVISIONS } from "../support/mcp-clients.ts";
import { CLI, startNode } from "../support/process.ts";
import { startServer, TOKEN } from "../support/server.ts";
import { STORES } from "../support/stores.ts";

const poet = (hooks: Hooks = {}) => defineAgency({ name: "Poet", agents: [agent("Poet")], hooks });

async function startWriting(hooks?: Hooks, settings = {}) {
  const model = await startDictation();
  const server = await startServer({ agency: poet(hooks), env: { ...model.env, ...settings } });
  const { task_id } = await server.call("SendMessage", { recipient: "Poet", message: "Write." });
  const watch = async (from = server) => readEvents(await from.post("WatchTask", { task_id }));
  return { ...server, ...model, env: server.env, task_id, watch };
}

describe.for(STORES)("on $store", ({ missing, settings }) => {
  test.skipIf(missing)(
    "words come as they are written, from any instance, and a dropped watcher catches up",
    async () => {
      const { say, finish, watch, env, runtime } = await startWriting({}, await settings());
      const near = await watch();
      await say("Roses ");
      await expect.poll(() => near.text).toBe("Roses ");
      near.drop();

      const far = await watch(await startServer({ agency: poet(), env }));
      await say("are red.");
      const back = await watch();
      await expect
        .poll(() => [far.text, back.text], { timeout: 20_000 })
        .toEqual(["Roses are red.", "Roses are red."]);
      await finish();
      await Promise.all([far.ended, back.ended]);
      expect(far.events.at(-1)).toMatchObject({
        event: "task",
        data: { status: "completed", response: "Roses are red." },
      });
      const partials = runtime.collections.find(({ name }) => name === "partialAnswers")!;
      await expect
        .poll(async () => (await runtime.platform.store.scan(partials, { limit: 1 })).records)
        .toEqual([]);
    },
  );
});

test("an answer that goes back to its model starts again", async () => {
  const { say, finish, watch } = await startWriting({ checkAnswer: () => "Rhyme." });
  const watcher = await watch();
  for (const text of ["A long first try.", "Second."]) await say(text).then(finish);
  await watcher.ended;
  expect(watcher.events.filter(({ event }) => event === "text").map(({ data }) => data)).toEqual([
    { text: "A long first try.", offset: 0 },
    { text: "Second.", offset: 0 },
  ]);
});

test("a guarded answer is not streamed, and a withheld one never shows", async () => {
  const { say, finish, watch } = await startWriting({
    guardAnswer: ({ text }) => (text.includes("secret") ? "Keep it." : undefined),
  });
  const watcher = await watch();
  for (const text of ["The secret is 7.", "I cannot say."]) await say(text).then(finish);
  await watcher.ended;
  expect(JSON.stringify(watcher.events)).not.toContain("secret");
  expect(watcher.events.at(-1)?.data.response).toBe("I cannot say.");
});

test("another owner's task cannot be watched, and an ended one is sent at once", async () => {
  const server = await startServer();
  const { task_id } = await server.ask("Trader", "Buy $5 of bitcoin");
  expect((await server.post("WatchTask", { task_id }, await keyFor(server, "bob"))).status).toBe(404);
  const watcher = readEvents(await server.post("WatchTask", { task_id }));
  await watcher.ended;
  expect(watcher.events.at(-1)).toMatchObject({ event: "task", data: { trades: [{ symbol: "BTC-USD" }] } });
});

test.each(REVISIONS)("an MCP client of %s hears of the progress of delegated tasks", async (revision) => {
  const { url } = await startServer();
  const { client } = await connectMcp(url, TOKEN, revision);
  const heard: string[] = [];
  const request = {
    name: "SendMessage",
    arguments: { recipient: "Trader", message: "Research Amazon.  Buy 1", wait_seconds: 40 },
  };
  const options = { onprogress: ({ message }: { message: string }) => heard.push(message) };
  const result = await client.callTool(
    request,
    ...(revision === "2025-11-25" ? [undefined, options] : [options]),
  );
  expect(result.structuredContent.status).toBe("completed");
  expect(heard.join()).toContain("Researcher called");
});

test("the terminal prints words as they come, and ends with the answer that stands", async () => {
  const model = await startDictation();
  const { url } = await startServer({ agency: poet({ checkAnswer: () => "Say less." }), env: model.env });
  const chat = startNode([CLI, "chat", "--remote", "Write."], {
    env: { BULLPEN_URL: url, BULLPEN_TOKEN: TOKEN },
  });
  await model.say("Roses ");
  await chat.printed(/Poet: Roses$/);
  await model.say("are red.").then(model.finish);
  await chat.printed(/red\.$/);
  await model.say("Roses").then(model.finish);
  expect(await chat.exited).toMatchObject({
    code: 0,
    stdout: "Poet: Roses are red. [withdrawn]\nPoet: Roses\n",
  });
});
