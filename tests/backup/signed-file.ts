import { RecordSum, toLine } from "../../functions/cli/backup-file.ts";
import { newHeader, type RecordLine } from "../../functions/plugins/backup/format.ts";

/** The text of a whole export with these records, whatever they hold. */
export function signedFile(records: readonly RecordLine[]): string {
  const sum = new RecordSum();
  for (const record of records) sum.add(record);
  return [newHeader("Test", "2026-01-01T00:00:00.000Z"), ...records, sum.trailer].map(toLine).join("");
}
