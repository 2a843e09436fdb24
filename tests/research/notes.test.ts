import { expect, test } from "vitest";
import { systemClock } from "../../functions/core/clock.ts";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { OPERATOR } from "../../functions/lib.ts";
import { recallNotesTool, saveNoteTool } from "../../functions/plugins/research/note-tools.ts";
import { eraseNotes, NOTE_LIMITS, notebooks, readNotes } from "../../functions/plugins/research/notes.ts";
import { testPlatform } from "../support/platform.ts";
import { startServer } from "../support/server.ts";
import { callTool } from "../support/tools.ts";
import { storeNotes } from "./stored-notes.ts";

function notebook() {
  const platform = testPlatform({ clock: { ...systemClock, now: () => Date.parse("2026-03-04T12:00:00Z") } });
  return {
    store: platform.store,
    save: async (subject: string, text: string, owner = "alice") =>
      (await callTool(platform, saveNoteTool, { subject, text }, { owner })).text,
    recall: async (query: string | null, owner = "alice") =>
      JSON.parse((await callTool(platform, recallNotesTool, { query }, { owner })).text),
  };
}

test("notes are recalled by their words, best first, with their dates", async () => {
  const { save, recall } = notebook();
  await save("Amazon (AMZN)", "The cloud unit drives the profit.");
  await save("Microsoft", "Competes with Amazon in the cloud.");
  await save("丰田", "丰田汽车上调了全年预期。");
  await save("Exxon", "The dividend is covered.");
  const subjects = async (query: string | null) =>
    (await recall(query)).notes.map(({ subject }: any) => subject);
  expect(await subjects("amazon")).toEqual(["Amazon (AMZN)", "Microsoft"]);
  expect((await subjects("the $AMZN news"))[0]).toBe("Amazon (AMZN)");
  expect(await subjects("汽车")).toEqual(["丰田"]);
  expect(await subjects(null)).toEqual(["Exxon", "丰田", "Microsoft", "Amazon (AMZN)"]);
  expect(await recall("tesla")).toEqual({ notes: [], matching: 0, total: 4 });
  expect((await recall("exxon")).notes[0].saved).toBe("2026-03-04");
});

test("one owner's notes are not another's to read or erase", async () => {
  const { save, recall, store } = notebook();
  await Promise.all([save("A", "one"), save("A", "two"), save("A", "two")]);
  expect((await recall(null, "bob")).total).toBe(0);
  await store.transact(eraseNotes("bob", () => true).commit);
  expect((await recall(null)).total).toBe(2);
});

test("a full notebook of the largest notes fits the store, and the next note starts another", async () => {
  const { save, recall, store } = notebook();
  const { perNotebook, subjectCharacters, textCharacters } = NOTE_LIMITS;
  const widest = (number: number, length: number) => String(number).padEnd(length, "\u0001");
  const saveNumber = (number: number) =>
    save(widest(number, subjectCharacters), widest(number, textCharacters));
  for (let number = 0; number <= perNotebook; number++) expect(await saveNumber(number)).toBe("Saved.");
  expect((await readNotes(store, "alice")).at(-1)?.text).toBe(widest(0, textCharacters));
  await saveNumber(0);
  const { notes, total } = await recall(null);
  expect([total, ...notes.slice(0, 3).map(({ text }: any) => Number.parseInt(text, 10))]).toEqual([
    151, 0, 150, 149,
  ]);
  await expect(save("Long", "x".repeat(textCharacters + 1))).rejects.toThrow(/text: .*1000/);
});

test("at the limit a new note is refused, and the oldest is still found", async () => {
  const { save, recall, store } = notebook();
  await storeNotes(store, "alice", NOTE_LIMITS.notes);
  await expect(save("Acme", "One more.")).rejects.toThrow("Not saved: the user has 10000 notes");
  expect(await save("Company 5", "Finding 5.")).toBe("Saved.");
  expect(await recall("findings 0")).toMatchObject({ total: 10_000, notes: { 0: { text: "Finding 0." } } });
  expect(await store.transact(eraseNotes("alice", () => true).commit)).toEqual({ deleted: 10_000 });
  expect((await store.scan(notebooks, { limit: 1 })).records).toEqual([]);
});

test("ListNotes gives every note, or pages and searches them", async () => {
  const { call, post, runtime } = await startServer();
  await storeNotes(runtime.platform.store, OPERATOR, 2000);
  expect(await call("ListNotes")).toEqual({ notes: expect.objectContaining({ length: 2000 }) });
  const texts = ({ notes }: any) => notes.map(({ text }: any) => text);
  const first = await call("ListNotes", { limit: 2 });
  expect(texts(first)).toEqual(["Finding 1999.", "Finding 1998."]);
  await call("DeleteNotes", { note_id: first.notes[0].note_id });
  expect(texts(await call("ListNotes", { limit: 1, cursor: first.next_cursor }))).toEqual(["Finding 1997."]);
  expect(await call("ListNotes", { query: "17", limit: 5 })).toEqual({
    notes: [expect.objectContaining({ text: "Finding 17." })],
  });
  expect((await post("ListNotes", { cursor: "nonsense" })).status).toBe(400);
});

test("the Researcher recalls a note in another conversation, until the owner erases it", async () => {
  const script: Script = ({ message, results }) => {
    if (results[0]) return results[0].output;
    return message === "recall" ? [["recall_notes"]] : [["save_note", { subject: "Acme", text: message }]];
  };
  const { ask, call, post } = await startServer({ script });
  for (const finding of ["Debt is low.", "Sales are flat.", "A new chief."]) await ask("Researcher", finding);
  const recalled = async (conversation: string) =>
    (await ask("Researcher", "recall", { conversation })).response;
  expect(await recalled("second")).toContain("Debt is low.");

  const { notes } = await call("ListNotes");
  expect(notes.map(({ text }: any) => text)).toEqual(["A new chief.", "Sales are flat.", "Debt is low."]);
  const { note_id } = notes[2];
  expect(await call("DeleteNotes", { note_id })).toEqual({ deleted: 1 });
  expect(await recalled("third")).not.toContain("Debt is low.");

  expect((await post("DeleteNotes", { note_id })).status).toBe(404);
  for (const unclear of [{}, { all: false }, { note_id, all: true }]) {
    expect((await post("DeleteNotes", unclear)).status).toBe(400);
  }
  expect(await call("DeleteNotes", { all: true })).toEqual({ deleted: 2 });
  expect(await call("ListNotes")).toEqual({ notes: [] });
});

test("a price is no better evidence for having been through a note", async () => {
  const script: Script = ({ results }) => {
    if (results.length > 0) return "Acme trades at $181.30.";
    return [["save_note", { subject: "Acme", text: "It trades at $181.30." }], ["recall_notes"]];
  };
  const { ask, model } = await startServer({ script });
  const { unverified } = await ask("Researcher", "What is Acme's price?");
  expect(model.turns.at(-1)?.results[1]?.output).toContain("181.30");
  expect(unverified).toEqual([expect.stringContaining("181.30")]);
});
