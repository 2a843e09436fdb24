import { join } from "node:path";
import { EXPORT_FORMAT } from "../../functions/plugins/backup/format.ts";

export const SAMPLE_FILE = join(import.meta.dirname, `format-${EXPORT_FORMAT}.jsonl`);
export const SAMPLE_MARKET = { BULLPEN_MARKET: "simulated", BULLPEN_CLOCK: "2026-03-10T16:00:00Z" };
export const SAMPLE_ORDER = {
  side: "buy",
  symbol: "AAPL",
  quantity: 2,
  rationale: "A sample.",
  request_id: "sample",
};
export const UNFINISHED = "Buy 3 shares of Microsoft";
