import { BullpenError, type Collection, defineAction, isoTime, z } from "../../lib.ts";
import { newHeader, type RecordLine, recordLine } from "./format.ts";
import { collectionsInUse, isExported } from "./import.ts";

/** With records of up to 1 MiB, these keep a reply under Cloud Run's limit of 32 MB. */
const SCAN_BATCH = 25;
const REPLY_BYTES = 2_000_000;

export const exportRecords = (agencyName: string) =>
  defineAction({
    name: "ExportRecords",
    description: "Gives a page of all stored records, as they were when the first page was asked for.",
    audience: "operator",
    writes: false,
    input: z.object({ cursor: z.string().max(4000).optional() }),
    output: z.object({
      header: z.record(z.string(), z.unknown()).describe("The first line of an export file."),
      records: z.array(recordLine),
      due: z
        .array(recordLine)
        .describe("Records that a server acts on unasked. Import these after all others."),
      next_cursor: z.string().optional(),
    }),
    async handler(input, context) {
      const { store, collections, clock } = context;
      if (!input.cursor && (await collectionsInUse(context)).length === 0) {
        throw new BullpenError(
          "empty_store",
          "The store holds no data, so there is nothing to export. Check that it is the one that you meant.",
        );
      }
      // Collections are exported in reverse, so an import stores a record after the records that it refers to.
      const all = collections.filter(isExported).toReversed();
      let [snapshot = await store.snapshot(), name = all[0]?.name, cursor] = input.cursor?.split(" ") ?? [];
      let position = all.findIndex((collection) => collection.name === name);
      if (position < 0) throw new BullpenError("invalid_request", "cursor: it is not one of an export.");

      const page = { records: [] as RecordLine[], due: [] as RecordLine[] };
      let bytes = 0;
      for (
        let next: Collection | undefined = all[position];
        next && bytes < REPLY_BYTES;
        next = all[position]
      ) {
        const scanned = await store.scan(next, { limit: SCAN_BATCH, cursor, snapshot });
        for (const record of scanned.records) {
          const line = { collection: next.name, version: next.version, record };
          page[next.indexes.due?.(record) ? "due" : "records"].push(line);
          bytes += Buffer.byteLength(JSON.stringify(line));
        }
        cursor = scanned.cursor;
        if (!cursor) position++;
      }
      const next_cursor = all[position] && `${snapshot} ${all[position]?.name} ${cursor ?? ""}`;
      if (!next_cursor) store.endSnapshot?.(snapshot);
      return { header: newHeader(agencyName, isoTime(clock.now())), ...page, next_cursor };
    },
  });
