// A decision not to trade, as it is stored.
import { defineCollection, z } from "../../../lib.ts";
import { marketKind } from "../../market/index.ts";

const passSchema = z.object({
  id: z.string(),
  owner: z.string(),
  accountId: z.string(),
  /** The `sequence` of the account's start, so that a reset begins a new journal. */
  start: z.number(),
  market: marketKind,
  symbol: z.string(),
  /** The order that was not placed. */
  side: z.enum(["buy", "sell"]),
  /** On the market's clock. */
  time: z.number(),
  /** On the real clock, which keeps passes in order while the market's stands still. */
  recordedAt: z.number(),
  taskId: z.string(),
});
export type Pass = z.infer<typeof passSchema>;

export const passRecords = defineCollection({
  name: "passes",
  version: 1,
  schema: passSchema,
  indexes: {
    owner: (pass) => [pass.owner, pass.accountId, pass.start, pass.market, pass.time, pass.recordedAt],
    symbol: (pass) => [pass.accountId, pass.start, pass.market, pass.symbol, pass.time, pass.recordedAt],
  },
});
