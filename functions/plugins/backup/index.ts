// Exports every stored record, and imports them into an empty store.
import { definePlugin } from "../../lib.ts";
import { exportRecords } from "./export.ts";
import { beginImport, checkRecords, eraseRecords, importRecords, imports } from "./import.ts";

export { exportRecords } from "./export.ts";
export {
  EXPORT_FORMAT,
  type ExportTrailer,
  exportHeader,
  exportTrailer,
  isExport,
  type RecordLine,
  recordLine,
} from "./format.ts";
export { MAX_IMPORT_BATCH } from "./import.ts";

export const backup = definePlugin({
  name: "backup",
  actions: (agency) => [exportRecords(agency.name), checkRecords, eraseRecords, beginImport, importRecords],
  collections: [imports],
});
