import { connect, createServer } from "node:net";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { listenOnLoopback } from "../../functions/net/loopback.ts";
import { defineCollection, defineTallies } from "../../functions/store/collection.ts";
import { firestoreIndexes } from "../../functions/store/firestore-indexes.ts";
import type { Store } from "../../functions/store/store.ts";
import { connectFirestore, firestoreEnv, noFirestore } from "../support/firestore.ts";
import { meterFirestore } from "../support/firestore-traffic.ts";
import { scratchFolder } from "../support/platform.ts";
import { bullpen } from "../support/process.ts";
import { note, notes, storeSuite } from "./suite.ts";

const counts = defineTallies("counts");
const expiring = defineCollection({
  ...notes,
  name: "drafts",
  under: "notes",
  expiresAt: ({ rank }) => rank,
});

async function open(): Promise<[Store, Store]> {
  const env = await firestoreEnv();
  return [connectFirestore(env), connectFirestore(env)];
}

describe.skipIf(noFirestore)("on Firestore", () => {
  storeSuite(open);

  test("two connections that collide both commit, one after the other", async () => {
    const stores = await open();
    const bothHaveRead = Promise.withResolvers<void>();
    let runs = 0;
    const raise = (store: Store) =>
      store.transact(async (tx) => {
        const before = await tx.get(notes, "n");
        if (++runs === 2) bothHaveRead.resolve();
        await bothHaveRead.promise;
        tx.put(notes, note("n", { rank: before!.rank + 1 }));
      });
    await stores[0].transact((tx) => tx.put(notes, note("n")));
    await Promise.all(stores.map(raise));
    expect(await stores[0].get(notes, "n")).toMatchObject({ rank: 2 });
    expect(runs).toBeGreaterThan(2);
  });

  test("a callback's own error comes out unchanged and is not retried, even if it looks like Firestore's", async () => {
    const [store] = await open();
    const own = Object.assign(new Error("ABORTED"), { code: 10 });
    let runs = 0;
    const failing = store.transact(async (tx) => {
      runs++;
      await tx.get(notes, "n");
      throw own;
    });
    await expect(failing).rejects.toBe(own);
    expect(runs).toBe(1);
  });

  test("a commit whose connection breaks is reported as unavailable, and is not sent again", async () => {
    const env = await firestoreEnv();
    let breakNext = false;
    const relay = createServer((client) => {
      const [host, port] = env.FIRESTORE_EMULATOR_HOST.split(":");
      const emulator = connect(Number(port), host);
      for (const socket of [client, emulator]) socket.on("error", () => {});
      client.pipe(emulator).pipe(client);
      client.on("data", (bytes) => {
        if (!breakNext || !bytes.includes("counts/c")) return;
        breakNext = false;
        client.destroy();
      });
    });
    const { host: through } = await listenOnLoopback(relay);
    onTestFinished(() => void relay.close());
    const store = connectFirestore({ ...env, FIRESTORE_EMULATOR_HOST: through });
    const add = () => store.transact((tx) => tx.increment(counts, "c", { calls: 1 }));

    await add();
    breakNext = true;
    await expect(add()).rejects.toMatchObject({ code: "unavailable" });
    await expect
      .poll(() => store.get(counts, "c"), { timeout: 20_000 })
      .toMatchObject({ totals: { calls: 2 } });
  });

  test("a connection does not read what it has just rewritten, and drops the keys that the record has lost", async () => {
    using meter = meterFirestore();
    const [store] = await open();
    const rewrite = (text: string) =>
      store.transact(
        async (tx) => tx.put(notes, note("n", { text, rank: ((await tx.get(notes, "n"))?.rank ?? 0) + 1 })),
        { rewrites: [notes] },
      );
    for (const text of ["", "pinned", ""]) await rewrite(text);
    expect(meter.takeBill()).toEqual({ reads: ["notes"], writes: ["notes", "notes", "notes"] });
    expect(await store.get(notes, "n")).toMatchObject({ rank: 3 });
    const pinned = async () => (await store.query(notes, "pinned", { limit: 9 })).records.length;
    // The first query would fill the index in afresh, and so hide a key that was left behind.
    await pinned();
    await rewrite("pinned");
    expect(await pinned()).toBe(1);
    await rewrite("");
    expect(await pinned()).toBe(0);
  });

  test("a new index is filled in again an hour later, for what older instances wrote during the deploy", async () => {
    const env = await firestoreEnv();
    const plain = defineCollection({ ...notes, indexes: {} });
    const older = connectFirestore(env);
    const foundByNewInstance = async () =>
      (await connectFirestore(env).query(notes, "owner", { limit: 9 })).records.length;
    await older.transact((tx) => tx.put(plain, note("before")));
    expect(await foundByNewInstance()).toBe(1);
    await older.transact((tx) => tx.put(plain, note("during")));
    // Until then, an instance that starts does not read the whole collection.
    expect(await foundByNewInstance()).toBe(1);
    vi.setSystemTime(Date.now() + 3_600_001);
    onTestFinished(() => void vi.useRealTimers());
    expect(await foundByNewInstance()).toBe(2);
  });

  test("a read after closing is refused", async () => {
    const store = connectFirestore(await firestoreEnv());
    await store.close();
    await expect(store.snapshot()).rejects.toMatchObject({ code: "unavailable" });
  });

  test("adding nothing leaves a tally as it is", async () => {
    const [store] = await open();
    await store.transact((tx) => tx.increment(counts, "c", { calls: 2 }));
    await store.transact((tx) => tx.increment(counts, "c", {}));
    expect(await store.get(counts, "c")).toEqual({ id: "c", totals: { calls: 2 } });
  });

  test("the index file accounts for every field of a stored document", async () => {
    const env = await firestoreEnv();
    await connectFirestore(env).transact((tx) =>
      tx.put(expiring, note("p/1", { text: "pinned", rank: 86_400_000 })),
    );
    const database = `${env.FIRESTORE_EMULATOR_HOST}/v1/projects/${env.GOOGLE_CLOUD_PROJECT}/databases/(default)`;
    const { fields }: any = await (await fetch(`http://${database}/documents/notes/p/drafts/1`)).json();
    const { fieldOverrides } = firestoreIndexes([expiring]);
    expect(fieldOverrides.map(({ fieldPath }) => fieldPath).sort()).toEqual(Object.keys(fields).sort());
    expect(fields.expiresAt).toEqual({ timestampValue: "1970-01-02T00:00:00Z" });
  });
});

