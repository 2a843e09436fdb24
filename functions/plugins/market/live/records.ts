// What the live market keeps in the store, for all owners and instances. All of it can be fetched again.
import { DAY_MS, defineCollection, z } from "../../../lib.ts";
import { barSchema, corporateActionSchema } from "../prices.ts";

const fetched = z.object({ id: z.string(), fetchedAt: z.number() });

export const barRecords = defineCollection({
  name: "marketBars",
  version: 1,
  schema: fetched.extend({ from: z.string(), bars: z.array(barSchema) }),
  expiresAt: ({ fetchedAt }) => fetchedAt + 1000 * DAY_MS,
});

const intradayBar = barSchema
  .omit({ date: true, volume: true })
  .extend({ startsAt: z.number(), endsAt: z.number() });

export const intradayRecords = defineCollection({
  name: "marketIntraday",
  version: 1,
  schema: fetched.extend({ bars: z.array(intradayBar) }),
  expiresAt: ({ fetchedAt }) => fetchedAt + 30 * DAY_MS,
});

const actionRecord = fetched.extend({
  from: z.string(),
  actions: z.array(corporateActionSchema),
  /** When the last months alone were compared with the provider's, and had not changed. */
  confirmedAt: z.number().optional(),
});
export type ActionRecord = z.infer<typeof actionRecord>;

export const actionRecords = defineCollection({
  name: "marketActions",
  version: 1,
  schema: actionRecord,
  expiresAt: ({ fetchedAt }) => fetchedAt + 30 * DAY_MS,
});

export const nameRecords = defineCollection({
  name: "marketNames",
  version: 1,
  schema: fetched.extend({ name: z.string() }),
  expiresAt: ({ fetchedAt }) => fetchedAt + 30 * DAY_MS,
});

/** Which plan a key is on. */
export const planRecords = defineCollection({
  name: "marketPlans",
  version: 1,
  schema: fetched.extend({ isFree: z.boolean() }),
  expiresAt: ({ fetchedAt }) => fetchedAt + 30 * DAY_MS,
});

/** When a provider's latest calls went out or are to go out, oldest first. */
export const allowanceRecords = defineCollection({
  name: "marketAllowances",
  version: 1,
  schema: z.object({ id: z.string(), turns: z.array(z.number()) }),
  expiresAt: ({ turns }) => Math.max(0, ...turns) + DAY_MS,
});

/** A paged list as far as it has been read. It is whole when it has no `cursor`. */
export const listRecords = defineCollection({
  name: "marketLists",
  version: 1,
  schema: fetched.extend({ partIds: z.array(z.string()), pages: z.number(), cursor: z.string().optional() }),
  expiresAt: ({ fetchedAt }) => fetchedAt + 7 * DAY_MS,
});

export const listPartRecords = defineCollection({
  name: "marketListParts",
  version: 1,
  schema: fetched.extend({ rows: z.array(z.unknown()) }),
  expiresAt: ({ fetchedAt }) => fetchedAt + 7 * DAY_MS,
});
