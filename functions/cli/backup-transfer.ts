// Moves records between a store and a file, through the operator's actions.
import { createWriteStream, existsSync, renameSync, rmSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { z } from "zod";
import { isoTime } from "../core/clock.ts";
import { BullpenError } from "../core/errors.ts";
import { type exportRecords, MAX_IMPORT_BATCH, type RecordLine } from "../plugins/backup/index.ts";
import { RecordSum, readExport, toLine } from "./backup-file.ts";
import type { ActionClient } from "./client.ts";

/** A request may have 1 MiB. The largest record passes this, and fits when it goes alone. */
const BATCH_BYTES = 900_000;

type ExportPage = z.output<ReturnType<typeof exportRecords>["output"]>;

/** Writes to standard output if no file is named. Gives the number of records. */
export async function exportTo(file: string | undefined, call: ActionClient): Promise<number> {
  const sum = new RecordSum();
  if (file === undefined) await pipeline(exportLines(call, sum), process.stdout, { end: false });
  else {
    if (existsSync(file)) throw new BullpenError("conflict", `${file} exists already. Name a new file.`);
    // Only a whole export gets the name.
    const draft = `${file}.${process.pid}.part`;
    try {
      await pipeline(exportLines(call, sum), createWriteStream(draft, { mode: 0o600, flush: true }));
      renameSync(draft, file);
    } catch (error) {
      const { syscall, code } = error as NodeJS.ErrnoException;
      throw syscall ? new BullpenError("write_failed", `Cannot write ${file} (${code}).`) : error;
    } finally {
      rmSync(draft, { force: true });
    }
  }
  return sum.trailer.records;
}

async function* exportLines(call: ActionClient, sum: RecordSum): AsyncGenerator<string> {
  const summed = (line: RecordLine) => {
    sum.add(line);
    return toLine(line);
  };
  const due: RecordLine[] = [];
  let cursor: string | undefined;
  do {
    const page = await call<ExportPage>("ExportRecords", { cursor });
    if (!cursor) yield toLine(page.header);
    yield* page.records.map(summed);
    due.push(...page.due);
    cursor = page.next_cursor;
  } while (cursor);
  // A running server takes up a record that is due as soon as it is imported, so all else must be there first.
  yield* due.map(summed);
  yield toLine(sum.trailer);
}

export interface Saving {
  /** Where to save what `replace` erases. By default it is a new file beside the one that is imported. */
  saveTo?: string | undefined;
  onSaved?(file: string, records: number): void;
}

/** Changes nothing until the whole file has been checked. Gives its records, and how many were stored before. */
export async function importFrom(file: string, replace: boolean, call: ActionClient, saving: Saving = {}) {
  const sum = new RecordSum();
  let lasting = 0;
  for await (const { records } of batches(readExport(file, sum), 0))
    lasting += (await call<{ lasting: number }>("CheckRecords", { records })).lasting;
  if (lasting === 0) {
    throw new BullpenError("bad_export", `${file} is the export of an empty store, so nothing was changed.`);
  }
  const { sha256, records } = sum.trailer;

  if (replace) await saveStore(file, call, saving);
  for (let erasing = replace; erasing; ) {
    erasing = (await call<{ erased: number }>("EraseRecords", { confirm: "erase everything" })).erased > 0;
  }
  const { written } = await call<{ written: number }>("BeginImport", { sha256 });
  for await (const batch of batches(readExport(file), written))
    await call("ImportRecords", { sha256, ...batch });
  return { records, storedBefore: written };
}

async function saveStore(imported: string, call: ActionClient, { saveTo, onSaved }: Saving): Promise<void> {
  const file = saveTo ?? `${imported}.replaced-${isoTime(Date.now()).replace(/[-:.]/g, "")}.jsonl`;
  try {
    const records = await exportTo(file, call);
    onSaved?.(file, records);
  } catch (error) {
    if (!(error instanceof BullpenError)) throw error;
    if (error.code === "empty_store") return;
    const advice = error.code === "write_failed" ? " Choose another place with --save-to." : "";
    const message = `Nothing was erased, because the store could not be saved first. ${error.message}${advice}`;
    throw new BullpenError(error.code, message);
  }
}

async function* batches(lines: AsyncIterable<RecordLine>, skipped: number) {
  let batch = { offset: skipped, records: [] as RecordLine[] };
  let bytes = 0;
  let seen = 0;
  for await (const line of lines) {
    if (seen++ < skipped) continue;
    const size = Buffer.byteLength(JSON.stringify(line));
    if (batch.records.length === MAX_IMPORT_BATCH || (bytes > 0 && bytes + size > BATCH_BYTES)) {
      yield batch;
      batch = { offset: seen - 1, records: [] };
      bytes = 0;
    }
    batch.records.push(line);
    bytes += size;
  }
  if (batch.records.length) yield batch;
}
