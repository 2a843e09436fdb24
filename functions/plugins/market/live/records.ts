// What the live market keeps in the store, for all owners and instances. All of it can be fetched again.
import { DAY_MS, defineCollection, z } from "../../../lib.ts";
import { barSchema, corporateActionSchema } from "../prices.ts";

const fetched = z.object({ id: z.string(), fetchedAt: z.number() });

/** A collection whose records expire so many days after they were fetched. */
function keptFor<Item extends z.infer<typeof fetched>>(days: number, name: string, schema: z.ZodType<Item>) {
  const expiresAt = ({ fetchedAt }: Item) => fetchedAt + days * DAY_MS;
  return defineCollection({ name, version: 1, schema, expiresAt });
}

export const barRecords = keptFor(
  1000,
  "marketBars",
  fetched.extend({ from: z.string(), bars: z.array(barSchema) }),
);

const intradayBar = barSchema
  .omit({ date: true, volume: true })
  .extend({ startsAt: z.number(), endsAt: z.number() });
export const intradayRecords = keptFor(30, "marketIntraday", fetched.extend({ bars: z.array(intradayBar) }));

const actionRecord = fetched.extend({
  from: z.string(),
  actions: z.array(corporateActionSchema),
  /** When the last few months were last compared with the provider's and found unchanged. */
  confirmedAt: z.number().optional(),
});
export type ActionRecord = z.infer<typeof actionRecord>;
export const actionRecords = keptFor(30, "marketActions", actionRecord);

export const nameRecords = keptFor(30, "marketNames", fetched.extend({ name: z.string() }));

/** Which plan a provider's key is on. */
export const planRecords = keptFor(30, "marketPlans", fetched.extend({ isFree: z.boolean() }));

/** A paged list as far as it has been read. It is whole when it has no `cursor`. */
const list = fetched.extend({
  partIds: z.array(z.string()),
  pages: z.number(),
  cursor: z.string().optional(),
});
export const listRecords = keptFor(7, "marketLists", list);
export const listPartRecords = keptFor(7, "marketListParts", fetched.extend({ rows: z.array(z.unknown()) }));

/** When a provider's latest calls went out or are to go out, oldest first. */
export const callLimitRecords = defineCollection({
  name: "marketAllowances",
  version: 1,
  schema: z.object({ id: z.string(), turns: z.array(z.number()) }),
  expiresAt: ({ turns }) => Math.max(0, ...turns) + DAY_MS,
});

export const liveCollections = [
  barRecords,
  intradayRecords,
  actionRecords,
  nameRecords,
  planRecords,
  callLimitRecords,
  listRecords,
  listPartRecords,
];
