import {
  type ActionContext,
  type Agency,
  BullpenError,
  type Collection,
  defineAction,
  isoTime,
  OPERATOR,
  type Platform,
  paging,
  type Reader,
  type Spend,
  taskRecords,
  z,
} from "../../lib.ts";
import { anyOwnerName, MAX_APP_OWNER_LENGTH } from "./app-users.ts";
import { budgetService } from "./budgets.ts";
import { type Key, keyIdOf, keyRecords, keysNamed, newKeyText, ownerName } from "./keys.ts";
import { limitsService, unpricedModels } from "./limits.ts";
import { tasksIn } from "./slots.ts";
import { type Counter, dayCounter, deploymentCounter, nextDayStart, readCounter } from "./spending.ts";

const PAGE_SIZE = 200;

const spendView = z.object({
  dollars: z.string().describe("Leaves out calls to a model whose price is not known."),
  tokens: z.number(),
});
const periods = z.object({ today: spendView, this_month: spendView });

const keyView = periods.extend({
  key_id: z.string(),
  name: z.string(),
  shared: z.boolean(),
  created_at: z.string(),
  revoked_at: z.string().nullable(),
});

async function viewPeriods(reader: Reader, counter: Counter): Promise<z.infer<typeof periods>> {
  const view = ({ dollars, tokens }: Spend) => ({ dollars: dollars.toFixed(6), tokens });
  const { own, whole } = await readCounter(reader, counter);
  return { today: view(own), this_month: view(whole) };
}

async function viewKey({ store, clock }: Platform, key: Key): Promise<z.infer<typeof keyView>> {
  return {
    key_id: key.id,
    name: key.name,
    shared: key.shared,
    created_at: isoTime(key.createdAt),
    revoked_at: key.revokedAt === null ? null : isoTime(key.revokedAt),
    ...(await viewPeriods(store, dayCounter(key.id, clock.now()))),
  };
}

async function ownsAnything({ store, collections }: ActionContext, owner: string): Promise<boolean> {
  const owned = collections.filter(({ indexes }) => "owner" in indexes) as Collection[];
  const pages = owned.map((collection) => store.query(collection, "owner", { prefix: [owner], limit: 1 }));
  return (await Promise.all(pages)).some(({ records }) => records.length > 0);
}

export const createKey = defineAction({
  name: "CreateKey",
  description:
    "Make a key, which is shown only this once. The name is the owner, so another key with the same name reaches the same data.",
  audience: "operator",
  writes: true,
  input: z.object({
    name: ownerName.refine((name) => name !== OPERATOR, `"${OPERATOR}" is the owner of BULLPEN_TOKEN`),
    shared: z.boolean().default(false).describe("For a published GPT: each conversation is its own owner."),
  }),
  output: keyView.extend({
    key: z.string(),
    has_data: z.boolean().describe("An earlier key had this name, and the new one reaches what it stored."),
  }),
  async handler({ name, shared }, context) {
    const hasData = await ownsAnything(context, name);
    const text = newKeyText();
    const key = { id: keyIdOf(text), name, shared, createdAt: context.clock.now(), revokedAt: null };
    await context.store.transact((tx) => tx.put(keyRecords, key), { durable: true });
    return { ...(await viewKey(context, key)), key: text, has_data: hasData };
  },
});

export const listKeys = defineAction({
  name: "ListKeys",
  description: "List the keys by name with what each has spent, and the totals. Days and months are UTC.",
  audience: "operator",
  writes: false,
  input: z.object({ cursor: paging.cursor }),
  output: z.object({
    keys: z.array(keyView),
    next_cursor: paging.next_cursor,
    operator: periods,
    deployment: periods,
  }),
  async handler({ cursor }, context) {
    const { store, clock } = context;
    const page = await store.query(keyRecords, "name", { cursor, limit: PAGE_SIZE });
    return {
      keys: await Promise.all(page.records.map((key) => viewKey(context, key))),
      next_cursor: page.cursor,
      operator: await viewPeriods(store, dayCounter(OPERATOR, clock.now())),
      deployment: await viewPeriods(store, deploymentCounter(clock.now())),
    };
  },
});

/** The newest go first, so that cancelling one does not start the next on its thread. */
async function cancelTasksOf(keyId: string, { store, engine }: ActionContext): Promise<void> {
  const found = await Promise.all((await tasksIn(store, keyId)).map((id) => store.get(taskRecords, id)));
  const unfinished = found.filter((task) => task !== undefined).sort((a, b) => b.createdAt - a.createdAt);
  const byThread = Map.groupBy(unfinished, ({ threadId }) => threadId);
  await Promise.all(
    byThread.values().map(async (queue) => {
      for (const { owner, id } of queue) await engine.cancel(owner, id);
    }),
  );
}

export const revokeKey = defineAction({
  name: "RevokeKey",
  description:
    "Revoke one key by its id, or all that have a name. Their tasks, sign-ins, schedules and notifications stop too. The owner's data stays.",
  audience: "operator",
  writes: true,
  input: z.object({
    key: z.string().max(MAX_APP_OWNER_LENGTH).describe("A key_id, a name, or the key itself."),
  }),
  output: z.object({ revoked: z.array(keyView) }),
  async handler({ key: given }, context) {
    const { store, clock } = context;
    const one = (await store.get(keyRecords, given)) ?? (await store.get(keyRecords, keyIdOf(given)));
    const name = anyOwnerName.safeParse(given).data;
    const found = one ? [one] : name ? await keysNamed(store, name) : [];
    if (found.length === 0) throw new BullpenError("not_found", "key: no key has that id or name.");
    const revoked = found.map((key) => ({ ...key, revokedAt: key.revokedAt ?? clock.now() }));
    await store.transact(
      (tx) => {
        for (const key of revoked) tx.put(keyRecords, key);
      },
      { durable: true },
    );
    for (const { id } of revoked) await cancelTasksOf(id, context);
    return { revoked: await Promise.all(revoked.map((key) => viewKey(context, key))) };
  },
});

export const getUsage = ({ chart }: Agency) =>
  defineAction({
    name: "GetUsage",
    description: "What this key's finished tasks have spent, and its limits. Days and months are UTC.",
    audience: "owner",
    writes: false,
    input: z.object({}),
    output: periods.extend({
      owner: z.string(),
      renews_at: z.string(),
      limits: z.object({
        dollars_per_day: z.string(),
        tokens_per_day: z.number(),
        requests_per_minute: z.number(),
        unfinished_tasks: z.number(),
      }),
      unpriced_models: z
        .array(z.string())
        .describe(
          "Models whose price is not known. They add nothing to dollars, so only tokens_per_day bounds them.",
        ),
      blocked: z.string().nullable().describe("Why new tasks are refused, if a budget is used up."),
    }),
    async handler(_input, { store, clock, caller, use }) {
      const { key, requestsPerMinute, unfinishedTasks } = use(limitsService);
      return {
        owner: caller.owner,
        ...(await viewPeriods(store, dayCounter(caller.keyId, clock.now()))),
        renews_at: isoTime(nextDayStart(clock.now())),
        limits: {
          dollars_per_day: key.dollars.limit.toFixed(6),
          tokens_per_day: key.tokens.limit,
          requests_per_minute: requestsPerMinute,
          unfinished_tasks: unfinishedTasks,
        },
        unpriced_models: unpricedModels(use, chart.agents),
        blocked: (await use(budgetService).usedUp(caller))?.message ?? null,
      };
    },
  });
