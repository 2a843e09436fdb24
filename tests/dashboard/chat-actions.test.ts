// The actions behind the chat and the list of runs.
import { expect, test } from "vitest";
import { threadRecords } from "../../functions/engine/records.ts";
import { defineAgency, defineTool, report, sourceReceipt, z } from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { playing } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";

const OUTAGE = { status: 400, body: { error: { message: "No." } } };

const tools = [
  defineTool({ name: "look", description: "Looks.", input: z.object({}), run: () => "Seen." }),
  defineTool({
    name: "pay",
    description: "Pays.",
    input: z.object({}),
    unrepeatable: true,
    run: () => "Paid.",
  }),
  defineTool({
    name: "cite",
    description: "Cites pages.",
    input: z.object({ pages: z.array(z.number()), read: z.boolean() }),
    run: ({ pages, read }) =>
      report("Done.", {
        receipts: pages.map((page) =>
          sourceReceipt({ url: `https://example.com/${page}`, title: `${page}`, read }),
        ),
      }),
  }),
];
const agency = defineAgency({ name: "Office", agents: [agent("Clerk", { tools })] });

test("ListChats pages through all chats, with those that were stored before threads had a time", async () => {
  const { call, runtime } = await startServer({ agency, script: () => "Done." });
  for (let chat = 0; chat < 22; chat++)
    await call("Chat", { message: ` Chat\n${chat}`, conversation_id: `c${chat}` });
  const { store } = runtime.platform;
  const { records } = await store.scan(threadRecords, { limit: 100 });
  await store.transact((tx) => {
    for (const { latestSentAt: _, ...thread } of records) tx.put(threadRecords, thread);
  });
  await call("Chat", { message: "More", conversation_id: "c3" });

  const first = await call("ListChats");
  const second = await call("ListChats", { cursor: first.next_cursor });
  const others = Array.from({ length: 22 }, (_, place) => 21 - place).filter((chat) => chat !== 3);
  expect([...first.chats, ...second.chats]).toMatchObject(
    [3, ...others].map((chat) => ({ conversation_id: `c${chat}`, title: `Chat ${chat}` })),
  );
});

test("a failed message can be tried again only if none of its tools has acted, with or without a receipt", async () => {
  const { call } = await startServer({
    agency,
    script: playing(({ message }) => ({ Clerk: [[[message]], OUTAGE] })),
  });
  const offers = async () => (await call("GetChat")).tasks.map((task: any) => task.can_try_again);
  await call("Chat", { message: "look" });
  expect(await offers()).toEqual([true]);
  expect(await call("Chat", { message: "pay" })).toMatchObject({ status: "failed", receipts: [] });
  expect(await offers()).toEqual([false, false]);
});

test("a page that was read comes first, however many were found before it and after", async () => {
  const found = Array.from({ length: 120 }, (_, page) => page);
  const cite = (pages: number[], read: boolean) => [["cite", { pages, read }] as [string, object]];
  const script = playing({ Clerk: [cite(found, false), cite([50, 119], true), cite(found, false)] });
  const { sources } = await (await startServer({ agency, script })).call("Chat", { message: "Go" });
  expect(sources).toHaveLength(100);
  expect(sources.slice(0, 3).map(({ title, read }: any) => [title, read])).toEqual([
    ["50", true],
    ["119", true],
    ["0", undefined],
  ]);
});
