import { join } from "node:path";
import { expect, test } from "vitest";
import { exportTo } from "../../functions/cli/backup-transfer.ts";
import { httpClient } from "../../functions/cli/client.ts";
import { defineAgency, defineAgent, defineCollection, z } from "../../functions/lib.ts";
import { filesHolding } from "../store/on-disk.ts";
import { HER_WORDS, serverWithBusyAlice } from "../support/busy-owner.ts";
import { keyFor } from "../support/keys.ts";
import { scratchFolder } from "../support/platform.ts";
import { bullpen } from "../support/process.ts";
import { startServer, TOKEN } from "../support/server.ts";
import { storedRecords } from "../support/stored-records.ts";

const holding = (records: Record<string, string[]>, text: string) =>
  Object.keys(records).filter((name) => records[name]!.some((json) => json.includes(text)));

test("DeleteMyData leaves nothing of the owner's but her key, and everything of the others'", async () => {
  const world = await serverWithBusyAlice();
  const { alice, hers, runtime } = world;
  const neighbour = await keyFor(world, "alice2");
  const kept = await world.ask("Trader", "Buy 1 share of Apple.", neighbour);
  const theirs = async () =>
    Object.values(await storedRecords(runtime))
      .flat()
      .filter((json) => json.includes("alice2") || json.includes(kept.task_id));
  const before = await theirs();
  expect(holding(await storedRecords(runtime), HER_WORDS)).toEqual(
    expect.arrayContaining(["tasks", "ledger"]),
  );

  expect((await world.post("DeleteMyData", { confirm: "yes" }, alice)).status).toBe(400);
  await world.call("DeleteMyData", { confirm: "Alice" }, alice);
  world.releaseModel();
  await world.tick();

  const left = await storedRecords(runtime);
  for (const trace of [HER_WORDS, hers.account, hers.conversation, ...hers.taskIds]) {
    expect(holding(left, trace), trace).toEqual([]);
  }
  expect(holding(left, '"alice"')).toEqual(["keys"]);
  expect(await theirs()).toEqual(before);
  expect(await world.call("GetAccount", {}, alice)).toMatchObject({ cash: "10000.00", holdings: [] });
  expect((await world.call("GetUsage", {}, alice)).today.tokens).toBeGreaterThan(0);
});

test("once an erasure has answered, no file in the data folder holds the text, even straight after an export", async () => {
  const server = await startServer();
  const onDisk = (text: string) => filesHolding(server.env.BULLPEN_DATA, text);
  const [alice, bob] = [await keyFor(server, "alice"), await keyFor(server, "bob")];
  await server.ask("Trader", `Buy 1 share of Apple. ${`${HER_WORDS} `.repeat(2000)}`, alice);
  await server.ask("Trader", "Buy 1 share of Apple. bob-wrote-this", bob);
  await exportTo(join(scratchFolder(), "backup.jsonl"), httpClient(server.url, TOKEN));
  expect(onDisk(HER_WORDS)).not.toEqual([]);

  await server.call("DeleteMyData", { confirm: "alice" }, alice);
  expect([onDisk(HER_WORDS), onDisk("bob-wrote-this")]).toEqual([[], ["bullpen.db"]]);
  expect(await bullpen(["erase", "bob", "--yes"], { env: server.env })).toMatchObject({ code: 0 });
  expect(onDisk("bob-wrote-this")).toEqual([]);
});

test("DeleteMyData finds the records that were stored before their collection had an owner index", async () => {
  const definition = { name: "wishes", version: 1, schema: z.object({ id: z.string(), owner: z.string() }) };
  const agents = [defineAgent({ name: "Clerk", description: "Takes wishes.", instructions: "Listen." })];
  const [plain, indexed] = [
    defineCollection(definition),
    defineCollection({ ...definition, indexes: { owner: ({ owner }) => [owner] } }),
  ];
  const before = await startServer({ agency: defineAgency({ name: "Shop", agents, collections: [plain] }) });
  await before.runtime.platform.store.transact((tx) => {
    for (const owner of ["operator", "bob"]) tx.put(plain, { id: owner, owner });
  });
  await before.close();

  const agency = defineAgency({ name: "Shop", agents, collections: [indexed] });
  const { call, runtime } = await startServer({ agency, env: before.env });
  await call("DeleteMyData", { confirm: "operator" });
  expect((await storedRecords(runtime)).wishes).toEqual(['{"id":"bob","owner":"bob"}']);
});

test("every collection whose records name an owner can be searched by it", async () => {
  const { collections } = (await startServer()).runtime;
  const unreachable = collections.filter(({ schema, indexes }: any) => schema.shape?.owner && !indexes.owner);
  expect(unreachable.map(({ name }) => name)).toEqual([]);
});

test("`bullpen erase` deletes a shared key with all its chats", async () => {
  const server = await startServer();
  const [gone, kept] = [await keyFor(server, "public", true), await keyFor(server, "public-2", true)];
  for (const conversation of ["one", "two"])
    await server.ask("Trader", "Buy 1 share of Apple.", { ...gone, conversation });
  await server.ask("Trader", "Buy 1 share of Apple.", { ...kept, conversation: "one" });

  expect(await bullpen(["erase", "Public", "--yes"], { env: server.env })).toMatchObject({ code: 0 });
  const left = await storedRecords(server.runtime);
  expect([...holding(left, '"public/'), ...holding(left, '"public"')]).toEqual([]);
  expect((await server.post("GetAccount", {}, { ...gone, conversation: "one" })).status).toBe(401);
  expect((await server.call("GetAccount", {}, { ...kept, conversation: "one" })).holdings).toHaveLength(1);
  expect((await server.post("DeleteOwner", { name: "nobody" })).status).toBe(404);
});

test("the privacy page is public, and shows the contact as text", async () => {
  const { url } = await startServer({ env: { BULLPEN_CONTACT: "Desk <desk@example.org>" } });
  const page = await (await fetch(`${url}/privacy`)).text();
  expect(page).toContain("Desk &lt;desk@example.org&gt;");
  expect(page).toContain("DeleteMyData");
});
