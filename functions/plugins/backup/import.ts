import {
  type ActionContext,
  type AnyCollection,
  BullpenError,
  type Collection,
  defineAction,
  defineCollection,
  encodeRecord,
  type Identified,
  type Transaction,
  upgradeRecord,
  withDraft,
  z,
} from "../../lib.ts";
import {
  erasures,
  hasErased,
  keyRecords,
  noteErasure,
  noteRevocations,
  revocations,
  signIns,
} from "../keys/index.ts";
import { oauthRecords } from "../oauth/index.ts";
import { exportTrailer, type RecordLine, recordLine } from "./format.ts";

export const MAX_IMPORT_BATCH = 200;
const ERASE_BATCH = 100;
const LATEST = "latest";

/** How far the latest import has come. It moves in the commit of each batch, so no record is written twice. */
export const imports = defineCollection({
  name: "imports",
  version: 1,
  schema: z.object({ id: z.string(), sha256: z.string(), written: z.number() }),
});

const batch = z.array(recordLine).max(MAX_IMPORT_BATCH);
const progress = z.object({ written: z.int().describe("How many of the file's records are stored.") });

export const isExported = (collection: Collection) => collection !== imports && collection !== erasures;

/** Sign-in links and spending totals appear as soon as a server is tried, so they do not count as data. */
const isLasting = (collection: Collection) =>
  isExported(collection) && collection !== revocations && !collection.expiresAt && !collection.tallies;

/** Dashboard sessions, and OAuth's clients, grants and tokens. One that ends is deleted, and leaves no trace. */
const holdsSignIns = (collection: AnyCollection) => collection === signIns || collection === oauthRecords;

/** The names of the collections that hold someone's work. A store with none counts as empty. */
export async function collectionsInUse({ store, collections }: ActionContext): Promise<string[]> {
  const inUse: string[] = [];
  for (const collection of collections.filter(isLasting)) {
    if ((await store.scan(collection, { limit: 1 })).records.length) inUse.push(collection.name);
  }
  return inUse;
}

export const checkRecords = defineAction({
  name: "CheckRecords",
  description: "Checks that this server could store some records of an export.",
  audience: "operator",
  writes: false,
  input: z.object({ records: batch }),
  output: z.object({ lasting: z.int().describe("How many are more than a sign-in, a cache or a total.") }),
  handler({ records }, { collections }) {
    return { lasting: records.filter((line) => isLasting(validated(line, collections).collection)).length };
  },
});

export const eraseRecords = defineAction({
  name: "EraseRecords",
  description:
    "Deletes a batch of every owner's data and keys. Sign-ins and the list of revoked keys stay. Call it until it erases nothing.",
  audience: "operator",
  writes: true,
  input: z.object({ confirm: z.literal("erase everything") }),
  output: z.object({ erased: z.int() }),
  async handler(_input, { store, collections }) {
    const erasable = collections.filter(
      (one) => isExported(one) && one !== revocations && !holdsSignIns(one),
    );
    // Tasks lead the list, so their workers stop before anything that they use has gone.
    for (const collection of [imports, ...erasable]) {
      const { records } = await store.scan(collection, { limit: ERASE_BATCH });
      if (records.length === 0) continue;
      await store.transact(async (tx) => {
        if (collection === keyRecords)
          noteRevocations(tx, await Promise.all(records.map(({ id }) => tx.get(keyRecords, id))));
        if (isLasting(collection)) noteErasure(tx);
        for (const { id } of records) tx.delete(collection, id);
      });
      return { erased: records.length };
    }
    return { erased: 0 };
  },
});

export const beginImport = defineAction({
  name: "BeginImport",
  description: "Begins to import an export into an empty store, or says how far the same import has come.",
  audience: "operator",
  writes: true,
  input: exportTrailer.pick({ sha256: true }),
  output: progress,
  async handler({ sha256 }, context) {
    const { store } = context;
    const latest = await store.get(imports, LATEST);
    if (latest?.sha256 === sha256 && latest.written > 0) return latest;
    const inUse = await collectionsInUse(context);
    if (inUse.length) {
      throw new BullpenError(
        "conflict",
        `The store already holds data (${inUse.join(", ")}). Import into an empty one, or erase this one with --replace.`,
      );
    }
    await store.transact((tx) => tx.put(imports, { id: LATEST, sha256, written: 0 }));
    return { written: 0 };
  },
});

export const importRecords = defineAction({
  name: "ImportRecords",
  description: "Stores the next records of the import that was begun. A repeat changes nothing.",
  audience: "operator",
  writes: true,
  input: z.object({ sha256: z.string(), offset: z.int().nonnegative(), records: batch }),
  output: progress,
  handler({ sha256, offset, records }, { store, collections }) {
    const entries = records.map((line) => validated(line, collections));
    const written = offset + entries.length;
    return store.transact(
      async (tx) => {
        const latest = await tx.get(imports, LATEST);
        if (latest?.sha256 === sha256 && latest.written >= written) return latest;
        if (latest?.sha256 !== sha256 || latest.written !== offset) {
          throw new BullpenError("conflict", "Another import is at work on this store.");
        }
        const lasting = entries.filter(({ collection }) => isLasting(collection));
        const found = await Promise.all(
          lasting.map(({ collection, record }) => tx.get(collection, record.id)),
        );
        const clash = lasting.find((_, position) => found[position]);
        if (clash) {
          throw new BullpenError(
            "conflict",
            `The server was used during the import, and has made its own record in ${clash.collection.name}. ` +
              "Import again with --replace.",
          );
        }
        await withDraft(tx, (draft) =>
          Promise.all(entries.map(({ collection, record }) => restore(draft, collection, record))),
        );
        tx.put(imports, { ...latest, written });
        return { written };
      },
      { lock: imports.name, durable: true },
    );
  },
});

/** Stores a record of an export, without any access that has ended in this store. It reads, so give it a draft. */
async function restore(
  draft: Transaction,
  collection: AnyCollection,
  record: Identified & { owner?: unknown },
) {
  // A store that has erased anything keeps its own sign-ins, and takes none from a file. An OAuth client has
  // no owner, and is taken unless the store has it, perhaps with a newer secret.
  if (
    holdsSignIns(collection) &&
    (await (record.owner ? hasErased(draft) : draft.get(collection, record.id)))
  )
    return;
  const revocation = collection === keyRecords ? await draft.get(revocations, record.id) : undefined;
  if (revocation) draft.delete(revocations, record.id);
  draft.put(collection, { ...record, ...revocation });
}

function validated(line: RecordLine, collections: ActionContext["collections"]) {
  const collection = collections.find((known) => known.name === line.collection && isExported(known));
  if (!collection) {
    throw new BullpenError(
      "unknown_format",
      `This agency has no collection "${line.collection}". Import with the agency and the release that exported it.`,
    );
  }
  try {
    const record = upgradeRecord(collection, line.version, line.record);
    encodeRecord(collection, record);
    return { collection, record };
  } catch (error) {
    if (error instanceof BullpenError) throw error;
    const problem = error instanceof z.ZodError ? z.prettifyError(error) : (error as Error).message;
    throw new BullpenError("invalid_request", `A record in ${collection.name} is not valid: ${problem}`);
  }
}
