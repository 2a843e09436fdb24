// An export is JSON Lines: a header, one line for each record, and a trailer.
import { z } from "../../lib.ts";

/** The layout of the file. Each record also carries the format of its own collection. */
export const EXPORT_FORMAT = 1;
const FILE_KIND = "bullpen-export";

export const exportHeader = z.object({ file: z.literal(FILE_KIND), format: z.int() });

export const newHeader = (agency: string, exportedAt: string) => ({
  file: FILE_KIND,
  format: EXPORT_FORMAT,
  agency,
  exported_at: exportedAt,
});

export const recordLine = z.object({ collection: z.string(), version: z.int(), record: z.unknown() });
export type RecordLine = z.infer<typeof recordLine>;

/** It is written last, so a file that has it is whole. */
export const exportTrailer = z.object({ records: z.int().nonnegative(), sha256: z.string() });
export type ExportTrailer = z.infer<typeof exportTrailer>;

export const isExport = (start: string) => new RegExp(`^\\W*file": ?"${FILE_KIND}"`).test(start);
