import { viewTransaction } from "./order-views.ts";
import type { Entry } from "./records.ts";

const COLUMNS = [
  "time",
  "type",
  "symbol",
  "name",
  "quantity",
  "price",
  "total",
  "cash_change",
  "rationale",
  "note",
  "source",
  "id",
  "task_id",
];
const NUMBERS = new Set<unknown>(["quantity", "price", "total", "cash_change"]);

/** Text that a spreadsheet would run as a formula gets a leading apostrophe; negative amounts stay numbers. */
export async function transactionsCsv(entries: readonly Entry[], isFirstPage: boolean): Promise<string> {
  const { stringify } = await import("csv-stringify/sync");
  return stringify(entries.map(viewTransaction), {
    columns: COLUMNS,
    header: isFirstPage,
    bom: isFirstPage,
    cast: {
      string(value, { column }) {
        const isText = !NUMBERS.has(column);
        return { value, quoted: isText, escape_formulas: isText };
      },
    },
  });
}
