import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { defineCollection, defineTallies } from "../../functions/store/collection.ts";
import { withDraft } from "../../functions/store/draft.ts";
import { queryAll, type Store, type Transaction } from "../../functions/store/store.ts";

const noteSchema = z.object({ id: z.string(), owner: z.string(), rank: z.number(), text: z.string() });
type Note = z.infer<typeof noteSchema>;

export const notes = defineCollection({
  name: "notes",
  version: 1,
  schema: noteSchema,
  indexes: {
    owner: (note) => [note.owner, note.rank],
    pinned: (note) => (note.text === "pinned" ? [note.rank] : undefined),
  },
});
const replies = defineCollection({ ...notes, name: "replies", under: "notes" });
const counts = defineTallies("counts");

export const note = (id: string, fields: Partial<Note> = {}): Note => ({
  id,
  owner: "a",
  rank: 0,
  text: "",
  ...fields,
});
const idsOf = ({ records }: { records: Note[] }) => records.map(({ id }) => id);

/** What every store must do. `open` gives two connections to one empty database, closed when the test ends. */
export function storeSuite(open: () => Promise<[Store, Store]>): void {
  async function withNotes(...records: Note[]) {
    const [store, other] = await open();
    await store.transact((tx) => {
      for (const record of records) tx.put(notes, record);
    });
    return { store, other };
  }

  describe("records", () => {
    test("come back whole, whatever their text holds", async () => {
      const odd = note("n", { text: 'half an emoji \ud83d, a NUL \0, "quotes" and __proto__' });
      const { store, other } = await withNotes(odd);
      expect(await other.get(notes, "n")).toEqual(odd);
      await store.transact((tx) => tx.delete(notes, "n"));
      expect(await other.get(notes, "n")).toBeUndefined();
    });

    test.each(["", "a/b", "..", "__id__", "x".repeat(2000), "\ud83d"])(
      "bad id %# finds nothing and cannot be stored",
      async (id) => {
        const { store } = await withNotes();
        expect(await store.get(notes, id)).toBeUndefined();
        expect(await store.transact((tx) => tx.get(notes, id))).toBeUndefined();
        await expect(store.transact((tx) => tx.put(notes, note(id)))).rejects.toThrow("is no id");
      },
    );

    test("are refused past 1 MiB, counted in bytes", async () => {
      const { store } = await withNotes(note("fits", { text: "x".repeat(1_000_000) }));
      const put = store.transact((tx) => tx.put(notes, note("large", { text: "€".repeat(400_000) })));
      await expect(put).rejects.toMatchObject({ code: "too_large" });
    });

    test("in a subcollection are found by id, by index and by a scan", async () => {
      const { store } = await withNotes();
      await store.transact((tx) => {
        for (const id of ["p/1", "p/2", "q/1"]) tx.put(replies, note(id));
      });
      expect(await store.get(replies, "q/1")).toEqual(note("q/1"));
      expect(idsOf(await store.query(replies, "owner", { prefix: ["a"], limit: 9 }))).toEqual([
        "p/1",
        "p/2",
        "q/1",
      ]);
      const first = await store.scan(replies, { limit: 2 });
      const rest = await store.scan(replies, { limit: 2, cursor: first.cursor });
      expect([idsOf(first), idsOf(rest), rest.cursor]).toEqual([["p/1", "p/2"], ["q/1"], undefined]);
    });

    test("of an older format are upgraded, and of a newer one refused by name", async () => {
      const { store } = await withNotes(note("n", { text: "old" }));
      const second = defineCollection({
        ...notes,
        version: 2,
        upgrade: (old) => ({ ...(old as Note), text: "upgraded" }),
      });
      const upgraded = await store.get(second, "n");
      expect(upgraded?.text).toBe("upgraded");
      await store.transact((tx) => tx.put(second, upgraded!));
      await expect(store.get(notes, "n")).rejects.toThrow("notes has format 2");
    });
  });

  describe("queries", () => {
    const ranked = [9, 10, 100, 2].map((rank) => note(`r${rank}`, { rank }));
    const neighbours = ["a b", "ab", "a!", "", "é"].map((owner, index) => note(`other${index}`, { owner }));

    test("keep to their prefix and bounds, and sort numbers as numbers", async () => {
      const { store } = await withNotes(...ranked, ...neighbours);
      const query = async (more: object) =>
        idsOf(await store.query(notes, "owner", { prefix: ["a"], limit: 9, ...more }));
      expect(await query({})).toEqual(["r2", "r9", "r10", "r100"]);
      expect(await query({ from: 9, to: 10 })).toEqual(["r9", "r10"]);
      expect(await query({ descending: true, limit: 2 })).toEqual(["r100", "r10"]);
      expect(await query({ prefix: ["é"] })).toEqual(["other4"]);
    });

    test.each([false, true])(
      "page through equal keys without a gap or a repeat (descending: %s)",
      async (descending) => {
        const ids = ["a", "a1", "b", "c", "d"];
        const { store } = await withNotes(...ids.map((id) => note(id)));
        const seen = await Array.fromAsync(
          queryAll(store, notes, "owner", { prefix: ["a"], descending, limit: 2 }),
        );
        expect(idsOf({ records: seen })).toEqual(descending ? ids.toReversed() : ids);
      },
    );

    test("cannot be led into another prefix by a cursor", async () => {
      const { store } = await withNotes(...ranked, note("z1", { owner: "z" }), note("z2", { owner: "z" }));
      const { cursor } = await store.query(notes, "owner", { prefix: ["a"], limit: 1 });
      expect(idsOf(await store.query(notes, "owner", { prefix: ["z"], limit: 9, cursor }))).toEqual([
        "z1",
        "z2",
      ]);
      expect(
        idsOf(await store.query(notes, "owner", { prefix: ["z"], limit: 9, cursor, descending: true })),
      ).toEqual([]);
      await expect(store.query(notes, "owner", { limit: 1, cursor: "not a cursor" })).rejects.toMatchObject({
        code: "invalid_request",
      });
    });

    test("follow a record into and out of a sparse index", async () => {
      const { store } = await withNotes(note("in", { text: "pinned" }), note("out"));
      const pinned = async () => idsOf(await store.transact((tx) => tx.query(notes, "pinned", { limit: 9 })));
      expect(await pinned()).toEqual(["in"]);
      await store.transact((tx) => {
        tx.put(notes, note("in"));
        tx.put(notes, note("out", { text: "pinned" }));
      });
      expect(await pinned()).toEqual(["out"]);
    });

    test("must name a declared index", async () => {
      const { store } = await withNotes();
      await expect(store.query(notes, "rank" as never, { limit: 1 })).rejects.toThrow('no index "rank"');
    });
  });

  describe("an index that is declared later", () => {
    const fromOwner = { prefix: ["a"], limit: 500 };

    test.for([
      ["a collection", notes, ""],
      ["a subcollection", replies, "p/"],
    ] as const)("covers all that %s holds already, inside a transaction too", async ([, indexed, parent]) => {
      const [store, other] = await open();
      const ids = Array.from({ length: 120 }, (_, number) => `${parent}n${1000 + number}`);
      const plain = defineCollection({ ...indexed, indexes: {} });
      await store.transact((tx) => {
        for (const id of ids) tx.put(plain, note(id));
        tx.put(plain, { id: `${parent}ownerless` } as Note);
      });
      const found = await other.transact(async (tx) => {
        await tx.get(indexed, ids[0]!);
        return tx.query(indexed, "owner", fromOwner);
      });
      expect(idsOf(found)).toEqual(ids);
      expect(idsOf(await store.query(indexed, "owner", fromOwner))).toEqual(ids);
    });

    test("or under a new version, sorts by the upgraded record", async () => {
      const { store, other } = await withNotes(note("kept"), note("moved", { text: "pinned" }));
      expect(idsOf(await store.query(notes, "pinned", { limit: 9 }))).toEqual(["moved"]);
      const second = defineCollection({
        ...notes,
        version: 2,
        upgrade: (old: any) => (old.text ? { ...old, owner: "b", text: "" } : old),
      });
      expect(idsOf(await other.query(second, "owner", fromOwner))).toEqual(["kept"]);
      expect(idsOf(await other.query(second, "pinned", { limit: 9 }))).toEqual([]);
    });
  });

  describe("transactions", () => {
    const raise = (store: Store) =>
      store.transact(async (tx) => tx.put(notes, note("n", { rank: (await tx.get(notes, "n"))!.rank + 1 })), {
        lock: "n",
      });

    test("write nothing if they throw, and do not disturb their neighbours", async () => {
      const { store } = await withNotes(note("n"));
      const failing = store.transact((tx) => {
        tx.put(notes, note("lost"));
        throw new Error("changed its mind");
      });
      const outcomes = await Promise.allSettled([raise(store), failing, raise(store)]);
      expect(outcomes.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
      expect((await store.scan(notes, { limit: 9 })).records).toEqual([note("n", { rank: 2 })]);
    });

    test("refuse a read after a write, which a draft allows", async () => {
      const { store } = await withNotes();
      const writeThenRead = async (tx: Transaction) => {
        tx.put(notes, note("n"));
        return tx.get(notes, "n");
      };
      await expect(store.transact(writeThenRead)).rejects.toThrow("reads before its first write");
      expect(await store.transact((tx) => withDraft(tx, writeThenRead))).toEqual(note("n"));
      expect(await store.get(notes, "n")).toEqual(note("n"));
    });

    test("lose no update when many run at once", async () => {
      const { store } = await withNotes(note("n"));
      await Promise.all(Array.from({ length: 20 }, () => raise(store)));
      expect((await store.get(notes, "n"))?.rank).toBe(20);
    });

    test("add to tallies without reading them", async () => {
      const { store, other } = await withNotes();
      const add = (via: Store) => via.transact((tx) => tx.increment(counts, "c", { calls: 1, "a.b": 0.5 }));
      await Promise.all([add(store), add(store)]);
      await add(other);
      expect(await store.get(counts, "c")).toEqual({ id: "c", totals: { calls: 3, "a.b": 1.5 } });
      await store.transact((tx) => tx.put(counts, { id: "c", totals: { calls: 7 } }));
      await add(store);
      expect((await store.scan(counts, { limit: 9 })).records).toEqual([
        { id: "c", totals: { calls: 8, "a.b": 0.5 } },
      ]);
    });
  });

  test("scans of a snapshot see nothing that was committed after it", async () => {
    const { store, other } = await withNotes(note("a"), note("b"));
    const snapshot = await store.snapshot();
    await other.transact((tx) => {
      tx.delete(notes, "a");
      tx.put(notes, note("b", { rank: 1 }));
      tx.put(replies, note("b/1"));
    });
    expect((await store.scan(notes, { limit: 9, snapshot })).records).toEqual([note("a"), note("b")]);
    expect((await store.scan(replies, { limit: 9, snapshot })).records).toEqual([]);
    await expect(store.scan(notes, { limit: 9, snapshot: "1.0" })).rejects.toMatchObject({
      code: "snapshot_expired",
    });
  });

  test("a transaction that rewrites records never acts on what another connection has since changed", async () => {
    const { store, other } = await withNotes();
    const rewriting = <Result>(
      logic: (tx: Transaction, rank: number | undefined) => Promise<Result> | Result,
    ) => store.transact(async (tx) => logic(tx, (await tx.get(notes, "n"))?.rank), { rewrites: [notes] });
    const raise = (tx: Transaction, rank = 0) => {
      tx.put(notes, note("n", { rank: rank + 1 }));
      tx.put(replies, note(`n/${rank}`));
    };
    /** The store writes the record, and the other connection then changes it. */
    const overtaken = async (rank: number | undefined) => {
      await rewriting((tx) => tx.put(notes, note("n", { rank: 1 })));
      await other.transact((tx) => (rank ? tx.put(notes, note("n", { rank })) : tx.delete(notes, "n")));
    };

    await overtaken(10);
    await rewriting(raise);
    expect(await other.get(notes, "n")).toMatchObject({ rank: 11 });
    await overtaken(undefined);
    await rewriting(raise);
    await overtaken(20);
    await rewriting(async (tx, rank) => raise(tx, (await tx.get(replies, "n/10")) && rank));
    await overtaken(30);
    await rewriting((tx, rank) => tx.put(replies, note(`n/${rank}`)));
    const { records } = await other.scan(replies, { limit: 9 });
    expect(records.map(({ id }) => id)).toEqual(["n/0", "n/10", "n/20", "n/30"]);

    await overtaken(40);
    expect(await rewriting((_, rank) => rank)).toBe(40);
    await overtaken(50);
    await expect(rewriting((_, rank) => Promise.reject(new Error(`${rank}`)))).rejects.toThrow("50");
  });

  test("connections that create and rewrite one record at once lose none of their changes", async () => {
    const { store, other } = await withNotes();
    const raise = (one: Store) =>
      one.transact(
        async (tx) => tx.put(notes, note("n", { rank: ((await tx.get(notes, "n"))?.rank ?? 0) + 1 })),
        { rewrites: [notes], lock: "n" },
      );
    for (let round = 0; round < 3; round++) await Promise.all([store, other].map(raise));
    expect(await store.get(notes, "n")).toMatchObject({ rank: 6 });
  });

  test("a watch within an index reports the record only while it is in that index", async () => {
    const { store, other } = await withNotes();
    const ranked = defineCollection({
      ...notes,
      name: "ranked",
      indexes: { high: ({ rank }) => (rank >= 10 ? [] : undefined) },
    });
    const ranks: unknown[] = [];
    const report = (seen: unknown) => ranks.push((seen as { rank?: number })?.rank ?? seen);
    const watch = () => onTestFinished(store.watch(ranked, "n", report, report, "high"));
    watch();
    await store.transact((tx) => tx.put(ranked, note("n", { rank: 1 })));
    await other.transact((tx) => tx.put(ranked, note("another", { rank: 12 })));
    await other.transact((tx) => tx.put(ranked, note("n", { rank: 10 })));
    await vi.waitFor(() => expect(ranks).toEqual([10]), 10_000);
    watch();
    await vi.waitFor(() => expect(ranks).toEqual([10, 10]), 10_000);
  });

  test("a watch reports the record now and after each connection's commits, until it is stopped", async () => {
    const { store, other } = await withNotes();
    const watchRank = () => {
      const ranks: unknown[] = [];
      const stop = store.watch(
        notes,
        "n",
        (record) => ranks.push(record?.rank ?? "absent"),
        (error) => ranks.push(error),
      );
      return {
        ranks,
        stop,
        sees: (rank: unknown) => vi.waitFor(() => expect(ranks.at(-1)).toBe(rank), 10_000),
      };
    };
    const [watcher, witness] = [watchRank(), watchRank()];
    await watcher.sees("absent");
    await store.transact((tx) => tx.put(notes, note("n", { rank: 1 })));
    await watcher.sees(1);
    await other.transact((tx) => tx.put(notes, note("n", { rank: 2 })));
    await watcher.sees(2);
    watcher.stop();
    await store.transact((tx) => tx.put(notes, note("n", { rank: 3 })));
    await witness.sees(3);
    witness.stop();
    expect(watcher.ranks).not.toContain(3);
  });
}