test("a machine with no Google credentials is told so", async () => {
  const env = { BULLPEN_STORE: "firestore", GOOGLE_CLOUD_PROJECT: "demo-none", HOME: scratchFolder() };
  const { code, stderr } = await bullpen(["key", "list"], { env });
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^bullpen: .*no working Google credentials/)]);
});

test("the index file exempts contents, expires records, and lets a subcollection be queried as one", () => {
  const across = [
    { order: "ASCENDING", queryScope: "COLLECTION_GROUP" },
    { order: "DESCENDING", queryScope: "COLLECTION_GROUP" },
  ];
  expect(firestoreIndexes([notes, expiring, counts]).fieldOverrides).toEqual([
    { collectionGroup: "counts", fieldPath: "totals", indexes: [] },
    { collectionGroup: "counts", fieldPath: "version", indexes: [] },
    { collectionGroup: "drafts", fieldPath: "json", indexes: [] },
    { collectionGroup: "drafts", fieldPath: "version", indexes: [] },
    { collectionGroup: "drafts", fieldPath: "expiresAt", ttl: true, indexes: [] },
    { collectionGroup: "drafts", fieldPath: "by_owner", indexes: across },
    { collectionGroup: "drafts", fieldPath: "by_pinned", indexes: across },
    { collectionGroup: "notes", fieldPath: "json", indexes: [] },
    { collectionGroup: "notes", fieldPath: "version", indexes: [] },
  ]);
});
