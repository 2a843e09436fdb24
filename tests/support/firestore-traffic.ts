import type { EventEmitter } from "node:events";
import { mock } from "node:test";
import firestore from "@google-cloud/firestore";

const collectionOf = (documentName: string) => documentName.split("/").at(-2) as string;

/**
 * Counts what this process asks of Firestore, by its price list: a read for each document fetched, missing or
 * sent to a listener, at least one for a query, and a write for each document in a commit. Unlike `metered`, it
 * sits below the store, so it sees the reads that the store spares and the attempts that it repeats.
 */
export function meterFirestore() {
  let bill = { reads: [] as string[], writes: [] as string[] };
  let onListening = () => {};
  const client: any = firestore.v1.FirestoreClient.prototype;
  const spy = (method: string, look: (request: any, result: any) => void) => {
    const original = client[method];
    return mock.method(client, method, function (this: unknown, ...given: unknown[]) {
      const result = original.apply(this, given);
      look(given[0], result);
      return result;
    });
  };
  /** Listening for "data" would start the stream before the library is ready for it. */
  const onData = (stream: EventEmitter, look: (message: any) => void) => {
    const { emit } = stream;
    stream.emit = (event: string, ...given: unknown[]) => {
      if (event === "data") look(given[0]);
      return emit.call(stream, event, ...given);
    };
  };

  const spies = [
    spy("commit", ({ writes }) => {
      for (const write of writes) bill.writes.push(collectionOf(write.delete ?? write.update.name));
    }),
    spy("batchGetDocuments", ({ documents }) => bill.reads.push(...documents.map(collectionOf))),
    spy("runQuery", ({ structuredQuery }, stream) => {
      const entry = `${structuredQuery.from[0].collectionId} query`;
      let found = 0;
      bill.reads.push(entry);
      onData(stream, ({ document }) => document && ++found > 1 && bill.reads.push(entry));
    }),
    spy("listen", (_, stream) => {
      let isFirst = true;
      onData(stream, ({ documentChange, targetChange }) => {
        const isCurrent = targetChange?.targetChangeType === "CURRENT";
        if (documentChange || (isCurrent && isFirst)) bill.reads.push("listener");
        if (documentChange || isCurrent) isFirst = false;
        if (isCurrent) onListening();
      });
    }),
  ];

  return {
    /** Resolves when a listener next has its first answer. */
    listening: () =>
      new Promise<void>((resolve) => {
        onListening = resolve;
      }),
    /** Gives the use since the last bill. */
    takeBill() {
      const taken = bill;
      bill = { reads: [], writes: [] };
      return taken;
    },
    [Symbol.dispose]() {
      for (const one of spies) one.mock.restore();
    },
  };
}
