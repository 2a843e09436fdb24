// What is kept of the SEC's replies, for all owners and instances. All of it can be fetched again.
import { DAY_MS, defineCollection, z } from "../../lib.ts";
import { listingsSchema, profileSchema } from "./filings.ts";
import { statementsSchema } from "./statements.ts";

/** A record outlasts its freshness, so that there is something to give while the SEC cannot be reached. */
const KEPT_MS = 7 * DAY_MS;

export interface Fetched<Value> {
  id: string;
  fetchedAt: number;
  value: Value;
}

function fetchedRecords<Value>(name: string, value: z.ZodType<Value>) {
  const schema = z.object({ id: z.string(), fetchedAt: z.number(), value }) as z.ZodType<Fetched<Value>>;
  return defineCollection({ name, version: 1, schema, expiresAt: ({ fetchedAt }) => fetchedAt + KEPT_MS });
}

export const listingRecords = fetchedRecords("companyListings", listingsSchema);

/** Either part is null where the SEC has none. */
const companySchema = z.object({
  profile: profileSchema.nullable(),
  statements: statementsSchema.nullable(),
});
export type Filed = z.infer<typeof companySchema>;
export const companyRecords = fetchedRecords("companyFacts", companySchema);
